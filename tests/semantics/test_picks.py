"""`pick`, against rolling the tree back by hand."""

import random
from itertools import product

import pytest
from support import diagnostics, result

from cwplang.diagnostics import Source
from cwplang.queries.rank import RankResult
from cwplang.render.answers import describe
from cwplang.session import Session

OPTIONS = "variable t, u; let go = 5 * t - 2 * u - 1; let stop = 0\n"


def payoffs(model):
    return {each["name"]: each["payoffs"] for each in result(model + "\nshow")["decisions"]}


def test_strategies_are_declared_with_the_first_values_pick_varying_slowest():
    found = payoffs("states a, b; let x = [1, 2]; let y = [10, 20]; decision d = pick(x, y | state) - 1")
    assert list(found.items()) == [("d[x, x]", [0, 1]), ("d[x, y]", [0, 19]), ("d[y, x]", [9, 1]), ("d[y, y]", [9, 19])]


def test_picks_follow_the_variables_as_they_are_written():
    found = payoffs(OPTIONS + "decision d = pick(go, stop | u, t)")
    assert found["d[stop, go, stop, stop]"] == [0, 0, 4, 0]


def test_there_is_no_pick_for_what_cannot_be_seen():
    assert len(payoffs(OPTIONS + "assume t implies u; decision d = pick(go, stop | t, u)")) == 2**3


def test_a_pick_that_sees_nothing():
    assert list(payoffs(OPTIONS + "decision d = pick(go, stop)")) == ["d[go]", "d[stop]"]


def test_a_pick_named_twice_is_made_once():
    taxed = payoffs(OPTIONS + "let gain = pick(go, stop | t); decision d = gain - 0.5 * max(gain, 0)")
    assert taxed == {
        "d[go, go]": [-1, -3, 2, 1],
        "d[go, stop]": [-1, -3, 0, 0],
        "d[stop, go]": [0, 0, 2, 1],
        "d[stop, stop]": [0] * 4,
    }


def test_a_branch_does_not_tell_a_pick_more_than_it_sees():
    assert len(payoffs(OPTIONS + "let gain = pick(go, stop); decision d = if t then gain else gain + 1")) == 2


def test_two_picks_are_made_apart():
    assert len(payoffs(OPTIONS + "decision d = pick(go, stop | t) + pick(go, stop | u)")) == 16


def test_a_strategy_can_be_named_when_an_option_is_a_number():
    assert result(OPTIONS + "decision d = pick(go, stop | t); explain d[stop, go]")["decision"] == "d[stop, go]"


def test_a_nested_strategy_is_spelt_out_and_can_be_named():
    model = OPTIONS.replace("let stop", "decision stop")
    model += "let look = pick(go, stop | u) - 0.1; decision plan = pick(stop, look | t)\n"
    rules = result(model + "explain plan[stop, look[go, stop]]")["rules"]
    assert rules == ["if not t: stop", "if t: look (if not u: go; if u: stop)"]


def test_the_text_gives_rules_and_folds_the_dominated():
    model = (
        "variable seen: open, closed; let drill = [-1, 1]; let sell = 0; decision d = pick(drill, sell | seen); rank"
    )
    (found,), _ = Session().run(Source("m", model.replace("rank", "P(open) = 0.5; decision sure = 0.01; rank")))
    assert isinstance(found, RankResult)
    described = describe(found)
    text = " ".join([described.headline, *(getattr(block, "text", "") for block in described.blocks)])
    assert "if open: sell; if closed: drill" in text
    assert "d[drill, sell]" not in text


@pytest.mark.parametrize("seed", range(5))
def test_the_best_strategy_is_worth_what_rolling_back_gives(seed):
    chance = random.Random(seed)
    weights = {state: chance.randint(1, 30) for state in product((0, 1), repeat=3)}
    pay = {act: [chance.randint(-50, 50) for _ in range(2)] for act in ("treat", "wait")}
    total = sum(weights.values())
    lines = ["variable ill, t1, t2"]
    for state, weight in weights.items():
        event = ", ".join("not " * (not value) + name for name, value in zip(("ill", "t1", "t2"), state))
        lines.append(f"P({event}) = {weight}/{total}")
    lines += [f"let {act} = if ill then {sick} else {well}" for act, (well, sick) in pay.items()]
    lines += [
        "let retest = pick(treat, wait | t2) - 1",
        "decision plan = pick(treat, wait, retest | t1)",
        "choose maximin",
    ]

    def acting(states):
        return max(sum(weights[state] * pay[act][state[0]] for state in states) for act in pay)

    def after(first):
        states = [state for state in weights if state[1] == first]
        retest = sum(acting([state for state in states if state[2] == second]) for second in (0, 1))
        return max(acting(states), retest - sum(map(weights.get, states)))

    expectations = result("\n".join(lines))["expectations"]
    assert len(expectations) == 36
    assert max(each["lower"] for each in expectations) == pytest.approx((after(0) + after(1)) / total)


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("decision d = pick(go, 3 | t)", "wrong-arguments"),
        ("decision d = pick(go, go | t)", "wrong-arguments"),
        ("decision d = pick(go, stop | go)", "wrong-kind"),
        ("variable n: 1..17; decision d = pick(go, stop | n); rank all", "limit"),
        ("variable n: 1..5000; decision d = pick(go, stop | n)", "limit"),
        ("variable n: 1..9; uniform n; decision d = pick(go, stop | n) + pick(go, stop | n); choose", "limit"),
    ],
)
def test_mistakes(statement, code):
    assert [each["code"] for each in diagnostics(OPTIONS + statement)] == [code]


@pytest.mark.parametrize(
    ("inner", "payoff", "strategies"),
    [
        ("pick(high, low)", "pick(inner, low) - inner", ["inner[high]", "inner[low]", "low, high", "low, low"]),
        ("pick(high, low)", "-inner + pick(inner, low)", ["high, inner", "high, low", "low, inner", "low, low"]),
        (
            "pick(high, low | s)",
            "pick(inner | s) - inner",
            [f"inner[{a}], inner[{b}]" for a in ("high", "low") for b in ("high", "low")],
        ),
    ],
)
def test_a_pick_that_is_reached_twice_with_the_same_things_seen_is_one_choice(inner, payoff, strategies):
    model = f"variable s; let high = 10; let low = 0; let inner = {inner}; decision d = {payoff}; show"
    shown = result(model)["decisions"]
    assert [each["name"] for each in shown] == [f"d[{each}]" for each in strategies]
    assert max(each["range"][1] for each in shown) == 0
