"""How a term is written."""

from typing import NamedTuple

from flint import fmpq

from cwplang.model.rational import ONE, ZERO, write_decimal, write_exactly


class Summand(NamedTuple):
    """`coefficient * function(argument)`"""

    coefficient: fmpq
    function: str
    """Empty for an unknown, which stands bare."""
    argument: str


class Wording(NamedTuple):
    """A linear form of `P`, `E`, `W` or `U`, without its condition."""

    summands: tuple[Summand, ...] = ()
    constant: fmpq = ZERO

    @staticmethod
    def of(function: str, argument: str) -> "Wording":
        return Wording((Summand(ONE, function, argument),))

    def text(self, condition: str = "") -> str:
        """The term in the language, with a condition in each of its parts."""
        after = f" | {condition}" if condition else ""
        return self._joined([f"{name}({text}{after})" if name else text for _, name, text in self.summands])

    def as_quantity(self) -> str:
        """The quantity, in the language, whose expectation the term is."""
        return self._joined([f"{'' if function == 'E' else 'all'}({text})" for _, function, text in self.summands])

    def _joined(self, parts: list[str]) -> str:
        text = ""
        for (coefficient, *_), part in zip(self.summands, parts):
            if coefficient < 0:
                text += " - " if text else "-"
            elif text:
                text += " + "
            text += part if abs(coefficient) == ONE else f"{_short(abs(coefficient))} * {part}"
        if self.constant:
            text += f" {'-' if self.constant < 0 else '+'} {_short(abs(self.constant))}"
        return text


def percentage(probability: fmpq) -> str:
    return f"{text}%" if "/" not in (text := _short(100 * probability)) else _short(probability)


def point_name(probability: fmpq) -> str:
    """`median` or `90% point`."""
    return "median" if 2 * probability == ONE else f"{write_decimal(100 * probability)}% point"


def _short(number: fmpq) -> str:
    return write_exactly(number) if number.height_bits() < 70 else write_decimal(number, 15)
