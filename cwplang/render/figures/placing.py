"""Finding room for labels among polygons, on a frame that is about 1 wide."""

import numpy as np

from cwplang.model.rational import Floats
from cwplang.render.figures.labels import breadth

_CHARACTER = np.array([0.0048, 0.0088])
"""Half the width and height of a character in inches, for each point of its size."""


class Room:
    """Remembers the boxes that labels have taken."""

    def __init__(self) -> None:
        self._centres, self._reaches = np.zeros((0, 2)), np.zeros((0, 2))

    def take(self, spot: Floats, reach: Floats) -> None:
        self._centres, self._reaches = np.vstack([self._centres, spot]), np.vstack([self._reaches, reach])

    def around(self, spots: Floats, reach: Floats) -> Floats:
        """The gap that a box at each spot would leave to the nearest other. Below 0 they overlap."""
        gaps = np.abs(spots[:, None] - self._centres) - self._reaches - reach
        return np.asarray(gaps.max(axis=2).min(axis=1, initial=1))


def reach_of(text: str, size: float, frame: float = 4.4) -> Floats:
    """Half the width and height of a label, on a frame that is so many inches wide."""
    lines = text.split("\n")
    return np.asarray(size * _CHARACTER / frame * (max(map(breadth, lines)), len(lines)))


def along(corners: Floats, count: int) -> Floats:
    """So many points on each side of a polygon."""
    return np.vstack([np.linspace(a, b, count, endpoint=False) for a, b in zip(corners, np.roll(corners, -1, axis=0))])


def inside(corners: Floats) -> Floats:
    """Points spread over a convex polygon, its middle first."""
    middle, rim = corners.mean(axis=0), along(corners, 6)
    return np.vstack([middle, *(middle + share * (rim - middle) for share in np.arange(0.1, 0.95, 0.1))])


def depths(spots: Floats, corners: Floats) -> Floats:
    """How far inside a convex polygon each spot lies. Outside it, the distance to it, negated."""
    sides, offsets = np.roll(corners, -1, axis=0) - corners, spots[:, None] - corners
    shares = np.clip((offsets * sides).sum(axis=2) / np.maximum((sides * sides).sum(axis=1), 1e-30), 0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * sides, axis=2).min(axis=1)
    turns = sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0]
    is_inside = (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    return np.asarray(np.where(is_inside, distances, -distances))
