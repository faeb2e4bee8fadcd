"""`cwp import` as a command: its streams, its output file and its exit statuses."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import cwp

from cwplang import limits
from cwplang.cli.main import execute

GARDEN = Path(__file__).parent / "data" / "garden.bif"


def test_it_reads_and_writes_utf_8_streams_in_any_locale():
    text = "\ufeff" + GARDEN.read_text().replace("lawn", "芝生")
    done = cwp("import", "-", "--within", "2.5%", input=text, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "chance 芝生" in done.stdout
    assert "P(rain) in [0.195, 0.205]" in done.stdout


def test_a_file_is_replaced_only_with_force(tmp_path, capsys):
    model = tmp_path / "garden.cwp"
    call = ["import", str(GARDEN), "-o", str(model)]
    assert execute(call) == 0
    first = model.read_text()
    model.write_text("edited")
    assert (execute(call), model.read_text()) == (2, "edited")
    assert "--force" in capsys.readouterr().err
    assert (execute([*call, "--force"]), model.read_text()) == (0, first)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["garden.bif", "-o", "./garden.bif", "--force"], "which it is made from"),
        (["garden.bif", "-o", "."], "is a folder"),
        (["garden.bif", "-o", "none/garden.cwp"], "there is no folder"),
        (["garden.bif", "--within", "10"], "as in 10%"),
        (["garden.bif", "--within", "100.5%"], "as in 10%"),
        (["gardn.bif"], "did you mean garden.bif?"),
    ],
)
def test_a_wrong_call(arguments, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("garden.bif").write_bytes(GARDEN.read_bytes())
    assert execute(["import", *arguments]) == 2
    assert complaint in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    ("data", "status", "complaint"),
    [
        (b"", 1, "declares no variable"),
        (GARDEN.read_bytes().replace(b"0.99", b"0.5"), 1, "--> bad.bif:18:"),
        (b"\n// caf\xe9", 2, "bad.bif is not UTF-8 text: line 2"),
        (gzip.compress(b"network n {}"), 2, "unpack it first"),
        (b" " * (limits.MODEL_BYTES + 1), 1, "bad.bif is past the limit of 8 MB"),
    ],
    ids=["empty", "sum", "encoding", "compressed", "large"],
)
def test_a_bad_file_writes_nothing(data, status, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("bad.bif").write_bytes(data)
    assert execute(["import", "bad.bif", "-o", "bad.cwp"]) == status
    assert complaint in capsys.readouterr().err
    assert not Path("bad.cwp").exists()


def test_other_commands_do_not_load_the_importers():
    code = "import sys, cwplang.cli.main as m; m.parser(); sys.exit('cwplang.importing' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
