"""Counting a table's equal rows, in memory that grows only with the number of different ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cwplang.tables.cells import Cell
from cwplang.tables.layout import Layout

Key = tuple[Cell, ...]


class Kind(NamedTuple):
    """Rows that agree in the columns counted."""

    cells: Key
    """As they stand in the file: not tidied."""
    first_row: int
    rows: int


def tally(
    layout: Layout, columns: Sequence[int], check: Callable[[Key, int], object], checkpoint: Callable[[], None]
) -> Iterator[Kind]:
    """`check` sees each kind as it turns up, so that a column of wrong cells is refused at its first."""
    counts: Counter[Key] = Counter()
    first_rows: list[int] = []
    for numbers, cells in layout.grid.batches(layout.header, columns):
        checkpoint()
        counts.update(zip(*cells))
        if new := len(counts) - len(first_rows):
            firsts = dict(zip(zip(*map(reversed, cells)), reversed(numbers)))
            for key in reversed(list(islice(reversed(counts), new))):
                first_rows.append(firsts[key])
                check(key, firsts[key])
    return (Kind(key, first, rows) for (key, rows), first in zip(counts.items(), first_rows))
