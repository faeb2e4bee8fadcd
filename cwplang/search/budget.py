"""How much a search may do. It is counted in work and not in time, so an answer is the same on every machine."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from cwplang.control import Control

Item = TypeVar("Item")

_PER_QUERY = 8.0
"""A unit of work is about a second on an ordinary machine."""
_CALL, _NUMBER = 1.5e-6, 1.2e-9
"""The work of one call to NumPy, and of each number that it goes through."""
_HEAD_START = 4.0
"""Most searches need little of their share, so each may take more."""


class Budget:
    def __init__(self, control: Control, queries: float = 1.0) -> None:
        """The work that so many queries may do."""
        self.control, self.left = control, _PER_QUERY * control.effort * queries
        self._whole: Budget | None = None

    def spend(self, calls: float, numbers: float) -> None:
        self.control.checkpoint()
        budget: Budget | None = self
        while budget:
            budget.left -= calls * _CALL + numbers * _NUMBER
            budget = budget._whole

    def part(self, share: float) -> "Budget":
        """A share of what is left. What it spends is spent here too."""
        part = Budget(self.control)
        part.left, part._whole = self.left * min(share, 1.0), self
        return part

    def shared(self, items: Sequence[Item]) -> Iterator[tuple[Item, "Budget"]]:
        """Each item, with its part of what those before it have left."""
        for at, item in enumerate(items):
            yield item, self.part(_HEAD_START / (len(items) - at - 1 + _HEAD_START))
