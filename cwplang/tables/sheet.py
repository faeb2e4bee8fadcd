"""A whole table in memory, whose cells can be read as numbers and names."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model.rational import ZERO, write_exactly
from cwplang.tables.cells import Cell, folded, is_error, is_missing, shown, text_of, tidy
from cwplang.tables.grid import Grid, Remark, Row
from cwplang.tables.layout import Layout
from cwplang.tables.numerals import COMMA, POINT, Numeral, is_numeral, numeral, proved_mark

_SUMMARY = re.compile(r"(grand |sub-?)?totals?( general| général)?|sum|summe|gesamt|totaal|totale|average|mean", re.I)
_DASH = re.compile(r"\W*[-–—]\W*")
_TOTAL_SLACK = fmpq(1, 1000)
"""How far, as a share of the sizes added, a total may be from the sum of cells that were rounded for display."""
_MOST_LEFT_OUT = 20_000_000
"""Short rows are filled out to the header's width, so a small file could otherwise take any amount of memory."""


class Sheet(Layout):
    """`most` is the limit on its rows, and `what` is what they are."""

    def __init__(
        self,
        grid: Grid,
        most: int,
        what: str,
        checkpoint: Callable[[], None],
        expected: Collection[str] = (),
        ignored: Collection[str] = (),
    ) -> None:
        super().__init__(grid, expected, ignored)
        self.rows: list[Row] = []
        left_out = 0
        for number, cells in chain.from_iterable(zip(*batch) for batch in self.batches(checkpoint)):
            if len(self.rows) == most:
                message = f"{self.name} has more rows than the limit of {most:,} {what}"
                raise Problem(Code.LIMIT, None, message, "keep only the rows that are needed")
            row = grid.fitted(Row(number, list(map(tidy, cells))), self.header)
            if self.ignored:
                row = Row(number, ["" if at in self.ignored else cell for at, cell in enumerate(row.cells)])
            self.rows += [row] if not self.ignored or any(cell != "" for cell in row.cells) else []
            left_out += max(len(self.headings) - len(cells), 0)
            if left_out > _MOST_LEFT_OUT:
                message = f"the rows of {self.name} stop short of its header by more than the limit of {_MOST_LEFT_OUT:,} cells"
                raise Problem(Code.LIMIT, None, message, "delete the columns that are empty")
        if not self.rows:
            raise self.no_rows()
        self.is_numeric = cache(self._is_numeric)
        self._marks_in = cache(self._marks)
        self._spellings_in = cache(self._commonest_spellings)
        self.remarks += [*self._drop_notes(), *self._settle_totals()]

    @cached_property
    def columns(self) -> list[int]:
        """Those with a heading or a cell."""
        return [at for at, heading in enumerate(self.headings) if heading or any(cell != "" for cell in self.cells(at))]

    def keep(self, rows: list[Row]) -> None:
        """Leaves only these rows, by which alone a column is now numeric or not."""
        self.rows = rows
        self.is_numeric.cache_clear()

    def cells(self, column: int) -> Iterator[Cell]:
        return (row.cells[column] for row in self.rows)

    def _is_numeric(self, column: int) -> bool:
        """By a majority, so that one slip is reported as such, and doesn't turn a column into text."""
        words = [cell for cell in self.cells(column) if not is_numeral(cell)]
        slips = sum(not is_missing(cell) and not is_error(cell) for cell in words)
        return len(self.rows) - len(words) >= max(slips, 1)

    def value(self, row: Row, column: int) -> fmpq | str:
        """A number, or a name as its column most often spells it."""
        cell = self._usable(row, column)
        found = self._numeral(row, column)
        return self._settled(found, row, column) if found else self._spellings_in(column)[folded(text_of(cell))]

    def numbers(self, columns: Sequence[int], rows: Sequence[Row] | None = None) -> Iterator[list[fmpq]]:
        """Row by row. They may be compared or added, so they must be in one currency."""
        currency = ""
        for row in rows or self.rows:
            numbers = []
            for column in columns:
                if not (found := self._numeral(row, column)):
                    cell = self._usable(row, column)
                    is_dash = _DASH.fullmatch(text_of(cell))
                    advice = "if the dash means 0, write 0" if is_dash else "leave only the number in it"
                    raise self.problem(row.number, column, f"{shown(cell)} is not a number", advice)
                if found.currency and found.currency != (currency := currency or found.currency):
                    cause = (
                        f"{shown(row.cells[column])} is in {found.currency}, and the cells before it are in {currency}"
                    )
                    raise self.problem(row.number, column, cause, "convert them to one currency")
                numbers.append(self._settled(found, row, column))
            yield numbers

    def are_distinct(self, column: int) -> bool:
        """Whether every row has a cell of its own in a column."""
        cells = [folded(text_of(cell)) for cell in self.cells(column) if cell != ""]
        return len(set(cells)) == len(self.rows)

    def names(self, column: int, noun: str) -> list[str]:
        """A different one for each row."""
        seen: dict[str, int] = {}
        for row in self.rows:
            if row.cells[column] == "":
                raise self.problem(row.number, column, f"this {noun} has no name", "name it, or delete the row")
            name = text_of(row.cells[column])
            if seen.setdefault(name, row.number) != row.number:
                cause = f"{shown(name)} is already the {noun} of row {seen[name]}"
                raise self.problem(row.number, column, cause, f"give each {noun} a name of its own")
        return list(seen)

    def _usable(self, row: Row, column: int) -> Cell:
        cell = row.cells[column]
        if is_missing(cell):
            cause = f"{shown(cell)} is a missing value" if cell != "" else "the cell is empty"
            raise self.problem(row.number, column, cause, "fill it in; nothing is read as 0 unless it says so")
        if is_error(cell):
            advice = "mend the formula, or widen the column, and save again"
            raise self.problem(row.number, column, f"{shown(cell)} is a spreadsheet's error", advice)
        return cell

    def _numeral(self, row: Row, column: int) -> Numeral | None:
        try:
            return numeral(row.cells[column])
        except OverflowError:
            cause = f"this number is past the limit of {limits.DIGITS:,} digits"
            raise self.problem(row.number, column, cause, "use smaller numbers, or other units", Code.LIMIT) from None

    # The decimal mark

    def _settled(self, found: Numeral, row: Row, column: int) -> fmpq:
        """`1,200` is read as the other cells of its column show it must be, or failing those, the table's."""
        if (value := found.value) is not None:
            return value
        cell = text_of(row.cells[column])
        marks = self._marks_in(column) or self._marks_in(None) | self._customary(cell, found)
        if len(marks) == 1 and (value := found.with_mark(*marks)) is not None:
            return value
        small, large = map(write_exactly, sorted(found.readings, key=abs))
        why = "the other cells differ on the decimal mark" if marks else "no other cell shows the decimal mark"
        mark = POINT if POINT in cell else COMMA
        padded = re.sub(r"[.,][0-9]{3}", r"\g<0>0", cell)
        advice = f"write {cell.replace(mark, '')} or {padded}, or save the table as xlsx with its cells as numbers"
        raise self.problem(row.number, column, f"{shown(cell)} could be {large} or {small}: {why}", advice)

    def _marks(self, column: int | None) -> set[str]:
        if column is None:
            return set().union(*map(self._marks_in, range(len(self.headings))))
        return set(filter(None, map(proved_mark, (self.header.cells[column], *self.cells(column)))))

    def _customary(self, cell: str, found: Numeral) -> set[str]:
        """Where commas part the cells, a point is decimal. With money, the file's custom settles the other sign too."""
        separator = self.grid.separator
        if separator == ";":
            return {COMMA} if found.currency and POINT in cell else set()
        if separator == ",":
            return {POINT} if found.currency or POINT in cell else set()
        return {POINT} if found.currency in ("$", "£", "¥", "₹") and COMMA in cell else set()

    def _commonest_spellings(self, column: int) -> dict[str, str]:
        counts = Counter(map(text_of, self.cells(column)))
        return {folded(text): text for text, _ in reversed(counts.most_common())}

    # What stands under a table

    def _drop_notes(self) -> Iterator[Remark]:
        """Such as `Source: annual report`: a few words, each alone in its row, set off by an empty one."""
        first = len(self.rows)
        while first and _is_note(self.rows[first - 1]):
            first -= 1
        if 0 < first < len(self.rows) and self.rows[first].number > self.rows[first - 1].number + 1:
            (note, *_), self.rows = self.rows[first:], self.rows[:first]
            message = f"{self.name}: what stands from row {note.number} on is left out, as notes under the table"
            yield Remark(message, "if it is data, fill in its other cells")

    def _settle_totals(self) -> Iterator[Remark]:
        """A last row is left out only if it both is called a total and is one: `total` may be a state of loss."""
        *above, last = self.rows
        label = next(
            (cell for cell in last.cells if isinstance(cell, str) and _SUMMARY.fullmatch(cell.rstrip(":"))), ""
        )
        if len(above) < (1 if label else 3) or any(label and label in row.cells for row in above):
            return
        place, adds_up = f"{self.name}, row {last.number}", self._adds_up(above, last)
        if label and adds_up:
            self.rows.pop()
            yield Remark(f"{place} is left out: it holds the totals of the rows above", "if it is data, rename it")
        elif label or adds_up:
            why = f"is called {shown(label)}" if label else "is the sum of the rows above"
            yield Remark(f"{place} {why}, and is read like any other row", "if it only sums them up, delete it")

    def _adds_up(self, above: Sequence[Row], last: Row) -> bool:
        columns = [at for at, cell in enumerate(last.cells) if is_numeral(cell)]
        has_sum = False
        for column in columns:
            filled = [row for row in (*above, last) if not is_missing(row.cells[column])]
            try:
                *parts, total = (number for (number,) in self.numbers([column], filled))
            except Problem:
                return False
            if abs(sum(parts, ZERO) - total) > _TOTAL_SLACK * sum(map(abs, parts), ZERO):
                return False
            has_sum |= total != 0
        return has_sum


def _is_note(row: Row) -> bool:
    first, *others = (cell for cell in row.cells if cell != "")
    return len(row.cells) > 1 and not others and " " in text_of(first) and not is_numeral(first)
