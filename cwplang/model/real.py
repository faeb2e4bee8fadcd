"""The numbers of the language: exact rationals, and those that went through exp, log or a root.

An inexact number carries its own rounding error, so nothing else has to remember that it was rounded.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, lcm, log2

from flint import fmpq

from cwplang.model.rational import MOST_BITS, ONE, ZERO, NumberTooLong, clamped

DIGITS = 70
"""To how many digits an irrational function is worked out."""
WIDENING = fmpq(1, 10**12)
"""A bound that rests on an inexact number is widened by this much of it, so that rounding makes no contradiction."""

_BITS = round(DIGITS * log2(10))
_EQUAL_BITS = 50 * log2(10)
"""Two inexact numbers that agree in this many bits are equal."""
_TRUSTED_BITS = 60
"""Error bounds compound along a recurrence where the errors themselves don't, so none is taken to reach these bits."""
_LONGEST_PRODUCT = 4096
_GRID = 10**9 * lcm(*range(1, 17))
"""A multiple of the denominators that people write."""


class Inexact:
    """A number within `2 ** error` of `value`. It is never 0: what can't be told from 0 is exactly 0."""

    __slots__ = ("error", "value")

    def __init__(self, value: fmpq, error: float) -> None:
        self.value, self.error = value, error

    def __neg__(self) -> Inexact:
        return Inexact(-self.value, self.error)

    def __abs__(self) -> Inexact:
        return Inexact(abs(self.value), self.error)

    def __add__(self, other: Real | int) -> Real:
        return total((self, _real(other)))

    def __sub__(self, other: Real | int) -> Real:
        return total((self, -_real(other)))

    def __rsub__(self, other: Real | int) -> Real:
        return total((-self, _real(other)))

    def __mul__(self, other: Real | int) -> Real:
        if not isinstance(other, Inexact):
            return _product(self.value * other, self.error + size(_real(other)), MOST_BITS)
        error = add_errors(self.error + size(other.value), other.error + size(self.value))
        return _product(self.value * other.value, error, _LONGEST_PRODUCT)

    def __truediv__(self, other: Real | int) -> Real:
        return self * (ONE / other)

    def __rtruediv__(self, other: Real | int) -> Real:
        return Inexact(ONE / self.value, self.error - 2 * size(self.value)) * other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Inexact | fmpq | int) and not self - other

    def __lt__(self, other: Real | int) -> bool:
        return midpoint(self - other) < 0

    def __le__(self, other: Real | int) -> bool:
        return midpoint(self - other) <= 0

    def __gt__(self, other: Real | int) -> bool:
        return midpoint(self - other) > 0

    def __ge__(self, other: Real | int) -> bool:
        return midpoint(self - other) >= 0


Real = fmpq | Inexact


def inexact(value: fmpq, error: float) -> Real:
    """The number within `2 ** error` of a value, which is exactly 0 if it could be 0."""
    bits = size(value)
    return ZERO if bits <= error else Inexact(value, min(error, bits - _TRUSTED_BITS))


def total(numbers: Iterable[Real]) -> Real:
    """The sum, which is the same in any order."""
    exact, rounded = ZERO, []
    for number in numbers:
        if isinstance(number, Inexact):
            rounded.append(number)
        else:
            exact += number
    if not rounded:
        return exact
    value = sum([each.value for each in rounded], ZERO)
    if len(rounded) > 1 and size(value) <= max(size(each.value) for each in rounded) - _EQUAL_BITS:
        return exact
    return inexact(value + exact, add_errors(*(each.error for each in rounded)))


def midpoint(number: Real) -> fmpq:
    return number.value if isinstance(number, Inexact) else number


def rational(number: Real) -> fmpq:
    """The rational that stands for a number: a short one if only rounding parts them, as it does `sqrt(2) ^ 2` from 2."""
    if not isinstance(number, Inexact):
        return number
    short = fmpq((number.value * _GRID + fmpq(1, 2)).floor(), _GRID)
    return short if size(short - number.value) <= number.error else number.value


def as_float(number: Real) -> float:
    """The nearest float, kept from overflowing or vanishing."""
    value = midpoint(number)
    return clamped(value) if value >= 0 else -clamped(-value)


def widened(number: Real, direction: int) -> fmpq:
    """The rational for a number, moved up (1) or down (-1) by the room that rounding needs, if it needs any."""
    value = rational(number)
    return value + direction * WIDENING * abs(value) if isinstance(number, Inexact) else value


def key(number: Real) -> tuple[int, ...]:
    """Equal for numbers that are held alike. Hashing a rational is slow, and hashing its two integers is not."""
    if isinstance(number, Inexact):
        return int(number.value.p), int(number.value.q), 0
    return int(number.p), int(number.q)


def require_short(number: Real) -> Real:
    """The number itself. Raises NumberTooLong if it has outgrown the digit limit."""
    if midpoint(number).height_bits() > MOST_BITS:
        raise NumberTooLong
    return number


def size(value: Real) -> float:
    """The logarithm to base 2 of a number's absolute value."""
    value = midpoint(value)
    return log2(abs(int(value.p))) - log2(int(value.q)) if value else -inf


def error_of(number: Real) -> float:
    return number.error if isinstance(number, Inexact) else -inf


def add_errors(*errors: float) -> float:
    """The sum of errors that are each given as a logarithm to base 2. One must be finite."""
    largest = max(errors)
    return largest + log2(sum([2.0 ** (each - largest) for each in errors]))


def _real(number: Real | int) -> Real:
    return fmpq(number) if isinstance(number, int) else number


def _product(value: fmpq, error: float, most_bits: int) -> Real:
    """Rounds only a very long number: `100 * (1 - exp(-x))` must go on rising with x, and `3 * log(2)` tie with `log(8)`."""
    if value.height_bits() <= most_bits:
        return inexact(value, error)
    place = int(size(value)) - _BITS
    unit = fmpq(2) ** place
    return inexact((value / unit).floor() * unit, add_errors(error, place))
