"""A short cut for a program with a bound of its own on each of thousands of states, when its rows don't fold.

Given a condition, the total mass is not fixed, and stands in each such row. GLOP's presolve still makes the solve many times
quicker than a cold one. But it leaves no basis to start the next from, so a long run of solves is better off without it.
"""

import numpy as np

from cwplang.control import Control
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import PRESOLVED, Failure, Glop, Guess
from cwplang.lp.twins import OwnRows
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_FEWEST_STATES = 800
_STATES_PER_SOLVE = 50
"""A cold solve costs about as much as one presolved solve for every so many states."""


class PresolvedGlop(Glop):
    """It holds some columns at 0."""

    def __init__(self, constraints: Constraints, rows: Indices, is_zero: Mask, control: Control) -> None:
        width = constraints.matrix.width
        super().__init__(constraints.matrix.block(rows, np.arange(width)), width, PRESOLVED, control)
        self._is_zero, self._solves_left = is_zero, constraints.masses / _STATES_PER_SOLVE

    @staticmethod
    def suits(constraints: Constraints, is_zero: Mask) -> bool:
        matrix = constraints.matrix
        return (
            constraints.masses >= _FEWEST_STATES
            and bool(is_zero[constraints.masses :].all())
            and not constraints.lazy_rows.any()
            and OwnRows.are_worth_finding(matrix)
            and int(OwnRows(matrix).mask.sum()) >= matrix.width
        )

    def still_suits(self, is_zero: Mask) -> bool:
        return bool((is_zero == self._is_zero).all())

    def solve(
        self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats, floors: Floats | None = None
    ) -> Guess | Failure:
        if self._solves_left <= 0:
            return Failure.OTHER
        self._solves_left -= 1
        outcome = super().solve(lower, upper, np.where(self._is_zero, 0.0, ceilings), cost, floors)
        return outcome if isinstance(outcome, Guess) else Failure.OTHER
