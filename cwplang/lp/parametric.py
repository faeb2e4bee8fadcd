"""Following an optimum while its cost turns, which GLOP can do only by solving again at each corner.

A *limit* is a row, or a column's floor of 0. At a vertex as many limits are tight as there are columns, and the next vertex
is reached by exchanging one of them. The exchanges are made in floats, so each vertex is checked as GLOP's are.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

import numpy as np

from cwplang.control import Control
from cwplang.lp import tolerances, verify
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Constraints
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Guess
from cwplang.lp.inverse import Inverse
from cwplang.lp.matrix import Product, spelled_out
from cwplang.lp.optimum import Optimum
from cwplang.lp.relaxation import Basis
from cwplang.model.rational import Floats, from_float

_WIDEST = 3100
"""A walk holds a few squares of the columns."""
_MOST_STALLS = 40
"""So many exchanges at one turn mean a long straight stretch, which GLOP crosses sooner."""


class Stay(NamedTuple):
    """A vertex, with the turn from which it is proved to be the optimum, and the one at which it seems to cease to be."""

    since: float
    until: float
    optimum: Optimum


class Walk:
    def __init__(self, constraints: Constraints, tight: Indices, cost: Floats, control: Control) -> None:
        self._constraints, self._cost, self._control = constraints, cost, control
        self._tight, self._height = tight, constraints.matrix.height
        self._targets = np.concatenate([constraints.float_targets, np.zeros(len(cost))])
        self._is_equation = np.concatenate([constraints.is_equality, ~constraints.allowed])
        self._is_on = np.concatenate([constraints.is_active, np.ones(len(cost), bool)])
        self._inverse = Inverse.of(self._coefficients(tight))
        """Column k is the move that loosens the k-th tight limit by 1, and keeps the others."""
        self._point = self._inverse.times(self._targets[tight])
        self._slack = self._times(self._point).value - self._targets

    @staticmethod
    def suits(constraints: Constraints) -> bool:
        """With fewer rows than columns, GLOP's basis is the smaller."""
        return constraints.matrix.width <= min(_WIDEST, constraints.matrix.height)

    @staticmethod
    def at(constraints: Constraints, basis: Basis, cost: Floats, control: Control) -> "Walk | None":
        """Starts from a cost's optimal basis. None if that does not fix one point."""
        floors = constraints.matrix.height + np.delete(np.arange(len(cost)), basis.columns)
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            return Walk(constraints, np.concatenate([np.array(basis.rows, int), floors]), cost, control)
        return None

    def stays(self, added: LinearForm) -> Iterator[Stay]:
        """The optima of `cost + turn * added` as the turn rises from 0, while floats prove them. One may come twice."""
        walk, turning, turn = copy(self), spelled_out(added, len(self._cost)).value, 0.0
        while stay := walk._next_stay(turn, turning):
            yield stay
            turn = stay.until

    def _next_stay(self, turn: float, turning: Floats) -> Stay | None:
        cost = self._cost + turn * turning
        with np.errstate(all="ignore"):
            for _ in range(_MOST_STALLS):
                self._control.checkpoint()
                if not (leaving := self._first_unpriced(cost, turning)):
                    break
                place, further = leaving
                if further > tolerances.RESIDUAL * (turn + abs(cost @ turning)):
                    optimum = self._optimum(cost)
                    return Stay(turn, turn + further, optimum) if optimum and self._exchange(place) else None
                if not self._exchange(place):
                    break
        return None

    def _coefficients(self, limits: Indices) -> Floats:
        is_row, dense = limits < self._height, np.zeros((len(limits), len(self._cost)))
        dense[is_row] = self._constraints.matrix.dense(limits[is_row])
        dense[~is_row, limits[~is_row] - self._height] = 1
        return dense

    def _times(self, point: Floats) -> Product:
        value, size = self._constraints.matrix.times(point)
        return Product(np.concatenate([value, point]), np.concatenate([size, np.abs(point)]))

    def _optimum(self, cost: Floats) -> Optimum | None:
        """The vertex, if it is proved optimal: as it stands, or without the rounding that the exchanges have left."""
        constraints, tight, height = self._constraints, self._tight, self._height
        prices, is_floored = np.zeros(len(self._targets)), np.zeros(len(cost), bool)
        is_floored[tight[tight >= height] - height] = True
        prices[tight] = self._inverse.transposed_times(cost)
        for is_last in False, True:
            self._point = np.where(is_floored, 0.0, self._point)
            proof = verify.tidied(constraints, Guess(self._point, prices[:height]), tolerances.NOISE)
            if verify.is_optimal(constraints, Product(cost, np.abs(cost)), proof):
                return Optimum(from_float(cost @ proof.point), proof, len(cost))
            if not is_last:
                self._slack = self._times(self._point).value - self._targets
                self._point = self._point - self._inverse.times(self._slack[tight])
                unpaid = cost - constraints.matrix.transposed_times(prices[:height]).value - prices[height:]
                prices[tight] += self._inverse.transposed_times(unpaid)
        return None

    def _first_unpriced(self, cost: Floats, turning: Floats) -> tuple[int, float] | None:
        """The place of the tight limit whose price first falls to 0, and after how much more of a turn."""
        prices, rates = map(self._inverse.transposed_times, (cost, turning))
        is_falling = (rates < -tolerances.RESIDUAL * np.abs(rates).max()) & ~self._is_equation[self._tight]
        return _first_spent(prices, -rates, is_falling.nonzero()[0])

    def _exchange(self, place: int) -> bool:
        """Loosens a tight limit until another stops the move, and says whether one did."""
        change, size = self._times(move := self._inverse.column(place))
        closing = np.where(self._is_equation, np.abs(change), -change)
        blocks = self._is_on & (closing > tolerances.ACCURACY * size + tolerances.RESIDUAL * np.abs(move).max())
        blocks[self._tight] = False
        if not (met := _first_spent(self._slack, closing, blocks.nonzero()[0])):
            return False
        limit, length = met
        self._point, self._slack = self._point + length * move, self._slack + length * change
        self._inverse = self._inverse.with_row(place, self._coefficients(np.array([limit]))[0])
        self._tight = np.where(np.arange(len(move)) == place, limit, self._tight)
        return True


def _first_spent(amounts: Floats, rates: Floats, among: Indices) -> tuple[int, float] | None:
    """Which amount runs out first, and when. Of those that tie but for rounding, the one with the greatest rate."""
    if not len(among):
        return None
    amounts, rates = np.maximum(amounts[among], 0), rates[among]
    first = ((amounts + tolerances.NOISE * amounts.max()) / rates).argmin()
    return int(among[first]), float(amounts[first] / rates[first])
