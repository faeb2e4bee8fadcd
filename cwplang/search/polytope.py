"""A small polytope, held as its corners, which can be cut by a plane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cwplang.model.rational import Floats
from cwplang.search.circuit import Indices

_ON_PLANE, _FLAT = 1e-12, 1e-9
MOST_CORNERS = 3_000


class Polytope(NamedTuple):
    corners: Floats
    """By corner and coordinate."""
    touches: NDArray[np.float32]
    """By corner and face: 1 where the corner lies on it. No face holds them all."""
    dimension: int

    @staticmethod
    def around_unit_cube(count: int) -> "Polytope":
        """A simplex. Its faces at 0 are the cube's own."""
        return Polytope(
            np.vstack([count * np.eye(count), np.zeros(count)]), 1 - np.eye(count + 1, dtype=np.float32), count
        )

    def cut(self, normal: Floats, least: float) -> "Polytope":
        """The part where `normal · x` is at least so much. Each edge that crosses the plane gives a corner on it."""
        corners, touches, dimension = self
        heights = corners @ normal - least
        heights[np.abs(heights) <= _ON_PLANE * np.abs(normal).sum()] = 0
        above, below, kept = np.flatnonzero(heights > 0), np.flatnonzero(heights < 0), heights >= 0
        if not len(below):
            return self
        first, second = self._edges(above, below)
        share = (heights[first] / (heights[first] - heights[second]))[:, None]
        corners = np.vstack([corners[kept], corners[first] + share * (corners[second] - corners[first])])
        is_on_plane = np.concatenate([heights[kept] == 0, np.ones(len(first), bool)])
        touches = np.column_stack([np.vstack([touches[kept], touches[first] * touches[second]]), is_on_plane])
        if len(corners) and not len(above):
            dimension = int(np.linalg.matrix_rank(corners - corners[0], tol=_FLAT))
        return Polytope(corners, touches[:, touches.any(axis=0) & ~touches.all(axis=0)], dimension)

    def _edges(self, some: Indices, others: Indices) -> tuple[Indices, Indices]:
        """Two corners share an edge if no third lies on all the faces that they both do."""
        touches = self.touches
        first, second = np.nonzero(touches[some] @ touches[others].T >= self.dimension - 1)
        first, second = some[first], others[second]
        # At a corner with no more faces than it needs, any but one of them meet in an edge.
        is_simple = touches.sum(axis=1) == self.dimension
        is_edge = is_simple[first] | is_simple[second]
        shared = touches[first[~is_edge]] * touches[second[~is_edge]]
        is_edge[~is_edge] = np.count_nonzero(shared @ (1 - touches).T == 0, axis=1) == 2
        return first[is_edge], second[is_edge]
