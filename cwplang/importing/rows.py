"""One row of a network's table: making it sum to exactly 1, and choosing the fewest judgments that state it."""

from collections.abc import Sequence
from decimal import Decimal

from cwplang.importing import decimals
from cwplang.importing.decimals import HALF, ONE, ZERO

_ALWAYS_ROUNDING, _NEVER_ROUNDING = Decimal("0.001"), Decimal("0.05")
_FEWEST_PLACES = 2
"""0.3 is taken for 0.30, so that 0.3, 0.3, 0.3 is a mistake."""


def is_rounded(row: Sequence[Decimal]) -> bool:
    """Whether rounding can explain how far the row's sum is from 1."""
    miss = abs(sum(row, ZERO) - ONE)
    if miss <= _ALWAYS_ROUNDING:
        return True
    half_units = (HALF.scaleb(min(int(each.as_tuple().exponent), -_FEWEST_PLACES)) for each in row if each)
    return miss < min(sum(half_units, ZERO), _NEVER_ROUNDING)


def scaled(row: Sequence[Decimal]) -> list[Decimal]:
    """In the same proportions to ten digits, with a sum of exactly 1. The largest takes up what rounding leaves."""
    total = sum(row, ZERO)
    shares = [decimals.ROUNDED.divide(each, total) for each in row]
    shares[row.index(max(row))] += ONE - sum(shares, ZERO)
    return shares


def to_judge(row: Sequence[Decimal], *, is_widened: bool) -> list[int]:
    """The positions that need a judgment. The others follow from these, since the row sums to 1."""
    positions = range(len(row))
    if len(row) <= 2:
        return list(positions[:-1])
    largest = max(positions, key=row.__getitem__)
    if not is_widened or row[largest] == ONE:
        return [at for at in positions if row[at]] if ZERO in row else list(positions[:-1])
    # From 1/2 up, a probability is widened by just as much as all the others together.
    return [at for at in positions if at != largest or row[at] < HALF]
