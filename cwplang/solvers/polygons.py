"""Sets of distributions over three states, as polygons. A point is the three states' probabilities."""

from typing import NamedTuple

from flint import fmpq

Point = tuple[fmpq, fmpq, fmpq]
Polygon = tuple[Point, ...]
"""A convex set's corners, anticlockwise. A segment has two, a point one, and the empty set none."""


class Region(NamedTuple):
    names: tuple[str, ...]
    """Decisions that pay alike share one."""
    polygon: Polygon


class Contour(NamedTuple):
    level: fmpq
    polygon: Polygon
    """The distributions that lose no more than that."""


class Simplex(NamedTuple):
    states: tuple[str, ...]
    frame: Polygon
    """The triangle, or the part of it that a close-up shows. The other polygons are cut to it."""
    close_up: dict[int, fmpq] | None
    """If a state is rare: the two least likely states, and how far the frame reaches along each."""
    allowed: Polygon
    """By the assumptions."""
    regions: tuple[Region, ...]
    """They cover the frame, whatever is assumed."""
    contours: tuple[Contour, ...]
    """Of the judgments as `rank` uses them, from the innermost."""
    reconciled: Contour
    """The reconciled model, at its least level."""
