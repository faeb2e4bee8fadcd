"""One warm program, in floats, for bets whose numbers slide: the least margin by which those still sliding can be met.

Bet i is `g·π + slide · exposure·π + weight · s >= 0`, and the program minimises s, which may be below 0.
With rare events it counts each column, bet and exposure in a unit of its own size, and so do its callers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.cone import Cone
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import ATTEMPTS, Glop, Guess, settings
from cwplang.lp.matrix import Line, Matrix, Product
from cwplang.lp.relaxation import ENTRIES_PER_UNIT
from cwplang.lp.units import in_units, likely_units
from cwplang.model.rational import ZERO, Floats
from cwplang.model.table import ALWAYS, Mask

_LEAST_S = -1.0


class Book(NamedTuple):
    """An optimum whose point and prices have both been checked."""

    point: Floats
    stakes: Floats
    """For each bet."""
    barred: Indices
    """The columns that must be 0 if the book is to break even."""


class SlidingProgram:
    def __init__(self, cone: Cone, exposures: Sequence[LinearForm], kinds: Indices, weights: Floats) -> None:
        """Each of the cone's bets has the exposure at its position in `kinds`. The first exposure is the total mass."""
        layout = cone.layout
        self.width, self._kinds = layout.width, kinds
        self._bets = Matrix([bet.form for bet in cone.bets], self.width)
        self._exposures = Matrix(exposures, self.width)
        self._structure = Matrix([row.form for row in layout.rows], self.width)
        self.slide_units = self._take_units(cone)
        """What each bet's slide is counted in."""
        self._weights = weights / self.slide_units
        self.is_uneven = self._bets.is_uneven
        """The bets whose lesser terms floats may lose, even so."""
        self.allowed: Mask = np.ones(self.width, bool)
        self.allowed[: len(layout.impossible)] = ~layout.impossible
        self.is_on: Mask = np.ones(len(kinds), bool)
        self._slides = np.zeros(len(kinds))

        self._shown = np.array([at for at, bet in enumerate(cone.bets) if not cone.rows[bet.row].is_lazy], int)
        """The bets that GLOP has. Each of the others joins them when a solution breaks it."""

        # After the layout's columns come one for each exposure, and then s. After the equations come the bets.
        columns, self._s = np.arange(self.width), self.width + len(exposures)
        equations = self._structure.block(np.arange(self._structure.height), columns)
        for kind, (positions, values) in enumerate(self._exposures.block(np.arange(len(exposures)), columns)):
            equations.append(([*positions, self.width + kind], [*values, -1.0]))
        self._equations, self._control = [*equations, ([0], [1.0])], cone.control
        self.work = 0
        """Of its solves so far. See `Glop.work`."""
        self._load(0)

    def _take_units(self, cone: Cone) -> Floats:
        """Rescales, if that brings the numbers in each bet closer together."""
        self._is_scaled = False
        if not any(each.has_wide_part for each in (self._bets, self._exposures, self._structure)):
            cone.cap(program := cone.program([cone.given(ALWAYS)]), ZERO)
            if (units := likely_units(program.constraints)) is not None:
                bets, sizes = in_units(self._bets, units := units[: self.width] / units[0])
                if np.log(bets.spreads).sum() < np.log(self._bets.spreads).sum():
                    self._bets, self._structure, self._is_scaled = bets, in_units(self._structure, units)[0], True
                    self._exposures, exposed = in_units(self._exposures, units)
                    return np.asarray(sizes / exposed[self._kinds])
        return np.ones(len(self._kinds))

    def equations(self) -> Floats:
        """Those that make the columns a distribution, whatever its mass."""
        return np.concatenate(
            [self._structure.dense(np.arange(self._structure.height)), np.eye(self.width)[~self.allowed]]
        )

    def rows(self, bets: Indices) -> Floats:
        """These bets' coefficients as they have slid."""
        return self._bets.dense(bets) + self._slides[bets, None] * self._exposures.dense(self._kinds[bets])

    def gains(self, point: Floats) -> Product:
        """Each bet's gain before any sliding."""
        return self._bets.times(point)

    def exposed(self, point: Floats) -> Floats:
        """Each bet's exposure."""
        return np.asarray(self._exposures.times(point).value[self._kinds])

    def slide(self, slides: Floats) -> None:
        places = ((slides != self._slides) & (self._kinds > 0))[self._shown].nonzero()[0]
        moved, self._slides = self._shown[places], slides
        self._glop.set_entries(len(self._equations) + places, self.width + self._kinds[moved], slides[moved])

    def harden(self, bets: Indices) -> None:
        """From now on these bets must be met, whatever s is."""
        self._weights[bets] = 0
        rows = len(self._equations) + np.isin(self._shown, bets).nonzero()[0]
        self._glop.set_entries(rows, np.full(len(rows), self._s), np.zeros(len(rows)))

    def book(self) -> Book | None:
        """The optimum, or None if GLOP finds none that passes the checks."""
        for attempt in range(ATTEMPTS):
            if book := self._checked_book():
                return book
            self._load((attempt + 1) % ATTEMPTS)
        return None

    def _load(self, attempt: int) -> None:
        lines = [*self._equations, *self._lines(self._shown)]
        self._glop = Glop(
            lines, self._s + 1, settings(attempt, is_tall=len(self._kinds) > 2.5 * self.width), self._control
        )

    def _lines(self, bets: Indices) -> list[Line]:
        """These bets' rows for GLOP. A slide of the total mass is left to the row's target."""
        lines = self._bets.block(bets, np.arange(self.width))
        for bet, (positions, values) in zip(bets.tolist(), lines):
            positions += self.width + self._kinds.item(bet), self._s
            values += self._slides.item(bet) if self._kinds[bet] else 0.0, self._weights.item(bet)
        return lines

    def _margins(self, point: Floats) -> Product:
        """By how much a point of GLOP's meets each bet."""
        masses = np.maximum(point[: self.width], 0) * self.allowed
        value, size = self.gains(masses)
        return Product(value + self._slides * self.exposed(masses) + self._weights * (point[self._s] + _LEAST_S), size)

    def _checked_book(self) -> Book | None:
        if not (guess := self._solve(self._s, np.inf)):
            return None
        point, stakes = np.maximum(guess.point[: self.width], 0) * self.allowed, np.zeros(len(self._kinds))
        stakes[self._shown] = np.maximum(guess.prices[len(self._equations) :], 0) * self.is_on[self._shown]
        # GLOP's tolerance is absolute, and so may hide that an uneven bet is lost.
        margins, size = self._margins(guess.point)
        if not (margins >= -tolerances.ACCURACY * size)[self.is_uneven & self.is_on].all():
            return None
        by_kind = np.asarray(np.bincount(self._kinds, stakes * self._slides, self._exposures.height), float)
        parts = [
            self._bets.transposed_times(stakes),
            self._exposures.transposed_times(by_kind),
            self._structure.transposed_times(guess.prices[: self._structure.height]),
        ]
        gains, sizes = sum(part.value for part in parts), sum(part.size for part in parts)
        # The book must gain the same, its value at the point, in every state that the point uses, and no more in any other.
        reduced, noise = -np.asarray(gains), tolerances.RESIDUAL * np.max(sizes)
        reduced[0] += np.asarray(gains) @ point
        if not (reduced[self.allowed] >= -noise).all() or not np.abs(reduced) @ point <= noise:
            return None
        return Book(point, stakes, (self.allowed & (reduced > tolerances.MARGIN * np.max(sizes))).nonzero()[0])

    def is_always_exposed(self, kind: int) -> bool:
        """Whether an exposure stays clear of 0 wherever all the bets are met."""
        guess = self._solve(self.width + kind, tolerances.ACCURACY - _LEAST_S)
        return guess is not None and guess.point[self.width + kind] > 100 * tolerances.MARGIN

    def fewest_broken(self, slides: Floats) -> int:
        """Roughly how few of the bets that still slide must be broken, if they go back to these slides. Nothing is checked."""
        before, self._slides = self._slides, slides
        lines, (lower, upper, ceilings) = self._lines(self._shown), self._limits(np.inf)
        self._slides, width = before, self._s + 1
        # In place of s, each bet has a column of its own, at which it is just met.
        for column, (positions, _) in enumerate(lines, width):
            positions[-1] = column
        floors = np.concatenate([np.zeros(width), np.full(len(lines), -_LEAST_S)])
        ceilings = np.concatenate([ceilings, np.full(len(lines), np.inf)])
        for attempt in range(ATTEMPTS):
            glop = Glop([*self._equations, *lines], len(floors), settings(attempt, is_tall=True), self._control)
            if isinstance(found := glop.solve(lower, upper, ceilings, np.sign(floors), floors), Guess):
                return int(np.count_nonzero((found.point - floors)[width:] > tolerances.MARGIN))
        return 0

    def _limits(self, ceiling: float) -> tuple[Floats, Floats, Floats]:
        """For GLOP: each row's least and greatest value, and each column's greatest. That of s is `ceiling`."""
        targets = -self._weights * _LEAST_S - np.where(self._kinds == 0, self._slides, 0)
        targets -= np.where(self._weights == 0, tolerances.RESIDUAL, 0)
        equal, ceilings = np.zeros(len(self._equations)), np.full(self._s + 1, np.inf)
        equal[-1], ceilings[: self.width][~self.allowed], ceilings[self._s] = 1, 0, ceiling
        lower = np.concatenate([equal, np.where(self.is_on, targets, -np.inf)[self._shown]])
        return lower, np.concatenate([equal, np.full(len(self._shown), np.inf)]), ceilings

    def _solve(self, column: int, ceiling: float) -> Guess | None:
        """Minimises one column. The column for s holds how far s is above its least."""
        while True:
            found = self._glop.solve(*self._limits(ceiling), np.eye(1, self._s + 1, column)[0])
            if not isinstance(found, Guess):
                return None
            self.work += self._glop.work + self._bets.entries // ENTRIES_PER_UNIT
            if not len(broken := self._worst_unseen(found.point)):
                return found
            for slot, line in enumerate(self._lines(broken), len(found.prices)):
                self._glop.set_row(slot, line)
            self._shown = np.concatenate([self._shown, broken])

    def _worst_unseen(self, point: Floats) -> Indices:
        """Some of the bets that GLOP has not been shown, and that its point breaks."""
        if len(self._shown) == len(self._kinds):
            return self._shown[:0]
        margins, size = self._margins(point)
        broken = np.setdiff1d((self.is_on & (margins < 0)).nonzero()[0], self._shown)
        return np.asarray(broken[np.argsort(margins[broken] / (size[broken] - margins[broken]))[: self.width // 2 + 1]])
