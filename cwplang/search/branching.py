"""Branch and bound: the proof that no point of a region is above a target, or else a point that is."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.ascent import Ascent
from cwplang.search.bounding import Bounder, Bounds
from cwplang.search.budget import Budget
from cwplang.search.goal import Found, Goal, Outcome
from cwplang.search.region import TRIAL, Region
from cwplang.search.relaxation import tightened
from cwplang.search.splitting import Splitter

_MOST_KEPT = 6_000_000
"""Coordinates, in all the boxes that wait."""
_MANY_ROWS = 24
"""With more free coordinates than this, affine forms seldom pay unless they start ahead."""
_TRIAL_BOXES = 200
"""A kind of bound that has been the better in none of so many boxes is dropped."""
_BOXES_PER_PROBE = 6
_SMALL = 10_000
"""A circuit with up to so many operands gets one round of branching even when the budget is spent."""


class _Box(NamedTuple):
    order: tuple[float, float, int]
    """Its parent's ceiling and excess, negated, and its own number."""
    low: Floats
    high: Floats
    guess: Floats


def search(goal: Goal, region: Region, start: Found, target: Callable[[Found], float], budget: Budget) -> Outcome:
    """Goes on until nothing can be above the target, a point that is has been found, or the budget is spent.

    The target may rise with the best point so far. If it stays above it, the search ends with the greatest value.
    """
    return _Search(goal, region, start, target, budget).run()


class _Search:
    def __init__(
        self, goal: Goal, region: Region, start: Found, target: Callable[[Found], float], budget: Budget
    ) -> None:
        self._goal, self._best, self._target, self._budget = goal, start, target, budget
        self._ascent = Ascent(goal, region, budget)
        self._region = tightened(region, goal.circuit.coordinates, budget)[0]
        typical = self._region.middle(self._region.low, self._region.high)
        self._bounder = Bounder(goal, self._region, typical, budget)
        self._numbers = count()
        self._waiting = [_Box((-np.inf, -np.inf, 0), self._region.low, self._region.high, start.point)]
        self._closed = -np.inf
        """The highest ceiling of what has been cut off."""

    def run(self) -> Outcome:
        whole = self._bound(self._waiting)[2]
        if whole.excess[0] > 0 and (self._budget.left > 0 or self._goal.circuit.operand_count <= _SMALL):
            self._branch()
        else:
            self._closed, self._waiting = float(whole.ceiling[0]), []
        ceiling = max([self._closed, *(-box.order[0] for box in self._waiting[:1])])
        return Outcome(self._best, float(ceiling), bool(ceiling <= self._target(self._best)))

    def _branch(self) -> None:
        goal, bounder = self._goal, self._bounder
        splitter = Splitter(goal, self._region, bounder, self._budget)
        needs_forms = bool(self._region.links) or goal.formula_count > 1 or not goal.is_best_at_corners
        if needs_forms or splitter.has_free_unknowns:
            bounder.add_affine_forms()
        done = next_probe = 0
        by_remainders = False
        while self._waiting and self._best.value <= self._target(self._best):
            if done and (self._budget.left <= 0 or len(self._waiting) * len(self._region.low) > _MOST_KEPT):
                break
            boxes = [heapq.heappop(self._waiting) for _ in range(min(len(self._waiting), bounder.batch_size))]
            target = self._target(self._best)
            low, high, bounds = self._bound(boxes)
            if not done and (forms := bounder.linearisation):
                by_remainders = needs_forms or len(forms.free) <= _MANY_ROWS or bounder.affine_wins > 0
            done += len(boxes)
            ceilings = np.minimum(bounds.ceiling, [-box.order[0] for box in boxes])
            is_open = (bounds.excess > 0) & (ceilings > target) & (low <= high).all(axis=0)
            self._closed = max(self._closed, ceilings[~is_open & (low <= high).all(axis=0)].max(initial=-np.inf))
            if not is_open.any():
                continue
            low, high, ceilings = low[:, is_open], high[:, is_open], ceilings[is_open]
            bounds = Bounds(*(each if each is None else each[..., is_open] for each in bounds))  # type: ignore[arg-type]
            guesses = np.stack([box.guess for box in boxes], axis=1)[:, is_open]
            gains, guesses = self._try_points(splitter, low, high, bounds, guesses, by_remainders)

            if done >= next_probe and by_remainders and bounds.weights is not None:
                splitter.probe_remainders(low[:, 0], high[:, 0], bounds.weights[:, 0])
                next_probe = done + _BOXES_PER_PROBE * int(np.count_nonzero(high[:, 0] > low[:, 0]))
            self._divide(splitter, low, high, bounds._replace(ceiling=ceilings), gains, guesses, target)
            if done >= _TRIAL_BOXES and bounder.linearisation:
                bounder.uses_intervals = not by_remainders or bounder.interval_wins > done / 20
                bounder.linearisation = bounder.linearisation if by_remainders or bounder.affine_wins else None

    def _bound(self, boxes: list[_Box]) -> tuple[Floats, Floats, Bounds]:
        low, high = np.stack([box.low for box in boxes], axis=1), np.stack([box.high for box in boxes], axis=1)
        self._budget.spend(12 * len(boxes) + 100, 30 * low.size)
        target = self._target(self._best)
        self._region.narrow(low, high)
        low[TRIAL] = high[TRIAL] = self._goal.sign * target
        return low, high, self._bounder.bound(low, np.maximum(low, high), target)

    def _try_points(
        self, splitter: Splitter, low: Floats, high: Floats, bounds: Bounds, guesses: Floats, by_remainders: bool
    ) -> tuple[Floats | None, Floats]:
        """Offers a point or two of each box. Returns how far each row's uses disagree, if needed, and better guesses."""
        goal, region = self._goal, self._region
        if bounds.corners is not None:
            points = bounds.corners if region.links else np.hstack([bounds.corners, region.middle(low, high)])
            self._offer(points, goal.evaluate(points, self._budget)[0])
        if by_remainders:
            return None, guesses
        # The parent's guess, moved into the box.
        points = region.best_corner(guesses - (low + high) / 2, low, high)[0]
        is_inside = (guesses >= low) & (guesses <= high)
        for table in region.rows:
            is_inside[table] = is_inside[table].all(axis=1, keepdims=True)
        points = np.where(is_inside, guesses, points)
        values, slots = goal.evaluate(points, self._budget)
        if not region.links:
            self._offer(points, values)
        # These are of the formulas that the bounds work on, and so not over the divisor.
        weights = np.eye(len(goal.circuit.outputs))[:, values.argmin(axis=0)]
        return splitter.disagreements(slots, goal.sign * weights, low, high)

    def _offer(self, points: Floats, values: Floats) -> None:
        least = np.where(np.isnan(points).any(axis=0), -np.inf, values.min(axis=0))
        if least.max() > self._best.value + self._best.noise or least.max() > self._target(self._best):
            point = points[:, least.argmax()].copy()
            point[TRIAL] = 0
            self._best = max(self._best, self._ascent.from_point(point), key=lambda found: found.value)

    def _divide(
        self,
        splitter: Splitter,
        low: Floats,
        high: Floats,
        bounds: Bounds,
        gains: Floats | None,
        guesses: Floats,
        target: float,
    ) -> None:
        """Cuts off what lies too far from each coordinate's better end, and splits the rest unless that has done as much."""
        width, would_cut = high - low, splitter.choose(low, high, gains)
        if (slopes := bounds.net_slopes) is not None:
            reach = bounds.allowance / np.abs(slopes) * (1 + 1e-9)
            is_cut = reach < width
            low, high = (
                np.where(is_cut & (slopes > 0), high - reach, low),
                np.where(is_cut & (slopes < 0), low + reach, high),
            )
            self._closed = max(self._closed, target) if is_cut.any() else self._closed
        for at, (first, coordinate) in enumerate(zip(would_cut, splitter.choose(low, high, gains))):
            box, ceiling = (low[:, at].copy(), high[:, at].copy()), float(bounds.ceiling[at])
            if first is None:
                self._closed = max(self._closed, ceiling)
                continue
            has_shrunk = coordinate is None or box[1][first] - box[0][first] < width[first, at] / 2
            guess = guesses[:, at].copy()
            for part in [box] if has_shrunk or coordinate is None else splitter.parts(*box, coordinate):
                heapq.heappush(self._waiting, _Box((-ceiling, -bounds.excess[at], next(self._numbers)), *part, guess))
