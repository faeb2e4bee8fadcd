"""A program's proved optimum, with the point and prices that prove it, in floats or exactly."""

from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.lp import exact
from cwplang.lp.estimate import in_floats
from cwplang.lp.factors import Vector
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Guess
from cwplang.lp.matrix import spelled_out
from cwplang.model.rational import Floats, from_float


class Optimum:
    """`value` is right to `tolerances.ACCURACY` of itself. In particular its sign is right, and 0 means exactly 0."""

    def __init__(self, value: fmpq, proof: Guess | exact.Vertex, width: int) -> None:
        self.value = value
        self._proof = proof
        self._width = width

    @property
    def is_exact(self) -> bool:
        return not self.value or isinstance(self._proof, exact.Vertex)

    @property
    def vertex(self) -> exact.Vertex | None:
        return self._proof if isinstance(self._proof, exact.Vertex) else None

    @cached_property
    def floats(self) -> Floats:
        return self._proof.point if isinstance(self._proof, Guess) else in_floats(self._proof.point, self._width)

    @cached_property
    def prices(self) -> Vector:
        """The rows with a price other than 0."""
        if isinstance(self._proof, exact.Vertex):
            return self._proof.prices
        return {row: from_float(self._proof.prices[row]) for row in self._proof.prices.nonzero()[0].tolist()}

    def of(self, form: LinearForm) -> fmpq:
        """A form's value at the optimal point."""
        if isinstance(self._proof, exact.Vertex):
            return form.dot(self._proof.point)
        if len(form.entries) <= 4 and not form.pieces:
            return form.dot({column: from_float(self._proof.point[column]) for column in form.entries})
        value = spelled_out(form, self._width).value @ self._proof.point
        if np.isnan(value):
            return form.dot({column: from_float(self.floats[column]) for column in self.floats.nonzero()[0].tolist()})
        return from_float(value)
