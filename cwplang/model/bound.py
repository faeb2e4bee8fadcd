"""Bounds: what every kind of judgment is lowered to."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, Rounding, write_decimal
from cwplang.model.table import ALWAYS, Event
from cwplang.model.wording import Wording


class Side(StrEnum):
    LOWER = "lower"
    UPPER = "upper"

    @property
    def sign(self) -> int:
        return 1 if self is Side.LOWER else -1

    @property
    def opposite(self) -> "Side":
        return Side.UPPER if self is Side.LOWER else Side.LOWER

    @property
    def operator(self) -> str:
        return ">=" if self is Side.LOWER else "<="

    @property
    def outward(self) -> Rounding:
        return "down" if self is Side.LOWER else "up"


class Stakes(StrEnum):
    LOSS = "loss"
    RANGE = "range"

    def scale(self, least: fmpq, greatest: fmpq) -> fmpq:
        """What a bet on a quantity with these extremes is divided by. A sure loss has no range, and is its own scale."""
        return greatest - least if self is Stakes.RANGE and least < greatest else -least


class Condition(NamedTuple):
    """What a term is given: an event as tables, and how it is written."""

    text: str = ""
    event: Event = ALWAYS

    def __and__(self, other: "Condition") -> "Condition":
        if self.event is ALWAYS or other.event is ALWAYS:
            return other if self.event is ALWAYS else self
        return Condition(f"{self.text}, {other.text}", self.event & other.event)


class Term(NamedTuple):
    """`E(quantity | condition)`"""

    quantity: Quantity
    condition: Condition = Condition()
    wording: Wording = Wording()

    @staticmethod
    def probability(text: str, event: Event) -> "Term":
        return Term(Quantity.of(event), wording=Wording.of("P", text))

    @property
    def text(self) -> str:
        """In the language, with loop variables worked out, so that it can be pasted at the end of the model."""
        return self.wording.text(self.condition.text)

    @property
    def given(self) -> Event:
        return self.condition.event

    @property
    def variables(self) -> set[int]:
        return self.quantity.variables | self.given.variables

    def under(self, condition: Condition) -> "Term":
        return self if condition.event is ALWAYS else Term(self.quantity, self.condition & condition, self.wording)


class Comparison(NamedTuple):
    """`larger >= factor * smaller`, where each side is a sum of probabilities. Its condition is its bound's."""

    larger: Term
    smaller: Term
    factor: fmpq = ONE


@dataclass(frozen=True, eq=False)
class Bound:
    """`term >= number` or `term <= number`. Bounds are compared by identity, which is what the engine caches by."""

    term: Term
    side: Side
    number: fmpq
    confidence: fmpq | None
    """None for a fact, which never gives."""
    origin: Origin
    expert: str | None = None
    is_plain: bool = True
    """Whether the analyst put this term against a number. If not, the term is her two sides' difference."""
    sides: tuple[Wording, Wording] | None = None
    """Those two sides."""
    before: str = ""
    """What she said, if a correction or an update has changed it."""
    via: Origin | None = None
    """The `carnap` block or `independent` statement that derived it."""
    comparison: Comparison | None = None
    """The same bound, if it only compares probabilities with one another."""
    is_strict: bool = False
    """Whether it was written with `<` or `>`, which a bet can't tell from `<=` and `>=`."""
    written: Span | None = None
    """The number in the source, whose digits show how far it may have been rounded."""
    prior: "tuple[Bound, fmpq] | None" = None
    """If Carnap's rule made it: the bound before the cases, and the weight that its number still has."""
    revised_from: "Bound | None" = None
    """The bound as stated, if a contradiction has made it give."""
    is_uniform: bool = False
    """Whether `uniform` made it."""
    copy_of: Term | None = None
    """If `regardless of` or `independent` made it: the term that was judged."""

    @property
    def given(self) -> Event:
        return self.term.given

    def x(self, factor: fmpq = ONE) -> Quantity:
        """A multiple of the X of `E(X | given) >= 0`."""
        return self.term.quantity.shifted(-self.number).scaled(self.side.sign * factor)

    def moved(self, number: fmpq) -> "Bound":
        """The bound revised to another number."""
        return replace(self, number=number, comparison=None, revised_from=self)

    def discounted(self, factor: fmpq) -> "Bound":
        """The bound revised so that the smaller side of its comparison is multiplied by a factor."""
        assert self.comparison
        relief = self.comparison.smaller.quantity.scaled(self.side.sign * (self.comparison.factor - factor))
        term = self.term._replace(quantity=self.term.quantity + relief)
        return replace(self, term=term, comparison=self.comparison._replace(factor=factor), revised_from=self)

    @property
    def figure(self) -> fmpq:
        """What easing moves: the factor of a comparison, and otherwise the number."""
        return self.comparison.factor if self.comparison else self.number

    @cached_property
    def variables(self) -> set[int]:
        return self.term.variables

    def compared(self, factor: str) -> str:
        """Its comparison in the language, with this factor."""
        assert self.comparison
        larger, smaller = (side.wording.text(self.term.condition.text) for side in self.comparison[:2])
        is_sum = len(self.comparison.smaller.wording.summands) > 1
        return f"{larger} >= {factor} * {f'({smaller})' if is_sum else smaller}"

    @property
    def text(self) -> str:
        if self.comparison and self.comparison.factor != ONE:
            return self.compared(write_decimal(self.comparison.factor))
        if self.sides and not self.number:
            left, right = (side.text(self.term.condition.text) for side in self.sides)
            return f"{left} {self.side.operator} {right}"
        return f"{self.term.text} {self.side.operator} {write_decimal(self.number)}"
