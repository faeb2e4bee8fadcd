"""What floats can prove about GLOP's answer. The tests are written so that NaN fails them."""

import numpy as np

from cwplang.lp import tolerances
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import Guess
from cwplang.lp.matrix import Product
from cwplang.model.rational import Floats


def tidied(constraints: Constraints, guess: Guess, noise: float = 0.0) -> Guess:
    """The guess with the signs that an optimum must have, and without entries `noise` times below the largest."""
    point, prices = guess
    point = np.where(constraints.allowed & (point > noise * point.max()), point, 0.0)
    size = np.where(constraints.is_equality, np.abs(prices), prices * constraints.is_active)
    return Guess(point, np.where(size > noise * size.max(), prices, 0.0))


def is_optimal(constraints: Constraints, cost: Product, guess: Guess, *, is_rounded: bool = False) -> bool:
    """Whether the point and prices are feasible, and pin the optimum down to ACCURACY of itself.

    `is_rounded` promises that the point is within rounding of one that is exactly feasible.
    """
    point, prices = guess
    slack, row_size = _slack(constraints, point)
    if not _is_feasible(constraints, slack, row_size, -tolerances.RESIDUAL, tolerances.RESIDUAL):
        return False
    priced = constraints.matrix.transposed_times(prices)
    reduced, column_size = cost.value - priced.value, cost.size + priced.size
    shortfall = np.maximum(-reduced, 0)[constraints.allowed]
    # The error below is that of this basis. At a tie, a row or a column outside it may be broken by less than rounding.
    is_tight = constraints.is_active & (np.abs(slack) < tolerances.ACCURACY * row_size)
    is_ill_conditioned = constraints.matrix.is_ill_conditioned[is_tight].any()
    if is_ill_conditioned and not is_rounded:
        is_unpriced = is_tight & ~constraints.is_equality & (prices == 0)
        if is_unpriced.any() or is_tight.sum() > np.count_nonzero(point):
            return False
    # A column that prices in by a hair matters only if it can be huge. A mass can't, when the total is fixed at 1.
    free = slice(constraints.masses if constraints.has_fixed_mass else 0, None)
    is_ill_conditioned |= constraints.matrix.is_ill_conditioned[prices != 0].any()
    floor = np.where(
        point[free] > 0, -tolerances.RESIDUAL, tolerances.ACCURACY if is_ill_conditioned else -tolerances.RESIDUAL
    )
    if not (reduced[free] >= floor * column_size[free])[constraints.allowed[free]].all():
        return False
    # The duality gap, term by term so that nothing cancels, and what the other columns could still gain.
    error = np.abs(prices) @ (np.abs(slack) + tolerances.ROUNDING * row_size)
    error += point @ (np.abs(reduced) + tolerances.ROUNDING * column_size)
    doubt = (tolerances.ROUNDING * column_size - reduced)[constraints.allowed]
    ceilings = np.full(len(point), point.max())
    ceilings[: free.start] = point[0]
    ceilings = ceilings[constraints.allowed]
    error += ceilings @ shortfall + (ceilings * doubt).max(initial=0)
    return bool(error < tolerances.ACCURACY * abs(cost.value @ point))


def floor(constraints: Constraints, cost: Product, prices: Floats) -> float:
    """A number that no solution's cost is below, by prices of the right signs. It is not finite if they show none."""
    priced, targets = constraints.matrix.transposed_times(prices), constraints.float_targets
    shortfall = np.maximum(priced.value - cost.value + tolerances.RESIDUAL * (cost.size + priced.size), 0)
    shortfall[~constraints.allowed] = 0
    # No mass is above the total, where a row fixes that. Nothing limits the other columns.
    totals = [row for row in constraints.is_equality.nonzero()[0] if constraints.forms[row].entries == {0: 1}]
    if not totals or constraints.forms[totals[0]].pieces or shortfall[constraints.masses :].any():
        return -np.inf
    return float(
        prices @ targets - tolerances.RESIDUAL * np.abs(prices) @ np.abs(targets) - shortfall.sum() * targets[totals[0]]
    )


def costs_nothing(cost: Product, point: Floats) -> bool:
    """Whether no cost is negative and the point has none. If it is feasible too, the optimum is exactly 0."""
    return bool((cost.value == cost.size).all() and cost.size @ point == 0)


def cancels(cost: Product, point: Floats) -> bool:
    """Whether a point's cost is so small a difference that floats could never pin it down."""
    return not tolerances.ACCURACY * abs(cost.value @ point) > tolerances.NOISE * (cost.size @ np.abs(point))


def seems_feasible(constraints: Constraints, point: Floats) -> bool:
    """Whether no row is missed by more than rounding."""
    return _is_feasible(constraints, *_slack(constraints, point), -tolerances.RESIDUAL, tolerances.RESIDUAL)


def is_well_inside(constraints: Constraints, point: Floats, margin: float = tolerances.ACCURACY) -> bool:
    """Whether every inequality holds by a margin that the errors in the equations can't explain, or has no terms at all."""
    residual = margin * tolerances.RESIDUAL / tolerances.ACCURACY
    return _is_feasible(constraints, *_slack(constraints, point), margin, residual)


def row_sizes(constraints: Constraints, point: Floats) -> Floats:
    """What each row's tolerance is relative to, at points of about this one's size."""
    return constraints.matrix.times(point).size + np.abs(constraints.float_targets)


def _slack(constraints: Constraints, point: Floats) -> Product:
    value, size = constraints.matrix.times_near(point, constraints.float_targets)
    return Product(value - constraints.float_targets, size + np.abs(constraints.float_targets))


def _is_feasible(constraints: Constraints, slack: Floats, size: Floats, margin: float, residual: float) -> bool:
    met = np.where(constraints.is_equality, np.abs(slack) <= residual * size, slack >= margin * size)
    # A mass of 1 must not be a small difference of large terms.
    is_norm = constraints.is_equality & (constraints.float_targets != 0)
    met[is_norm] &= tolerances.RESIDUAL * size[is_norm] <= tolerances.MARGIN * np.abs(
        constraints.float_targets[is_norm]
    )
    return bool(met[constraints.is_active].all())
