"""The inverse of a square matrix whose rows are replaced one at a time, in floats."""

from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats

_MOST_PENDING = 32
"""Applying so many changes in one product takes hardly longer than applying one."""


class Inverse(NamedTuple):
    """It is `base - left.T @ right`. Each of the two has a line for each change that is pending."""

    base: Floats
    left: Floats
    right: Floats

    @staticmethod
    def of(square: Floats) -> "Inverse":
        """Raises `LinAlgError` if there is none."""
        return Inverse(np.asarray(np.linalg.inv(square), float), square[:0].copy(), square[:0].copy())

    def column(self, place: int) -> Floats:
        return np.asarray(self.base[:, place] - self.right[:, place] @ self.left)

    def times(self, column: Floats) -> Floats:
        return np.asarray(self.base @ column - (self.right @ column) @ self.left)

    def transposed_times(self, row: Floats) -> Floats:
        """Quick for a row with few entries."""
        used = row.nonzero()[0] if 4 * np.count_nonzero(row) < len(row) else slice(None)
        return np.asarray(row[used] @ self.base[used] - (self.left @ row) @ self.right)

    def with_row(self, place: int, row: Floats) -> "Inverse":
        """The inverse after a row of the matrix is replaced."""
        change = self.transposed_times(row)
        left = np.concatenate([self.left, [self.column(place) / change[place]]])
        change[place] -= 1
        right = np.concatenate([self.right, [change]])
        if len(left) < _MOST_PENDING:
            return Inverse(self.base, left, right)
        base = -left.T @ right
        base += self.base
        return Inverse(base, left[:0], right[:0])
