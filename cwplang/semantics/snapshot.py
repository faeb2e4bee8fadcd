"""The model as it stands, frozen for a query."""

from cwplang.model.beliefs import Beliefs
from cwplang.model.model import Model
from cwplang.model.rational import ONE
from cwplang.semantics.consistency import clear_doubts
from cwplang.semantics.context import Context
from cwplang.semantics.judgments import carnap, independence


def snapshot(context: Context, *, for_query: bool = True) -> Model:
    clear_doubts(context)
    weights = {name: ONE if weight is None else weight for name, weight in context.experts.items() if weight != 0}
    beliefs = Beliefs(tuple(context.variables), context.possibility, (), weights, context.stakes, context.settling)
    updates = tuple(carnap.updates(context, beliefs, strictly=for_query))
    bounds = [*context.bounds, *(bound for update in updates for bound in update.bounds)]
    bounds += list(independence.consequences(context, bounds))
    clear_doubts(context)
    bounds.sort(key=lambda bound: bound.origin.order)
    model = Model(beliefs.holding(bounds), tuple(context.decisions), updates, context.utility)
    return model if len(weights) == len(context.experts) else model.pooling(weights)
