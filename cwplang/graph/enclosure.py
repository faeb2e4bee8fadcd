"""Limits on a quantity over every state and setting, by interval arithmetic in floats. They are quick, and may be wide."""

import math
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from cwplang.graph import build
from cwplang.model import nodes
from cwplang.model.nodes import Node, Numeric, QuantityNode, bottom_up
from cwplang.model.real import as_float

Ends = tuple[float, float]

_ANYTHING = -math.inf, math.inf
_ROUNDING = 2.0**-50
_RISING: dict[object, Callable[[float], float]] = {"exp": math.exp, "log": math.log}

_known: WeakKeyDictionary[Node, Ends] = WeakKeyDictionary()


def enclosure(quantity: Numeric) -> Ends:
    root = build.as_node(quantity)
    for node in bottom_up(root, lambda each: isinstance(each, QuantityNode) and each not in _known):
        try:
            low, high = _enclosed(node, [_known[each] for each in node.operands if isinstance(each, QuantityNode)])
        except (ArithmeticError, ValueError):
            low, high = _ANYTHING
        _known[node] = (low, high) if low <= high else _ANYTHING
    return _known[root]


def _enclosed(node: Node, operands: list[Ends]) -> Ends:
    match node:
        case nodes.Unknown():
            return as_float(node.limits.low), as_float(node.limits.high)
        case nodes.Amount():
            return as_float(node.variable.low), as_float(node.variable.high)
        case nodes.Indicator():
            return 0.0, 1.0
        case nodes.Tabled():
            return _span(list(map(as_float, node.table.values)))
        case nodes.Select() | nodes.Pick() | nodes.Expectation():
            return _span([end for each in operands for end in each])
        case nodes.Sum():
            parts = [
                _product((factor, factor), each) for factor, each in zip(map(as_float, node.coefficients), operands)
            ]
            lows, highs = zip((as_float(node.constant),) * 2, *parts)
            return _total(lows, -1), _total(highs, 1)
        case nodes.Apply(function=function):
            return _applied(function, *operands)
    return _ANYTHING


def _applied(function: object, first: Ends, *others: Ends) -> Ends:
    low, high = first
    match function:
        case "*":
            return _product(first, *others)
        case "min" | "max":
            lows, highs = zip(first, *others)
            return (min(lows), min(highs)) if function == "min" else (max(lows), max(highs))
        case "abs":
            return max(low, -high, 0.0), max(-low, high)
        case "sqrt":
            return math.sqrt(max(low, 0.0)), math.sqrt(high)
        case "inverse" if low > 0 or high < 0:
            return 1 / high, 1 / low
        case "^" if low > 0 or (others[0][0] == others[0][1] > 0):
            bases = (low, high, 0.0) if low < 0 < high else first
            return _span([math.pow(base, exponent) for base in bases for exponent in others[0]])
    return (rising(low), rising(high)) if (rising := _RISING.get(function)) else _ANYTHING


def _product(one: Ends, other: Ends) -> Ends:
    return _span([a * b if a and b else 0.0 for a in one for b in other])


def _total(parts: Sequence[float], direction: int) -> float:
    return sum(parts) + (direction * _ROUNDING * sum(map(abs, parts)) if sum(map(bool, parts)) > 1 else 0.0)


def _span(numbers: list[float]) -> Ends:
    return min(numbers), max(numbers)
