"""`..` after a linked folder leads where the shell would take it, in what is read and in what is saved."""

from pathlib import Path

import pytest
from support import cwp

import cwplang


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """From `work`, `link/..` is `store`. Both hold a table and a model file of the same name."""
    for name, number in ("work", 1), ("store", 2):
        (tmp_path / name / "deep").mkdir(parents=True)
        (tmp_path / name / "t.csv").write_text(f"d,a\nx,{number}\n")
        (tmp_path / name / "more.cwp").write_text(f"let more = {number}0")
    monkeypatch.chdir(tmp_path / "work")
    Path("link").symlink_to(tmp_path / "store" / "deep")


def model(folder):
    return f'decisions from "{folder}t.csv"\ninclude "{folder}more.cwp"\nbounds E(x + more)\n'


def value(results):
    return results[cwplang.Bounds].bounds[0].lower


def test_reading():
    Path("link/m.cwp").write_text(model("../"))
    assert value(cwplang.run(model("link/../"))) == 22
    assert value(cwplang.run(model("deep/../"))) == 11
    assert value(cwplang.load("link/m.cwp")) == value(cwplang.Session().load("link/m.cwp")) == 22


@pytest.mark.parametrize("target", ["link/m.cwp", "link/../m.cwp", "deep/m.cwp"])
@pytest.mark.parametrize(("folder", "expected"), [("", 11), ("link/../", 22)])
def test_a_saved_model_names_the_same_files_however_it_is_opened(target, folder, expected):
    assert cwp("repl", input=f"{model(folder)}:save {target}\n").returncode == 0
    assert value(cwplang.load(target)) == value(cwplang.load(Path(target).resolve())) == expected


def test_a_path_keeps_a_link_that_does_no_harm():
    Path("link/t.csv").write_text("d,a\nx,3\n")
    session = cwplang.Session()
    session.add('decisions from "link/t.csv"')
    session.save("deep/m.cwp")
    assert Path("deep/m.cwp").read_text() == 'decisions from "../link/t.csv"\n'


def test_a_table_from_python_stands_in_for_its_own_file_only():
    with pytest.warns(cwplang.ModelWarning, match="never uses"):
        assert value(cwplang.run(model("link/../"), tables={"t.csv": [{"d": "x", "a": 5}]})) == 22
