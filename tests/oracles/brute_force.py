"""Holds searches over settings against brute force, in exact or 80-digit arithmetic, with no room for rounding.

Each function makes a model from a source of random numbers, checks its answers, and says whether they were all proved.
"""

from fractions import Fraction

import pytest
from exact_oracle import as_fraction, exactly
from networks import Formula, HardFormula, HardNetwork, SharedNetwork
from support import result


def _answer(*lines):
    print(text := "\n".join(lines))
    return result(text)


def _holds(found, least, most):
    """Whether it is proved. Even if not, it must hold both values."""
    print(f"# {found['term']}: {found['lower']} to {found['upper']}; brute force has {float(least)} to {float(most)}")
    assert found["lower"] <= float(least) and float(most) <= found["upper"]
    assert found["lower"] <= found["reached"][0] <= found["reached"][1] <= found["upper"]
    return found["proved"]


def network(rng):
    """The extremes of a ratio of expectations are at corners of the rows, so these are the true ones."""
    network = HardNetwork(rng, rng.randint(2, 5), vague_rows=rng.randint(0, 5))
    joint = network.distributions(number=exactly)
    (event, holds), (payoff, paid) = network.event(), network.payoff()
    condition, given = next(each for each in iter(network.event, None) if any(joint @ each[1].astype(object)))
    found = _answer(network.text(), f"bounds P({event}), P({event} | {condition}), E({payoff} | {condition})")["bounds"]
    for each, (values, within) in zip(found, [(holds, 0 * holds + 1), (holds, given), (paid, given)], strict=True):
        sums, masses = joint @ (values * within).astype(object), joint @ within.astype(object)
        ratios = [total / mass for total, mass in zip(sums, masses) if mass]
        ends = [as_fraction(min(ratios)), as_fraction(max(ratios))]
        if _holds(each, *ends):
            rounding = 1e-13 * abs(values).max() * (values.min() < 0)
            assert each["reached"] == pytest.approx(ends, rel=1e-6, abs=1e-6 * ends[1] * (0 in ends) + rounding)
    return all(each["proved"] for each in found)


def ranking(rng):
    network = HardNetwork(rng, 3, vague_rows=rng.randint(0, 3), sizes=(2,))
    (one, first), (other, second) = network.payoff(), network.payoff()
    found = _answer(network.text(), f"decision one = {one}; decision other = {other}", "rank")["decisions"]

    def best_lead(name, level):
        lead = first - second if name == "one" else second - first
        return max(network.distributions(Fraction(min(max(level, 0), 1)), exactly) @ lead.astype(object))

    for each in found:
        print(f"# {each['name']} is {each['status']} at {each['distance']}")
        floor = each["range"][0] if each["status"] == "undecided" else each["distance"]
        if floor is None or floor > 0:
            assert best_lead(each["name"], 1 if floor is None else floor - 1e-5) < 0
        if each["distance"] is not None:
            # Expectations that differ by less than 1e-11 of their parts are taken to tie.
            assert best_lead(each["name"], each["distance"] * (1 + 1e-5)) >= exactly(Fraction(-54, 10**11))
    return all(each["status"] != "undecided" for each in found)


def _bounds(formula):
    (found,) = _answer(formula.declarations, f"bounds {formula.term}")["bounds"]
    return _holds(found, *formula.extremes())


def formula(rng):
    return _bounds(Formula(rng, rng.randint(1, 3), 3))


def hard_formula(rng):
    return _bounds(HardFormula(rng, rng.randint(1, 3), rng.randint(1, 2)))


def shared_network(rng):
    return _bounds(SharedNetwork(rng, rng.randint(1, 3)))


SEARCHES = network, ranking, formula, hard_formula, shared_network
