"""A fault tree whose parts fit together: every name that it uses is defined, and nothing depends on itself."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from cwplang.diagnostics import Span

MISSION_HOURS = Decimal(8760)
"""Open-PSA leaves the mission time to the tool. A year is SCRAM's default."""


@dataclass(frozen=True)
class Reference:
    """To an event in a formula, and to a parameter in an expression."""

    name: str


@dataclass(frozen=True)
class MissionTime:
    pass


Amount = Decimal | Reference | MissionTime


@dataclass(frozen=True)
class Exponential:
    """The probability of a failure within a time, at a constant rate."""

    rate: Amount
    time: Amount


Expression = Amount | Exponential


@dataclass(frozen=True)
class Connective:
    operator: str
    """Its tag in Open-PSA, such as `nand`."""
    operands: int
    least: int = 0
    """How many operands `atleast` asks for."""


Formula = list[Reference | bool | Connective]
"""In postfix order, so that no depth of nesting calls for recursion."""

Content = TypeVar("Content")


class Definition(NamedTuple, Generic[Content]):
    content: Content
    span: Span
    label: str


@dataclass
class FaultTree:
    parameters: dict[str, Definition[Expression]]
    """Each after those that it uses."""
    house_events: dict[str, Definition[bool]]
    basic_events: dict[str, Definition[Expression | None]]
    gates: dict[str, Definition[Formula]]
    """Each after those that it uses."""
