"""`unknowns from`: a row for each unknown, with its limits and perhaps its best estimate."""

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model.rational import ONE, write_decimal
from cwplang.semantics.context import Context
from cwplang.semantics.declarations import unknowns
from cwplang.semantics.tables.reading import allow_any_case, pointing_at, read_sheets, row_origin
from cwplang.syntax import tree
from cwplang.tables.cells import is_missing, shown
from cwplang.tables.grid import Row
from cwplang.tables.sheet import Sheet

_COLUMNS = "name", "low", "high", "base", "confidence"


def declare(context: Context, node: tree.FromTable) -> None:
    (file,) = node.files
    (sheet,) = read_sheets(context, [file], node.clauses, (limits.ROWS, "unknowns"), _COLUMNS[:3])
    with pointing_at(file.span):
        named_in, low_in, high_in = map(sheet.require, _COLUMNS[:3])
        base_in, confidence_in = map(sheet.find, _COLUMNS[3:])
        if base_in is None:
            _refuse_unread_numbers(sheet, {named_in, low_in, high_in})
        names = sheet.names(named_in, "unknown")
        for name, row, (low, high) in zip(names, sheet.rows, _each_row(sheet, low_in, high_in)):
            context.inputs.checkpoint()
            base, confidence = _optional(sheet, row, base_in), _optional(sheet, row, confidence_in)
            if low > high:
                cause = f"the low limit, {write_decimal(low)}, is above the high one, {write_decimal(high)}"
                raise sheet.problem(row.number, low_in, cause, "swap them", Code.REVERSED_INTERVAL)
            if base_in is not None and base is not None and not low <= base <= high:
                cause, advice = f"{write_decimal(base)} lies outside the limits", "widen them to hold it"
                raise sheet.problem(row.number, base_in, cause, advice, Code.OUT_OF_RANGE)
            if confidence_in is not None and confidence is not None and not 0 <= confidence <= 1:
                cause, advice = "a confidence lies between 0 and 1", "write it as in 0.8 or 80%"
                raise sheet.problem(row.number, confidence_in, cause, advice, Code.CONFIDENCE_RANGE)
            if (unknown := unknowns.between(context, name, low, high, file.span)) and base is not None:
                origin = row_origin(context, file, row.number)
                unknowns.judge_near(context, unknown, base, ONE if confidence is None else confidence, origin)
    allow_any_case(context, names)


def _each_row(sheet: Sheet, *columns: int) -> list[list[fmpq]]:
    """Each row has a unit of its own, so one may be in euros and the next in dollars."""
    return [numbers for row in sheet.rows for numbers in sheet.numbers(columns, [row])]


def _optional(sheet: Sheet, row: Row, column: int | None) -> fmpq | None:
    return None if column is None or is_missing(row.cells[column]) else next(sheet.numbers([column], [row]))[0]


def _refuse_unread_numbers(sheet: Sheet, read: set[int]) -> None:
    """Best estimates under another heading would be lost without a word."""
    for column in sheet.columns:
        if column not in read and column not in sheet.ignored and sheet.is_numeric(column):
            heading = shown(sheet.headings[column])
            message = f"{sheet.name} has no column `base`, and its column {heading} would not be read"
            advice = f"if those are the best estimates, head them `base`; if not, add `ignore {heading}`"
            raise Problem(Code.BAD_TABLE, None, message, advice)
