"""`for`, indexed names, sums over a range, and `include`."""

from pathlib import Path

import pytest
from support import diagnostics, result, results

from cwplang import limits


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ranges(model):
    return [(each["lower"], each["upper"]) for each in result(model)["bounds"]]


@pytest.mark.parametrize(
    ("domain", "names"),
    [
        ("100..200 step 50", "100 150 200"),
        ("0..1 step 0.4", "0 0.4 0.8"),
        ("0.1..0.3 step 0.1", "0.1 0.2 0.3"),
        ("2..0 step -1", "2 1 0"),
        ("[1, 5]", "1 5"),
        ("[north, south]", "north south"),
        ("oil", "dry wet"),
        ("sizes", "3 4 5"),
        ("1..5 if i != 2 and i < 4", "1 3"),
        ("oil if i != dry", "wet"),
    ],
)
def test_what_a_loop_runs_over(domain, names):
    shown = result(f"variable oil: dry, wet; let sizes = [3, 4, 5]; for i in {domain} {{ decision d[i] = 1 }}; show")
    assert [each["name"] for each in shown["decisions"]] == [f"d[{name}]" for name in names.split()]


def test_an_index_is_worked_out():
    model = "let n = 2; for i in 1..n { for j in i + 1..3 { variable link[i, j] } }; P(link[n - 1, n]) = 0.5; show"
    assert list(result(model)["variables"]) == ["link[1, 2]", "link[1, 3]", "link[2, 3]"]


def test_a_let_lasts_one_round():
    model = "variable x; for i in 1..3 { let p = i / 10; P(x) >= p }"
    assert ranges(model + "; bounds") == [(0.3, 1)]
    assert diagnostics(model + "; P(x) <= p")[0]["code"] == "unknown-name"


PRELUDE = (
    "variable oil: dry, wet; variable n: 1, 2; variable x, f[1], f[2], f[3]; let lists = [[0.1, 0.5], [0.2, 0.4]]\n"
)


@pytest.mark.parametrize(
    "loop",
    [
        "for v in oil { P(x | v) >= 0.1; P(x | not v) <= 0.8; P(oil != v) >= 0.2 }",
        "for v in oil { E(3 * v - x) <= 1.5; E(if v then 2 else v + x) >= 0.5; E([v: 2, else: 0]) >= 0.1 }",
        "for v in n { P(v) >= 0.2; P(x and not v) <= 0.4; E(v * x | v) <= 0.7; P(n >= v) >= 0.3; P(n = v) <= 0.7 }",
        "for v in x { P(v) >= 0.2; E(2 * v) <= 1.5; P(x = v | dry) >= 0.3 }",
        "for e in [x and dry, x or f[1]] { P(not e) >= 0.3 }",
        "for q in lists { P(x) in q }",
        "for k in [-1, 1/3] { E(k^2 * x - k * f[1]) <= 0.25; E(x / k) <= 1 }",
        "for k in 1..2 { let both = f[k] or f[k + 1]; P(both and x) <= k / 10 }",
        "for k in 1..2 { P(any(f[i + k] for i in 0..1)) <= 0.3 * k; E(sum(k * f[k] for k in k..3)) <= 1 }",
    ],
)
def test_a_bound_is_printed_so_that_it_means_the_same_outside_its_loop(loop):
    pasted = "\n".join(each["text"] for each in result(PRELUDE + loop + "\nshow")["bounds"])
    question = "\nbounds P(x), P(dry), E(n), P(x | dry), P(x | wet), P(x, n = 1), P(f[1]), P(f[3]), P(x, f[2])"
    assert ranges(PRELUDE + pasted + question) == ranges(PRELUDE + loop + question)


def test_a_conflict_names_the_rounds():
    found = result("variable x; for i in 1..2 { for j in [3] { P(x) = i * j / 10 } }; check")["conflicts"][0]
    assert [ref["where"] for ref in found["bounds"]] == ["i = 1, j = 3", "i = 2, j = 3"]


@pytest.mark.parametrize(
    ("model", "where"),
    [
        ("variable x; for i in 1..3 { P(x) <= i / 2 }", "i = 3"),
        ("variable x; for i in 0..1 if 1 / (1 - i) > 0 { P(x) >= 0 }", "i = 1"),
        ("states a, b; variable x; for v in state { P(x | v) >= 0.5 }; assume not b", ""),
        ("states a, b; variable x; assume not b; for v in state { P(x | v) >= 0.5 }", "v = b"),
        ("variable f[1]; let n = sum(f[i] for i in 1..2)", "i = 2"),
    ],
)
def test_an_error_names_the_round(model, where):
    (found,) = diagnostics(model)
    assert (found["where"] or "") == where


def test_a_query_in_a_loop_sees_the_rounds_so_far():
    found = results("variable x; for i in 1..2 { P(x) >= i / 10; bounds }")
    assert [(each["where"], each["bounds"][0]["lower"]) for each in found] == [("i = 1", 0.1), ("i = 2", 0.2)]


def test_a_range_the_wrong_way_round_is_pointed_out():
    assert [each["message"] for each in diagnostics("variable x; for i in 3..1 { P(x) = 0 }")] == [
        "this range is empty"
    ]


def test_sums_over_a_range():
    model = "for i in 1..3 { variable f[i]; P(f[i]) = i / 10 }\nbounds "
    assert ranges(model + "E(sum(i * f[i] for i in 1..3))") == [(1.4, 1.4)]
    assert ranges(model + "P(any(f[i] for i in 1..3)), P(all(f[i] for i in 2..3))") == [(0.3, 0.6), (0, 0.2)]
    assert ranges(model + "E(max(f[i] for i in 1..3)), E(min(f[i] for i in 2..3))") == [(0.3, 0.6), (0, 0.2)]
    assert ranges(model + "E(sum(f[i] * f[j] for i in 1..3 for j in 1..3 if i < j))") == [(0, 0.4)]
    assert ranges(model + "sum(P(f[i]) for i in 1..2)") == [(0.3, 0.3)]
    empty = "P(all(f[i] for i in 1..0)), P(any(f[i] for i in 1..0)), E(sum(f[i] for i in 1..0))"
    assert ranges(model + empty) == [(1, 1), (0, 0), (0, 0)]


def test_a_long_sum_needs_no_joint_table():
    model = "for i in 1..200 { variable f[i]; P(f[i]) <= 0.01 }; bounds E(sum(f[i] for i in 1..200))"
    assert ranges(model) == [(0, pytest.approx(2))]


@pytest.mark.parametrize(
    "term", ["sum(i / n for i in [1, 2] if i > 0)", "3 / n + sum(0 for i in 1..2)", "3 / n + 0 * f[1]"]
)
def test_an_if_guards_all_of_its_branch(term):
    assert ranges(f"variable n: 0..2; variable f[1]; bounds E(if n > 0 then {term} else 0)") == [(0, 3)]


def test_rounds_are_limited_over_all_loops(monkeypatch):
    assert [each["code"] for each in diagnostics("for i in 1..1e12 {}")] == ["limit"]
    monkeypatch.setattr(limits, "LOOP_ROUNDS", 100)
    assert [each["code"] for each in diagnostics("for i in 1..50 { for j in 1..50 {} }")] == ["limit"]


def test_an_included_file_is_named_by_what_comes_from_it():
    Path("parts").mkdir()
    Path("parts/outer.cwp").write_text('include "inner.cwp"')
    Path("parts/inner.cwp").write_text("\nP(x) >= p")
    found = result('variable x; P(x) <= 0.5; for p in [0.4, 0.6] { include "parts/outer.cwp" }; check')
    ref = found["conflicts"][0]["bounds"][1]
    assert (Path(ref["file"]), ref["line"], ref["where"]) == (Path("parts/inner.cwp"), 2, "p = 0.6")


def test_a_file_may_be_included_twice():
    Path("common.cwp").write_text("variable x")
    assert ranges('include "common.cwp"; include "./common.cwp"; bounds') == [(0, 1)]


@pytest.mark.parametrize("name", ["a.cwp", "./a.cwp", "{folder}/a.cwp"])
def test_a_cycle_is_one_error_by_whatever_path(name, tmp_path):
    text = 'let y = 1; include "b.cwp"'
    Path("a.cwp").write_text(text)
    Path("b.cwp").write_text(f'include "../{tmp_path.name}/a.cwp"')
    (found,) = diagnostics(text, name=name.format(folder=tmp_path))
    assert (found["code"], Path(found["file"]).name) == ("include-cycle", "b.cwp")


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("variable rain, wet; for v in rain { P(wet = v | v) >= 0.9 }; bounds P(wet | not rain)", (0, 0.1)),
        ("variable a; variable b: true, false; for v in a { P(v = b | v) = 1 }; bounds P(b | not a)", (0, 0)),
        ("variable a, b; for v in a { P(b | v) = (if v = true then 0.9 else 0.2) }; bounds P(b | not a)", (0.2, 0.2)),
        ("variable g: AA, Aa, aa; for v in g if v = aa { P(v) >= 0.3 }; bounds P(g = Aa)", (0, 0.7)),
        ("variable a; for v in [Aa, aa] if v != aa { P(a) >= 0.3 }; bounds P(a)", (0.3, 1)),
        ("variable n: 1, 2, many; for v in n if v != 1 { P(v) >= 0.3 }; bounds P(n = 1)", (0, 0.4)),
        ("variable x: a, b; variable y: b, a; bounds E(sum((u = v) * u * v for u in x for v in y) - (x = y))", (0, 0)),
        ("variable p: x, y; variable x: y, z; bounds E(sum(1 for u in p for v in p if u != v))", (2, 2)),
        ("let r = 1; for k in [1] { utility(x) = x ^ r; let r = 2; bounds U(3) }", (3, 3)),
    ],
)
def test_a_loops_value_is_compared_as_the_value_that_it_is(model, expected):
    assert ranges(model) == [pytest.approx(expected)]


def test_the_sum_of_a_list_is_not_taken_for_a_number_per_state():
    model = "states a, b, c; let w = [1, 2, 3]; bounds E(w / sum({}))"
    (error,) = diagnostics(model.format("w"))
    assert "sum(x for x in LIST)" in error["help"]
    assert ranges(model.format("x for x in w")) == [pytest.approx((1 / 6, 1 / 2))]


@pytest.mark.parametrize("twice", ["{}", "for i in [1] {{ {} }}"])
def test_a_sweep_that_is_included_twice_sees_what_stands_above_each(twice):
    Path("ask.cwp").write_text("sweep c in [1]")
    asked = twice.format('include "ask.cwp"; P(a) <= 0.05; include "ask.cwp"')
    found = results(f"variable a; let c = 2; decision x = 10 * a; decision y = c; {asked}")
    assert [each["cells"][0]["best"] for each in found] == [["x", "y"], ["y"]]


def test_a_pick_in_a_loop_names_its_options_and_not_their_amounts():
    shown = result("for i in [1] { let keep = 5; let sell = 5; decision d = pick(keep, sell) }; show")
    assert [each["name"] for each in shown["decisions"]] == ["d[keep]", "d[sell]"]


@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        ("let x[0] = 1; for t in 1..3 { let x[t] = 2 * x[t - 1] }", 8),
        ("let x[0] = 1; for t in 0..2 { let u = t + 1; let x[u] = 2 * x[t] }", 8),
        ("for t in 1..3 { let x[t] = t }; for t in 1..3 { let x[t] = 5 * x[t] }", 15),
        ("for i in 1..2 { for j in 1..2 { let x[i + j] = 10 * i + j } }", 21),
        ("for i in 1..2 { for t in 1..3 { let y[t] = i * t }; let x[i + 1] = y[3] }", 6),
        ("let x[3] = 7; for t in 1..3 { let x[t] = 0 }", 7),
    ],
)
def test_a_let_outlives_the_loops_whose_names_its_index_holds(loops, expected):
    assert ranges(f"states a, b; {loops}; bounds E(x[3])") == [(expected, expected)]


@pytest.mark.parametrize(
    ("loops", "code"),
    [
        ("for t in 1..3 { let x[3] = t }", "unknown-name"),
        ("for i in 1..2 { for t in 1..3 { let x[t] = t } }", "unknown-name"),
        ("for t in 3..3 { let x[t] = 1; let x[t] = 2 }", "declared-twice"),
    ],
)
def test_any_other_lasts_one_round(loops, code):
    assert [each["code"] for each in diagnostics(f"states a, b; {loops}; bounds E(x[3])")] == [code]


def test_a_long_recurrence_over_a_variable_needs_no_recursion():
    model = "variable a; P(a) = 0.5; let x[0] = 0; for t in 1..20000 { let x[t] = max(x[t - 1], a) }"
    assert ranges(model + "; bounds E(x[20000])") == [(0.5, 0.5)]
