"""The rounds of an even repair that floats can prove, on one warm program. A large group can have hundreds.

Each round's Dutch book gives its threshold, with an estimate of the error. The bounds that it stakes are then met with
equality, and any other bound whose term those equations pin down is settled at once. A round that leaves
any doubt is left to the exact search.
"""

import math

import numpy as np

from cwplang.engine.clash import Clash, exposure
from cwplang.engine.drift import Drift
from cwplang.engine.threshold import Trials
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.cone import Cone
from cwplang.lp.form import LinearForm
from cwplang.lp.sliding import Book, SlidingProgram
from cwplang.lp.span import Span
from cwplang.model.easing import Easings
from cwplang.model.rational import ZERO, Floats, approximate, from_float
from cwplang.model.table import ALWAYS, Mask

_ACCURACY = 1e-9
"""Of each threshold, relative to it. A bound is tested with so much to spare, or ten times its round's error."""
_FEWEST_BOUNDS, _FEWEST_INTERVALS = 16, 60
"""A smaller group is as quick without floats."""
_MOST_CELLS = 3000
"""Of a model whose columns GLOP is otherwise shown a few at a time."""
_MOST_STEPS = 30
_WORK_PER_BOUND = 2500
"""So much of `Glop.work` takes about as long as each bound does in an exact test."""
_ROUNDING = 4 * tolerances.ROUNDING
_NOISE, _CLEAR = 1e-13, 1e-6
"""A share of a book, or of a bet's size, is nothing below the first and beyond doubt above the second."""


class Descent:
    @staticmethod
    def of(trials: Trials, clash: Clash) -> "Descent | None":
        """None if the group is too small to gain, or too wide."""
        group = trials.group
        if len(group.bounds) < (_FEWEST_INTERVALS if group.intervals else _FEWEST_BOUNDS):
            return None
        cone = clash.layer.cone if clash.layer and clash.layer.is_first else Cone(group, (), trials.control)
        is_too_wide = cone.width > _MOST_CELLS and any(clique.is_wide for clique in cone.layout.cliques)
        return None if is_too_wide else Descent(trials, cone)

    def __init__(self, trials: Trials, cone: Cone) -> None:
        self._trials, easings = trials, trials.easings
        self._bounds = bounds = [bet.bound for bet in cone.bets]
        self._easings = Easings([easings.get(bound) for bound in bounds])
        self._factors = approximate([bet.factor for bet in cone.bets])
        self._is_free = np.array([bound in easings for bound in bounds])
        self._amounts = np.zeros(len(bounds))
        self._hairs = np.zeros(len(bounds))
        """What each fixed bet is given to spare. Its amount is only as accurate as the threshold of its round."""
        self._drift = Drift(len(bounds))

        exposures: dict[object, LinearForm] = {ALWAYS.key: cone.mass(ALWAYS)}
        keys = [ALWAYS.key if b not in easings else b if b.comparison else b.given.key for b in bounds]
        exposures |= {key: exposure(cone, bound) for key, bound in zip(keys, bounds) if key not in exposures}
        position = {key: at for at, key in enumerate(exposures)}
        self._kinds = np.array([position[key] for key in keys])
        self._is_exposed = {0: True}
        self._program = SlidingProgram(cone, list(exposures.values()), self._kinds, self._slopes(0.0))
        self._factors /= self._program.slide_units
        self._span = Span(self._program.width) if self._program.width <= Span.WIDEST else None
        if self._span:
            for equation in self._program.equations():
                self._span.add(equation)
        self._t = self._hair = 0.0

    def descend(self) -> None:
        """Takes in the rounds that the trials have made, and makes as many more as it can."""
        amounts = np.array([float(self._trials.amounts.get(bound, ZERO)) for bound in self._bounds])
        fixed = (self._is_free & (amounts > 0)).nonzero()[0]
        with np.errstate(all="ignore"):
            self._fix(fixed, amounts[fixed])
            work = self._program.work
            while self._advance():
                self._trials.budget.charge((self._program.work - work) / _WORK_PER_BOUND)
                self._trials.budget.end_round(self.fewest_broken, is_exact=False)
                work = self._program.work
        for bound, t, hair in zip(self._bounds, self._amounts.tolist(), self._hairs.tolist()):
            if t and bound in self._trials.easings:
                self._trials.fix(bound, from_float(t), from_float(hair))

    def fewest_broken(self) -> int:
        """Roughly how few of the free bounds would have to give. It takes as long as a cold solve."""
        return self._program.fewest_broken(self._slides(0.0))

    def _advance(self) -> bool:
        """Makes one more round. False if there is none, or floats can't be trusted with it."""
        if not self._is_free.any() or not (found := self._threshold()):
            return False
        book, t, error = found
        shares = book.stakes * self._program.gains(book.point).size
        shares = np.maximum(shares / shares.sum(), book.stakes / book.stakes.sum())
        staked = (shares > _NOISE).nonzero()[0]
        giving = staked[self._slopes(t)[staked] > 0]
        is_clear = shares[staked].min() >= _CLEAR and not self._program.is_uneven[staked].any()
        if not is_clear or np.abs(error).sum() > _ACCURACY * t or not all(map(self._always_exposed, giving)):
            return False
        self._drift.add_round(error, giving, self._slopes(t)[giving])
        self._t, self._hair = t, max(_ACCURACY * t, 10 * np.abs(error).sum())
        self._fix(giving, t)
        self._program.allowed[book.barred] = False
        if self._span:
            self._add_equations(self._span, staked, book.barred)
            self._settle_pinned(self._span, book.point)
        return True

    def _add_equations(self, span: Span, staked: Indices, barred: Indices) -> None:
        program = self._program
        sizes = program.gains(np.ones(program.width)).size
        # A book may stake hundreds of bets that earlier rounds have made equations.
        staked = staked[~self._is_pinned(span, self._slides(self._t))[staked]]
        for equation, size in zip(program.rows(staked), sizes[staked]):
            span.add(equation, size / program.width)
        for column in barred.tolist():
            span.add(np.eye(1, program.width, column)[0])

    def _slopes(self, t: float) -> Floats:
        """How fast each free bet slides."""
        return np.where(self._is_free, self._factors * self._easings.slopes(t), 0.0)

    def _slides(self, t: float) -> Floats:
        return self._factors * self._easings.reliefs(np.where(self._is_free, t, self._amounts))

    def _threshold(self) -> tuple[Book, float, Floats] | None:
        """A book that breaks even where it is the worst, with that t and its `Drift`. Each book says where to look next."""
        t, program = self._t, self._program
        for _ in range(_MOST_STEPS):
            program.slide(self._slides(t))
            if not (book := program.book()):
                return None
            staked = book.stakes.nonzero()[0]
            gains, stakes = program.gains(book.point), book.stakes[staked]
            pulls = stakes * program.exposed(book.point)[staked]
            free, slides = self._is_free[staked], self._slides(0.0)[staked]
            loss = -float(stakes @ gains.value[staked] + pulls @ slides)
            root = self._easings.among(staked[free]).root((pulls * self._factors[staked])[free], loss, t)
            slope = pulls @ self._slopes(root)[staked]
            doubts = np.append(-self._drift.weighted(staked, pulls), _ROUNDING * (stakes @ gains.size[staked]))
            if root == math.inf or not (root or t) or (root and not slope):
                return None
            if root and abs(root - t) <= 10 * np.abs(doubts).sum() / slope + tolerances.RESIDUAL * t:
                return book, root, doubts / slope
            t = root
        return None

    def _always_exposed(self, bet: int) -> bool:
        if not self._is_exposed.get(kind := int(self._kinds[bet])):
            self._is_exposed[kind] = self._program.is_always_exposed(kind)
        return self._is_exposed[kind]

    def _fix(self, bets: Indices, amounts: float | Floats) -> None:
        self._amounts[bets], self._hairs[bets], self._is_free[bets] = amounts, self._hair, False
        self._program.harden(bets)
        self._program.slide(self._slides(self._t))

    def _is_pinned(self, span: Span, slides: Floats, sizes: Floats | float = 0.0) -> Mask:
        """Which bets, slid so far, follow from the equations. `sizes` are of any further terms that went into the slides."""
        value, size = self._program.gains(probe := span.probe)
        return np.asarray(np.abs(value + slides * self._program.exposed(probe)) <= 100 * _NOISE * (size + sizes))

    def _settle_pinned(self, span: Span, near: Floats) -> None:
        """Takes out the free bets whose terms the face pins down, and revises those that it breaks."""
        program, point = self._program, span.projected(near)
        gains, exposed = program.gains(point), program.exposed(point)
        is_open = self._is_free & program.is_on & ~program.is_uneven & (exposed > _CLEAR)
        needed = -gains.value / np.where(is_open, exposed, 1)
        pinned = (is_open & self._is_pinned(span, needed, gains.size)).nonzero()[0]
        pinned = pinned[
            [self._is_exposed.get(int(self._kinds[bet])) is not False and self._always_exposed(bet) for bet in pinned]
        ]
        # One that is only just met or broken is left as it is, for the exact search to decide.
        broken = pinned[-gains.value[pinned] > 10 * _ACCURACY * gains.size[pinned]]
        amounts = np.minimum(self._easings.among(broken).amounts(needed[broken] / self._factors[broken]), self._t)
        program.is_on[pinned] = False
        self._fix(broken, amounts)
