"""The columns that hold one clique's distribution."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from cwplang.model.table import Scope

Indices = NDArray[np.int64]


class Clique:
    """A column for each cell, from `start`, the last variable varying fastest.

    A wide clique has far more cells than the program has rows. Its columns go to the solver only as they price in.
    """

    def __init__(self, scope: Scope, sizes: dict[int, int], start: int, is_wide: bool) -> None:
        self.scope = scope
        self.shape = tuple(sizes[variable] for variable in scope)
        self.cells = prod(self.shape)
        self.start = start
        self.stop = start + self.cells
        self.is_wide = is_wide
        self._sizes = dict(zip(scope, self.shape))
        self._strides = {variable: prod(self.shape[axis + 1 :]) for axis, variable in enumerate(scope)}
        self._offsets: dict[Scope, Indices] = {}

    def own(self, columns: Indices) -> Indices:
        return columns[(columns >= self.start) & (columns < self.stop)]

    def cells_in(self, scope: Scope) -> int:
        return prod(self._sizes[variable] for variable in scope)

    def project(self, columns: Indices, scope: Scope) -> Indices:
        """The cell of a table over `scope` that each column lies in."""
        cells = np.zeros(len(columns), np.int64)
        for variable in scope:
            size = self._sizes[variable]
            cells = cells * size + (columns - self.start) // self._strides[variable] % size
        return cells

    def expand(self, cells: Indices, scope: Scope) -> Indices:
        """The columns that lie in each of these cells of a table over `scope`: a row for each cell."""
        if len(scope) == len(self.scope):
            return (cells + self.start)[:, None]
        others = tuple(variable for variable in self.scope if variable not in scope)
        return (self._offsets_of(scope)[cells] + self.start)[:, None] + self._offsets_of(others)

    def along(self, variable: int, cell: int) -> range:
        """The column for each value of one variable, in a cell of a table over all the others."""
        size, stride = self._sizes[variable], self._strides[variable]
        first = self.start + cell // stride * stride * size + cell % stride
        return range(first, first + size * stride, stride)

    def _offsets_of(self, scope: Scope) -> Indices:
        if scope not in self._offsets:
            offsets = np.zeros(1, np.int64)
            for variable in scope:
                offsets = (offsets[:, None] + np.arange(self._sizes[variable]) * self._strides[variable]).ravel()
            self._offsets[scope] = offsets
        return self._offsets[scope]
