"""Turns expressions in continuous variables into expressions in finite ones.

A variable is cut wherever an event of it changes or a quantity has a corner. Where all is straight between two cuts, a
point just inside each is exact, since any distribution between them can be swapped for one on the two with the same
expectations. A curve needs points inside: under `even` those of a quadrature, and otherwise those that `lp.grids` asks for.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.graph import build, curves, lower, shapes
from cwplang.graph.curves import Root, Smooth
from cwplang.graph.quadrature import quadrature
from cwplang.graph.shapes import Shape, Threshold
from cwplang.model import nodes, real
from cwplang.model.continuous import Cell, Continuous, Grid
from cwplang.model.names import spelled
from cwplang.model.nodes import CONTINUOUS, UNKNOWNS, Amount, EventNode, Node, Numeric, bottom_up
from cwplang.model.origin import Origin
from cwplang.model.rational import ONE, ZERO, from_float
from cwplang.model.table import Table, join, spread

_Expression = TypeVar("_Expression", bound=Numeric | EventNode)
Shapes = dict[Continuous, Shape]

_SAME_CUT = fmpq(1, 10**11)
"""A cut that was found in floats is taken for any other within this share of it."""
_TRACED = 32
_MOST_STEPS_TURNED = 10
"""A sum of curves with more finite factors than this has too many cases to find the turning points of each."""
_HALF = fmpq(1, 2)


class Grids:
    """A grid for each of some continuous variables."""

    def __init__(self, grids: Iterable[Grid] = ()) -> None:
        self.by_variable = {grid.of: grid for grid in grids}
        self._leaves: dict[tuple[Continuous, str], Node] = {}
        self._thresholds: dict[tuple[Continuous, int, bool], EventNode] = {}

    def of(self, root: Numeric | EventNode) -> list[Grid]:
        """Those of the variables in an event or a quantity."""
        return [self.by_variable[each.variable] for each in _continuous_nodes(root) if isinstance(each, Amount)]

    def finite(self, root: _Expression) -> _Expression:
        """The same event or quantity, over the grids. They must have been made with its shapes, if there are any."""
        if not self.by_variable or not isinstance(root, Node) or not root.holds & CONTINUOUS:
            return root
        if isinstance(root, nodes.Indicator) and (threshold := Threshold.of(root.operands[0])):
            return cast(_Expression, build.indicator(self._side_of(threshold)))
        made: dict[Node, Any] = {}
        for node in _continuous_nodes(plain := shapes.with_utilities_written_out(root)):
            if isinstance(node, EventNode):
                made[node] = self._event(node, made)
        return cast(_Expression, made[plain] if plain in made else self._quantity(plain, made, "points"))

    def _event(self, node: EventNode, events: Mapping[Node, Any]) -> EventNode:
        if not isinstance(node, nodes.Compare):
            return cast(EventNode, build.rebuilt(node, [events.get(each, each) for each in node.operands]))
        if threshold := Threshold.of(node):
            return self._side_of(threshold)
        (difference,) = node.operands
        if node.sign != "=" or not shapes.varying_with(difference):
            return build.compare(self._quantity(difference, events, "middles"), node.sign)
        # A root that was found in floats is nearer to its cut than the cut is to its neighbour.
        here, beside = (self._quantity(difference, events, where) for where in ("points", "beside"))
        return build.compare(build.apply("abs", here), "<=", build.apply("abs", build.minus(here, beside)))

    def _side_of(self, threshold: Threshold) -> EventNode:
        """It takes no arithmetic on the points, of which a large panel makes many."""
        grid = self.by_variable[threshold.variable]
        key = grid.of, (cells := bisect_left(grid.middles.values, threshold.number)), threshold.is_above
        if key not in self._thresholds:
            holds = (grid.cell_of >= cells if threshold.is_above else grid.cell_of < cells).astype(np.int32)
            self._thresholds[key] = build.compare(nodes.Tabled((grid,), Table((grid.id,), holds, (ZERO, ONE))), ">")
        return self._thresholds[key]

    def _quantity(self, root: Node, events: Mapping[Node, Any], where: str) -> Any:
        order = list(bottom_up(root, lambda each: each.holds & CONTINUOUS and each not in events))
        made: dict[Node, Any] = {each: self._leaf(each.variable, where) for each in order if isinstance(each, Amount)}
        made |= {each: events[each] for node in order for each in node.operands if each in events}
        return build.replaced(root, made, order)

    def _leaf(self, variable: Continuous, where: str) -> Node:
        if (variable, where) not in self._leaves:
            grid = self.by_variable[variable]
            table = grid.middles if where == "middles" else grid.table(grid.numbers)
            table = table.map((ONE + _SAME_CUT).__mul__) if where == "beside" else table
            self._leaves[variable, where] = nodes.Tabled((grid,), table)
        return self._leaves[variable, where]


def shapes_in(roots: Iterable[Numeric | EventNode]) -> Shapes:
    """How some events and quantities depend on each continuous variable that they mention."""
    found: Shapes = {}
    for stated in (each for each in roots if isinstance(each, Node) and each.holds & CONTINUOUS):
        if threshold := Threshold.of(stated.operands[0] if isinstance(stated, nodes.Indicator) else stated):
            found.setdefault(threshold.variable, Shape()).cuts += threshold.cuts
            continue
        outermost = [
            root := shapes.with_utilities_written_out(stated),
            *(each.operands[0] for each in _continuous_nodes(root) if isinstance(each, nodes.Expectation)),
        ]
        varying = {node for each in outermost for node in bottom_up(each, shapes.varying_with)}
        for node in _continuous_nodes(root):
            if isinstance(node, Amount):
                found.setdefault(node.variable, Shape()).is_flat &= node not in varying
            elif (node in varying or isinstance(node, nodes.Compare)) and (variable := shapes.bent_variable(node)):
                found[variable].add(_shape(node, variable))
        for variable in shapes.varying_with(root):
            found[variable].points += _turning_points(root, variable) if found[variable].curves else ()
    return found


def grid_for(
    variable: Continuous,
    judged: Mapping[str | None, Shape],
    others: Shape,
    even: Origin | None = None,
) -> Grid:
    """A grid that suits each person's judgments and some other expressions."""
    every = [*judged.values(), others]
    cuts = _merged(variable, [cut for shape in every for cut in shape.cuts])
    bent = list({(id(each.formula), *map(real.key, each[1:])): each for s in every for each in s.curves}.values())
    points = [point for shape in every for point in shape.points]
    is_flat = all(shape.is_flat for shape in judged.values())
    if not is_flat and not even:
        # The distribution function then bends inside a cell. These points trace it, and start the search for a quantile.
        points += (variable.between(variable.low, variable.high, fmpq(at, _TRACED)) for at in range(_TRACED))
    inner = sorted({*points, *(root.value for curve in bent for root in curve.landmarks())})
    cells, count = [], 0
    for low, high in pairwise(cuts):
        own = [curve for curve in bent if curve.low < (low + high) / 2 < curve.high]
        marks = [low, *(each for each in inner[bisect_left(inner, low) : bisect_left(inner, high)] if each > low), high]
        cells.append(_even_cell(variable, marks, own) if even else _free_cell(marks, own))
        _require_few_points(count := count + len(cells[-1].points), variable, len(cuts) - 2)
    positions = {who: frozenset(_nearest(cuts, cut.value) for cut in shape.cuts) for who, shape in judged.items()}
    return Grid(variable, cells, positions, even, is_flat=is_flat)


def grids_for(roots: Iterable[Numeric | EventNode]) -> Grids:
    """Grids on which some events are exact, and on which some quantities take their extremes."""
    return Grids(grid_for(variable, {}, shape) for variable, shape in shapes_in(roots).items())


def _continuous_nodes(root: Numeric | Node) -> Iterable[Node]:
    return bottom_up(root, lambda each: each.holds & CONTINUOUS) if isinstance(root, Node) else ()


def _shape(node: Node, variable: Continuous) -> Shape:
    """That of one comparison or quantity, over all the values that the rest of it can take."""
    if not node.tabulated or Shape not in node.tabulated:
        if node.holds & UNKNOWNS:
            raise bent_by_unknown(variable)
        found, subject = Shape(), shapes.subject_of(node)
        for values in _joint_values(steps := shapes.steps_in(subject), variable):
            found.add(shapes.shape_of(node, subject, variable, dict(zip(steps, values))))
        node.tabulated = (node.tabulated or {}) | {Shape: found}
    return cast(Shape, node.tabulated[Shape])


def _turning_points(root: Node, variable: Continuous) -> list[fmpq]:
    """Where a whole quantity turns, which none of its parts need do. Its extremes set the stakes of a bet on it."""
    parts = zip(root.coefficients, root.operands) if isinstance(root, nodes.Sum) else [(ONE, root)]
    own = build.linear(
        (factor, build.as_numeric(each)) for factor, each in parts if variable in shapes.varying_with(each)
    )
    if not isinstance(own, Node) or own.holds & UNKNOWNS or len(shapes.varying_with(own)) > 1:
        return []
    if len(shapes.steps_in(shapes.subject_of(own))) > _MOST_STEPS_TURNED:
        return []
    return [mark.value for curve in _shape(own, variable).curves for mark in curve.landmarks()]


def bent_by_unknown(variable: Continuous) -> Problem:
    """The refusal of a corner or a curve whose place depends on an unknown."""
    name = spelled(variable.name)
    message = f"{name} is continuous, and an unknown may only be added to it or multiply it"
    advice = f"give the unknown a number with `let`; or give {name} a few values, as in: chance {name}: 10, 40, 250"
    return Problem(Code.NOT_LINEAR, None, message, advice)


def _joint_values(steps: Sequence[Node], variable: Continuous) -> Iterator[list[Any]]:
    """Each combination of values that some events and quantities take together."""
    if not steps:
        yield []
        return
    quantities = [build.indicator(each) if isinstance(each, EventNode) else build.as_numeric(each) for each in steps]
    tables = [lower.table(each).without_repeats() for each in map(grids_for(quantities).finite, quantities)]
    scope = join(*tables)
    codes = np.broadcast_arrays(*(spread(table.codes, table.scope, scope) for table in tables))
    rows = np.unique(np.array([each.ravel() for each in codes]).T, axis=0)
    _require_few_points(len(rows), variable)
    for row in rows.tolist():
        values = (table.values[code] for table, code in zip(tables, row))
        yield [build.truth(bool(value)) if isinstance(step, EventNode) else value for step, value in zip(steps, values)]


def _require_few_points(count: int, variable: Continuous, cuts: int = 0) -> None:
    if count > (most := min(limits.POINTS, limits.CUTS_TIMES_POINTS // max(cuts, 1))):
        message = f"{spelled(variable.name)} needs more points here than the limit of {most:,}"
        message += f" for {cuts:,} cuts" if most < limits.POINTS else ""
        raise Problem(Code.LIMIT, None, message, "compare it with fewer numbers, or use fewer curves of it")


def _merged(variable: Continuous, cuts: Sequence[Root]) -> list[fmpq]:
    """The limits and the distinct cuts, ascending. Two routes to one irrational number must leave no cell between them."""
    kept: list[Root] = []
    for cut in sorted([Root(variable.low, True), *cuts, Root(variable.high, True)]):
        reach = ZERO if not kept or (cut.is_exact and kept[-1].is_exact) else _SAME_CUT * abs(cut.value)
        if not kept or cut.value - kept[-1].value > reach:
            kept.append(cut)
        elif cut.is_exact:
            kept[-1] = cut
    return [cut.value for cut in kept]


def _nearest(cuts: Sequence[fmpq], value: fmpq) -> int:
    above = min(max(bisect_left(cuts, value), 1), len(cuts) - 1)
    return above if cuts[above] - value <= value - cuts[above - 1] else above - 1


def _free_cell(marks: Sequence[fmpq], bent: Sequence[Smooth]) -> Cell:
    """`marks` are the cell's ends, and any points between them that it must have."""
    inner = curves.outline(bent, marks[0], marks[-1]) if bent else ()
    return Cell(tuple(sorted({*marks, *inner})) if inner else tuple(marks), (), bool(bent))


def _even_cell(variable: Continuous, marks: Sequence[fmpq], bent: Sequence[Smooth]) -> Cell:
    if bent:
        points, shares = zip(*quadrature(bent, variable, marks))
        return Cell(points, shares, True)
    low, high, upper = marks[0], marks[-1], _HALF
    if variable.is_log:
        length, width = float(variable.length(low, high)), float((high - low) / low)
        # The mean lies this share of the way up. In a narrow cell the two terms would cancel, and a series serves.
        upper = from_float(1 / length - 1 / width if length > 1e-4 else 0.5 - length / 12)
    return Cell((low, high), (ONE - upper, upper), False)
