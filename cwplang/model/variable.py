"""Variables."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.model.bound import Term
from cwplang.model.names import spelled
from cwplang.model.quantity import Quantity
from cwplang.model.real import Real
from cwplang.model.table import Cells, Codes, Event, Table
from cwplang.model.wording import Wording

TRUTH_VALUES = ("false", "true")


class Role(Enum):
    ORDINARY = auto()
    """Declared by `variable`: it may depend on any other, in any way that the judgments allow."""
    CONTINUOUS = auto()
    """Declared by `continuous`. A query sees an ordinary variable in its place."""
    CHANCE = auto()
    ROW = auto()
    """A judged chance under one value of each parent. Judgments on the chance are lowered to bounds on its rows."""
    UNKNOWN = auto()
    """Its two values are an unknown's limits, and the unknown is its expectation."""


class Variable:
    def __init__(
        self,
        id: int,
        name: str,
        values: Sequence[str],
        numbers: Sequence[Real] | None = None,
        role: Role = Role.ORDINARY,
    ) -> None:
        self.id = id
        self.role = role
        self.name = name
        self.values = tuple(values)
        self.numbers = numbers
        self.is_flag = len(self.values) == 2 and set(self.values) == set(TRUTH_VALUES)
        self._events: dict[int, Event] = {}

    @property
    def is_declared(self) -> bool:
        """Whether it is part of the state, and not a stand-in for an input."""
        return self.role in (Role.ORDINARY, Role.CHANCE)

    @cached_property
    def index(self) -> dict[str, int]:
        return {value: index for index, value in enumerate(self.values)}

    @cached_property
    def _cells(self) -> Cells:
        return Cells((self.id,), (len(self.values),))

    def equals(self, index: int) -> Event:
        if index not in self._events:
            self._events[index] = self._cells[index]
        return self._events[index]

    @property
    def anything(self) -> Event:
        """The sure event, over this variable."""
        return Event((self.id,), np.ones(len(self.values), bool))

    def table(self, numbers: Sequence[Real]) -> Table:
        """One number for each value."""
        return Table((self.id,), self._positions, numbers)

    @cached_property
    def _positions(self) -> Codes:
        return np.arange(len(self.values), dtype=np.int32)

    def describe(self, index: int) -> str:
        """The event that the variable has this value, in the language."""
        if self.is_flag:
            return spelled(self.name) if self.values[index] == "true" else f"not {spelled(self.name)}"
        return f"{spelled(self.name)} = {self.values[index] if self.numbers else spelled(self.values[index])}"

    def chance(self, index: int) -> Term:
        return Term.probability(self.describe(index), self.equals(index))

    @property
    def outcomes(self) -> dict[str, Term]:
        """The probabilities that make up its distribution, by the names that an answer gives them."""
        return {value: self.chance(index) for index, value in enumerate(self.values)}


class Row(Variable):
    def __init__(self, id: int, chance: Variable, condition: str) -> None:
        """`condition` gives each parent's value, in the language."""
        name = f"{chance.name} | {condition}" if condition else chance.name
        super().__init__(id, name, chance.values, chance.numbers, Role.ROW)
        self.of, self.condition = chance, condition

    def describe(self, index: int) -> str:
        """What stands inside P(...) for the probability of this value."""
        return self.of.describe(index) + (f" | {self.condition}" if self.condition else "")


class Limits(Variable):
    """An unknown, as the linear engine sees it."""

    def __init__(self, id: int, name: str, low: fmpq, high: fmpq) -> None:
        super().__init__(id, name, ("low", "high"), (low, high), Role.UNKNOWN)
        self.low, self.high = low, high

    @cached_property
    def term(self) -> Term:
        return Term(Quantity.of(self.table((self.low, self.high))), wording=Wording.of("", spelled(self.name)))
