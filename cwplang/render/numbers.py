"""Numbers for people: four significant digits, and more where fewer would make different numbers look the same."""

import re
from collections.abc import Callable, Iterable

from cwplang.model.rational import from_float, read_decimal, write_decimal

DIGITS = 4
_MOST_DIGITS = 17


def number(value: float, digits: int = DIGITS) -> str:
    text = write_decimal(from_float(value), digits)
    if 0.99 < value < 1:
        # A float this close to 1 has few digits left after its nines.
        text = f"{float(text):.15f}".rstrip("0").rstrip(".")
    return re.sub(r"^(-?)(\d{5,})(?!\d*e)", lambda whole: f"{whole[1]}{int(whole[2]):,}", text)


def loss(value: float, digits: int = DIGITS) -> str:
    """A distance or an incoherence: in fixed decimals, so that a column lines up, unless it is tiny."""
    return f"{value:.{digits}f}" if 0.001 <= value < 1000 else number(value, digits)


def least_level(value: float) -> str:
    """Rounded up, so that it works when it is pasted."""
    return write_decimal(read_decimal(repr(value)), 6, "up")


def apart(values: Iterable[float], write: Callable[[float, int], str] = number) -> dict[float, str]:
    """Text for each value, with just enough digits to tell it from its neighbours."""
    ordered = sorted(set(values))
    digits = dict.fromkeys(ordered, DIGITS)
    for low, high in zip(ordered, ordered[1:]):
        enough = next((d for d in range(DIGITS, _MOST_DIGITS) if write(low, d) != write(high, d)), _MOST_DIGITS)
        # Results this close are one number: reached by two routes, or widened after an irrational function.
        if high - low > 1e-10 * abs(high) or high - low >= 0.1:
            digits[low], digits[high] = max(digits[low], enough), enough
    return {value: write(value, digits[value]) for value in ordered}


def ends(lower: float, upper: float) -> tuple[str, str]:
    text = apart((lower, upper))
    return text[lower], text[upper]


def between(lower: float, upper: float) -> str:
    low, high = ends(lower, upper)
    return low if low == high else f"{low} to {high}"
