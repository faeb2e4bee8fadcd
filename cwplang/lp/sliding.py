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
from cwplang.lp.matrix import Matrix, Product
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

        # After the layout's columns come one for each exposure, and then s. After the bets come the equations.
        columns, self._s = np.arange(self.width), self.width + len(exposures)
        lines = self._bets.block(np.arange(len(kinds)), columns)
        equations = self._structure.block(np.arange(self._structure.height), columns)
        for kind, (positions, values) in enumerate(self._exposures.block(np.arange(len(exposures)), columns)):
            equations.append(([*positions, self.width + kind], [*values, -1.0]))
        self._equations = len(equations) + 1
        self._lines, self._control = [*lines, *equations, ([0], [1.0])], cone.control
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
        moved = ((slides != self._slides) & (self._kinds > 0)).nonzero()[0]
        for kind in np.unique(self._kinds[moved]).tolist():
            bets = moved[self._kinds[moved] == kind]
            self._glop.set_column(self.width + kind, (bets.tolist(), slides[bets].tolist()), None)
        self._slides = slides

    def harden(self, bets: Indices) -> None:
        """From now on these bets must be met, whatever s is."""
        self._weights[bets] = 0
        self._glop.set_column(self._s, (bets.tolist(), [0.0] * len(bets)), None)

    def book(self) -> Book | None:
        """The optimum, or None if GLOP finds none that passes the checks."""
        for attempt in range(ATTEMPTS):
            if book := self._checked_book():
                return book
            self._load((attempt + 1) % ATTEMPTS)
        return None

    def _load(self, attempt: int) -> None:
        self._glop = Glop(self._lines, self._s + 1, settings(attempt, is_tall=True), self._control)
        self._glop.set_column(self._s, (list(range(len(self._kinds))), self._weights.tolist()), None)
        slides, self._slides = self._slides, np.zeros(len(self._kinds))
        self.slide(slides)

    def _checked_book(self) -> Book | None:
        if not (guess := self._solve(self._s, np.inf)):
            return None
        point, count = np.maximum(guess.point[: self.width], 0) * self.allowed, len(self._kinds)
        stakes = np.maximum(guess.prices[:count], 0) * self.is_on
        # GLOP's tolerance is absolute, and so may hide that an uneven bet is lost.
        value, size = self.gains(point)
        margins = value + self._slides * self.exposed(point) + self._weights * (guess.point[self._s] + _LEAST_S)
        if not (margins >= -tolerances.ACCURACY * size)[self.is_uneven & self.is_on].all():
            return None
        by_kind = np.asarray(np.bincount(self._kinds, stakes * self._slides, self._exposures.height), float)
        parts = [
            self._bets.transposed_times(stakes),
            self._exposures.transposed_times(by_kind),
            self._structure.transposed_times(guess.prices[count : count + self._structure.height]),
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

    def _solve(self, column: int, ceiling: float) -> Guess | None:
        """Minimises one column. The column for s holds how far s is above its least."""
        targets = -self._weights * _LEAST_S - np.where(self._kinds == 0, self._slides, 0)
        targets -= np.where(self._weights == 0, tolerances.RESIDUAL, 0)
        equal = np.zeros(self._equations)
        equal[-1] = 1
        lower = np.concatenate([np.where(self.is_on, targets, -np.inf), equal])
        upper = np.concatenate([np.full(len(targets), np.inf), equal])
        ceilings, cost = np.full(self._s + 1, np.inf), np.zeros(self._s + 1)
        ceilings[: self.width][~self.allowed], ceilings[self._s], cost[column] = 0, ceiling, 1
        found = self._glop.solve(lower, upper, ceilings, cost)
        return found if isinstance(found, Guess) else None
