"""Variables."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cwplang.model.bound import Term
from cwplang.model.names import spelled
from cwplang.model.real import Real
from cwplang.model.table import Cells, Codes, Event, Table

TRUTH_VALUES = ("false", "true")


class Variable:
    def __init__(self, id: int, name: str, values: Sequence[str], numbers: Sequence[Real] | None = None) -> None:
        self.id = id
        self.name = name
        self.values = tuple(values)
        self.numbers = numbers
        self.is_flag = len(self.values) == 2 and set(self.values) == set(TRUTH_VALUES)
        self._events: dict[int, Event] = {}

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
