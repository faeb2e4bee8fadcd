"""Twins: columns that are limited alike by rows of their own, as the states are after `uniform state within 20%`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.matrix import Matrix
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

_FEWEST = 400
"""A column that stands in so many short rows, as the total mass and the loss do, is common to them."""
_LONGEST_OWN_ROW = 4

Hashes = NDArray[np.uint64]


class Twins(NamedTuple):
    """Each array has a line for each column. Twins have their own rows in the same order."""

    kinds: Indices
    """Equal for twins, and numbered from 0."""
    rows: Indices
    """Its own rows, padded with -1."""
    coefficients: Floats
    """Its entry in each of those."""
    is_limited: Mask
    """Whether it has rows of its own, if only ones that are switched off."""


class OwnRows:
    """The rows that have just one column besides the common ones."""

    def __init__(self, matrix: Matrix) -> None:
        self._width, short = matrix.width, (matrix.lengths <= _LONGEST_OWN_ROW).nonzero()[0]
        down, columns, values = matrix.entries_in(short)
        is_common = (np.bincount(columns, minlength=matrix.width) >= _FEWEST)[columns]
        is_own = np.bincount(down[~is_common], minlength=len(short)) == 1
        owning = is_own[down] & ~is_common
        self._rows, self._owners, self._coefficients = short[is_own], columns[owning], values[owning]
        self._shapes = _totals(down, _hashed(np.where(is_common, columns, -1), values), len(short))[is_own]
        """Equal for rows that differ only in whose they are."""
        self.mask: Mask = np.zeros(matrix.height, bool)
        self.mask[self._rows] = True

    @staticmethod
    def are_worth_finding(matrix: Matrix) -> bool:
        return min(matrix.height, matrix.width) >= _FEWEST and not matrix.has_wide_part

    def twins(self, constraints: Constraints, *limits: Floats) -> Twins:
        """As the rows now stand. Two rows are alike only if each of the `limits` has the same number for them."""
        is_active = constraints.is_active[self._rows]
        rows, owners = self._rows[is_active], self._owners[is_active]
        marks = _hashed(self._shapes[is_active], constraints.is_equality[rows], *(each[rows] for each in limits))
        counts = np.bincount(owners, minlength=self._width)
        is_limited = np.bincount(self._owners, minlength=self._width) > 0
        alone = np.where(is_limited, -1, np.arange(self._width))
        kinds = _hashed(_totals(owners, marks, self._width), constraints.allowed, alone)

        order = np.lexsort((marks, owners))
        places = owners[order], np.arange(len(order)) - (counts.cumsum() - counts)[owners[order]]
        shape = self._width, counts.max()
        twins = Twins(np.unique(kinds, return_inverse=True)[1], np.full(shape, -1), np.zeros(shape), is_limited)
        twins.rows[places], twins.coefficients[places] = rows[order], self._coefficients[is_active][order]
        return twins


def _hashed(*fields: Floats | Indices | Hashes | Mask) -> Hashes:
    """A hash of each position's fields. A collision would only make a poor guess, which verification turns down."""
    hashes = np.ones(len(fields[0]), np.uint64)
    for field in fields:
        hashes += field.view(np.uint64) if field.itemsize == 8 else field.astype(np.uint64)
        for _ in range(2):
            hashes = (hashes ^ hashes >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _totals(positions: Indices, hashes: Hashes, length: int) -> Hashes:
    totals = np.zeros(length, np.uint64)
    np.add.at(totals, positions, hashes)
    return totals
