"""The closest setting under which a decision is best, with no input moved that need not move."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.rational import Floats, from_float
from cwplang.model.variable import Limits
from cwplang.search.budget import Budget
from cwplang.search.region import RESERVED, Region
from cwplang.search.relaxation import tightened
from cwplang.solvers.interface import Placed, Witness
from cwplang.solvers.settings.demands import BeingBest
from cwplang.solvers.settings.space import Space, over_settings
from cwplang.solvers.settings.standings import Distances, bracket

_BINDING, _SOME = 1e-6, 1e-3


@over_settings
def witness(engine: Engine, model: Model, decision: int, budget: Budget) -> Witness:
    distances = Distances(engine, model, engine.ranked, budget)
    (found, demand), space = distances.of(decision, budget), distances.space
    result = Witness(space.settings.contradictions, bracket=bracket(found))
    if found.reached is None:
        return result
    point = found.point
    if point is None or len(point) != len(space.region(None).low):
        point = demand.decide(found.reached, None, budget).point
    stated, inside = tightened(space.region(None), np.arange(RESERVED, space.settings.known), budget)
    if found.reached > distances.least and inside is not None:
        point = _moved_back(space, demand, point, _nearest(stated, space.settings.units, point, inside), budget)
    leads = demand.demand.goal.evaluate(point[:, None], budget)[0][:, 0]
    slack = _BINDING * np.abs(distances.contest.values(point, budget)).max()
    binding = [
        rival for rival, lead in zip(demand.rivals.values(), leads) if lead <= leads.min() + slack and rival != decision
    ]
    return result._replace(
        distance=from_float(found.reached) if found.is_settled else None,
        rivals=sorted(binding) if found.reached > distances.least else (),
        setting=list(_placed(space, point, stated)),
    )


def _nearest(stated: Region, units: list[list[int]], point: Floats, inside: Floats) -> Floats:
    """A point of the region that is close to one outside it. Inputs that are linked take their values from `inside`."""
    nearest = stated.nearest(point)
    for unit in units:
        if stated.links and np.isin(unit, stated.links.columns).any():
            nearest[unit] = inside[unit]
    return nearest


def _moved_back(space: Space, demand: BeingBest, point: Floats, home: Floats, budget: Budget) -> Floats:
    """Each block of inputs in turn goes back towards what was stated, as far as the decision stays best."""
    goal = demand.demand.goal
    margin = min(goal.evaluate(point[:, None], budget)[0].min(), 0.0)
    margin -= 1e-13 * np.abs(demand.demand.goal.evaluate(home[:, None], budget)[0]).min()

    def back(unit: list[int], share: float) -> Floats | None:
        trial = point.copy()
        trial[unit] = home[unit] if share == 1 else point[unit] + share * (home[unit] - point[unit])
        is_best = goal.evaluate(trial[:, None], budget)[0].min() >= margin and not demand.spoilers(trial, budget)
        return trial if is_best else None

    for unit in (each for each in space.settings.units if (point[each] != home[each]).any()):
        if (trial := back(unit, 1)) is None and (trial := back(unit, _SOME)) is not None:
            low, high = _SOME, 1.0
            for _ in range(30):
                further = back(unit, middle := (low + high) / 2)
                low, high, trial = (low, middle, trial) if further is None else (middle, high, further)
        point = point if trial is None else trial
    return point


def _placed(space: Space, point: Floats, stated: Region) -> Iterator[Placed]:
    coordinates, variables = space.compiler.coordinates, space.compiler.recipe.variables
    for scope in sorted([*coordinates.rows, *((each,) for each in coordinates.unknowns)]):
        own = [variables[each] for each in scope]
        if isinstance(unknown := own[0], Limits):
            named = [(spelled(unknown.name), coordinates.unknowns[unknown.id])]
            limits = float(unknown.low), float(unknown.high)
        else:
            cells = product(*([each.describe(at) for at in range(len(each.values))] for each in own))
            named = [(f"P({', '.join(cell)})", at) for cell, at in zip(cells, coordinates.rows[scope])]
            named, limits = [named[own[0].index["true"]]] if len(own) == 1 and own[0].is_flag else named, (0.0, 1.0)
        for name, at in named:
            yield Placed(name, float(point[at]), (float(stated.low[at]), float(stated.high[at])), limits)
