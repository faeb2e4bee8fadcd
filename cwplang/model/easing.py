"""Easing a bound by t: dividing its odds by exp(t / confidence).

Every kind of bound eases by one formula. What it still asks for is `span / (1 + u)`, where u, its bet's best gain over its
worst loss, is `start + rate * expm1(t / confidence - delay)`.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from cwplang.model.bound import Bound
from cwplang.model.irrational import exp
from cwplang.model.rational import ONE, ZERO, Floats, clamped, from_float, magnitude
from cwplang.model.real import midpoint

FOREVER = fmpq(10**6)
"""Stands for an infinite t, as does anything more. No confidence is above 1, so no finite one comes near it."""

_LARGEST_EXPONENT = 690
"""`t / confidence` counts for no more than this, which keeps its exponential within the floats."""
_FLOAT_DIGITS = 15
_DELAY = fmpq(1, 10)
"""A bound that can gain nothing, such as `P(a) <= 0`, holds out until `t / confidence` is this, so rounding never moves it."""
_RATE_AFTER_DELAY = fmpq(1, 100)
_STILL = 0.0, 0.0, 1.0, 1.0, 0.0
_FAR = 100.0
"""An exponent past which floats see no further relief."""
_MOST_STEPS = 200
_SETTLED = 1e-14


class Easing:
    """How one judgment's bound gives way."""

    def __init__(self, bound: Bound, least: fmpq, greatest: fmpq) -> None:
        """`least`, which must be below 0, and `greatest` are the extremes of the bound's X."""
        assert bound.confidence
        self.bound, self.least, self.confidence, self._delay = bound, least, bound.confidence, ZERO
        if bound.comparison:
            self._span, self._start, self._rate = ONE, ZERO, ONE
        elif greatest > 0:
            self._span, self._start, self._rate = greatest - least, greatest / -least, greatest / -least
        else:
            self._span, self._start, self._rate, self._delay = -least, ZERO, _RATE_AFTER_DELAY, _DELAY
        self.floats = tuple(map(clamped, (self._span, self._start, self._rate, self.confidence, self._delay)))

    def exponent(self, t: fmpq) -> fmpq:
        return min(max(t / self.confidence - self._delay, ZERO), fmpq(_LARGEST_EXPONENT))

    @property
    def last_t(self) -> fmpq:
        """The t past which no finite easing moves it further."""
        return (self._delay + _LARGEST_EXPONENT) * self.confidence

    def by(self, t: fmpq, digits: int, digits_of_change: int) -> Bound:
        """The bound eased by t. Its number is rounded, keeping so many digits of its odds and of how far it has moved."""
        if not (exponent := self.exponent(t)):
            return self.bound
        growth = midpoint(exp(exponent)) - ONE if digits > _FLOAT_DIGITS else from_float(math.expm1(clamped(exponent)))
        asked = self._span / (ONE + self._start)
        left = ZERO if t >= FOREVER else self._span / (ONE + self._start + self._rate * growth)
        number = left if self.bound.comparison else self.bound.number - self.bound.side.sign * (asked - left)
        if left:
            last = min(magnitude(min(left, self._span - left)) - digits, magnitude(asked - left) - digits_of_change)
            unit = fmpq(10) ** (last + 1)
            number = round(number / unit) * unit
        return self.bound.discounted(number) if self.bound.comparison else self.bound.moved(number)

    def relief_from(self, t: fmpq) -> Callable[[float], tuple[float, float]]:
        """For a further easing, in floats: how much less it then asks for than at t, and the slope of that."""
        span, start, rate, confidence, _ = self.floats
        offset = float(min(t / self.confidence - self._delay, fmpq(_LARGEST_EXPONENT)))
        before = max(offset, 0.0)
        near = 1 + start + rate * math.expm1(before)

        def relief(more: float) -> tuple[float, float]:
            after = min(max(unclipped := offset + more / confidence, 0.0), _LARGEST_EXPONENT)
            is_moving = 0 <= unclipped < _LARGEST_EXPONENT
            step = more / confidence if is_moving and before else after - before
            far = 1 + start + rate * math.expm1(after)
            growth = rate * math.exp(after) / far if far < math.inf else 1.0
            return span / near * growth * -math.expm1(-step), span / far * growth / confidence * is_moving

        return relief


class Easings:
    """The easings of many bounds at once, in floats. A bound that has none never moves."""

    def __init__(self, easings: Sequence[Easing | None] | Floats) -> None:
        self._table = (
            np.array([each.floats if each else _STILL for each in easings])
            if isinstance(easings, Sequence)
            else easings
        )
        self._span, self._start, self._rate, self._confidence, self._delay = self._table.T

    def among(self, positions: NDArray[np.int64]) -> "Easings":
        return Easings(self._table[positions])

    def reliefs(self, t: float | Floats) -> Floats:
        """How much less each asks for than it did as stated."""
        growth = self._growth(t)
        return np.asarray(self._span / (1 + self._start) * (growth / (1 + self._start + growth)))

    def slopes(self, t: float) -> Floats:
        growth = self._growth(t)
        u, is_moving = 1 + self._start + growth, t >= self._delay * self._confidence
        return np.asarray(self._span / u * ((self._rate + growth) / u) / self._confidence * is_moving)

    def amounts(self, reliefs: Floats) -> Floats:
        """The t that gives each its relief. It is huge for all the relief that there is."""
        left = np.maximum(self._span / (1 + self._start) - reliefs, 1e-200)
        return np.asarray(self._confidence * (self._delay + np.log1p(reliefs * (1 + self._start) / left / self._rate)))

    def root(self, weights: Floats, total: float, near: float) -> float:
        """The t at which the weighted reliefs add up to a total: 0 if that is not above 0, and infinite if they never do."""
        if total <= 0 or not len(weights):
            return 0.0 if total <= 0 else math.inf
        high = float(self._confidence.max()) * _FAR
        if weights @ self.reliefs(high) < total:
            return math.inf
        return rising_root(
            lambda t: (float(weights @ self.reliefs(t)) - total, float(weights @ self.slopes(t))),
            0,
            high,
            min(near, high),
        )

    def _growth(self, t: float | Floats) -> Floats:
        return np.asarray(self._rate * np.expm1(np.clip(t / self._confidence - self._delay, 0, _FAR)))


def rising_root(
    function: Callable[[float], tuple[float, float]], low: float, high: float, x: float, resolution: float = 0
) -> float:
    """Where a rising function crosses 0, by Newton's method from x, kept within a bracket. The function gives its slope too.

    It is right to its last digits, or to within `resolution`.
    """
    for _ in range(_MOST_STEPS):
        value, slope = function(x)
        low, high = (x, high) if value < 0 else (low, x)
        step = -value / slope if slope else math.inf
        if min(abs(step), high - low) <= _SETTLED * x + resolution:
            return x + step if low <= x + step <= high else x
        x = x + step if low < x + step < high else (low + high) / 2
    return x
