"""`decisions from`: a row for each decision, and a column for each event."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source, Span, listed
from cwplang.graph import build, lower
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Side, Term
from cwplang.model.names import spelled
from cwplang.model.nodes import Tabled
from cwplang.model.origin import Origin
from cwplang.model.possibility import Possibility
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE
from cwplang.model.table import Codes, Event, Scope, Table, join, spread
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.declarations.definitions import declare_decision, declare_variable
from cwplang.semantics.draft import Claim, Judgment
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.names import Silenced
from cwplang.semantics.tables.reading import (
    allow_any_case,
    pointing_at,
    read_sheets,
    require_header,
    row_name,
    row_origin,
    warn,
)
from cwplang.semantics.tables.scenarios import VARIABLE
from cwplang.semantics.values import Given, Linear, kind
from cwplang.syntax import tree
from cwplang.syntax.parser import parse
from cwplang.tables.cells import Spellings, folded, is_error, shown
from cwplang.tables.grid import Remark
from cwplang.tables.labels import NOTES
from cwplang.tables.margins import Limit, Margins
from cwplang.tables.numerals import is_numeral, readings
from cwplang.tables.sheet import Sheet

_IDS = re.compile(r"(\w+ )?(id|no|nr|number)|#|row|index")
_NAMES = re.compile(
    r"(\w+ )?(decision|plan|option|action|act|alternative|name|strategy|choice|policy|project|product|treatment)s?"
)
_NO_STATES = re.compile(r"id|rank|capex|(initial |up-?front |capital )?(outlay|investment|cost)")


def declare(context: Context, node: tree.FromTable) -> None:
    (file,) = node.files
    if tree.ANY_NAME in context.names.broken:
        raise Silenced
    (sheet,) = read_sheets(context, [file], node.clauses, (limits.DECISIONS, "decisions"))
    with pointing_at(file.span):
        headings = _Headings(context, sheet)
        named_in = _name_column(sheet, headings)
        columns = _payoff_columns(context, file, sheet, headings, named_in)
        may_sum_up = [at for at in columns if not (context.names.declared_variables and headings.is_event(at))]
        margins = Margins(sheet, named_in, columns, may_sum_up, partial(_can_hold, context, file))
        warn(context, file, margins.remarks)
        sheet.keep(margins.rows)
        columns = margins.columns
        names, payoffs = sheet.names(named_in, "decision"), list(sheet.numbers(columns))
        if context.names.declared_variables:
            events = list(map(headings.event, columns))
            scope, codes = _column_of_each_state(
                context, sheet, columns, [each and lower.event(each.event) for each in events]
            )
        else:
            variable = _declare_states(context, node, sheet, named_in, columns)
            scope, codes = (variable.id,), np.arange(len(columns))
            events = [
                Given(context.names.describe(variable, at), build.is_value(variable, at)) for at in codes.tolist()
            ]
        variables = tuple(context.names.variables[each] for each in scope)
        for row, name, numbers in zip(sheet.rows, names, payoffs):
            if earlier := context.names.definitions.get(name):
                cause = f"{shown(name)} is already {kind(earlier.value)}"
                raise sheet.problem(row.number, named_in, cause, "choose another name", Code.DECLARED_TWICE)
            with context.inside(context.frame.round(row_name(file, row.number))):
                payoff = Tabled(variables, Table(scope, codes, numbers)) if scope else numbers[int(codes)]
                declare_decision(context, name, payoff, file.span)
    allow_any_case(context, names)
    if margins.probabilities:
        _judge(context, row_origin(context, file, margins.probabilities.row), events, margins.probabilities.numbers)


def _judge(context: Context, origin: Origin, events: Sequence[Given | None], probabilities: Sequence[fmpq]) -> None:
    """A row of probabilities becomes a sharp judgment for each column."""
    stated = [each for each in events if each]
    text = f"not ({' or '.join(each.text for each in stated) or 'false'})"
    rest = Given(text, build.negation(build.any_of(each.event for each in stated)))
    forms = [Linear.probability(*(each or rest), Given()) for each in events]
    context.budget.spend_bounds(2 * len(forms), origin.span)
    claims = [Claim(form, side, number) for form, number in zip(forms, probabilities) for side in Side]
    context.draft.judgments.append(Judgment(claims, ONE, origin))


def _can_hold(context: Context, file: tree.File, limits: Sequence[Limit]) -> bool:
    """Whether one distribution over the columns puts each expectation within its limits."""
    variable, origin = Variable(0, VARIABLE, list(map(str, range(len(limits[0].numbers))))), context.origin(file.span)
    terms = [Term(Quantity.of(variable.table(each.numbers))) for each in limits]
    bounds = (
        Bound(term, side, each.centre - side.sign * each.radius, ONE, origin)
        for term, each in zip(terms, limits)
        for side in Side
    )
    return context.inputs.is_coherent(Beliefs((variable,), Possibility(), tuple(bounds)))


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

    def event(self, column: int) -> Given | None:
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
            return Given(spelled(source.text) if found else source.text, Checker(self._context).event(expression))
        except Problem as problem:
            cause, advice = problem.diagnostic.message, problem.diagnostic.help
            advice += f'; to leave the column out, end the line with ignore "{heading}"'
            raise sheet.problem(
                sheet.header.number, column, f"a heading must be an event, and {cause}", advice
            ) from None

    def _numeric_value(self, column: int) -> Given | None:
        numbers = readings(self._sheet.header.cells[column])
        meant = [
            (variable, position)
            for variable in self._context.names.declared_variables
            for position, number in enumerate(variable.numbers or () if numbers else ())
            if number in numbers
        ]
        if len(meant) > 1:
            ways = listed((f"`{variable.describe(position)}`" for variable, position in meant), "or")
            raise self._sheet.problem(self._sheet.header.number, column, f"this could be {ways}", "write which it is")
        return Given(Variable.describe(*meant[0]), build.is_value(*meant[0])) if meant else None


def _name_column(sheet: Sheet, headings: _Headings) -> int:
    """The first column, unless it holds numbers that are not names, as amounts to order would be."""
    first, *others = sheet.columns
    texts = [at for at in others if all(cell != "" and not is_numeral(cell) for cell in sheet.cells(at))]
    texts = [at for at in texts if not NOTES.fullmatch(folded(sheet.headings[at]))]
    if not sheet.is_numeric(first) or not texts:
        return first
    if titled := [at for at in texts if _NAMES.fullmatch(folded(sheet.headings[at]))]:
        return titled[0]
    if (
        (_numbers_rows(sheet, first) and texts[0] == others[0])
        or headings.is_event(first)
        or not sheet.are_distinct(first)
    ):
        return texts[0]
    heading = sheet.headings[texts[0]]
    cause = f"the decisions could be named by these numbers, or by {shown(heading)}"
    advice = f'head the names `decision`; if they are these numbers, end the line with ignore "{heading}"'
    raise sheet.problem(sheet.rows[0].number, first, cause, advice)


def _numbers_rows(sheet: Sheet, column: int) -> bool:
    return not sheet.headings[column] or bool(_IDS.fullmatch(folded(sheet.headings[column])))


def _payoff_columns(context: Context, file: tree.File, sheet: Sheet, headings: _Headings, named_in: int) -> list[int]:
    """All the others, but for row numbers and notes."""
    columns = []
    for column in sheet.columns:
        heading, cells = sheet.headings[column], list(sheet.cells(column))
        if column == named_in or (
            column < named_in and _numbers_rows(sheet, column) and not (heading and headings.is_event(column))
        ):
            continue
        is_notes = not any(is_numeral(cell) or is_error(cell) for cell in cells)
        if is_notes and context.names.declared_variables and not headings.is_event(column):
            continue
        if is_notes and not context.names.declared_variables and any(cell != "" for cell in cells):
            message = f"{sheet.place(sheet.header.number, column)}: this column holds no numbers, so it is no state"
            advice = f'if it is one, fill in its payoffs; if it holds notes, end the line with ignore "{heading}"'
            warn(context, file, [Remark(message, advice)])
        elif not heading:
            raise sheet.problem(sheet.header.number, column, "this column has no heading", "name its state or event")
        else:
            columns.append(column)
    if not columns:
        message = f"{sheet.name} has no column of payoffs: {sheet.columns_are}"
        raise Problem(Code.BAD_TABLE, None, message, "put each decision's name first, and then a payoff for each state")
    return columns


def _declare_states(
    context: Context, node: tree.FromTable, sheet: Sheet, named_in: int, columns: Sequence[int]
) -> Variable:
    require_header(sheet, named_in, columns, "declare the `states` above, or empty its first cell")
    for column in columns:
        sheet.find(heading := sheet.headings[column])
        if _NO_STATES.fullmatch(folded(heading)):
            advice = f'end the line with ignore "{heading}"; if it is a state, declare the `states` above'
            raise sheet.problem(sheet.header.number, column, f"{shown(heading)} is no name for a state", advice)
    are_numbers = all(is_numeral(sheet.header.cells[column]) for column in columns)
    values = next(sheet.numbers(columns, [sheet.header])) if are_numbers else [sheet.headings[at] for at in columns]
    variable = declare_variable(context, VARIABLE, values, node.span)
    allow_any_case(context, variable.values)
    return variable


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
