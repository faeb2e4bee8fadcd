"""The distributions over three states, as exact polygons: where each decision is best, and what the judgments allow.

A point is the three states' probabilities. The judgments may speak of other variables too, or of states outside the
condition, so a set of distributions is the shadow of a larger one. The programs that answer `bounds` trace it: pushing
outward from a side between two known corners either finds a new corner, or proves that there is none.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from flint import fmpq

from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.lp.constraints import Row, Sense
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition, Term
from cwplang.model.continuous import grids_among
from cwplang.model.model import Decision
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, magnitude
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Variable
from cwplang.solvers.polygons import Contour, Point, Polygon, Region, Simplex

Corner = TypeVar("Corner")

TRIANGLE: Polygon = ((ONE, ZERO, ZERO), (ZERO, ONE, ZERO), (ZERO, ZERO, ONE))

MOST_DECISIONS = 300
MOST_BOUNDS = 500
MOST_CONTOURS = 10
_MOST_CELLS = 256
"""Of the variables' joint values, among which three possible ones are looked for."""
_MOST_ENTRIES = 50_000
"""Of the program, which is solved exactly a few hundred times."""
_RARE = fmpq(1, 50)
"""A state that is never likelier than this can't be told from the triangle's edge."""
_NARROWEST = fmpq(1, 10**250)
"""A frame's side must still be a float."""


class _State(NamedTuple):
    name: str
    event: Event


def simplex(
    engine: Engine, beliefs: Beliefs, variables: Iterable[int], decisions: Sequence[Decision], given: Condition
) -> Simplex | None:
    """None unless the variables have exactly three possible states under the condition, and the model is small.

    The decisions' utilities must depend on no other variable.
    """
    chosen = sorted(variables)
    states = _states(beliefs, [beliefs.variables[each] for each in chosen], given.event)
    if len(states) != 3 or grids_among(beliefs.variables, chosen) or len(decisions) > MOST_DECISIONS:
        return None
    seen = [*chosen, *given.event.variables]
    if sum(len(group.bounds) for group in beliefs.groups_about(seen)) > MOST_BOUNDS:
        return None
    stated = _Shadow(engine, engine.stated(beliefs, seen).beliefs, states, given)
    if stated.cone.width * stated.cone.height > _MOST_ENTRIES:
        return None
    reconciled = _Shadow(engine, engine.reconciled(beliefs, seen).beliefs, states, given).at(None)
    close_up = _close_up(reconciled.polygon)
    # P(state) <= reach, made homogeneous by the probabilities' sum.
    walls = [_point(reach - (at == state) for at in range(3)) for state, reach in (close_up or {}).items()]
    frame = cut(TRIANGLE, walls)
    allowed = cut(_Shadow(engine, stated.cone.beliefs.facts, states, given).at(ZERO).polygon, walls)
    peak = stated.at(None)
    contours = [peak, *map(stated.at, _levels(peak.level, max(map(stated.loss, allowed))))]
    return Simplex(
        states=tuple(state.name for state in states),
        frame=frame,
        close_up=close_up,
        allowed=allowed,
        regions=_regions(frame, {each.name: _payoffs(beliefs, each.utility, states) for each in decisions}),
        contours=tuple(Contour(level, shown) for level, polygon in contours if (shown := cut(polygon, walls))),
        reconciled=reconciled,
    )


def cut(polygon: Polygon, quantities: Iterable[Point]) -> Polygon:
    """The part of a polygon in which none of the quantities has a negative expectation."""
    for quantity in quantities:
        heights = [_expectation(quantity, corner) for corner in polygon]
        if not polygon or max(heights) < 0:
            return ()
        if min(heights) < 0:
            kept = []
            for (start, above), (end, below) in _sides(list(zip(polygon, heights))):
                kept += [start] if above >= 0 else []
                if above * below < 0:
                    kept.append(_point((a * below - b * above) / (below - above) for a, b in zip(start, end)))
            polygon = tuple(dict.fromkeys(kept))
    return polygon


class _Shadow:
    """Some beliefs, seen only through the three states' probabilities under the condition."""

    def __init__(self, engine: Engine, beliefs: Beliefs, states: Sequence[_State], given: Condition) -> None:
        terms = [Term.probability(state.name, state.event).under(given) for state in states[:2]]
        self.cone, self._given = engine.cone(beliefs, terms), given.event
        self._x, self._y = (self.cone.expect(term.quantity, given.event, plainly=True) for term in terms)

    def loss(self, point: Point) -> fmpq:
        """The least, for a point that the assumptions allow."""
        rows = [self.cone.given(self._given), Row(self._x, Sense.EQUAL, point[0]), Row(self._y, Sense.EQUAL, point[1])]
        return self.cone.program(rows).minimum(self.cone.loss, exactly=True).value

    def at(self, level: fmpq | None) -> Contour:
        credal = CredalSet(self.cone, self._given, level)

        def furthest(across: fmpq, up: fmpq) -> Point:
            optimum = credal.lowest(self._x * -across - self._y * up, exactly=True)
            x, y = optimum.of(self._x), optimum.of(self._y)
            return x, y, ONE - x - y

        def beyond(start: Point, end: Point) -> list[Point]:
            found = furthest(end[1] - start[1], start[0] - end[0])
            return [*beyond(start, found), found, *beyond(found, end)] if _turn(start, found, end) > 0 else []

        first, last = furthest(-ONE, ZERO), furthest(ONE, ZERO)
        if first[0] == last[0]:
            first, last = furthest(ZERO, -ONE), furthest(ZERO, ONE)
        if first == last:
            return Contour(credal.level, (first,))
        points = [first, *beyond(first, last), last, *beyond(last, first)]
        if len(points) > 2:
            # An optimum along a side need not be at its end.
            points = [b for (a, b), (_, c) in _sides(_sides(points)) if _turn(a, b, c)]
        return Contour(credal.level, tuple(points))


def _states(beliefs: Beliefs, variables: Sequence[Variable], given: Event) -> list[_State]:
    if not variables or prod(len(variable.values) for variable in variables) > _MOST_CELLS:
        return []
    (first, *others), states = variables, []
    is_named = not (others or first.is_flag or first.numbers)
    for values in product(*(range(len(variable.values)) for variable in variables)):
        event = reduce(Event.__and__, map(Variable.equals, variables, values), ALWAYS)
        if beliefs.possibility.meets(event, given):
            name = first.values[values[0]] if is_named else ", ".join(map(Variable.describe, variables, values))
            states.append(_State(name, event))
    return states


def _payoffs(beliefs: Beliefs, utility: Quantity, states: Sequence[_State]) -> Point:
    # A state settles every variable of the utility, so both its extremes there are its one value.
    return _point(ends[0] for state in states if (ends := beliefs.possibility.extremes(utility, state.event)))


def _regions(frame: Polygon, payoffs: dict[str, Point]) -> tuple[Region, ...]:
    alike: dict[Point, list[str]] = {}
    for name, payoff in payoffs.items():
        alike.setdefault(payoff, []).append(name)
    regions = (
        Region(tuple(names), cut(frame, (_point(a - b for a, b in zip(own, rival)) for rival in alike)))
        for own, names in alike.items()
    )
    return tuple(region for region in regions if region.polygon)


def _close_up(reconciled: Polygon) -> dict[int, fmpq] | None:
    """A frame that gives each of the two least likely states a scale of its own, if one of them needs it."""
    most = [max(chances) for chances in zip(*reconciled)]
    if not any(0 < each < _RARE for each in most):
        return None
    least_likely = sorted(range(3), key=most.__getitem__)[:2]
    return {state: min(max(3 * most[state], _NARROWEST), ONE) if most[state] else ONE for state in least_likely}


def _levels(least: fmpq, greatest: fmpq) -> list[fmpq]:
    """Round numbers between the two."""
    if least >= greatest:
        return []
    unit = fmpq(10) ** (magnitude(greatest - least) - 1)
    step = next(unit * size for size in (1, 2, 5, 10) if greatest - least <= unit * size * MOST_CONTOURS)
    return [step * count for count in range(int((least / step).floor()) + 1, int((greatest / step).ceil()))]


def _point(numbers: Iterable[fmpq]) -> Point:
    first, second, third = numbers
    return first, second, third


def _expectation(quantity: Point, point: Point) -> fmpq:
    return quantity[0] * point[0] + quantity[1] * point[1] + quantity[2] * point[2]


def _turn(a: Point, b: Point, c: Point) -> fmpq:
    """Above 0 if the path through the three turns left."""
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])


def _sides(corners: Sequence[Corner]) -> list[tuple[Corner, Corner]]:
    return list(zip(corners, [*corners[1:], corners[0]]))
