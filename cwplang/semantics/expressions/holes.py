"""Where a statement's values are undefined. `1 / n` is an error only if n can be 0 where its value matters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from cwplang.diagnostics import Note, Problem
from cwplang.model.table import ALWAYS, Event
from cwplang.semantics.context import Context
from cwplang.semantics.names import Hole


class Holes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.found: list[Hole] = []

    def narrow(self, mark: int, events: Iterable[Event]) -> None:
        """Those found after the first `mark` matter only where all the events hold."""
        if len(self.found) > mark:
            guards = tuple(event for event in events if event is not ALWAYS)
            self.found[mark:] = [hole._replace(events=hole.events + guards) for hole in self.found[mark:]]

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """For what is worked out in the middle of an expression, whose holes so far an enclosing `if` may yet rule out."""
        earlier, self.found = self.found, []
        try:
            yield
        finally:
            self.found = earlier

    def open(self) -> list[Hole]:
        """Those that a possible state falls in, once for each place."""
        distinct = {(hole.span, *dict.fromkeys(hole.events)): hole for hole in self.found}
        return [hole for hole in distinct.values() if self._context.possibility.meets(*hole.events)]

    def require_none(self) -> None:
        if self.found:
            holes, self.found = self.open(), []
            if holes:
                raise self.problem_with(holes[0])

    def problem_with(self, hole: Hole) -> Problem:
        state = self._context.describe(self._context.possibility.example(*hole.events))
        message = hole.message + (f" when {state}" if state else "")
        advice = hole.help if state else "change the numbers that go into it"
        if hole.used_at:
            return Problem(hole.code, hole.used_at, message, advice, [Note(hole.span, "the value comes from here")])
        return Problem(hole.code, hole.span, message, advice)
