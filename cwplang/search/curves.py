"""The steps that take one operand. Each is convex or concave wherever it is defined, which is what the bounds rely on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.circuit import Kind


class Curve(NamedTuple):
    """Its functions take the operand and the step's number, if it has one."""

    value: Callable[..., Floats]
    slope: Callable[..., Floats]
    least_operand: float = -np.inf
    """The model ensures it, so an operand below it is only rounding or a loose bound."""


def _power_slope(x: Floats, exponent: Floats) -> Floats:
    return exponent * x ** (exponent - 1)


CURVES = {
    Kind.EXP: Curve(np.exp, np.exp),
    Kind.EXPM1: Curve(np.expm1, np.exp),
    Kind.LOG: Curve(np.log, np.reciprocal, 0.0),
    Kind.LOG1P: Curve(np.log1p, lambda x: 1 / (1 + x), -1.0),
    Kind.SQUARE: Curve(np.power, _power_slope),
    Kind.POWER: Curve(np.power, _power_slope, 0.0),
    Kind.INVERSE: Curve(np.reciprocal, lambda x: -1 / x**2),
}
