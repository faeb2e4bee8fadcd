"""Finding the header among the titles and notes that people put above it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from statistics import median_high

from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.tables.body import Batch, Body
from cwplang.tables.cells import Cell, Spellings, folded, shown, text_of
from cwplang.tables.grid import Grid, Held, Remark, Row
from cwplang.tables.numerals import is_numeral

_ROWS_SEARCHED = 100


class Layout:
    """A grid with its header found. `expected` holds the names that the model will look for, if it knows any."""

    def __init__(self, grid: Grid, expected: Collection[str] = (), ignored: Collection[str] = ()) -> None:
        rows = list(islice(grid.rows(), _ROWS_SEARCHED))
        if not rows:
            raise Problem(Code.BAD_TABLE, None, f"{grid.name} is empty", "save it again, with a header and some rows")
        self.grid, self.name = grid, grid.name
        self.header = rows[0] if grid.starts_with_header else _by_names(rows, expected) or _by_shape(_first_table(rows))
        self.headings = [text_of(cell) for cell in self.header.cells]
        self.all_headings, spellings = list(self.headings), Spellings(self.headings)
        self.ignored = {column: name for name in ignored for column in spellings.find(name)}
        """The columns that are read as if they were empty, each with the name that it was ignored by."""
        for column in self.ignored:
            self.headings[column] = ""
        self._spellings = Spellings(self.headings)
        self.remarks = list(grid.remarks)
        """Complete once the batches have been read."""

    def batches(self, checkpoint: Callable[[], None]) -> Iterator[Batch]:
        """The rows below the header that hold anything, up to the start of any second table."""
        body = Body(self.grid, self.header, checkpoint)
        yield from body.batches()
        if second := body.second_table:
            message = (
                f"{self.name}: what stands from row {second.first_row} on is left out, as a second table: after an "
                f"empty row, row {second.header_row} has text in column {letters(second.column)}, which held only numbers"
            )
            advice = "give each table a file or a sheet of its own; if this is all one table, delete the empty row"
            self.remarks.append(Remark(message, advice))

    def find(self, name: str) -> int | None:
        """The column with this heading."""
        found = self._spellings.find(name)
        if len(found) > 1:
            columns = listed(map(letters, found))
            message = f"{self.name}, row {self.header.number}: columns {columns} are each called {shown(name)}"
            raise Problem(Code.BAD_TABLE, None, message, "give each column a name of its own")
        return found[0] if found else None

    def require(self, name: str) -> int:
        column = self.find(name)
        if column is None:
            meant = closest(name, self.headings)
            advice = f"did you mean {shown(meant)}?" if meant else self.columns_are
            raise Problem(Code.BAD_TABLE, None, f"{self.name} has no column {shown(name)}", advice)
        return column

    @property
    def columns_are(self) -> str:
        return (
            f"its header, in row {self.header.number}, names {listed(map(shown, filter(None, self.headings)), most=12)}"
        )

    def place(self, row: int, column: int) -> str:
        heading = self.headings[column] if row != self.header.number else ""
        return f"{self.name}, row {row}, column {letters(column)}" + (f" ({heading[:60]})" if heading else "")

    def problem(self, row: int, column: int, cause: str, advice: str, code: Code = Code.BAD_TABLE) -> Problem:
        return Problem(code, None, f"{self.place(row, column)}: {cause}", advice)

    def no_rows(self) -> Problem:
        message = f"{self.name} has a header, in row {self.header.number}, and no rows below it"
        return Problem(Code.BAD_TABLE, None, message, "check that the whole table was saved")


def letters(column: int) -> str:
    """A, ..., Z, AA, ..."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _by_names(rows: Sequence[Row], expected: Collection[str]) -> Row | None:
    """The first row with the most of the names. A title may well be one of them, alone in its row."""
    wanted = set(map(folded, expected))

    def merit(row: Row) -> tuple[int, bool]:
        return len(wanted.intersection(folded(text_of(cell)) for cell in row.cells)), len(_filled(row)) > 1

    best = max(rows, key=merit)
    return best if merit(best)[0] else None


def _first_table(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows above a second table, whose shape would mislead; all of them if there is none.

    A name and a number under a line of text are too little for a table: an export's details look like that.
    """
    by_number = {row.number: at for at, row in enumerate(rows)}
    for at, header in enumerate(rows):
        width = len(_filled(header))
        if width < 2 or _is_detail(header) or _has_numbers(header) or header.number + 1 not in by_number:
            continue
        # One empty row stands for each gap, however long.
        cells: list[Sequence[Cell]] = []
        places: list[int] = []
        for later, row in enumerate(rows[at:], at):
            is_after_gap = later > at and row.number - 1 not in by_number
            cells += [*([()] if is_after_gap else []), row.cells]
            places += [later] * (1 + is_after_gap)
        body = Body(Held("", cells), Row(1, header.cells), lambda: None)
        below = [cells for batch in body.batches() for cells in batch.rows]
        if body.second_table and (width > 2 or len(below) > 1):
            return rows[: places[body.second_table.first_row - 1]]
    return rows


def _by_shape(rows: Sequence[Row]) -> Row:
    """The first row that is as full as those of the body. A header may leave its corner empty."""
    wide = [row for row in rows if len(_filled(row)) > 1 and not _is_detail(row)]
    body = wide[len(wide) // 2 :] if len(wide) > 1 else rows[len(rows) // 2 :]
    usual, left = median_high(len(_filled(row)) for row in body), min(_filled(row)[0] for row in body)

    def is_full(row: Row) -> bool:
        filled = _filled(row)
        has_corner = filled[0] == left + 1
        return len(filled) + has_corner >= usual and not _is_detail(row)

    at = next((at for at, row in enumerate(rows) if is_full(row)), 0)
    # Rows of numbers under a row of names are data, and the names are a header with gaps.
    while at and _has_numbers(rows[at]) and _belongs_with(rows[at - 1], rows[at]):
        at -= 1
    # Names over names, with gaps in the upper row, are groups of columns.
    if at + 2 < len(rows) and len(_filled(rows[at])) < len(_filled(rows[at + 1])) and not _has_numbers(rows[at + 1]):
        return rows[at + 1] if _has_numbers(rows[at + 2]) and not _has_numbers(rows[at]) else rows[at]
    return rows[at]


def _belongs_with(row: Row, below: Row) -> bool:
    is_apart = _has_numbers(row) and row.number < below.number - 1
    return len(_filled(row)) > 1 and not _is_detail(row) and not is_apart


def _is_detail(row: Row) -> bool:
    """Such as `Exported:, 3 May`, or a comment."""
    filled = _filled(row)
    first = text_of(row.cells[filled[0]])
    return (first.endswith(":") and len(filled) <= 2) or first.startswith("# ")


def _has_numbers(row: Row) -> bool:
    return any(map(is_numeral, row.cells))


def _filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell != ""]
