"""The recipe that turns a setting of the inputs into one distribution, and what the inputs must meet for it to do so."""

from enum import Enum, auto
from typing import NamedTuple

from cwplang.diagnostics import Diagnostic
from cwplang.model.nodes import PARAMETRIC, EventNode, Numeric, QuantityNode, held_by
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Row, Variable


class Chance(NamedTuple):
    """It has either rows or probabilities."""

    variable: Variable
    parents: tuple[Variable, ...]
    rows: tuple[Row, ...] = ()
    """One for each combination of the parents' values, the first parent varying slowest."""
    probabilities: tuple[Numeric, ...] = ()
    """A formula for each value."""


class Sign(Enum):
    NONNEGATIVE = auto()
    POSITIVE = auto()
    NONZERO = auto()


class Requirement(NamedTuple):
    """A quantity with unknowns in it must have a sign in every possible state of an event, at every setting."""

    quantity: QuantityNode
    sign: Sign
    event: EventNode
    failure: Diagnostic
    """The error if it hasn't, which lacks only the setting."""


class Searched(NamedTuple):
    """The decisions, for a query that compares them over settings."""

    utilities: tuple[Numeric, ...]
    given: EventNode
    rises: Variable | None = None
    """With a judged utility: a variable whose probabilities are its rises. The utilities are written in it."""
    loss_given: Event = ALWAYS
    """Where only the utility needs a search, the loss is still Nau's given the condition, and not that of a setting."""

    @property
    def is_linear(self) -> bool:
        """Whether there are only later choices to search, and no chances, unknowns or judged utility."""
        return not self.rises and not any(held_by(each) & PARAMETRIC for each in (*self.utilities, self.given))
