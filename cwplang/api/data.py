"""Python's numbers and arrays, as the exact numbers of a model."""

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


@runtime_checkable
class PandasFrame(Protocol):
    def itertuples(self, index: bool, name: None) -> Iterable[tuple[Any, ...]]: ...


@runtime_checkable
class PolarsFrame(Protocol):
    def get_columns(self) -> Sequence[Any]: ...


Frame = PandasFrame | PolarsFrame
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
    index: Any = getattr(value, "index", None)
    has_labels = are_labels(index) or not getattr(index, "is_monotonic_increasing", True)
    if isinstance(value, Mapping | set | frozenset | Frame) or has_labels:
        message = (
            f"{place} is a {type(value).__name__}{' with labels' if has_labels else ''}, and a list goes by position"
        )
        advice = "pass the numbers as a list, in the order of the variable's values, or pass a table in `tables`"
        raise Problem(Code.BAD_OVERRIDE, None, message, advice)
    items = [_required(f"{place}[{at}]", item) for at, item in enumerate(items_of(value))]
    if not items:
        raise Problem(Code.BAD_OVERRIDE, None, f"{place} is empty", "pass one number or more")
    return items


def items_of(column: Any) -> Iterable[object]:
    """A column's cells. Iterating a Series would widen a float32's 0.1 to 0.10000000149."""
    is_narrow = str(getattr(column, "dtype", "")).lower() == "float32" and hasattr(column, "to_numpy")
    items: Iterable[object] = column.to_numpy() if is_narrow else column
    return items


def are_labels(index: Any) -> bool:
    """Whether an index is sure to hold labels. Whole numbers with no name may only number the rows.

    With one, as from `value_counts`, they are values.
    """
    return hasattr(index, "dtype") and (index.dtype.kind not in "iu" or getattr(index, "name", None) is not None)


def _required(place: str, value: object) -> fmpq:
    number = read_number(value) if isinstance(value, str) else exact_number(value)
    if number is None:
        what = (
            repr(value)[:40] if isinstance(value, str | float | Decimal | None) else f"of type {type(value).__name__}"
        )
        advice = f"pass a finite number of up to {limits.DIGITS:,} digits, or a flat list of them"
        raise Problem(Code.BAD_OVERRIDE, None, f"{place} is {what}, which is not a number for a model", advice)
    return number


def exact_number(value: object) -> fmpq | None:
    """None if it is no number. A float means the decimal that it prints as, so that 0.1, 0.2 and 0.7 add up to 1."""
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
