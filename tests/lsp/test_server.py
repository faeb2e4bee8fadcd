"""`cwp lsp` as a process: its budget, other editors, and how it ends."""

import asyncio
import re
import subprocess

import pytest
from lsp_support import OIL, File, applied, modern, start, stop
from lsprotocol import types
from pytest_lsp import client_capabilities
from support import cwp

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Work that takes too long


SLOW_TO_CHECK = "variable n: 1..1000\nfor i in 1..900000 { let x = max(n * i, n / i) }\n"
SLOW_TO_SOLVE = "variable n: 1..2000\nuniform n within 50%\nbounds P(n = 1)\nfor i in 1..60 { bounds at i / 1000 }\n"


@pytest.mark.parametrize("huge", [SLOW_TO_CHECK, SLOW_TO_SOLVE])
async def test_the_next_edit_cancels_a_huge_model(edit, huge):
    file, other = edit(huge), edit(OIL, "other.cwp")
    waiting = asyncio.ensure_future(file.answers())
    assert len(await other.answers()) == 2
    assert "n" in await file.completions("‸for")
    assert not waiting.done()
    file.write("variable n\nbounds P(n)\n")
    assert await waiting == {2: "→ P(n) lies between 0 and 1."}


async def test_work_past_the_budget_is_given_up_and_says_so(folder):
    client = await start(modern(), "--budget", "1")
    [unchecked] = await File(client, folder / "a.cwp", SLOW_TO_CHECK).findings()
    assert unchecked.message.startswith("only the syntax was checked: the editor allows 1 s")
    file = File(client, folder / "b.cwp", SLOW_TO_SOLVE)
    answers, found = await file.answers(), await file.findings()
    await stop(client)
    # Which stage runs out depends on the machine.
    assert re.search(r"allows 1 s|\(1 of 60\)", " ".join([*answers.values(), *(each.message for each in found)]))


async def test_a_file_past_the_size_limit_is_refused(edit):
    [found] = await edit("rank\n" * 2**21).findings()
    assert "past the limit of 8 MB" in found.message


# Other editors, and the command


async def test_an_older_editor_gets_lenses_and_plain_edits(folder):
    client = await start(client_capabilities("neovim@v0.7.0"))
    file = File(client, folder / "model.cwp", OIL)
    lenses = await client.text_document_code_lens_async(types.CodeLensParams(file.id))
    edit = await file.rename("‸cost", "price")
    await stop(client)
    assert [(file.under(lens.range), lens.command.title[:12]) for lens in lenses] == [
        ("rank", "→ drill or s"),
        ("bounds P(wet)", "→ P(wet) lie"),
    ]
    assert applied(OIL, edit.changes[file.uri]) == OIL.replace("cost", "price")


async def test_an_editor_may_count_in_bytes(folder):
    client = await start(modern("utf-8"))
    [found] = await File(client, folder / "model.cwp", "variable 𝛉; P(zzz) = 1").findings()
    await stop(client)
    assert (found.range.start.character, found.range.end.character) == (17, 20)
    assert client._server.returncode == 0


async def test_the_command_ends_with_its_input_and_refuses_a_bad_budget():
    ended = cwp("lsp", stdin=subprocess.DEVNULL)
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, "", "")
    assert "'nan' is not a number of seconds" in cwp("lsp", "--budget", "nan").stderr
