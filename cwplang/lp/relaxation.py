"""Finds a float optimum while showing GLOP only the rows and columns that matter."""

import os
from typing import NamedTuple

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.glop import SETTINGS, Failure, Glop, Guess
from cwplang.lp.matrix import Product
from cwplang.lp.problem import Problem, Sense
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_PATIENCE = int(os.environ.get("PAT", 8))
"""A lazy row gives up its place after so many solves in which it did not bind."""
_FEWEST_ADDED = int(os.environ.get("ADD", 30))


class Basis(NamedTuple):
    columns: list[int]
    """The basic columns."""
    rows: list[int]
    """The rows held tight."""


class Relaxation:
    def __init__(self, problem: Problem, control: Control, start: "Relaxation | None" = None) -> None:
        """Begins with the rows and columns that `start`, a program that begins with the same ones, found useful."""
        self._problem, self._control = problem, control
        rows, columns = ~problem.lazy_rows, ~problem.lazy_columns
        if start:
            rows[start.rows[start.rows < len(rows)]] = True
            columns[start.columns[start.columns < len(columns)]] = True
        self.rows: Indices = rows.nonzero()[0]
        self.columns: Indices = columns.nonzero()[0]
        self._last_bound = np.zeros(len(rows), np.int64)
        self._clock = 0
        self._glop: Glop | None = None

    def solve(self, cost: Product, targets: Floats, *, attempts: int = len(SETTINGS)) -> Guess | None:
        """An optimum of the whole problem according to floats, or None if GLOP finds none."""
        self._clock += 1
        for attempt in range(attempts):
            if attempt or not self._glop:
                self._load(SETTINGS[attempt])
            outcome = self._extend_until_optimal(cost, targets)
            if outcome is Failure.INFEASIBLE and self._bring_in_feasible_columns(targets):
                self._load(SETTINGS[attempt])
                outcome = self._extend_until_optimal(cost, targets)
            if isinstance(outcome, Guess):
                return outcome
            if outcome is Failure.INFEASIBLE:
                break
        return None

    def load(self, rows: list[int]) -> None:
        wanted = np.zeros(self._problem.matrix.height, bool)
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

    def least_infeasible_basis(self, targets: Floats) -> Basis:
        """Where to start proving that there is no solution, or finding one that floats could not."""
        found = self._solve_elastic(targets)
        basis = self.basis() if found else Basis([], [])
        self._glop = None
        return basis

    def _load(self, settings: str) -> None:
        self._glop = Glop(
            self._problem.matrix.block(self.rows, self.columns), len(self.columns), settings, self._control
        )

    def _bounds(self, targets: Floats) -> tuple[Floats, Floats, Floats]:
        senses, targets = self._problem.senses[self.rows], _tame(targets[self.rows])
        return (
            np.where(senses == Sense.OFF, -np.inf, targets),
            np.where(senses == Sense.EQUAL, targets, np.inf),
            np.where(self._problem.allowed[self.columns], np.inf, 0.0),
        )

    def _extend_until_optimal(self, cost: Product, targets: Floats) -> Guess | Failure:
        assert self._glop
        problem = self._problem
        self._add_rows(self._outside(problem.senses == Sense.EQUAL))
        while True:
            outcome = self._glop.solve(*self._bounds(targets), _tame(cost.value[self.columns]))
            if isinstance(outcome, Failure):
                return outcome
            guess = self._widened(outcome)
            self._last_bound[guess.prices != 0] = self._clock
            if len(broken := self._broken_rows(guess.point, targets)):
                self._add_rows(broken)
            elif len(cheap := self._cheap_columns(guess.prices, cost)):
                self._add_columns(cheap)
            else:
                return guess

    def _widened(self, guess: Guess) -> Guess:
        point, prices = np.zeros(self._problem.matrix.width), np.zeros(self._problem.matrix.height)
        point[self.columns], prices[self.rows] = guess.point[: len(self.columns)], guess.prices
        return Guess(point, prices)

    def _outside(self, rows: Mask) -> Indices:
        rows[self.rows] = False
        return rows.nonzero()[0]

    def _broken_rows(self, point: Floats, targets: Floats) -> Indices:
        if len(self.rows) == len(targets):
            return self.rows[:0]
        value, size = self._problem.matrix.times(point)
        shortfall = targets - value
        broken = self._outside((shortfall > tolerances.RESIDUAL * size) & (self._problem.senses != Sense.OFF))
        return _worst(broken, shortfall[broken] / (size[broken] + np.abs(targets[broken])), len(self.columns) // 2)

    def _cheap_columns(self, prices: Floats, cost: Product) -> Indices:
        if len(self.columns) == len(cost.value):
            return self.columns[:0]
        value, size = self._problem.matrix.transposed_times(prices)
        gain = value - cost.value
        is_cheap = (gain > tolerances.RESIDUAL * (size + cost.size)) & self._problem.allowed
        is_cheap[self.columns] = False
        cheap = is_cheap.nonzero()[0]
        return _worst(cheap, gain[cheap], len(self.rows) // 2)

    def _add_rows(self, rows: Indices) -> None:
        if not len(rows):
            return
        assert self._glop
        problem, loaded = self._problem, self.rows
        idle = self._clock - self._last_bound[loaded]
        stale = (problem.lazy_rows[loaded] & (idle > _PATIENCE) & (problem.senses[loaded] != Sense.EQUAL)).nonzero()[0]
        stale = stale[np.argsort(-idle[stale], kind="stable")[: len(rows)]]
        self.rows = np.concatenate([loaded, rows[len(stale) :]])
        self.rows[stale] = rows[: len(stale)]
        self._last_bound[rows] = self._clock
        slots = [*stale.tolist(), *range(len(loaded), len(self.rows))]
        for slot, line in zip(slots, problem.matrix.block(rows, self.columns)):
            self._glop.set_row(slot, line)

    def _add_columns(self, columns: Indices) -> None:
        assert self._glop
        for slot, line in enumerate(self._problem.matrix.block(self.rows, columns, by_column=True), len(self.columns)):
            self._glop.set_column(slot, line)
        self.columns = np.concatenate([self.columns, columns])

    def _bring_in_feasible_columns(self, targets: Floats) -> bool:
        """The loaded columns can't meet the rows. Whether there were others that help."""
        before = len(self.columns)
        if before < self._problem.matrix.width:
            free = Product(*np.zeros((2, self._problem.matrix.width)))
            while (guess := self._solve_elastic(targets)) and len(cheap := self._cheap_columns(guess.prices, free)):
                self.columns = np.concatenate([self.columns, cheap])
            self._glop = None
        return len(self.columns) > before

    def _solve_elastic(self, targets: Floats) -> Guess | None:
        """Minimises the sum of the amounts by which the loaded rows are missed."""
        lines = self._problem.matrix.block(self.rows, self.columns)
        width, extra = len(self.columns), 2 * len(lines)
        for slot, (positions, values) in enumerate(lines):
            positions += [width + 2 * slot, width + 2 * slot + 1]
            values += [1.0, -1.0]
        self._glop = Glop(lines, width + extra, SETTINGS[0], self._control)
        lower, upper, ceilings = self._bounds(targets)
        cost = np.concatenate([np.zeros(width), np.ones(extra)])
        outcome = self._glop.solve(lower, upper, np.concatenate([ceilings, np.full(extra, np.inf)]), cost)
        return self._widened(outcome) if isinstance(outcome, Guess) else None


def _worst(indices: Indices, badness: Floats, count: int) -> Indices:
    count = max(count, _FEWEST_ADDED)
    return indices if len(indices) <= count else indices[np.argpartition(-badness, count)[:count]]


def _tame(values: Floats) -> Floats:
    """Numbers that GLOP accepts. Where this changes one, the float check fails and the exact finish takes over."""
    return np.where(np.abs(values) < 1e29, values, 0.0)
