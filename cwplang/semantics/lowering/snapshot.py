"""The model as it stands, lowered and frozen for a query."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from flint import fmpq

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.model import Decision, Model
from cwplang.model.nodes import CHANCES, EventNode, Numeric
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Alternative, Judgment
from cwplang.semantics.lowering import bounds, carnap, continuous, independence
from cwplang.semantics.lowering.consistency import check_pending
from cwplang.semantics.trees import without_picks


def snapshot(context: Context, *, for_query: bool = True) -> Model:
    if context.names.continuous and not context.grids.by_variable:
        context = on_grids(context)
    draft, stated = context.draft, stated_bounds(context)
    weights = {name: ONE if weight is None else weight for name, weight in draft.experts.items() if weight != 0}
    beliefs = Beliefs(tuple(context.names.variables), context.possibility, (), weights, draft.stakes, draft.settling)
    updates = tuple(carnap.updates(context, beliefs, strictly=for_query))
    held = [*stated, *(bound for update in updates for bound in update.bounds)]
    held += list(independence.consequences(context, held))
    check_pending(context)
    held.sort(key=lambda bound: bound.origin.order)
    recipe = dict(draft.chances), tuple(draft.requirements), _gates(context) if draft.chances else {}
    model = Model(beliefs.holding(held), _decisions(context), updates, draft.utility, *recipe, captions=draft.captions)
    return model if len(weights) == len(draft.experts) else model.pooling(weights)


def on_grids(
    context: Context,
    asked: Sequence[Numeric | EventNode] = (),
    experts: Collection[str] | None = None,
    points: Mapping[int, Collection[fmpq]] | None = None,
) -> Context:
    """See `continuous.lowered`. What is finite is lowered first, in the context itself, so that it is lowered only once."""
    stated_bounds(context)
    _decisions(context)
    return continuous.lowered(context, asked, experts, points)


def _gates(context: Context) -> dict[str, EventNode]:
    named = ((name, definition.value) for name, definition in context.names.definitions.items())
    return {
        name: each for name, each in named if isinstance(each, EventNode) and each.operands and each.holds & CHANCES
    }


def stated_bounds(context: Context) -> list[Bound]:
    """The bounds of all the judgments so far. One that can't be lowered is reported, and left out."""
    lowered = context.lowered
    waiting, lowered.judgments_done = context.draft.judgments[lowered.judgments_done :], len(context.draft.judgments)
    for judgment in waiting:
        context.inputs.checkpoint()
        context.attempt(partial(_add_bounds, context, judgment), judgment.origin.span, judgment.origin)
    check_pending(context)
    return lowered.bounds


def _add_bounds(context: Context, judgment: Judgment) -> None:
    if not continuous.set_aside(context, judgment):
        context.lowered.bounds += bounds.lowered(context, judgment)


def _decisions(context: Context) -> tuple[Decision, ...]:
    lowered, alternatives = context.lowered, context.draft.alternatives
    waiting, lowered.alternatives_done = alternatives[lowered.alternatives_done :], len(alternatives)
    for each in waiting:
        context.inputs.checkpoint()
        if not context.attempt(partial(_add_decision, context, each), each.origin.span, each.origin):
            context.names.broken.add(each.name.partition("[")[0])
    return tuple(lowered.decisions)


def _add_decision(context: Context, alternative: Alternative) -> None:
    parts = without_picks(context, [alternative.payoff], alternative.origin.span)
    continuous.note(context, parts, alternative.origin, is_judged=False)
    context.lowered.decisions.append(decision_of(context, alternative))


def decision_of(context: Context, alternative: Alternative) -> Decision:
    name, formula, origin, rules, seen, tree = alternative
    return continuous.with_payoff(context, Decision(name, Quantity(), Quantity(), formula, origin, rules, seen, tree))
