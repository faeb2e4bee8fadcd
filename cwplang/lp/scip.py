"""SCIP's search of a bilinear program. A floor under the optimum is the one number here that can't be checked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from ortools.math_opt.python import mathopt

from cwplang.control import Control
from cwplang.lp import apart, scip_call
from cwplang.lp.bilinear import Bilinear, Points, Side
from cwplang.lp.constraints import Unverified
from cwplang.lp.matrix import Line

_ALLOWANCE = 2e-8
"""Before a decision is called never best, it may trail by this much: rounding mustn't shut out one that only just ties."""
_SHARPER = 1e3
"""A rise can be a thousandth of its share, and SCIP's tolerance is absolute, so rows of products are scaled up."""
_MOST_PAIRS = 5_000

_Implied = tuple[dict[int | None, float], bool]


class Search(NamedTuple):
    floor: float
    """No point is better. Infinite if none lies under the ceiling."""
    points: Points | None


def search(
    pair: Bilinear, floor: float, ceiling: float, seconds: float, control: Control, *, first_only: bool
) -> Search:
    model = mathopt.Model()
    worst = model.add_variable(lb=min(floor, ceiling), ub=ceiling)
    p, u = _add(model, pair.chance, worst, pair.used), _add(model, pair.utility, worst, pair.rises)
    terms: dict[tuple[int | None, int | None], Any] = {(None, None): 1.0}
    terms |= {(column, None): p[column] for column in pair.used} | {(None, rise): u[rise] for rise in pair.rises}
    for column in pair.used:
        for rise in pair.rises:
            terms[column, rise] = model.add_variable(lb=0, ub=1)
            model.add_quadratic_constraint(expr=_SHARPER * (terms[column, rise] - p[column] * u[rise]), lb=0, ub=0)
    for lead in pair.leads:
        parts = (
            value * terms[column, rise]
            for rise, row in zip(pair.rises, lead)
            for column, value in zip(pair.used, row)
            if value
        )
        model.add_linear_constraint(
            expr=_SHARPER * mathopt.fast_sum(parts), lb=-_SHARPER * _ALLOWANCE if ceiling == np.inf else 0
        )

    # A row of one side times a row or a column of the other is linear in the products. These add nothing to the
    # meaning, and make the relaxations that SCIP branches on far tighter.
    ours, theirs = _implied(pair.chance, pair.used, ceiling), _implied(pair.utility, pair.rises, ceiling)
    pairs: list[tuple[_Implied, _Implied]] = [(({column: 1.0}, False), row) for column in pair.used for row in theirs]
    pairs += [(row, ({rise: 1.0}, False)) for rise in pair.rises for row in ours]
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        pairs += [(one, other) for one in ours for other in theirs if not one[1] and not other[1]]
    for (one, is_equal), (other, is_also_equal) in pairs:
        total = mathopt.fast_sum(a * b * terms[i, j] for i, a in one.items() for j, b in other.items() if a and b)
        model.add_linear_constraint(expr=total, lb=0, ub=0 if is_equal or is_also_equal else np.inf)

    model.minimize(worst)
    # SCIP heeds a request to stop only after seconds, and nothing keeps it from printing its errors.
    try:
        found = apart.call(control, scip_call.solve, model.export_model().SerializeToString(), seconds, first_only)
    except apart.HelperFailed as failure:
        raise Unverified(f"SCIP gave no answer: {failure}") from None
    if found is None:
        return Search(floor, None)
    if found.is_infeasible:
        return Search(np.inf, None)
    floor = max(min(found.dual_bound, ceiling, 1e20), floor)
    if found.values is None:
        return Search(floor, None)
    chances, rises = (np.array([found.values[each.id] for each in side]) for side in (p, u))
    return Search(floor, (chances, rises))


def _implied(side: Side, columns: Sequence[int], most_loss: float) -> list[_Implied]:
    """The rows that hold of these columns alone when the loss is at most so much, and whether each is an equality.

    Each reads `Σ coefficient · column >= 0`, with None for the constant.
    """
    constants = {0: 1.0} if side.constraints.has_fixed_mass else {}
    if most_loss < np.inf and len(side.cone.loss_columns) == 1:
        constants[side.cone.loss_columns[None]] = most_loss
    known, rows = set(columns), []
    for line, lower, upper in zip(side.lines, side.lower, side.upper):
        entries: dict[int | None, float] = {column: value for column, value in zip(*line) if column in known}
        if entries and all(column in known or column in constants for column in line[0]):
            entries[None] = sum(value * constants.get(column, 0) for column, value in zip(*line)) - lower
            rows.append((entries, bool(lower == upper)))
    return rows


def _add(model: Any, side: Side, worst: Any, bounded: Sequence[int]) -> list[Any]:
    ceilings = side.ceilings.copy()
    ceilings[list(bounded)] = np.minimum(ceilings[list(bounded)], 1)
    columns = [model.add_variable(lb=0, ub=ceiling) for ceiling in ceilings]

    def total(line: Line) -> Any:
        return mathopt.fast_sum(value * columns[column] for column, value in zip(*line))

    for line, lower, upper in zip(side.lines, side.lower, side.upper):
        model.add_linear_constraint(expr=total(line), lb=lower, ub=upper)
    model.add_linear_constraint(expr=worst - total(side.loss), lb=0)
    return columns
