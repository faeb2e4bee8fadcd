"""A context in which continuous variables are finite ones, so that tables can be made over them.

The draft keeps a continuous variable as it is, since any later statement may cut it somewhere new. Whatever needs tables
works in a short-lived twin of the context, with a grid in the variable's place.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import TypeVar, cast

from cwplang.graph import lower
from cwplang.graph.grids import Grids, grids_for
from cwplang.graph.shapes import is_continuous
from cwplang.model.nodes import EventNode, Numeric
from cwplang.model.possibility import Assumption, Possibility
from cwplang.model.table import Event
from cwplang.semantics.context import Context

_Made = TypeVar("_Made")


def able_to_tabulate(context: Context, *roots: Numeric | EventNode) -> Context:
    """A context whose `grids` suit some expressions and the assumptions. It is the same one if they are all finite."""
    if not is_continuous(*roots):
        return context
    return twin_on(context, grids_for([*roots, *context.draft.continuous_assumptions.values()]))


def twin_on(context: Context, grids: Grids) -> Context:
    """The context with these grids, which must suit the assumptions. What it reports or asks goes to the original."""
    twin = copy(context)
    twin.grids, twin.names, twin.draft, twin.lowered = (
        grids,
        copy(context.names),
        copy(context.draft),
        copy(context.lowered),
    )
    twin.names.variables = list(context.names.variables)
    for grid in grids.by_variable.values():
        twin.names.variables[grid.id] = grid
    twin.lowered.possibility = context.possibility
    if stated := context.draft.continuous_assumptions:
        finite = [each for each in context.draft.assumptions if each.origin not in stated]
        events = {
            origin: kept(context, origin, grids.of(e), partial(_lowered, grids, e)) for origin, e in stated.items()
        }
        every = sorted([*finite, *map(Assumption, events.values(), events)], key=lambda each: each.origin.order)
        twin.lowered.possibility = kept(context, Possibility, every, lambda: Possibility(tuple(every)))
        twin.lowered.checked = 0, 0
    twin.draft.assumptions = list(twin.lowered.possibility.assumptions)
    return twin


def _lowered(grids: Grids, event: EventNode) -> Event:
    return lower.event(grids.finite(event))


def kept(context: Context, name: object, basis: object, make: Callable[[], _Made]) -> _Made:
    """What was made under a name on the same basis, if that was lately. The engine's caches hit only on the same objects.

    Two are kept, since the model's own grids take turns with each query's.
    """
    earlier = context.lowered.on_grids.get(name, ())
    latest = next((each for each in earlier if each[0] == basis), None) or (basis, make())
    context.lowered.on_grids[name] = (latest, *(each for each in earlier if each is not latest))[:2]
    return cast(_Made, latest[1])
