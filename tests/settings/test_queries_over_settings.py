"""Each query over settings, on models whose answers can be worked out by hand."""

import pytest
from support import result

import cwplang

PROFIT = """
    unknown price in [5, 15] near 10
    unknown units in [0, 200] near 100
    unknown idle in [0, 1] near 0.5
    decision make = price * units - 500 + min(idle, 0)
    decision stop = 0
    decision waste = -600
"""
TIE = 1.5 - 1.25**0.5
"""The share q at which (10 - 5q)(100 - 100q) = 500."""
SCREENING = """
    chance ill; chance test given ill
    P(ill) in [0.1, 0.3]; P(test | ill) = 0.9; P(test | not ill) = 0.2
    decision treat = if ill then 100 else -20
    decision wait = 0
"""


def test_rank_says_the_distance_as_a_share_of_the_way():
    (found,) = cwplang.run(PROFIT + "rank")
    assert [each.status for each in found.decisions] == ["preferred", "qualified", "dominated"]
    assert found.decisions[1].distance == pytest.approx(TIE, abs=1e-7)
    assert found.headline.endswith("stop wins if every input goes 38% of the way to its limit.")
    assert "of the way" not in cwplang.run(PROFIT.replace("near 10\n", "near 10 @ 0.5\n") + "rank")[0].headline


def test_explain_moves_no_input_that_need_not_move():
    found = result(PROFIT + "explain stop")
    assert found["setting"] == pytest.approx({"price": 10 - 5 * TIE, "units": 100 - 100 * TIE, "idle": 0.5})
    assert found["rivals"] == ["make"]
    assert result(PROFIT + "explain waste")["setting"] is None


@pytest.mark.parametrize(
    ("claim", "holds_to", "distance"),
    [
        ("E(make) >= 0", TIE, 0),
        ("prefer make to waste", 1, 0),
        ("E(make) >= 500", 0, 0),
        ("E(make) > 500", None, 0),
        ("price * units = 500", None, TIE),
        ("price * units in [500, 3000]", TIE, 0),
        ("price * units > 5000", None, None),
    ],
)
def test_infer(claim, holds_to, distance):
    found = result(f"{PROFIT}infer {claim}")
    assert found["proved"]
    assert [found["holds_to"], found["distance"]] == pytest.approx([holds_to, distance], abs=1e-5)


def test_mbr_gives_the_bounds_at_each_tenth():
    found = result(PROFIT + "mbr price * units")
    lows = [[(10 - q / 2) * (100 - 10 * q), 1 - q / 10] for q in range(10, 0, -1)]
    assert found["points"][:11] == [pytest.approx(each) for each in [*lows, [1000, 1]]]
    assert (len(found["points"]), found["facets"]) == (21, [])


def test_the_price_of_a_test_is_greatest_where_the_decisions_tie():
    found = result(SCREENING + "value of test")
    assert [found["lower"], found["upper"]] == pytest.approx([5.4, (90 - 20) / 6])
    assert found["reached"] is None


def test_a_price_under_a_utility_is_that_of_the_same_model_in_variables():
    text = SCREENING + "utility(x) = log(x + 200); value of test"
    ours, theirs = result(text), result(text.replace("chance ill; chance test given ill", "variable ill, test"))
    assert [ours["lower"], ours["upper"]] == pytest.approx([theirs["lower"], theirs["upper"]], rel=1e-6)


def test_ask_alone_asks_about_each_input():
    (question,) = result(SCREENING + "ask")["questions"]
    assert question["term"] == "P(ill)"
    assert question["decisions"] == {"treat": pytest.approx([1 / 6, 0.3]), "wait": pytest.approx([0.1, 1 / 6])}


def test_given_conditions_the_expectations_only():
    # Given a positive test, waiting is best once P(ill) is 2/47, which is that share of the way from 0.1 to 0.
    found = result(SCREENING.replace("P(test", "assume P(test") + "rank given test")
    assert found["decisions"][1]["distance"] == pytest.approx(1 - 20 / 47, abs=1e-6)


def test_a_utility_may_hold_an_unknown():
    found = result("""
        unknown k in [0.2, 1] near 0.4; utility(x) = x^k
        variable win; assume P(win) = 0.5
        decision gamble = 100 * win; decision sure = 25
        rank""")
    assert [(each["name"], each["distance"]) for each in found["decisions"]] == [
        ("sure", 0),
        ("gamble", pytest.approx(1 / 6)),
    ]


def test_ranked_weights_times_vague_scores():
    found = result("""
        unknown a in [0, 1]; unknown b in [0, 1]; assume a + b = 1; a >= 2 * b
        unknown score in [40, 60]
        decision x = 80 * a; decision y = score * a + 60 * b; decision z = 100 * b
        choose admissible, regret""")
    assert found["chosen"] == {"admissible": ["x", "y"], "regret": ["x"]}
    assert found["worst_regret"] == pytest.approx(20 / 3)


def test_an_unfinished_search_says_what_it_reached_and_what_it_proved():
    text = (
        "for i in 1..6 { unknown x[i] in [0, 1] }; let f = sum(x[i] * (1 - x[j]) for i in 1..6 for j in 1..6); bounds f"
    )
    (hasty,) = cwplang.run(text, effort=1e-9)
    assert not hasty.bounds[0].proved
    assert hasty.bounds[0].reached.upper <= 9 + 1e-9 < hasty.bounds[0].upper
    assert "--effort" in repr(hasty)
    assert list(hasty.to_frame())[-2:] == ["reached_lower", "reached_upper"]


def test_show_lists_and_draws_what_depends_on_what():
    (found,) = cwplang.run(
        SCREENING + "unknown c in [1, 2]; let miss = ill and not test; decision try = -c * miss; show"
    )
    parents = {each.name: each.parents for each in found.network}
    assert (parents["test"], parents["miss"], parents["try"]) == (("ill",), ("ill", "test"), ("c", "miss"))
    assert {"ill", "miss", "try"} <= {each.get_text() for each in found.plot().axes[0].texts}
