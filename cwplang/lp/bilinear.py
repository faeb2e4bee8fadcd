"""The one program that is not linear: the least `max(L(π), L(u))` with a decision best under π and u together.

It is held in floats. The caller checks each point that is found.
"""

from collections.abc import Sequence

import numpy as np

from cwplang.control import Control
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Constraints
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Glop, Guess, settings
from cwplang.lp.matrix import Line, Matrix
from cwplang.model.rational import Floats

SECONDS = 30
_STEPS = 12
_PENALTY = 1e3

Points = tuple[Floats, Floats]


class Side:
    """The distributions of one kind: a cone, normalised."""

    def __init__(self, cone: Cone, constraints: Constraints) -> None:
        self.cone, self.constraints, self.width = cone, constraints, constraints.matrix.width
        active = constraints.is_active.nonzero()[0]
        self.lines = constraints.matrix.block(active, np.arange(self.width))
        self.lower = np.nan_to_num(constraints.float_targets[active])
        self.upper = np.where(constraints.is_equality[active], self.lower, np.inf)
        self.ceilings = np.where(constraints.allowed, np.inf, 0)
        (self.loss,) = Matrix([cone.loss], self.width).block(np.arange(1), np.arange(self.width))


class Bilinear:
    """Requires `Σ u[rises[r]] · (lead[r]·π) >= 0` for each lead."""

    def __init__(
        self, chance: Side, utility: Side, leads: Sequence[Sequence[LinearForm]], rises: Sequence[int], control: Control
    ) -> None:
        self.chance, self.utility, self.rises, self._control = chance, utility, list(rises), control
        blocks = [Matrix(lead, chance.width).block(np.arange(len(rises)), np.arange(chance.width)) for lead in leads]
        self.used = sorted({column for block in blocks for positions, _ in block for column in positions})
        self.leads = np.zeros((len(leads), len(rises), len(self.used)))
        for lead, block in zip(self.leads, blocks):
            for row, (positions, values) in zip(lead, block):
                row[np.searchsorted(self.used, positions)] = values

    def polish(self, points: Points, lead: float) -> Points:
        """Newton's method, by linear programs: each step makes the products linear around the last point.

        The decision is to be ahead by `lead`, so that it stays ahead when the point is made exact.
        """
        chance, utility = self.chance, self.utility
        # NaN stands for a number too small for a float.
        points = np.nan_to_num(points[0]), np.nan_to_num(points[1])
        shift, worst = chance.width, chance.width + utility.width

        def moved(line: Line, by: int) -> Line:
            return [position + by for position in line[0]], line[1]

        fixed = [*chance.lines, *(moved(line, shift) for line in utility.lines)]
        fixed += [
            ([*at, worst], [*(-share for share in shares), 1.0])
            for at, shares in (chance.loss, moved(utility.loss, shift))
        ]
        free = np.full(len(self.leads) + 2, np.inf)
        cost = np.concatenate([np.zeros(worst), [1, _PENALTY]])
        columns = [*self.used, *(rise + shift for rise in self.rises), worst + 1]
        for _ in range(_STEPS):
            p, u = points[0][self.used], points[1][self.rises]
            by_chance, by_utility = u @ self.leads, self.leads @ p
            lines = [(columns, [*a.tolist(), *b.tolist(), 1.0]) for a, b in zip(by_chance, by_utility)]
            step = Glop([*fixed, *lines], len(cost), settings(0), self._control).solve(
                np.concatenate(
                    [chance.lower, utility.lower, [0, 0], by_utility @ u + lead * self.leads.any(axis=(1, 2))]
                ),
                np.concatenate([chance.upper, utility.upper, free]),
                np.concatenate([chance.ceilings, utility.ceilings, free[:2]]),
                cost,
            )
            if not isinstance(step, Guess):
                break
            points = step.point[:shift], step.point[shift:worst]
            if np.abs(points[1][self.rises] - u).max() < 1e-12:
                break
        return points
