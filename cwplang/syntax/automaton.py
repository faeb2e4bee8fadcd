"""Runs the grammar's LALR table, a token at a time.

Lark's own loop spends most of its time carrying each operand up through a dozen levels of precedence that build
nothing. Here such a run of reductions is looked up once and then taken in one step.
"""

from functools import cache
from typing import Any, NamedTuple

from cwplang.diagnostics import Source, Span
from cwplang.syntax.builder import BUILDERS, Builder, Parts
from cwplang.syntax.grammar import tables

END = "$END"


class _Move(NamedTuple):
    target: int | None
    """The state to shift to, or None to reduce."""
    top: int
    """The state on top once the reductions that build nothing are done."""
    symbol: str = ""
    size: int = 0
    build: Builder | None = None
    """None for a rule whose name starts with `_`. Its parts stay a list, to be spliced into those of its parent."""
    has_lists: bool = False


@cache
def _move(below: int, top: int, kind: str) -> _Move | None:
    actions, end = tables().actions, tables().end
    while top != end and kind in actions[top]:
        if (action := actions[top][kind]) >= 0:
            return _Move(action, top)
        symbol, expansion, builds = tables().rules[~action]
        if builds:
            build = None if builds.startswith("_") else BUILDERS[builds]
            return _Move(None, top, symbol, len(expansion), build, any(each.startswith("_") for each in expansion))
        top = actions[below][symbol]
    return _Move(top, top) if top == end and kind == END else None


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
        while (move := _move(states[-2], states[-1], kind)) and move.target is None:
            del states[-move.size :]
            states.append(self._actions[states[-1]][move.symbol])
        return move is not None

    def accepted(self) -> set[str]:
        return {kind for kind in self._actions[self._states[-1]] if kind.isupper() and self.takes(kind)}

    def feed(self, kind: str, value: Any, start: int, end: int) -> bool:
        """Whether the token fitted. After END, the tree is the first value."""
        states, values, starts = self._states, self.values, self._starts
        while move := _move(states[-2], states[-1], kind):
            target, states[-1], symbol, size, build, has_lists = move
            if target is not None:
                states.append(target)
                values.append(value)
                starts.append(start)
                self._end = end
                return True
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
