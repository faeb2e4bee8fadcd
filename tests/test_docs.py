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
    headline      Only each answer's conclusion is shown.
    tables        Only its conclusion and its tables are.
    skip          Not run at all.
"""

import argparse
import dataclasses
import math
import os
import pkgutil
import re
import shutil
import typing
from importlib import import_module

import pytest
from pages import refreshed
from support import EXAMPLES, ROOT, diagnostics, results

from cwplang import limits, queries, vocabulary
from cwplang.cli.main import COMMANDS
from cwplang.cli.status import Status
from cwplang.diagnostics import Code
from cwplang.queries.result import Interval, Ref, Result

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
    monkeypatch.setattr("cwplang.render.progress._DELAY", math.inf)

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
        "```console\n$ cwp run nowhere.cwp\n```\n",
    ],
)
def test_a_broken_example_fails(page):
    with pytest.raises(AssertionError, match=r"page\.md:\d"):
        refreshed(page, "page.md")


def read(name):
    return (DOCS / name).read_text(encoding="utf-8")


def quoted(text):
    """The words in a page's inline code."""
    prose = re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)
    return {word for code in re.findall(r"`([^`]+)`", prose) for word in re.findall(r"[-\w]+", code)}


def test_every_code_has_a_row_with_an_example_that_gives_it(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = dict(re.findall(r"^\| `([-a-z]+)` \|.*\| (?:`(.*)` )?\|$", read("errors.md"), re.MULTILINE))
    assert sorted(examples) == sorted(code.value for code in Code)
    del examples[Code.UNVERIFIED], examples[Code.BAD_OVERRIDE], examples[Code.BAD_IMPORT]  # No model alone gives these.
    for code, text in examples.items():
        (tmp_path / "model.cwp").write_text(text)
        assert {each["code"] for each in diagnostics(text)} == {code}, text


def test_the_reference_has_every_word_of_the_language():
    assert (
        quoted(read("language.md"))
        >= (vocabulary.KEYWORDS | vocabulary.FUNCTIONS | vocabulary.TERMS) - vocabulary.QUERIES
    )
    assert quoted(read("queries.md")) >= vocabulary.QUERIES


def keys(kind):
    """The JSON keys in a value of this type, at any depth."""
    if kind in (Ref, Interval):
        return set()
    if not dataclasses.is_dataclass(kind) and not hasattr(kind, "_fields"):
        return set().union(*map(keys, typing.get_args(kind)))
    names = kind._fields if hasattr(kind, "_fields") else [field.name for field in dataclasses.fields(kind)]
    hints = typing.get_type_hints(kind)
    shown = [
        name for name in names if name not in ("span", "spans") and not name.startswith("_") and hints[name] is not Ref
    ]
    return {name.rstrip("_") for name in shown}.union(*(keys(hints[name]) for name in shown))


def test_every_json_key_is_described_under_its_query():
    for module in pkgutil.iter_modules(queries.__path__):
        import_module(f"{queries.__name__}.{module.name}")
    sections = dict(re.findall(r"^## (.+?)\n(.*?)(?=^## |\Z)", read("json.md"), re.MULTILINE | re.DOTALL))
    shared = keys(Result) | {"given", "at", "least_level"}
    assert shared <= quoted(sections["Shared keys"])
    kinds = [getattr(import_module(f"cwplang.queries.{each}"), f"{each.title()}Result") for each in vocabulary.QUERIES]
    assert {kind.query for kind in kinds} == vocabulary.QUERIES
    missing = {kind.query: keys(kind) - shared - quoted(sections[kind.query]) for kind in kinds}
    missing["reconcile"] -= quoted(sections["check"])
    assert {query: names for query, names in missing.items() if names} == {}


def test_every_command_option_and_status_is_described():
    page = read("command-line.md")
    assert COMMANDS.keys() <= quoted(page)
    for name in "run", "lint", "compile", "import":
        COMMANDS[name].configure(parser := argparse.ArgumentParser())
        assert set(re.findall(r"(?<![-\w])--[a-z-]+", parser.format_help())) <= quoted(page)
    assert re.findall(r"^\| (\d+) \|", page, re.MULTILINE) == [str(status.value) for status in Status]


def test_the_limits_stated_are_those_enforced():
    page = read("limits.md")
    sizes = {name: value for name, value in vars(limits).items() if name.isupper()}
    for name, value in sizes.items():
        number = f"| {value:,} |" if value < 10**15 else f"| {value:g},".replace("+", "")
        assert (f"| {value >> 20} MB |" if name.endswith("BYTES") else number) in page, name


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("bias_correction", ["carry_the_risk"]),
        ("flood_barrier", ["nothing", "low", "medium"]),
        ("lawsuit", ["settle"]),
        ("investment_spreadsheet", ["build"]),
        ("markov_cost_effectiveness", ["new_drug"]),
        ("oil_field", ["develop"]),
        ("panel", ["run_on"]),
        ("plant_size", ["small", "large"]),
        ("product_launch", ["launch", "license"]),
        ("quantile_panel", ["build"]),
        ("screening", ["wait"]),
        ("supplier", ["inspect"]),
        ("utility", ["sell", "sell_half"]),
        ("venue", ["garden", "marquee"]),
    ],
)
def test_an_examples_last_ranking(name, best):
    (path,) = [each for each in EXAMPLES if each.stem == name]
    ranking = [each for each in results(path.read_text(encoding="utf-8"), name=str(path)) if each["query"] == "rank"][
        -1
    ]
    assert [each["name"] for each in ranking["decisions"] if each["rank"] == 1] == best
