"""`choose`, `ask`, `explain`, `value` and `sweep` against brute force, on the exact path and in floats."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import decision_oracle as brute
import numpy as np
import pytest
from exact_oracle import Exact
from oracle import Highs, Oracle
from random_models import Degenerate, Generator, Term, empty_model, judgment, seeds
from support import diagnostics, result, results

import cwplang
from cwplang.engine.screening import Screen

LEVELS = [None, None, None, Fraction(0), Fraction(1, 20), Fraction(3, 10)]


def on_both_paths(text):
    print(text)
    yield result(text)
    print("# in floats")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cwplang.lp.program.ALWAYS_EXACT", 0)
        found = result(text)
    yield found


def near(expected):
    return pytest.approx(np.array(expected, float).tolist(), rel=1e-6, abs=1e-8)


class Case:
    """A random model, and clauses to ask it with. Every third has so few numbers that decisions tie."""

    def __init__(self, seed, *, most_decisions=5):
        has_ties, shape = seed % 3 == 2, ("states", "variables")[seed % 2]
        self.generator = generator = (Degenerate if has_ties else Generator)(seed, shape=shape, experts=seed % 5 == 4)
        self.model, self.random = generator.model, generator.random
        for name in list(self.model.decisions)[most_decisions:]:
            if not any(name in each.text for each in self.model.judgments):
                del self.model.decisions[name]
        if has_ties and len(self.model.decisions) < most_decisions:
            self.model.decisions["twin"] = self.model.decisions["d0"]
        self.oracle = Oracle(self.model, Exact) if has_ties else Oracle(self.model)
        self.payoffs = {name: each.x for name, each in self.model.decisions.items()}
        self.variables = set().union(*(each.variables for each in self.model.decisions.values()))
        self.condition = generator.event(generator.scope()[:1]) if self.random.random() < 0.4 else None
        self.at = self.random.choice(LEVELS)

    @property
    def given(self):
        return self.condition.x if self.condition else self.model.always

    @property
    def seen(self):
        return self.variables | (self.condition.variables if self.condition else set())

    @property
    def given_clause(self):
        return f" given {self.condition.text}" if self.condition else ""

    @property
    def at_clause(self):
        return "" if self.at is None else f" at {self.at}"


@pytest.mark.parametrize("seed", seeds(45))
def test_choose(seed):
    case = Case(seed)
    optimism = Fraction(case.random.randint(0, 4), 4)
    level = brute.Level(case.oracle, case.seen, case.given, case.at)
    criteria = f"maximin, maximax, hurwicz({optimism}), interval, maximal, admissible, regret"
    expected = None if level.is_empty else brute.choose(level, case.payoffs, optimism)
    for found in on_both_paths(case.model.text(f"choose {criteria}{case.given_clause}{case.at_clause}")):
        assert found["level"] == near(level.level)
        if not expected:
            assert not any(found["chosen"].values())
            assert {(each["lower"], each["upper"]) for each in found["expectations"]} == {(None, None)}
            continue
        ranges, chosen, regret = expected
        assert [each["name"] for each in found["expectations"]] == list(ranges)
        for each in found["expectations"]:
            assert [each["lower"], each["upper"]] == each["certain"] == near(ranges[each["name"]])
        assert found["chosen"] == chosen
        assert found["worst_regret"] == near(regret)
        assert set() < set(chosen["admissible"]) <= set(chosen["maximal"]) <= set(chosen["interval"])


def test_the_three_sets_of_choose_can_all_differ():
    model = """
        states a, b
        P(a) in [0.3, 0.7]
        decision left = [10, 0]; decision right = [0, 10]; decision hedge = [4.5, 4.5]; decision worse = [9, -1]
        decision hopeless = [2, 2]
        choose
    """
    chosen = result(model)["chosen"]
    assert chosen["admissible"] == ["left", "right"]
    assert chosen["maximal"] == ["left", "right", "hedge"]
    assert chosen["interval"] == ["left", "right", "hedge", "worse"]
    assert chosen["maximin"] == chosen["regret"] == ["hedge"]
    assert chosen["maximax"] == chosen["hurwicz"] == ["left", "right"]


@pytest.mark.parametrize("seed", seeds(30))
def test_ask(seed):
    case = Case(seed, most_decisions=4)
    terms = {term.text: term for term in (case.generator.term(linear=False) for _ in range(3))}
    expected = {}
    for text, term in terms.items():
        own = brute.Level(case.oracle, term.variables, term.given, case.at)
        joint = brute.Level(case.oracle, case.variables | term.variables, term.given, case.at)
        if not own.is_empty and not joint.is_empty:
            lower, upper = own.lowest(term.x), own.highest(term.x)
            if upper - lower > case.oracle.solver.tolerance:
                expected[text] = lower, upper, brute.parts(joint, term.x, case.payoffs)

    for found in on_both_paths(case.model.text(f"ask {', '.join(terms)}{case.at_clause}")):
        questions = found["questions"]
        assert sorted(each["term"] for each in questions) == sorted(expected)
        assert [each["left"] for each in questions] == near(sorted(each["left"] for each in questions))
        for each in questions:
            lower, upper, parts = expected[each["term"]]
            assert [each["lower"], each["upper"]] == near([lower, upper])
            assert each["decisions"] == {name: near(part) for name, part in parts.items()}
            assert each["left"] == near(sum(high - low for low, high in parts.values()) / (upper - lower))


def test_ask_alone_offers_each_open_term_once():
    model = """
        variable ill, positive
        decision treat = if ill then -20 else -10; decision wait = if ill then -80 else 0
        P(ill) in [0.1, 0.2]; P(ill) in [0.05, 0.3]; P(positive | ill) in [0.8, 0.9]; P(positive | not ill) = 0.1
        ask
    """
    questions = result(model)["questions"]
    assert sorted(each["term"] for each in questions) == ["P(ill)", "P(positive | ill)", "P(positive)"]
    assert questions[0]["term"] == "P(ill)"
    assert questions[0]["decisions"] == {"treat": near([1 / 7, 0.2]), "wait": near([0.1, 1 / 7])}


@pytest.mark.parametrize("seed", seeds(45))
def test_explain(seed):
    case = Case(seed)
    oracle, name = case.oracle, case.random.choice(list(case.payoffs))
    leads = {other: (case.payoffs[name] - x) * case.given for other, x in case.payoffs.items()}
    bounds = oracle.stated(case.seen)
    distance = oracle.least_loss(bounds, case.given, leads.values())
    facts = [bound for bound in bounds if bound.is_fact]
    for found in on_both_paths(case.model.text(f"explain {name}{case.given_clause}")):
        if distance is None:
            assert found["distance"] is None
            assert sum(found["mixture"].values()) == near(1)
            behind = sum(Fraction(weight) * leads[other] for other, weight in found["mixture"].items())
            assert oracle.range_at(facts, behind, case.given, None)[1] < 0
            continue
        assert found["distance"] == near(distance)

        marginals = [
            (_is(case.model, variable, value) - Fraction(p)) * case.given
            for variable, values in found["witness"].items()
            for value, p in values.items()
        ]
        assert Oracle(case.model).least_loss(bounds, case.given, leads.values(), marginals) == near(distance)

        # The stakes prove the distance: wherever it keeps up with its rivals, those bets lose at least that much.
        stakes = [(_as_used(case, ref), Fraction(ref["stake"])) for ref in found["against"] if not ref["is_fact"]]
        assert bool(stakes) == (distance > oracle.solver.tolerance)
        assert sum(stake for _, stake in stakes) <= 1 + 1e-9
        lost = -sum((stake * oracle.bet(bound) for bound, stake in stakes), 0 * case.given)
        rows = [*oracle.cone(facts), *((oracle.row(leads[rival]), 0) for rival in found["rivals"])]
        assert Highs.minimum(oracle.row(lost), rows, [(oracle.row(case.given), 1)]) == near(distance)


def _is(model, variable, value):
    return np.array([Fraction(str(state[variable]).lower() == value) for state in model.states])


def _as_used(case, ref):
    """A group with partial loss is used as revised."""
    bound = case.model.bound_of(ref)
    (group,) = [each for each in case.oracle.groups() if bound in each]
    return bound if case.oracle.verdict(group) == "sure_loss" else case.oracle.revised(group)[group.index(bound)]


UTILITIES = {
    "utility(x) = 1 - exp(-x / 12)": lambda x: 1 - math.exp(-x / 12),
    "utility(x) = (x + 100) ^ 2 / 100": lambda x: (x + 100) ** 2 / 100,
    "utility [-10: -30, 0: 0, 4: 8, 20: 12]": lambda x: min(3 * x, 2 * x, 7 + x / 4),
}


def _valuing(seed):
    case = Case(seed, most_decisions=3)
    variable = case.random.choice(list(case.model.variables))
    sights = [case.model.event(variable, value).x for value in case.model.variables[variable]]
    if len(case.payoffs) ** len(sights) > 130:
        case.model.judgments = [each for each in case.model.judgments if "prefer" not in each.text]
        case.model.decisions = dict(list(case.model.decisions.items())[:2])
    return case, variable, sights, f"value of {variable}{case.given_clause}{case.at_clause}"


@pytest.mark.parametrize("seed", seeds(24))
def test_value(seed):
    case, variable, sights, query = _valuing(seed)
    level = brute.Level(case.oracle, _mentioned(case) | {variable}, case.given, case.at)
    payoffs = [each.x for each in case.model.decisions.values()]
    expected = [None, None] if level.is_empty else near(brute.gains(level, payoffs, sights))
    for found in on_both_paths(case.model.text(query)):
        assert [found["lower"], found["upper"]] == expected


@pytest.mark.parametrize("seed", seeds(8))
def test_value_of_a_test_with_many_strategies(seed, monkeypatch):
    """Intervals on the states and on the results given each state let most strategies go without a program."""
    rng, outcomes = random.Random(seed), ("low", "mid", "high")[: 3 - seed % 4 // 3]
    model = empty_model({"state": tuple(f"s{index}" for index in range(5)), "test": outcomes})

    def judge(event, given, centre):
        text = f"P({event.text} | {given.text})" if given else f"P({event.text})"
        ends = (centre * Fraction(10 + sign * rng.randint(0, 3), 10) for sign in (-1, 1))
        term = Term(text, event.x, given.x if given else event.given, frozenset(model.variables))
        model.judgments.append(judgment(term, *ends, Fraction(1)))

    for state in (model.event("state", value) for value in model.variables["state"]):
        judge(state, None, Fraction(1, 5))
        for shown, centre in list(zip(rng.sample(outcomes, 2), (Fraction(3, 5), Fraction(2, 5))))[: 1 + seed % 2]:
            judge(model.event("test", shown), state, centre)
    for index in range(4):
        pays = {state: rng.randint(-9, 9) for state in model.variables["state"]}
        text = "[" + ", ".join(f"{state}: {pay}" for state, pay in pays.items()) + "]"
        model.decisions[f"d{index}"] = model.term(text, lambda each, pays=pays: pays[each["state"]], "state")

    monkeypatch.setattr("cwplang.engine.screening._FEWEST_STRATEGIES", 2)
    verdicts, rules_out = [], Screen.rules_out
    monkeypatch.setattr(Screen, "rules_out", lambda *given: verdicts.append(rules_out(*given)) or verdicts[-1])
    level = brute.Level(Oracle(model), set(model.variables), model.always, None)
    sights = [model.event("test", value).x for value in outcomes]
    found = result(model.text("value of test"))
    assert [found["lower"], found["upper"]] == near(brute.gains(level, [d.x for d in model.decisions.values()], sights))
    assert any(verdicts)


@pytest.mark.parametrize("seed", seeds(12))
def test_value_under_a_utility_is_where_the_gain_ends(seed):
    case, variable, sights, query = _valuing(seed + 100)
    case.model.judgments = [each for each in case.model.judgments if "prefer" not in each.text]
    statement, utility = list(UTILITIES.items())[seed // 3 % 3]
    level = brute.Level(Oracle(case.model), _mentioned(case) | {variable}, case.given, case.at)
    payoffs = [each.x for each in case.model.decisions.values()]
    exact, floats = ([each["lower"], each["upper"]] for each in on_both_paths(case.model.text(statement, query)))
    if level.is_empty:
        assert exact == floats == [None, None]
        return
    assert floats == near(exact)
    for end, price in enumerate(exact):
        assert brute.gains(level, payoffs, sights, Fraction(price), utility)[end] == near(0)


@pytest.mark.parametrize(("utility", "power"), [("-1 / x", -1), ("-x ^ -2", -2), ("-x ^ -3", -3)])
def test_value_takes_no_payoff_past_the_utilitys_pole(utility, power):
    model = f"states a, b; uniform state; utility(x) = {utility}; decision p = [100, 10]; decision q = [10, 20]; value"
    price = result(model)["upper"]
    assert price < 20
    assert (100 - price) ** power + (20 - price) ** power == near(100**power + 10**power)


@pytest.mark.parametrize("utility", ["sqrt(x)", "x ^ 2"])
def test_value_is_refused_if_any_price_takes_a_needed_payoff_out_of_the_utility(utility):
    model = f"""
        variable a, t; P(t) = 0.5; P(a | t) = 0.99; P(a | not t) = 0.01
        utility(x) = {utility}; decision go = 100 * a; decision stay = 30
        value of t
    """
    assert [each["code"] for each in diagnostics(model)] == ["outside-utility"]


def _mentioned(case):
    terms = [*case.model.decisions.values(), *filter(None, [case.condition])]
    return set().union(*(each.variables for each in terms))


def test_value_of_the_whole_state_is_the_expected_regret():
    model = """
        variable a, b
        decision go = 10 * a + 6 * b - 9; decision stay = 0
        P(a, b) = 0.2; P(a, not b) = 0.3; P(not a, b) = 0.1
        value; value of a, b; value of a; value of b
    """
    whole, both, one, other = ([each["lower"], each["upper"]] for each in results(model))
    assert whole == both == one == near([0.2 * 7 + 0.3 * 1] * 2)
    assert other == near([0.2 * 7 - 0.1 * 3] * 2)


def test_information_is_worth_no_more_than_a_later_choice_pays_for_it():
    model = """
        variable a; P(a) = 0.5
        decision go = if a then 10 else -8; decision stay = 0
        decision look = pick(go, stay | a) - 1
        value of a
    """
    assert result(model)["upper"] == near(1)
    assert result(model)["gross"] == near([4, 4])
    assert result(model.replace("- 1", "- 9"))["upper"] == near(4)


def test_later_choices_see_the_information_too():
    model = """
        variable tech, market; P(tech) = 0.5; P(market) = 0.5; independent tech, market
        let launch = if tech then (if market then 300 else -40) else -100
        decision drop = 0; decision research = pick(launch, drop | tech) - 30
        value of market
    """
    # Blind to the market, research is worth 65 - 30. Knowing it is good, 150 - 30, and otherwise she drops it.
    assert [result(model)[end] for end in ("lower", "upper")] == near([60 - 35] * 2)


@pytest.mark.parametrize("seed", seeds(12))
def test_sweep(seed):
    case = Case(seed, most_decisions=3)
    model, first, event = case.model, case.model.decisions["d0"], case.generator.event(case.generator.scope())
    term = replace(event, text=f"P({event.text})")
    bonuses, floors = [Fraction(-1), Fraction(0), Fraction(3, 2)], [Fraction(1, 10), Fraction(1, 2)]
    expected = []
    for bonus, floor in product(bonuses, floors):
        raised = Term("", first.x + bonus, first.given, first.variables)
        judgments = [*model.judgments, judgment(term, floor, None, Fraction(1, 2))]
        changed = replace(model, decisions=model.decisions | {"raised": raised}, judgments=judgments)
        expected.append((bonus, floor, Oracle(changed).rank(case.condition)))

    added = ["let bonus = 7; let floor = 0.9", "decision raised = d0 + bonus", f"{term.text} >= floor @ 0.5"]
    query = f"sweep bonus in [-1, 0, 1.5], floor in 0.1..0.5 step 0.4{case.given_clause}"
    for found in on_both_paths(model.text(*added, query)):
        for cell, (bonus, floor, ranking) in zip(found["cells"], expected, strict=True):
            assert cell["values"] == {"bonus": float(bonus), "floor": float(floor)}
            assert cell["best"] == [row["name"] for row in ranking if row["rank"] == 1]
            distances = {row["name"]: None if row["distance"] is None else near(row["distance"]) for row in ranking}
            assert cell["distances"] == distances


def test_sweep_reaches_numbers_worked_out_from_the_swept_one():
    model = """
        variable a; P(a) = 0.5
        let units = 1; let cost = 2 * units
        decision go = 10 * a - cost; decision stay = 0
        sweep units in 2..3 step 0.5
        bounds E(go)
    """
    swept, after = results(model)
    assert [cell["best"] for cell in swept["cells"]] == [["go"], ["go", "stay"], ["stay"]]
    assert after["bounds"][0]["lower"] == 3


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("choose minimax", "unknown-name"),
        ("choose hurwicz(2)", "out-of-range"),
        ("choose maximin(0.3)", "wrong-arguments"),
        ("choose at -1", "out-of-range"),
        ("explain og", "unknown-name"),
        ("explain a", "wrong-kind"),
        ("ask go", "wrong-kind"),
        ("value of og", "unknown-name"),
        ("sweep cots in 1..3", "unknown-name"),
        ("sweep cost in 3..1", "reversed-interval"),
        ("sweep p in [0.5, 2]", "probability-range"),
    ],
)
def test_a_bad_query_gets_one_error(query, code):
    model = f"variable a; let cost = 1; let p = 0.5; P(a) >= p\ndecision go = 3 * a - cost; decision stay = 0\n{query}"
    assert [each["code"] for each in diagnostics(model)] == [code]


def test_a_risk_curve_with_thousands_of_corners_is_refused_at_the_start():
    with pytest.raises(cwplang.ModelError, match="about 3,001 corners"):
        cwplang.run("variable s: 1..3001; uniform s within 20%; mbr E(s)")


def test_a_pool_with_too_much_to_fill_in_is_refused_unless_the_effort_is_raised(monkeypatch):
    monkeypatch.setattr("cwplang.engine.pooling._MOST_FILLED", 1)
    text = "variable a, b; expert ann { P(a and b) = 0.2 }; expert bob { P(a or b) = 0.7 }; bounds P(a)"
    with pytest.raises(cwplang.ModelError, match="2 experts leave open"):
        cwplang.run(text)
    assert cwplang.run(text, effort=4)[0].bounds[0].upper == pytest.approx(0.7)


def test_a_ranking_prices_only_as_many_decisions_as_its_bounds_allow(monkeypatch):
    monkeypatch.setattr("cwplang.queries.expected._MOST_WORK", 4)
    text = "variable a, b; P(a and b) in [0.2, 0.3]; decision x = a and b; decision y = 0.1; rank"
    assert [each.expected is None for each in cwplang.run(text)[0].decisions] == [False, True]


def test_asking_about_each_of_a_thousand_vague_rows_is_refused_with_the_way_out():
    model = "variable row: 1..1000; uniform row within 20%; decision a = row; decision b = 500\n"
    (found,) = diagnostics(model + "ask")
    assert (found["code"], "`ask P(row = 1)`" in found["help"]) == ("limit", True)
    assert len(result(model + "ask P(row = 1)")["questions"]) == 1
