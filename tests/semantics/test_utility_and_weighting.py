"""Utilities, bets and probability weighting, against their formulas."""

import math

import pytest
from pytest import approx
from scipy.optimize import brentq, least_squares
from support import cwp, diagnostics, result, results

FAMILIES = {
    "tversky_kahneman": lambda p, gamma: p**gamma / (p**gamma + (1 - p) ** gamma) ** (1 / gamma),
    "prelec": lambda p, gamma, delta=1: math.exp(-delta * (-math.log(p)) ** gamma),
    "goldstein_einhorn": lambda p, gamma, delta: delta * p**gamma / (delta * p**gamma + (1 - p) ** gamma),
}
CURVES = [
    ("tversky_kahneman", (0.61,)),
    ("tversky_kahneman", (0.28,)),
    ("tversky_kahneman", (1.4,)),
    ("prelec", (0.65,)),
    ("prelec", (0.5, 1.3)),
    ("goldstein_einhorn", (0.44, 0.77)),
    ("goldstein_einhorn", (1, 1)),
]


def ranges(text):
    return [[each["lower"], each["upper"]] for each in result(text)["bounds"]]


def weighting(family, parameters):
    return f"weighting {family}({', '.join(map(str, parameters))})"


def inverse(family, parameters, weight):
    def miss(log_p):
        return FAMILIES[family](math.exp(log_p), *parameters) - weight

    return math.exp(brentq(miss, -200, -1e-15, xtol=1e-15))


GAMBLE = "states win, lose\nP(win) in [0.5, 0.6]\ndecision gamble = [100, 0]\ndecision sure = 40\n"


@pytest.mark.parametrize(
    ("statement", "utility", "money"),
    [
        ("utility(x) = 1 - exp(-x / 50)", lambda x: 1 - math.exp(-x / 50), lambda u: -50 * math.log(1 - u)),
        ("utility(m) = sqrt(m)", math.sqrt, lambda u: u**2),
        ("utility [0: 0, 20: 0.7, 100: 1]", lambda x: min(0.035 * x, 0.625 + 0.00375 * x), lambda u: u / 0.035),
        (
            "utility on [0, 100] { U(40) = 0.8 }",
            lambda x: min(x / 50, 0.8 + (x - 40) / 300),
            lambda u: 50 * u,
        ),
    ],
)
def test_decisions_use_the_utility_and_answer_in_money_too(statement, utility, money):
    chosen, bounded = results(f"{GAMBLE}{statement}\nchoose\nbounds E(gamble), E(U(gamble))")
    gamble, sure = chosen["expectations"]
    expected = [0.5 * utility(100), 0.6 * utility(100)]
    assert [gamble["lower"], gamble["upper"]] == approx(expected)
    assert gamble["certain"] == approx(list(map(money, expected)))
    assert [sure["lower"], *sure["certain"]] == approx([utility(40), 40, 40])
    assert chosen["chosen"]["admissible"] == ["sure"]
    assert [[each["lower"], each["upper"]] for each in bounded["bounds"]] == [[50, 60], approx(expected)]


def test_a_preference_is_about_utility():
    model = "states win, lose\nutility(x) = sqrt(x)\ndecision gamble = [100, 0]\ndecision sure = 49\n"
    assert ranges(model + "prefer gamble to sure\nbounds P(win)") == [approx([0.7, 1])]


def test_tradeoffs_make_equal_steps():
    steps = "tradeoff 0 to 10 ~ 10 to 25; tradeoff 10 to 25 ~ 25 to 50; tradeoff 25 to 50 ~ 50 to 100"
    found = ranges(f"variable a\nutility on [0, 100] {{ {steps} }}\nbounds U(10), U(25), U(50), U(75)")
    assert found == [[0.25] * 2, [0.5] * 2, [0.75] * 2, [0.875] * 2]


def test_a_judged_utility_is_a_distribution_of_rises():
    felt = "variable a\nutility on [0, 9] { U(2) >= 0.5 @ 0.8; U(5) <= 0.4 @ 0.5; U(5) - U(2) >= 0.1 @ 0.3 }\n"
    believed = "states x, y, z\nP(x) >= 0.5 @ 0.8; P(x or y) <= 0.4 @ 0.5; P(y) >= 0.1 @ 0.3\n"
    check, reconcile, mbr = results(felt + "check utility; reconcile utility; mbr U(5)")
    like = results(believed + "check; reconcile; mbr P(x or y)")
    assert check["incoherence"] == like[0]["incoherence"] > 0
    assert [each["revised"] for each in reconcile["revisions"]] == [each["revised"] for each in like[1]["revisions"]]
    assert mbr["points"] == like[2]["points"]
    assert result(felt + "check")["verdict"] == "coherent"


def test_a_forced_flat_stretch_is_a_breach_with_its_lines():
    found = result("""variable a
        utility on [0, 100] {
            tradeoff 0 to 10 ~ 10 to 25
            U(50) >= 0.6
            tradeoff 0 to 10 ~ 10 to 30
        }
        check utility
    """)
    assert found["flat"] == [[25, 30]]
    assert [each["lines"] for each in found["breaches"]] == [[3, 5]]
    cited = [each["text"] for each in found["breaches"][0]["bounds"]]
    assert cited == ["U(10) - U(0) <= U(25) - U(10)", "U(10) - U(0) >= U(30) - U(10)"]


@pytest.mark.parametrize(
    ("setting", "price", "expected"),
    [
        ("", "300", [0.3, 0.3]),
        ("", "[250, 1000]", [0.25, 1]),
        ("utility(x) = sqrt(x)", "[250, 360]", [0.5, 0.6]),
        ("utility(x) = log(x + 1000)", "300", [math.log(1.3, 2)] * 2),
        ("utility [-100: -5, 0: 1, 300: 3, 1000: 5]", "300", [0.5, 0.5]),
        ("utility on [0, 2000] { U(300) in [0.2, 0.3]; U(1000) in [0.5, 0.8] }", "300", [0.25, 0.6]),
        ("utility(x) = sqrt(x); weighting prelec(0.5)", "250", [math.exp(-(math.log(2) ** 2))] * 2),
    ],
)
def test_a_bets_price_gives_a_probability(setting, price, expected):
    model = f"variable rain\n{setting}\nbet 1000 on rain ~ {price}\n"
    assert ranges(model + "bounds P(rain)") == [approx(expected)]


def test_risk_aversion_is_not_incoherence():
    bets = "bet 100 on rain ~ 25; bet 100 on not rain ~ 25; check"
    assert result(f"variable rain; {bets}")["verdict"] == "sure_loss"
    assert result(f"variable rain; utility(x) = sqrt(x); {bets}")["verdict"] == "coherent"


@pytest.mark.parametrize(("family", "parameters"), CURVES)
def test_weights_are_corrected_by_the_inverse(family, parameters):
    model = f"variable a, b, c\n{weighting(family, parameters)}\nW(a) in [0.02, 0.4]; W(b) = 0.9; P(c) = 0.1\n"
    a, b, c, weight_a, weight_c = ranges(model + "bounds P(a), P(b), P(c), W(a), W(c)")
    assert a == approx([inverse(family, parameters, 0.02), inverse(family, parameters, 0.4)], rel=1e-9, abs=0)
    assert b == approx([inverse(family, parameters, 0.9)] * 2)
    assert c == [0.1, 0.1]
    assert weight_a == approx([0.02, 0.4])
    assert weight_c == approx([FAMILIES[family](0.1, *parameters)] * 2)


def test_rounding_in_a_correction_makes_no_contradiction():
    model = "variable a; weighting goldstein_einhorn(0.44, 1); W(a) = 0.3; W(not a) = 0.7; check"
    assert result(model)["verdict"] == "coherent"


def test_the_allowance_for_rounding_is_not_shown_as_a_range():
    model = "variable a, b; utility(x) = sqrt(x); bet 100 on a ~ 25; weighting prelec(0.65); W(b) = 0.3\n"
    printed = cwp("run", "-", input=model + "bounds P(a); bounds P(b); bounds W(b)").stdout
    for sentence in "P(a) is 0.5.", "P(b) is 0.2643.", "W(b) is 0.3.":
        assert sentence in printed


def test_show_gives_a_judgment_before_and_after():
    (bound,) = result("variable a; weighting prelec(0.5); W(a) >= 0.2 @ 0.7; show")["bounds"]
    assert (bound["before"], bound["term"], bound["confidence"]) == ("W(a) >= 0.2", "P(a)", 0.7)
    assert bound["number"] == approx(inverse("prelec", [0.5], 0.2))


def test_a_weighting_ends_with_its_experts_block():
    model = "variable a, b, c\nW(a) = 0.2\nexpert one { weighting prelec(0.5); W(b) = 0.2 }\nW(c) = 0.2\n"
    corrected = approx([inverse("prelec", [0.5], 0.2)] * 2)
    assert ranges(model + "bounds P(a), P(b), P(c)") == [[0.2, 0.2], corrected, [0.2, 0.2]]


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(("family", "parameters"), [CURVES[0], CURVES[4], CURVES[5]])
def test_a_fit_is_the_least_squares_one_and_is_reported(family, parameters, noise):
    w = FAMILIES[family]
    points = {p: w(p, *parameters) + noise * (-1) ** n for n, p in enumerate([0.05, 0.2, 0.5, 0.8, 0.95])}
    best = least_squares(lambda x: [w(p, *x) - weight for p, weight in points.items()], parameters, xtol=1e-14).x
    listed = ", ".join(f"{p}: {weight}" for p, weight in points.items())
    model = f"variable a\nweighting {family} fit [{listed}]\nW(a) = 0.3\nbounds P(a)"
    assert ranges(model) == [approx([inverse(family, best, 0.3)] * 2, rel=1e-4)]
    (note,) = diagnostics(model)
    assert (note["severity"], note["code"]) == ("note", "weighting-fit")
    assert f"γ = {best[0]:.4g}" in note["message"]


@pytest.mark.parametrize(
    ("statements", "code", "said"),
    [
        ("utility(x) = -x; rank", "falling-utility", "does not rise"),
        ("utility(x) = x - x ^ 2 / 120; rank", "falling-utility", "does not rise"),
        ("utility(x) = x - x ^ 2 / 190; rank", "falling-utility", "does not rise"),
        ("utility [0: 0, 50: 1, 100: 0.9]", "falling-utility", "from 50 to 100"),
        ("utility [0: 0, 50: 1, 100: 1]", "falling-utility", "from 50 to 100"),
        ("utility [0: 0, 90: 1]; rank", "outside-utility", "100"),
        ("utility on [10, 100] { U(50) = 0.6 }; rank", "outside-utility", "10 to 100"),
        ("utility on [0, 100] { U(200) = 0.6 }", "outside-utility", "200"),
        ("utility(x) = log(x); rank", "outside-utility", "undefined at 0"),
        ("utility on [0, 100] { U(40) >= 0.5 }; choose", "utility-not-unique", "40"),
        ("weighting tversky_kahneman(0.27)", "bad-weighting", "0.28"),
        ("weighting prelec(0)", "bad-weighting", "does not rise"),
        ("weighting prelec(0.6, -1)", "bad-weighting", "does not rise"),
        ("weighting goldstein_einhorn(-0.5, 1)", "bad-weighting", "does not rise"),
        ("weighting prelec fit [0.3: 0.35]", "bad-weighting", "don't determine"),
        ("weighting prelec fit [0: 0, 0.3: 0.35, 1: 1]", "bad-weighting", "don't determine"),
        ("weighting goldstein_einhorn fit [0.2: 0.8, 0.8: 0.2]", "bad-weighting", "don't determine"),
        ("weighting perlec(0.6)", "unknown-name", "did you mean prelec?"),
        ("W(win) + W(lose) <= 0.9", "not-linear", "stands alone"),
        ("bet 0 on win ~ 0", "out-of-range", "above 0"),
        ("bet 100 on win ~ 120", "out-of-range", "from 0 to the prize"),
        ("tradeoff 0 to 1 ~ 1 to 3", "misplaced", "utility on"),
    ],
)
def test_bad_input(statements, code, said):
    (found,) = diagnostics(GAMBLE + statements)
    assert found["code"] == code
    assert said in found["message"] + found["help"]
