"""Scaling a program for a solver whose tolerances are absolute, and that takes a coefficient below 1e-9 for 0.

Every factor is a power of two, so that scaling rounds nothing and changes no optimum.
"""

import math
from contextlib import suppress

import numpy as np

from cwplang.control import Control
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import Line
from cwplang.lp.program import Program

_LEAST_POWER = 6
"""Smaller factors gain nothing, and would make an everyday program harder to read."""


def column_powers(constraints: Constraints, cost: LinearForm, control: Control) -> list[int]:
    """The power of two that each column is to be counted in.

    Given a rare event, its mass is 1 and that of a common one is vast. One solution shows which columns those are.
    """
    sizes = np.ones(constraints.matrix.width)
    with suppress(Unverified):
        if optimum := Program(constraints.copy(), control).attempt(cost):
            sizes = np.nan_to_num(optimum.floats, nan=1).clip(1)
    sizes[list(cost.entries)] = 1
    return [_rounded(power) for power in np.log2(sizes).tolist()]


def scaled(line: Line, column_powers: list[int]) -> tuple[Line, int]:
    """A row with its coefficients centred on 1, and the power of two that it was multiplied by."""
    sizes = [math.log2(abs(value)) + column_powers[at] for at, value in zip(*line) if value]
    power = _rounded(-(min(sizes) + max(sizes)) / 2) if sizes else 0
    return (line[0], [math.ldexp(value, power + column_powers[at]) for at, value in zip(*line)]), power


def _rounded(power: float) -> int:
    return round(power) if abs(power) >= _LEAST_POWER else 0
