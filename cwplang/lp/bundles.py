"""Finds a float optimum of a program with thousands of twins, where the simplex method would take a pivot for each.

Twins that are made to share one value are a *bundle*, and take one column and one set of rows. The prices of that small
program show which members of a bundle would rather part. When none would, its optimum is one of the whole program.
(This is the method of Bienstock and Zuckerberg.)
"""

from typing import NamedTuple

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import ATTEMPTS, Failure, Glop, Guess, settings
from cwplang.lp.matrix import Line, Product, lines_of
from cwplang.lp.relaxation import Aim, Basis, Relaxation, solve_elastic, tame
from cwplang.lp.twins import OwnRows, Twins
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_LEAST_SHRINKING = 6
"""Bundles are used if they make a program so many times smaller."""
_RUNS = 16
"""A bundle that no row holds in place is cut into so many."""
_MOST_ROUNDS = 200


def relaxation_of(constraints: Constraints, control: Control, start: Relaxation | None) -> Relaxation:
    """The kind of relaxation that suits a program."""
    if OwnRows.are_worth_finding(constraints.matrix):
        own = OwnRows(constraints.matrix)
        others = np.count_nonzero(~own.mask & ~constraints.lazy_rows)
        kinds = own.twins(constraints, constraints.float_targets).kinds.max()
        if (kinds + others) * _LEAST_SHRINKING <= constraints.matrix.width:
            return BundledRelaxation(constraints, control, start, own)
    return Relaxation(constraints, control, start)


class _Round(NamedTuple):
    """The optimum for one way of bundling, spread over the whole program. The arrays have a place for each column."""

    bundles: Indices
    guess: Guess
    is_feasible: bool
    """If not, the point is the one that misses the rows least, and the prices are for that aim."""
    basis: Basis
    """Too many columns for its rows, as long as some bundle of several members is held nowhere."""
    reduced: Floats
    """The cost at the prices of all but the column's own rows."""
    is_restless: Mask
    """Whether it would gain by leaving its bundle."""
    is_loose: Mask
    """Whether its bundle is held nowhere, or at two limits of which neither would do for all the members."""

    def split(self, among: Mask) -> Indices:
        """Finer bundles. Those that have a member `among` these are cut into runs if loose, and else lose those members."""
        bundles, parts = self.bundles, among.astype(np.int64)
        loose = (self.is_loose & (np.bincount(bundles, among) > 0)[bundles]).nonzero()[0]
        loose = loose[np.lexsort((self.reduced[loose], bundles[loose]))]
        own = bundles[loose]
        parts[loose] = (np.arange(len(own)) - own.searchsorted(own)) * _RUNS // np.bincount(bundles)[own]
        numbers = bundles * _RUNS + parts
        return np.asarray((np.bincount(numbers) > 0).cumsum()[numbers] - 1)


class _Task(NamedTuple):
    twins: Twins
    cost: Product
    aim: Aim


class BundledRelaxation(Relaxation):
    """Where bundles fail, it solves the program as any other relaxation does."""

    can_be_scaled = False

    def __init__(self, constraints: Constraints, control: Control, start: Relaxation | None, own: OwnRows) -> None:
        super().__init__(constraints, control, start)
        self._own = own
        self._last: tuple[_Task, _Round] | None = None

    def solve(
        self, cost: Product, targets: Floats, allowance: Floats | None = None, *, attempts: int = ATTEMPTS
    ) -> Guess | None:
        if found := self._refined(cost, Aim.of(targets, allowance)):
            return found.guess if found.is_feasible else None
        return super().solve(cost, targets, allowance, attempts=attempts)

    def warm_up(self, cost: Product) -> None:
        """Each solve starts afresh."""

    def basis(self) -> Basis:
        """Keeps whatever is held where it is, and splits the loose bundles until each has one member."""
        if not self._last:
            return super().basis()
        task, found = self._last
        while (finer := found.split(found.is_loose | found.is_restless)).max() > found.bundles.max():
            closer = self._round_with(task, finer, found.basis)
            # At a tie, the same point may have a basis that is optimal only because the rest was kept from moving.
            if not closer or closer.is_restless.any():
                closer = self._round_with(task, finer)
            if not closer:
                break
            found = closer
        return found.basis

    def least_infeasible(self, targets: Floats) -> tuple[Floats, Basis]:
        found = self._refined(Product.zeros(len(self.columns)), Aim.of(targets))
        return (found.guess.point, self.basis()) if found else super().least_infeasible(targets)

    def _refined(self, cost: Product, aim: Aim) -> _Round | None:
        """The round in which no bundle has to be split. None if GLOP fails, or there are too many rounds."""
        task, self._last = _Task(self._own.twins(self._constraints, *aim), cost, aim), None
        bundles = task.twins.kinds
        self.load(self._outside(self._constraints.is_equality.copy()).tolist())
        for _ in range(_MOST_ROUNDS):
            if not (found := self._round_with(task, bundles)):
                break
            if (bundles := found.split(found.is_restless)).max() == found.bundles.max():
                self._last = task, found
                return found
        return None

    def _round_with(self, task: _Task, bundles: Indices, kept: Basis | None = None) -> _Round | None:
        """One round, with as many of the lazy rows as it takes. None if GLOP fails, or little is left of the bundling."""
        while bundles.max() * _LEAST_SHRINKING <= 3 * len(bundles):
            shared = self.rows[~self._own.mask[self.rows] & self._constraints.is_active[self.rows]]
            found = _Bundled(self._constraints, task, bundles, shared).solve(self._control, kept)
            if not (found and found.is_feasible and len(broken := self._broken_rows(found.guess.point, task.aim, 0))):
                return found
            self.load(broken.tolist())
        return None


class _Bundled:
    """The small program. A column is the sum of a bundle's members, and each of its own rows is the sum of theirs."""

    def __init__(self, constraints: Constraints, task: _Task, bundles: Indices, shared: Indices) -> None:
        """`shared` are the rows to keep that are no column's own."""
        self._constraints, self._task, self._bundles, self._shared = constraints, task, bundles, shared
        self._sizes = np.bincount(bundles)
        self._leaders = np.zeros_like(self._sizes)
        """A member of each bundle, whose own rows stand for all."""
        self._leaders[bundles] = np.arange(len(bundles))
        self._own = (task.twins.rows[self._leaders] >= 0).nonzero()
        """The bundle of each row after the shared ones, and the row's position among that bundle's own."""
        self._rows = np.concatenate([shared, task.twins.rows[self._leaders][self._own]])
        self._weights: Floats = np.concatenate([np.ones(len(shared)), self._sizes[self._own[0]]])

    def solve(self, control: Control, kept: Basis | None) -> _Round | None:
        """What a `kept` basis holds tight, or at 0, stays so."""
        lines, cost = self._lines(), self._task.cost
        lower, upper, ceilings = self._task.aim.bounds(self._constraints, self._rows, self._leaders)
        if kept:
            upper = np.where(np.isin(self._rows, kept.rows), lower, upper)
            ceilings = np.where(np.isin(self._leaders, kept.columns), ceilings, 0.0)
        bounds = lower * self._weights, upper * self._weights, ceilings
        for attempt in range(ATTEMPTS):
            glop = Glop(lines, len(ceilings), settings(attempt, is_uneven=True), control)
            outcome = glop.solve(*bounds, np.bincount(self._bundles, tame(cost.value)) / self._sizes)
            # Where sharp bounds imply another row, GLOP may end on a singular basis.
            if isinstance(outcome, Guess) and sum(map(np.count_nonzero, glop.basis())) == len(lines):
                return self._spread(glop, outcome, cost, is_feasible=True)
            if outcome is Failure.INFEASIBLE:
                glop, nearest = solve_elastic(lines, *bounds, control)
                if nearest and nearest.point[len(ceilings) :].sum() > tolerances.RESIDUAL * nearest.point.sum():
                    return self._spread(glop, nearest, Product.zeros(len(cost.value)), is_feasible=False)
        return None

    def _lines(self) -> list[Line]:
        height, width = len(self._rows), len(self._sizes)
        down, columns, values = self._constraints.matrix.entries_in(self._rows)
        cells = np.bincount(down * width + self._bundles[columns], np.nan_to_num(values), height * width)
        # A column that must be 0 is left empty, since it could otherwise take a place in the basis.
        cells.reshape(height, width)[:, ~self._constraints.allowed[self._leaders]] = 0
        down, across = np.divmod(filled := cells.nonzero()[0], width)
        return lines_of(down, across, cells[filled] * self._weights[down] / self._sizes[across], height)

    def _spread(self, glop: Glop, small: Guess, cost: Product, *, is_feasible: bool) -> _Round:
        """Every member is held by the limit that pulls hardest on its bundle. Any other limits hold the leader alone.

        A column's limits are its own rows, and then 0.
        """
        constraints, twins, bundles, leaders = self._constraints, self._task.twins, self._bundles, self._leaders
        is_basic, is_slack = glop.basis()
        is_basic, count, at_zero = is_basic[: len(leaders)], len(self._shared), twins.rows.shape[1]
        prices, is_tight = np.zeros(constraints.matrix.height), np.zeros(constraints.matrix.height, bool)
        prices[self._shared] = small.prices[:count]
        paid, size = constraints.matrix.transposed_times(prices)
        reduced, noise = cost.value - paid, tolerances.NOISE * (10 * (cost.size + size) + np.abs(small.prices).max())
        prices[self._rows] = small.prices * self._weights

        pulls, holds = np.zeros((len(leaders), at_zero + 1)), np.zeros((len(leaders), at_zero + 1), bool)
        pulls[self._own] = prices[self._rows[count:]] * twins.coefficients[leaders][self._own]
        holds[self._own], holds[:, at_zero] = ~is_slack[count:], ~is_basic
        pulls[:, at_zero] = ~is_basic * (np.bincount(bundles, reduced) - pulls.sum(axis=1))
        # An equation can bear any price, even if it follows from the other rows and so is not in the basis.
        strengths, is_equation = np.where(holds, np.abs(pulls), -1), constraints.is_equality[self._rows[count:]]
        strengths[self._own] = np.where(is_equation, np.inf, strengths[self._own])
        hardest = np.where(strengths.max(axis=1) >= 0, strengths.argmax(axis=1), -1)
        limits, unmet = hardest[bundles], reduced.copy()
        unmet[leaders] -= np.where(np.arange(at_zero + 1) == hardest[:, None], 0, pulls).sum(axis=1)

        gains = np.where(limits == at_zero, -unmet * constraints.allowed, np.abs(unmet))
        held = ((limits >= 0) & (limits < at_zero)).nonzero()[0]
        rows, coefficients = twins.rows[held, limits[held]], twins.coefficients[held, limits[held]]
        prices[rows], is_tight[rows] = unmet[held] / coefficients, True
        gains[held] = -unmet[held] * np.sign(coefficients) * ~constraints.is_equality[rows]
        is_restless, is_free = (gains > noise) & twins.is_limited, limits != at_zero
        is_free[leaders], is_tight[self._rows] = is_basic, ~is_slack
        is_loose = (hardest < 0) | ((holds.sum(axis=1) > 1) & is_restless[leaders])
        point = (small.point[: len(leaders)] / self._sizes)[bundles]
        if is_feasible and not is_restless.any():
            # GLOP's rounding is relative to the largest numbers, and a member's own may be far smaller.
            point[held] -= (constraints.matrix.times(point).value - self._task.aim.targets)[rows] / coefficients
        basis = Basis(is_free.nonzero()[0].tolist(), is_tight.nonzero()[0].tolist())
        return _Round(bundles, Guess(point, prices), is_feasible, basis, reduced, is_restless, is_loose[bundles])
