"""Showing GLOP the dual of a program that has far more rows than columns.

A basis has a place for each row, and GLOP's work on each pivot and each start grows with it. The dual has a row for each of
the program's columns, and its prices are the program's point.
"""

import numpy as np

from cwplang.control import Control
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import DUAL, Failure, Glop, Guess
from cwplang.lp.matrix import Line, Matrix
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_FEWEST_ROWS = 100
_ROWS_PER_COLUMN = 1.5
_FEW_EQUATIONS, _COLUMNS_PER_EQUATION = 16, 20


class TransposedGlop:
    """Takes and gives the program's rows, as a `Glop` does. It has every column."""

    def __init__(self, matrix: Matrix, rows: Indices, control: Control) -> None:
        columns = np.arange(matrix.width)
        self._glop = Glop(matrix.block(rows, columns, by_column=True), len(rows), DUAL, control)
        self._positions = [positions for positions, _ in matrix.block(rows, columns)]

    @staticmethod
    def suits(constraints: Constraints, rows: Indices) -> bool:
        """Not with rare events, whose masses would be tiny prices; nor with the many equations of a chain, which are slower."""
        matrix = constraints.matrix
        return bool(
            len(rows) >= max(_ROWS_PER_COLUMN * matrix.width, _FEWEST_ROWS)
            and np.count_nonzero(constraints.is_equality) <= _FEW_EQUATIONS + matrix.width // _COLUMNS_PER_EQUATION
            and not constraints.lazy_columns.any()
            and not matrix.is_uneven.any()
        )

    @property
    def work(self) -> int:
        return self._glop.work

    def set_row(self, slot: int, line: Line) -> None:
        """Overwrites a row, or adds one if `slot` is the next."""
        gone = list(set(self._positions[slot]).difference(line[0])) if slot < len(self._positions) else []
        self._glop.set_column(slot, (line[0] + gone, line[1] + [0.0] * len(gone)), None)
        self._positions[slot : slot + 1] = [line[0]]

    def solve(self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats) -> Guess | Failure:
        """Each row must be an equation, or have no upper limit. Each ceiling must be 0 or none."""
        is_on, is_equation = lower > -np.inf, upper < np.inf
        if (lower != upper)[is_equation].any():
            return Failure.OTHER
        outcome = self._glop.solve(
            np.full(len(cost), -np.inf),
            np.where(ceilings > 0, cost, np.inf),
            np.where(is_on, np.inf, 0.0),
            np.where(is_on, -lower, 0.0),
            np.where(is_equation, -np.inf, 0.0),
        )
        if isinstance(outcome, Failure):
            return Failure.INFEASIBLE if outcome is Failure.UNBOUNDED else Failure.OTHER
        return Guess(-outcome.prices, outcome.point)

    def basis(self) -> tuple[Mask, Mask]:
        """Which columns and which rows' slacks are basic: those whose partners in the dual are not."""
        prices, reduced_costs = self._glop.basis()
        return ~reduced_costs, ~prices
