"""A conflict between two quantiles, as the analyst would put it."""

from collections.abc import Sequence
from typing import NamedTuple

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.cumulative import Threshold
from cwplang.queries.result import real


class Point(NamedTuple):
    probability: float
    value: float
    expert: str | None


class Crossing(NamedTuple):
    """Two quantiles that are out of order: the `earlier` has the smaller probability, and yet not the smaller value."""

    variable: str
    earlier: Point
    later: Point


def crossing(group: Beliefs, conflict: Sequence[Bound]) -> Crossing | None:
    """None unless the conflict is between two bounds on one distribution function."""
    cumulative = group.holding(conflict).cumulative
    if not cumulative or len(conflict) != 2 or not (worst := cumulative.excess()):
        return None

    def point(threshold: Threshold) -> Point:
        return Point(real(threshold.probability), real(cumulative.grid.cuts[threshold.cut]), threshold.bound.expert)

    _, later, earlier = worst
    return Crossing(cumulative.grid.name, point(earlier), point(later))
