"""`states from`: a row for each state, and a column for each quantity."""

from collections.abc import Sequence

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, plural
from cwplang.graph import build
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.declarations.definitions import declare_variable
from cwplang.semantics.names import Definition
from cwplang.semantics.tables.reading import allow_any_case, doubt_header, pointing_at, read_sheet
from cwplang.semantics.values import kind
from cwplang.syntax import tree
from cwplang.tables.cells import Spellings, folded, is_error, is_missing, shown
from cwplang.tables.sheet import Sheet

VARIABLE = "state"


def declare(context: Context, node: tree.FromTable) -> None:
    sheets = [read_sheet(context, file, limits.CELLS, "cells in one table") for file in node.files]
    names = []
    for file, sheet in zip(node.files, sheets):
        with pointing_at(file.span):
            names.append(_state_names(sheet))
    earlier = context.names.definitions.get(VARIABLE)
    if earlier and isinstance(earlier.value, Variable):
        variable, source = earlier.value, "the model"
    else:
        first = next((at for at, each in enumerate(names) if each), 0)
        values = names[first] or [f"s{number}" for number in range(1, len(sheets[first].rows) + 1)]
        variable, source = declare_variable(context, VARIABLE, values, node.span), sheets[first].name
        allow_any_case(context, names[first] or ())

    declared: dict[str, list[fmpq]] = {}
    for file, sheet, own in zip(node.files, sheets, names):
        with pointing_at(file.span):
            order = _order(sheet, own or _names_elsewhere(sheet, variable), variable, source)
            # Numbers under no heading, at the left edge, are the row numbers that R and pandas write.
            columns = [at for at in sheet.columns if (at != sheet.columns[0] or sheet.headings[at])]
            columns = [at for at in columns if sheet.is_numeric(at) or _has_only_errors(sheet, at)]
            if columns:
                doubt_header(context, file, sheet, columns)
            for column in columns:
                context.inputs.checkpoint()
                name = sheet.headings[column]
                numbers = [number for (number,) in sheet.numbers([column], [sheet.rows[at] for at in order])]
                # Each of several files may well repeat the scenario's number.
                if declared.get(name) != numbers:
                    _require_new(context, sheet, column)
                    context.names.define(name, Definition(build.per_value(variable, numbers), file.span))
                    declared[name] = numbers
    allow_any_case(context, declared)


def _state_names(sheet: Sheet) -> list[str] | None:
    first, *others = sheet.columns
    if others and not sheet.headings[first] and sheet.is_numeric(first):
        first = others[0]
    is_text = not sheet.is_numeric(first) and not all(is_missing(cell) or is_error(cell) for cell in sheet.cells(first))
    return sheet.names(first, "state") if is_text else None


def _names_elsewhere(sheet: Sheet, variable: Variable) -> list[str] | None:
    """A later column that holds the states' names. Matching its rows by position could mix them up."""
    states = set(map(folded, variable.values))
    for column in sheet.columns:
        cells = sheet.cells(column)
        if all(isinstance(cell, str) and folded(cell) in states for cell in cells) and not sheet.is_numeric(column):
            return sheet.names(column, "state")
    return None


def _order(sheet: Sheet, names: Sequence[str] | None, variable: Variable, source: str) -> Sequence[int]:
    """Which row holds each state. Rows that have names are matched by them."""
    if len(sheet.rows) != len(variable.values):
        message = f"{sheet.name} has {plural(len(sheet.rows), 'row')}, but {source} has {plural(len(variable.values), 'state')}"
        raise Problem(Code.BAD_TABLE, None, message, "give each table one row for each state")
    if names is None or tuple(names) == variable.values:
        return range(len(sheet.rows))
    spellings, order = Spellings(variable.values), {}
    for at, (row, name) in enumerate(zip(sheet.rows, names)):
        found = spellings.find(name)
        if len(found) != 1 or found[0] in order:
            cause = f"{shown(name)} is {'there twice' if len(found) == 1 else f'not a state of {source}'}"
            raise sheet.problem(
                row.number, row.cells.index(name) if name in row.cells else 0, cause, "name the same states in both"
            )
        order[found[0]] = at
    return [order[position] for position in range(len(order))]


def _has_only_errors(sheet: Sheet, column: int) -> bool:
    return all(map(is_error, sheet.cells(column)))


def _require_new(context: Context, sheet: Sheet, column: int) -> None:
    name, row = sheet.headings[column], sheet.header.number
    if not name:
        raise sheet.problem(row, column, "this column of numbers has no heading", "name it, or delete it")
    if earlier := context.names.definitions.get(name):
        cause = f"{shown(name)} is already {kind(earlier.value)}"
        raise sheet.problem(row, column, cause, "give the column another name", Code.DECLARED_TWICE)
