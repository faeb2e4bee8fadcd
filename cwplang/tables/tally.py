"""Counting a table's equal rows, in memory that grows only with the number of different ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cwplang.tables.body import Batch
from cwplang.tables.cells import Cell, tidy
from cwplang.tables.grid import Row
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
    for batch in layout.batches(checkpoint):
        cells = _cut(layout, batch, columns)
        counts.update(zip(*cells))
        if new := len(counts) - len(first_rows):
            firsts = dict(zip(zip(*map(reversed, cells)), reversed(batch.numbers)))
            for key in reversed(list(islice(reversed(counts), new))):
                first_rows.append(firsts[key])
                check(key, firsts[key])
    return (Kind(key, first, rows) for (key, rows), first in zip(counts.items(), first_rows))


def _cut(layout: Layout, batch: Batch, columns: Sequence[int]) -> list[list[Cell]]:
    """The cells in each of these columns. A row that spills over the header is refused."""
    header, widths = layout.header, set(map(len, batch.rows))
    if max(widths) > len(header.cells):
        extent = header.extent
        for number, cells in zip(*batch):
            if len(cells) > len(header.cells) and cells[extent:].count("") < len(cells) - extent:
                layout.grid.fitted(Row(number, list(map(tidy, cells))), header)
    if min(widths) <= max(columns):
        return [[cells[at] if at < len(cells) else "" for cells in batch.rows] for at in columns]
    return [[cells[at] for cells in batch.rows] for at in columns]
