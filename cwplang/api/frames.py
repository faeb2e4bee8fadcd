"""Python's tables, as the grids of a model."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cwplang import limits
from cwplang.api.data import PandasFrame, PolarsFrame, are_labels, exact_number, items_of
from cwplang.diagnostics import Code, Problem
from cwplang.tables.cells import Cell, is_missing, tidy
from cwplang.tables.grid import Held
from cwplang.tables.numerals import is_numeral

_Column = tuple[object, list[object]]
"""A heading, and the cells under it."""


class StandIn(Held):
    """A copy of a table, with the header as row 1, as in the file that it stands in for."""

    def __init__(self, name: str, table: Any) -> None:
        columns, index = _columns(name, table)
        if len({len(cells) for _, cells in columns}) > 1:
            message = f"the columns of tables[{name!r}] differ in length"
            raise Problem(Code.BAD_TABLE, None, message, "give each a cell for every row, with None for a missing one")
        levels = [] if index is None else [index.get_level_values(level) for level in range(index.nlevels)]
        headings = [heading for heading, _ in columns]
        labels = [(level.name, list(level)) for level in levels if level.name not in headings and are_labels(level)]
        cells = [[_cell(heading), *map(_cell, column)] for heading, column in (*labels, *columns)]
        super().__init__(name, list(zip(*cells)), starts_with_header=True)

        if len(levels) == 1 and not are_labels(levels[0]) and not any(_has_text(column[1:]) for column in cells):
            self.numbering = list(map(int, levels[0]))


def _columns(name: str, table: Any) -> tuple[list[_Column], Any]:
    """With pandas' index of the rows, or None."""
    if isinstance(table, PolarsFrame):
        return [(column.name, list(items_of(column))) for column in table.get_columns()], None
    if isinstance(table, PandasFrame):
        frame: Any = table
        if frame.columns.nlevels > 1:
            message = f"tables[{name!r}] has {frame.columns.nlevels} levels of column names"
            raise Problem(Code.BAD_TABLE, None, message, "give each column one name")
        return [(heading, list(items_of(column))) for heading, column in frame.items()], frame.index
    if isinstance(table, Mapping) and all(map(_is_collection, table.values())):
        index = _common_index(name, table.values())
        return [(heading, list(items_of(column))) for heading, column in table.items()], index
    rows: list[Any] = list(table) if _is_collection(table) else [None]
    if all(isinstance(row, Mapping) for row in rows):
        headings = dict.fromkeys(heading for row in rows for heading in row)
        return [(heading, [row.get(heading) for row in rows]) for heading in headings], None
    advice = "pass a DataFrame, a list of dicts with one for each row, or a dict of columns"
    is_lazy = type(table).__name__ == "LazyFrame"
    raise Problem(Code.BAD_TABLE, None, f"tables[{name!r}] is not a table", "call its collect()" if is_lazy else advice)


def _common_index(name: str, columns: Iterable[Any]) -> Any:
    """That of the Series among the columns, or None."""
    indexes = [column.index for column in columns if hasattr(getattr(column, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        message = f"the Series in tables[{name!r}] are labelled differently, and columns are joined by position"
        advice = "join them by their labels first, with pandas.DataFrame(...); or, to go by position, pass lists"
        raise Problem(Code.BAD_TABLE, None, message, advice)
    return indexes[0] if indexes else None


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _has_text(cells: Sequence[Cell]) -> bool:
    return any(not is_numeral(cell) and not is_missing(cell) for cell in map(tidy, cells))


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if (number := exact_number(value)) is not None:
        return number
    if isinstance(value, int):
        return f"1e{limits.DIGITS + 1}"  # Too long to print; whoever reads it is told of the limit.
    if value is None or str(value) in ("nan", "NaN", "NaT", "<NA>"):
        return ""
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)
