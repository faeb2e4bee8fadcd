"""Text, declarations and expressions."""

import io
import json

import pytest
from support import diagnostics, ends, result, results

from cwplang.diagnostics import Problem, Source
from cwplang.files import decode
from cwplang.session import Session
from cwplang.syntax.builder import BUILDERS
from cwplang.syntax.grammar import grammar, tables

OIL = "variable oil: dry, wet, soaking\nvariable rain, strike\nvariable n: 0..3\n"


def value(expression, model=""):
    lower, upper = ends(result(f"states a, b\n{model}\nbounds E({expression})"))
    assert lower == upper
    return lower


def payoffs(expression, model):
    return result(f"{model}\ndecision it = {expression}\nshow")["decisions"][-1]["payoffs"]


def test_the_grammar_has_no_conflicts():
    assert grammar(strict=True).options.strict


def test_each_rule_of_the_grammar_has_a_builder():
    built = {builds for _, _, builds in tables().rules if builds and not builds.startswith("_")}
    assert built - {"trivia"} == BUILDERS.keys()


@pytest.mark.parametrize("damage", [b"", b'["cut sh', b"\xff"])
def test_the_kept_tables_are_built_again_if_they_are_damaged(monkeypatch, tmp_path, damage):
    monkeypatch.setattr("cwplang.syntax.grammar.user_cache_path", lambda *_, **__: tmp_path)
    built = tables.__wrapped__()
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(damage)
    assert tables.__wrapped__().pattern == built.pattern
    assert json.loads(kept.read_bytes())[0] == built.pattern


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_the_line_of_a_byte_that_is_not_utf_8(mark):
    with pytest.raises(Problem, match="line 2 has a byte"):
        decode(io.BytesIO(mark + b"states a, b\n\xe9"), "model.cwp")


@pytest.mark.parametrize(("slip", "meant"), [("staes a, b", "states"), ("et x = 1", "let")])
def test_of_two_keywords_equally_near_the_commoner_is_suggested(slip, meant):
    assert [each["help"] for each in diagnostics(slip)] == [f"did you mean `{meant}`?"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        *[("0.5", 0.5), (".5", 0.5), ("1e-9", 1e-9), ("2E+3", 2000), ("30%", 0.3), ("0.5%", 0.005), ("1_000_000", 1e6)],
        *[("1 + 2 * 3", 7), ("10 - 3 - 2", 5), ("12 / 3 / 2", 2), ("1/3 * 3", 1), ("(1 + 2) * 3", 9), ("3 − 1 × 2", 1)],
        *[("-2^2", -4), ("2^3^2", 512), ("2^-1", 0.5), ("(-2)^3", -8), ("2 * -3", -6), ("--2", 2), ("4^0.5", 2)],
        *[("min(3, 1, 2)", 1), ("max(3, 1, 2,)", 3), ("abs(-2)", 2), ("sqrt(9/4)", 1.5), ("exp(0)", 1), ("log(1)", 0)],
        *[("1 < 2 < 3", 1), ("1 < 3 < 2", 0), ("3 > 2 > 1", 1), ("2 in [1, 2]", 1), ("3 in [1, 2]", 0), ("1 != 2", 1)],
        *[("1 == 1", 1), ("1 ≠ 1", 0), ("2 ≥ 2", 1), ("3 ≤ 2", 0), ("true + true", 2), ("not 1 > 2", 1)],
        *[("true or true and false", 1), ("not false and false", 0), ("true or true xor true", 0)],
        *[("true or false implies false", 0), ("false implies false implies false", 1), ("¬false ∧ (false ∨ true)", 1)],
        *[("if true then 1 else 2 + 3", 1), ("if false then 1 else if false then 2 else 3", 3)],
        *[
            ("0.1 + 0.2 = 0.3", 1),
            ("1 - 0.999999999999", 1e-12),
            ("1e30 + 1 - 1e30", 1),
            ("if true then 1 else 1/0", 1),
        ],
    ],
)
def test_arithmetic_and_logic(expression, expected):
    assert value(expression) == expected


def test_irrational_functions():
    found = ends(result("states a, b\nbounds E(exp(1) + log(10) + sqrt(2) + 2^(1/3))"))
    assert found == pytest.approx([7.695001533721] * 2, rel=1e-11)


@pytest.mark.parametrize(
    "text",
    [
        "states a, b; P(a) = 0.3; bounds P(a)",
        "states a, b\r\nP(a) = 0.3\r\nbounds P(a)\r\n",
        "states a, b\rP(a) = 0.3\rbounds P(a)",
        "\n\n# a comment; P(a) = 1 (\n\tstates a, b # and another\n;;\n  P(a)=0.3;\nbounds P(a) #",
        "states a, b\nP(\n  a # the first\n) in [\n  0.3,\n  0.3,\n]\nbounds P(a)",
        'states "dry # well; (", "and"\nP("dry # well; (") = 0.3\nbounds P(not "and")',
        'states a, "b"\nP("a") = 0.3\nbounds P(not b)',
        "states θ1, 雨\nP(θ1) = 0.3\nbounds P(not 雨)",
        "states caf\u00e9, tea\nP(cafe\u0301) = 0.3\nbounds P(caf\u00e9)",
        "states a, A\nP(A) = 0.7\nbounds P(a)",
        "states orange, android, nothing, iffy\nP(orange or android) = 0.3\nbounds P(not nothing and not iffy)",
        "variable E, F, P\nP(E | F) = 0.3\nbounds P(E | F)",
        "states rank, check, value, states, lambda\nP(rank or states) = 0.3\nbounds P(not (check or value or lambda))",
        "states a, b\nlet weight = 0.3\nlet bounds = a\nP(bounds) = weight\nbounds P(bounds)",
    ],
)
def test_ways_to_lay_out_and_name(text):
    assert ends(result(text)) == [0.3, 0.3]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_counted_whatever_ends_them(ending):
    (error,) = diagnostics(ending.join(["states θ, b", "", "P(θ) ≥ 30"]))
    assert (error["line"], error["column"]) == (3, 8)


@pytest.mark.parametrize("word", "and or xor not implies if then else in for given at by from to on step".split())  # noqa: SIM905
def test_a_reserved_word_is_a_name_only_in_quotes(word):
    assert [each["code"] for each in diagnostics(f"let {word} = 3")] == ["syntax"]
    assert value(f'"{word}"', f'let "{word}" = 3') == 3


@pytest.mark.parametrize(
    ("declaration", "variables"),
    [
        ("states a, b", {"state": ["a", "b"]}),
        ("variable rain, strike", {"rain": ["false", "true"], "strike": ["false", "true"]}),
        ("variable x: 100, -200, 0.5", {"x": ["100", "-200", "0.5"]}),
        ("variable x: 0..25 step 10", {"x": ["0", "10", "20"]}),
        ("variable x: 0..0.3 step 0.1", {"x": ["0", "0.1", "0.2", "0.3"]}),
        ("let top = 2\nvariable x: -1..top", {"x": ["-1", "0", "1", "2"]}),
        ("variable x: a, b\nvariable x: a, b", {"x": ["a", "b"]}),
        ("states a, b\nvariable state: a, b", {"state": ["a", "b"]}),
    ],
)
def test_variables(declaration, variables):
    assert result(f"{declaration}\nshow")["variables"] == variables


@pytest.mark.parametrize(
    ("model", "expression", "expected"),
    [
        ("states a, b, c", "[4, -2, 0]", [4, -2, 0]),
        ("states a, b, c", "2 * [4, -2, 1/2] + 1", [9, -3, 2]),
        ("states a, b, c\nlet xs = [1, 2, 3]", "max(xs, 2)", [2, 2, 3]),
        ("states a, b, c", "[c: 1, a or b: 2]", [2, 2, 1]),
        ("states a, b, c", "[b: 1, else: 5]", [5, 1, 5]),
        ("states a, b, c", "10 * (state = b) - (state != c)", [-1, 9, 0]),
        ("states a, b, c\ndecision first = [1, 2, 3]", "first^2 - 1", [0, 3, 8]),
        ("states a, b, c\nassume not c", "[a: 1, b: 2]", [1, 2]),
        ("variable n: 0, 1, 4", "if n > 0 then 1/n else 0", [0, 1, 0.25]),
        ("variable n: 0, 1, 4", "[n = 0: 7, else: 1/n]", [7, 1, 0.25]),
        ("variable n: 0, 1, 4\nlet share = 1/n\nassume n > 0", "share", [1, 0.25]),
        ("variable n: 0..3", "n in [1, 2]", [0, 1, 1, 0]),
        ("variable n: 0..3", "0 < n <= 2", [0, 1, 1, 0]),
        ("variable rain\nvariable n: 1, 2", "if rain then n else -n", [-1, -2, 1, 2]),
        ("variable x: lo, hi\nvariable y: lo, hi", "(x = hi) + 2 * (y = hi)", [0, 2, 1, 3]),
    ],
)
def test_payoffs(model, expression, expected):
    assert payoffs(expression, model) == expected


def test_an_assumption_removes_states():
    found = result(
        OIL + "assume not (dry and rain)\nassume strike implies dry\nbounds P(rain and strike), P(dry | strike)"
    )
    assert [[each["lower"], each["upper"]] for each in found["bounds"]] == [[0, 0], [1, 1]]


def test_a_query_sees_only_what_stands_above_it():
    found = results("states a, b\nbounds P(a)\nP(a) >= 0.2\nbounds P(a)\nassume a\nbounds P(a)")
    assert [(each["line"], *ends(each)) for each in found] == [(2, 0, 1), (4, 0.2, 1), (6, 1, 1)]


def test_a_later_assumption_rescales_an_earlier_bet():
    before, after = results("variable n: 0..2\nE(n) >= 1.5\nbounds E(n) at 0.2\nassume n > 0\nbounds E(n) at 0.2")
    assert [ends(before)[0], ends(after)[0]] == pytest.approx([1.5 - 0.2 * 1.5, 1.5 - 0.2 * 0.5])


@pytest.mark.parametrize(
    ("model", "queries"), [("states a, b", ["check"]), ("states a, b\ndecision x = a", ["check", "rank"])]
)
def test_a_file_with_no_query(model, queries):
    assert [each["query"] for each in results(model)] == queries


def test_bounds_alone_lists_every_value():
    found = result("variable oil: dry, wet\nvariable rain\nP(dry) = 0.25\nP(rain) <= 0.5\nbounds")["bounds"]
    assert [(each["lower"], each["upper"]) for each in found] == [(0.25, 0.25), (0.75, 0.75), (0, 0.5)]


@pytest.mark.parametrize(
    "late",
    ["P(a) >= 0.5", "assume a", "decision d = 1", "expert e { P(a) >= 0.5 }", "for i in 1..5 { P(a) >= i / 10 }"],
)
def test_what_stands_below_the_last_query_is_pointed_out(late):
    model = f"states a, b\ncheck\n{late}\nP(b) <= 0.9"
    assert [(each["code"], each["line"]) for each in diagnostics(model)] == [("no-effect", 3)]
    assert diagnostics(model, is_interactive=True) == diagnostics(f"{model}\ncheck") == []
    assert diagnostics(model.replace("check", "")) == []
    assert Session().run(Source("model.cwp", model), [Source("<query>", "check")]).diagnostics == ()


def test_an_audits_answers_and_a_mere_name_are_not_below_the_last_query():
    assert diagnostics("states a, b\naudit { P(a) = 0.5 }\nlet c = 1") == []


@pytest.mark.parametrize(("bare", "advice"), [("d", "E(d)"), ("a", "P(...)"), ("x", "P(x = p)"), ("- 5", "`let")])
def test_a_bare_value_is_told_what_suits_its_kind(bare, advice):
    (error,) = diagnostics(f"variable a; variable x: p, q; decision d = 5 * a\n{bare}")
    assert advice in error["help"]
