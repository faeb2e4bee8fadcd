"""Checks that no setting within the limits and the facts gives a probability outside 0 to 1, or an undefined payoff."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cwplang.diagnostics import Problem, listed
from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.network import Requirement, Sign
from cwplang.model.nodes import Node, Numeric
from cwplang.model.rational import ONE, ZERO, from_float, write_decimal
from cwplang.model.table import Event, spread
from cwplang.network.factors import joint
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.goal import Found
from cwplang.solvers.settings.space import Space, searching


def require(engine: Engine, model: Model, met: set[object]) -> None:
    """Raises the Problem of the first requirement that fails. `met` holds what is known to pass, and is added to."""
    waiting = [each for each in model.requirements if each[:3] not in met]
    facts = replace(model, beliefs=model.beliefs.facts, searched=None)
    tables = Space(engine, facts, engine.stated)
    for requirement, budget in Budget(engine.control).shared(waiting):
        try:
            with searching(model):
                for quantity, state in _cases(tables, model, requirement):
                    if (key := (build.as_node(quantity), requirement.sign)) not in met:
                        _check(Space(engine, facts, engine.stated), requirement, quantity, state, budget)
                        met.add(key)
        except Problem as problem:
            raise Problem.about(
                replace(problem.diagnostic, span=problem.diagnostic.span or requirement.failure.span)
            ) from None
        met.add(requirement[:3])


def _cases(space: Space, model: Model, requirement: Requirement) -> Iterator[tuple[Numeric, list[str]]]:
    """Each formula that the quantity is in some possible state of the event, and one such state."""
    tables, possibility = space.compiler.recipe.tables, model.beliefs.possibility
    quantity, event = tables.of(requirement.quantity), tables.of(requirement.event)
    scope, shape = joint([quantity, event])
    allowed = possibility.within(scope)
    mask = (event.over(scope, shape) != ZERO) & spread(allowed.mask, allowed.scope, scope)
    cells, firsts = quantity.over(scope, shape), dict[Node, Any]()
    for cell in map(tuple, np.argwhere(mask)):
        firsts.setdefault(build.as_node(cells[cell]), cell)
    for node, cell in firsts.items():
        only = np.zeros(shape, bool)
        only[cell] = True
        state = possibility.example(Event(scope, only))
        yield build.as_numeric(node), [model.beliefs.variables[each].describe(at) for each, at in state.items()]


def _check(space: Space, requirement: Requirement, quantity: Numeric, state: list[str], budget: Budget) -> None:
    """Where 0 is allowed, only a setting that is found counts against it. Where it isn't, it must be proved out of reach."""
    goal, region = space.goal([quantity]), space.region(ONE)
    may_be_zero, closest = requirement.sign is Sign.NONNEGATIVE, list[Found]()
    for side in [goal.opposite, goal] if requirement.sign is Sign.NONZERO else [goal.opposite]:
        start = extremes.local_best(side, region, None, budget)
        found = extremes.reaches_zero(side, region, start, budget.part(0.5), strictly=may_be_zero)
        if found.is_settled or (may_be_zero and not extremes.is_met(found.best, strictly=True)):
            return
        closest.append(found.best)
    point = closest[0].point
    if len(closest) == 2:
        # Between a setting below 0 and one above it lies one at 0.
        low, high = point, closest[1].point
        for _ in range(60):
            point = (low + high) / 2
            low, high = (point, high) if goal.evaluate(point[:, None], budget)[0].min() < 0 else (low, point)
        point = np.where(np.abs(point) < 1e-12 * (region.high - region.low), 0.0, point)
    variables, unknowns = space.compiler.recipe.variables, sorted(space.compiler.coordinates.unknowns.items())
    setting = [f"{spelled(variables[each].name)} = {write_decimal(from_float(point[at]))}" for each, at in unknowns]
    failure = requirement.failure
    raise Problem.about(replace(failure, message=f"{failure.message} when {listed([*state, *setting], most=30)}"))
