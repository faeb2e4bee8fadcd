"""A payoff with later choices, as the tree that an analyst would draw. It is rolled back, and its strategies never listed.

An **occasion** is a pick together with everything seen by the time that it is made.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cwplang.graph import build, lower
from cwplang.graph.grids import grids_for
from cwplang.model import nodes
from cwplang.model.nodes import FALSE, TRUE, EventNode, Node, Numeric, Observation, Pick, bottom_up, variables_in
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO
from cwplang.model.rules import rule_for
from cwplang.model.table import TooManyCells

MOST_OCCASIONS = 5_000

_MOST_VARIABLES_TRIED = 12
_NOTHING_ASSUMED = Possibility()

Seen = frozenset[EventNode]
"""What is known to have happened: a value of each variable seen, and each event seen or its negation."""


class Occasion(NamedTuple):
    pick: Pick
    seen: Seen
    event: EventNode
    """What the pick itself sees."""
    observation: Observation

    def rule(self, name: str, later: tuple[str, ...]) -> str:
        return rule_for(self.observation.text, name, later)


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
        self.sees = frozenset(variable.id for pick in self.reach for variable in pick.seen).union(
            *(_mentioned(event) for pick in self.reach for event in pick.events)
        )
        """The ids of the variables that its picks see, wholly or in part."""


class Fork(NamedTuple):
    occasion: Occasion
    within: EventNode
    """All that has been seen."""
    payoffs: tuple[Numeric, ...]
    """If each option is taken. They may hold further picks."""
    options: tuple[Tree, ...]

    def foreseen(self) -> Numeric:
        """What it would pay if the whole state were seen."""
        return build.apply("max", *(each.foreseen() for each in self.options))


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

    @property
    def first_forks(self) -> list[Fork]:
        """Those that lie behind no other."""
        return [fork for own in self.forks for fork in own]

    def every_fork(self) -> Iterator[Fork]:
        """The outermost first."""
        waiting = [self]
        for tree in waiting:
            for fork in tree.first_forks:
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

    def foreseen(self) -> Numeric:
        """What it would pay if the whole state were seen."""
        cases = ([(each.occasion.event, each.foreseen()) for each in own] for own in self.forks)
        return build.linear([(ONE, self.fixed), *((ONE, build.select(each, ZERO)) for each in cases)])

    def strategy(self, taken: Mapping[int, int]) -> Strategy:
        """`taken` has the position of an option for each fork that is reached, by the fork's `id`."""
        picks, rules, parts = [], [], [self.fixed]
        for own in self.forks:
            cases = []
            for fork in own:
                name, later = fork.occasion.pick.names[at := taken[id(fork)]], fork.options[at].strategy(taken)
                picks.append(f"{name}[{', '.join(later.picks)}]" if later.picks else name)
                rules.append(fork.occasion.rule(name, later.rules))
                cases.append((fork.occasion.event, later.value))
            parts.append(build.select(cases[:-1], cases[-1][1] if cases else ZERO))
        return Strategy(tuple(picks), tuple(rules), build.linear((ONE, each) for each in parts))


def occasions(pick: Pick, seen: Seen) -> list[Occasion]:
    """One for each thing that a pick can see, but for those that gainsay what was seen before."""
    known, found = {each.variable: each.position for each in seen if isinstance(each, nodes.Is)}, []
    is_plain = len(known) == len(seen) and not pick.events
    for observation in pick.observations:
        if all(known.get(variable, at) == at for variable, at in zip(pick.seen, observation.positions)):
            own = build.outcomes(pick.seen, pick.events, observation.positions)
            earlier = () if is_plain else bearing_on(seen, frozenset[int]().union(*map(_mentioned, own)))
            if not earlier or can_happen([*earlier, *own]):
                found.append(Occasion(pick, seen.union(own), build.all_of(own), observation))
    return found


def bearing_on(seen: Seen, variables: frozenset[int]) -> Seen:
    """The part of what was seen that mentions some variables, or is linked to them by the rest."""
    mentions = {each: _mentioned(each) for each in seen}
    while True:
        found = frozenset(each for each, own in mentions.items() if not own.isdisjoint(variables))
        before, variables = variables, variables.union(*(mentions[each] for each in found))
        if variables == before:
            return found


def can_happen(events: Sequence[EventNode], possibility: Possibility = _NOTHING_ASSUMED) -> bool:
    """False if no possible state lies in all the events. Over many variables that is not looked into."""
    if FALSE in events or not set(events).isdisjoint(map(build.negation, events)):
        return False
    if len(_mentioned(event := build.all_of(events))) > _MOST_VARIABLES_TRIED:
        return True
    try:
        return possibility.meets(lower.event(grids_for([event]).finite(event)))
    except TooManyCells:
        return True


def _mentioned(event: EventNode) -> frozenset[int]:
    return frozenset(each.id for each in ([event.variable] if isinstance(event, nodes.Is) else variables_in(event)))


def tree_of(payoff: Numeric) -> Tree | None:
    """None if it has too many occasions, or if two picks side by side can't each be made without regard to the other."""
    try:
        return _Growth().tree(payoff, frozenset(), TRUE)
    except _NoTree:
        return None


def as_tree(payoff: Numeric, within: EventNode = TRUE) -> Tree:
    """For a payoff that is known to have one. Without picks, it has no forks."""
    return _Growth().tree(payoff, frozenset(), within)


def choice_among(payoffs: Sequence[Numeric], cases: Sequence[EventNode]) -> Tree:
    """The tree of choosing one of some payoffs, each with its own later choices, after seeing which case holds."""
    pick, nothing = (
        Pick(tuple(map(str, range(len(payoffs)))), (), (), *map(build.as_node, payoffs)),
        Observation((), (), ""),
    )
    forks = (
        Fork(Occasion(pick, frozenset(), case, nothing), case, tuple(payoffs), tuple(as_tree(e, case) for e in payoffs))
        for case in cases
    )
    return Tree(ZERO, TRUE, (tuple(forks),))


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
        pick: tuple(build.replaced(root, none | {pick: build.as_numeric(each)}, shape.above) for each in pick.options)
        for pick in shape.picks
    }
    return ZERO if len(options) == 1 else build.times(
        ONE - len(options), build.replaced(root, none, shape.above)
    ), options


def _is_linear_in_picks(node: Node) -> bool:
    if isinstance(node, nodes.Apply):
        return node.function == "*" and not all(each.has_picks for each in node.operands)
    return isinstance(node, nodes.Sum | nodes.Select)
