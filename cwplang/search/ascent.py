"""Local search: steps to the best point of the goal's tangents, within a box that shrinks where they mislead."""

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search import points
from cwplang.search.budget import Budget
from cwplang.search.goal import Found, Goal
from cwplang.search.region import Region
from cwplang.search.relaxation import Relaxation, tightened

_MOST_STEPS = 100
_STEPS_WHEN_SPENT = 12
_REACHES = 0.02, 0.15, 1.0
_MOST_AMPLIFIED = 100
_GAIN = 1e-10
"""A step that promises less than this share of the value is not taken."""
_ROUGH_GAIN = 0.05
_NOISE = 1e-11
"""The share of a value's parts that rounding may leave when they cancel."""


class Ascent:
    def __init__(self, goal: Goal, region: Region, budget: Budget, *, is_rough: bool = False) -> None:
        """If it `is_rough`, a value above 0 is wanted only to a digit or two."""
        self._goal, self._region, self._budget, self._is_rough = goal, region, budget, is_rough
        self._width = region.high - region.low
        self._largest = 0.0
        """Of the numbers in the last evaluation."""
        needs_program = bool(region.links) or goal.formula_count > 1
        self._relaxation = (
            Relaxation(region, goal.formula_count, budget) if needs_program and self._width.any() else None
        )

    def near(self, guess: Floats | None) -> Found:
        """A local best, from a point of some other region of the same coordinates, or else from the middle."""
        region = self._region
        if guess is not None or region.links:
            start = self._inside(region.middle(region.low, region.high) if guess is None else region.nearest(guess))
            if start is not None and (found := self.from_point(start)).value > -np.inf:
                return found
        inside = tightened(region, self._goal.circuit.coordinates, self._budget)[1]
        return Found(-np.inf, region.low) if inside is None else self.from_point(inside)

    def from_point(self, point: Floats) -> Found:
        """A local best, from a point of the region."""
        region, reach = self._region, self._width.copy()
        (values, slopes), weights = self._tangents(point), None
        for count in range(_MOST_STEPS if reach.any() and values.min() > -np.inf else 0):
            low, high = np.maximum(region.low, point - reach), np.minimum(region.high, point + reach)
            other, weights = self._step(values, slopes, point, low, high)
            if other is None or (self._budget.left <= 0 and count >= _STEPS_WHEN_SPENT):
                break
            move = other - point
            promise = (values + slopes @ move).min() - values.min()
            if not promise > _GAIN * abs(values.min()) + self._noise(weights @ slopes, point) / 1000:
                break
            if self._is_rough and promise < _ROUGH_GAIN * values.min():
                break
            new_values, new_slopes = self._tangents(other)
            gain = new_values.min() - values.min()
            if gain < promise / 2:
                blame = np.maximum(weights @ (slopes - new_slopes) * move, 0)
                is_to_blame = (blame >= blame.max() / 4) & (move != 0)
                reach = np.where(is_to_blame, np.abs(move) / 2, reach if gain > 0 else reach * 0.7)
            else:
                reach = np.minimum(reach * 1.5, self._width)
            if gain > 0:
                point, values, slopes = other, new_values, new_slopes
        return Found(float(values.min()), point, self._noise(slopes[values.argmin()], point), weights)

    def _inside(self, point: Floats) -> Floats | None:
        """A point nearby that meets the links, so that a search which was doing well keeps its place."""
        region = self._region
        if not region.links or not self._relaxation:
            return point
        values, slopes = self._tangents(point)
        for share in _REACHES if values.min() > -np.inf else ():
            reach = share * self._width
            box = np.maximum(region.low, point - reach), np.minimum(region.high, point + reach)
            if (found := self._step(values, slopes, point, *box)[0]) is not None:
                return found
        return None

    def _tangents(self, point: Floats) -> tuple[Floats, Floats]:
        goal = self._goal
        values, slots = goal.evaluate(point[:, None], self._budget)
        self._largest = float(np.abs(slots[np.isfinite(slots)]).max())
        by_slot = goal.sensitivities(slots, np.eye(goal.formula_count), self._budget)
        return values[:, 0], points.gradient(goal.circuit, by_slot, len(point)).T

    def _step(
        self, values: Floats, slopes: Floats, origin: Floats, low: Floats, high: Floats
    ) -> tuple[Floats | None, Floats]:
        """The best point of the tangents in a box, and the weights of those that bind there."""
        if self._relaxation:
            blend = self._relaxation.solve(values, slopes, origin, low, high)
            return blend.point, blend.weights
        self._budget.spend(40 + 25 * len(self._region.rows), 100 * len(low))
        return self._region.best_corner(slopes[0], low, high)[0], np.eye(len(values))[0]

    def _noise(self, slopes: Floats, point: Floats) -> float:
        """At the foot of a root the slopes are no guide, but the size of the numbers still is."""
        return _NOISE * min(float(np.abs(slopes) @ np.abs(point)), _MOST_AMPLIFIED * self._largest)
