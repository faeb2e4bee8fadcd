"""Tables for an expression over too many variables for one joint table.

Each partial result becomes a hidden variable, tied to its parts by a small table. An event over a hundred variables is
then a chain of small tables, which a junction tree keeps apart.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from math import prod
from operator import add

import numpy as np

from cwplang import limits
from cwplang.graph.tabulate import Summands, Tabulator
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Real
from cwplang.model.table import Event, Hidden, Table, TooManyCells, sizes_of

_LINK_CELLS = 16
"""A partial result is named once the next step would take it past so many cells."""


class ChainTabulator(Tabulator):
    """Raises TooManyCells if even the links of its chains, in all, have too many cells."""

    def __init__(self) -> None:
        self._cells = 0
        self._names: dict[Table, Table] = {}

    def folded(self, operation: Callable[[Real, Real], Real], tables: Sequence[Table]) -> Table:
        result = tables[0]
        for table in tables[1:]:
            result, table = self._narrowed([result, table])
            result = result.combine(table, operation)
        return result

    def clipped(self, summands: Summands, low: Real | None, high: Real | None) -> Table:
        """Partial sums so far out that the rest can't bring them back are all one value: `sum(...) >= 2` counts to 2."""
        least = accumulate((min(table.values) for table in reversed(summands[1:])), add)
        most = accumulate((max(table.values) for table in reversed(summands[1:])), add)
        result = Table.constant(ZERO)
        for table, down, up in zip(summands, reversed(list(least)), reversed(list(most))):
            floor, ceiling = None if low is None else low - up, None if high is None else high - down
            result = self.folded(partial(clipped_sum, floor, ceiling), [result, table])
        return self.folded(add, [result, summands[-1]])

    def merged(self, connective: np.ufunc, events: Sequence[Event]) -> Event:
        result = events[0]
        for event in events[1:]:
            result = Event.merge(connective, [each.where(bool) for each in self._narrowed([result.table, event.table])])
        return result

    def selected(self, events: Sequence[Event], tables: Sequence[Table]) -> Table:
        result = tables[-1]
        for event, table in reversed(list(zip(events, tables))):
            holds, *branches = self._narrowed([event.table, table, result])
            result = super().selected([holds.where(bool)], branches)
        return result

    def named(self, table: Table) -> Table:
        """The same values, over one hidden variable."""
        if len(table.scope) < 2:
            return table
        if table not in self._names:
            distinct = table.compacted().without_repeats()
            count = len(distinct.values)
            self._cells += table.codes.size * count
            if self._cells > limits.CHAIN_CELLS:
                raise TooManyCells(sizes_of([table]))
            self._names[table] = Table((Hidden(table.scope, distinct.codes, count),), np.arange(count), distinct.values)
        return self._names[table]

    def _narrowed(self, tables: list[Table]) -> tuple[Table, ...]:
        """The tables, with the largest named one by one until they are small together."""
        for at in sorted(range(len(tables)), key=lambda at: -tables[at].codes.size):
            if prod(sizes_of(tables).values()) > _LINK_CELLS:
                tables[at] = self.named(tables[at])
        return tuple(tables)


def clipped_sum(floor: Real | None, ceiling: Real | None, one: Real, other: Real) -> Real:
    number = one + other
    if floor is not None and number < floor:
        return floor - ONE
    return ceiling + ONE if ceiling is not None and number > ceiling else number
