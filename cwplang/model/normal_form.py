"""Recognising a term however it is written: `P(not a)`, `E(2 * a)` and `P(a)` have one normal form."""

from collections.abc import Hashable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model.bound import Bound, Side
from cwplang.model.table import ALWAYS, Codes, Event, Hidden, Scope, Table, join, spread

_OUTSIDE, _IMPOSSIBLE = -1, -2
"""The codes of a cell outside the condition, and of one that the assumptions rule out."""


class NormalForm(NamedTuple):
    """A term is `zero + unit * N`, where N, its normal form, runs from 0 to 1."""

    key: Hashable
    """Equal for terms with the same N and the same condition."""
    zero: fmpq
    unit: fmpq
    cell: tuple[int, int] | None = None
    """If N is the plain probability of one value of one variable: the variable's id, and the value's position."""

    def side(self, bound: Bound) -> Side:
        """The side of N that a bound on the term limits."""
        return bound.side if self.unit > 0 else bound.side.opposite

    def number(self, bound: Bound) -> fmpq:
        """The number at which a bound on the term limits N."""
        return (bound.number - self.zero) / self.unit


def of_table(table: Table, given: Event, possible: Event) -> NormalForm | None:
    """The normal form of `E(table | given)`. None if it can have only one value."""
    if table.cell is not None and table.codes.size > 2 and len(table.scope) == 1 and given is possible is ALWAYS:
        zero, one = table.values
        return _of_value(table.scope[0], table.cell, zero, one - zero) if one != zero else None
    scope = join(table, given, possible)
    codes, inside, allowed = np.broadcast_arrays(
        spread(table.codes, table.scope, scope),
        spread(given.mask, given.scope, scope),
        spread(possible.mask, possible.scope, scope),
    )
    used = sorted(np.bincount(codes[inside & allowed]).nonzero()[0].tolist(), key=table.values.__getitem__)
    values: list[fmpq] = []
    ranks = np.zeros(len(table.values), np.int32)
    for code in used:
        if not values or table.values[code] != values[-1]:
            values.append(table.values[code])
        ranks[code] = len(values) - 1
    if len(values) < 2:
        return None
    scope, codes = _without_idle_axes(scope, np.where(allowed, np.where(inside, ranks[codes], _OUTSIDE), _IMPOSSIBLE))

    # N is 1 at the rarer extreme or, if they are equally common, at the one that comes first.
    top = len(values) - 1
    lowest, highest = np.flatnonzero(codes == 0), np.flatnonzero(codes == top)
    if (len(lowest), lowest[0]) < (len(highest), highest[0]):
        values, codes, highest = values[::-1], np.where(codes < 0, codes, top - codes), lowest
    zero, unit = values[0], values[-1] - values[0]
    if len(scope) == top == len(highest) == 1 and _OUTSIDE not in codes:
        return _of_value(scope[0], int(highest[0]), zero, unit)
    key = scope, blake2b(codes.astype(np.int32).tobytes()).digest(), *(str((v - zero) / unit) for v in values[1:-1])
    return NormalForm(key, zero, unit)


def _of_value(variable: int, position: int, zero: fmpq, unit: fmpq) -> NormalForm:
    cell = variable, position
    return NormalForm(cell, zero, unit, None if isinstance(variable, Hidden) else cell)


def of_sum(tables: Sequence[Table], given: Event, least: fmpq, greatest: fmpq) -> NormalForm | None:
    """The normal form of a sum that is too wide for one table, from its extremes. None if they are equal."""
    if least == greatest:
        return None
    steps = {
        table.scope: [
            table.values[code] - table.values[int(table.codes.flat[0])] for code in table.codes.ravel().tolist()
        ]
        for table in sorted(tables, key=lambda table: table.scope)
    }
    is_rising = next(step for each in steps.values() for step in each if step) > 0
    zero, unit = (least, greatest - least) if is_rising else (greatest, least - greatest)
    shape = tuple((scope, *(str(step / unit) for step in each)) for scope, each in steps.items() if any(each))
    return NormalForm((shape, given.key), zero, unit)


def _without_idle_axes(scope: Scope, codes: Codes) -> tuple[Scope, Codes]:
    """The same table without the variables that make no difference in any possible state."""
    for axis in reversed(range(len(scope))):
        greatest = codes.max(axis, keepdims=True)
        if ((codes == greatest) | (codes == _IMPOSSIBLE)).all():
            scope, codes = scope[:axis] + scope[axis + 1 :], greatest.squeeze(axis)
    return scope, codes
