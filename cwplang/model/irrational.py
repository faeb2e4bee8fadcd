"""Powers, roots, exp and log: exact where the answer is rational, and otherwise inexact.

A short number is taken apart into primes first. So log 2 + log 18 is exactly 2 log 6, and √2 + √18 exactly 2 √8, and
a gamble ties with its certainty equivalent. The digits come from `decimal`, whose precision, unlike FLINT's, is not
shared between threads.

Each function gives None where it is undefined, and raises NumberTooLong before working out a number past the digit limit.
"""

from functools import lru_cache
from math import log2

from flint import fmpq, fmpz

from cwplang.model import real
from cwplang.model.rational import MOST_BITS, ONE, ZERO, NumberTooLong
from cwplang.model.real import Inexact, Real

_FACTORED_BITS = 40
_LONGEST_MULTIPLIED = 4096
"""Up to this many bits, a whole power of an inexact number is multiplied out."""


def power(base: Real, exponent: Real) -> Real | None:
    whole = real.rational(exponent).q == 1
    if not exponent or real.key(base) == (1, 1):
        return ONE
    if not base:
        return ZERO if exponent > 0 else None
    if real.midpoint(base) < 0:
        magnitude = power(-base, exponent) if whole else None
        return -magnitude if magnitude and real.rational(exponent).p % 2 else magnitude
    if isinstance(base, Inexact):
        times = real.rational(exponent).p
        if whole and base.value.height_bits() * abs(times) <= _LONGEST_MULTIPLIED:
            value = base.value ** int(times)
            return real.inexact(value, base.error - real.size(base) + real.size(value) + log2(abs(int(times))))
    elif not isinstance(exponent, Inexact) and (found := _power_of_rational(base, exponent)):
        return found
    return exp(exponent * (log(base) or ZERO))


def sqrt(number: Real) -> Real | None:
    return power(number, fmpq(1, 2))


def exp(number: Real) -> Real:
    value = real.midpoint(number)
    if not value:
        return ONE
    if abs(value) > MOST_BITS // 2:
        if value > 0:
            raise NumberTooLong
        return ZERO
    found, error = _worked_out("exp", value, value)
    return real.inexact(found, real.size(found) + real.add_errors(error, real.error_of(number)))


def log(number: Real) -> Real | None:
    value = real.midpoint(number)
    if value <= 0:
        return None
    if not isinstance(number, Inexact) and (factors := _factors(value)) is not None:
        return real.total(times * _log_of_prime(prime) for prime, times in factors)
    if value == ONE:
        return ZERO
    found, error = _worked_out("ln", value, value - ONE)
    return real.inexact(found, real.add_errors(error, real.error_of(number) - real.size(value)))


def _worked_out(function: str, value: fmpq, offset: fmpq) -> tuple[fmpq, float]:
    """`exp` or `ln` of a value, and the error of the argument or of the logarithm.

    `offset` is the way from 0 for exp, and from 1 for ln. Where it is small, all the meaning lies in the digits that it
    makes, so there are as many more as it has zeros.
    """
    import decimal

    zeros = max(int(-real.size(offset) / log2(10)), 0)
    if zeros > real.DIGITS:
        series = ONE + offset if function == "exp" else offset
        return series, 2 * real.size(offset)
    context = decimal.Context(prec=real.DIGITS + zeros + 5, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    found = getattr(context, function)(context.divide(int(value.p), int(value.q)))
    return fmpq(*found.as_integer_ratio()), -(real.DIGITS + zeros) * log2(10)


def _power_of_rational(base: fmpq, exponent: fmpq) -> Real | None:
    """A power of a number above 0, from its exact root or its primes. None if neither is quick to find."""
    if exponent.q <= 64 and (root := _root(base, int(exponent.q))):
        if (root.height_bits() - 1) * abs(exponent.p) > MOST_BITS:
            raise NumberTooLong
        return root ** int(exponent.p)
    factors = _factors(base) if exponent.q <= 1000 and abs(exponent) <= 100 else None
    if factors is None:
        return None
    whole_part, logarithms = ONE, []
    for prime, times in factors:
        # Either way the whole powers of a whole number are few, which keeps denominators short.
        whole = (times * exponent).floor() if exponent > 0 else (times * exponent).ceil()
        whole_part *= fmpq(prime) ** int(whole)
        logarithms.append((times * exponent - whole) * _log_of_prime(prime))
    return whole_part * exp(real.total(logarithms))


@lru_cache(maxsize=2**12)
def _log_of_prime(prime: int) -> Real:
    return real.inexact(*_worked_out("ln", fmpq(prime), ONE))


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
