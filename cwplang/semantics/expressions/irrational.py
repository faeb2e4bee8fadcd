"""Powers, roots, exp and log: exact where the answer is rational, and otherwise rounded to 128 bits.

A short number is taken apart into primes first. So log 2 + log 18 is exactly 2 log 6, and √2 + √18 exactly 2 √8, and
a gamble ties with its certainty equivalent.

Each gives None where it is undefined, and raises OverflowError before working out a number past the digit limit.
"""

from collections.abc import Callable
from functools import lru_cache
from math import lcm

from flint import arb, ctx, fmpq, fmpz

from cwplang.model.quantity import Quantity
from cwplang.model.rational import MOST_BITS, ONE, ZERO

BITS = 128
_FACTORED_BITS = 40
_LONG = 100
"""A number that was rounded has more bits than this."""

WIDENING = fmpq(1, 10**12)
"""A bound that went through a rounding is widened by this much of itself, so that rounding makes no contradiction."""
_NOISE = fmpq(1, 2 ** (BITS - 16))
_GRID = 10**9 * lcm(*range(1, 17))
"""A multiple of the denominators that people write."""


def beyond_rounding(a: fmpq, b: fmpq) -> fmpq:
    """`a - b`, or 0 if rounding alone can have parted them, as it does `sqrt(2) ^ 2` and 2."""
    return a - b if abs(a - b) > _NOISE * abs(a) else ZERO


def is_irrational(value: fmpq) -> bool:
    """Whether it is long, and near no short number. `1 - exp(-100)` is near one, and all that it says is how near."""
    return value.height_bits() > _LONG and abs(value - _on_grid(value)) > _NOISE * max(abs(value), ONE)


def restored(value: fmpq) -> fmpq:
    """For what was worked out from irrational numbers: the short number that only rounding has kept it from being."""
    short = _on_grid(value)
    return value if beyond_rounding(value, short) or abs(value) > 2**52 else short


def _on_grid(value: fmpq) -> fmpq:
    return fmpq((value * _GRID + fmpq(1, 2)).floor(), _GRID)


def unified(payoff: Quantity, known: dict[float, fmpq]) -> Quantity:
    """The payoff, with each irrational number that is `known` by another route, as `exp(1) ^ 2` is, rounded as it was."""

    def same(value: fmpq) -> fmpq:
        if not _LONG < value.height_bits() < 1000:
            return value
        first = known.setdefault(float(value), value)
        return value if first == value or beyond_rounding(first, value) or not is_irrational(value) else first

    if len(payoff.tables) == 1 and payoff.constant:
        (table,), constant = payoff.tables, payoff.constant
        return Quantity(ZERO, (table.map(lambda value: same(value + constant)),))
    return Quantity(same(payoff.constant), tuple(table.map(same) for table in payoff.tables))


class Rounder:
    def __init__(self) -> None:
        self.has_rounded = False

    def power(self, base: fmpq, exponent: fmpq) -> fmpq | None:
        if base == ONE or not exponent:
            return ONE
        if not base:
            return ZERO if exponent > 0 else None
        if base < 0 and exponent.q != 1:
            return None
        if base == -ONE:
            return ONE if exponent.p % 2 == 0 else -ONE
        if exponent.q <= 64 and (root := _root(base, int(exponent.q))):
            if (root.height_bits() - 1) * abs(exponent.p) > MOST_BITS:
                raise OverflowError
            return root ** int(exponent.p)
        factors = _factors(base) if exponent.q <= 1000 and abs(exponent) <= 100 else None
        if factors is None:
            return self.exp(exponent * (self.log(base) or ZERO))
        rational, logarithm = ONE, ZERO
        for prime, times in factors:
            # Either way the whole powers of a whole number are few, which keeps denominators short.
            whole = (times * exponent).floor() if exponent > 0 else (times * exponent).ceil()
            rational *= fmpq(prime) ** int(whole)
            logarithm += (times * exponent - whole) * _log_of_prime(prime)
        return rational * self.exp(logarithm)

    def sqrt(self, value: fmpq) -> fmpq | None:
        return self.power(value, fmpq(1, 2))

    def exp(self, value: fmpq) -> fmpq:
        if not value:
            return ONE
        if abs(value) > MOST_BITS // 2:
            if value > 0:
                raise OverflowError
            self.has_rounded = True
            return ZERO
        # Near 0, it is the difference from 1 that a later subtraction will want.
        return ONE + self._round(arb.expm1, value) if abs(value) < ONE else self._round(arb.exp, value)

    def log(self, value: fmpq) -> fmpq | None:
        if value <= 0:
            return None
        if (factors := _factors(value)) is None:
            return self._round(arb.log, value)
        self.has_rounded |= bool(factors)
        return sum((times * _log_of_prime(prime) for prime, times in factors), ZERO)

    def _round(self, function: Callable[[arb], arb], value: fmpq) -> fmpq:
        self.has_rounded = True
        return _rounded(function, value)


def _rounded(function: Callable[[arb], arb], value: fmpq) -> fmpq:
    with ctx.workprec(BITS + 32 + 2 * value.height_bits()):
        mantissa, exponent = function(arb(value)).mid().man_exp()
    surplus = max(mantissa.bit_length() - BITS, 0)
    return fmpq(mantissa >> surplus) * fmpq(2) ** (int(exponent) + surplus)


@lru_cache(maxsize=2**12)
def _log_of_prime(prime: int) -> fmpq:
    return _rounded(arb.log, fmpq(prime))


def _factors(value: fmpq) -> list[tuple[int, int]] | None:
    """The primes of a number above 0, each with its power. None if they would take long to find."""
    if value.height_bits() > _FACTORED_BITS:
        return None
    return [
        (int(prime), sign * times) for part, sign in ((value.p, 1), (value.q, -1)) for prime, times in part.factor()
    ]


def _root(value: fmpq, degree: int) -> fmpq | None:
    if degree == 1:
        return value
    root = fmpq(fmpz.root(value.p, degree), fmpz.root(value.q, degree))
    return root if root**degree == value else None
