"""What people add around a table of payoffs: a row of probabilities, and rows and columns that sum the others up.

One is recognised only if both its name and its numbers fit. A name alone is an error, since it may be meant either way.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Problem
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.tables.cells import folded, shown, text_of
from cwplang.tables.grid import Remark, Row
from cwplang.tables.numerals import half_unit
from cwplang.tables.sheet import Sheet

_UNITS = r"( ?[(\[].*[)\]]| ?%)?:?"
_PROBABILITY = re.compile(
    r"((prior|state|estimated) )?(probabilit(y|ies|é)|probs?\.?|chances?|likelihoods?|wahrscheinlichkeit|probabilidad)"
    rf"( of .*)?{_UNITS}|priors?|pr? ?\(.*\)"
)
_EXPECTED = re.compile(
    rf"(em?v|e ?[(\[].*[)\]]|(expected|exp\.?)( monetary)?( value| payoff| profit| return| cost| npv)?|expectation"
    rf"|weighted (average|mean|sum)){_UNITS}"
)
_TOTAL = re.compile(rf"((grand |row )?totals?|sum|summe|gesamt){_UNITS}")
_AVERAGE = re.compile(rf"((row )?(average|avg\.?|mean)|laplace){_UNITS}")
_HIGHEST = re.compile(r"(column )?max(imum)?( payoff)?|best( payoff)?")
_LOWEST = re.compile(r"(column )?min(imum)?( payoff)?|worst( payoff)?")


class Limit(NamedTuple):
    """The expectation of some numbers, one for each state, is within `radius` of `centre`."""

    numbers: Sequence[fmpq]
    centre: fmpq
    radius: fmpq


class Probabilities(NamedTuple):
    row: int
    numbers: list[fmpq]
    rounding: list[fmpq]


class Margins:
    """Parts the payoffs, `rows` by `columns`, from what stands around them."""

    def __init__(
        self,
        sheet: Sheet,
        named_in: int,
        columns: Sequence[int],
        may_sum_up: Collection[int],
        can_hold: Callable[[Sequence[Limit]], bool],
    ) -> None:
        """`may_sum_up` are the columns whose headings are no declared event. `can_hold` tests limits for a distribution."""
        self._sheet, self._named_in, self._can_hold = sheet, named_in, can_hold
        summaries = self._summary_columns(columns, may_sum_up)
        self.columns = [column for column in columns if column not in summaries]
        self.rows = list(sheet.rows)
        self.probabilities = self._take_probabilities()
        self.remarks = list(self._drop_summary_rows())
        self.remarks += [self._settle(column) for column in summaries]

    def _name(self, row: Row) -> str:
        return folded(text_of(row.cells[self._named_in]))

    def _numbers(self, row: Row, columns: Sequence[int]) -> tuple[list[fmpq], list[fmpq]]:
        """Some cells, and how far each may have been rounded. A whole number is taken to be exact."""
        (numbers,) = self._sheet.numbers(columns, [row])
        return numbers, [ZERO if x.q == 1 else half_unit(row.cells[at], x) for at, x in zip(columns, numbers)]

    def _summary_columns(self, columns: Sequence[int], may_sum_up: Collection[int]) -> list[int]:
        """An average counts only at the end: Good, Average and Poor are states."""
        found, is_at_end = [], True
        for column in reversed(columns):
            name = folded(self._sheet.headings[column])
            is_named = _EXPECTED.fullmatch(name) or (is_at_end and (_TOTAL.fullmatch(name) or _AVERAGE.fullmatch(name)))
            is_at_end = is_at_end and bool(is_named) and column in may_sum_up
            found += [column] if is_named and column in may_sum_up else []
        return found[::-1] if len(found) < len(columns) else []

    def _take_probabilities(self) -> Probabilities | None:
        found = None
        for row in list(self.rows):
            # A decision may well be called P.
            is_named = _PROBABILITY.fullmatch(name := self._name(row))
            if not is_named and name != "p":
                continue
            numbers, rounding = self._numbers(row, self.columns)
            if "%" in name and sum(numbers, ZERO) > 2:
                numbers, rounding = [x / 100 for x in numbers], [(r or fmpq(1, 2)) / 100 for r in rounding]
            total = sum(numbers, ZERO)
            fits = all(0 <= x <= 1 for x in numbers) and abs(total - ONE) <= sum(rounding, ZERO)
            if found and (fits or is_named):
                raise self._problem(row, f"row {found.row} gives the probabilities already", "keep one of the two")
            if fits:
                found = Probabilities(row.number, numbers, rounding)
                self.rows.remove(row)
            elif is_named:
                cause = f"this is named like a row of probabilities, but is none: its numbers add up to {write_decimal(total)}"
                raise self._problem(
                    row, cause, "write them as 0.3 or 30%, adding up to 1; if it is a decision, rename it"
                )
        if not self.rows:
            raise self._sheet.no_rows()
        return found

    def _drop_summary_rows(self) -> Iterator[Remark]:
        """A last row that holds each column's best payoff would beat every decision."""
        while len(self.rows) > 2:
            *above, last = self.rows
            if not (
                work := next((work for names, work in _SUMMARY_ROWS.items() if names.fullmatch(self._name(last))), None)
            ):
                return
            (stated, rounding), columns = (
                self._numbers(last, self.columns),
                zip(*self._sheet.numbers(self.columns, above)),
            )
            if any(abs(work(column) - x) > r for column, x, r in zip(columns, stated, rounding)):
                return
            self.rows.pop()
            message = f"{self._sheet.name}, row {last.number} is left out: it sums up the rows above"
            yield Remark(message, "if it is a decision, rename it")

    def _settle(self, column: int) -> Remark:
        """Raises Problem unless a column's numbers fit its name."""
        sheet, heading = self._sheet, self._sheet.headings[column]
        limits = []
        for row in self.rows:
            ((stated,),), (payoffs, rounding) = sheet.numbers([column], [row]), self._numbers(row, self.columns)
            limits.append(Limit(payoffs, stated, half_unit(row.cells[column], stated) + sum(rounding, ZERO)))
        if _TOTAL.fullmatch(folded(heading)):
            what, fits = "totals", all(abs(sum(each.numbers, ZERO) - each.centre) <= each.radius for each in limits)
        elif _AVERAGE.fullmatch(folded(heading)) and all(abs(_mean(x) - centre) <= r for x, centre, r in limits):
            what, fits = "averages", True
        else:
            # A mean may be weighted by the table's probabilities, but by no others.
            what = "expected values" if _EXPECTED.fullmatch(folded(heading)) else "averages"
            fits = (what != "averages" or bool(self.probabilities)) and self._can_hold([*limits, *self._distribution()])
        if not fits:
            cause = (
                f"{shown(heading)} is named like a column of {what}, but its numbers are not those of the other columns"
            )
            advice = f'if it is a state, declare the `states` above or rename it; if not, end the line with ignore "{heading}"'
            raise sheet.problem(sheet.header.number, column, cause, advice)
        message = (
            f"{sheet.place(sheet.header.number, column)} is left out: {shown(heading)} holds the {what} of the others"
        )
        return Remark(
            message, f'if it is a state, declare the `states` above; to end this warning, add ignore "{heading}"'
        )

    def _distribution(self) -> Iterator[Limit]:
        """The table's own probabilities, if it has any."""
        _, numbers, rounding = self.probabilities or (0, [], [])
        for at, (number, radius) in enumerate(zip(numbers, rounding)):
            yield Limit([ONE if each == at else ZERO for each in range(len(numbers))], number, radius)

    def _problem(self, row: Row, cause: str, advice: str) -> Problem:
        return self._sheet.problem(row.number, self._named_in, cause, advice)


def _mean(numbers: Sequence[fmpq]) -> fmpq:
    return sum(numbers, ZERO) / len(numbers)


_SUMMARY_ROWS: dict[re.Pattern[str], Callable[[Sequence[fmpq]], fmpq]] = {_HIGHEST: max, _LOWEST: min, _AVERAGE: _mean}
