"""Each form of judgment, and answers small enough to work out on paper."""

import pytest
from support import diagnostics, ends, result, results

OIL = """\
variable oil: dry, wet, soaking
variable rain
decision drill = [dry: -70, wet: 50, soaking: 200]
decision sell = 10 + 5 * rain
"""


def curves(judgments):
    """Enough marginal Bayes risks to tell two sets of judgments apart, confidences included."""
    terms = "P(wet)", "P(dry)", "P(wet | rain)", "P(wet | not dry)", "P(wet and rain)", "E(drill - sell | rain)"
    found = results(OIL + judgments + "".join(f"\nmbr {term}" for term in terms))
    return [number for each in found for point in each["points"] for number in point]


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        ("P(wet) >= 0.2", "P(wet) >= 0.2 @ 1"),
        ("P(wet) in [20%, 40%] @ 50%", "P(wet) >= 0.2 @ 0.5; P(wet) <= 0.4 @ 0.5"),
        ("0.2 <= P(wet) <= 0.4 @ 0.5", "P(wet) >= 0.2 @ 0.5; P(wet) <= 0.4 @ 0.5"),
        ("0.4 ≥ P(wet) ≥ 0.2", "P(wet) in [0.2, 0.4]"),
        ("P(wet) = 0.3 +/- 0.1", "P(wet) in [0.2, 0.4]"),
        ("P(wet) = 0.3 ± 0.1", "P(wet) in [0.2, 0.4]"),
        ("P(wet) == 0.3", "P(wet) >= 0.3; P(wet) <= 0.3"),
        ("0.3 < P(wet)", "P(wet) >= 0.3"),
        ("P(wet) < 0.3", "P(not wet) >= 0.7"),
        ("P(oil = wet) >= 0.3", "E(wet) >= 0.3"),
        ("P(wet, rain given not dry) = 0.1", "P(wet and rain | not dry) = 0.1"),
        ("P(wet | rain, not dry) >= 0.6", "P(wet | rain and not dry) >= 0.6"),
        ("P(wet) >= 0.6 given rain @ 0.5", "P(wet | rain) >= 0.6 @ 0.5"),
        ("P(wet) >= 2 * P(soaking)", "E(wet - 2 * soaking) >= 0"),
        ("P(wet) >= P(dry) >= P(soaking)", "P(wet) >= P(dry); P(dry) >= P(soaking)"),
        ("(P(wet | rain) + 0.1) / 2 >= 0.3", "P(wet | rain) >= 0.5"),
        ("1 - P(wet) >= 0.3", "P(wet) <= 0.7"),
        ("0.1 + 0.2 + P(wet) >= 0.8", "P(wet) >= 0.5"),
        ("P(wet) <= 1 - 0.25 - P(dry)", "P(wet or dry) <= 0.75"),
        ("P(wet | rain) >= P(dry | not not rain)", "E(wet - dry | rain) >= 0"),
        ("P(wet) / P(dry) in [0.5, 2]", "P(wet) >= 0.5 * P(dry); P(wet) <= 2 * P(dry)"),
        ("P(wet and rain) / P(rain) >= 0.4", "P(wet | rain) >= 0.4"),
        ("prefer drill to sell given rain @ 0.4", "E(drill | rain) >= E(sell | rain) @ 0.4"),
        ("prefer drill to 30", "E(drill) >= 30"),
        ("uniform oil", "P(dry) = 1/3; P(wet) = 1/3; P(soaking) = 1/3"),
        (
            "uniform oil within 20% @ 0.5",
            "; ".join(f"P({v}) in [0.8/3, 1.2/3] @ 0.5" for v in ("dry", "wet", "soaking")),
        ),
        ("uniform oil given rain", "P(dry | rain) = 1/3; P(wet | rain) = 1/3; P(soaking | rain) = 1/3"),
        ("P(wet) >= 0.2; P(dry) >= 0.9 @ 0; P(dry) >= 0; E(drill) <= 1000", "P(wet) >= 0.2"),
    ],
)
def test_two_ways_to_say_the_same(short, spelled_out):
    assert curves("") != curves(short) == pytest.approx(curves(spelled_out))


@pytest.mark.parametrize(("stakes", "expected"), [("loss", [0.16, 0.52]), ("range", [0, 0.6])])
def test_the_scale_of_a_bet(stakes, expected):
    found = result(f"variable rain\nP(rain) in [0.2, 0.4] @ 0.5\nstakes {stakes}\nbounds P(rain) at 0.1")
    assert ends(found) == pytest.approx(expected)


def test_a_fact_never_gives():
    check, reconcile, wide = results(
        "variable red\nassume P(red) = 1/3\nP(red) >= 0.5\ncheck\nreconcile\nbounds P(red) at 9"
    )
    assert check["incoherence"] == pytest.approx(1 / 3)
    assert [conflict["lines"] for conflict in check["conflicts"]] == [[3]]
    assert [(each["line"], each["revised"]) for each in reconcile["revisions"]] == [(3, pytest.approx(1 / 3))]
    assert ends(wide) == pytest.approx([1 / 3, 1 / 3])


def test_numbers_stay_exact():
    assert ends(result("states a, b\nprefer [0.3, 1] to [3 * 0.1, 1]\nbounds P(a)")) == [0, 1]
    assert result("states a, b, c\nP(a) = 0.1\nP(b) = 0.2\nP(a or b) = 0.3\ncheck")["verdict"] == "coherent"


def test_rounding_an_irrational_number_makes_no_contradiction():
    assert (
        result("states a, b\nP(a) = sqrt(0.5)\nP(b) = 1 - sqrt(2) / 2\nP(a) = exp(-log(2) / 2)")["verdict"]
        == "coherent"
    )


def test_the_smallest_contradiction_is_one():
    found = result("variable a\nP(a) >= 1.3e-12\nP(a) <= 1e-12\ncheck")
    assert (found["verdict"], found["incoherence"]) == ("sure_loss", pytest.approx(3e-13, rel=1e-6, abs=0))


@pytest.mark.parametrize(
    ("judgments", "kind", "gap"),
    [
        ("P(a) >= 0.6; P(b) >= 0.5", "subadditive", 0.1),
        ("P(a) >= 0.3; P(b) >= 0.4; P(a or b) <= 0.5", "subadditive", 0.2),
        ("P(a) <= 0.2; P(b) <= 0.2; P(c) <= 0.2; P(d) <= 0.1", "superadditive", 0.3),
        ("P(a) <= 0.1; P(b) <= 0.1; P(a or b) >= 0.6", "superadditive", 0.4),
        ("P(a) >= 0.6; P(a) <= 0.5", "other", None),
        ("P(a or b) >= 0.9; P(b or c) >= 0.9; P(b) <= 0.1", "other", None),
        ("P(a | not d) >= 0.6; P(b | not d) >= 0.5", "other", None),
    ],
)
def test_the_kind_of_a_conflict(judgments, kind, gap):
    (conflict,) = result(f"states a, b, c, d\n{judgments}\ncheck")["conflicts"]
    assert (conflict["kind"], conflict["gap"]) == (kind, gap and pytest.approx(gap))


def test_at_most_twenty_conflicts_are_listed():
    model = "".join(f"variable v{index}\nP(v{index}) >= 0.6\nP(v{index}) <= 0.4\n" for index in range(21))
    assert len(result(model)["conflicts"]) == 20


def test_a_clash_under_a_condition_does_not_make_it_impossible():
    check, condition, clash = results(
        "variable a, b\nP(a | b) >= 0.7\nP(a | b) <= 0.3\ncheck\nbounds P(b)\nbounds P(a | b)"
    )
    assert (check["verdict"], check["incoherence"]) == ("partial_loss", 0)
    assert (ends(condition), ends(clash)) == ([0, 1], [0.3, 0.7])


def test_a_condition_that_is_held_impossible_is_answered_at_the_least_level():
    (found,) = result("variable a, b\nP(b) = 0 @ 0.25\nP(a | b) >= 0.8\nbounds P(a | b)")["bounds"]
    assert [found["level"], found["lower"], found["upper"]] == pytest.approx([0.25, 0.6, 1])


@pytest.mark.parametrize("judgment", ["P(a) > 0", "P(a) < 1", "E([1, 2]) > 1"])
def test_a_strict_bound_that_says_nothing_gets_a_warning(judgment):
    found = diagnostics(f"states a, b\n{judgment}")
    assert [(each["severity"], each["code"]) for each in found] == [("warning", "empty-strict-bound")]


@pytest.mark.parametrize("judgment", ["P(a) = 0.3 +- 0.1", "P(a) > 1", "P(a) < 0"])
def test_a_judgment_that_cannot_mean_what_was_meant_is_not_taken_silently(judgment):
    assert [each["line"] for each in diagnostics(f"states a, b\n{judgment}")] == [2]


def test_decisions_that_no_judgment_bears_on_get_a_warning():
    assert [each["code"] for each in diagnostics("variable a, b\nP(a) = 0.5\ndecision x = b\ndecision y = 0.5")] == [
        "no-judgments"
    ]


def test_what_nothing_satisfies_does_not_follow_under_range_stakes():
    assert result("variable a; stakes range; P(a) >= 0.2; infer P(a and not a) >= 0.5")["confidence"] == 0
