"""The two ends of a goal's range, and whether a goal can reach 0."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cwplang.lp.constraints import Unverified
from cwplang.model.rational import Floats
from cwplang.search import bilinear
from cwplang.search.ascent import Ascent
from cwplang.search.branching import search
from cwplang.search.budget import Budget
from cwplang.search.circuit import ROUNDING
from cwplang.search.goal import Found, Goal, Outcome
from cwplang.search.region import Region

PRECISION = 2e-7
"""A bound is settled when a point comes within this share of it."""
_NEGLIGIBLE = 1e-100
_ROUNDING = 1e-12


class Extremes(NamedTuple):
    low: Outcome
    """Of the goal's opposite."""
    high: Outcome

    @property
    def proved(self) -> tuple[float, float]:
        return -self.low.ceiling + 0.0, self.high.ceiling + 0.0

    @property
    def reached(self) -> tuple[float, float]:
        return -self.low.best.value + 0.0, self.high.best.value + 0.0

    @property
    def is_settled(self) -> bool:
        return self.low.is_settled and self.high.is_settled

    def within(self, proved: tuple[float, float]) -> "Extremes":
        """With bounds that were proved in some other way."""

        def capped(end: Outcome, ceiling: float) -> Outcome:
            is_close = ceiling <= end.best.value + 2 * PRECISION * abs(end.best.value)
            return Outcome(end.best, min(end.ceiling, max(ceiling, end.best.value)), end.is_settled or is_close)

        return Extremes(capped(self.low, -proved[0]), capped(self.high, proved[1]))


def extremes(goal: Goal, region: Region, budget: Budget) -> Extremes:
    """For a goal with one formula."""
    starts = [(each, Ascent(each, region, budget).near(None)) for each in (goal.opposite, goal)]
    width = starts[0][1].value + starts[1][1].value
    return Extremes(*(greatest(each, region, start, width, part) for (each, start), part in budget.shared(starts)))


def greatest(
    goal: Goal, region: Region, start: Found, width: float, budget: Budget, floor: float = -1 / _NEGLIGIBLE
) -> Outcome:
    """The precision is a share of the value or, if that is 0 or the range is narrower, of the range's `width`.

    Nothing below `floor` is of interest.
    """

    def target(best: Found) -> float:
        if best.value == -np.inf:
            return floor
        sizes = [each for each in (abs(best.value), width) if best.noise < each < np.inf]
        return max(
            floor, best.value + max(PRECISION * min(sizes, default=0.0), best.noise, _ROUNDING * abs(best.value))
        )

    found = _by_blend_or_boxes(goal, region, start, target, budget)
    if found.ceiling < found.best.value - (target(found.best) - found.best.value):
        raise Unverified("a setting lies beyond the bound that was proved")
    ceiling = max(found.ceiling, found.best.value)
    # The last steps to a ceiling (less the target, over the divisor, plus the target) round to the nearest float. The
    # margin that the circuit's bounds carry need not cover that, since it is divided too.
    return found._replace(ceiling=ceiling * (1 + np.sign(ceiling) * 4 * ROUNDING))


def is_met(found: Found, *, strictly: bool = False) -> bool:
    """Whether a value is at least 0, or above it, as far as rounding can tell."""
    return found.value > _threshold(found, strictly)


def reaches_zero(goal: Goal, region: Region, start: Found, budget: Budget, *, strictly: bool = False) -> Outcome:
    """Ends with a point that `is_met`, or is settled if there is none, or else has run out of budget."""
    target = partial(_threshold, strictly=strictly)
    found = bilinear.search(goal, region, start, target, budget)
    if found and (found.is_settled or is_met(found.best, strictly=strictly) or budget.left <= 0):
        return found
    return _by_blend_or_boxes(goal, region, found.best if found else start, target, budget)


def local_best(goal: Goal, region: Region, guess: Floats | None, budget: Budget, *, is_rough: bool = False) -> Found:
    return Ascent(goal, region, budget, is_rough=is_rough).near(guess)


def _by_blend_or_boxes(
    goal: Goal, region: Region, start: Found, target: Callable[[Found], float], budget: Budget
) -> Outcome:
    """The least of some formulas is below any blend of them. One blend often proves a whole ridge that boxes never could."""
    ceiling, aim = np.inf, target(start)
    if goal.blend and start.weights is not None and start.value <= aim and (blend := goal.blend(start.weights)):
        own = Ascent(blend, region, budget).from_point(start.point)
        _, ceiling, is_settled = search(blend, region, own, lambda _: aim, budget.part(0.4))
        if is_settled:
            return Outcome(start, ceiling, True)
    found = search(goal, region, start, target, budget)
    return found._replace(ceiling=min(found.ceiling, ceiling))


def _threshold(found: Found, strictly: bool) -> float:
    return found.noise if strictly else -max(found.noise, _NEGLIGIBLE)
