"""Blocks, as far as names go. The symbol table and the running model both keep their local names in these."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")


class Scope(Generic[Meaning]):
    """The names that last as long as a block, or as one round of a loop. The top of a model is a scope with none."""

    __slots__ = ("loop", "names", "outer")

    def __init__(self, outer: Scope[Meaning] | None = None, loop: str | None = None) -> None:
        self.outer = outer
        self.loop = loop
        """The name of the loop's variable, if this is a round of one."""
        self.names: dict[str, Meaning] = {}

    def get(self, name: str) -> Meaning | None:
        """What a name means here, if that is something local."""
        scope = self
        while name not in scope.names and scope.outer:
            scope = scope.outer
        return scope.names.get(name)

    def local_names(self) -> Iterator[str]:
        yield from self.names
        if self.outer:
            yield from self.outer.local_names()

    def home(self, indexed_by: Container[str | None]) -> Scope[Meaning]:
        """The scope of a `let` that stands here. It outlives each loop around it whose variable is in its index."""
        scope = self
        while scope.outer and scope.loop in indexed_by:
            scope = scope.outer
        return scope
