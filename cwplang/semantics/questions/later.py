"""The later choices that `rank` reports: each occasion of a pick, as a ranking of its own."""

from collections.abc import Callable
from dataclasses import replace

from cwplang.graph import build
from cwplang.graph.stages import Fork, Tree, tree_of
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.nodes import CHANCES, EventNode
from cwplang.model.origin import Origin
from cwplang.semantics import trees
from cwplang.semantics.context import Context
from cwplang.semantics.lowering.bounds import condition_of
from cwplang.semantics.lowering.snapshot import decision_of
from cwplang.semantics.questions.comparing import comparing
from cwplang.semantics.values import Given

_MOST_CHOICES = 500
_MOST_ROLLED_BACK = 4_000
"""To rank a choice's options, every occasion behind them is rolled back. This counts those, over all the choices."""
_MOST_LISTED = 16


def later_choices(context: Context, model: Model, given: EventNode) -> Callable[[], plan.LaterChoices] | None:
    """They are worked out only when asked for, since a `sweep` or an editor never needs them."""
    if not context.draft.trees:
        return None
    frozen, given = context.copy(), context.grids.finite(given)
    return lambda: _outermost_first(frozen.copy(), replace(model, utility=frozen.draft.utility, searched=None), given)


def _outermost_first(context: Context, model: Model, given: EventNode) -> plan.LaterChoices:
    found: list[plan.LaterChoice] = []
    work_left, are_all = _MOST_ROLLED_BACK * max(context.inputs.effort(), 1), True
    places: dict[object, int] = {}
    waiting: list[tuple[Tree | None, tuple[int | None, str], dict[str, str], Origin]]
    waiting = [(tree_of(each.payoff), (None, each.name), {}, each.origin) for each in context.draft.trees]
    for tree, after, seen, origin in waiting:
        # Under a utility, what two picks pay can't be told apart.
        for fork in tree.first_forks if tree and not (model.utility and tree.forks[1:]) else ():
            if (at := places.get(key := fork.occasion[:2])) is not None:
                found[at] = found[at]._replace(after=(*found[at].after, after))
            elif len(found) == _MOST_CHOICES or work_left <= 0:
                are_all = False
            elif choice := _choice(context, model, given, fork, origin):
                work_left -= sum(1 for option in fork.options for _ in option.every_fork())
                places[key] = len(found)
                known = seen | choice.seen
                waiting += [
                    (each, (len(found), name), known, origin) for name, each in zip(choice.options, fork.options)
                ]
                found.append(choice._replace(seen=known, after=(after,)))
    return plan.LaterChoices(found, are_all)


def _choice(context: Context, model: Model, given: EventNode, fork: Fork, origin: Origin) -> plan.LaterChoice | None:
    """None if no possible state leads to it."""
    context.inputs.checkpoint()
    pick, _, _, (_, values, text) = fork.occasion
    event = build.all_of((given, context.grids.finite(fork.within)))
    condition = Condition(text) if event.holds & CHANCES else condition_of(Given(text, event))
    if not context.possibility.meets(condition.event):
        return None
    options = (
        each
        for name, payoff in zip(pick.names, fork.payoffs)
        for each in trees.alternatives(context, name, payoff, origin, _MOST_LISTED)
    )
    own = replace(model, decisions=tuple(decision_of(context, each) for each in options))
    compared = comparing(context, own, event, origin.span, may_stay_judged=True)
    return plan.LaterChoice(
        context.draft.holders.get(pick, ""), dict(values), text, pick.names, compared, condition, ()
    )
