"""Continuous variables in each kind of query, against closed forms."""

import math

import pytest
from support import ends, result, results

from cwplang.diagnostics import Source
from cwplang.render.answers import describe
from cwplang.render.figures import figures
from cwplang.session import Session

X = "continuous x in [0, 100]\n"
RESERVES = "continuous x in [1, 1000] log\nquantiles x [10%: 8, 50%: 38, 90%: 248]\n"
WIDE = "continuous x in [0, 1e6]\nE(x) = 10.3\n"
NARROW = WIDE + "E((x - 10.3) ^ 2) <= 25\n"


def answer(text):
    return Session().run(Source("model.cwp", text)).results[-1]


def said(text):
    """All the prose of the last answer."""
    found = describe(answer(text))
    return " ".join([found.headline, *(getattr(block, "text", "") for block in found.blocks)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (RESERVES + "bounds E(x)", [43.3, 215.2]),
        (RESERVES + "bounds quantile(x, 95%)", [248, 1000]),
        (RESERVES + "even x\nbounds quantile(x, 95%)", [math.sqrt(248_000)] * 2),
        # Jensen, Markov and Cantelli.
        (WIDE + "bounds E(sqrt(x))", [0.0103, math.sqrt(10.3)]),
        (WIDE + "bounds median(x)", [0, 20.6]),
        (NARROW + "bounds P(x > 20)", [0, 25 / (25 + 9.7**2)]),
        (NARROW + "bounds quantile(x, 90%)", [10.3 - 5 / 3, 25.3]),
        (X + "bounds E(exp(-1000 * (x - 50.3) ^ 2) + 1)", [1, 2]),
        (X + "even x\nbounds P(exp(-1000 * (x - 50.3) ^ 2) > 0.5)", [math.sqrt(math.log(2) / 1000) / 50] * 2),
        (X + "bounds P((x - 50) ^ 2 > 0)", [1, 1]),
        ("continuous x in [-50, 1000]\neven x\nbounds E(exp(x) / (1 + exp(x)))", [20 / 21] * 2),
        (X + "even x\nbounds E(1 / (x + 1e-30))", [math.log(1e32) / 100] * 2),
        (
            X + "for i in 1..6 { variable f[i] }\neven x\nbounds P(x + sum(f[i] for i in 1..6) > 90) given not f[1]",
            [0.1, 0.15],
        ),
        # The bet's worst loss is where the whole quantity turns, at 10.15.
        (X + "E(x ^ 2 - 20.3 * x) >= 0\nbounds E(x ^ 2 - 20.3 * x) at 0.5", [-(10.15**2) / 2, 7970]),
        (X + "P(x ^ 2 > 2) = 0.5\nbounds P(x > sqrt(2))", [0.5, 0.5]),
        (X + "P(x <= 10) = 0.5; P(x <= 20) = 0.5\nbounds median(x)", [10, 20]),
        (X + "even x\nP(x <= 10) = 0.5; P(x <= 20) = 0.5\nbounds median(x)", [10, 20]),
        (X + "even x\nassume x > 20\nbounds E(x)", [60, 60]),
        (X + "even x\nvariable a\nP(a) = 0.3\nbounds P(x > 20, a)", [0.24, 0.24]),
        (X + "continuous y in [0, 1]\neven x, y\nbounds E(x + y | y > 0.5)", [50.75, 50.75]),
        (X + "variable n: 10, 30\nuniform n\neven x\nbounds E(min(x, n))", [17.5, 17.5]),
        (X + "bounds E(x)\neven x\nbounds E(if x > 6 then 1 / (x - 5) else 0)", [math.log(95) / 100] * 2),
        (X + "even x\nutility(m) = if m < 50 then m - 10 else m\nbounds E(U(x))", [45, 45]),
        (X + "expert a { median(x) = 10 }\nexpert b { median(x) = 30 }\nbounds E(x)", [10, 60]),
        (X + "even x\nvariable s\nexpert a { median(x) = 10 }\nexpert b { P(s) = 0.5 }\nbounds E(x) by b", [50, 50]),
        # With chances and unknowns.
        (RESERVES + "chance c\nP(c) in [0.2, 0.5]\nunknown u in [1, 2]\nbounds E(c * u * x)", [8.66, 215.2]),
        (X + "even x\nchance c\nP(c) = 0.3\nbounds E(c * x ^ 2) / P(x > 75)", [4000, 4000]),
        (
            X + "variable big\nassume big = (x > 60)\neven x\nP(big) = 0.1\nchance c = big / 2\nbounds E(x | c)",
            [80, 80],
        ),
        ("variable n: 3, 1, 2\nP(n = 1) = 0.5\nmedian(n) <= 2\nbounds quantile(n, 70%)", [2, 3]),
    ],
)
def test_a_range(text, expected):
    assert ends(result(text)) == pytest.approx(expected, rel=5e-7, abs=1e-12)


def test_a_bare_bounds_gives_three_points_and_the_mean():
    terms = [each["term"] for each in result(RESERVES + "bounds")["bounds"]]
    assert terms == ["quantile(x, 5%)", "median(x)", "quantile(x, 95%)", "E(x)"]


def test_a_query_does_not_change_the_stretches_of_a_later_one():
    first, _, last = results(RESERVES + "even x\nbounds E(x)\nbounds P(x > 77)\ndecision d = min(x, 9)\nbounds E(x)")
    assert ends(first) == pytest.approx(ends(last), rel=1e-12)


def test_a_distance_with_a_curve_is_found_between_the_first_points():
    """The mean must rise from 20 to 25, which loses 5 of the 80 that it could."""
    text = X + "E(x) = 20\nlet k = 5\ndecision root = sqrt(x)\ndecision sure = k\n"
    ranking, sweep = results(text + "rank\nsweep k in [4.6, 5]")
    assert ranking["decisions"][1]["distance"] == pytest.approx(5 / 80, rel=1e-7)
    assert [cell["distances"]["root"] for cell in sweep["cells"]] == pytest.approx([1.16 / 80, 5 / 80], rel=1e-6)


def test_a_polynomial_ties_exactly_with_its_mean():
    ranking = result(
        "continuous x in [0, 1]\neven x\ndecision square = x ^ 2\ndecision third = 1 / 3\nP(x < 0.2) = 0.2"
    )
    assert [each["distance"] for each in ranking["decisions"]] == [0, 0]


def test_seeing_the_state_sees_where_the_payoffs_cross():
    price = result(X + "even x\nmedian(x) = 50\ndecision risky = x\ndecision safe = 30\nvalue")
    assert [price["lower"], price["upper"]] == pytest.approx([4.5, 4.5])


def test_the_value_of_seeing_its_events():
    text = X + "even x\nmedian(x) = 50\ndecision risky = x\ndecision safe = 30\n"
    prices = results(text + "value of x > 40\nvalue of x > 40, x > 30\nvalue of (x > 20) + (x > 70)")
    assert [[each["lower"], each["upper"]] for each in prices] == [[4, 4], [4.5, 4.5], [4, 4]]


def test_the_value_of_an_event_with_a_curve_and_an_unknown():
    price = result(X + "even x\nunknown u in [1, 2]\ndecision a = u * x ^ 2\ndecision b = 4000\nvalue of x > 50")
    assert [price["lower"], price["upper"]] == pytest.approx([2750 / 3, 1500], rel=1e-5)


def test_an_input_that_is_set_cuts_every_experts_stretches():
    bars = result(X + "even x\nexpert a { median(x) = 10 }\nexpert b { median(x) = 40 }\ntornado E(x)")["bars"]
    (bar,) = [each for each in bars if each["input"] == "P(x <= 10)"]
    assert [*bar["low"], *bar["high"]] == pytest.approx([47.5, 47.5, 5, 5])


def test_a_later_choice_is_made_on_an_event_that_a_variable_is_tied_to():
    text = X + "variable big\nassume big = (x > 60)\neven x\nP(big) = 0.1\nlet risky = x\nlet safe = 50\n"
    text += "decision plan = pick(risky, safe | big)\nbounds E(plan)\nutility(m) = sqrt(m)\nrank given x > 10"
    best, ranking = results(text)
    assert ends(best) == pytest.approx([53, 53])
    assert ranking["decisions"][0]["name"] == "plan[safe, risky]"
    assert [min(each["options"], key=lambda name: each["options"][name] != 0) for each in ranking["choices"]] == [
        "safe",
        "risky",
    ]


def test_a_searched_tree_beside_it_is_listed_for_one_query_only():
    text = (
        X + "variable n: 1..11\nuniform n\nlet a = n\nlet b = 6\ndecision plan = pick(a, b | n)\ndecision d = x / 20\n"
    )
    first, _, last = results(text + "median(x) = 30\nrank\nchoose maximax\nrank")
    assert first["decisions"] == last["decisions"]


def test_a_limit_that_drives_a_range_is_named():
    mean, capped, event = result(RESERVES + "bounds E(x), E(min(x, 300)), P(x > 500)")["bounds"]
    assert mean["limits"] == [{"variable": "x", "side": "upper", "limit": 1000, "even": False}]
    assert capped["limits"] == event["limits"] == []
    assert "The upper limit of x, 1000, drives the range of E(x)." in said(RESERVES + "bounds E(x)")
    assert "`even x`" in said(RESERVES + "bounds E(x)")


def test_a_limit_that_drives_an_even_answer_is_named():
    text = "continuous x in [0, {}]\neven x\nquantiles x [5%: 10, 50%: 20, 95%: 45]\nbounds E(x), quantile(x, 99%), median(x)"
    far, near = (result(text.format(limit))["bounds"] for limit in (1e6, 48))
    assert [[each["side"] for each in term["limits"]] for term in far] == [["upper"], ["upper"], []]
    assert [term["limits"] for term in near] == [[], [], []]
    assert "1,000,000, drives E(x) and quantile(x, 99%). `even` spreads" in said(text.format(1e6))


def test_crossed_quantiles_are_worded_and_their_revisions_paste_back():
    text = X + "quantiles x [10%: 8, 50%: 50, 90%: 40] @ 0.8\n"
    assert "your median of x, 50, is above your 90% point, 40" in said(text + "check")
    (replacement,) = result(text + "reconcile")["replacements"]
    assert replacement["judgments"][0] == "P(x <= 8) = 0.1 @ 0.8"
    assert result(X + "\n".join(replacement["judgments"]) + "\ncheck")["verdict"] == "coherent"


def test_a_conflict_names_even_only_if_it_bears_on_it():
    (with_mean,) = result(X + "even x\nE(x) = 20\ncheck")["conflicts"]
    (crossed,) = result(X + "even x\nquantiles x [50%: 50, 90%: 40]\ncheck")["conflicts"]
    assert [ref["text"] for ref in with_mean["assumptions"]] == ["even x"]
    assert crossed["assumptions"] == []


def test_an_expert_who_leaves_it_unjudged_takes_the_others_quantiles():
    text = X + "variable s\neven x\nexpert a { median(x) = 10; P(s | x > 10) = 0.5 }\nexpert b { P(s) >= 0.1 }\n"
    (found,) = result(text + "bounds E(x)")["bounds"]
    assert (found["lower"], found["upper"], found["silent"]) == (pytest.approx(30), pytest.approx(30), ["b"])


def test_the_figure_is_the_band_with_each_experts_curve():
    text = X + "even x\nexpert a { median(x) = 10 }\nexpert b { median(x) in [30, 40] }\nbounds"
    (band,) = (found := answer(text)).bands
    at = band.values.index(10)
    assert (band.experts["a"].lower[at], band.experts["b"].lower[at]) == (0.5, 0)
    assert (band.whole.lower[at], band.whole.upper[at]) == pytest.approx((0.25, 0.25 + 1 / 12))
    assert list(figures(found)) == ["distribution", "intervals"]
    assert figures(answer(RESERVES + "bounds"))["distribution"].axes[0].get_xscale() == "log"
