"""`cwp run` and `cwp lint`: options, files, exit statuses and what reaches the screen."""

import io
import json
import re
import sys
import weakref

import pytest
from rich.cells import cell_len
from support import EXAMPLES, ROOT

from cwplang import __version__
from cwplang.cli.main import execute

NAU = ROOT / "examples" / "nau.cwp"
UMBRELLA = """\
variable rain
let cost = 1
P(rain) in [20%, 40%]
decision umbrella = -cost
decision chance_it = if rain then -10 else 0
rank
"""


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, on `model.cwp` in an empty folder. Gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("COLUMNS", "80")

    def call(*arguments, model=UMBRELLA):
        data = model if isinstance(model, bytes) else model.encode()
        (tmp_path / "model.cwp").write_bytes(data)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = execute([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


def best(output):
    return [row["name"] for row in json.loads(output)["results"][-1]["decisions"] if row["rank"] == 1]


def test_naus_published_rankings(command):
    status, output, errors = command("run", NAU)
    assert (status, errors) == (0, "")
    assert re.findall(
        r"^ +[-\d] +(D\d) +(?:\S+(?: to \S+)?  +)??(-|0|0\.\d{4})  +(?:\S+ +)?[a-z]", output, re.MULTILINE
    ) == [
        *[("D2", "0"), ("D3", "0"), ("D4", "0.0305"), ("D1", "0.1667"), ("D5", "0.3750"), ("D6", "-")],
        *[("D2", "0.0020"), ("D3", "0.0167"), ("D4", "0.0305"), ("D1", "0.1667"), ("D5", "0.3750"), ("D6", "-")],
    ]


@pytest.mark.parametrize("path", [*EXAMPLES, ROOT / "tests" / "every_statement.cwp"], ids=lambda path: path.stem)
def test_every_example_is_answered_in_80_columns(command, path):
    status, output, errors = command("run", path)
    assert status == 0
    assert not re.search(r"^(error|warning)", errors, re.MULTILINE)
    assert 0 < max(map(cell_len, output.splitlines())) <= 80


def test_long_and_wide_names_fit(command):
    long, wide = "a_very_long_name_" * 6, "雨" * 50
    model = f"states {long}, {wide}\ndecision {long}x = [1, 0]\ndecision {wide}x = [0, 1]\nP({wide}) >= 0.6\nP({long}) >= 0.6"
    status, output, _ = command("run", "model.cwp", "-q", "check; rank; bounds; show", model=model)
    assert status == 0
    assert max(map(cell_len, output.splitlines())) <= 80


def test_a_tiny_distance_keeps_its_digits(command):
    model = "variable a\nP(a) <= 1e-9\ndecision safe = 0\ndecision bet = a - 3.5e-9\nrank"
    assert re.search(r"bet .*  2\.5e-9 +qualified", command("run", "model.cwp", model=model)[1])


def test_crossed_bounds_are_not_called_a_range(command):
    output = command("run", "model.cwp", model="variable a\nP(a) >= 0.8\nP(a) <= 0.2\nbounds P(a) @ 1")[1]
    assert "contradict" in output
    assert "between 0.8 and 0.2" not in output


@pytest.mark.parametrize(
    "query", ["rank", "bounds P(a)", "bounds P(a) at 0.5", "bounds P(a) @ 0.5", "mbr P(a)", "infer P(a) >= 0.1"]
)
def test_an_answer_says_when_it_rests_on_a_contradiction(command, query):
    model = "variable a, b\ndecision x = a\ndecision y = 0.5\nP(a) >= 0.6\nP({}) <= 0.4\nP(b) >= 0.9\n" + query
    assert "contradict" in command("run", "model.cwp", model=model.format("a"))[1]
    assert "contradict" not in command("run", "model.cwp", model=model.format("b"))[1]


def test_names_are_text_and_never_markup_or_control_codes(command):
    model = 'states "[red]x[/]", "\x1b[2J\x07\x9b\u202e", ":smile:"\ndecision "[/bold]" = [1, 2, 3]\ncheck; rank; bounds; show\n'
    _, output, _ = command("run", "model.cwp", model=model)
    _, _, errors = command("run", "model.cwp", model=model + 'P("[red]\x1b[31m") = 1')
    assert all(name in output for name in ("[red]x[/]", "[/bold]", ":smile:"))
    assert "[red]" in errors
    assert not re.search("[\x1b\x07\x9b\u202e]", output + errors)


def test_version(command):
    assert command("--version") == (0, f"cwp {__version__}\n", "")


@pytest.mark.parametrize("subcommand", [[], ["run"], ["lint"], ["compile"]])
def test_help_fits(command, subcommand):
    status, output, _ = command(*subcommand, "--help")
    assert status == 0
    assert 0 < max(map(len, output.splitlines())) <= 80


def test_the_example_in_the_help_runs(command):
    model = re.search(r"\$ cat \S+\n(.*?)\$", command("--help")[1], re.DOTALL)[1]
    assert best(command("run", "model.cwp", "--json", model=model)[1]) == ["umbrella"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ([], ["umbrella"]),
        (["cost=5"], ["chance_it"]),
        (["cost=300%"], ["umbrella", "chance_it"]),
        (["cost=9/2"], ["chance_it"]),
        (["cost=-1e3"], ["umbrella"]),
        (["cost=0", "cost = 5"], ["chance_it"]),
    ],
)
def test_set(command, settings, expected):
    assert best(command("run", "model.cwp", "--json", *(f"--set={each}" for each in settings))[1]) == expected


def test_queries_replace_the_files_own(command):
    output = command("run", "model.cwp", "--json", "-q", "bounds P(rain)", "-q", "check")[1]
    assert [each["query"] for each in json.loads(output)["results"]] == ["bounds", "check"]


def test_an_error_in_a_query_points_into_the_query(command):
    status, output, errors = command("run", "model.cwp", "-q", "bounds P(rian)")
    assert (status, output) == (1, "")
    assert "bounds P(rian)" in errors
    assert "did you mean rain?" in errors


@pytest.mark.parametrize("name", ["model.cwp", "-"])
@pytest.mark.parametrize("model", [UMBRELLA.encode(), UMBRELLA.replace("\n", "\r\n").encode("utf-8-sig")])
def test_files_and_standard_input_with_any_mark_and_line_ends(command, name, model):
    assert best(command("run", name, "--json", model=model)[1]) == ["umbrella"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["solve", "model.cwp"],
        ["run", "model.cwp", "--jsonl"],
        ["compile", "model.cwp"],
        ["compile", "model.cwp", "-o", "out", "--format", "xls"],
        ["compile", "model.cwp", "-o", "model.cwp"],
        *(["run", "model.cwp", "--set", each] for each in ("cost", "cost=much", "cost=1/0", "cost=1e999999999", "=1")),
        *(["run", "model.cwp", "--set", each] for each in ("kost=1", "rain=1", "cost=nan")),
    ],
    ids=" ".join,
)
def test_a_wrong_call(command, arguments):
    status, output, errors = command(*arguments)
    assert (status, output) == (2, "")
    assert errors


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["model.cwp", "--set", "cost=12,000"], "bad-override"),
        (["model.cwp", "--set", "kost=1"], "bad-override"),
        (["model.cwp", "--jobs", "0"], "wrong-arguments"),
        (["model.cwp", "--plot-format", "png"], "wrong-arguments"),
        (["model.cwp", "--verbose"], "wrong-arguments"),
        ([], "wrong-arguments"),
    ],
)
@pytest.mark.parametrize("as_json", ["--json", "--js"])
def test_a_wrong_call_as_json(command, options, code, as_json):
    status, output, errors = command("run", *options, as_json)
    document = json.loads(output)
    assert (status, errors, document["results"]) == (2, "", [])
    assert [each["code"] for each in document["diagnostics"]] == [code]


def test_running_out_of_memory_as_text_and_as_json(command, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("cwplang.session.Session.run", exhausted)
    status, output, errors = command("run", "model.cwp")
    assert (status, output) == (3, "")
    assert "out of memory" in errors
    status, output, _ = command("run", "model.cwp", "--json")
    assert (status, json.loads(output)["diagnostics"][0]["code"]) == (3, "unverified")


@pytest.mark.parametrize(
    ("name", "model", "status", "code", "words"),
    [
        ("missing.cwp", "", 2, "unreadable-file", "missing.cwp"),
        (".", "", 2, "unreadable-file", "directory"),
        ("model.cwp", "", 1, "empty-model", "no statements"),
        ("-", "# only a comment\n", 1, "empty-model", "no statements"),
        ("model.cwp", "states café, b".encode("latin-1"), 2, "unreadable-file", "UTF-8"),
        ("model.cwp", "states a, b".encode("utf-16"), 2, "unreadable-file", "UTF-8"),
        ("model.cwp", UMBRELLA + "P(rain) = 30", 1, "probability-range", "30%"),
    ],
)
def test_errors_as_text_and_as_json(command, name, model, status, code, words):
    found, output, errors = command("run", name, model=model)
    assert (found, output) == (status, "")
    assert f"error[{code}]" in errors
    assert words in errors

    found, output, errors = command("run", name, "--json", model=model)
    document = json.loads(output)
    assert (found, errors, document["format"], document["results"]) == (status, "", 1, [])
    (error,) = document["diagnostics"]
    assert error["code"] == code
    assert error.keys() >= {"severity", "code", "message", "help", "file", "line", "column"}


def test_contradictions_and_warnings_are_answers(command):
    status, output, errors = command("run", "model.cwp", model="states a, b\nP(a) > 0\nP(a) = 1\nP(b) = 1")
    assert status == 0
    assert "Contradictory" in output
    assert "warning[empty-strict-bound]" in errors


def test_lint_checks_every_file_and_answers_nothing(command, tmp_path):
    assert command("lint", "model.cwp", NAU) == (0, "", "")
    (tmp_path / "clash.cwp").write_text("states a, b\nassume P(a) = 0.6\nassume P(b) = 0.6")
    status, output, errors = command("lint", "model.cwp", "clash.cwp", NAU, model="states a, b\nP(c) = 1")
    assert (status, output) == (1, "")
    assert re.findall(r"--> (\S+)", errors) == ["model.cwp:2:3", "clash.cwp:3:1"]


def test_running_out_of_memory_while_drawing_leaves_one_json_document(command, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("cwplang.cli.run._plot", exhausted)
    status, output, errors = command("run", "model.cwp", "--json", "--plots", "figures")
    assert (status, json.loads(output)["results"][0]["query"]) == (3, "rank")
    assert "out of memory" in errors


def test_what_exhausted_the_memory_is_freed_before_that_is_reported(command, monkeypatch):
    held, freed = [], []

    def exhausted(*_):
        def hog():
            return hog

        held.append(weakref.ref(hog))
        raise MemoryError

    monkeypatch.setattr("cwplang.session.Session.run", exhausted)
    monkeypatch.setattr("cwplang.cli.shared.report", lambda _: freed.append(held[0]() is None))
    assert (command("run", "model.cwp")[0], freed) == (3, [True])
