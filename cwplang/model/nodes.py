"""The typed graph that expressions compile to. Names are resolved in it, and every change of kind is a node.

Nodes never change, and are compared by identity. Make them with `graph.build`, which shares equal ones.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import attrgetter, or_
from typing import Any, NamedTuple, cast

from cwplang.model.continuous import Continuous
from cwplang.model.real import Real
from cwplang.model.table import Table
from cwplang.model.utility import Curve
from cwplang.model.variable import Limits, Role, Variable

PICKS, CHANCES, UNKNOWNS, TERMS, CONTINUOUS = 1, 2, 4, 8, 16
"""What a node can hold, itself or below it. They are bits of `Node.holds`."""
PARAMETRIC = CHANCES | UNKNOWNS
"""With either, an expectation is not linear in one distribution, and is searched over settings."""

_holds = attrgetter("holds")


class Node:
    __slots__ = ("__weakref__", "holds", "operands", "tabulated")

    def __init__(self, *operands: Node) -> None:
        self.operands = operands
        self.holds: int = reduce(or_, map(_holds, operands), 0)
        self.tabulated: dict[object, Any] | None = None
        """What `graph` has kept of its work on this node."""

    @property
    def has_picks(self) -> bool:
        return bool(self.holds & PICKS)

    @property
    def own_variables(self) -> tuple[Variable, ...]:
        """The variables that this node reads itself, and not through its operands."""
        return ()


class EventNode(Node):
    """True or false in each state."""

    __slots__ = ()


class QuantityNode(Node):
    """A number in each state."""

    __slots__ = ()


Numeric = Real | QuantityNode


# Events


class Truth(EventNode):
    """`TRUE` or `FALSE`."""

    __slots__ = ()


TRUE, FALSE = Truth(), Truth()


class Is(EventNode):
    """A variable has the value at a position."""

    __slots__ = ("position", "variable")

    def __init__(self, variable: Variable, position: int) -> None:
        super().__init__()
        self.variable, self.position, self.holds = variable, position, _held_by((variable,))

    @property
    def own_variables(self) -> tuple[Variable, ...]:
        return (self.variable,)


class Not(EventNode):
    __slots__ = ()


class And(EventNode):
    __slots__ = ()


class Or(EventNode):
    __slots__ = ()


class Xor(EventNode):
    __slots__ = ()


class Compare(EventNode):
    """Its operand against 0, by `=`, `<` or `>`."""

    __slots__ = ("sign",)

    def __init__(self, sign: str, difference: QuantityNode) -> None:
        super().__init__(difference)
        self.sign = sign


# Quantities


class Sum(QuantityNode):
    """A constant plus a multiple of each operand. With no operands, it is how a number stands in the graph."""

    __slots__ = ("coefficients", "constant")

    def __init__(self, constant: Real, coefficients: tuple[Real, ...], *operands: QuantityNode) -> None:
        super().__init__(*operands)
        self.constant, self.coefficients = constant, coefficients


class Indicator(QuantityNode):
    """1 where its operand holds, and 0 elsewhere."""

    __slots__ = ()


class Tabled(QuantityNode):
    """A listed number for each combination of some variables' values."""

    __slots__ = ("table", "variables")

    def __init__(self, variables: tuple[Variable, ...], table: Table) -> None:
        super().__init__()
        self.variables, self.table, self.holds = variables, table, _held_by(variables)

    @property
    def own_variables(self) -> tuple[Variable, ...]:
        return self.variables


class Apply(QuantityNode):
    """One of `graph.functions`, or a utility, on its operands. It is 0 where that is undefined."""

    __slots__ = ("function",)

    def __init__(self, function: str | Curve, *operands: QuantityNode) -> None:
        super().__init__(*operands)
        self.function = function


class Select(QuantityNode):
    """Operands `event, value, event, value, ..., otherwise`: the value after the first event that holds."""

    __slots__ = ()


class Parameter(QuantityNode):
    """A number that is put in later: the amount of money in a utility's formula, or what a search solves for."""

    __slots__ = ()


class Unknown(QuantityNode):
    __slots__ = ("limits",)

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits, self.holds = limits, UNKNOWNS


class Amount(QuantityNode):
    """A continuous variable's value. `graph.grids` replaces it before any table is made."""

    __slots__ = ("variable",)

    def __init__(self, variable: Continuous) -> None:
        super().__init__()
        self.variable, self.holds = variable, CONTINUOUS

    @property
    def own_variables(self) -> tuple[Variable, ...]:
        return (self.variable,)


class Expectation(QuantityNode):
    """`E(quantity | given)` under a setting, which is the same number in every state."""

    __slots__ = ()

    def __init__(self, quantity: QuantityNode, given: EventNode) -> None:
        super().__init__(quantity, given)
        self.holds |= TERMS


class Observation(NamedTuple):
    """One thing that a later choice can see."""

    positions: tuple[int, ...]
    """That of each variable's value; then 0 or 1 for each event."""
    values: tuple[tuple[str, str], ...]
    """Each variable's name or event's text, with its value."""
    text: str


class Pick(QuantityNode):
    """A later choice, made after seeing some variables and events. Each `pick` that is written is its own node.

    Its operands are an option for each name, and then the events.
    """

    __slots__ = ("names", "observations", "seen")

    def __init__(
        self, names: tuple[str, ...], seen: tuple[Variable, ...], observations: tuple[Observation, ...], *operands: Node
    ) -> None:
        super().__init__(*operands)
        self.names, self.seen, self.observations = names, seen, observations
        self.holds |= PICKS | _held_by(seen)

    @property
    def options(self) -> tuple[Node, ...]:
        return self.operands[: len(self.names)]

    @property
    def events(self) -> tuple[EventNode, ...]:
        return cast(tuple[EventNode, ...], self.operands[len(self.names) :])

    @property
    def own_variables(self) -> tuple[Variable, ...]:
        return self.seen


def _held_by(variables: Iterable[Variable]) -> int:
    return CHANCES if any(each.role is Role.CHANCE for each in variables) else 0


def held_by(value: object) -> int:
    """`Node.holds`, of what may be a plain number."""
    return value.holds if isinstance(value, Node) else 0


def bottom_up(root: Node, enters: Callable[[Node], object] = bool) -> Iterator[Node]:
    """Each node once, after its operands and from left to right, leaving out all below a node that it doesn't enter.

    A loop, since a recurrence makes a graph as deep as it is long.
    """
    if not enters(root):
        return
    seen, path = {root}, [(root, iter(root.operands))]
    while path:
        for operand in path[-1][1]:
            if operand not in seen:
                seen.add(operand)
                if enters(operand):
                    path.append((operand, iter(operand.operands)))
                    break
        else:
            yield path.pop()[0]


def variables_in(root: Node) -> list[Variable]:
    """The variables that an expression mentions, in the order of their declarations."""
    return sorted({each for node in bottom_up(root) for each in node.own_variables}, key=lambda each: each.id)
