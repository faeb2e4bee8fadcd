"""Python's numbers, arrays and tables, as the exact numbers and grids of a model."""

import datetime
import numbers
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, SupportsFloat, runtime_checkable

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model.rational import MOST_BITS, read_number
from cwplang.tables.cells import Cell
from cwplang.tables.grid import Grid, Held


@runtime_checkable
class Frame(Protocol):
    """A pandas DataFrame."""

    def itertuples(self, index: bool, name: None) -> Iterable[tuple[Any, ...]]: ...


Number = SupportsFloat | str
Values = Mapping[str, Number | Iterable[Number]]
Table = Frame | Iterable[Mapping[Any, object]] | Mapping[Any, Iterable[object]]
Tables = Mapping[str, Table]


def exact_values(values: Values) -> dict[str, fmpq | Sequence[fmpq]]:
    if not isinstance(values, Mapping) or not all(isinstance(name, str) for name in values):
        raise Problem(Code.BAD_OVERRIDE, None, "`values` must map names to numbers", 'write values={"cost": 80}')
    return {unicodedata.normalize("NFC", name): _bound(f"values[{name!r}]", value) for name, value in values.items()}


def _bound(place: str, value: object) -> fmpq | list[fmpq]:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return _required(place, value)
    # A list goes by position, so labels would be ignored without a word.
    labels = getattr(value, "index", None)
    if isinstance(value, Mapping | set | frozenset | Frame) or _are_labels(labels):
        message = (
            f"{place} is a {type(value).__name__}{' with labels' * _are_labels(labels)}, and a list goes by position"
        )
        advice = "pass the numbers as a list, in the order of the variable's values, or pass a table in `tables`"
        raise Problem(Code.BAD_OVERRIDE, None, message, advice)
    items = [_required(f"{place}[{at}]", item) for at, item in enumerate(_items(value))]
    if not items:
        raise Problem(Code.BAD_OVERRIDE, None, f"{place} is empty", "pass one number or more")
    return items


def _items(column: Any) -> Iterable[object]:
    """Iterating a Series would widen a float32's 0.1 to 0.10000000149."""
    items: Iterable[object] = (
        column.to_numpy() if getattr(column, "dtype", None) == np.float32 and hasattr(column, "to_numpy") else column
    )
    return items


def _are_labels(index: Any) -> bool:
    """Whole numbers with no name only number the rows. With one, as from `value_counts`, they are values."""
    return hasattr(index, "dtype") and (index.dtype.kind not in "iu" or getattr(index, "name", None) is not None)


def _required(place: str, value: object) -> fmpq:
    number = read_number(value) if isinstance(value, str) else _exact(value)
    if number is None:
        what = (
            repr(value)[:40] if isinstance(value, str | float | Decimal | None) else f"of type {type(value).__name__}"
        )
        advice = f"pass a finite number of up to {limits.DIGITS:,} digits, or a flat list of them"
        raise Problem(Code.BAD_OVERRIDE, None, f"{place} is {what}, which is not a number for a model", advice)
    return number


def _exact(value: object) -> fmpq | None:
    """A float means the decimal that it prints as, so that 0.1, 0.2 and 0.7 add up to 1."""
    match value:
        case float() | np.floating() | Decimal():
            return read_number(str(value))
        case numbers.Integral() | np.bool_():
            number = fmpq(int(value))
        case Fraction():
            number = fmpq(value.numerator, value.denominator)
        case fmpq():
            number = value
        case _:
            return None
    return number if number.height_bits() <= MOST_BITS else None


def grid_of(name: str, table: Any) -> Grid:
    """A copy, with the header as row 1, as in the file that it stands in for."""
    if isinstance(table, Frame):
        columns = _frame_columns(name, table)
    elif isinstance(table, Mapping) and all(_is_collection(column) for column in table.values()):
        _require_aligned(name, table.values())
        columns = [(heading, list(_items(column))) for heading, column in table.items()]
    elif (rows := _dicts(table)) is not None:
        headings = dict.fromkeys(heading for row in rows for heading in row)
        columns = [(heading, [row.get(heading) for row in rows]) for heading in headings]
    else:
        advice = "pass a DataFrame, a list of dicts with one for each row, or a dict of columns"
        raise Problem(Code.BAD_TABLE, None, f"tables[{name!r}] is not a table", advice)
    if len({len(cells) for _, cells in columns}) > 1:
        message = f"the columns of tables[{name!r}] differ in length"
        raise Problem(Code.BAD_TABLE, None, message, "give each a cell for every row, with None for a missing one")
    cells = ([_cell(heading), *map(_cell, column)] for heading, column in columns)
    return Held(name, list(zip(*cells)), starts_with_header=True)


def _require_aligned(name: str, columns: Iterable[Any]) -> None:
    indexes = [column.index for column in columns if _are_labels(getattr(column, "index", None))]
    if not all(index.equals(indexes[0]) for index in indexes):
        message = f"the Series in tables[{name!r}] are labelled differently, and columns are joined by position"
        raise Problem(Code.BAD_TABLE, None, message, "join them by their labels first, with pandas.DataFrame(...)")


def _dicts(table: Any) -> list[Mapping[object, object]] | None:
    rows: list[Any] = list(table) if _is_collection(table) else [None]
    return rows if all(isinstance(row, Mapping) for row in rows) else None


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _frame_columns(name: str, frame: Any) -> list[tuple[object, list[object]]]:
    """The index comes first, unless it only numbers the rows."""
    if frame.columns.nlevels > 1:
        message = f"tables[{name!r}] has {frame.columns.nlevels} levels of column names"
        raise Problem(Code.BAD_TABLE, None, message, "give each column one name")
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [(level.name, list(level)) for level in levels if level.name not in frame.columns and _are_labels(level)]
    return columns + [(heading, list(_items(column))) for heading, column in frame.items()]


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if (number := _exact(value)) is not None:
        return number
    if isinstance(value, int):
        return f"1e{limits.DIGITS + 1}"  # Too long to print; whoever reads it is told of the limit.
    if value is None or str(value) in ("nan", "NaN", "NaT", "<NA>"):
        return ""
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)
