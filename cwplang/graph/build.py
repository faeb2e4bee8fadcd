"""Makes nodes. What is constant is worked out at once, and a node that exists already is shared, so equal things cancel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from cwplang.graph.functions import SIGNS, on_numbers
from cwplang.model import nodes, real
from cwplang.model.nodes import FALSE, TRUE, EventNode, Node, Numeric, QuantityNode
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Real
from cwplang.model.utility import Curve
from cwplang.model.variable import Variable

_Made = TypeVar("_Made", bound=Node)

_living: WeakValueDictionary[object, Node] = WeakValueDictionary()
_OPPOSITES = {"!=": "=", ">=": "<", "<=": ">"}


def _shared(kind: Callable[..., _Made], *arguments: object, key: object = None) -> _Made:
    key = key or (kind, *arguments)
    if (node := _living.get(key)) is None:
        node = _living[key] = kind(*arguments)
    return cast(_Made, node)


# Events


def truth(holds: bool) -> EventNode:
    return TRUE if holds else FALSE


def is_value(variable: Variable, position: int) -> EventNode:
    return _shared(nodes.Is, variable, position)


def negation(event: EventNode) -> EventNode:
    if isinstance(event, nodes.Truth):
        return truth(event is FALSE)
    return cast(EventNode, event.operands[0]) if isinstance(event, nodes.Not) else _shared(nodes.Not, event)


def outcomes(variables: Sequence[Variable], events: Sequence[EventNode], positions: Sequence[int]) -> list[EventNode]:
    """That each variable has the value at its position, and then that each event fails or holds, for 0 or 1."""
    truths = zip(events, positions[len(variables) :])
    return [*map(is_value, variables, positions), *(event if holds else negation(event) for event, holds in truths)]


def all_of(events: Iterable[EventNode]) -> EventNode:
    return _connected(nodes.And, events, TRUE)


def any_of(events: Iterable[EventNode]) -> EventNode:
    return _connected(nodes.Or, events, FALSE)


def either(one: EventNode, other: EventNode) -> EventNode:
    """`one xor other`"""
    for constant, event in (one, other), (other, one):
        if isinstance(constant, nodes.Truth):
            return negation(event) if constant is TRUE else event
    return _shared(nodes.Xor, one, other)


def compare(left: Numeric, sign: str, right: Numeric = ZERO) -> EventNode:
    if sign in _OPPOSITES:
        return negation(compare(left, _OPPOSITES[sign], right))
    difference = minus(left, right)
    if isinstance(difference, QuantityNode):
        return _shared(nodes.Compare, sign, difference)
    return truth(SIGNS[sign](difference))


def _connected(kind: type[EventNode], events: Iterable[EventNode], neutral: EventNode) -> EventNode:
    operands = dict.fromkeys(events)
    operands.pop(neutral, None)
    if negation(neutral) in operands:
        return negation(neutral)
    return _shared(kind, *operands) if len(operands) > 1 else next(iter(operands), neutral)


# Quantities


def as_node(quantity: Numeric) -> QuantityNode:
    if isinstance(quantity, QuantityNode):
        return quantity
    return _shared(nodes.Sum, quantity, (), key=real.key(quantity))


def as_numeric(node: Node) -> Numeric:
    """The reverse of `as_node`."""
    return node.constant if isinstance(node, nodes.Sum) and not node.operands else cast(QuantityNode, node)


def indicator(event: EventNode) -> Numeric:
    if isinstance(event, nodes.Truth):
        return ONE if event is TRUE else ZERO
    return _shared(nodes.Indicator, event)


def per_value(variable: Variable, numbers: Sequence[Real]) -> QuantityNode:
    """The quantity with a number for each of a variable's values."""
    return nodes.Tabled((variable,), variable.table(numbers))


def numbers_of(variable: Variable) -> QuantityNode:
    """A numeric variable as a quantity."""
    return _shared(per_value, variable, variable.numbers, key=variable)


def expectation(quantity: Numeric, given: EventNode = TRUE) -> QuantityNode:
    return _shared(nodes.Expectation, as_node(quantity), given)


def linear(parts: Iterable[tuple[Real, Numeric]]) -> Numeric:
    """The sum of multiples of quantities. One whose multiple comes to 0 stays, since its variables are still mentioned."""
    constants: list[Real] = []
    multiples: dict[Any, list[Real]] = {}
    for factor, part in parts:
        if isinstance(part, nodes.Sum):
            constants.append(factor * part.constant)
            for coefficient, operand in zip(part.coefficients, part.operands):
                multiples.setdefault(operand, []).append(coefficient if factor is ONE else factor * coefficient)
        elif isinstance(part, QuantityNode):
            multiples.setdefault(part, []).append(factor)
        else:
            constants.append(factor * part)
    constant = real.require_short(real.total(constants))
    if not multiples:
        return constant
    coefficients = tuple([real.require_short(real.total(each)) for each in multiples.values()])
    keys = tuple(map(real.key, (constant, *coefficients)))
    if keys == ((0, 1), (1, 1)):
        return cast(QuantityNode, next(iter(multiples)))
    return _shared(nodes.Sum, constant, coefficients, *multiples, key=(keys, *multiples))


def minus(left: Numeric, right: Numeric) -> Numeric:
    return linear(((ONE, left), (-ONE, right)))


def times(left: Numeric, right: Numeric) -> Numeric:
    if not isinstance(left, QuantityNode):
        return linear([(left, right)])
    return _shared(nodes.Apply, "*", left, right) if isinstance(right, QuantityNode) else linear([(right, left)])


def as_quotient(quantity: Numeric) -> tuple[Numeric, Numeric]:
    """A numerator and a denominator, which is 1 unless the quantity is a division, or a number plus a multiple of one."""
    constant: Real = ZERO
    factor: Real = ONE
    node = quantity
    if isinstance(quantity, nodes.Sum) and len(quantity.operands) == 1:
        constant, factor, node = quantity.constant, quantity.coefficients[0], as_numeric(quantity.operands[0])
    above: Numeric = ONE
    if isinstance(node, nodes.Apply) and node.function == "*":
        above, node = map(as_numeric, node.operands)
    if not isinstance(node, nodes.Apply) or node.function != "inverse":
        return quantity, ONE
    below = as_numeric(node.operands[0])
    return linear([(factor, above), *([(constant, below)] if constant else [])]), below


def apply(function: str | Curve, *operands: Numeric) -> Numeric:
    """A function of `graph.functions`, or a utility. `min` and `max` take any number of operands."""
    if function == "*":
        return times(*operands)
    if function in ("min", "max") and len(operands) == 1:
        return operands[0]
    if any(isinstance(operand, QuantityNode) for operand in operands):
        return _shared(nodes.Apply, function, *map(as_node, operands))
    work_out = on_numbers(function)
    return reduce(work_out, operands) if function in ("min", "max") else work_out(*operands)


def select(cases: Iterable[tuple[EventNode, Numeric]], otherwise: Numeric) -> Numeric:
    """The quantity of the first case whose event holds."""
    operands: list[Node] = []
    for event, quantity in cases:
        if event is TRUE:
            otherwise = quantity
            break
        if event is not FALSE:
            operands += event, as_node(quantity)
    return _shared(nodes.Select, *operands, as_node(otherwise)) if operands else otherwise


# Substitution


def replaced(root: Node, replacements: Mapping[Any, Numeric], order: Iterable[Node]) -> Any:
    """The event or quantity that a node becomes when some quantities in it are replaced.

    `order` lists, from the bottom up, the nodes that this changes.
    """
    made: dict[Node, Any] = dict(replacements)
    for node in order:
        if node not in made:
            made[node] = rebuilt(node, [made[each] if each in made else as_numeric(each) for each in node.operands])
    return made.get(root, as_numeric(root))


def rebuilt(node: Node, operands: Sequence[Any]) -> EventNode | Numeric:
    """The same kind of node, on other operands."""
    match node:
        case nodes.Sum():
            return linear([(ONE, node.constant), *zip(node.coefficients, operands)])
        case nodes.Apply():
            return apply(node.function, *operands)
        case nodes.Select():
            return select(zip(operands[:-1:2], operands[1::2]), operands[-1])
        case nodes.Indicator():
            return indicator(operands[0])
        case nodes.Compare():
            return compare(operands[0], node.sign)
        case nodes.Not():
            return negation(operands[0])
        case nodes.And():
            return all_of(operands)
        case nodes.Or():
            return any_of(operands)
        case nodes.Xor():
            return either(*operands)
        case nodes.Expectation():
            return expectation(*operands)
        case nodes.Pick():
            new = tuple(each if isinstance(each, Node) else as_node(each) for each in operands)
            if new != node.operands:
                return _shared(nodes.Pick, node.names, node.seen, node.observations, *new, key=(node, *new))
    return as_numeric(node)
