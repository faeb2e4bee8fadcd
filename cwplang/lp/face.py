"""The optimal face of a program: all its optimal points, read off one exact optimum."""

import random
from functools import cached_property

from flint import fmpq

from cwplang.lp import exact
from cwplang.lp.constraints import Constraints
from cwplang.lp.factors import Vector

_MOST_FREE = 20_000


class Face:
    """Every optimum has 0 in the costly columns, and keeps the rows that have a price tight."""

    def __init__(self, constraints: Constraints, vertex: exact.Vertex) -> None:
        self._constraints, self._vertex = constraints, vertex
        nonbasic = constraints.allowed.copy()
        nonbasic[vertex.factors.columns] = False
        is_costly = vertex.reduced.signs(nonbasic) > 0
        self.costly_columns: list[int] = is_costly.nonzero()[0].tolist()
        loose = [row for row in vertex.factors.rows if row not in vertex.prices and not constraints.is_equality[row]]
        self._free = [
            *(nonbasic & ~is_costly).nonzero()[0].tolist(),
            *(constraints.matrix.width + row for row in loose),
        ]

    @cached_property
    def drift(self) -> Vector | None:
        """A generic direction along the face; None if it has too many dimensions for that to be worth finding.

        A form that is 0 on it is constant on the face. With 128-bit steps, the chance that it only seems so is 2⁻¹²⁸.
        """
        if len(self._free) > _MOST_FREE:
            return None
        steps = random.Random(0)
        return exact.direction(
            self._constraints, self._vertex.factors, {each: fmpq(steps.getrandbits(128)) for each in self._free}
        )
