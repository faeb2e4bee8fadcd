"""How an expression depends on each continuous variable in it: where it jumps or has a corner, and where it is curved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeGuard, cast
from weakref import WeakKeyDictionary

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span, listed
from cwplang.graph import build, formula
from cwplang.graph.curves import Root, Smooth
from cwplang.model import nodes, real
from cwplang.model.continuous import Continuous
from cwplang.model.names import spelled
from cwplang.model.nodes import CONTINUOUS, Amount, Node, Numeric, QuantityNode, bottom_up, held_by
from cwplang.model.rational import ONE, ZERO
from cwplang.model.utility import Curve

_amounts: WeakKeyDictionary[Node, frozenset[Continuous]] = WeakKeyDictionary()


@dataclass(eq=False)
class Shape:
    """What a grid for one variable must provide for."""

    cuts: list[Root] = field(default_factory=list)
    curves: list[Smooth] = field(default_factory=list)
    points: list[fmpq] = field(default_factory=list)
    """Further values that it should have, which cut nothing."""
    is_flat: bool = True
    """Whether only events of the variable are used."""

    def add(self, other: "Shape") -> None:
        self.cuts += other.cuts
        self.curves += other.curves
        self.points += other.points
        self.is_flat &= other.is_flat


class Threshold(NamedTuple):
    """The event that a continuous variable lies on one side of a rational number. Nearly every judgment is on one."""

    variable: Continuous
    number: fmpq
    is_above: bool

    @staticmethod
    def of(node: Node) -> "Threshold | None":
        if isinstance(node, nodes.Not):
            inner = Threshold.of(node.operands[0])
            return inner and Threshold(inner.variable, inner.number, not inner.is_above)
        if isinstance(node, nodes.Compare) and node.sign != "=" and isinstance(line := node.operands[0], nodes.Sum):
            match line.constant, line.coefficients, line.operands:
                case fmpq() as constant, (fmpq() as factor,), (Amount(variable=variable),) if factor:
                    return Threshold(variable, -constant / factor, (factor > 0) == (node.sign == ">"))
        return None

    @property
    def cuts(self) -> list[Root]:
        return [Root(self.number, True)] if self.variable.low < self.number < self.variable.high else []


def varying_with(value: Numeric | Node) -> frozenset[Continuous]:
    """The continuous variables whose amounts a quantity takes up, other than through events or terms."""
    if not isinstance(value, Node) or not _may_vary(value) or isinstance(value, nodes.Indicator):
        return frozenset()
    for node in bottom_up(value, lambda each: _may_vary(each) and each not in _amounts):
        own = [node.variable] if isinstance(node, Amount) else []
        _amounts[node] = frozenset(own).union(*(_amounts.get(each, ()) for each in node.operands))
    return _amounts[value]


def bent_variable(node: Numeric | Node, span: Span | None = None) -> Continuous | None:
    """The continuous variable that a comparison or a function is not linear in, if any. Two are a Problem."""
    if not isinstance(node, nodes.Apply | nodes.Compare) or not node.holds & CONTINUOUS:
        return None
    each = list(map(varying_with, node.operands))
    if isinstance(node, nodes.Apply) and node.function == "*" and not all(each):
        return None
    if len(variables := sorted(frozenset[Continuous]().union(*each), key=lambda variable: variable.id)) > 1:
        names = listed(spelled(variable.name) for variable in variables)
        is_utility = isinstance(node, nodes.Apply) and isinstance(node.function, Curve)
        message = f"{names} are continuous, and can only be added up" + ", which a utility undoes" * is_utility
        advice = "declare them by `chance`, with a few values each, as in: chance price: 40, 60, 90"
        raise Problem(Code.NOT_LINEAR, span, message, advice)
    return variables[0] if variables else None


def with_utilities_written_out(root: Node) -> Node:
    """The same event or quantity, with each utility of a continuous variable as plain arithmetic."""
    order = list(bottom_up(root, lambda each: each.holds & CONTINUOUS))
    if not any(isinstance(node, nodes.Apply) and isinstance(node.function, Curve) for node in order):
        return root
    made: dict[Node, Any] = {}
    for node in order:
        operands = [made[each] if each in made else build.as_numeric(each) for each in node.operands]
        if isinstance(node, nodes.Apply) and isinstance(node.function, Curve) and bent_variable(node):
            made[node] = formula.written_out(node.function, *operands)[0]
        else:
            made[node] = build.rebuilt(node, operands)
    return found if isinstance(found := made[root], Node) else build.as_node(found)


def subject_of(node: Node) -> Node:
    """A quantity, or the one that a comparison sets against 0, with the steps of each sum in it gathered into one."""
    root, made = node.operands[0] if isinstance(node, nodes.Compare) else node, dict[Node, Any]()
    for each in bottom_up(root, varying_with):
        operands = [made[operand] if operand in made else build.as_numeric(operand) for operand in each.operands]
        if isinstance(each, nodes.Sum):
            parts = list(zip(each.coefficients, operands))
            steps = build.linear([(ONE, each.constant), *(part for part in parts if not varying_with(part[1]))])
            factors, varying = zip(*(part for part in parts if varying_with(part[1])))
            made[each] = nodes.Sum(ZERO, (ONE, *factors), build.as_node(steps), *varying)
        else:
            made[each] = build.rebuilt(each, operands)
    return cast(Node, made[root])


def steps_in(subject: Node) -> list[Node]:
    """The largest parts of a quantity that take only a few values: all but its continuous amount and its numbers."""
    parts = (each for node in bottom_up(subject, varying_with) for each in node.operands if not varying_with(each))
    return [each for each in dict.fromkeys(parts) if not isinstance(build.as_numeric(each), real.Real)]


def shape_of(node: Node, subject: Node, variable: Continuous, steps: dict[Node, Any]) -> Shape:
    """That of one comparison or quantity, when the `steps_in` its subject have these values."""
    plain = build.replaced(subject, steps, bottom_up(subject, varying_with))
    pieces = _pieces(build.as_node(plain), variable)
    corners = [cut for cut, _ in pieces[1:]]
    if not isinstance(node, nodes.Compare):
        return Shape(corners, [piece for _, piece in pieces if piece.is_curved])
    # Only the test for an undefined value compares by `=`, and it must find a curve that just touches 0.
    find = Smooth.landmarks if node.sign == "=" else Smooth.roots
    return Shape([*corners, *(root for _, piece in pieces for root in find(piece))])


def _may_vary(node: Node) -> bool:
    return bool(node.holds & CONTINUOUS) and isinstance(node, QuantityNode) and not isinstance(node, nodes.Expectation)


_Pieces = list[tuple[Root, Smooth]]
"""From left to right, each with the cut at which it starts."""


def _pieces(root: Node, variable: Continuous) -> _Pieces:
    """A formula in one variable, cut wherever `min`, `max` or `abs` gives it a corner."""
    found: dict[Node, _Pieces] = {}
    for node in bottom_up(root):
        operands, own = [found[each] for each in node.operands], _Pieces()
        starts = sorted({Root(variable.low, True), *(cut for pieces in operands for cut, _ in pieces)})
        for start, end in pairwise([*starts, Root(variable.high, True)]):
            here = [next(p.formula for _, p in reversed(pieces) if p.low <= start.value) for pieces in operands]
            for cut, piece in _resolved(node, here, start, end) if start.value < end.value else ():
                if own and build.as_node(own[-1][1].formula) is build.as_node(piece.formula):
                    cut, piece = own[-1][0], own.pop()[1]._replace(high=piece.high)
                own.append((cut, piece))
        found[node] = own
    return found[root]


def _resolved(node: Node, operands: list[Numeric], start: Root, end: Root) -> Iterator[tuple[Root, Smooth]]:
    """A node on smooth operands, between two cuts."""
    if not _has_corner(node):
        rebuilt: Any = build.rebuilt(node, operands)
        yield start, Smooth(rebuilt, start.value, end.value)
        return
    rivals = [operands[0], build.minus(ZERO, operands[0])] if node.function == "abs" else operands
    gaps = (Smooth(build.minus(*pair), start.value, end.value) for pair in combinations(rivals, 2))
    for low, high in pairwise(sorted({start, end, *(root for gap in gaps for root in gap.roots())})):
        # Curves can touch without crossing, so one value would not always tell them apart.
        inside = np.linspace(float(low.value), float(high.value), 9)[1:-1]
        winner = rivals[0]
        for rival in rivals[1:]:
            lead = np.nansum(Smooth(build.minus(rival, winner), low.value, high.value).at(inside))
            winner = rival if (lead < 0 if node.function == "min" else lead > 0) else winner
        if low.value < high.value:
            yield low, Smooth(winner, low.value, high.value)


def is_smooth(root: Node) -> bool:
    """Whether a formula has no event, `min`, `max` or `abs` in it."""
    return not any(isinstance(each, nodes.EventNode) or _has_corner(each) for each in bottom_up(root))


def _has_corner(node: Node) -> TypeGuard[nodes.Apply]:
    return isinstance(node, nodes.Apply) and node.function in ("min", "max", "abs")


def is_continuous(*values: object) -> bool:
    """Whether any of these events or quantities mentions a continuous variable."""
    return any(held_by(each) & CONTINUOUS for each in values)
