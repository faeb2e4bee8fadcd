"""Lists every strategy of an expression with later choices.

A strategy answers each occasion that it reaches, once: a pick that is reached twice with the same things seen is one choice.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from math import ceil, prod
from typing import Any, NamedTuple

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build
from cwplang.graph.stages import Occasion, Seen, Shape, Strategy, bearing_on, occasions
from cwplang.model.nodes import Node, Numeric, Pick, variables_in
from cwplang.model.rational import ZERO
from cwplang.semantics.inputs import Inputs
from cwplang.semantics.names import indexed
from cwplang.semantics.refusals import require_few_decisions

_COUNTLESS = 10**15

_Answers = dict[tuple[Pick, Seen], Node]
"""For each occasion, the payoff of the option taken, with its own later choices made."""


class _Plan(NamedTuple):
    answers: _Answers
    picks: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()


class Size(NamedTuple):
    strategies: int
    """How many there are at least."""
    cells: int
    """In the table of each."""

    def fits(self, effort: float) -> bool:
        return self.strategies * self.cells <= limits.LISTED_PAYOFFS * effort


def strategies(node: Node, span: Span, inputs: Inputs) -> list[Strategy]:
    """Every strategy, in the order of the options, with the first occasion's answer varying slowest."""
    if not node.has_picks:
        return [Strategy((), (), build.as_numeric(node))]
    expansion = _Expansion(span, inputs.checkpoint)
    count, cells = size = expansion.size(node)
    require_few_decisions(count, span)
    if not size.fits(inputs.effort()):
        most = int(limits.LISTED_PAYOFFS * inputs.effort())
        message = f"{count:,} strategies over {cells:,} cells pass the limit of {most:,} payoffs in all"
        advice = (
            "offer fewer options, or give the variables fewer values; "
            f"`--effort {ceil(count * cells / limits.LISTED_PAYOFFS)}` lists them all"
        )
        raise Problem(Code.LIMIT, span, message, advice)
    return [Strategy(plan.picks, plan.rules, value) for plan, value in expansion.plans(node, frozenset(), {})]


def size_of(node: Node, span: Span) -> Size:
    return _Expansion(span, lambda: None).size(node)


class _Expansion:
    def __init__(self, span: Span, checkpoint: Callable[[], None]) -> None:
        self._span, self._checkpoint = span, checkpoint
        self.shape, self._occasions = cache(Shape), cache(occasions)
        self._counts: dict[object, int] = {}
        self._options: dict[object, list[_Plan]] = {}

    def size(self, node: Node) -> Size:
        cells = max(prod(len(each.values) for each in variables_in(pick)) for pick in self.shape(node).picks)
        return Size(self.least_count(node, frozenset()), min(cells, limits.CELLS))

    def least_count(self, node: Node, seen: Seen) -> int:
        """How many strategies there are at least, without listing them. It is exact unless two picks share a later one."""
        shape = self.shape(node)
        key = node, (seen := bearing_on(seen, shape.sees))
        if key not in self._counts:
            count, reached = 1, set[Pick]()
            for pick in shape.picks:
                if reached.isdisjoint(reach := self.shape(pick).reach):
                    reached |= reach
                    for occasion in self._occasions(pick, seen):
                        if count < _COUNTLESS:
                            count *= sum(self.least_count(option, occasion.seen) for option in pick.options)
            self._counts[key] = min(count, _COUNTLESS)
        return self._counts[key]

    def plans(self, node: Node, seen: Seen, earlier: _Answers) -> Iterator[tuple[_Plan, Any]]:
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

    def _extended(self, plan: _Plan, occasion: Occasion) -> list[_Plan]:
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

    def _answers(self, occasion: Occasion, earlier: _Answers) -> Iterator[_Plan]:
        """Each option, once for each of its own strategies."""
        for name, option in zip(occasion.pick.names, occasion.pick.options):
            for (answers, picks, rules), payoff in self.plans(option, occasion.seen, earlier):
                yield _Plan(
                    answers | {(occasion.pick, occasion.seen): build.as_node(payoff)},
                    (indexed(name, picks, self._span) if picks else name,),
                    (occasion.rule(name, rules),),
                )

    def _payoff(self, pick: Pick, seen: Seen, answers: _Answers) -> Numeric:
        cases = [(each.event, build.as_numeric(answers[pick, each.seen])) for each in self._occasions(pick, seen)]
        return build.select(cases[:-1], cases[-1][1] if cases else ZERO)
