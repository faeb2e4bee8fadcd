"""The one program that is not linear: the least `max(L(π), L(u))` with a decision best under π and u together.

It is searched in floats. The caller checks each point that is found; a floor is SCIP's own.
"""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from ortools.math_opt.python import mathopt

from cwplang.control import Control
from cwplang.lp.cone import Cone
from cwplang.lp.form import Form
from cwplang.lp.glop import Glop, Guess, settings
from cwplang.lp.matrix import Line, Matrix
from cwplang.lp.problem import Problem
from cwplang.model.rational import Floats

SECONDS = 30
_GAP = 2e-5
_STEPS = 12
_PENALTY = 1e3
_MOST_PAIRS = 5_000

Points = tuple[Floats, Floats]


class Side:
    """The distributions of one kind: a cone, normalised."""

    def __init__(self, cone: Cone, problem: Problem) -> None:
        self.cone, self.problem, self.width = cone, problem, problem.matrix.width
        active = problem.is_active.nonzero()[0]
        self.lines = problem.matrix.block(active, np.arange(self.width))
        self.lower = problem.float_targets[active]
        self.upper = np.where(problem.is_equality[active], self.lower, np.inf)
        self.ceilings = np.where(problem.allowed, np.inf, 0)
        (self.loss,) = Matrix([cone.loss], self.width).block(np.arange(1), np.arange(self.width))

    def implied(self, columns: Sequence[int], most_loss: float) -> list[tuple[dict[int | None, float], bool]]:
        """The rows that hold of these columns alone when the loss is at most so much, and whether each is an equality.

        Each reads `Σ coefficient · column >= 0`, with None for the constant.
        """
        constants = {0: 1.0} if self.problem.has_fixed_mass else {}
        if most_loss < np.inf and len(self.cone.loss_columns) == 1:
            constants[self.cone.loss_columns[None]] = most_loss
        known, rows = set(columns), []
        for line, lower, upper in zip(self.lines, self.lower, self.upper):
            entries: dict[int | None, float] = {column: value for column, value in zip(*line) if column in known}
            if entries and all(column in known or column in constants for column in line[0]):
                entries[None] = sum(value * constants.get(column, 0) for column, value in zip(*line)) - lower
                rows.append((entries, bool(lower == upper)))
        return rows


class Search(NamedTuple):
    floor: float
    """No point is better. Infinite if none lies under the ceiling."""
    points: Points | None


class Bilinear:
    """Requires `Σ u[rises[r]] · (lead[r]·π) >= 0` for each lead."""

    def __init__(
        self, chance: Side, utility: Side, leads: Sequence[Sequence[Form]], rises: Sequence[int], control: Control
    ) -> None:
        self._chance, self._utility, self._rises, self._control = chance, utility, list(rises), control
        blocks = [Matrix(lead, chance.width).block(np.arange(len(rises)), np.arange(chance.width)) for lead in leads]
        self._used = sorted({column for block in blocks for positions, _ in block for column in positions})
        self._leads = np.zeros((len(leads), len(rises), len(self._used)))
        for lead, block in zip(self._leads, blocks):
            for row, (positions, values) in zip(lead, block):
                row[np.searchsorted(self._used, positions)] = values

    def polish(self, points: Points) -> Points:
        """Newton's method, by linear programs: each step makes the products linear around the last point."""
        chance, utility = self._chance, self._utility
        shift, worst = chance.width, chance.width + utility.width

        def moved(line: Line, by: int) -> Line:
            return [position + by for position in line[0]], line[1]

        fixed = [*chance.lines, *(moved(line, shift) for line in utility.lines)]
        fixed += [
            ([*at, worst], [*(-share for share in shares), 1.0])
            for at, shares in (chance.loss, moved(utility.loss, shift))
        ]
        free = np.full(len(self._leads) + 2, np.inf)
        cost = np.concatenate([np.zeros(worst), [1, _PENALTY]])
        columns = [*self._used, *(rise + shift for rise in self._rises), worst + 1]
        for _ in range(_STEPS):
            p, u = points[0][self._used], points[1][self._rises]
            by_chance, by_utility = u @ self._leads, self._leads @ p
            lines = [(columns, [*a.tolist(), *b.tolist(), 1.0]) for a, b in zip(by_chance, by_utility)]
            step = Glop([*fixed, *lines], len(cost), settings(0, is_tall=False), self._control).solve(
                np.concatenate([chance.lower, utility.lower, [0, 0], by_utility @ u]),
                np.concatenate([chance.upper, utility.upper, free]),
                np.concatenate([chance.ceilings, utility.ceilings, free[:2]]),
                cost,
            )
            if not isinstance(step, Guess):
                break
            points = step.point[:shift], step.point[shift:worst]
            if np.abs(points[1][self._rises] - u).max() < 1e-12:
                break
        return points

    def search(self, floor: float, ceiling: float, seconds: float, *, first_only: bool) -> Search:
        model = mathopt.Model()
        worst = model.add_variable(lb=min(floor, ceiling), ub=ceiling)
        p, u = _add(model, self._chance, worst, self._used), _add(model, self._utility, worst, self._rises)
        terms: dict[tuple[int | None, int | None], Any] = {(None, None): 1.0}
        terms |= {(column, None): p[column] for column in self._used} | {(None, rise): u[rise] for rise in self._rises}
        for column in self._used:
            for rise in self._rises:
                terms[column, rise] = model.add_variable(lb=0, ub=1)
                model.add_quadratic_constraint(expr=terms[column, rise] - p[column] * u[rise], lb=0, ub=0)
        for lead in self._leads:
            parts = (
                value * terms[column, rise]
                for rise, row in zip(self._rises, lead)
                for column, value in zip(self._used, row)
                if value
            )
            model.add_linear_constraint(expr=mathopt.fast_sum(parts), lb=0)

        # A row of one side times a row or a column of the other is linear in the products. These add nothing to the
        # meaning, and make the relaxations that SCIP branches on far tighter.
        ours, theirs = self._chance.implied(self._used, ceiling), self._utility.implied(self._rises, ceiling)
        pairs = [(({column: 1.0}, False), row) for column in self._used for row in theirs]
        pairs += [(row, ({rise: 1.0}, False)) for rise in self._rises for row in ours]
        if len(ours) * len(theirs) <= _MOST_PAIRS:
            pairs += [(one, other) for one in ours for other in theirs if not one[1] and not other[1]]
        for (one, is_equal), (other, is_also_equal) in pairs:
            total = mathopt.fast_sum(a * b * terms[i, j] for i, a in one.items() for j, b in other.items() if a and b)
            model.add_linear_constraint(expr=total, lb=0, ub=0 if is_equal or is_also_equal else np.inf)

        model.minimize(worst)
        parameters = mathopt.SolveParameters(
            time_limit=datetime.timedelta(seconds=max(seconds, 0)), absolute_gap_tolerance=_GAP
        )
        parameters.solution_limit = 1 if first_only else None
        parameters.gscip.real_params["numerics/feastol"] = 1e-7
        parameters.gscip.bool_params["misc/catchctrlc"] = False
        # Given an interrupter, MathOpt has SCIP print errors of its own on every solve.
        result = self._control.abandonable(lambda: mathopt.solve(model, mathopt.SolverType.GSCIP, params=parameters))
        if result.termination.reason == mathopt.TerminationReason.INFEASIBLE:
            return Search(np.inf, None)
        floor = max(min(float(result.termination.objective_bounds.dual_bound), ceiling, 1e20), floor)
        if not result.has_primal_feasible_solution():
            return Search(floor, None)
        return Search(floor, (np.array(result.variable_values(p)), np.array(result.variable_values(u))))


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
