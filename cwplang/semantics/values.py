"""What an expression can stand for."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple, Protocol, assert_never, runtime_checkable

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.bound import CONDITION_SLOT, Condition, Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, write_decimal, write_exactly
from cwplang.model.table import Event
from cwplang.model.variable import Variable


class Outcome(NamedTuple):
    """One value of a variable: a bare `dry`, or a loop's variable."""

    variable: Variable
    position: int


class Word(NamedTuple):
    """A name that is only text so far, such as a table's cell."""

    text: str
    number: fmpq | None = None
    """The number that it names in the model, if it does."""
    is_cell: bool = False
    """A cell's spelling need not be exact."""


class Items(NamedTuple):
    items: Sequence["Value"]


class Payoff(NamedTuple):
    """A decision's name."""

    name: str
    quantity: Quantity


class Strategy(NamedTuple):
    picks: tuple[str, ...]
    rules: tuple[str, ...]
    value: "Value"


class Choice(NamedTuple):
    """An expression with a `pick` in it: a value for each strategy."""

    strategies: Sequence[Strategy]
    seen: frozenset[int]
    """The variables that its picks see."""


class About(Enum):
    PROBABILITY = "P and E"
    UTILITY = "U"
    WEIGHT = "W"


class Reading(Enum):
    """Where an expression stands decides whether a cell in it is text to test, or the variable that it names."""

    PLAIN = "anywhere else"
    FILTER = "in a loop's `if`"
    PROBABILITY = "inside P(...) or W(...)"


class Part(NamedTuple):
    """`coefficient * function(argument)`"""

    coefficient: fmpq
    function: str
    argument: str
    event: Event | None = None
    """The argument, if it is an event."""


class Linear(NamedTuple):
    """A linear form of terms with one condition. `quantity` is the whole of it; the parts are kept to write it out."""

    quantity: Quantity
    condition: Condition
    parts: tuple[Part, ...]
    constant: fmpq = ZERO
    about: About = About.PROBABILITY

    @property
    def is_probability(self) -> bool:
        return len(self.parts) == 1 and self.parts[0][1] != "E" and self.parts[0][0] == ONE and not self.constant

    @property
    def term(self) -> Term:
        pattern = ""
        for coefficient, function, argument, _ in self.parts:
            factor = "" if abs(coefficient) == ONE else f"{_short(abs(coefficient))} * "
            sign = (" - " if pattern else "-") if coefficient < 0 else " + " if pattern else ""
            pattern += f"{sign}{factor}{function}({argument}{CONDITION_SLOT})"
        if self.constant:
            pattern += f" {'-' if self.constant < 0 else '+'} {_short(abs(self.constant))}"
        return Term(pattern, self.quantity, self.condition)


class Ratio(NamedTuple):
    above: Linear
    below: Linear
    span: Span
    """The denominator's."""


@runtime_checkable
class Record(Protocol):
    """A table's row."""

    def cell(self, column: str, span: Span) -> "fmpq | Word":
        """Raises Problem if there is no such column, or the cell is empty."""

    def is_missing(self, column: str, span: Span) -> bool: ...


Value = fmpq | Quantity | Event | Variable | Outcome | Word | Items | Payoff | Choice | Linear | Ratio | Record


def kind(value: Value) -> str:
    match value:
        case fmpq():
            return "a number"
        case Quantity():
            return "a quantity" if value.tables else "a number"
        case Event() | Outcome():
            return "an event"
        case Variable():
            return "a variable"
        case Word(text):
            return f'the text "{text[:40]}"'
        case Items():
            return "a list"
        case Payoff():
            return "a decision"
        case Choice():
            return "a choice among strategies"
        case Linear():
            return "a probability" if value.is_probability else "a term"
        case Ratio():
            return "a ratio of terms"
        case Record():
            return "a table's row"
    assert_never(value)


def label(value: Value) -> str | None:
    """How a value reads inside a name, if it can stand there."""
    match value:
        case fmpq():
            return write_exactly(value)
        case Outcome(variable, position):
            return variable.values[position]
        case Word(text) | Payoff(text):
            return text
        case Variable():
            return value.name
        case Event() if not value.scope:
            return "true" if value.mask else "false"
    return None


def _short(number: fmpq) -> str:
    return write_exactly(number) if number.height_bits() < 70 else write_decimal(number, 15)
