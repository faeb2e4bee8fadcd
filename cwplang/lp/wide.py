"""The part of a matrix that lies in one wide clique, kept as the small tables that it came from."""

from functools import cached_property
from math import prod

import numpy as np

from cwplang.lp.clique import Clique, Indices
from cwplang.model.rational import Floats, approximate
from cwplang.model.table import Table, spread

_HIGHEST_RANK = 8
"""A table of higher rank is quicker to broadcast over the clique than to multiply out."""


class WideBlock:
    def __init__(self, clique: Clique, pieces: list[tuple[int, Table]]) -> None:
        self.clique = clique
        self.rows = np.array([row for row, _ in pieces], np.int64)
        self._tables = tables = [table for _, table in pieces]
        self._palettes = [approximate(table.values) for table in tables]

        # All codes and palettes end to end, so that `at` is two look-ups whatever the number of tables.
        self._codes = np.concatenate([table.codes.ravel() for table in tables])
        self._first_code = np.cumsum([0, *(table.codes.size for table in tables[:-1])])[:, None]
        self._values = np.concatenate(self._palettes)
        self._first_value = np.cumsum([0, *map(len, self._palettes[:-1])])[:, None]
        self._strides = np.zeros((len(tables), len(clique.scope)))
        for index, table in enumerate(tables):
            for axis, variable in enumerate(table.scope):
                self._strides[index, clique.scope.index(variable)] = prod(table.shape[axis + 1 :])

    def at(self, columns: Indices) -> Floats:
        """Each table's value in each of these columns."""
        digits = np.array(np.unravel_index(columns - self.clique.start, self.clique.shape), float)
        cells = (self._strides @ digits).astype(np.int64)
        values: Floats = self._values[self._first_value + self._codes[self._first_code + cells]]
        return values

    def add_weighted(self, weights: Floats, value: Floats, size: Floats) -> None:
        """Adds the weighted sum of the tables, and of their magnitudes, in every column."""
        owners, left, right, unfactored = self._factors
        used = weights[owners].nonzero()[0]
        if len(used):
            weighted, right = left[used].T * weights[owners[used]], right[used]
            value += (weighted @ right).ravel()
            size += (np.abs(weighted) @ np.abs(right)).ravel()
        for index in unfactored:
            if weights[index]:
                cells = weights[index] * self._cells(index)
                value.reshape(self.clique.shape)[...] += cells
                size.reshape(self.clique.shape)[...] += np.abs(cells)

    def _cells(self, index: int) -> Floats:
        table = self._tables[index]
        return spread(np.asarray(self._palettes[index][table.codes]), table.scope, self.clique.scope)

    @cached_property
    def _factors(self) -> tuple[Indices, Floats, Floats, list[int]]:
        """Seen as a matrix of the first half of the variables by the second, a small table has a low rank.

        So a weighted sum of many is one matrix product. Gives each rank-one term's table, left vector and right vector,
        and the tables left out.
        """
        shape = self.clique.shape
        cut = min(range(len(shape) + 1), key=lambda at: prod(shape[:at]) + prod(shape[at:]))

        def widened(vectors: Floats, own: tuple[int, ...], full: tuple[int, ...]) -> Floats:
            return np.broadcast_to(vectors.reshape(len(vectors), *own), (len(vectors), *full)).reshape(len(vectors), -1)

        owners: list[int] = []
        lefts, rights, unfactored = [np.empty((0, prod(shape[:cut])))], [np.empty((0, prod(shape[cut:])))], []
        for index in range(len(self._tables)):
            cells = self._cells(index)
            flat = cells.reshape(prod(cells.shape[:cut]), -1)
            rank = min(flat.shape)
            if rank > _HIGHEST_RANK or cut == 0:
                unfactored.append(index)
                continue
            left, right = (np.eye(rank), flat) if len(flat) == rank else (flat.T, np.eye(rank))
            owners += [index] * rank
            lefts.append(widened(left, cells.shape[:cut], shape[:cut]))
            rights.append(widened(right, cells.shape[cut:], shape[cut:]))
        return np.array(owners, np.int64), np.concatenate(lefts), np.concatenate(rights), unfactored
