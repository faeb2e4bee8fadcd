"""Expands the later choices in an expression to every strategy.

An **occasion** is a pick together with everything seen by the time that it is made. A strategy answers each occasion that
it reaches, once: a pick that is reached twice with the same things seen is one choice.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build
from cwplang.model.nodes import EventNode, Node, Numeric, Pick, bottom_up, variables_in
from cwplang.model.rational import ZERO
from cwplang.semantics.names import indexed
from cwplang.semantics.refusals import require_few_decisions

_MOST_PAYOFFS = 100_000_000
"""Each strategy has a table of its own, so the limits on strategies and on cells alone would not save the memory."""
_COUNTLESS = 10**15

_Seen = frozenset[tuple[int, int]]
"""Variables' ids, each with the position of its value."""
_Answers = dict[tuple[Pick, _Seen], Node]
"""For each occasion, the payoff of the option taken, with its own later choices made."""


class Strategy(NamedTuple):
    picks: tuple[str, ...]
    rules: tuple[str, ...]
    """`if closed: drill`, for each pick."""
    value: Any
    """What the expression is under it: a quantity, or an event if it was one."""


class _Plan(NamedTuple):
    answers: _Answers
    picks: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()


class _Occasion(NamedTuple):
    pick: Pick
    seen: _Seen
    event: EventNode
    text: str


def strategies(node: Node, span: Span, checkpoint: Callable[[], None]) -> list[Strategy]:
    """Every strategy, in the order of the options, with the first occasion's answer varying slowest."""
    if not node.has_picks:
        return [Strategy((), (), build.as_numeric(node))]
    expansion = _Expansion(span, checkpoint)
    require_few_decisions(count := expansion.least_count(node, frozenset()), span)
    cells = max(prod(len(each.values) for each in variables_in(pick)) for pick in expansion.shape(node).picks)
    if count * (cells := min(cells, limits.CELLS)) > _MOST_PAYOFFS:
        message = f"{count:,} strategies over {cells:,} cells pass the limit of {_MOST_PAYOFFS:,} payoffs in all"
        raise Problem(Code.LIMIT, span, message, "offer fewer options, or give the variables fewer values")
    return [Strategy(plan.picks, plan.rules, value) for plan, value in expansion.plans(node, frozenset(), {})]


def variables_seen(node: Node) -> frozenset[int]:
    """The ids of the variables that an expression's later choices see."""
    return frozenset(variable.id for pick in _picks_in(node) for variable in pick.seen)


def _picks_in(node: Node) -> list[Pick]:
    return [each for each in bottom_up(node, lambda each: each.has_picks) if isinstance(each, Pick)]


class _Shape:
    """Where the picks stand in an expression."""

    def __init__(self, root: Node) -> None:
        self.picks: list[Pick] = []
        """The outermost, as they are written."""

        def is_above_picks(node: Node) -> bool:
            if isinstance(node, Pick):
                self.picks.append(node)
            return node.has_picks and not isinstance(node, Pick)

        self.above = list(bottom_up(root, is_above_picks))
        self.reach = frozenset(_picks_in(root))
        self.sees = variables_seen(root)


class _Expansion:
    def __init__(self, span: Span, checkpoint: Callable[[], None]) -> None:
        self._span, self._checkpoint = span, checkpoint
        self.shape, self._occasions = cache(_Shape), cache(_occasions)
        self._counts: dict[object, int] = {}
        self._options: dict[object, list[_Plan]] = {}

    def least_count(self, node: Node, seen: _Seen) -> int:
        """How many strategies there are at least, without listing them. It is exact unless two picks share a later one."""
        shape = self.shape(node)
        key = node, (seen := frozenset(each for each in seen if each[0] in shape.sees))
        if key not in self._counts:
            count, reached = 1, set[Pick]()
            for pick in shape.picks:
                if reached.isdisjoint(reach := self.shape(pick).reach):
                    reached |= reach
                    for occasion in self._occasions(pick, seen):
                        if count < _COUNTLESS:
                            count *= sum(self.least_count(option, occasion.seen) for option in pick.operands)
            self._counts[key] = min(count, _COUNTLESS)
        return self._counts[key]

    def plans(self, node: Node, seen: _Seen, earlier: _Answers) -> Iterator[tuple[_Plan, Any]]:
        """Each way to answer the occasions that are still open in an expression, with what the expression then is."""
        shape, plans = self.shape(node), [_Plan(earlier)]
        for occasion in (each for pick in shape.picks for each in self._occasions(pick, seen)):
            longer = (each for plan in plans for each in self._extended(plan, occasion))
            plans = list(islice(longer, limits.DECISIONS + 1))
            require_few_decisions(len(plans), self._span)
        for plan in plans:
            self._checkpoint()
            payoffs = {pick: self._payoff(pick, seen, plan.answers) for pick in shape.picks}
            yield plan, build.replaced(node, payoffs, shape.above)

    def _extended(self, plan: _Plan, occasion: _Occasion) -> list[_Plan]:
        pick, seen = occasion[:2]
        if (pick, seen) in plan.answers:
            return [plan]
        reach = self.shape(pick).reach
        earlier = {key: value for key, value in plan.answers.items() if key[0] in reach and key[1] >= seen}
        if (key := (pick, seen, *earlier.items())) not in self._options:
            self._options[key] = list(self._answers(occasion, earlier))
        return [
            _Plan(plan.answers | answers, plan.picks + picks, plan.rules + rules)
            for answers, picks, rules in self._options[key]
        ]

    def _answers(self, occasion: _Occasion, earlier: _Answers) -> Iterator[_Plan]:
        """Each option, once for each of its own strategies."""
        for name, option in zip(occasion.pick.names, occasion.pick.operands):
            for (answers, picks, rules), payoff in self.plans(option, occasion.seen, earlier):
                action = f"{name} ({'; '.join(rules)})" if rules else name
                yield _Plan(
                    answers | {(occasion.pick, occasion.seen): build.as_node(payoff)},
                    (indexed(name, picks, self._span) if picks else name,),
                    (f"if {occasion.text}: {action}" if occasion.text else action,),
                )

    def _payoff(self, pick: Pick, seen: _Seen, answers: _Answers) -> Numeric:
        cases = [(each.event, build.as_numeric(answers[pick, each.seen])) for each in self._occasions(pick, seen)]
        return build.select(cases[:-1], cases[-1][1] if cases else ZERO)


def _occasions(pick: Pick, seen: _Seen) -> list[_Occasion]:
    """One for each thing that a pick can see, but for those that gainsay what was seen before."""
    known, found = dict(seen), []
    for positions, text in pick.observations:
        cell = [(variable.id, position) for variable, position in zip(pick.seen, positions)]
        if all(known.get(variable, position) == position for variable, position in cell):
            event = build.all_of(map(build.is_value, pick.seen, positions))
            found.append(_Occasion(pick, seen.union(cell), event, text))
    return found
