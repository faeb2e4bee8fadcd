"""A decision with later choices stands in the draft as its strategies or, if they are many, as one tree until they are needed."""

from collections.abc import Iterable, Iterator

from cwplang.diagnostics import Span
from cwplang.graph import build
from cwplang.graph.stages import Shape, tree_of
from cwplang.model.nodes import (
    CONTINUOUS,
    PARAMETRIC,
    PICKS,
    EventNode,
    Expectation,
    Node,
    Numeric,
    QuantityNode,
    held_by,
)
from cwplang.model.origin import Origin
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Alternative
from cwplang.semantics.names import Definition
from cwplang.semantics.refusals import require_few_decisions
from cwplang.semantics.strategies import size_of, strategies
from cwplang.semantics.values import Payoff

MOST_LISTED = 2_000
"""Up to so many strategies, ranking them all takes little longer than a search, and gives confidences and mixtures too."""
_MOST_LISTED_OVER_SETTINGS = 200


def alternatives(context: Context, name: str, payoff: Numeric, origin: Origin, most: int | None) -> list[Alternative]:
    """The tree whole, if it can be searched and has over so many strategies, or too many payoffs. With no `most`, never."""
    root = build.as_node(payoff)
    if not root.has_picks:
        return [Alternative(name, payoff, origin)]
    if most is not None:
        most = min(most, _MOST_LISTED_OVER_SETTINGS) if root.holds & PARAMETRIC else most
        size = size_of(root, origin.span)
        if (size.strategies > most or not size.fits(context.inputs.effort())) and can_be_searched(context, payoff):
            return [whole(name, payoff, origin)]
    seen = Shape(root).sees
    found = strategies(root, origin.span, context.inputs)
    return [
        Alternative(f"{name}[{', '.join(picks)}]", value, origin, rules, seen, name) for picks, rules, value in found
    ]


def whole(name: str, payoff: Numeric, origin: Origin) -> Alternative:
    return Alternative(name, payoff, origin, (), Shape(build.as_node(payoff)).sees, name)


def can_be_searched(context: Context, payoff: Numeric) -> bool:
    """Under a utility, what two picks side by side pay can't be told apart, so neither can be rolled back alone."""
    if not (tree := tree_of(payoff)):
        return False
    parts = (tree, *(option for fork in tree.every_fork() for option in fork.options))
    return not context.draft.utility or all(len(each.forks) <= 1 for each in parts)


def without_picks(context: Context, roots: Iterable[Numeric | EventNode], span: Span) -> Iterator[Numeric | EventNode]:
    """Expressions that have no picks, and that jump and bend wherever these do under some strategy."""
    for root in roots:
        if not isinstance(root, Node) or not root.has_picks:
            yield root
        elif root.holds & CONTINUOUS:
            for part in root.operands if isinstance(root, Expectation) else [root]:
                if isinstance(part, QuantityNode) and (tree := tree_of(part)):
                    forks = list(tree.every_fork())
                    ends = [tree, *(each for fork in forks for each in fork.options)]
                    yield from dict.fromkeys(each.fixed for each in ends if isinstance(each.fixed, Node))
                    yield from dict.fromkeys(fork.occasion.event for fork in forks)
                else:
                    yield from (each.value for each in strategies(part, span, context.inputs))


def list_strategies(context: Context, only: str | None = None) -> None:
    """Puts the strategies of each tree, or of one, in its place."""
    draft = context.draft
    for at in reversed([at for at, each in enumerate(draft.alternatives) if held_by(each.payoff) & PICKS]):
        name, payoff, origin, *_ = draft.alternatives[at]
        if only in (None, name):
            found = alternatives(context, name, payoff, origin, None)
            require_few_decisions(len(draft.alternatives) + len(found) - 1, origin.span)
            for each in found:
                context.names.define(each.name, Definition(Payoff(each.name, each.payoff), origin.span))
            draft.alternatives[at : at + 1] = found
            context.lowered.decisions, context.lowered.alternatives_done = [], 0
