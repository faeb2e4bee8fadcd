"""Later choices that see events, whether their strategies are listed or searched."""

import pytest
from support import diagnostics, ends, result, results

from cwplang.semantics import trees

X = "continuous x in [0, 100]\nlet risky = x\nlet safe = 50\n"
VAGUE = X + "median(x) in [30, 45] @ 0.8\nquantile(x, 90%) in [60, 80] @ 0.7\nlet half = min(x, 60) / 2 + 27\n"
TREE = "let later = pick(risky, half | x > 70)\ndecision plan = pick(later, safe | x > 20, x > 55) - 4\n"


def rules(ranking):
    return ranking["decisions"][0]["rules"]


def test_a_pick_sees_an_event_and_cuts_no_stretch():
    best, ranking, price = results(
        X + "even x\nmedian(x) = 50\ndecision plan = pick(risky, safe | x > 60) - 1\ndecision now = 50\n"
        "bounds E(plan)\nrank\nvalue of x > 60"
    )
    assert ends(best) == pytest.approx([61, 61])
    assert rules(ranking) == ["if x <= 60: safe", "if x > 60: risky"]
    assert [each["seen"] for each in ranking["choices"]] == [{"x > 60": "false"}, {"x > 60": "true"}]
    assert (price["upper"], price["gross"][1]) == pytest.approx((0.6, 11.6))


def test_what_cannot_happen_gets_no_pick_and_what_follows_goes_unsaid():
    ranking = result(
        X + "assume x < 90\nmedian(x) = 30\ndecision plan = pick(risky, safe | x > 20, x > 50, x > 95)\nrank all"
    )
    assert len(ranking["decisions"]) == 8
    assert [each["sees"] for each in ranking["choices"]] == ["x <= 20", "x > 20 and x <= 50", "x > 50 and x <= 95"]


def test_an_inner_pick_knows_the_events_that_the_outer_one_saw():
    ranking = result(VAGUE + TREE + "rank all")
    assert len(ranking["decisions"]) == 3 * 3 * 5
    assert {"x > 20": "true", "x > 55": "true", "x > 70": "false"} in [each["seen"] for each in ranking["choices"]]


@pytest.mark.parametrize("kind", ["variable", "chance"])
def test_events_of_listed_values_are_seen_beside_variables(kind):
    text = f"{kind} n: 1..4\n{kind} f\nuniform n\nP(f) = 0.5\nlet go = n - 2.4\nlet stop = 0\n"
    ranking = result(text + "decision plan = pick(go, stop | n in [3, 4] or n = 1 and f, not f)\nrank all")
    assert len(ranking["decisions"]) == 16
    assert ranking["choices"][0]["sees"] == "not (n in [3, 4] or n = 1 and f) and f"
    assert ends(result(text + "decision plan = pick(go, stop | n > 2)\nbounds E(plan)")) == pytest.approx([0.55] * 2)


@pytest.mark.parametrize(
    "more",
    [
        "",
        "even x\n",
        "utility(m) = sqrt(m + 10)\n",
        "utility [-10: 0, 40: 0.7, 100: 1]\n",
        "even x\nunknown u in [0, 1]\ndecision other = u\n",
    ],
)
def test_a_search_agrees_with_the_list(more, monkeypatch):
    tree = "decision plan = pick(risky, safe | x > 20, x > 55) - 4\n" if "unknown" in more else TREE
    text = VAGUE + more + tree + "decision sure = 53\ndecision bold = risky\nrank\nbounds E(plan)"
    listed, best = results(text)
    monkeypatch.setattr(trees, "MOST_LISTED", 1)
    searched, again = results(text)
    nearest = {each["decision"]: each["distance"] for each in reversed(listed["decisions"])}
    assert len(searched["decisions"]) == len(nearest) < len(listed["decisions"])
    assert {each["decision"]: each["distance"] for each in searched["decisions"]} == pytest.approx(nearest, abs=1e-6)
    assert searched["choices"] == listed["choices"]
    assert ends(again) == pytest.approx(ends(best))


def test_the_best_later_choices_are_those_of_the_best_strategy():
    names = [each["name"] for each in result(VAGUE + TREE + "rank all")["decisions"]]
    found = result(VAGUE + TREE + f"bounds E(plan), {', '.join(f'E({name})' for name in names)}")["bounds"]
    assert found[0]["upper"] == pytest.approx(max(each["upper"] for each in found[1:]))
    assert found[0]["lower"] >= max(each["lower"] for each in found[1:]) - 1e-9


def test_a_tree_with_too_many_strategies_to_list():
    text = X + "even x\nmedian(x) = 50\nvariable n: 1..12\nuniform n\nlet later = pick(risky, safe | x > 50, x > 80)\n"
    ranking, best = results(text + "decision plan = pick(later, safe | n)\nrank\nbounds E(plan)")
    assert len(rules(ranking)) == 12
    assert {each["options"]["risky"] for each in ranking["choices"] if each["sees"] == "x > 80"} == {0}
    assert ends(best) == pytest.approx([62.5, 62.5])


def test_the_value_of_seeing_it_beside_a_tree_that_cannot_be_listed():
    text = X + "even x\nmedian(x) = 50\nvariable n: 1..9\ndecision plan = pick(risky, safe | n, x > 60)\n"
    whole, event = results(text + "uniform n\nvalue\nvalue of x > 55")
    assert [whole["upper"], event["upper"]] == pytest.approx([0.5, 0.375])


def test_one_pick_may_see_more_values_than_its_strategies_could_be_listed_for():
    text = (
        "variable n: 1..{}\nuniform n\nlet a = n\ndecision b = 10\ndecision look = pick(a, b | n) - 1\nbounds E(look)"
    )
    assert ends(result(text.format(20))) == pytest.approx([11.75, 11.75])
    assert "501 different things" in diagnostics(text.format(501))[0]["message"]
