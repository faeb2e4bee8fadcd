"""Runs Lark's LALR table and tree callbacks, a token at a time.

Lark's own loop does the same, but spends most of its time carrying each operand up through a dozen levels of precedence
that build nothing. Here such a run of reductions is looked up once and then taken in one step.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from lark.parsers.lalr_analysis import Shift

from cwplang.syntax.grammar import grammar
from cwplang.syntax.token import Token

END = "$END"


class _Move(NamedTuple):
    target: int | None
    """The state to shift to, or None to reduce."""
    top: int
    """The state on top once the reductions that build nothing are done."""
    size: int = 0
    build: Callable[[list[Any]], Any] | None = None
    symbol: str = ""


@cache
def _table() -> Any:
    return grammar().parse_interactive(start="statement").parser_state.parse_conf


@cache
def _move(below: int, top: int, kind: str) -> _Move | None:
    table = _table()
    while top != table.end_state and kind in table.states[top]:
        action, argument = table.states[top][kind]
        if action is Shift:
            return _Move(argument, top)
        (only, *more) = argument.expansion
        if more or only.is_term or only.name.startswith("_") or argument.alias or not argument.options.expand1:
            return _Move(None, top, len(argument.expansion), table.callbacks[argument], argument.origin.name)
        top = table.states[below][argument.origin.name][1]
    return _Move(top, top) if top == table.end_state and kind == END else None


class Automaton:
    def __init__(self) -> None:
        self._states = [-1, _table().start_state]
        self.values: list[Any] = []

    def takes(self, kind: str) -> bool:
        """Whether a token of this kind could come next."""
        states, gotos = self._states.copy(), _table().states
        while (move := _move(states[-2], states[-1], kind)) and move.target is None:
            del states[-move.size :]
            states.append(gotos[states[-1]][move.symbol][1])
        return move is not None

    def accepted(self) -> set[str]:
        return {kind for kind in _table().states[self._states[-1]] if kind.isupper() and self.takes(kind)}

    def feed(self, token: Token) -> bool:
        """Whether the token fitted. After END, the tree is the first value."""
        states, values, gotos = self._states, self.values, _table().states
        while move := _move(states[-2], states[-1], token.type):
            target, states[-1], size, build, symbol = move
            if target is not None:
                states.append(target)
                values.append(token)
                return True
            assert build
            values[-size:] = [build(values[-size:])]
            del states[-size:]
            states.append(gotos[states[-1]][symbol][1])
        return False
