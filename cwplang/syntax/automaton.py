"""Runs the grammar's LALR table, a token at a time.

Lark's own loop spends most of its time carrying each operand up through a dozen levels of precedence that build
nothing. Here such a run of reductions is looked up once and then taken in one step.
"""

from functools import cache
from typing import Any

from cwplang.diagnostics import Source, Span
from cwplang.syntax.builder import BUILDERS, Builder, Parts
from cwplang.syntax.grammar import tables

END = "$END"


_Reduction = tuple[str, int, Builder | None, bool]
"""A rule's symbol, its size, its builder, and whether any of its parts is a list.

A rule whose name starts with `_` has no builder. Its parts stay a list, to be spliced into those of its parent.
"""


@cache
def _move(below: int, top: int, kind: str) -> tuple[int, int | _Reduction] | None:
    """The top state once the reductions that build nothing are done, and the state to shift to or the reduction."""
    actions, end = tables().actions, tables().end
    while top != end and kind in actions[top]:
        if (action := actions[top][kind]) >= 0:
            return top, action
        symbol, expansion, builds = tables().rules[~action]
        if builds:
            build = None if builds.startswith("_") else BUILDERS[builds]
            return top, (symbol, len(expansion), build, any(each.startswith("_") for each in expansion))
        top = actions[below][symbol]
    return (top, top) if top == end and kind == END else None


class Automaton:
    def __init__(self, source: Source) -> None:
        self._source, self._actions = source, tables().actions
        self._states = [-1, tables().start]
        self.values: Parts = []
        self._starts: list[int] = []
        """Where each value starts in the text."""
        self._end = 0
        """Where the last one ends."""

    def takes(self, kind: str) -> bool:
        """Whether a token of this kind could come next."""
        states = self._states.copy()
        while (move := _move(states[-2], states[-1], kind)) and not isinstance(move[1], int):
            symbol, size, _, _ = move[1]
            states[-size:] = [self._actions[states[-size - 1]][symbol]]
        return move is not None

    def accepted(self) -> set[str]:
        return {kind for kind in self._actions[self._states[-1]] if kind.isupper() and self.takes(kind)}

    def feed(self, kind: str, value: Any, start: int, end: int) -> bool:
        """Whether the token fitted. After END, the tree is the first value."""
        states, values, starts = self._states, self.values, self._starts
        while move := _move(states[-2], states[-1], kind):
            states[-1], action = move
            if isinstance(action, int):
                states.append(action)
                values.append(value)
                starts.append(start)
                self._end = end
                return True
            symbol, size, build, has_lists = action
            parts = _spliced(values[-size:]) if has_lists else values[-size:]
            if size > 1:
                del states[1 - size :], values[1 - size :], starts[1 - size :]
            values[-1] = build(tuple.__new__(Span, (self._source, starts[-1], self._end)), parts) if build else parts
            states[-1] = self._actions[states[-2]][symbol]
        return False


def _spliced(parts: Parts) -> Parts:
    """A repetition recurs on the left, so its list grows in place."""
    flat = parts.pop(0) if type(parts[0]) is list else []
    for part in parts:
        if type(part) is list:
            flat += part
        else:
            flat.append(part)
    return flat
