"""What elaboration needs from outside. It reads no file and solves no program itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from flint import fmpq

from cwplang.diagnostics import Source, Span
from cwplang.model.beliefs import Beliefs
from cwplang.model.quantity import Quantity

if TYPE_CHECKING:
    from cwplang.tables.grid import Grid


class Loader(Protocol):
    """Paths are relative to the file that `named_at` lies in. Failures are Problems that point at `named_at`."""

    def model(self, path: str, named_at: Span) -> Source:
        """The same file gives the same Source each time, by whatever path, until it changes."""

    def table(self, path: str, named_at: Span) -> Grid:
        """`book.xlsx#Costs` is one sheet of a workbook. A Problem with what the file holds has no span yet."""


class Inputs(NamedTuple):
    loader: Loader
    settle: Callable[[Beliefs, Sequence[Quantity], Quantity], list[tuple[fmpq, fmpq] | None]]
    """In the reconciled model, the exact range of each expectation over that of the last quantity; None if that is 0."""
    is_coherent: Callable[[Beliefs], bool]
    checkpoint: Callable[[], None]
    """Raises if the work has been cancelled."""
    effort: Callable[[], float]
    """The factor, at least 1, by which limits on work are now raised."""
    overrides: Mapping[str, fmpq]
    """New values for top-level `let` numbers."""
    values: Mapping[str, fmpq | Sequence[fmpq]]
    """Names bound before the first statement. A top-level `let` of one is only its default."""
