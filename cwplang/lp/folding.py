"""Showing GLOP fewer rows where there is no loss.

With the losses at 0 and the total mass at 1, a bound on one state is a limit on its column, and the two bounds of an
interval are the limits of one row. The dual simplex passes from one limit to the other without a pivot, and each solve
starts from the last one's basis.
"""

from typing import NamedTuple

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import Failure, Glop, Guess, Standing
from cwplang.lp.matrix import Line, lines_of
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_FEWEST_LIMITS = 24
_STATES_PER_LIMIT = 2


class Fixed(NamedTuple):
    """The columns that can have only one value."""

    is_zero: Mask
    rows: Indices
    """The equations on one column alone, which fix `columns`."""
    columns: Indices

    @staticmethod
    def if_worth_folding(constraints: Constraints, is_zero: Mask) -> "Fixed | None":
        """None unless, with them fixed, the states have many rows that are no more than limits."""
        matrix, is_eager = constraints.matrix, ~constraints.lazy_rows
        fewest = max(_FEWEST_LIMITS, constraints.masses // _STATES_PER_LIMIT)
        if matrix.height < fewest or matrix.has_wide_part or constraints.lazy_columns.any():
            return None
        if matrix.is_uneven.any():
            return None  # The limits of a rare state would be lost in GLOP's tolerance.
        rows = (constraints.is_equality & (matrix.lengths == 1) & is_eager).nonzero()[0]
        _, columns, values = matrix.entries_in(rows)
        usable = (~is_zero[columns] & (np.abs(values) > 0)).nonzero()[0]
        firsts = usable[np.unique(columns[usable], return_index=True)[1]]
        fixed = Fixed(is_zero, rows[firsts], columns[firsts])
        down, across, _ = matrix.entries_in(is_eager.nonzero()[0])
        return fixed if np.count_nonzero(np.bincount(down[fixed.is_free[across]]) == 1) >= fewest else None

    @property
    def is_free(self) -> Mask:
        is_free = ~self.is_zero
        is_free[self.columns] = False
        return is_free


class _Folds(NamedTuple):
    """Each row is a multiple of its *host*, plus some of the fixed columns. The hosts are GLOP's columns, then its rows."""

    hosts: Indices
    factors: Floats
    constants: Floats
    """Each row's entries in `Fixed.columns`, where they are not its host's."""
    lines: list[Line]
    """The hosts that are rows."""

    @staticmethod
    def of(constraints: Constraints, rows: Indices, fixed: Fixed) -> "_Folds":
        """A lazy row may be overwritten, so it is its own host."""
        width, is_lazy = constraints.matrix.width, constraints.lazy_rows[rows]
        down, across, values = constraints.matrix.entries_in(rows)
        is_kept = fixed.is_free[across] | (is_lazy | np.isin(rows, fixed.rows))[down]
        values, constants = np.nan_to_num(values), np.zeros((len(rows), len(fixed.columns)))
        is_constant = ~is_kept & ~fixed.is_zero[across]
        constants[down[is_constant], fixed.columns.searchsorted(across[is_constant])] = values[is_constant]
        down, across, values = (each[is_kept & (values != 0)] for each in (down, across, values))

        filled, firsts, lengths = np.unique(down, return_index=True, return_counts=True)
        hosts, factors = np.full(len(rows), -1), np.ones(len(rows))
        factors[filled] = np.maximum.reduceat(np.abs(values), firsts) * np.sign(values[firsts])
        hosts[filled[lengths == 1]] = across[firsts[lengths == 1]]
        hosts[is_lazy], factors[is_lazy] = -1, 1.0

        others, is_theirs = (hosts < 0).nonzero()[0], hosts[down] < 0
        down, across, values = down[is_theirs], across[is_theirs], values[is_theirs]
        lines = lines_of(others.searchsorted(down), across, values / factors[down], len(others))
        distinct: dict[object, tuple[int, Line]] = {}
        for slot, line in zip(others.tolist(), lines):
            key = slot if is_lazy[slot] else (*line[0], *line[1])
            hosts[slot] = distinct.setdefault(key, (width + len(distinct), line))[0]
        return _Folds(hosts, factors, constants, [line for _, line in distinct.values()])


class FoldedGlop:
    """Takes and gives the program's rows, as a `Glop` does. It has every column."""

    def __init__(
        self, constraints: Constraints, rows: Indices, fixed: Fixed, parameters: str, control: Control
    ) -> None:
        """`rows` are in order."""
        self._constraints, self._fixed, self._fixing = constraints, fixed, rows.searchsorted(fixed.rows)
        self._hosts, self._factors, self._constants, lines = _Folds.of(constraints, rows, fixed)
        self._width = width = constraints.matrix.width
        self._count, self._glop = width + len(lines), Glop(lines, width, parameters, control)
        self._asked: object = None
        self._limits: list[list[Floats]] = []
        """They follow from the limits last asked for, which a run of costs leaves alone."""
        self._holders = np.zeros((2, 0), np.int64)
        """For each host, the row that gives its lower limit and the one that gives its upper; or -1."""
        self._pulls = np.zeros(0)
        """Each host's reduced cost or price: above 0 at its lower limit, and below at its upper."""

    @property
    def work(self) -> int:
        return self._glop.work

    def still_suits(self, is_zero: Mask) -> bool:
        return bool((is_zero == self._fixed.is_zero).all() and self._constraints.is_equality[self._fixed.rows].all())

    def set_row(self, slot: int, line: Line) -> None:
        """Overwrites a lazy row, or adds one if `slot` is the next."""
        if slot == len(self._hosts):
            self._hosts, self._factors = np.append(self._hosts, self._count), np.append(self._factors, 1.0)
            self._count += 1
        self._glop.set_row(int(self._hosts[slot]) - self._width, line)

    def solve(self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats) -> Guess | Failure:
        width, factors, fixing = self._width, self._factors, self._fixing
        if (asked := (lower.tobytes(), upper.tobytes(), ceilings.tobytes())) != self._asked:
            self._asked, self._limits = asked, self._tightest(lower, upper, ceilings)
        if not self._limits:
            return Failure.INFEASIBLE
        (floors, lower_rows), (ceilings, upper_rows) = self._limits
        if not len(self._pulls) and not cost.any():
            # With all costs tied, a cold solve takes a pivot for each column that moves.
            untied = np.where(np.arange(width) < self._constraints.masses, np.sin(np.arange(width)) ** 2, 0.0)
            self._glop.solve(lower_rows, upper_rows, ceilings, untied, floors)
        if isinstance(outcome := self._glop.solve(lower_rows, upper_rows, ceilings, cost, floors), Failure):
            return outcome

        self._pulls = pulls = np.concatenate([self._glop.reduced_costs(), outcome.prices])
        holders = self._holding(pulls < 0)
        prices, held = np.zeros(len(lower)), holders[holders >= 0]
        prices[held] = pulls[holders >= 0] / factors[held]
        prices[fixing] -= prices[: len(self._constants)] @ self._constants / factors[fixing]
        return Guess(outcome.point, prices)

    def basis(self) -> tuple[Mask, Mask]:
        """Which columns and which rows' slacks are basic. A column at the limit of a row is basic, and that row is tight."""
        standings = np.concatenate(self._glop.standings())
        is_upper = (standings == Standing.UPPER) | ((standings == Standing.FIXED) & (self._pulls < 0))
        holders = np.where(standings == Standing.BASIC, -1, self._holding(is_upper))
        is_slack = np.ones(len(self._hosts), bool)
        is_slack[holders[holders >= 0]] = False
        return ((standings == Standing.BASIC) | (holders >= 0))[: self._width], is_slack

    def _tightest(self, lower: Floats, upper: Floats, ceilings: Floats) -> list[list[Floats]]:
        """The lower and the upper limits of the columns and of the rows, or none if they cross. Notes their holders."""
        ends = np.array([lower, upper])
        ends[:, : len(self._constants)] -= self._constants @ (lower[self._fixing] / self._factors[self._fixing])
        ends = np.where(self._factors > 0, ends, ends[::-1]) / self._factors
        limits = np.full((2, self._count), [[-np.inf], [np.inf]])
        limits[0, : self._width], limits[1, : self._width] = 0.0, np.where(self._fixed.is_zero, 0.0, ceilings)
        np.maximum.at(limits[0], self._hosts, ends[0])
        np.minimum.at(limits[1], self._hosts, ends[1])
        sides, slots = ((ends == limits[:, self._hosts]) & np.isfinite(ends)).nonzero()
        self._holders = np.full(limits.shape, -1)
        self._holders[sides, self._hosts[slots]] = slots
        # Rounding can cross the two limits of a sharp judgment.
        if (limits[0] - limits[1] > tolerances.NOISE * np.abs(limits[0])).any():
            return []
        return [[side[: self._width], side[self._width :]] for side in (limits[0], limits.max(axis=0))]

    def _holding(self, is_upper: Mask) -> Indices:
        return np.asarray(np.where(is_upper, self._holders[1], self._holders[0]))
