"""Input just inside each limit is answered, and input past it is refused by name."""

import tracemalloc

import pytest
from fuzz_seeds import workbook
from support import cwp, diagnostics, ends, result

import cwplang
from cwplang import limits
from cwplang.diagnostics import Source
from cwplang.syntax import parser

STATES = "states a, b\n"


def squarings(first, count):
    return f"let x0 = {first}\n" + "".join(f"let x{k + 1} = x{k} * x{k}\n" for k in range(count))


WITHIN = {
    "long sum": ("bounds E(" + " + ".join(["a"] * 5000) + ")", [0, 5000]),
    "long linear form": (" + ".join(["P(a)"] * 5000) + " >= 2500\nbounds P(a)", [0.5, 1]),
    "long disjunction": ("P(" + " or ".join(["a"] * 5000) + ") >= 0.5\nbounds P(a)", [0.5, 1]),
    "many nots": ("P(" + "not " * 5001 + "a) = 0.25\nbounds P(a)", [0.75, 0.75]),
    "many minus signs": ("bounds E(" + "-" * 5001 + "a)", [-1, 0]),
    "many else-ifs": ("bounds E(" + "if a then 2 else " * 1000 + "3)", [2, 3]),
    "brackets": ("let x = " + "(" * 100 + "a" + ")" * 100 + "\nbounds P(x)", [0, 1]),
    "calls": ("let x = " + "abs(1 + -" * 100 + "a" + ")" * 100 + "\nbounds E(x)", [0, 1]),
    "digits": (f"let x = {'9' * 5000}\nbounds E(x - (x - 1))", [1, 1]),
    "squarings": (squarings(10, 12) + "bounds E(x12 / 1e4096)", [1, 1]),
    "doublings": (
        "let x0 = a\n" + "".join(f"let x{k + 1} = x{k} + x{k}\n" for k in range(60)) + "bounds E(x60)",
        [0, 2**60],
    ),
    "lists that each hold the last twice": (
        "let x0 = [1, 2]\n"
        + "".join(f"let x{k + 1} = [x{k}, x{k}]\n" for k in range(60))
        + "for each in x60 { P(a) >= 0.5 }\nbounds P(a)",
        [0.5, 1],
    ),
    "loop values that each name the last twice": (
        "for x0 in [a + a] {"
        + "".join(f"for x{k + 1} in [x{k} + x{k}] {{" for k in range(59))
        + "E(x59) >= 2^59"
        + "}" * 60
        + "\nbounds P(a)",
        [0.5, 1],
    ),
    "blocks": ("for i in 1..1 {" * 99 + "P(a) >= 0.5" + "}" * 99 + "\nbounds P(a)", [0.5, 1]),
    "a long name": (f"let {'x' * 100_000} = a\nbounds P(a)", [0, 1]),
    "a power of one": ("bounds E(1^1e100)", [1, 1]),
}
PAST = {
    "brackets": ("let x = " + "(" * 101 + "1" + ")" * 101, "100"),
    "square brackets": ("let x = " + "[" * 101 + "1" + "]" * 101, "100"),
    "unclosed brackets": ("let x = " + "(" * 10_000, "100"),
    "blocks": ("for i in 1..1 {" * 101 + "}" * 101, "100 deep"),
    "powers of powers": ("let x = " + "1^" * 20_000 + "1", "nesting"),
    "digits": ("let x = " + "9" * 5001, "5,000 digits"),
    "tower": ("let x = 9^9^9", "5,000 digits"),
    "exponent": ("let x = 1e999999999", "5,000 digits"),
    "negative exponent": ("let x = 1e-999999999", "5,000 digits"),
    "long exponent": ("let x = 1e" + "9" * 5000, "5,000 digits"),
    "exp": ("let x = exp(1e9)", "5,000 digits"),
    "long product": ("let x = " + " * ".join(["1e999"] * 5000), "5,000 digits"),
    "squarings": (squarings(10, 60), "5,000 digits"),
    "squarings of a fraction": (squarings("1/3", 60), "5,000 digits"),
    "squarings of a quantity": (squarings("[10, 3]", 60) + "\ndecision d = x60", "5,000 digits"),
    "range": ("variable x: 0..1e12", "4,000,000"),
    "fine range": ("variable x: 0..1 step 1e-12", "4,000,000"),
    "joint table": ("variable x: 1..2001\nvariable y: 1..2000\nP(x * y > 5) >= 0.5", "4,000,000"),
    "a range of long numbers": ("variable x: 1e4000..1e4000 + 3e6", "500,000,000 digits"),
    "rounds": ("for i in 0..1e6 {}", "1,000,000 loop rounds"),
    "nested loops": (
        "let n = 1000\nfor i in 1..n { for j in 1..n { for k in state { let x = 1 } } }",
        "1,000,000 rounds",
    ),
    "nested sums": ("let x = sum(sum(a for k in 1..1000) for i in 1..1000 for j in 1..1000)", "1,000,000 rounds"),
    "bounds": ("for i in 1..500_001 { expert e { P(a) in [0.1, 0.2] } }", "1,000,000 bounds"),
    "decisions": ("for i in 1..100_001 { decision d[i] = a }", "100,000"),
    "strategies": ("variable s: 1..17\ndecision d = pick(a, b | s)\nrank all", "100,000"),
    "strategies in value": (
        "variable s: 1..17\ndecision x = a\ndecision y = b\nP(a) >= 0.1\nvalue of s",
        "100,000",
    ),
    "strategies times cells": (
        "variable s: 1..16\nvariable t: 1..1000\ndecision d = pick(a, t | s)\nrank all",
        "4,000,000 payoffs",
    ),
    "indices that each double the last": (
        "for x0 in [w] {" + "".join(f"for x{k + 1} in [n[x{k}, x{k}]] {{" for k in range(45)) + "}" * 46,
        "20,000 characters",
    ),
    "picks that each double the last": (
        "let x0 = 1\n"
        + "".join(f"variable v{k}; let x{k + 1} = pick(x{k} | v{k})\n" for k in range(45))
        + "decision d = x45",
        "20,000 characters",
    ),
}


@pytest.mark.parametrize("name", WITHIN)
def test_within(name):
    text, expected = WITHIN[name]
    assert ends(result(STATES + text)) == expected


@pytest.mark.parametrize("name", PAST)
def test_past(name):
    text, limit = PAST[name]
    (error,) = diagnostics(STATES + text)
    assert error["code"] == "limit"
    assert limit in error["message"]


@pytest.mark.parametrize(("limit", "statement"), [("DECISIONS", "decision d{} = a"), ("BOUNDS", "P(a) >= 0.{}1")])
def test_counts(monkeypatch, limit, statement):
    monkeypatch.setattr(limits, limit, 3)
    lines = [STATES, *(statement.format(index) + "\n" for index in range(5))]
    assert diagnostics("".join(lines[:4]) + "check") == []
    first = diagnostics("".join(lines))[0]
    assert (first["code"], first["line"]) == ("limit", 5)


@pytest.mark.parametrize(
    "loops",
    [
        "for i in 1..10 { for j in 1..9 {} }",
        "for i in 1..10 if i = 1 { for j in 1..90 {} }",
        "for n in 1..10 { for j in 1..n {} }",
        "for i in 1..10 { let n = 9; for j in 1..n {} }",
        'for i in 1..10 { include "shadow.cwp"; for j in 1..n {} }',
        "let x = sum(1 for n in 1..10 for j in 1..n)",
        "let x = sum(sum(1 for j in 1..90) for i in 1..10 if i = 1)",
    ],
)
def test_loops_are_refused_early_only_if_they_must_pass_the_limit(monkeypatch, tmp_path, loops):
    monkeypatch.setattr(limits, "LOOP_ROUNDS", 100)
    (tmp_path / "shadow.cwp").write_text("let n = 8")
    model, name = f"{STATES}let n = 50\n{loops}\n", str(tmp_path / "model.cwp")
    assert diagnostics(model, name=name) == []
    assert [each["code"] for each in diagnostics(model + "for i in 1..36 {}", name=name)] == ["limit"]


@pytest.mark.parametrize(("files", "times", "limit"), [(100, 1, None), (101, 1, "100 deep"), (40, 2, "1,000,000")])
def test_files_that_each_include_the_next(tmp_path, files, times, limit):
    for number in range(1, files + 1):
        (tmp_path / f"{number}.cwp").write_text(f'include "{number + 1}.cwp"\n' * times * (number < files))
    found = diagnostics(STATES + 'include "1.cwp"', name=str(tmp_path / "model.cwp"))
    assert [limit in each["message"] for each in found] == [True] * bool(limit)


@pytest.mark.parametrize("line", ["$\n", "}", "P(a\nx)) y\n", "for i in 1..2 { $ }\n"])
def test_a_file_of_nothing_but_mistakes_gets_a_hundred_errors(line):
    assert len(diagnostics(line * 5000)) == 100


@pytest.mark.parametrize(
    "statement", ["let x = " + "1+" * 10_000 + "1", "let x = " + "-" * 20_000 + "1"], ids=["sum", "signs"]
)
def test_a_long_statement_takes_little_memory_to_parse(statement):
    """At this rate, one that fills a whole file fits in 1.2 GB."""
    parser.parse(Source("model.cwp", STATES))
    tracemalloc.start()
    parsed = parser.parse(Source("model.cwp", statement))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert parsed.diagnostics == ()
    assert peak < 150 * len(statement)


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        (
            lambda: workbook([["name", "a", "b"], ["d", 1, 2], [*[None] * 51, 1], *[[]] * 400_000, [1]]),
            "20,000,000 cells",
        ),
        (lambda: b"name,a,b" + b",c" * 100_000 + b"\n" + b"d,1,2\n" * 50_000, "20,000,000 cells"),
    ],
    ids=["a stray cell", "short rows under a wide header"],
)
def test_a_small_table_that_spans_a_vast_area(tmp_path, table, limit):
    (tmp_path / "table").write_bytes(table())
    (error,) = diagnostics(STATES + 'decisions from "table"', name=str(tmp_path / "model.cwp"))
    assert limit in error["message"]


@pytest.mark.parametrize(
    "statement", ["decision z = x * 1e50 * y", "decision d = x * 1e50 + y\nP(x > 1) >= 0.1\nvalue"]
)
def test_many_cells_of_long_numbers(monkeypatch, statement):
    monkeypatch.setattr(limits, "TABLE_DIGITS", 100_000)
    (error,) = diagnostics(f"variable x: 1..300\nvariable y: 1..300\n{statement}")
    assert (error["code"], "100,000 digits in all" in error["message"]) == ("limit", True)


@pytest.mark.parametrize(
    "loop",
    [
        "for i in 1..COUNT { P(x <= i) >= i / 200; P(x > i) >= 0.01 }\nbounds E(x)",
        "for i in 1..COUNT { quantile(x, i / 200) <= i }\nbounds E(x)",
        "median(x) = 1\nbounds E(sum(x > i for i in 1..COUNT))",
    ],
)
def test_cuts_are_refused_as_soon_as_they_are_too_many(monkeypatch, loop):
    monkeypatch.setattr(limits, "CUTS", 20)
    model = f"continuous x in [0, 100]\n{loop}"
    assert diagnostics(model.replace("COUNT", "20")) == []
    (error,) = diagnostics(model.replace("COUNT", "90"))
    assert (error["code"], error["where"] in ("i = 21", None)) == ("limit", True)
    assert "20 different numbers" in error["message"]


def test_many_cuts_leave_room_for_fewer_points(monkeypatch):
    monkeypatch.setattr(limits, "CUTS_TIMES_POINTS", 1_000)
    model = "continuous x in [0, 21]\nfor i in 1..20 { P(x <= i) = i / 21 }\neven x\n"
    assert ends(result(model + "bounds E(x)")) == pytest.approx([10.5, 10.5])
    (error,) = diagnostics(model + "bounds E(x^2)")
    assert "limit of 50 for 20 cuts" in error["message"]


@pytest.mark.parametrize(
    ("limit", "model"),
    [
        ("INDEPENDENT_SIZE", "variable a, b, c; P(a) = 0.5; P(b) = 0.5; independent a, b, c; bounds P(a, b)"),
        (
            "LISTED_PAYOFFS",
            "variable s: 1..4; variable a; let b = 0.5; P(a) = 0.4; decision d = pick(a, b | s); rank all",
        ),
    ],
)
def test_the_effort_that_an_error_names_is_enough(monkeypatch, limit, model):
    monkeypatch.setattr(limits, limit, 50)
    (error,) = diagnostics(model)
    assert "`--effort 3`" in error["help"]
    assert len(cwplang.run(model, effort=3)) == 1


def test_a_tree_with_too_many_payoffs_to_list_is_searched(monkeypatch):
    model = "variable s: 1..4; uniform s; let b = 2.5; decision d = pick(s, b | s); decision e = 2.9; rank"
    listed = {each["decision"]: each["distance"] for each in reversed(result(model)["decisions"])}
    monkeypatch.setattr(limits, "LISTED_PAYOFFS", 50)
    assert {each["decision"]: each["distance"] for each in result(model)["decisions"]} == pytest.approx(listed)


def test_the_number_of_states_has_no_limit():
    names = [f"v{index}" for index in range(70)]
    assert ends(result(f"variable {', '.join(names)}\nE({' + '.join(names)}) >= 69.5\nbounds P(v7)")) == [0.5, 1]


@pytest.mark.parametrize(("extra", "status"), [(0, 0), (1, 1)])
def test_the_size_of_a_file(tmp_path, extra, status):
    (tmp_path / "big.cwp").write_bytes(b"states a, b #".ljust(8 * 2**20 + extra, b"x"))
    done = cwp("lint", tmp_path / "big.cwp")
    assert (done.returncode, "8 MB" in done.stderr) == (status, bool(extra))


def test_a_number_that_outgrows_the_limit_during_a_search():
    model = """
        variable rain; unknown u in [0.1, 0.6] near 0.3; unknown w in [-2, 50]
        decision a = if rain then 10 else 20 * 1e-4999; decision b = w - u; decision c = log(u)
        value of rain at 0.1
    """
    assert [each["code"] for each in diagnostics(model)] == ["limit"]


@pytest.mark.parametrize("declaration", ["unknown u[i] in [0, 1]", "chance c[i]", "chance c[i] = 0.5"])
def test_a_loop_of_too_many_inputs_is_refused_before_it_runs(declaration, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 5)
    assert diagnostics(f"for i in 1..5 {{ {declaration} }}") == []
    (error,) = diagnostics(f"for i in 1..6 {{ {declaration} }}")
    assert (error["code"], error["where"]) == ("limit", None)
    (error,) = diagnostics(f"for i in 1..6 if i > 0 {{ {declaration} }}")
    assert (error["code"], error["where"]) == ("limit", "i = 6")


def test_a_count_over_many_chances_is_refused_while_its_diagram_is_built(monkeypatch):
    monkeypatch.setattr(limits, "CIRCUIT_STEPS", 2_000)
    monkeypatch.setattr("cwplang.network.diagrams._exported", lambda *_: pytest.fail("the diagram was finished"))
    model = "for i in 1..200 { chance c[i]; P(c[i]) in [0.4, 0.6] }\nbounds P(sum(c[i] for i in 1..200) >= 100)"
    with pytest.raises(cwplang.ModelError, match="2,000 steps"):
        cwplang.run(model)
