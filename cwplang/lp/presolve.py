"""A short cut for a program with a bound of its own on each of thousands of states.

With no loss, such a bound needs no row: GLOP's presolve makes it a limit on the column, and the solve is then many times
quicker than a cold one. But it leaves no basis to start the next from, so a long run of solves is better off without it.
"""

import numpy as np

from cwplang.control import Control
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import PRESOLVED, Glop, Guess
from cwplang.lp.twins import OwnRows
from cwplang.model.rational import Floats

_FEWEST_STATES = 800
_STATES_PER_SOLVE = 50
"""A cold solve costs about as much as one presolved solve for every so many states."""


class Presolver:
    """It holds every row and column of the program."""

    def __init__(self, constraints: Constraints, control: Control) -> None:
        self._constraints, self._control = constraints, control
        self.glop: Glop | None = None
        self._solves_left = constraints.masses / _STATES_PER_SOLVE

    @staticmethod
    def suits(constraints: Constraints) -> bool:
        matrix = constraints.matrix
        return (
            constraints.masses >= _FEWEST_STATES
            and not constraints.lazy_rows.any()
            and OwnRows.are_worth_finding(matrix)
            and int(OwnRows(matrix).mask.sum()) >= matrix.width
        )

    def solve(self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats) -> Guess | None:
        """An optimum, if one has nothing in the columns after the masses. None proves nothing.

        Those columns are the losses and a query's own. If they may be positive, they must be all that the cost counts.
        """
        if self._solves_left <= 0:
            return None
        self._solves_left -= 1
        matrix, masses = self._constraints.matrix, self._constraints.masses
        is_open = ceilings[masses:] > 0
        if is_open.any():
            if cost[:masses].any() or (cost[masses:][is_open] <= 0).any():
                return None
            ceilings, cost = np.where(np.arange(matrix.width) < masses, ceilings, 0.0), np.zeros(matrix.width)
        if not self.glop:
            lines = matrix.block(np.arange(matrix.height), np.arange(matrix.width))
            self.glop = Glop(lines, matrix.width, PRESOLVED, self._control)
        outcome = self.glop.solve(lower, upper, ceilings, cost)
        return outcome if isinstance(outcome, Guess) else None
