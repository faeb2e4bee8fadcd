"""`decisions from`: a row for each decision, and a column for each event."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source, Span, listed
from cwplang.graph import lower
from cwplang.model.nodes import Tabled
from cwplang.model.table import Codes, Event, Scope, Table, join, spread
from cwplang.semantics.context import Context
from cwplang.semantics.declarations.definitions import declare_decision, declare_variable
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.names import Silenced
from cwplang.semantics.tables.reading import allow_any_case, doubt_header, pointing_at, read_sheet, row_name, warn
from cwplang.semantics.tables.scenarios import VARIABLE
from cwplang.semantics.values import kind
from cwplang.syntax import tree
from cwplang.syntax.parser import parse
from cwplang.tables.cells import Spellings, is_error, shown
from cwplang.tables.grid import Remark
from cwplang.tables.numerals import is_numeral, readings
from cwplang.tables.sheet import Sheet


def declare(context: Context, node: tree.FromTable) -> None:
    (file,) = node.files
    if tree.ANY_NAME in context.names.broken:
        raise Silenced
    sheet = read_sheet(context, file, limits.DECISIONS, "decisions")
    with pointing_at(file.span):
        headings = _Headings(context, sheet)
        named_in = _name_column(sheet, headings)
        columns = _payoff_columns(context, file, sheet, headings, named_in)
        names, payoffs = sheet.names(named_in, "decision"), list(sheet.numbers(columns))
        if context.names.variables:
            scope, codes = _column_of_each_state(context, sheet, columns, list(map(headings.event, columns)))
        else:
            if sheet.headings[named_in]:
                doubt_header(context, file, sheet, columns)
            variable = declare_variable(context, VARIABLE, _states(sheet, columns), node.span)
            allow_any_case(context, variable.values)
            scope, codes = (variable.id,), np.arange(len(columns))
        variables = tuple(context.names.variables[each] for each in scope)
        for row, name, numbers in zip(sheet.rows, names, payoffs):
            if earlier := context.names.definitions.get(name):
                cause = f"{shown(name)} is already {kind(earlier.value)}"
                raise sheet.problem(row.number, named_in, cause, "choose another name", Code.DECLARED_TWICE)
            with context.inside(context.frame.round(row_name(file, row.number))):
                payoff = Tabled(variables, Table(scope, codes, numbers)) if scope else numbers[int(codes)]
                declare_decision(context, name, payoff, file.span)
    allow_any_case(context, names)


class _Headings:
    """A heading is a name, a value of a numeric variable, or any event in the language."""

    def __init__(self, context: Context, sheet: Sheet) -> None:
        self._context, self._sheet = context, sheet
        self._names = list({**context.names.outcomes, **context.names.definitions})
        self._spellings = Spellings(self._names)

    def is_event(self, column: int) -> bool:
        try:
            self.event(column)
        except Problem:
            return False
        return True

    def event(self, column: int) -> Event | None:
        """None for `else`."""
        sheet, heading = self._sheet, self._sheet.headings[column]
        if heading.casefold() == "else":
            return None
        found = self._spellings.find(heading)
        if not found and (event := self._numeric_value(column)):
            return event
        source = Source(sheet.name, self._names[found[0]] if len(found) == 1 else heading)
        span = Span(source, 0, len(source.text))
        expression: tree.Expression = tree.Name(span, source.text)
        if not found:
            match parse(source):
                case [tree.Judgment(_, claim, ())], () if isinstance(claim, tree.Expression):
                    expression = claim
        try:
            return lower.event(Checker(self._context).event(expression))
        except Problem as problem:
            cause, advice = problem.diagnostic.message, problem.diagnostic.help
            raise sheet.problem(
                sheet.header.number, column, f"a heading must be an event, and {cause}", advice
            ) from None

    def _numeric_value(self, column: int) -> Event | None:
        numbers = readings(self._sheet.header.cells[column])
        meant = [
            (variable, position)
            for variable in self._context.names.variables
            for position, number in enumerate(variable.numbers or () if numbers else ())
            if number in numbers
        ]
        if len(meant) > 1:
            ways = listed((f"`{variable.describe(position)}`" for variable, position in meant), "or")
            raise self._sheet.problem(self._sheet.header.number, column, f"this could be {ways}", "write which it is")
        return meant[0][0].equals(meant[0][1]) if meant else None


def _name_column(sheet: Sheet, headings: _Headings) -> int:
    """The first. Names can be numbers, such as amounts to order; but then a column of text raises a doubt."""
    first, *others = sheet.columns
    texts = [at for at in others if all(cell != "" and not is_numeral(cell) for cell in sheet.cells(at))]
    if not sheet.is_numeric(first):
        return first
    is_numbering = not sheet.headings[first] and texts[:1] == others[:1]
    if texts and (is_numbering or headings.is_event(first)):
        return texts[0]
    if texts:
        cause = f"the decisions could be named by these numbers, or by {shown(sheet.headings[texts[0]])}"
        advice = "put the names first; if they are these numbers, delete the column of text"
        raise sheet.problem(sheet.rows[0].number, first, cause, advice)
    return first


def _payoff_columns(context: Context, file: tree.File, sheet: Sheet, headings: _Headings, named_in: int) -> list[int]:
    """All the others, but for row numbers and notes."""
    columns = []
    for column in sheet.columns:
        heading, cells = sheet.headings[column], list(sheet.cells(column))
        if column == named_in or (column < named_in and not heading):
            continue
        is_notes = not any(is_numeral(cell) or is_error(cell) for cell in cells)
        if is_notes and context.names.variables and not headings.is_event(column):
            continue
        if is_notes and not context.names.variables and any(cell != "" for cell in cells):
            message = f"{sheet.place(sheet.header.number, column)}: this column holds no numbers, so it is no state"
            advice = (
                "if it is one, fill in its payoffs; if it holds notes, declare the `states` above to end this warning"
            )
            warn(context, file, [Remark(message, advice)])
        elif not heading:
            raise sheet.problem(sheet.header.number, column, "this column has no heading", "name its state or event")
        else:
            columns.append(column)
    if not columns:
        message = f"{sheet.name} has no column of payoffs: {sheet.columns_are}"
        raise Problem(Code.BAD_TABLE, None, message, "put each decision's name first, and then a payoff for each state")
    return columns


def _states(sheet: Sheet, columns: Sequence[int]) -> Sequence[str | fmpq]:
    for column in columns:
        sheet.find(sheet.headings[column])
    if all(is_numeral(sheet.header.cells[column]) for column in columns):
        return next(sheet.numbers(columns, [sheet.header]))
    return [sheet.headings[column] for column in columns]


def _column_of_each_state(
    context: Context, sheet: Sheet, columns: Sequence[int], events: Sequence[Event | None]
) -> tuple[Scope, Codes]:
    """Every possible state must be in exactly one column."""
    stated = [event for event in events if event]
    scope = (
        join(*stated, *(context.names.variables[each].anything for event in stated for each in event.variables))
        if stated
        else ()
    )
    codes = np.full([len(context.names.variables[variable].values) for variable in scope], -1)
    possible, row = context.possibility, sheet.header.number
    for at, event in sorted(enumerate(events), key=lambda pair: pair[1] is None):
        if event is None and events.index(None) != at:
            raise sheet.problem(row, columns[at], "`else` is there twice", "keep one", Code.CASE_COVERAGE)
        mask = spread(event.mask, event.scope, scope) if event else codes < 0
        if possible.meets(twice := Event(scope, mask & (codes >= 0))):
            state = possible.example(twice)
            other = sheet.headings[columns[codes[tuple(state[variable] for variable in scope)]]]
            cause = (
                f"this and {shown(other)} both apply when {context.names.describe_state(state) or 'anything happens'}"
            )
            raise sheet.problem(row, columns[at], cause, "make the headings exclusive", Code.CASE_COVERAGE)
        codes = np.where(mask, at, codes)
    if possible.meets(missed := Event(scope, codes < 0)):
        message = (
            f"{sheet.name}, row {row}: no column applies when {context.names.describe_state(possible.example(missed))}"
        )
        raise Problem(Code.CASE_COVERAGE, None, message, "add a column for that, or one headed `else`")
    return scope, np.maximum(codes, 0)
