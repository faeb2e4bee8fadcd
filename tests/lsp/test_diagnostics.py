"""What `cwp lsp` underlines, and the fixes that it offers."""

import re

import pytest
from lsp_support import CLASH, OIL
from lsprotocol import types
from support import diagnostics

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Diagnostics


async def test_errors_come_and_go_as_one_types(edit):
    file = edit("")
    assert await file.underlined() == []
    file.write(OIL.replace("P(wet) >=", "P(wett) >="))
    assert await file.underlined() == [("unknown-name", "wett")]
    file.write(OIL)
    assert await file.underlined() == []


async def test_diagnostics_are_those_of_the_command_line(edit):
    for text in "states a, b\nP(a) >= 30\nlet x = (1\nP(c) > 0.1\n", "states a, b\nP(a) > 0\nobserve a\n":
        found = await edit(text, f"{len(text)}.cwp").findings()
        assert [(f.code, f.severity.name.lower(), f.range.start.line + 1, f.message) for f in found] == [
            (d["code"], d["severity"], d["line"], f"{d['message']}\nhelp: {d['help']}") for d in diagnostics(text)
        ]
        assert len(found) > 1


async def test_every_prefix_of_a_model_gets_a_reply(edit):
    file = edit("", "untitled:Untitled-1")
    for end in range(1, len(OIL), 7):
        file.write(OIL[:end])
        assert isinstance(await file.completions(OIL[:end] + "‸"), dict)
        await file.hover(OIL[: end - 1] + "‸")
    file.write(OIL)
    assert await file.underlined() == []


async def test_lines_end_only_where_an_editor_ends_them(edit):
    file = edit("# \f \u2028 \x85\r\nstates a, b\rP(𝛉) >= 0.1\n")
    [found] = await file.findings()
    assert (found.range.start.line, file.under(found.range)) == (2, "𝛉")


@pytest.mark.parametrize(
    ("slip", "meant"), [("wett) >=", "wet) >="), ("wet) =>", "wet) >="), ("wet) >= 10", "wet) >= 10%")]
)
async def test_did_you_mean_is_a_quick_fix(edit, slip, meant):
    text = 'states wet, "🌧"\nP("🌧") >= 0.2; P({}\n'
    file = edit(text.format(slip + " 0.1" * ("10" not in slip)))
    [fix] = await file.fixes('\n‸P("')
    assert file.apply(fix.edit) == text.format(meant + " 0.1" * ("10" not in slip))
    assert await file.underlined() == []


# Conflicts


async def test_a_conflict_is_underlined_on_all_its_lines_and_linked(edit):
    file = edit(CLASH)
    first, second = await file.findings()
    assert [file.under(each.range) for each in (first, second)] == ["P(𝛉) >= 0.6", "P(b) in [0.6, 0.7]"]
    assert first.message == "P(𝛉) >= 0.6 contradicts line 4: the parts add up to 0.2 more than their whole"
    assert [link.location for link in first.related_information] == [types.Location(file.uri, second.range)]
    assert [link.location for link in second.related_information] == [types.Location(file.uri, first.range)]


async def test_a_conflict_shows_in_a_half_written_file(edit):
    file = edit(CLASH + "decision d = [1, \n")
    assert [code for code, _ in await file.underlined()] == ["unclosed", "conflict", "conflict"]
    assert await file.answers() == {}


async def test_a_conflict_stays_underlined_while_one_types_elsewhere(edit, client):
    file = edit(CLASH)
    await file.findings()
    file.write("# typing\n" + CLASH)
    first = await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert (first.version, [each.range.start.line for each in first.diagnostics]) == (2, [2, 4])
    file.write(CLASH.replace("P(𝛉) >= 0.6", "P(𝛉) >= 0.3"))
    assert await file.underlined() == []


async def test_assumptions_that_clash_are_not_solved(edit):
    file = edit("states a, b\nassume P(a) = 0.7\nassume P(b) = 0.7\nP(a) <= 0.1\nP(zzz) = 1\n")
    assert await file.underlined() == [("unknown-name", "zzz")]


async def test_the_reconciled_revision_ends_the_conflict(edit):
    file = edit(CLASH.replace("[0.6, 0.7]", "[0.6, # Ann's\n 0.7]"))
    [fix] = await file.fixes("‸P(𝛉) >= 0.6")
    assert not fix.is_preferred
    assert file.apply(fix.edit).splitlines()[1:4] == [
        "P(𝛉) >= 0.5  # reconciled from P(𝛉) >= 0.6",
        "P(c) <= 0.9",
        "P(𝛉) <= 0.9; P(b) in [0.5, 0.7]  # reconciled from P(b) in [0.6, 0.7]  # Ann's",
    ]
    assert await file.underlined() == []


async def test_a_judged_utility_has_conflicts_too(edit):
    file = edit("utility on [0, 100] {\n    U(50) >= 0.7\n    U(50) <= 0.3\n}\n")
    assert await file.underlined() == [("conflict", "U(50) >= 0.7"), ("conflict", "U(50) <= 0.3")]
    [fix] = await file.fixes("‸U(50) <=")
    assert re.sub("  #.*", "", file.apply(fix.edit)) == "utility on [0, 100] {\n    U(50) >= 0.5\n    U(50) <= 0.5\n}\n"
    assert "U(50) is 0.5." in await file.hover("‸U(50)")


async def test_a_partial_loss_says_so_and_can_be_fixed(edit):
    file = edit("variable a, b\nP(a | b) >= 0.7\nP(a | b) <= 0.3\n")
    assert "unless the condition never happens" in (await file.findings())[0].message
    [fix] = await file.fixes("‸P(a | b) <=")
    assert re.sub("  #.*", "", file.apply(fix.edit)) == "variable a, b\nP(a | b) >= 0.5\nP(a | b) <= 0.5\n"


@pytest.mark.parametrize(
    "model",
    ["for s in state {\n    P(s) >= 0.6\n}\n", "carnap lambda = 2 {\n    P(a) >= 0.9\n}\nobserve a\nP(a) <= 0.1\n"],
)
async def test_what_cannot_be_rewritten_in_place_gets_comments(edit, model):
    file = edit("states a, b\n" + model)
    [fix] = await file.fixes("    ‸P(")
    text = file.apply(fix.edit)
    # What a prior's bound became stands for the whole block, and so goes above it.
    assert ("\n# reconciled (" if model.startswith("carnap") else "\n    # reconciled (") in text
    assert re.sub(r" *# reconciled.*\n", "", text) == "states a, b\n" + model


async def test_a_long_conflict_is_underlined_in_full_with_a_few_links_each(edit):
    file = edit("variable n: 1..100\n" + "".join(f"P(n = {n}) >= 0.0101\n" for n in range(1, 101)))
    found = await file.findings()
    assert [each.range.start.line for each in found] == list(range(1, 101))
    assert "contradicts lines 3, 4, 5, 6, 7, 8 and 93 more" in found[0].message


# Included files


async def test_an_unsaved_included_file_counts(edit, folder, client):
    (folder / "common.cwp").write_text("states a, b\n")
    model = edit('let least = 0.2\ninclude "common.cwp"\nP(c) <= 0.5\nbounds P(c)\n')
    assert await model.underlined() == [("unknown-name", "c")] * 2
    client.asked.clear()
    common = edit("states a, b, c\nP(c) >= least\n", "common.cwp")
    assert await model.answers() == {4: "→ P(c) lies between 0.2 and 0.5."}
    assert (await model.underlined(), await common.underlined()) == ([], [])
    assert types.WORKSPACE_INLAY_HINT_REFRESH in client.asked

    common.write("states a, b, c\nP(c) >= 3 * least\n")
    [conflict] = await common.findings()
    assert conflict.message.startswith("P(c) >= 0.6 contradicts line 3 of model.cwp")
    assert await model.underlined() == [("conflict", "P(c) <= 0.5"), ("included", '"common.cwp"')]

    common.close()
    assert await model.underlined() == [("unknown-name", "c")] * 2
    assert not client.diagnostics[common.uri]


async def test_a_closed_included_file_is_reported_and_watched(edit, folder, client):
    common = folder / "common.cwp"
    common.write_text("states a, b\nP(zzz) >= 0.1\n")
    model = edit('include "common.cwp"\n')
    [pointer] = await model.findings()
    assert "line 2 of common.cwp: nothing is called zzz" in pointer.message
    assert [each.code for each in client.diagnostics[common.as_uri()]] == ["unknown-name"]
    assert [each.uri for each in await model.definitions('"com‸mon')] == [common.as_uri()]

    common.write_text("states a, b\n")
    event = types.FileEvent(common.as_uri(), types.FileChangeType.Changed)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert (await model.findings(), list(client.diagnostics[common.as_uri()])) == ([], [])

    common.unlink()
    client.text_document_did_save(types.DidSaveTextDocumentParams(model.id))
    assert await model.underlined() == [("unreadable-file", '"common.cwp"')]


async def test_files_that_include_each_other_are_both_told(edit):
    one, two = edit('include "two.cwp"\n', "one.cwp"), edit('include "one.cwp"\n', "two.cwp")
    await two.answers()
    assert ("include-cycle", '"two.cwp"') in await one.underlined()
    assert ("include-cycle", '"one.cwp"') in await two.underlined()
