"""Finds a float optimum while showing GLOP only the rows and columns that matter."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.folding import Fixed, FoldedGlop
from cwplang.lp.glop import ATTEMPTS, DUAL, Failure, Glop, Guess, settings
from cwplang.lp.matrix import Line, Product
from cwplang.lp.presolve import PresolvedGlop
from cwplang.lp.transposed import TransposedGlop
from cwplang.lp.verify import costs_nothing, tidied
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

ENTRIES_PER_UNIT = 50
"""A product with so many entries of a matrix is one unit of work."""
_PATIENCE = 2
"""A lazy row gives up its place after so many solves in which it did not bind."""
_COLUMN_PATIENCE = 3
"""A lazy column does so after so many rounds of pricing in which it was 0."""
_TIDY_EVERY = 16
_ROWS_ADDED = 15
_COLUMNS_ADDED = 30


class Basis(NamedTuple):
    columns: list[int]
    """The basic columns."""
    rows: list[int]
    """The rows held tight."""


class Aim(NamedTuple):
    """Each row's target, and by how much a solution may miss it."""

    targets: Floats
    allowance: Floats

    @staticmethod
    def of(targets: Floats, allowance: Floats | None = None) -> "Aim":
        return Aim(targets, np.zeros(len(targets)) if allowance is None else allowance)

    def bounds(self, constraints: Constraints, rows: Indices, columns: Indices) -> tuple[Floats, Floats, Floats]:
        """For GLOP: the least and the greatest value of these rows, and the greatest of these columns."""
        targets, allowance = tame(self.targets[rows]), self.allowance[rows]
        return (
            np.where(constraints.is_active[rows], targets - allowance, -np.inf),
            np.where(constraints.is_equality[rows], targets + allowance, np.inf),
            np.where(constraints.allowed[columns], np.inf, 0.0),
        )


class Relaxation:
    is_scaled = False
    can_be_scaled = True
    _ceiling = np.inf
    """The most that GLOP may make any column."""
    _folded_settings = DUAL

    def __init__(self, constraints: Constraints, control: Control, start: "Relaxation | None" = None) -> None:
        """Begins with the rows and columns that `start`, a program that begins with the same ones, found useful."""
        self._constraints, self._control = constraints, control
        rows, columns = ~constraints.lazy_rows, ~constraints.lazy_columns
        if start:
            rows[start.rows[start.rows < len(rows)]] = True
            columns[start.columns[start.columns < len(columns)]] = True
        self.rows: Indices = rows.nonzero()[0]
        self.columns: Indices = columns.nonzero()[0]
        self._last_bound = np.zeros(len(rows), np.int64)
        self._last_used = np.zeros(len(columns), np.int32)
        self._clock = self._round = self._first_round = 0
        self._glop: Glop | FoldedGlop | TransposedGlop | None = None
        self.work: int = start.work if start else 0
        """Of its solves that found an optimum, and of those before it. See `Glop.work`."""
        self._has_short_cut = True
        """Until there proves to be none, or it first can't answer."""
        self._may_transpose = not self.is_scaled
        """Until the dual first can't answer."""
        self.units: Floats = np.broadcast_to(1.0, len(columns))
        """What GLOP counts each column in."""

    def solve(
        self, cost: Product, targets: Floats, allowance: Floats | None = None, *, attempts: int = ATTEMPTS
    ) -> Guess | None:
        """An optimum of the whole program in floats, which may miss each row by `allowance`. None if GLOP finds none."""
        aim = Aim.of(targets, allowance)
        self._clock += 1
        self._first_round = self._round
        if self._clock % _TIDY_EVERY == 0:
            self._drop_idle_rows()
        if self._has_short_cut:
            if isinstance(outcome := self._without_loss(cost, aim), Guess):
                return outcome
            if outcome is Failure.INFEASIBLE:
                return None
            self._has_short_cut, self._glop = False, None
        for attempt in range(attempts):
            if attempt or not self._glop:
                self._load(attempt)
            outcome = self._extend_until_optimal(cost, aim)
            if outcome is Failure.OTHER and isinstance(self._glop, TransposedGlop):
                self._may_transpose = False
                self._load(attempt)
                outcome = self._extend_until_optimal(cost, aim)
            if outcome is Failure.INFEASIBLE and self._bring_in_feasible_columns(aim):
                self._load(attempt)
                outcome = self._extend_until_optimal(cost, aim)
            if isinstance(outcome, Guess):
                return outcome
            if outcome is Failure.INFEASIBLE:
                break
        return None

    def without_noise(self, guess: Guess) -> Guess:
        """One of its guesses, less the entries that may be only GLOP's rounding."""
        return tidied(self._constraints, guess, tolerances.NOISE)

    def warm_up(self, cost: Product) -> None:
        """Leaves GLOP at this optimum, if there is one."""
        self.solve(cost, self._constraints.float_targets, attempts=1)

    def load(self, rows: list[int]) -> None:
        wanted = np.zeros(self._constraints.matrix.height, bool)
        wanted[rows] = True
        self._last_bound[rows] = self._clock
        if self._glop:
            self._add_rows(self._outside(wanted))
        else:
            self.rows = np.concatenate([self.rows, self._outside(wanted)])

    def basis(self) -> Basis:
        """The basis of the optimum just found."""
        assert self._glop
        columns, rows = self._glop.basis()
        return Basis(self.columns[columns[: len(self.columns)]].tolist(), self.rows[~rows].tolist())

    def least_infeasible(self, targets: Floats) -> tuple[Floats, Basis]:
        """The point that misses the rows least. Its basis is where to start proving that there is no solution."""
        self._has_short_cut = False
        found = self._solve_elastic(Aim.of(targets))
        basis = self.basis() if found else Basis([], [])
        self._glop = None
        return found.point if found else np.zeros(self._constraints.matrix.width), basis

    def _without_loss(self, cost: Product, aim: Aim) -> Guess | Failure:
        """Solves by a short cut, which needs the losses at 0. If nothing else has a cost, any such point is optimal."""
        constraints, glop = self._constraints, self._glop
        is_loss = not cost.size[: constraints.masses].any() and (cost.value == cost.size).all()
        is_zero = ~constraints.allowed | (is_loss & (cost.size > 0))
        if not (isinstance(glop, FoldedGlop | PresolvedGlop) and glop.still_suits(is_zero)):
            self.rows = np.sort(self.rows)
            if fixed := Fixed.if_worth_folding(constraints, is_zero):
                self._glop = FoldedGlop(constraints, self.rows, fixed, self._folded_settings, self._control)
            elif PresolvedGlop.suits(constraints, is_zero):
                self._glop = PresolvedGlop(constraints, self.rows, is_zero, self._control)
            else:
                return Failure.OTHER
        outcome = self._extend_until_optimal(Product.zeros(len(is_zero)) if is_loss else cost, aim)
        if isinstance(outcome, Failure) and (is_zero & constraints.allowed).any():
            return Failure.OTHER
        if outcome is Failure.OTHER and glop is self._glop and isinstance(glop, FoldedGlop):
            # It may be only the last basis that is at fault.
            self._glop = None
            return self._without_loss(cost, aim)
        return outcome

    def _load(self, attempt: int) -> None:
        matrix = self._constraints.matrix
        if self._may_transpose and TransposedGlop.suits(self._constraints, self.rows):
            self._glop = TransposedGlop(matrix, self.rows, self._control)
        else:
            lines = matrix.block(self.rows, self.columns)
            self._glop = Glop(lines, len(self.columns), self._settings(attempt), self._control)

    def _settings(self, attempt: int) -> str:
        matrix = self._constraints.matrix
        return settings(attempt, is_tall=matrix.height > 2.5 * matrix.width, is_uneven=bool(matrix.is_uneven.any()))

    def _extend_until_optimal(self, cost: Product, aim: Aim) -> Guess | Failure:
        assert self._glop
        constraints = self._constraints
        self._add_rows(self._outside(constraints.is_equality.copy()))
        rounds = 0
        while True:
            rounds += 1
            lower, upper, ceilings = aim.bounds(constraints, self.rows, self.columns)
            outcome = self._glop.solve(lower, upper, ceilings.clip(max=self._ceiling), tame(cost.value[self.columns]))
            if isinstance(outcome, Failure):
                return outcome
            self.work += self._glop.work + constraints.matrix.entries // ENTRIES_PER_UNIT
            guess = self._widened(outcome)
            self._last_bound[guess.prices != 0] = self._clock
            if len(broken := self._broken_rows(guess.point, aim, rounds)):
                self._add_rows(broken)
            elif costs_nothing(cost, guess.point):
                return guess
            elif len(cheap := self._cheap_columns(guess.prices, cost)):
                self._last_used[guess.point != 0] = self._round = self._round + 1
                self._add_columns(cheap)
            else:
                return guess

    def _widened(self, guess: Guess) -> Guess:
        point, prices = np.zeros(self._constraints.matrix.width), np.zeros(self._constraints.matrix.height)
        point[self.columns], prices[self.rows] = guess.point[: len(self.columns)], guess.prices
        return Guess(point, prices)

    def _outside(self, rows: Mask) -> Indices:
        rows[self.rows] = False
        return rows.nonzero()[0]

    def _broken_rows(self, point: Floats, aim: Aim, rounds: int) -> Indices:
        targets, allowance = aim
        if len(self.rows) == len(targets):
            return self.rows[:0]
        value, size = self._constraints.matrix.times_near(point, targets)
        shortfall = targets - value - allowance
        broken = self._outside((shortfall > tolerances.RESIDUAL * size) & self._constraints.is_active)
        # A few at a time is quickest once the solver is warm; a long solve takes more each round.
        count = max(_ROWS_ADDED, len(self.columns) // 16) << min(max(rounds - 2, 0), 10)
        badness = shortfall[broken] / (size[broken] + np.abs(targets[broken]))
        return broken if len(broken) <= count else broken[np.argpartition(-badness, count)[:count]]

    def _cheap_columns(self, prices: Floats, cost: Product) -> Indices:
        if len(self.columns) == len(cost.value):
            return self.columns[:0]
        value, size = self._constraints.matrix.transposed_times(prices)
        gain, noise = value - cost.value, tolerances.NOISE * np.abs(prices).max()
        gain[~((gain > tolerances.RESIDUAL * (size + cost.size) + noise) & self._constraints.allowed)] = 0
        gain[self.columns] = 0
        # The very cheapest columns are near twins. The cheapest of each stretch differ in their leading variables.
        count = max(len(self.rows) // 2, _COLUMNS_ADDED)
        stretch = -(-len(gain) // count)
        padded = np.concatenate([gain, np.zeros(count * stretch - len(gain))])
        best = padded.reshape(count, stretch).argmax(axis=1) + np.arange(count) * stretch
        return np.asarray(best[padded[best] > 0])

    def _idle(self, solves: int) -> Mask:
        """Which of the loaded rows are lazy, and have not bound for more than so many solves."""
        rows, constraints = self.rows, self._constraints
        return np.asarray(
            constraints.lazy_rows[rows]
            & ~constraints.is_equality[rows]
            & (self._clock - self._last_bound[rows] > solves)
        )

    def _drop_idle_rows(self) -> None:
        """GLOP can't delete a row. Starting again loses its basis, which is worth it once most rows are idle."""
        is_idle = self._idle(_TIDY_EVERY // 2)
        if 2 * np.count_nonzero(is_idle) > len(is_idle):
            self.rows, self._glop = self.rows[~is_idle], None

    def _add_rows(self, rows: Indices) -> None:
        if not len(rows):
            return
        assert self._glop
        constraints, loaded = self._constraints, self.rows
        # A few idle rows cost less than the extra rounds that would bring them back.
        stale = self._idle(_PATIENCE).nonzero()[0]
        stale = stale if np.count_nonzero(constraints.lazy_rows[loaded]) > len(self.columns) // 8 else stale[:0]
        stale = stale[np.argsort(self._last_bound[loaded[stale]], kind="stable")[: len(rows)]]
        self.rows = np.concatenate([loaded, rows[len(stale) :]])
        self.rows[stale] = rows[: len(stale)]
        self._last_bound[rows] = self._clock
        slots = [*stale.tolist(), *range(len(loaded), len(self.rows))]
        for slot, line in zip(slots, constraints.matrix.block(rows, self.columns)):
            self._glop.set_row(slot, line)

    def _add_columns(self, columns: Indices) -> None:
        assert isinstance(self._glop, Glop)
        matrix, loaded = self._constraints.matrix, self.columns
        idle = self._round - self._last_used[loaded]
        # Patience grows with the rounds of one solve, so that in the end nothing is dropped and it can't cycle.
        patience = _COLUMN_PATIENCE + (self._round - self._first_round) // 10
        stale = (self._constraints.lazy_columns[loaded] & (idle > patience)).nonzero()[0]
        stale = stale[np.argsort(-idle[stale], kind="stable")[: len(columns)]]
        self.columns = np.concatenate([loaded, columns[len(stale) :]])
        self.columns[stale] = columns[: len(stale)]
        self._last_used[columns] = self._round
        lines = matrix.block(self.rows, np.concatenate([columns, loaded[stale]]), by_column=True)
        slots = [*stale.tolist(), *range(len(loaded), len(self.columns))]
        for slot, line, before in zip_longest(slots, lines[: len(columns)], lines[len(columns) :]):
            self._glop.set_column(slot, line, before)

    def _bring_in_feasible_columns(self, aim: Aim) -> bool:
        """The loaded columns can't meet the rows. Whether there were others that help."""
        before = len(self.columns)
        if before < self._constraints.matrix.width:
            free = Product.zeros(self._constraints.matrix.width)
            while (guess := self._solve_elastic(aim)) and len(cheap := self._cheap_columns(guess.prices, free)):
                self.columns = np.concatenate([self.columns, cheap])
            self._glop = None
        return len(self.columns) > before

    def _solve_elastic(self, aim: Aim) -> Guess | None:
        lines = self._constraints.matrix.block(self.rows, self.columns)
        self._glop, guess = solve_elastic(lines, *aim.bounds(self._constraints, self.rows, self.columns), self._control)
        return guess and self._widened(guess)


def solve_elastic(
    lines: list[Line], lower: Floats, upper: Floats, ceilings: Floats, control: Control
) -> tuple[Glop, Guess | None]:
    """Minimises the sum of the amounts by which some rows are missed. Those amounts are further columns."""
    width, extra = len(ceilings), 2 * len(lines)
    stretched = [
        ([*positions, width + 2 * slot, width + 2 * slot + 1], [*values, 1.0, -1.0])
        for slot, (positions, values) in enumerate(lines)
    ]
    glop = Glop(stretched, width + extra, settings(0), control)
    cost = np.concatenate([np.zeros(width), np.ones(extra)])
    outcome = glop.solve(lower, upper, np.concatenate([ceilings, np.full(extra, np.inf)]), cost)
    return glop, outcome if isinstance(outcome, Guess) else None


def tame(values: Floats) -> Floats:
    """Numbers that GLOP accepts. Where this changes one, the float check fails and the exact finish takes over."""
    return np.where(np.abs(values) < 1e29, values, 0.0)
