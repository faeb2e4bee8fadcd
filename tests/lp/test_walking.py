"""Stepping along a risk curve. Solves would rescue a walk that fails, so they are counted too."""

import random

import numpy as np
import pytest
from support import calls_of, result

from cwplang.lp.glop import Glop
from cwplang.lp.inverse import Inverse
from cwplang.lp.parametric import Walk

STATES = 120


def crowded(seed, *, tied=False):
    rng, lines = random.Random(seed), [f"variable s: 1..{STATES}"]
    for at in range(1, STATES + 1):
        low, high = (
            (rng.choice([0.3, 0.6]), rng.choice([0.003, 0.006]))
            if tied
            else (rng.uniform(0.2, 1), rng.uniform(0.001, 0.01))
        )
        lines += [f"P(s = {at}) >= {rng.uniform(0.003, 0.008):.5f} @ {low:.3f}"]
        lines += [f"P(s = {at}) <= {rng.uniform(0.009, 0.015):.5f} @ {high:.5f}"]
    return "\n".join(lines)


@pytest.mark.parametrize("term", ["P(s <= 60)", "P(s <= 30 | s <= 90)", "E(s - 60)"])
@pytest.mark.parametrize("tied", [False, True])
def test_walking_finds_the_corners_that_solving_finds_with_far_fewer_solves(monkeypatch, tied, term):
    text, solves = f"{crowded(2, tied=tied)}\nmbr {term}", calls_of(monkeypatch, Glop, "solve")
    walked, count = result(text)["points"], len(solves)
    monkeypatch.setattr(Walk, "suits", lambda _: False)
    assert np.array(walked) == pytest.approx(np.array(result(text)["points"]), rel=1e-9)
    assert len(solves) - count > (1 if tied else 3) * count


def test_a_walk_that_goes_astray_changes_no_corner(monkeypatch):
    text, right = f"{crowded(3)}\nmbr P(s <= 60)", Inverse.column
    expected = result(text)["points"]
    monkeypatch.setattr(Inverse, "column", lambda inverse, place: right(inverse, place) + 0.01 * right(inverse, 0))
    assert np.array(result(text)["points"]) == pytest.approx(np.array(expected), rel=1e-9)


def test_an_inverse_follows_its_matrix_through_many_changes():
    rng = np.random.default_rng(0)
    square = rng.normal(size=(9, 9))
    inverse = Inverse.of(square)
    for place in rng.integers(9, size=70):
        square[place] = row = rng.normal(size=9)
        inverse = inverse.with_row(place, row)
        assert square @ inverse.column(place) == pytest.approx(np.eye(9)[place], abs=1e-8)
        assert square @ inverse.times(row) == pytest.approx(row)
        assert inverse.transposed_times(np.eye(9)[0]) @ square == pytest.approx(np.eye(9)[0], abs=1e-8)
