"""What can be said of a batch of boxes: how high the goal can be in each, where it may be highest, and what to cut off."""

from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.model.table import Mask
from cwplang.search.affine import Forms, Linearisation
from cwplang.search.budget import Budget
from cwplang.search.goal import Goal
from cwplang.search.intervals import enclose
from cwplang.search.region import Region
from cwplang.search.relaxation import Relaxation

_MOST_NUMBERS = 8_000_000
"""In the affine forms of one box."""
_BATCH_NUMBERS = 6_000_000
_LARGEST_BATCH = 256
_VANISHING = 1e-60


class Bounds(NamedTuple):
    """For each box."""

    excess: Floats
    """How far the goal can be above the target; with a divisor, that times the divisor."""
    ceiling: Floats
    """How high the goal can be."""
    corners: Floats | None = None
    """From affine forms: a point that may be best. It is NaN if none was found."""
    net_slopes: Floats | None = None
    """From the same: what each step back from a coordinate's better end costs."""
    allowance: Floats | None = None
    """How much of that cost a point can bear, and still be above the target."""
    weights: Floats | None = None
    """Each formula's part in that bound."""


class Bounder:
    def __init__(self, goal: Goal, region: Region, typical: Floats, budget: Budget) -> None:
        self._goal, self._region, self._budget = goal, region, budget
        self._typical, self._relaxation = typical, None
        if region.links or goal.formula_count > 1:
            self._relaxation = Relaxation(region, goal.formula_count, budget)
        self.linearisation: Linearisation | None = None
        self.uses_intervals = True
        self.affine_wins = self.interval_wins = 0
        """In how many boxes each has given the lower bound."""

    def add_affine_forms(self) -> None:
        """Unless they would be too large."""
        circuit, width = self._goal.circuit, self._region.high - self._region.low
        if circuit.size * np.count_nonzero(width[circuit.coordinates]) <= 2 * _MOST_NUMBERS:
            self.linearisation = Linearisation(circuit, self._typical, width)

    @property
    def batch_size(self) -> int:
        columns = 4 + (len(self.linearisation.free) if self.linearisation else 0)
        numbers = (self._goal.circuit.size + self._goal.formula_count * len(self._typical)) * columns
        return int(np.clip(_BATCH_NUMBERS // numbers, 1, _LARGEST_BATCH))

    def bound(self, low: Floats, high: Floats, target: float) -> Bounds:
        """With a divisor, the boxes must hold the target as their trial value."""
        goal, count = self._goal, low.shape[1]
        excess, divisor = np.full(count, np.inf), (np.zeros(count), np.full(count, np.inf))
        if self.uses_intervals:
            excess, divisor = self.by_intervals(low, high, target)
        found = Bounds(excess, excess)
        if self.linearisation:
            forms = self.affine_forms(low, high)
            found = self._by_forms(forms, low, high, target, excess > 0)
            self.affine_wins += int(((found.excess < excess) & (excess > 0)).sum())
            self.interval_wins += int(((excess < found.excess) & (found.excess > 0)).sum())
            excess = np.minimum(excess, found.excess)
            radius = (np.abs(forms.slopes[-1]) * (high - low) / 2).sum(axis=0) + forms.remainder[-1]
            divisor = (
                np.maximum(divisor[0], forms.centre[-1] - radius),
                np.minimum(divisor[1], forms.centre[-1] + radius),
            )
        if not goal.has_divisor:
            return found._replace(excess=excess, ceiling=target + excess)
        # Where the divisor is 0 throughout, the goal has no value. No box that reaches such a place has a bound of its own.
        divisor = divisor[0], np.where((divisor[0] <= 0) & (divisor[1] < _VANISHING), 0.0, divisor[1])
        above = np.where(divisor[1] > 0, excess / np.where(excess > 0, divisor[0], divisor[1]), -np.inf)
        return found._replace(excess=np.where(divisor[1] > 0, excess, -np.inf), ceiling=target + above)

    def by_intervals(self, low: Floats, high: Floats, target: float) -> tuple[Floats, tuple[Floats, Floats]]:
        """The excess, and the ends of the divisor."""
        goal, circuit = self._goal, self._goal.circuit
        self._budget.spend(30 * len(circuit.layers) + 20, 40 * circuit.operand_count * low.shape[1])
        least, greatest = enclose(circuit, low, high)
        excess = (greatest if goal.sign > 0 else -least)[: goal.formula_count].min(axis=0)
        return excess if goal.has_divisor else excess - target, (np.where(least[-1] > 0, least[-1], 0.0), greatest[-1])

    def affine_forms(self, low: Floats, high: Floats) -> Forms:
        assert self.linearisation
        circuit, columns = self._goal.circuit, 6 + len(self.linearisation.free)
        self._budget.spend(35 * len(circuit.layers) + 50, 4 * circuit.operand_count * columns * low.shape[1])
        return self.linearisation.over(low, high)

    def _by_forms(self, forms: Forms, low: Floats, high: Floats, target: float, is_open: Mask) -> Bounds:
        goal, region, boxes = self._goal, self._region, np.arange(low.shape[1])
        values = goal.sign * forms.centre[: goal.formula_count] + forms.remainder[: goal.formula_count]
        values -= 0 if goal.has_divisor else target
        slopes = goal.sign * forms.slopes[: goal.formula_count]
        alone = values + [self._gain(each, low, high)[0] for each in slopes]
        lowest = alone.argmin(axis=0)
        value, slope, weights = (
            values[lowest, boxes],
            slopes[lowest, :, boxes].T.copy(),
            np.eye(goal.formula_count)[:, lowest],
        )
        solved: dict[int, Floats | None] = {}
        for box in (
            boxes[is_open & (alone.min(axis=0) > 0) & np.isfinite(values).all(axis=0)] if self._relaxation else ()
        ):
            ends = low[:, box], high[:, box]
            assert self._relaxation
            blend = self._relaxation.solve(values[:, box], slopes[:, :, box], (ends[0] + ends[1]) / 2, *ends)
            value[box], slope[:, box], weights[:, box], solved[box] = blend
        gain, corners, net = self._gain(slope, low, high)
        if region.links:
            corners[:] = np.nan
        for box, point in solved.items():
            corners[:, box] = np.nan if point is None else point
        excess = np.minimum(value + gain, alone.min(axis=0))
        # A pole that the links keep clear of may still lie in a box, which then has no bound.
        for box in boxes[is_open & (excess == np.inf)] if region.links and self._relaxation else ():
            assert self._relaxation
            excess[box] = -np.inf if self._relaxation.is_empty(low[:, box], high[:, box]) else np.inf
        return Bounds(excess, excess, corners, net, value + gain, weights)

    def _gain(self, slopes: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
        self._budget.spend(15 + 40 * len(self._region.rows), (100 if self._region.rows else 10) * low.size)
        corners, net = self._region.best_corner(slopes, low, high)
        return self._region.greatest_gain(slopes, net, low, high), corners, net
