"""Powers, roots, exp and log: exact where the answer is rational, and otherwise rounded to 128 bits.

Each gives None where it is undefined, and raises OverflowError before working out a number past the digit limit.
"""

from collections.abc import Callable

from flint import arb, ctx, fmpq, fmpz

from cwplang.model.rational import MOST_BITS, ONE, ZERO

BITS = 128

WIDENING = fmpq(1, 10**12)
"""A bound that went through a rounding is widened by this much of itself, so that rounding makes no contradiction."""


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
        return self.exp(exponent * (self.log(base) or ZERO))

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
        return None if value <= 0 else ZERO if value == ONE else self._round(arb.log, value)

    def _round(self, function: Callable[[arb], arb], value: fmpq) -> fmpq:
        self.has_rounded = True
        with ctx.workprec(BITS + 32 + 2 * value.height_bits()):
            mantissa, exponent = function(arb(value)).mid().man_exp()
        surplus = max(mantissa.bit_length() - BITS, 0)
        return fmpq(mantissa >> surplus) * fmpq(2) ** (int(exponent) + surplus)


def _root(value: fmpq, degree: int) -> fmpq | None:
    if degree == 1:
        return value
    root = fmpq(fmpz.root(value.p, degree), fmpz.root(value.q, degree))
    return root if root**degree == value else None
