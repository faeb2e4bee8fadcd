"""Exact numbers: reading them, writing them, and crossing to and from floats."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Literal, SupportsFloat

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from cwplang import limits

ZERO, ONE = fmpq(0), fmpq(1)

Floats = NDArray[np.float64]
Rounding = Literal["nearest", "down", "up"]

MOST_BITS = math.ceil(limits.DIGITS * math.log2(10))
_PLAIN = re.compile(r"(-?[0-9]{1,20})\.([0-9]{1,20})")
_SAFE = 1e140
"""Two floats within this factor of 1 multiply without overflow or underflow."""


@lru_cache(maxsize=2**14)
def read_decimal(spelling: str) -> fmpq:
    """The value of `-1_000.5e-3` or `30%`. Raises NumberTooLong, without working it out, if it is too long."""
    if plain := _PLAIN.fullmatch(spelling):
        return fmpq(int(plain[1] + plain[2]), 10 ** len(plain[2]))
    mantissa, _, exponent = spelling.replace("_", "").removesuffix("%").lower().partition("e")
    whole, _, fraction = mantissa.removeprefix("+").partition(".")
    if len(exponent.lstrip("+-0")) > 5 or len(whole.lstrip("-") + fraction) > limits.DIGITS:
        raise NumberTooLong
    power = int(fmpz(exponent.removeprefix("+") or "0")) - len(fraction) - 2 * spelling.endswith("%")
    value = fmpq(fmpz(whole + fraction)) * fmpq(10) ** power
    if value.height_bits() >= MOST_BITS and max(abs(value.p), value.q) >= fmpz(10) ** limits.DIGITS:
        raise NumberTooLong
    return value


class NumberTooLong(OverflowError):
    """It is past the limit on digits."""


def read_number(text: str) -> fmpq | None:
    """A number or a fraction typed outside a model, or None if the text is neither."""
    parts = [part.strip() for part in text.replace("−", "-").split("/")]
    digits = r"[0-9]+(_[0-9]+)*"
    if len(parts) > 2 or not all(
        re.fullmatch(rf"[-+]?({digits}(\.{digits})?|\.{digits})([eE][-+]?[0-9]+)?%?", p) for p in parts
    ):
        return None
    try:
        return reduce(fmpq.__truediv__, map(read_decimal, parts))
    except (OverflowError, ZeroDivisionError):
        return None


def from_float(value: SupportsFloat) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())


def clamped(value: fmpq) -> float:
    """The nearest float to a number of 0 or more, kept from overflowing or vanishing. For estimates only."""
    scale = value.p.bit_length() - value.q.bit_length()
    return float(value) if not value or abs(scale) < 1000 else 2.0 ** math.copysign(1000, scale)


def approximate(values: Sequence[fmpq]) -> Floats:
    """The nearest floats, with NaN for a number too large or small to compute with, so that no float test passes."""
    try:
        floats = np.fromiter(map(float, values), np.float64, len(values))
    except OverflowError:
        floats = np.array([float(value) if abs(value) < 10**200 else math.inf for value in values])
    size = np.abs(floats)
    for index in ((size > _SAFE) | (size < 1 / _SAFE)).nonzero()[0].tolist():
        if values[index]:
            floats[index] = math.nan
    return floats


def magnitude(value: fmpq) -> int:
    """The power of ten of the first digit of a number other than 0."""
    size = abs(value)
    guess = math.floor((size.p.bit_length() - size.q.bit_length() + 1) * math.log10(2))
    return guess if size >= fmpq(10) ** guess else guess - 1


def write_decimal(value: fmpq, digits: int = 6, rounding: Rounding = "nearest") -> str:
    """`value` to so many significant digits, in the language's own spelling. Nines after `0.` don't count as digits."""
    if not value:
        return "0"
    if fmpq(99, 100) < value < ONE:
        digits += min(-magnitude(ONE - value) - 1, 20)
    first = magnitude(value)
    last = first - digits + 1
    if last > 0 and first < 18:
        last = 0
    scaled = value / fmpq(10) ** last
    whole = scaled.floor() if rounding == "down" else scaled.ceil() if rounding == "up" else round(scaled)
    sign, text = ("-" if whole < 0 else ""), str(abs(whole))
    first = last + len(text) - 1
    if not -5 < first < 18:
        return f"{sign}{(text[0] + '.' + text[1:]).rstrip('0').rstrip('.')}e{first}"
    if last == 0:
        return sign + text
    text = text.rjust(1 - last, "0")
    return f"{sign}{text[:last]}.{text[last:]}".rstrip("0").rstrip(".")


def write_exactly(value: fmpq) -> str:
    """A spelling that reads back as `value`: a decimal if a short one exists, and otherwise a fraction."""
    if value.q == 1 and value.height_bits() < 60:
        return str(value)
    text = write_decimal(value, 20)
    return text if read_decimal(text) == value else str(value)
