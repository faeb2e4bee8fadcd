"""Telling a contradiction that is only rounding, such as three probabilities of 0.33, from a real one."""

import re
from collections.abc import Mapping

from flint import fmpq

from cwplang.model.bound import Bound
from cwplang.model.rational import ONE, ZERO, write_exactly

_MOST = fmpq(3, 100)
_FLOAT_ERROR = fmpq(1, 10**12)
"""Both are shares of the number."""
_NUMERAL = re.compile(r"[-−+]?\d*(?:\.(\d+))?(?:[eE]([-+]?\d{1,5}))?(%?)")


def is_only_rounding(revised: Mapping[Bound, Bound]) -> bool:
    """Whether every revision is within the rounding of the number as written, or every one within that of a float."""
    changes = [
        (old, abs(new.figure - old.figure if new.comparison else new.number - old.number))
        for old, new in revised.items()
    ]
    return any(all(change <= allowance(bound) for bound, change in changes) for allowance in (_as_written, _as_float))


def loosened(bound: Bound) -> Bound:
    """The bound, moved as far as rounding of either kind could explain."""
    if bound.comparison:
        return bound.discounted(ONE - _FLOAT_ERROR)
    return bound.moved(bound.number - bound.side.sign * max(_as_written(bound), _as_float(bound)))


def _as_float(bound: Bound) -> fmpq:
    return _FLOAT_ERROR * abs(bound.figure)


def _as_written(bound: Bound) -> fmpq:
    """Half a unit of the last digit. A number from a name or a cell counts as written in its shortest form."""
    if bound.prior:
        return _as_written(bound.prior[0]) * bound.prior[1]
    typed = bound.written.text.replace("_", "") if bound.written else ""
    numeral = (typed and _NUMERAL.fullmatch(typed)) or _NUMERAL.fullmatch(write_exactly(bound.number))
    if bound.comparison or not numeral:
        return ZERO
    decimals, exponent, percent = numeral.groups("")
    return min(fmpq(10) ** (int(exponent or 0) - len(decimals) - 2 * len(percent)) / 2, _MOST * abs(bound.number))
