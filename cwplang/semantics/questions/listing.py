"""Past 200 strategies, a query that weighs them one by one gets the trees whole, and lists only those that are left."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph.stages import Tree, tree_of
from cwplang.model.model import Decision, Model, OptionsLeft
from cwplang.model.nodes import PICKS, held_by
from cwplang.model.plan import MOST_STRATEGIES
from cwplang.semantics import trees
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Alternative
from cwplang.semantics.lowering.snapshot import decision_of
from cwplang.semantics.names import indexed
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.comparing import comparing

_Left = dict[int, Sequence[int]]
"""By each fork's `id`."""


def compare_strategies(asking: Asking, *, may_stay_judged: bool = False, over_settings: bool = False) -> None:
    """As `Asking.compare_decisions`. If trees stay whole, the model gets the means to list their strategies."""
    if len(asking.model.decisions) > MOST_STRATEGIES or _has_whole_tree(asking.model):
        keep_trees_whole(asking)
    model = asking.model
    asking.compare_decisions(may_stay_judged=may_stay_judged, over_settings=over_settings)
    if not _has_whole_tree(model):
        return
    frozen, given, span = asking.context.copy(), asking.clauses.given.event, asking.span

    def listed(left: Sequence[OptionsLeft]) -> Model:
        own = frozen.copy()
        decisions = tuple(_strategies_left(own, model.decisions, left, span))
        return comparing(own, replace(model, decisions=decisions), given, span, may_stay_judged, over_settings)

    asking.model = replace(asking.model, listed=listed)


def _has_whole_tree(model: Model) -> bool:
    return any(held_by(each.formula) & PICKS for each in model.decisions)


def keep_trees_whole(asking: Asking) -> None:
    """In the query's model, each tree that can be searched takes the place of its strategies."""
    context = asking.context
    whole = {
        each.name: decision_of(context, trees.whole(each.name, each.payoff, each.origin))
        for each in context.draft.trees
        if trees.can_be_searched(context, each.payoff)
    }
    found = (whole.get(each.declared_name, each) for each in asking.model.decisions)
    asking.model = replace(asking.model, decisions=tuple({each.name: each for each in found}.values()))


def _strategies_left(
    context: Context, decisions: Sequence[Decision], left: Sequence[OptionsLeft], span: Span
) -> Iterator[Decision]:
    roots = [tree_of(each.stated or each.formula) if own else None for each, own in zip(decisions, left)]
    by_fork = {
        id(fork): options
        for root, own in zip(roots, left)
        if root
        for fork, options in zip(root.every_fork(), own, strict=True)
    }
    if (count := sum(_count(root, by_fork) if root else 1 for root in roots)) > limits.DECISIONS:
        message = f"{count:,} strategies take no option that is always beaten, past the limit of {limits.DECISIONS:,}"
        advice = "`rank` shows the plan and its open choices without listing them; sharper judgments leave fewer open"
        raise Problem(Code.LIMIT, span, message, advice)
    for decision, root in zip(decisions, roots):
        yield from _strategies(context, decision, root, by_fork) if root else [decision]


def _strategies(context: Context, decision: Decision, tree: Tree, left: _Left) -> Iterator[Decision]:
    for taken in _plans(tree, left):
        context.inputs.checkpoint()
        picks, rules, value = tree.strategy(taken)
        name = indexed(decision.name, picks, decision.origin.span)
        yield decision_of(context, Alternative(name, value, decision.origin, rules, decision.seen, decision.name))


def _count(tree: Tree, left: _Left) -> int:
    return prod(sum(_count(fork.options[at], left) for at in left[id(fork)]) for fork in tree.first_forks)


def _plans(tree: Tree, left: _Left) -> list[dict[int, int]]:
    """Each way to take an option at every fork that is reached, the first fork's varying slowest."""
    ways = (
        [{id(fork): at} | later for at in left[id(fork)] for later in _plans(fork.options[at], left)]
        for fork in tree.first_forks
    )
    return [{key: at for way in each for key, at in way.items()} for each in product(*ways)]
