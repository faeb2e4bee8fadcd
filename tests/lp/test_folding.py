"""Rows that become limits. Verification would rescue wrong prices or a wrong basis, so the work is counted too."""

import random

import numpy as np
import pytest
from engine_paths import FOLDED
from scipy.optimize import linprog
from support import calls_of, result

from cwplang.engine.distances import Distances
from cwplang.lp import exact
from cwplang.lp.glop import Glop

STATES = 40


class Sample:
    """An interval on each state, on some runs of states, and on some given the first half; and `rows @ p >= 0`."""

    def __init__(self, seed, decisions, sharp=0):
        rng, index = random.Random(seed), np.arange(STATES)
        self.lines, self.rows = [f"variable s: 0..{STATES - 1}"], []
        runs = [(at, at + 1, STATES) for at in range(STATES)]
        runs += [(at, at + rng.randint(2, 5), rng.choice([STATES, 20])) for at in rng.sample(range(15), 10)]
        for at, (start, stop, given) in enumerate(runs):
            centre, width = (stop - start) / given, 0 if at >= STATES - sharp and at < STATES else rng.uniform(0.2, 0.6)
            low, high = round(centre * (1 - width), 4), round(centre * (1 + width), 4)
            condition = f" | s < {given}" if given < STATES else ""
            self.lines.append(f"P(s >= {start} and s < {stop}{condition}) in [{low}, {high}]")
            event = (start <= index) & (index < stop)
            self.rows += [(event - low) * (index < given), (high - event) * (index < given)]
        self.payoffs = np.array([[round(rng.gauss(0, 1), 2) for _ in index] for _ in range(decisions)])
        self.lines += [f"decision d{at} = {row.tolist()}" for at, row in enumerate(self.payoffs)]

    def answer(self, query):
        return result("\n".join([*self.lines, query]))

    def least(self, cost, more=()):
        rows = -np.array([*self.rows, *more])
        return linprog(cost, rows, np.zeros(len(rows)), [np.ones(STATES)], [1]).fun


@pytest.mark.parametrize("sharp", [0, 5])
@pytest.mark.parametrize("is_exact", [False, True])
def test_an_optimum_with_folded_rows_needs_no_repair(monkeypatch, is_exact, sharp):
    monkeypatch.setattr("cwplang.lp.program.ALWAYS_EXACT", 10**6 * is_exact)
    loads, finishes = calls_of(monkeypatch, Glop, "__init__"), calls_of(monkeypatch, exact, "finish")
    bases, sample = calls_of(monkeypatch, exact, "factorise"), Sample(3, 6, sharp)
    found = sample.answer("bounds " + ", ".join(f"E(d{at})" for at in range(6)))
    for payoffs, each in zip(sample.payoffs, found["bounds"], strict=True):
        assert (each["lower"], each["upper"]) == pytest.approx((sample.least(payoffs), -sample.least(-payoffs)))
    assert len(loads[-1][1]) < len(sample.rows) / 4
    assert len(bases) == len(finishes)
    assert len(finishes) >= 12 if is_exact else len(finishes) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_the_decisions_that_are_best_without_loss_are_mostly_found_without_their_distances(monkeypatch, seed):
    measured, sample = calls_of(monkeypatch, Distances, "_distance"), Sample(seed, 60)
    found = {each["name"] for each in sample.answer("rank")["decisions"] if each["distance"] == 0}
    can_be_best = [sample.least(np.zeros(STATES), row - sample.payoffs) is not None for row in sample.payoffs]
    assert found == {f"d{at}" for at in np.flatnonzero(can_be_best)}
    assert 0 < len(found) < 60
    assert len(measured) < 60 - len(found) / 2


def test_a_pool_whose_rows_are_added_as_needed_still_limits_which_decisions_can_be_best(monkeypatch):
    text = """variable s: a, b, c
        expert x { P(a) in [0.1, 0.2]; P(b) in [0.3, 0.4] }
        expert y { P(a) in [0.2, 0.3]; P(b) in [0.4, 0.5] }
        for i in 0..9 { decision d[i] = [i, -i ^ 2 / 9, 0] }
        rank"""
    expected = [each["distance"] for each in result(text)["decisions"]]
    for target, value in (FOLDED | {"cwplang.lp.averages._FEWEST_VIEWS": 2}).items():
        monkeypatch.setattr(target, value)
    assert [each["distance"] for each in result(text)["decisions"]] == pytest.approx(expected)
    assert 0 < expected.count(0) < 10
