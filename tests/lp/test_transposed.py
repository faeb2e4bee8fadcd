"""A tall program, solved as its dual. Verification would rescue wrong prices or a wrong basis, so the work is counted too."""

import numpy as np
import pytest
from scipy.optimize import linprog
from support import calls_of, result

from cwplang.lp import exact
from cwplang.lp.glop import Glop

STATES = 50


def tall_model(seed):
    """Its lines, the rows that a distribution must keep at or above 0, and the payoffs."""
    rng, rows = np.random.default_rng(seed), []
    lines = [f"variable s: 0..{STATES - 1}"]
    for _ in range(55):
        members = rng.choice(STATES, rng.integers(2, 9), replace=False)
        low, high = (round(len(members) / STATES * rng.uniform(*span), 4) for span in [(0.5, 0.9), (1.1, 1.5)])
        lines.append(f"P({' or '.join(f's = {at}' for at in members)}) in [{low}, {high}]")
        event = np.isin(np.arange(STATES), members)
        rows += [(event - low) / low, (high - event) / (1 - high)]
    payoffs = rng.normal(size=(40, STATES)).round(2) * (rng.random((40, STATES)) < 0.8)
    return lines + [f"decision d{at} = {row.tolist()}" for at, row in enumerate(payoffs)], np.array(rows), payoffs


def distance(rows, payoffs, decision):
    limits = np.block([[-rows, -np.ones((len(rows), 1))], [payoffs - payoffs[decision], np.zeros((len(payoffs), 1))]])
    return linprog(np.eye(STATES + 1)[-1], limits, np.zeros(len(limits)), [[1] * STATES + [0]], [1]).fun


@pytest.mark.parametrize("is_exact", [False, True])
def test_the_dual_gives_optima_that_need_no_repair(monkeypatch, is_exact):
    monkeypatch.setattr("cwplang.lp.program.ALWAYS_EXACT", 10**6 * is_exact)
    loads, finishes = calls_of(monkeypatch, Glop, "__init__"), calls_of(monkeypatch, exact, "finish")
    bases, (lines, rows, payoffs) = calls_of(monkeypatch, exact, "factorise"), tall_model(1)
    found = {each["name"]: each["distance"] for each in result("\n".join([*lines, "rank"]))["decisions"]}
    assert found == pytest.approx({f"d{at}": distance(rows, payoffs, at) for at in range(40)}, abs=1e-9)
    assert max(len(shown) for _, shown, *_ in loads) < len(rows) <= max(width for _, _, width, *_ in loads)
    assert len(bases) == len(finishes)
    assert len(finishes) >= 40 if is_exact else len(finishes) <= 4
