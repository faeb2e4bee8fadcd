"""An expression in one number, worked out in floats at many values of it at once. Nothing bounds the rounding."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cwplang.model import nodes
from cwplang.model.nodes import TRUE, Node, bottom_up
from cwplang.model.rational import Floats
from cwplang.model.real import as_float

_LARGEST_EXPONENT = 700
"""Past this a float overflows, and a formula such as `exp(x) / (1 + exp(x))` would seem undefined."""
_FUNCTIONS: dict[object, Callable[..., Floats]] = {
    "*": np.multiply,
    "inverse": np.reciprocal,
    "^": np.power,
    "min": lambda *operands: reduce(np.minimum, operands),
    "max": lambda *operands: reduce(np.maximum, operands),
    "abs": np.abs,
    "exp": lambda powers: np.exp(np.minimum(powers, _LARGEST_EXPONENT)),
    "log": np.log,
    "sqrt": np.sqrt,
    "floor": np.floor,
}
_SIGNS: dict[str, np.ufunc] = {"=": np.equal, "<": np.less, ">": np.greater}
_CONNECTIVES: dict[type, np.ufunc] = {nodes.And: np.logical_and, nodes.Or: np.logical_or, nodes.Xor: np.logical_xor}


def in_floats(root: Node, values: Floats) -> NDArray[Any]:
    """A quantity's numbers, with NaN where it is undefined, or an event's truth. Every leaf takes the values."""
    found: dict[Node, NDArray[Any]] = {}
    with np.errstate(all="ignore"):
        for node in bottom_up(root):
            found[node] = _value(node, [found[each] for each in node.operands], values)
    return found[root]


def _value(node: Node, operands: list[NDArray[Any]], values: Floats) -> NDArray[Any]:
    match node:
        case nodes.Sum():
            parts = (as_float(factor) * each for factor, each in zip(node.coefficients, operands))
            return sum(parts, np.full(len(values), as_float(node.constant)))
        case nodes.Apply():
            return _FUNCTIONS[node.function](*operands)
        case nodes.Select():
            return np.select(operands[:-1:2], operands[1::2], operands[-1])
        case nodes.Indicator():
            return operands[0].astype(float)
        case nodes.Truth():
            return np.full(len(values), node is TRUE)
        case nodes.Compare():
            return np.asarray(_SIGNS[node.sign](operands[0], 0))
        case nodes.Not():
            return ~operands[0]
        case nodes.And() | nodes.Or() | nodes.Xor():
            return np.asarray(_CONNECTIVES[type(node)].reduce(operands))
    return values
