"""A payoff with later choices, as the tree that an analyst would draw. It is rolled back, and its strategies never listed.

An **occasion** is a pick together with everything seen by the time that it is made.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cwplang.graph import build
from cwplang.model import nodes
from cwplang.model.nodes import TRUE, EventNode, Node, Numeric, Pick, bottom_up
from cwplang.model.rational import ONE, ZERO

MOST_OCCASIONS = 5_000

Seen = frozenset[tuple[int, int]]
"""Variables' ids, each with the position of its value."""


class Occasion(NamedTuple):
    pick: Pick
    seen: Seen
    event: EventNode
    """What the pick itself sees."""
    text: str

    def rule(self, name: str, later: tuple[str, ...]) -> str:
        """`if closed: drill`, with the rules that follow that option."""
        action = f"{name} ({'; '.join(later)})" if later else name
        return f"if {self.text}: {action}" if self.text else action


class Shape:
    """Where the picks stand in an expression."""

    def __init__(self, root: Node) -> None:
        self.picks: list[Pick] = []
        """The outermost, as they are written."""

        def is_above_picks(node: Node) -> bool:
            if isinstance(node, Pick):
                self.picks.append(node)
            return node.has_picks and not isinstance(node, Pick)

        self.above = list(bottom_up(root, is_above_picks))
        self.reach = frozenset(each for each in bottom_up(root, lambda each: each.has_picks) if isinstance(each, Pick))
        self.sees = frozenset(variable.id for pick in self.reach for variable in pick.seen)


class Fork(NamedTuple):
    occasion: Occasion
    within: EventNode
    """All that has been seen."""
    payoffs: tuple[Numeric, ...]
    """If each option is taken. They may hold further picks."""
    options: tuple[Tree, ...]


class Strategy(NamedTuple):
    picks: tuple[str, ...]
    rules: tuple[str, ...]
    """`if closed: drill`, for each pick."""
    value: Any
    """What the expression is under it: a quantity, or an event if it was one."""


class Tree(NamedTuple):
    """It pays `fixed`, and for each of its outermost picks what the option taken pays."""

    fixed: Numeric
    within: EventNode
    forks: tuple[tuple[Fork, ...], ...] = ()
    """For each of those picks, its occasions."""

    def every_fork(self) -> Iterator[Fork]:
        """The outermost first."""
        waiting = [self]
        for tree in waiting:
            for fork in (each for own in tree.forks for each in own):
                waiting += fork.options
                yield fork

    def rolled_back(self, given: EventNode, less: Numeric = ZERO) -> Numeric:
        """The expectation of its lead on a quantity, with the best later choices, times the probability of `given`."""
        parts: list[Numeric] = []
        for at, own in enumerate(self.forks):
            best = (
                build.apply("max", *(each.rolled_back(given, ZERO if at else less) for each in f.options)) for f in own
            )
            parts += best
        if isinstance(lead := build.minus(self.fixed, ZERO if self.forks else less), Node) or lead:
            parts.append(build.expectation(build.times(lead, build.indicator(build.all_of((self.within, given))))))
        return build.linear((ONE, each) for each in parts)

    def strategy(self, taken: Callable[[Fork], int]) -> Strategy:
        picks, rules, parts = [], [], [self.fixed]
        for own in self.forks:
            cases = []
            for fork in own:
                name, later = fork.occasion.pick.names[at := taken(fork)], fork.options[at].strategy(taken)
                picks.append(f"{name}[{', '.join(later.picks)}]" if later.picks else name)
                rules.append(fork.occasion.rule(name, later.rules))
                cases.append((fork.occasion.event, later.value))
            parts.append(build.select(cases[:-1], cases[-1][1] if cases else ZERO))
        return Strategy(tuple(picks), tuple(rules), build.linear((ONE, each) for each in parts))


def occasions(pick: Pick, seen: Seen) -> list[Occasion]:
    """One for each thing that a pick can see, but for those that gainsay what was seen before."""
    known, found = dict(seen), []
    for positions, text in pick.observations:
        cell = [(variable.id, position) for variable, position in zip(pick.seen, positions)]
        if all(known.get(variable, position) == position for variable, position in cell):
            event = build.all_of(map(build.is_value, pick.seen, positions))
            found.append(Occasion(pick, seen.union(cell), event, text))
    return found


def tree_of(payoff: Numeric) -> Tree | None:
    """None if it has too many occasions, or if two picks side by side can't each be made without regard to the other."""
    try:
        return _Growth().tree(payoff, frozenset(), TRUE)
    except _NoTree:
        return None


class _NoTree(Exception):
    pass


class _Growth:
    def __init__(self) -> None:
        self._left = MOST_OCCASIONS
        self._splits: dict[Node, tuple[Numeric, dict[Pick, tuple[Numeric, ...]]]] = {}

    def tree(self, payoff: Numeric, seen: Seen, within: EventNode) -> Tree:
        if not isinstance(payoff, Node) or not payoff.has_picks:
            return Tree(payoff, within)
        if payoff not in self._splits:
            self._splits[payoff] = _split(payoff)
        fixed, picks = self._splits[payoff]
        forks = (
            tuple(self._fork(each, payoffs, within) for each in occasions(pick, seen))
            for pick, payoffs in picks.items()
        )
        return Tree(fixed, within, tuple(forks))

    def _fork(self, occasion: Occasion, payoffs: tuple[Numeric, ...], before: EventNode) -> Fork:
        self._left -= 1
        if self._left < 0:
            raise _NoTree
        within = build.all_of((before, occasion.event))
        return Fork(occasion, within, payoffs, tuple(self.tree(each, occasion.seen, within) for each in payoffs))


def _split(root: Node) -> tuple[Numeric, dict[Pick, tuple[Numeric, ...]]]:
    """A fixed part and, for each outermost pick, a part for each option: whichever are taken, they add up to the payoff."""
    shape = Shape(root)
    none: dict[Pick, Numeric] = dict.fromkeys(shape.picks, ZERO)
    is_shared = sum(len(Shape(each).reach) for each in shape.picks) > len(shape.reach)
    if len(shape.picks) > 1 and (is_shared or not all(map(_is_linear_in_picks, shape.above))):
        raise _NoTree
    options = {
        pick: tuple(build.replaced(root, none | {pick: build.as_numeric(each)}, shape.above) for each in pick.operands)
        for pick in shape.picks
    }
    return ZERO if len(options) == 1 else build.times(
        ONE - len(options), build.replaced(root, none, shape.above)
    ), options


def _is_linear_in_picks(node: Node) -> bool:
    if isinstance(node, nodes.Apply):
        return node.function == "*" and not all(each.has_picks for each in node.operands)
    return isinstance(node, nodes.Sum | nodes.Select)
