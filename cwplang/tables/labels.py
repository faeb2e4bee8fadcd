"""Matching the rows of tables to states by their labels, wherever those stand. Position is the last resort."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cwplang.diagnostics import Code, Problem, listed, plural
from cwplang.model.rational import write_exactly
from cwplang.tables.cells import Spellings, folded, is_error, is_missing, shown, text_of
from cwplang.tables.sheet import Sheet

NOTES = re.compile(r"(note|comment|remark|description|source|unit)s?")
"""Headings of text that is not a label."""
_KEYS = re.compile(r"(\w+ )?(id|year|scenario|state|sim|simulation|iteration|run|draw|sample|trial)|")
"""Headings of numbers that surely are labels."""

Order = Sequence[int]
"""For each state, the position of its row."""


def label_column(sheet: Sheet) -> int | None:
    """The text that names the rows: the first column, or else the first that has something different in each row."""
    first, *others = sheet.columns
    if others and not sheet.headings[first] and sheet.is_numeric(first):
        first = others[0]
    if _is_text(sheet, first):
        return first
    texts = (at for at in others if _is_text(sheet, at) and not NOTES.fullmatch(folded(sheet.headings[at])))
    return next((at for at in texts if sheet.are_distinct(at)), None)


def require_rows(sheet: Sheet, states: Sequence[str], source: str) -> None:
    if len(sheet.rows) != len(states):
        message = f"{sheet.name} has {plural(len(sheet.rows), 'row')}, but {source} has {plural(len(states), 'state')}"
        raise Problem(Code.BAD_TABLE, None, message, "give each table one row for each state")


def by_labels(sheet: Sheet, states: Sequence[str], source: str) -> Order | None:
    """The order that a column of the states' names gives. None if no column seems meant to hold them."""
    spellings, found = Spellings(states), {}
    for column in sheet.columns:
        # One cell rules out nearly every column of a large table.
        if any(map(spellings.find, _labels(sheet, column, 1))) and (
            order := _matched(_labels(sheet, column), spellings)
        ):
            found[column] = order
    if found:
        texts = {column: order for column, order in found.items() if not sheet.is_numeric(column)}
        return _agreed(sheet, texts or found)
    if order := _matched(list(map(str, sheet.grid.numbering or ())), spellings):
        return order
    for column in filter(lambda at: _is_text(sheet, at), sheet.columns):
        labels = _labels(sheet, column)
        if column == label_column(sheet) and (column <= sheet.columns[0] + 1 or any(map(spellings.find, labels))):
            _refuse(sheet, column, labels, spellings, source)
    return None


def by_shared_numbers(sheet: Sheet, model: Sheet, sheets: Sequence[Sheet]) -> Order | None:
    """For each row of another table, the row with the same label: a number that all the tables have under one heading."""
    found = {}
    for column in sheet.columns:
        heading = sheet.headings[column]
        twins = [_twin(each, sheet, column) for each in (model, *sheets)]
        if twins[0] is None or not sheet.is_numeric(column) or not sheet.are_distinct(column):
            continue
        is_key = _KEYS.fullmatch(folded(heading))
        if not is_key and _labels(sheet, column, 1)[0] not in _labels(model, twins[0]):
            continue
        spellings, labels = Spellings(_labels(model, twins[0])), _labels(sheet, column)
        if (order := _matched(labels, spellings)) and (is_key or None not in twins):
            found[column] = order
        elif is_key and heading and model.are_distinct(twins[0]):
            _refuse(sheet, column, labels, spellings, model.name)
    return _agreed(sheet, found) if found else None


def _twin(other: Sheet, sheet: Sheet, column: int) -> int | None:
    """The column of another table with the same heading. Row numbers at the left edge have none."""
    if heading := sheet.headings[column]:
        return other.find(heading)
    return other.columns[0] if column == sheet.columns[0] and not other.headings[other.columns[0]] else None


def _is_text(sheet: Sheet, column: int) -> bool:
    return not sheet.is_numeric(column) and not all(is_missing(cell) or is_error(cell) for cell in sheet.cells(column))


def _labels(sheet: Sheet, column: int, count: int | None = None) -> list[str]:
    """The first so many cells, or all, with each number spelt as a variable's value is."""

    def spelt() -> Iterator[str]:
        for row in sheet.rows[:count]:
            label = text_of(row.cells[column])
            with suppress(Problem):
                label = label if isinstance(value := sheet.value(row, column), str) else write_exactly(value)
            yield label

    return list(spelt())


def _matched(labels: Sequence[str], spellings: Spellings) -> Order | None:
    """None unless each label is a different one of the spellings."""
    rows = {found[0]: at for at, found in enumerate(map(spellings.find, labels)) if len(found) == 1}
    return [rows[state] for state in sorted(rows)] if labels and len(rows) == len(labels) else None


def _agreed(sheet: Sheet, orders: dict[int, Order]) -> Order:
    keys = {column: order for column, order in orders.items() if _KEYS.fullmatch(folded(sheet.headings[column]))}
    first, *others = (keys or orders).values()
    if any(order != first for order in others):
        columns = listed((shown(sheet.headings[column]) for column in keys or orders), "or")
        message = f"the rows of {sheet.name} could be labelled by {columns}, which give different orders"
        raise Problem(Code.BAD_TABLE, None, message, "head the labels `state`")
    return first


def _refuse(sheet: Sheet, column: int, labels: Sequence[str], spellings: Spellings, source: str) -> None:
    seen = set()
    for row, label in zip(sheet.rows, labels):
        found = spellings.find(label)
        if len(found) != 1 or found[0] in seen:
            cause = f"{shown(label)} is {'there twice' if len(found) == 1 else f'not a state of {source}'}"
            advice = (
                f'name the same states in both; to go by position, end the line with ignore "{sheet.headings[column]}"'
            )
            raise sheet.problem(row.number, column, cause, advice)
        seen.add(found[0])
