"""One expectation's range with each of many inputs set in turn.

Setting an input mostly moves a few intervals and leaves all else alone. So only its own groups are worked out again,
and the circuit takes the resulting boxes in batches.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Problem
from cwplang.engine.groups import Engine
from cwplang.engine.what_if import Input, with_input_set
from cwplang.graph import build
from cwplang.model.model import Model
from cwplang.model.nodes import Expectation, Numeric
from cwplang.model.origin import Origin
from cwplang.model.table import Scope
from cwplang.network.coordinates import Coordinates
from cwplang.network.settings import Settings
from cwplang.search.boxes_at_once import corner_middles, first_extremes
from cwplang.search.budget import Budget
from cwplang.search.extremes import Extremes, extremes
from cwplang.search.region import RESERVED, Region
from cwplang.solvers.interface import Ends, Range, Unverified
from cwplang.solvers.settings.ranges import as_ends
from cwplang.solvers.settings.space import Space, searching

Setting = tuple[Input, fmpq]

_MOST_ESTIMATED = 1e9
"""Steps, in all the passes through the decisions' circuits."""
_MOST_FAILURES = 4
"""Once so many more searches have run out of work than have not, the others would too."""


def ranges_with_inputs_set(
    engine: Engine,
    model: Model,
    formula: Numeric,
    now: Ends | None,
    settings: Sequence[Setting],
    origin: Origin,
    searches: float,
) -> list[Range | None]:
    """None where the whole model must be asked instead. What needs a search shares the budget of so many queries.

    `now` is what has been proved with no input set.
    """
    if not isinstance(formula, Expectation) or formula.has_picks:
        return [None] * len(settings)
    with searching(model):
        space = Space.for_level(engine, model, None)
        goal, boxes = space.goal([formula]), _Boxes(engine, model, space, origin)
        regions = {at: region for at, each in enumerate(settings) if (region := boxes.with_set(*each))}

        def narrowed(at: int, ends: Extremes) -> Extremes:
            return ends.within((float(now[0]), float(now[1]))) if now and boxes.holds(regions[at]) else ends

        engine.control.expect(len(regions))
        firsts = zip(regions, first_extremes(goal, list(regions.values()), Budget(engine.control)))
        found, failures = {at: narrowed(at, ends) for at, ends in firsts if ends}, 0
        waiting = [at for at in regions if at not in found or not found[at].is_settled]
        engine.control.expect(len(waiting))
        for at, part in Budget(engine.control, searches).shared(waiting):
            if failures < _MOST_FAILURES or at not in found or not np.isfinite(found[at].proved).all():
                with suppress(Problem, Unverified):
                    found[at] = narrowed(at, extremes(goal, regions[at], part.part(1 / searches)))
                    failures += -1 if found[at].is_settled else 1
            engine.control.advance()
    return [_as_range(found[at], formula) if at in found else None for at in range(len(settings))]


def estimated_middles(engine: Engine, model: Model, settings: Sequence[Setting], origin: Origin) -> list[list[float]]:
    """For each setting, the middle of each decision's expectation, from two corners and with no proof.

    It is NaN where the input is tied to others, or the condition is ruled out. There are none if this would not be quick.
    """
    assert model.searched
    with searching(model):
        space = Space.for_level(engine, model, None)
        formulas = [build.expectation(each, model.searched.given) for each in model.searched.utilities]
        goals = [space.goal([each]) for each in formulas]
        if space.region(None).links or sum(goal.circuit.size for goal in goals) * len(settings) > _MOST_ESTIMATED:
            return []
        boxes, middles = _Boxes(engine, model, space, origin), np.full((len(settings), len(goals)), np.nan)
        regions = {at: region for at, each in enumerate(settings) if (region := boxes.with_set(*each))}
        if not regions:
            return []
        for column, goal in enumerate(goals):
            middles[list(regions), column] = corner_middles(goal, list(regions.values()), Budget(engine.control))
    found: list[list[float]] = middles.tolist()
    return found


def _as_range(found: Extremes, formula: Expectation) -> Range | None:
    try:
        proved, reached = as_ends(found, formula)
    except (Problem, Unverified):
        return None
    return Range(proved, None, None, reached=reached, is_settled=found.is_settled)


class _Boxes:
    """The region of a space, with the intervals of one input's groups replaced."""

    def __init__(self, engine: Engine, model: Model, space: Space, origin: Origin) -> None:
        self._engine, self._model, self._origin = engine, model, origin
        self._coordinates, self._region = space.compiler.coordinates, space.region(None)
        self._has_loss = bool(space.settings.least_level)
        self._scopes: dict[int, list[Scope]] = {}
        """By group: those that have coordinates."""
        for scope in (*self._coordinates.rows, *((each,) for each in self._coordinates.unknowns)):
            for group in {model.beliefs.group_of[each] for each in scope}:
                self._scopes.setdefault(group, []).append(scope)

    def holds(self, other: Region) -> bool:
        """Whether a region from `with_set` lies within the space's own."""
        return bool((self._region.low <= other.low).all() and (other.high <= self._region.high).all())

    def with_set(self, input: Input, value: fmpq) -> Region | None:
        """None unless intervals say all about those groups, both before and after."""
        region, group_of = self._region, input.beliefs.group_of
        groups = sorted({group_of[each] for each in input.variables})
        scopes = [scope for group in groups for scope in self._scopes.get(group, ())]
        if self._has_loss or input.beliefs is not self._model.beliefs or any(len(scope) > 1 for scope in scopes):
            return None
        own, places = Coordinates(), list[int]()
        for scope in scopes:
            if row := self._coordinates.rows.get(scope):
                own.of_row(scope, len(row))
            else:
                own.of_unknown(scope[0])
            places += row or [self._coordinates.unknowns[scope[0]]]
        if region.links and np.isin(places, region.links.columns).any():
            return None
        try:
            beliefs = with_input_set(self._engine, input.in_own_groups, value, self._origin)
            settings = Settings(self._engine, replace(self._model, beliefs=beliefs), own, self._engine.reconciled)
        except (Problem, Unverified):
            return None
        new = settings.at(0)
        if new.links or len(new.low) > own.count or settings.least_level:
            return None
        low, high = region.low.copy(), region.high.copy()
        low[places], high[places] = new.low[RESERVED:], new.high[RESERVED:]
        return replace(region, low=low, high=high)
