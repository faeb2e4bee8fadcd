"""Bounds: what every kind of judgment is lowered to."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, Rounding, write_decimal
from cwplang.model.table import ALWAYS, Event


class Side(StrEnum):
    LOWER = "lower"
    UPPER = "upper"

    @property
    def sign(self) -> int:
        return 1 if self is Side.LOWER else -1

    @property
    def operator(self) -> str:
        return ">=" if self is Side.LOWER else "<="

    @property
    def outward(self) -> Rounding:
        return "down" if self is Side.LOWER else "up"


class Condition(NamedTuple):
    text: str = ""
    event: Event = ALWAYS

    def __and__(self, other: "Condition") -> "Condition":
        if self.event is ALWAYS or other.event is ALWAYS:
            return other if self.event is ALWAYS else self
        return Condition(f"{self.text}, {other.text}", self.event & other.event)


CONDITION_SLOT = "\n"
"""Marks where a term's pattern takes its condition. No name holds a line end."""


class Term(NamedTuple):
    """`E(quantity | condition)`"""

    pattern: str
    quantity: Quantity
    condition: Condition = Condition()

    @staticmethod
    def probability(text: str, event: Event) -> "Term":
        return Term(f"P({text}{CONDITION_SLOT})", Quantity.of(event))

    @property
    def text(self) -> str:
        """In the language, with loop variables worked out, so that it can be pasted at the end of the model."""
        return self.pattern.replace(CONDITION_SLOT, f" | {self.condition.text}" if self.condition.text else "")

    @property
    def given(self) -> Event:
        return self.condition.event

    @property
    def variables(self) -> set[int]:
        return self.quantity.variables.union(self.given.scope)

    def under(self, condition: Condition) -> "Term":
        return self if condition.event is ALWAYS else Term(self.pattern, self.quantity, self.condition & condition)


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
    sides: tuple[str, str] | None = None
    """The patterns of those two sides."""
    before: str = ""
    """What she said, if a correction or an update has changed it."""
    via: Origin | None = None
    """The `carnap` block or `independent` statement that derived it."""

    @property
    def given(self) -> Event:
        return self.term.given

    def x(self, factor: fmpq = ONE) -> Quantity:
        """A multiple of the X of `E(X | given) >= 0`."""
        return self.term.quantity.shifted(-self.number).scaled(self.side.sign * factor)

    @cached_property
    def variables(self) -> set[int]:
        return self.term.variables

    @property
    def text(self) -> str:
        if self.sides and not self.number:
            left, right = (self.term._replace(pattern=pattern).text for pattern in self.sides)
            return f"{left} {self.side.operator} {right}"
        return f"{self.term.text} {self.side.operator} {write_decimal(self.number)}"
