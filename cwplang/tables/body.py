"""The rows under a header, up to where a second table starts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cwplang.tables.cells import Cell, is_error, is_missing, text_of, tidy
from cwplang.tables.grid import Grid, Row
from cwplang.tables.numerals import is_numeral

_BATCH = 512
"""Rows taken at once: few enough for their cells to stay in the processor's cache."""
_MOST_TITLES = 20


class Batch(NamedTuple):
    """Some rows that hold anything, as they stand in the file: neither tidied nor fitted to the header."""

    numbers: Sequence[int]
    rows: Sequence[Sequence[Cell]]


class SecondTable(NamedTuple):
    first_row: int
    """That of its title, if it has one."""
    header_row: int
    column: int
    """One that held only numbers, and has text in `header_row`."""


class Body:
    """After an empty row, a row with text in a column that held only numbers starts a second table.

    Titles, each alone in its row, may stand between the two. A body can be read once.
    """

    def __init__(self, grid: Grid, header: Row, checkpoint: Callable[[], None]) -> None:
        self.second_table: SecondTable | None = None
        """Known once the batches have run out."""
        self._grid, self._header, self._checkpoint = grid, header, checkpoint
        self._columns = _NumericColumns(grid, header, checkpoint)
        self._is_after_gap = False
        self._titles: list[Row] = []
        """Rows that are held back until it is known which table they belong to."""

    def batches(self) -> Iterator[Batch]:
        remaining, first = islice(self._grid.raw_rows(), self._header.number, None), self._header.number + 1
        while not self.second_table and (rows := list(islice(remaining, _BATCH))):
            self._checkpoint()
            numbers, filled = range(first, first + len(rows)), self._grid.are_filled(rows)
            first += len(rows)
            if all(filled) and not self._is_after_gap:
                yield Batch(numbers, rows)
            elif kept := list(self._past_gaps(numbers, rows, filled)):
                yield Batch(*zip(*kept))
        if self._titles and not self.second_table:
            yield Batch(*zip(*self._titles))

    def _past_gaps(
        self, numbers: range, rows: Sequence[Sequence[Cell]], filled: Sequence[object]
    ) -> Iterator[tuple[int, Sequence[Cell]]]:
        for number, cells, is_filled in zip(numbers, rows, filled):
            if not is_filled:
                self._is_after_gap = True
            elif not self._is_after_gap:
                yield number, cells
            elif (column := self._columns.broken_by(number, cells)) is not None:
                self.second_table = SecondTable(self._titles[0].number if self._titles else number, number, column)
                return
            elif len(self._titles) < _MOST_TITLES and self._may_be_title(cells):
                self._titles.append(Row(number, cells))
            else:
                yield from self._titles
                yield number, cells
                self._titles, self._is_after_gap = [], False

    def _may_be_title(self, cells: Sequence[Cell]) -> bool:
        is_alone = len(self._header.cells) > 1 and cells.count("") == len(cells) - 1
        return is_alone and any(map(_is_text, cells))


class _NumericColumns:
    """Which columns have held only numbers. It reads the table a second time, and only as far as it has to."""

    def __init__(self, grid: Grid, header: Row, checkpoint: Callable[[], None]) -> None:
        self._rows = islice(grid.raw_rows(), header.number, None)
        self._next, self._checkpoint = header.number + 1, checkpoint
        self._without_text = list(range(len(header.cells)))
        self._with_numbers: set[int] = set()

    def broken_by(self, number: int, cells: Sequence[Cell]) -> int | None:
        """The first column in which this row has text, and the rows above it only numbers."""
        for column in self._without_text:
            if column >= len(cells):
                break
            if _is_text(cells[column]) and self._holds_only_numbers(column, number):
                return column
        return None

    def _holds_only_numbers(self, column: int, above: int) -> bool:
        while self._next < above and column in self._without_text:
            self._checkpoint()
            self._next += 1
            cells, texts = next(self._rows, ()), set()
            for at in self._without_text[: len(cells)]:
                if at < len(cells) and _is_text(cells[at]):
                    texts.add(at)
                elif at < len(cells) and at not in self._with_numbers and is_numeral(tidy(cells[at])):
                    self._with_numbers.add(at)
            if texts:
                self._without_text = [at for at in self._without_text if at not in texts]
        return column in self._with_numbers and column in self._without_text


def _is_text(raw: Cell) -> bool:
    """A missing value, a dash and a spreadsheet's error all stand where a number should."""
    cell = tidy(raw)
    return not (is_numeral(cell) or is_missing(cell) or is_error(cell)) and any(map(str.isalnum, text_of(cell)))
