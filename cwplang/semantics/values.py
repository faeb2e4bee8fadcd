"""What an expression can stand for, and what travels with it."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar, assert_never

from flint import fmpq

from cwplang.diagnostics import Code, Span, excerpt
from cwplang.graph import build
from cwplang.model.names import spelled
from cwplang.model.nodes import TRUE, Amount, EventNode, Numeric, QuantityNode, Truth, Unknown
from cwplang.model.rational import ONE, ZERO, write_exactly
from cwplang.model.real import Inexact, Real, rational
from cwplang.model.utility import Curve
from cwplang.model.variable import Role, Variable
from cwplang.model.wording import Summand, Wording, percentage


class Outcome(NamedTuple):
    """One value of a variable: a bare `dry`, or a loop's variable."""

    variable: Variable
    position: int


class Word(NamedTuple):
    """A name that is only text so far, such as a table's cell."""

    text: str
    number: Real | None = None
    """The number that it names in the model, if it does."""
    is_cell: bool = False
    """A cell's spelling need not be exact."""


class Items(NamedTuple):
    items: Sequence["Value"]


class Payoff(NamedTuple):
    """A decision's name."""

    name: str
    quantity: Numeric


class About(Enum):
    PROBABILITY = "P and E"
    UTILITY = "U"
    WEIGHT = "W"


class Given(NamedTuple):
    """A condition in the graph, and how it is written. Lowered to tables, it is a `Condition`."""

    text: str = ""
    event: EventNode = TRUE

    def __and__(self, other: "Given") -> "Given":
        if self.event is TRUE or other.event is TRUE:
            return other if self.event is TRUE else self
        return Given(f"{self.text}, {other.text}", build.all_of((self.event, other.event)))


class Part(NamedTuple):
    """`coefficient * function(argument)`, which is the expectation of a multiple of a quantity."""

    coefficient: Real
    function: str
    argument: str
    quantity: Numeric
    is_event: bool = False
    is_of_input: bool = False
    """Whether it is about a row or an unknown. Any condition is then part of its argument."""


class Linear(NamedTuple):
    """A linear form of terms with one condition."""

    parts: tuple[Part, ...]
    given: Given = Given()
    constant: Real = ZERO
    about: About = About.PROBABILITY

    @staticmethod
    def probability(text: str, event: EventNode, given: Given) -> "Linear":
        return Linear((Part(ONE, "P", text, build.indicator(event), True),), given)

    @property
    def is_probability(self) -> bool:
        part, *others = self.parts
        return not others and part.function not in ("E", "") and part.coefficient == ONE and not self.constant

    @property
    def quantity(self) -> Numeric:
        """The quantity whose expectation it is."""
        if len(self.parts) == 1 and self.parts[0].coefficient is ONE and not self.constant:
            return self.parts[0].quantity
        return build.linear([(ONE, self.constant), *((part.coefficient, part.quantity) for part in self.parts)])

    @property
    def wording(self) -> Wording:
        summands = [Summand(rational(part.coefficient), part.function, part.argument) for part in self.parts]
        return Wording(tuple(summands), rational(self.constant))

    @property
    def is_of_inputs(self) -> bool:
        return all(part.is_of_input for part in self.parts)

    def under(self, given: Given) -> "Linear":
        return self if given.event is TRUE or self.is_of_inputs else self._replace(given=self.given & given)


class Ratio(NamedTuple):
    above: Linear
    below: Linear
    span: Span
    """The denominator's."""


class Quantile(NamedTuple):
    variable: Variable
    quantity: QuantityNode
    """The variable's value."""
    probability: fmpq
    given: Given = Given()

    @property
    def wording(self) -> Wording:
        name, is_median = spelled(self.variable.name), 2 * self.probability == ONE
        return (
            Wording.of("median", name)
            if is_median
            else Wording.of("quantile", f"{name}, {percentage(self.probability)}")
        )


class Record(Protocol):
    """A table's row."""

    def cell(self, column: str, span: Span) -> "Operand[Value]":
        """Raises Problem if there is no such column, or the cell is empty."""

    def is_missing(self, column: str, span: Span) -> bool: ...


class Row(NamedTuple):
    record: Record
    number: int
    """From 1, not counting the header or empty rows."""


Value = Real | QuantityNode | EventNode | Variable | Outcome | Word | Items | Payoff | Linear | Ratio | Quantile | Row


class Gap(NamedTuple):
    """Where an expression has no value. That is an error only if a possible state lies there, and the value is used."""

    event: EventNode
    span: Span
    code: Code
    message: str
    help: str
    used_at: Span | None = None


class UtilityUse(NamedTuple):
    """Where an expression takes the utility of an amount. The curve must cover what the amount can be there, and rise."""

    event: EventNode
    amount: QuantityNode
    curve: Curve
    span: Span


Proviso = Gap | UtilityUse


class Listing:
    """The list, variable or column that a loop's value or a cell comes from. It tells a misspelt word from a false test."""

    def __init__(self, words: Callable[[], Iterable[str]], fold: Callable[[str], str] | None = None) -> None:
        """`fold` makes the spellings of a cell alike, and only a column has one."""
        self._words, self._fold, self.is_column = words, fold or str, fold is not None

    @cached_property
    def words(self) -> dict[str, str]:
        return {self._fold(word): word for word in self._words()}

    def holds(self, word: str) -> bool:
        return self._fold(word) in self.words


_Kind = TypeVar("_Kind", bound=Value, covariant=True)


class Operand(NamedTuple, Generic[_Kind]):
    """A checked expression."""

    value: _Kind
    span: Span
    provisos: tuple[Proviso, ...] = ()
    """What must be ruled out, or hold, before the value is used."""
    listing: Listing | None = None

    @property
    def shown(self) -> str:
        return excerpt(self.span.text)

    @property
    def is_cell(self) -> bool:
        return bool(self.listing and self.listing.is_column) or (isinstance(self.value, Word) and self.value.is_cell)


def provisos_of(operands: Iterable[Operand[Value]]) -> tuple[Proviso, ...]:
    return tuple(dict.fromkeys([proviso for operand in operands for proviso in operand.provisos]))


def only_where(event: EventNode, provisos: Iterable[Proviso]) -> tuple[Proviso, ...]:
    """The provisos of a value that matters only in an event."""
    return tuple(each._replace(event=build.all_of((each.event, event))) for each in provisos)


def kind(value: Value) -> str:
    match value:
        case fmpq() | Inexact():
            return "a number"
        case Unknown():
            return "an unknown"
        case Amount():
            return "a continuous variable"
        case QuantityNode():
            return "a choice among strategies" if value.has_picks else "a quantity"
        case EventNode() | Outcome():
            return "an event"
        case Variable():
            return "a chance" if value.role is Role.CHANCE else "a variable"
        case Word(text):
            return f'the text "{text[:40]}"'
        case Items():
            return "a list"
        case Payoff():
            return "a decision"
        case Linear():
            return "a probability" if value.is_probability else "a term"
        case Ratio():
            return "a ratio of terms"
        case Quantile():
            return "a quantile"
        case Row():
            return "a table's row"
    assert_never(value)


def label(value: Value) -> str | None:
    """How a value reads inside a name, if it can stand there."""
    match value:
        case fmpq() | Inexact():
            return write_exactly(rational(value))
        case Outcome(variable, position):
            return variable.values[position]
        case Word(text) | Payoff(text):
            return text
        case Variable():
            return value.name
        case Truth():
            return "true" if value is TRUE else "false"
    return None
