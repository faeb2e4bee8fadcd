"""Numbers as spreadsheets display them: `1.234,5`, `($1,200.50)`, `30 %`."""

import re
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpz

from cwplang.model.rational import ZERO, read_decimal
from cwplang.tables.cells import Cell, narrowed, text_of

POINT, COMMA = ".", ","

_SYMBOLS = "$£¥₹€¢₩₽₺₪₫₴₦₱฿元円"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|RUB|TRY"
_CURRENCY = re.compile(rf"(?:US|AU|CA|NZ|HK|[ACRS])\$|[{_SYMBOLS}]|{_CODES}|kr\.?|zł|Kč|Ft|Fr\.")
_PARTS = re.compile(r"([^0-9.,]*(?:(?<=r)\.[^0-9.,]*)?)([.,]?[0-9](?:[0-9.,' _]*[0-9])?)([eE][-+]?[0-9]+)?([^0-9]*)")
_SIGNS = {"#": "", "+#": "", "-#": "-", "#-": "-", "(#)": "-"}
_TYPOGRAPHY = str.maketrans("−–‐‒’", "----'")
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAY_BE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_FRACTION = re.compile(r"([0-9]{1,15})/([0-9]{1,15})")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    """Groups are of three digits, or in India of two before the last."""
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{other}' _])(?:(?:[0-9]{{3}}(?P=gap))*|(?:[0-9]{{2}}(?P=gap))+)[0-9]{{3}}"
    return re.compile(rf"(?P<whole>[0-9]*|{grouped})(?:[{mark}](?P<fraction>[0-9]+))?")


_DIGITS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


class Numeral(NamedTuple):
    """What a cell means if the decimal mark is a point, and if it is a comma. At least one is a number."""

    with_point: fmpq | None
    with_comma: fmpq | None
    currency: str = ""

    @property
    def value(self) -> fmpq | None:
        """None if it depends on the decimal mark, as `1,200` does."""
        if self.with_point is None or self.with_comma is None:
            return self.with_comma if self.with_point is None else self.with_point
        return self.with_point if self.with_point == self.with_comma else None

    @property
    def readings(self) -> list[fmpq]:
        return [each for each in (self.with_point, self.with_comma) if each is not None]

    def with_mark(self, mark: str) -> fmpq | None:
        return self.with_point if mark == POINT else self.with_comma


def numeral(cell: Cell) -> Numeral | None:
    """None if the cell is no number. Raises OverflowError if it is past the limit on digits."""
    return _read(cell) if isinstance(cell, str) else Numeral(cell, cell)


def readings(cell: Cell) -> list[fmpq]:
    """The numbers that a cell may mean, for matching with a variable's values. One past the limit matches none."""
    try:
        found = numeral(cell)
    except OverflowError:
        return []
    return found.readings if found else []


def proved_mark(cell: Cell) -> str | None:
    """The decimal mark that a cell proves to be in use."""
    if not isinstance(cell, str) or _MAY_BE_GROUPED.fullmatch(cell):
        return None
    try:
        found = _read(cell)
    except OverflowError:  # A code such as 12e99999, in a column that nobody reads.
        return None
    if not found or len(found.readings) > 1:
        return None
    return POINT if found.with_comma is None else COMMA


def is_numeral(cell: Cell) -> bool:
    try:
        return bool(not isinstance(cell, str) or _PLAIN.fullmatch(cell) or _read(cell))
    except OverflowError:
        return True


@lru_cache(maxsize=2**14)
def _read(text: str) -> Numeral | None:
    if plain := _PLAIN.fullmatch(text):
        value = read_decimal(text)
        if _MAY_BE_GROUPED.fullmatch(text):
            return Numeral(value, value * 1000)
        return Numeral(value, None if plain[1] else value)
    text = narrowed(text).translate(_TYPOGRAPHY)
    if fraction := _FRACTION.fullmatch(text):
        above, below = map(int, fraction.groups())
        # 2024/25 is a year's name.
        return Numeral(fmpq(above, below), fmpq(above, below)) if above < below else None
    if not (parts := _PARTS.fullmatch(text)):
        return None
    before, digits, exponent, after = parts.groups("")
    currencies = _CURRENCY.findall(f"{before}#{after}")
    frame = _CURRENCY.sub("", f"{before}#{after}").replace(" ", "")
    percent = "%" if "%" in frame else ""
    sign = _SIGNS.get(frame.replace("%", "", 1))
    if sign is None or len(currencies) + len(percent) > 1:
        return None

    def reading(mark: str) -> fmpq | None:
        found = _DIGITS[mark].fullmatch(digits)
        if not found or (exponent and found["gap"]):
            return None
        whole = re.sub(r"\D", "", found["whole"])
        return read_decimal(f"{sign}{whole or 0}.{found['fraction'] or ''}{exponent}{percent}")

    read = Numeral(reading(POINT), reading(COMMA), "".join(currencies))
    return None if read.with_point is None and read.with_comma is None else read


def half_unit(cell: Cell, value: fmpq) -> fmpq:
    """Half a unit of the last digit of a cell that has this value: how far it may have been rounded."""
    text = narrowed(text_of(cell))
    if _FRACTION.fullmatch(text):
        return ZERO
    digits = re.sub(r"\D", "", re.sub(r"(?<=\d)[eE][-+]?\d+", "", text))
    return abs(value) / fmpq(fmpz(digits)) / 2 if value else fmpq(1, 2 * 10 ** (len(digits) - 1))
