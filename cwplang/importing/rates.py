"""How far a failure rate must move to widen the probability of a failure, 1 - exp(-rate * time), by a given share."""

from decimal import Context, Decimal, localcontext
from functools import lru_cache

from cwplang.importing import decimals
from cwplang.importing.decimals import HALF, ONE

_WORKING = Context(prec=30)
_LINEAR_BELOW, _SURE_ABOVE = Decimal("1e-15"), Decimal("1e15")
_LEAST_SHARE = Decimal("1e-12")
"""No rate makes a failure certain, so this much of the probability of lasting is always left."""


@lru_cache(maxsize=2**12)
def widened_rate(rate: Decimal, time: Decimal, within: Decimal) -> tuple[Decimal, Decimal]:
    """The rates, to ten digits, at which the probability is at the two ends of its widened interval."""
    with localcontext(_WORKING):
        exposure = rate * time
        if not exposure or exposure > _SURE_ABOVE:
            return rate, rate
        if exposure < _LINEAR_BELOW:
            ends = [exposure * (ONE - within), exposure * (ONE + within)]
        elif (lasting := (-exposure).exp()) <= HALF:
            ends = [exposure - (ONE + within).ln(), exposure - max(ONE - within, _LEAST_SHARE).ln()]
        else:
            ends = [-max(ONE - end, _LEAST_SHARE).ln() for end in decimals.widened(ONE - lasting, within)]
    low, high = (decimals.ROUNDED.divide(end, time) for end in ends)
    return min(low, rate), max(high, rate)
