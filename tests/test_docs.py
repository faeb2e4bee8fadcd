"""Runs every example in the manual and the README. `CWP_UPDATE_DOCS=1 pytest tests/test_docs.py` rewrites the outputs.

A page's fenced blocks run in order, in a scratch copy of its folder that also has `examples/`.

    cwp        A whole model, called model.cwp, that must have no errors. A `text` block directly after it is what
               `cwp run` prints; a `json` block is what `cwp run --json` prints, laid out and rounded to six digits.
    python     These share one namespace. A `text` block directly after one is what it prints.
    console    If every command is `$ cwp ...`, each is run, and what follows it is what it prints.
    cwp-repl   Left to the REPL's tests. Other languages, such as `sh`, are not run.

A comment on the line above a block changes that, as in `<!-- file: venue.cwp; continues -->`:

    continues     The model is the previous `cwp` block's with this added. Only the new queries' answers are shown.
    file: NAME    The block, in any language, is saved under that name for the blocks below it.
    gives: CODE   It must give that error or warning, and a model no other.
    fragment      Statements out of context: they must parse, and are not run.
    skip          Not run at all.
"""

import os
import shutil

import pytest
from pages import refreshed
from support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_example_runs_and_shows_its_present_output(path, tmp_path, monkeypatch):
    shutil.copytree(DOCS, tmp_path / "docs", ignore=shutil.ignore_patterns("_build", "*.md"))
    for folder in tmp_path, tmp_path / "docs":
        shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / path.parent.relative_to(ROOT))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr("cwplang.cli.progress.Progress.show", lambda *_: None)

    page = path.read_text(encoding="utf-8")
    present = refreshed(page, path.name)
    if os.environ.get("CWP_UPDATE_DOCS") and present != page:
        path.write_text(page := present, encoding="utf-8")
    assert page == present, "stale output: rewrite it with CWP_UPDATE_DOCS=1, and read the prose around the changes"


def test_a_stale_output_is_replaced():
    page = "```cwp\nvariable rain\nP(rain) = 0.25\nbounds P(not rain)\n```\n\n```text\nstale\n```\n"
    present = refreshed(page, "page.md")
    assert "stale" not in present
    assert "0.75" in present
    assert refreshed(present, "page.md") == present


@pytest.mark.parametrize(
    "page",
    [
        "```cwp\nP(rain) = 0.25\n```\n",
        "<!-- gives: syntax -->\n```cwp\nP(rain) = 0.25\n```\n",
        "<!-- fragment -->\n```cwp\nP(rain =\n```\n",
        "```console\n$ cwp run nowhere.cwp\n```\n",
    ],
)
def test_a_broken_example_fails(page):
    with pytest.raises(AssertionError, match=r"page\.md:\d"):
        refreshed(page, "page.md")
