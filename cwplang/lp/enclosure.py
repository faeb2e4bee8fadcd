"""Proving an optimum's value by catching it between a feasible point and feasible prices, without finding its own basis.

That basis can turn on gains far too small to matter, and its prices can run to thousands of digits. The prices found here
are no evidence: they put a trace on rows that the optimum doesn't rest on.
"""

import numpy as np

from cwplang.lp import exact, tolerances, verify
from cwplang.lp.constraints import Constraints
from cwplang.lp.estimate import Slacks, in_floats
from cwplang.lp.glop import Guess
from cwplang.lp.matrix import Product
from cwplang.lp.relaxation import Relaxation
from cwplang.model.rational import Floats

_MOST_SHAVES = 3


def enclosed(constraints: Constraints, solver: Relaxation, slacks: Slacks, cost: Product, guess: Guess) -> Guess | None:
    """A proof, starting from a guess that is none. The solver is left at some other basis."""
    sizes, targets = np.maximum(solver.units, guess.point), constraints.float_targets
    for _ in range(_MOST_SHAVES):
        if not (found := solver.solve(shaved := _shaved(constraints, cost, guess, sizes), targets)):
            return None
        guess, growth, sizes = found, np.mean(found.point / sizes), np.maximum(sizes, found.point)
        # The shaved cost favours small columns. If they have grown, it was shaved too much.
        if growth < 2:
            break
    if verify.is_optimal(constraints, cost, tidy := verify.tidied(constraints, guess)):
        return tidy

    # What is in doubt is now the point. One with room is beyond doubt, but sharp bounds leave none.
    margins = 2 * tolerances.ROOM * verify.row_sizes(constraints, guess.point)
    inner = solver.solve(shaved, constraints.targets_with(margins), attempts=1)
    if not (inner and verify.is_well_inside(constraints, verify.tidied(constraints, inner).point, tolerances.ROOM)):
        found = solver.solve(shaved, targets)
        point = feasible_point(constraints, solver, slacks) if found else None
        inner = Guess(point, found.prices) if found and point is not None else None
    proof = inner and verify.tidied(constraints, inner)
    return proof if proof and verify.is_optimal(constraints, cost, proof, is_rounded=True) else None


def feasible_point(constraints: Constraints, solver: Relaxation, slacks: Slacks) -> Floats | None:
    """The point of the solver's basis, rounded, if in rationals it meets every row."""
    point = exact.feasible_point(constraints, solver.basis(), slacks)
    return in_floats(point, constraints.matrix.width) if point else None


def _shaved(constraints: Constraints, cost: Product, guess: Guess, sizes: Floats) -> Product:
    """A cost so little lower that the optimum stays within ACCURACY, but whose prices leave no column gaining by rounding.

    `sizes` are about as large as the columns get.
    """
    terms = cost.size + constraints.matrix.transposed_times(guess.prices).size
    share = tolerances.ACCURACY / 4 * abs(cost.value @ guess.point) / len(sizes)
    return Product(cost.value - share / sizes - 8 * tolerances.ROUNDING * terms, cost.size)
