"""`chance` and `unknown`: what they accept, and what they refuse."""

from math import comb

import pytest
from support import diagnostics, ends, result, results

from cwplang.diagnostics import Source
from cwplang.session import Session

TEST = "chance ill; chance test given ill; P(ill) in [0.1, 0.3]; "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("unknown x in [1, 3]; bounds x * (4 - x)", [3, 4]),
        ("unknown x in [0, 10] near 4; bounds x at 0.5", [2, 7]),
        ("unknown x in [0, 10] near 4 @ 0.5; bounds x * 1^x at 0.25", [2, 7]),
        ("unknown x in [2, 2]; variable a; P(a) = 0.5; bounds E(a * x)", [1, 1]),
        ("unknown x in [0, 1]; unknown y in [0, 1]; assume x + y <= 1; bounds x * y", [0, 0.25]),
        ("unknown x in [1, 2]; unknown y in [0, 9]; y / x in [2, 3]; bounds y", [2, 6]),
        ("unknown value in [0, 9]; value in [2, 3]; bounds value^2", [4, 9]),
        ("let chance = 2; variable a; chance * P(a) >= 1; bounds P(a)", [0.5, 1]),
        (TEST + "P(test) = 0.4 regardless of ill; bounds P(test and ill)", [0.04, 0.12]),
        (TEST + "P(test) = 0.9 given ill; P(test | not ill) = 0; bounds P(test)", [0.09, 0.27]),
        (TEST + "P(test | ill) = P(ill); P(test | not ill) = 0; bounds P(test)", [0.01, 0.09]),
        (
            TEST + "carnap test given ill lambda = 2 { P(test) = 0.5 }; observe ill and test: 2; bounds P(test | ill)",
            [0.75] * 2,
        ),
        ("chance n: 1..3; uniform n; P(n = 1 | n < 3) = 0.5; unknown k in [1, 2]; bounds E(n^k)", [2, 14 / 3]),
        ("unknown p in [0, 0.5]; chance s: a, b, c = [p, rest, 0.5]; bounds P(b)", [0, 0.5]),
        ("let row = [0.2, 0.8]; chance x = 0.5; chance s: a, b = if x then row else [1, 0]; bounds P(a)", [0.6] * 2),
        ("variable a, b; P(a) = 0.5; P(b) = 0.5; chance c = 0.8 * (a and b); bounds P(c)", [0, 0.4]),
        ("variable n: 0, 1; assume n = 1; unknown x in [1, 2]; bounds E(x / (n * x^2))", [0.5, 1]),
        ("unknown x in [0, 2]; assume x >= 1; chance a = 1 / x; bounds P(a)", [0.5, 1]),
        ("unknown p in [1e-15, 1e-12]; bounds 1 - (1 - p)^1000", [1e-12, 1e-9]),
        ("chance a; P(a) in [1e-30, 3e-30]; chance b = 1e-9 * a; bounds P(b)", [1e-39, 3e-39]),
        ("chance a, b; bounds P(a | a or b)", [0, 1]),
        ("variable a, b; P(a) in [0.2, 0.4]; P(b) in [0.4, 0.5]; bounds P(a) / P(b)", [0.4, 1]),
        ("unknown x in [1, 2]; unknown y in [-4, -2]; bounds 1 + 3 * x / y", [-2, 0.25]),
        (
            "for i in 1..40 { chance a[i] = 0.5 }; unknown r in [1, 2]; bounds E(exp(sum(a[i] for i in 1..40) * log(2))) * r",
            [1.5**40, 2 * 1.5**40],
        ),
    ],
)
def test_bounds(text, expected):
    (found,) = result(text)["bounds"]
    assert found["proved"]
    assert found["reached"] == pytest.approx(expected, rel=1e-6, abs=0 if all(expected) else 1e-9)
    assert [found["lower"], found["upper"]] == pytest.approx(expected, rel=1e-6, abs=0 if all(expected) else 1e-6)


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("unknown x in [0, 1]; chance a = 2 * x", "probability-range", "above 1 when x = 1"),
        (
            "unknown x in [0, 1]; variable v; chance s: a, b, c = if v then [x, x, rest] else [1, 0, 0]",
            "probability-range",
            "when v and x = 1",
        ),
        ("chance s: a, b, c = [0.33, 0.33, 0.33]", "probability-range", "`rest`"),
        ("unknown p in [0, 1]; chance s: a, b = [p, 0.5]", "probability-range", "add up to 1"),
        ("chance s: a, b = [rest, rest]", "wrong-arguments", "only one"),
        ("chance s: a, b, c = [0.5, 0.5]", "list-length", "3 are needed"),
        ("chance s: a, b = 0.5", "wrong-kind", "list of probabilities"),
        ("chance s = [0.5, 0.5]", "wrong-kind", "name the values"),
        ("variable a, b; chance c given a = 0.5 * b", "wrong-arguments", "leaves out"),
        ("chance a; variable a", "declared-twice", "already a chance"),
        ("unknown x in [-1, 2]; decision d = 1 / x", "undefined-value", "divides by 0 when x = 0"),
        ("unknown x in [-1, 2]; decision d = 1 / (x - 0.3)^2", "undefined-value", "x = 0.3"),
        ("unknown x in [-1, 2]; bounds 1 / x", "undefined-value", "denominator can be 0"),
        ("variable a, b; P(a) >= 0.5; bounds P(a) / P(b)", "undefined-value", "can be 0"),
        ("unknown x in [0, 9]; utility [0: 0, 5: 1]; decision d = x; rank", "outside-utility", "x = 9"),
        ("unknown x in [0, 1] near 2", "out-of-range", "outside the limits"),
        ("unknown x in [0, 1] @ 0.5", "misplaced", "no `@`"),
        ("unknown x in [0, 1e200]", "limit", "other units"),
        ("unknown x in [0, 1]; let e = x > 0.5", "wrong-kind", "`min`"),
        ("unknown x in [0, 1]; let a = 1; decision d = pick(a | x)", "wrong-kind", "never seen"),
        ("unknown x in [0, 1]; x * x <= 0.5", "not-linear", "`infer`"),
        (TEST + "P(test or ill) <= 0.5", "not-linear", "`infer`"),
        (TEST + "P(ill | test) <= 0.5", "not-linear", "no parents"),
        (TEST + "P(test) <= 0.5", "not-linear", "regardless of ill"),
        ("chance a = 0.5; P(a) <= 0.6", "not-linear", "its formula"),
        (TEST + "assume test", "misplaced", "`given`"),
        (TEST + "independent ill, test", "wrong-kind", "already independent"),
        (TEST + "bounds P(test) @ 0.5", "misplaced", "`at`"),
        (TEST + "bounds P(test) * ill", "wrong-kind", "P(...)"),
        ("chance a = 0; chance b; bounds P(b | a)", "impossible-condition", "probability 0"),
        ("variable a: 1..400; variable b: 1..400; chance c given a, b", "limit", "100,000 rows"),
    ],
)
def test_errors(text, code, said):
    (found,) = [each for each in diagnostics(text) if each["severity"] == "error"]
    assert (found["code"], found["line"]) == (code, 1)
    assert said in f"{found['message']} {found['help']}"


def test_a_network_too_wide_is_refused_with_what_ties_it():
    (found,) = diagnostics("""
        for i in 1..30 { for j in 1..30 {
            chance x[i, j] = if i > 1 and j > 1 then 0.1 + 0.3 * x[i - 1, j] + 0.3 * x[i, j - 1] else 0.5
        } }
        bounds P(x[30, 30])""")
    assert found["code"] == "limit"
    assert "it ties x[" in found["message"]


def test_a_clash_among_inputs_is_settled_like_any_other():
    check, reconcile, ranking = results("""
        unknown x in [0, 10] near 3
        x >= 5
        decision d = x^2; decision e = 4
        check; reconcile; rank""")
    assert check["conflicts"][0]["lines"] == [2, 3]
    assert reconcile["unknowns"]["x"] == pytest.approx([3, 5])
    assert reconcile["replacements"][0]["text"] == "near 3"
    assert [each["reconciled"] for each in ranking["decisions"]] == pytest.approx([0, 1 / 3], abs=1e-5)
    assert ranking["decisions"][0]["distance"] == pytest.approx(check["incoherence"])


def test_experts_on_a_row_are_pooled_before_it_multiplies():
    found = result("""
        chance g: low, mid, high
        expert ann { P(low) = 0.2; P(mid) = 0.3 }
        expert bob weight 3 { P(low) in [0.4, 0.6]; P(mid) = 0.1 }
        bounds P(low)^2""")
    assert ends(found) == pytest.approx([0.35**2, 0.5**2])
    assert found["bounds"][0]["envelope"] == pytest.approx([0.04, 0.36])


def test_ordinary_models_are_pointed_to_chance():
    assert result("variable a, b; P(b | a) = 0.9; bounds P(b)")["bounds"][0]["says_nothing"]
    assert not result("variable a, b; P(b) = 0.9; bounds P(a)")["bounds"][0]["says_nothing"]
    names = ", ".join("abcdefghi")
    assert diagnostics(f"variable {names}; P(a) = 0.5; independent {names}; show")[0]["code"] == "many-independent"


def from_table(tmp_path, table, more=""):
    (tmp_path / "inputs.csv").write_text(table)
    return Session().run(
        Source(str(tmp_path / "m.cwp"), f'unknowns from "{tmp_path / "inputs.csv"}"{more}; bounds a * b at 0.25')
    )


def test_unknowns_from_a_table(tmp_path):
    table = "Name;Note;High;Low;Base;Confidence\na;first;4,5;0,5;2,5;50%\nb;second;3;1;;\n"
    (found,), _ = from_table(tmp_path, table)
    assert found.bounds[0].reached == pytest.approx([1.5, 10.5])


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("name,low,high\na,1,2\nb,3,2\n", "row 3"),
        ("name,low,high,base\na,1,2,5\nb,1,2,1\n", "outside the limits"),
        ("name,low,high,base,confidence\na,1,2,1,80\nb,1,2,1,1\n", "confidence"),
        ("name,low,high,estimate\na,1,2,1.5\nb,1,2,1.5\n", "no column `base`"),
        ("name,low,high\na,1,2\na,1,2\n", "already"),
        ("name,least,high\na,1,2\nb,1,2\n", "low"),
    ],
)
def test_a_bad_table_of_unknowns(tmp_path, table, said):
    _, (found,) = from_table(tmp_path, table)
    assert said in found.message


def test_a_formula_whose_chain_is_larger_than_its_table_takes_the_table(monkeypatch):
    text = """unknown p in [0.1, 0.2]; chance a, b, c: 1..12; uniform a; uniform b; uniform c
        chance d = if a * b > c then p else 0.5; bounds P(d)"""
    monkeypatch.setattr("cwplang.limits.CHAIN_CELLS", 200)
    share = sum(a * b > c for a in range(1, 13) for b in range(1, 13) for c in range(1, 13)) / 12**3
    assert ends(result(text)) == pytest.approx([share * p + (1 - share) / 2 for p in (0.1, 0.2)])


@pytest.mark.parametrize(
    ("event", "holds"),
    [
        ("n >= 9", lambda n: n >= 9),
        ("n = 9", lambda n: n == 9),
        ("3 - 0.5 * n > 0", lambda n: n < 6),
        ("n > 2 and n * n < 50", lambda n: 2 < n <= 7),
    ],
)
def test_a_wide_count_is_compared_as_a_binomial_is(event, holds):
    found = result(f"""for i in 1..24 {{ chance c[i]; P(c[i]) = 0.3 }}
        let n = sum(c[i] for i in 1..24); bounds P({event})""")
    assert ends(found) == pytest.approx(
        [sum(comb(24, n) * 0.3**n * 0.7 ** (24 - n) for n in range(25) if holds(n))] * 2
    )
