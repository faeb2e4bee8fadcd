"""Rows of cells, wherever they came from, before anything is known of their layout."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cwplang.diagnostics import Code, Problem, plural
from cwplang.tables.cells import Cell, tidy


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it: from 1, counting titles and empty rows."""
    cells: Sequence[Cell]

    @property
    def extent(self) -> int:
        """How many cells there are, up to the last that holds anything."""
        return max(at for at, cell in enumerate(self.cells, 1) if cell != "")


class Remark(NamedTuple):
    """Something that was decided for the analyst, and that she should hear of."""

    message: str
    help: str


class Grid(ABC):
    name: str
    separator = ""
    """Between the cells of a text file. It hints at the decimal mark."""
    starts_with_header = False
    remarks: Sequence[Remark] = ()
    numbering: list[int] | None = None
    """A data frame's index, if it is whole numbers with no name and no text tells the rows apart. It may be their labels."""

    @abstractmethod
    def raw_rows(self) -> Iterator[Sequence[Cell]]:
        """From the first row, each time."""

    def rows(self) -> Iterator[Row]:
        """Those that hold anything, tidied."""
        for number, raw in enumerate(self.raw_rows(), 1):
            if _is_filled(raw):
                yield Row(number, list(map(tidy, raw)))

    def are_filled(self, rows: Sequence[Sequence[Cell]]) -> Sequence[object]:
        """For each raw row, something true if it holds anything."""
        return list(map(_is_filled, rows))

    def fitted(self, row: Row, header: Row) -> Row:
        """With a cell for each column. A row that spills over has most likely been cut at a comma in a number."""
        width, extra = len(header.cells), len(row.cells) - len(header.cells)
        if extra <= 0:
            return Row(row.number, [*row.cells, *[""] * -extra]) if extra else row
        if row.extent > header.extent:
            message = f"{self.name}, row {row.number} has {plural(len(row.cells), 'cell')}, but the header has {width}"
            advice = f"give every column a header, and put quotes around a cell that holds `{self.separator}`"
            raise Problem(Code.BAD_TABLE, None, message, advice)
        return Row(row.number, row.cells[:width])


class Held(Grid):
    """Rows that are in memory already."""

    def __init__(self, name: str, rows: Sequence[Sequence[Cell]], *, starts_with_header: bool = False) -> None:
        self.name = name
        self.starts_with_header = starts_with_header
        self._rows = rows

    def raw_rows(self) -> Iterator[Sequence[Cell]]:
        return iter(self._rows)


def _is_filled(raw: Sequence[Cell]) -> bool:
    return raw.count("") < len(raw) and any(tidy(cell) != "" for cell in raw)
