"""`states from`: a row for each state, and a column for each quantity."""

from collections.abc import Sequence

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.graph import build
from cwplang.model.names import spelled
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.declarations.definitions import declare_variable
from cwplang.semantics.names import Definition
from cwplang.semantics.tables.reading import allow_any_case, named_after, pointing_at, read_sheets, require_header
from cwplang.semantics.values import kind
from cwplang.syntax import tree
from cwplang.tables import labels
from cwplang.tables.cells import is_error, shown
from cwplang.tables.sheet import Sheet

VARIABLE = "state"


def declare(context: Context, node: tree.FromTable) -> None:
    sheets = read_sheets(context, node.files, node.clauses, (limits.CELLS, "cells in one table"))
    variable, source = _states(context, node, sheets)
    declared: dict[str, list[fmpq]] = {}
    for file, sheet, order in zip(node.files, sheets, _orders(node.files, sheets, variable, source)):
        alias = _alias(node, file)
        # Numbers under no heading, at the left edge, are the row numbers that R and pandas write.
        columns = [at for at in sheet.columns if (at != sheet.columns[0] or sheet.headings[at])]
        columns = [at for at in columns if sheet.is_numeric(at) or _has_only_errors(sheet, at)]
        with pointing_at(file.span):
            if columns and not alias:
                require_header(sheet, labels.label_column(sheet), columns, "name the columns with `as`")
            for column in columns:
                context.inputs.checkpoint()
                heading = sheet.headings[column]
                name = f"{alias}[{heading}]" if alias else heading
                numbers = [number for (number,) in sheet.numbers([column], [sheet.rows[at] for at in order])]
                # Each of several files may well repeat the scenario's number.
                if declared.get(name) != numbers:
                    _require_new(context, sheet, column, name)
                    context.names.define(name, Definition(build.per_value(variable, numbers), file.span))
                    declared[name] = numbers
    allow_any_case(context, declared)


def _states(context: Context, node: tree.FromTable, sheets: Sequence[Sheet]) -> tuple[Variable, Sheet | None]:
    """The variable, and the table that its values come from, unless it was declared above."""
    earlier = context.names.definitions.get(VARIABLE)
    if earlier and isinstance(earlier.value, Variable):
        return earlier.value, None
    for file, sheet in zip(node.files, sheets):
        if (column := labels.label_column(sheet)) is not None:
            with pointing_at(file.span):
                allow_any_case(context, names := sheet.names(column, "state"))
            return declare_variable(context, VARIABLE, names, node.span), sheet
    names = [f"s{number}" for number in range(1, len(sheets[0].rows) + 1)]
    return declare_variable(context, VARIABLE, names, node.span), sheets[0]


def _orders(
    files: Sequence[tree.File], sheets: Sequence[Sheet], variable: Variable, source: Sheet | None
) -> list[labels.Order]:
    """For each table, which row holds each state."""
    as_written, called = list(range(len(variable.values))), source.name if source else "the model"
    orders: dict[Sheet, labels.Order] = {source: as_written} if source else {}
    for file, sheet in zip(files, sheets):
        with pointing_at(file.span):
            labels.require_rows(sheet, variable.values, called)
            if sheet not in orders and (order := labels.by_labels(sheet, variable.values, called)):
                orders[sheet] = order
    model = next(iter(orders), sheets[0])
    orders.setdefault(model, as_written)
    unlabelled = []
    for file, sheet in zip(files, sheets):
        with pointing_at(file.span):
            if sheet not in orders and (rows := labels.by_shared_numbers(sheet, model, sheets)):
                orders[sheet] = [rows[at] for at in orders[model]]
            elif sheet not in orders:
                unlabelled.append((file, sheet))
    for file, sheet in unlabelled:
        if any(order != as_written for order in orders.values()):
            message = f"{sheet.name} has no labels, and the other tables' rows are not all in the order of the states"
            raise Problem(Code.BAD_TABLE, file.span, message, "give it a column of the states' names")
    return [orders.get(sheet, as_written) for sheet in sheets]


def _alias(node: tree.FromTable, file: tree.File) -> str:
    """What follows a file's `as`, if it has one."""
    end = min((each.span.start for each in node.files if each.span.start > file.span.start), default=node.span.end)
    own = (clause for clause in node.clauses if file.span.start < clause.span.start < end)
    return next((name.text for name in named_after("as", own)), "")


def _has_only_errors(sheet: Sheet, column: int) -> bool:
    return all(map(is_error, sheet.cells(column)))


def _require_new(context: Context, sheet: Sheet, column: int, name: str) -> None:
    row = sheet.header.number
    if not sheet.headings[column]:
        raise sheet.problem(row, column, "this column of numbers has no heading", "name it, or delete it")
    if earlier := context.names.definitions.get(name):
        cause = f"{shown(name)} is already {kind(earlier.value)}"
        advice = f"rename the column, or write `as cost` after the file, which makes it cost[{spelled(name)}]"
        raise sheet.problem(row, column, cause, advice, Code.DECLARED_TWICE)
