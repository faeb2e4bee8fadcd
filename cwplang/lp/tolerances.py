"""Every tolerance. Each is relative to the sum of the magnitudes of the terms that went into the number it tests."""

from flint import fmpq

ROUNDING = 2.0**-52

RESIDUAL = 1e-12
"""How far a float solution may miss a row, or a reduced cost fall below zero. Also bounds the rounding in one sum."""

ACCURACY = 1e-9
"""The largest estimated error, relative to the optimum, with which a float optimum is accepted."""

MARGIN = 1e-7
"""Floats that differ by more than this, a hundred times their accuracy, differ for certain."""

ROOM = 5e-12
"""A point that meets every inequality by so much is feasible beyond doubt, yet may still be optimal to ACCURACY."""

NOISE = 1e-14
"""Entries this far below the largest may be rounding noise. They are zeroed only to try the check again."""

CURVE_ACCURACY = 1e-8
"""How much, relative to an optimum, a point between those of a continuous variable's grid may still improve it."""

CURVE_NOISE = 1e-13
"""A reduced cost must seem to dip this far below zero, between two points of a grid, to be more than rounding."""

SHORT_BITS = 40
EVEN_SPREAD = 1e7
"""A row is well conditioned if its numbers are this short as fractions, and this close in size. Other rows can be
parallel to within rounding and still differ, so floats are trusted with them only at a vertex that is clear of every tie."""


def are_close(left: fmpq, right: fmpq) -> bool:
    """Whether two verified float optima may be equal, so that only exact arithmetic can order them."""
    return abs(left - right) * round(1 / MARGIN) <= max(abs(left), abs(right))
