"""What each `Apply` node does to numbers."""

import operator
from collections.abc import Callable

from flint import fmpq

from cwplang.model import irrational, real
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Real
from cwplang.model.utility import Curve

_FUNCTIONS: dict[str, Callable[..., Real | None]] = {
    "*": operator.mul,
    "inverse": lambda number: ONE / number if number else None,
    "^": irrational.power,
    "min": min,
    "max": max,
    "abs": abs,
    "exp": irrational.exp,
    "log": irrational.log,
    "sqrt": irrational.sqrt,
    "floor": lambda number: fmpq(real.rational(number).floor()),
}
SIGNS: dict[str, Callable[[Real], bool]] = {
    "=": operator.not_,
    "<": lambda number: real.midpoint(number) < 0,
    ">": lambda number: real.midpoint(number) > 0,
}
"""What each `Compare` node asks of a number."""


def on_numbers(function: str | Curve) -> Callable[..., Real]:
    """The function, with 0 where it is undefined. It raises OverflowError for a result past the digit limit."""
    apply = _FUNCTIONS[function] if isinstance(function, str) else function.of
    return lambda *numbers: real.require_short(apply(*numbers) or ZERO)
