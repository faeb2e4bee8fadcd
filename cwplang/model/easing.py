"""Easing a bound by t: dividing its odds by exp(t / confidence).

Every kind of bound eases by one formula. What it still asks for is `span / (1 + u)`, where u, its bet's best gain over its
worst loss, is `start + rate * expm1(t / confidence - delay)`.
"""

import math

from flint import fmpq

from cwplang.model.bound import Bound
from cwplang.model.rational import ONE, ZERO, clamped, from_float, magnitude

LARGEST_EXPONENT = 690.0
"""`t / confidence` counts for no more than this, which keeps its exponential within the floats."""

_DELAY = 0.1
"""A bound that can gain nothing, such as `P(a) <= 0`, holds out until `t / confidence` is this, so rounding never moves it."""
_RATE_AFTER_DELAY = fmpq(1, 100)


class Easing:
    """How one judgment's bound gives way."""

    def __init__(self, bound: Bound, least: fmpq, greatest: fmpq) -> None:
        """`least`, which must be below 0, and `greatest` are the extremes of the bound's X."""
        assert bound.confidence
        self.bound, self.confidence, self._delay = bound, clamped(bound.confidence), 0.0
        if bound.comparison:
            self._span, self._start, self._rate = ONE, ZERO, ONE
        elif greatest > 0:
            self._span, self._start, self._rate = greatest - least, greatest / -least, greatest / -least
        else:
            self._span, self._start, self._rate, self._delay = -least, ZERO, _RATE_AFTER_DELAY, _DELAY
        self._floats = clamped(self._span), clamped(self._start), clamped(self._rate)

    def exponent(self, t: float) -> float:
        return min(max(t / self.confidence - self._delay, 0.0), LARGEST_EXPONENT)

    @property
    def last_t(self) -> float:
        """The t past which no finite easing moves it further."""
        return (LARGEST_EXPONENT + self._delay) * self.confidence

    def by(self, t: float, digits: int, digits_of_change: int) -> Bound:
        """The bound eased by t. Its number is rounded, keeping so many digits of its odds and of how far it has moved."""
        if not (exponent := self.exponent(t)):
            return self.bound
        asked = self._span / (ONE + self._start)
        left = (
            ZERO if t == math.inf else self._span / (ONE + self._start + self._rate * from_float(math.expm1(exponent)))
        )
        number = left if self.bound.comparison else self.bound.number - self.bound.side.sign * (asked - left)
        if left:
            last = min(magnitude(min(left, self._span - left)) - digits, magnitude(asked - left) - digits_of_change)
            unit = fmpq(10) ** (last + 1)
            number = round(number / unit) * unit
        return self.bound.discounted(number) if self.bound.comparison else self.bound.moved(number)

    def relief(self, t: float, more: float) -> tuple[float, float]:
        """How much less it asks for at `t + more` than at t, in floats, and the slope of that in `more`."""
        span, start, rate = self._floats
        before, after = self.exponent(t), self.exponent(t + more)
        is_moving = 0 <= (t + more) / self.confidence - self._delay < LARGEST_EXPONENT
        step = more / self.confidence if is_moving and before else after - before
        near, far = (1 + start + rate * math.expm1(exponent) for exponent in (before, after))
        growth = rate * math.exp(after) / far if far < math.inf else 1.0
        return span / near * growth * -math.expm1(-step), span / far * growth / self.confidence * is_moving
