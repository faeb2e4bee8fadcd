"""Iterative refinement: a cost on which GLOP can see the gains that were below its rounding, and take them all at once.

Up to a constant, the cost is the sum of each slack times its price and each column times its reduced cost. Those that
are below 0 are magnified to about 1. The others need only stay large.
"""

import numpy as np

from cwplang.lp.constraints import Constraints
from cwplang.lp.estimate import Estimate, in_floats
from cwplang.lp.factors import Vector
from cwplang.lp.matrix import Product
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_FEWEST_GAINS = 4
"""For fewer, exact pivots are as quick."""
_LARGE = 1e5


def magnified(
    constraints: Constraints, point: Vector, prices: Vector, reduced: Estimate, nonbasic: Mask, units: Floats
) -> Product | None:
    """From the exact point, prices and reduced costs of a feasible basis. None if there is little to gain.

    `units` are what the solver counts the columns in.
    """
    matrix = constraints.matrix
    sizes = np.nan_to_num(matrix.times(in_floats(point, matrix.width)).size)
    sizes[sizes == 0] = 1
    by_row = np.nan_to_num(in_floats(prices, matrix.height)) * sizes * ~constraints.is_equality
    by_column = reduced.floats(nonbasic) * units
    if np.count_nonzero(by_row < 0) + np.count_nonzero(by_column < 0) < _FEWEST_GAINS:
        return None
    unit = -min(by_row.min(), by_column.min())
    value, size = matrix.transposed_times(np.minimum(by_row, _LARGE * unit) / unit / sizes)
    by_column = np.minimum(by_column, _LARGE * unit * (1 + size * units)) / unit / units
    return Product(value + by_column, size + np.abs(by_column))
