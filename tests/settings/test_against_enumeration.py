"""Answers over settings, against enumeration of corners and dense sampling."""

import random
from fractions import Fraction

import numpy as np
import pytest
from brute_force import SEARCHES
from networks import Formula, Network
from random_models import seeds
from support import ends, result, results

from cwplang.control import Control
from cwplang.search.rows import best_row


def conditional(joint, values, given):
    mass = joint @ given
    return (joint @ (values * given))[mass > 0] / mass[mass > 0]


def assert_range(found, values):
    want, scale = [values.min(), values.max()], 1e-11 * np.abs(values).max()
    assert found["proved"]
    assert found["reached"] == pytest.approx(want, rel=1e-6, abs=scale)
    assert [found["lower"], found["upper"]] == pytest.approx(want, rel=1e-6, abs=1e-6 * np.ptp(values) + scale + 1e-13)
    assert found["lower"] <= want[0] + 1e-13 * abs(want[0]) + 1e-15
    assert found["upper"] >= want[1] - 1e-13 * abs(want[1]) - 1e-15


@pytest.mark.parametrize("seed", seeds(40))
def test_a_networks_bounds_are_those_of_its_corners(seed):
    network = Network(rng := random.Random(seed), rng.randint(2, 5), vague_rows=5, rare=seed % 4 == 0)
    (event, holds), (condition, given), (payoff, paid) = network.event(), network.event(), network.payoff()
    found = result(f"{network.text()}\nbounds P({event}), P({event} | {condition}), E({payoff} | {condition})")
    joint = network.distributions()
    wanted = joint @ holds, conditional(joint, holds, given), conditional(joint, paid, given)
    for each, values in zip(found["bounds"], wanted):
        assert_range(each, values)


@pytest.mark.parametrize("seed", seeds(10))
def test_a_sharp_network_is_plain_enumeration(seed):
    network = Network(random.Random(seed), 7, vague_rows=0, rare=seed % 2 == 0)
    (payoff, paid), (condition, given) = network.payoff(), network.event()
    (want,) = conditional(network.distributions(), paid, given)
    assert ends(result(f"{network.text()}\nbounds E({payoff} | {condition})")) == pytest.approx([want] * 2, abs=1e-11)


@pytest.mark.parametrize("seed", seeds(12))
def test_wide_logic_agrees_with_tables(seed, monkeypatch):
    network = Network(rng := random.Random(seed), 6, vague_rows=4)
    events = [network.event() for _ in range(4)]
    a, b, c, d = (text for text, _ in events)
    top = f"{a} + {b} + 2 * {c} >= 2 xor {d}"
    holds = (events[0][1] + events[1][1] + 2 * events[2][1] >= 2) != events[3][1]
    monkeypatch.setattr("cwplang.network.factors.NARROW", 4)
    monkeypatch.setattr("cwplang.network.gates._MOST_CASES", rng.choice([0, 1000]))
    (found,) = result(f"{network.text()}\nbounds P({top})")["bounds"]
    assert_range(found, network.distributions() @ holds)


@pytest.mark.parametrize("effort", [1e-9, 1])
@pytest.mark.parametrize("seed", seeds(30))
def test_no_sample_of_a_formula_lies_outside_its_proved_bounds(seed, effort):
    formula = Formula(rng := random.Random(seed), rng.randint(1, 3), 3)
    (found,) = result(f"{formula.declarations}\nbounds {formula.text}", control=Control(effort=effort / 10))["bounds"]
    values = formula.samples(20_000)
    slack = 1e-12 * np.abs(values).max()
    assert found["lower"] <= min(values.min() + slack, found["reached"][0])
    assert found["upper"] >= max(values.max() - slack, found["reached"][1])
    if found["proved"]:
        assert found["reached"] == pytest.approx(
            [found["lower"], found["upper"]], rel=5e-7, abs=5e-7 * np.ptp(values) + slack
        )


@pytest.mark.parametrize("seed", seeds(10))
def test_chances_and_variables_agree_where_one_row_is_vague(seed):
    network = Network(random.Random(seed), 3, vague_rows=0)
    network.rows[0, ()] = network.row(network.sizes[0], True, False)
    decisions = "\n".join(f"decision d{k} = {network.payoff()[0]}" for k in range(3))
    queries = f"bounds E(d0 | {network.event()[0]}); choose; value of c2; value; ask P(c0 = v0), E(d1)"
    ours, theirs = (results(f"{network.text(each)}\n{decisions}\n{queries}") for each in ("chance", "variable"))
    assert ends(ours[0]) == pytest.approx(ends(theirs[0]), abs=1e-5)
    assert ours[1]["chosen"] == theirs[1]["chosen"]
    assert ours[1]["worst_regret"] == pytest.approx(theirs[1]["worst_regret"], abs=1e-5)
    for one, other in zip(ours[2:4], theirs[2:4]):
        assert [one["lower"], one["upper"]] == pytest.approx([other["lower"], other["upper"]], abs=1e-5)
    parts = [{q["term"]: q["decisions"] for q in each[4]["questions"]} for each in (ours, theirs)]
    assert parts[0] == {term: {k: pytest.approx(v, abs=1e-4) for k, v in own.items()} for term, own in parts[1].items()}


@pytest.mark.parametrize("seed", seeds(12))
def test_a_distance_is_where_some_corner_first_makes_the_decision_best(seed):
    network = Network(random.Random(seed), 3, vague_rows=3, sizes=(2,))
    (one, first), (other, second) = network.payoff(), network.payoff()
    text = f"{network.text()}\ndecision one = {one}; decision other = {other}\nrank"
    for each in result(text)["decisions"]:
        lead = first - second if each["name"] == "one" else second - first

        def can_be_best(level, lead=lead):
            return (network.distributions(Fraction(level)) @ lead).max() >= -1e-12

        if each["status"] == "dominated":
            assert not can_be_best(1)
        else:
            assert can_be_best(min(each["distance"] + 1e-6, 1))
            assert each["distance"] == 0 or not can_be_best(max(each["distance"] - 1e-5, 0))


@pytest.mark.parametrize("seed", seeds(12))
def test_no_sample_makes_a_decision_best_nearer_than_its_distance(seed):
    formula = Formula(random.Random(seed), 2, 2)
    texts = [formula.grown(2) for _ in range(4)]
    limits = formula.limits
    declared = "\n".join(f"unknown x{at} in [{a}, {b}] near ({a} + {b}) / 2" for at, (a, b) in enumerate(limits))
    ranking = result(declared + "".join(f"\ndecision d{k} = {each}" for k, each in enumerate(texts)) + "\nrank")
    shares = np.random.default_rng(seed).uniform(-1, 1, (2, 40_000))
    values = np.array([formula.at([(a + b + s * (b - a)) / 2 for s, (a, b) in zip(shares, limits)], t) for t in texts])
    for each in ranking["decisions"]:
        nearest = np.abs(shares).max(axis=0)[values.argmax(axis=0) == int(each["name"][1])].min(initial=np.inf)
        floor = each["range"][0] if each["status"] == "undecided" else each["distance"]
        assert nearest == np.inf if floor is None else floor <= nearest + 1e-5


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("seed", seeds(4))
def test_no_proof_excludes_a_value_found_by_brute_force(search, seed):
    search(random.Random(seed))


@pytest.mark.parametrize("rare", [Fraction(1, 10**12), Fraction(2, 10**12), Fraction(4, 10**12), Fraction(2, 10**9)])
def test_what_a_nearly_sure_value_leaves_is_not_overstated(rare):
    model = f"chance c: a, b, r; chance d; P(d) = 0.5; P(a) <= 1 - {rare}; P(b) <= 1 - {rare}; P(r) <= 2 * {rare}"
    lower, _ = ends(result(f"{model}; bounds E(3 * r + 9 * (b and d) | d or b)"))
    assert 3 * rare - Fraction(3, 10**15) <= lower <= 3 * rare


def test_a_tiny_remainder_is_the_same_whichever_value_takes_it():
    nearly_sure, rare = 1 - 7e-12 / 6, 7e-12 / 3
    low, high = np.zeros((2, 3)), np.array([[nearly_sure, rare, nearly_sure]] * 2)
    found, _ = best_row(low, high, np.array([[3.0, 2, 1], [3, 1, 2]]))
    assert found.tolist() == [[nearly_sure, 1 - nearly_sure, 0], [nearly_sure, 0, 1 - nearly_sure]]


def test_plain_limits_in_floats_do_not_cut_into_a_proof():
    lower, upper = ends(result("unknown x in [1.1, 2.4]; unknown y in [0.9, 1.2]; bounds x * y"))
    assert lower <= 0.99 and upper >= 2.88


def test_a_piece_in_which_no_setting_meets_the_links():
    model = """
        continuous x in [0, 100]; even x; median(x) in [30, 45] @ 0.8; quantile(x, 90%) in [60, 80] @ 0.7
        chance c; P(c) in [0.4, 0.5]; decision gamble = 112 * c
        let risky = x; let safe = 50; let half = min(x, 60) / 2 + 27; let later = pick(risky, half | x > 70)
        decision plan = pick(later, safe | x > 20) - 4; decision sure = 53; decision bold = risky
        rank
    """
    distances = {each["name"]: each["distance"] for each in result(model, control=Control(effort=0.03))["decisions"]}
    assert distances["gamble"] == distances["sure"] == 0
