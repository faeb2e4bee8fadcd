"""The ends of one goal over many boxes, found and proved for a batch of them in each pass through the circuit.

A pass tries the corner that the slopes point to, and bounds by intervals. That settles a box that is a single point,
and one in which no input is pulled both ways.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search import points
from cwplang.search.budget import Budget
from cwplang.search.circuit import Kind
from cwplang.search.extremes import PRECISION, Extremes
from cwplang.search.goal import Found, Goal, Outcome
from cwplang.search.intervals import enclose
from cwplang.search.region import TRIAL, Region

_BATCH_NUMBERS = 3_000_000
_LARGEST_BATCH = 64


def first_extremes(goal: Goal, regions: Sequence[Region], budget: Budget) -> Iterator[Extremes | None]:
    """What one pass shows of each region, if anything. The goal has one formula, and the regions differ only in boxes."""
    if not regions or regions[0].links:
        yield from (None for _ in regions)
        return
    for low, high, corners, (least, greatest) in _batches(goal, regions, budget):
        floor, ceiling = least - _slack(least, greatest - least), greatest + _slack(greatest, greatest - least)
        has_values = np.isfinite(floor) & np.isfinite(ceiling)
        lowest, highest = floor, ceiling
        if (low != high).any() or not _only_averages(goal):
            lowest, highest = _enclosure(goal, low, high, floor, ceiling)
        for at, has_value in enumerate(has_values):
            ends = (
                _outcome(Found(-float(least[at]), corners[0][:, at]), -floor[at], -lowest[at]),
                _outcome(Found(float(greatest[at]), corners[1][:, at]), ceiling[at], highest[at]),
            )
            yield Extremes(*ends) if has_value else None


def corner_middles(goal: Goal, regions: Sequence[Region], budget: Budget) -> Floats:
    """For each of some regions without links, the mean of the goal at its two corners. NaN if it has no value there."""
    middles = np.concatenate([np.mean(batch.values, axis=0) for batch in _batches(goal, regions, budget)])
    return np.where(np.isfinite(middles), middles, np.nan)


class _Batch(NamedTuple):
    low: Floats
    high: Floats
    corners: list[Floats]
    """Where the goal may be least in each box, and where greatest."""
    values: list[Floats]


def _batches(goal: Goal, regions: Sequence[Region], budget: Budget) -> Iterator[_Batch]:
    middle = np.mean([each.middle(each.low, each.high) for each in regions], axis=0)
    by_slot = goal.sensitivities(goal.evaluate(middle[:, None], budget)[1], np.ones((1, 1)), budget)
    slopes = points.gradient(goal.circuit, by_slot, len(middle))
    size = int(np.clip(_BATCH_NUMBERS // goal.circuit.size, 1, _LARGEST_BATCH))
    for start in range(0, len(regions), size):
        own = regions[start : start + size]
        low, high = np.stack([each.low for each in own], axis=1), np.stack([each.high for each in own], axis=1)
        if (low == high).all():
            yield _Batch(low, high, [low] * 2, [goal.evaluate(low, budget)[0][0]] * 2)
        else:
            corners = [own[0].best_corner(np.broadcast_to(sign * slopes, low.shape), low, high)[0] for sign in (-1, 1)]
            yield _Batch(low, high, corners, [goal.evaluate(each, budget)[0][0] for each in corners])


def _outcome(best: Found, target: float, ceiling: float) -> Outcome:
    return Outcome(best, float(max(target, ceiling)), bool(ceiling <= target))


def _slack(value: Floats, width: Floats) -> Floats:
    """How far from a value its proof may lie: a share of the value or, if that is 0, of the range's width."""
    found: Floats = PRECISION * np.where(value == 0, np.abs(width), np.abs(value)) + np.finfo(float).tiny
    return found


def _only_averages(goal: Goal) -> bool:
    """Whether it only averages constants that are not negative, so that no digit of a point's value can cancel."""
    circuit = goal.circuit
    coordinates = circuit.coordinate_slots
    return bool((circuit.constants >= 0).all()) and all(
        layer.kind is Kind.MIX and not ((coordinates.start <= layer.values) & (layer.values < coordinates.stop)).any()
        for layer in circuit.layers
    )


def _enclosure(goal: Goal, low: Floats, high: Floats, floor: Floats, ceiling: Floats) -> tuple[Floats, Floats]:
    """Bounds on the goal in each box. With a divisor, each is the `floor` or `ceiling` tried, or else infinite."""

    def outputs(trial: Floats) -> tuple[Floats, Floats]:
        first, last = low.copy(), high.copy()
        first[TRIAL] = last[TRIAL] = trial
        return enclose(goal.circuit, first, last)

    if goal.has_divisor:
        (least, _), (_, greatest) = outputs(floor), outputs(ceiling)
        return np.where(least[0] >= 0, floor, -np.inf), np.where(greatest[0] <= 0, ceiling, np.inf)
    least, greatest = outputs(floor)
    return least[0], greatest[0]
