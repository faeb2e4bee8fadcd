"""Counting each column in a unit of about its own size, so that GLOP's absolute tolerances become relative ones.

Ten independent events of 1% leave a state with a probability of 1e-20, which GLOP would otherwise take for 0.
"""

from functools import cached_property

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances, verify
from cwplang.lp.constraints import Constraints
from cwplang.lp.glop import ATTEMPTS, SCALED, Guess, settings
from cwplang.lp.matrix import Matrix, Product
from cwplang.lp.relaxation import Aim, Basis, Relaxation
from cwplang.model.rational import Floats

_VISIBLE = 1e-11
"""A column so many times its unit is clear of GLOP's noise."""
_SMALLEST = 1e-100
_MOST_SWEEPS = 100
_JITTER = 1e-9
_LEAST_CHANGE, _MOST_CHANGE = 2.0**-14, 2.0**7
"""Units still serve if the sizes are within these multiples of them."""


def rescaled(
    constraints: Constraints, solver: Relaxation, cost: Product, guess: Guess, control: Control, *, at_any_rate: bool
) -> "ScaledRelaxation | None":
    """A solver whose units suit a guess that proved nothing, or None if the present ones are not to blame.

    A fresh start is costly. So unless it is wanted `at_any_rate`, it takes a guess that breaks a row or has rare columns.
    """
    if not solver.can_be_scaled or constraints.matrix.has_wide_part or not 0 < guess.point.max() < np.inf:
        return None
    point = solver.without_noise(guess).point
    is_sound = verify.seems_feasible(constraints, point)
    if is_sound and verify.cancels(cost, point):
        return None
    is_even = is_sound and point.max() <= tolerances.EVEN_SPREAD * point[point > 0].min()
    units = _better_units(constraints, guess.point, solver.units) if at_any_rate or not is_even else None
    return None if units is None else ScaledRelaxation(constraints, control, solver, units)


def normalised(constraints: Constraints, units: Floats) -> Floats:
    """Another program's units, for one that may hold a different event's mass at 1. If that is rare, all grow alike."""
    is_norm = constraints.is_equality & (constraints.float_targets == 1)
    size = constraints.matrix.times(units).size[is_norm].min(initial=1)
    return units / _power_of_two(size) if 0 < size < _LEAST_CHANGE * _MOST_CHANGE else units


def likely_units(constraints: Constraints) -> Floats | None:
    """Units for the masses of a distribution, from the most that the rows allow each. None if none is rare."""
    ones = np.ones(constraints.matrix.width)
    return _better_units(constraints, np.eye(1, len(ones))[0], ones)


def in_units(matrix: Matrix, units: Floats) -> tuple[Matrix, Floats]:
    """The matrix for columns counted in these units, with each row's terms near 1, and what each row was divided by."""
    sizes = _power_of_two(matrix.times(units).size) / 2
    return matrix.scaled(1 / sizes, units), sizes


def _better_units(constraints: Constraints, point: Floats, before: Floats) -> Floats | None:
    """Powers of two that suit a solution which was found in the units `before`. None if those suit it too."""
    matrix = constraints.matrix
    is_seen = constraints.allowed & (point > _VISIBLE * before)
    sizes = _ceilings(constraints, np.where(is_seen, point, np.nan), point.max())
    # What must be 0 is counted so that it weighs no more than the rest in any of its rows.
    down, columns, values = matrix.entries_in(np.arange(matrix.height))
    with np.errstate(all="ignore"):
        shares = matrix.times(sizes).size[down] / np.abs(values)
    fitting = np.full(len(point), point.max())
    np.fmin.at(fitting, columns, np.where(shares > 0, shares, np.nan))
    after = _power_of_two(np.maximum(np.where(sizes > 0, sizes, fitting), _SMALLEST))
    change = (after / before)[sizes > 0]
    is_served = change.min(initial=1) >= _LEAST_CHANGE and change.max(initial=1) <= _MOST_CHANGE
    return None if is_served else after


def _ceilings(constraints: Constraints, known: Floats, largest: float) -> Floats:
    """The known sizes, and for each NaN roughly the most that the rows then allow a mass to be."""
    matrix, is_open = constraints.matrix, np.isnan(known) & constraints.allowed
    is_open[constraints.masses :] = False
    sizes = np.where(is_open, largest, np.nan_to_num(known))
    # An equation is two inequalities.
    inequalities, equations = constraints.is_active.nonzero()[0], constraints.is_equality.nonzero()[0]
    rows = np.concatenate([inequalities, equations])
    signs = np.where(np.arange(len(rows)) < len(inequalities), 1.0, -1.0)
    down, columns, values = matrix.entries_in(rows)
    values = np.nan_to_num(values) * signs[down]
    gives, takes = values > 0, (values < 0) & is_open[columns]
    for _ in range(_MOST_SWEEPS):
        room = np.maximum(np.nan_to_num(-signs * constraints.float_targets[rows]), 0)
        np.maximum.at(room, down[gives], values[gives] * sizes[columns[gives]])
        before = sizes.copy()
        np.minimum.at(sizes, columns[takes], room[down[takes]] / -values[takes])
        if (2 * sizes >= before).all():
            break
    return sizes


def _power_of_two(sizes: Floats) -> Floats:
    """Multiplying by one rounds nothing."""
    return np.asarray(np.ldexp(1.0, np.frexp(np.where(sizes > 0, sizes, 1.0))[1]))


class ScaledRelaxation(Relaxation):
    """Takes and gives numbers as the program has them. GLOP sees each column in its unit, and each row's terms near 1."""

    is_scaled = True
    # A tiny column is lost in the total mass, so until its lazy rows are loaded nothing else would stop it.
    _ceiling = 2.0**16
    _folded_settings = SCALED

    def __init__(self, constraints: Constraints, control: Control, start: Relaxation, units: Floats) -> None:
        self._row_units = _power_of_two(constraints.matrix.times(units).size)
        super().__init__(constraints.scaled(1 / self._row_units, units), control, start)
        self.units = units
        self._is_degenerate: bool = isinstance(start, ScaledRelaxation) and start._is_degenerate

    def solve(
        self, cost: Product, targets: Floats, allowance: Floats | None = None, *, attempts: int = ATTEMPTS
    ) -> Guess | None:
        rows, columns = self._row_units, self.units
        unit = _power_of_two(np.nan_to_num(cost.size * columns).max(keepdims=True))
        scaled = Product(cost.value * columns / unit, cost.size * columns / unit)
        aim = Aim.of(targets / rows, None if allowance is None else allowance / rows)
        if self._is_degenerate:
            super().solve(scaled, aim.targets, aim.allowance + self._jitter, attempts=1)
        if not (guess := super().solve(scaled, *aim, attempts=attempts)):
            return None
        self._is_degenerate |= self._has_rows_to_spare(guess.point, aim.targets)
        return Guess(guess.point * columns, guess.prices * unit / rows)

    @cached_property
    def _jitter(self) -> Floats:
        """Allowances that part the rows which meet at one point. The basis found with them is then a start that won't cycle."""
        amounts = np.random.default_rng(0).uniform(_JITTER, 2 * _JITTER, len(self._row_units))
        return np.where(self._constraints.is_equality, 0.0, amounts)

    def _has_rows_to_spare(self, point: Floats, targets: Floats) -> bool:
        """Whether far more rows are tight than it takes to fix the point, as with sharp judgments."""
        value, size = self._constraints.matrix.times(point)
        is_tight = self._constraints.is_active & (np.abs(value - targets) < tolerances.RESIDUAL * size)
        return bool(np.count_nonzero(is_tight) > 2 * np.count_nonzero(point))

    def without_noise(self, guess: Guess) -> Guess:
        rows, columns = self._row_units, self.units
        point, prices = super().without_noise(Guess(guess.point / columns, guess.prices * rows))
        return Guess(point * columns, prices / rows)

    def least_infeasible(self, targets: Floats) -> tuple[Floats, Basis]:
        point, basis = super().least_infeasible(targets / self._row_units)
        return point * self.units, basis

    def _settings(self, attempt: int) -> str:
        return settings(attempt) if attempt else SCALED
