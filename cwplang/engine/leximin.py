"""Settling by least loss: revising a layer that has a loss, so that no bound loses more than it must.

Each round minimises the largest loss among the bounds not yet settled, then keeps only that round's optimal face: rows
with a price become equalities, and columns with a reduced cost are barred. It is all exact, since each round builds on
the last.
"""

import numpy as np
from flint import fmpq

from cwplang.engine.layer import Layer
from cwplang.lp import exact
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.estimate import row_values
from cwplang.lp.face import Face
from cwplang.lp.factors import Vector
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.model.bound import Bound
from cwplang.model.rational import ZERO


def least_loss_revisions(losing: Layer | None) -> dict[Bound, Bound]:
    """Each bound that gives under Nau's rules, and what it becomes, from a group's first layer with a loss."""
    found, layer = {}, losing
    while layer:
        if layer.least.value:
            leximin = Leximin(layer)
            for bound, shortfall in leximin.shortfalls().items():
                found[bound] = bound.moved(bound.number + bound.side.sign * shortfall)
            untested = leximin.untested()
        else:
            untested = layer.untested
        layer = layer.below(untested) if untested else None
    return found


class Leximin:
    def __init__(self, layer: Layer) -> None:
        cone = layer.cone
        self._layer = layer
        self._bets = bets = [bet for bet in cone.bets if bet.bound.confidence is not None]
        largest = LinearForm.column(cone.width)
        # Each bet has a row that caps its loss at `largest` until it is settled, and one that then holds it there.
        self._capping, self._holding = cone.height + 1, cone.height + 1 + len(bets)
        rows = [Row(bet.form + largest, Sense.OFF, is_lazy=True) for bet in bets]
        rows += [Row(bet.form, Sense.OFF, is_lazy=True) for bet in bets]
        self._program = program = cone.program([layer.norm, *rows], columns=1)
        self._unsettled = set(range(len(bets)))
        self._losses: dict[int, fmpq] = {}
        self._drift: Vector | None = None

        self._optimum = program.minimum(cone.loss, exactly=True)
        self._keep_face(self._optimum)
        for index in self._unsettled:
            program.require(self._capping + index, Sense.AT_LEAST)
        while self._unsettled:
            self._optimum = program.minimum(largest, exactly=True)
            if not self._optimum.value:
                program.allow([cone.width], False)
                break
            self._keep_face(self._optimum)

    def shortfalls(self) -> dict[Bound, fmpq]:
        """For each bound that gives, the tightest r, below 0, such that `E(X | F) >= r` throughout the final face."""
        least_mass: dict[object, fmpq] = {}
        found = {}
        for index, loss in sorted(self._losses.items()):
            bet, key = self._bets[index], self._bets[index].bound.given.key
            if key not in least_mass:
                mass = self._layer.masses[key]
                is_constant = self._drift is not None and not mass.dot(self._drift)
                least_mass[key] = (self._optimum if is_constant else self._program.minimum(mass, exactly=True)).of(mass)
            found[bet.bound] = -loss / bet.factor / least_mass[key]
        return found

    def untested(self) -> list[Bound]:
        return self._layer.untested_in(self._program, self._optimum, exactly=True)

    def _keep_face(self, optimum: Optimum) -> None:
        vertex, constraints = optimum.vertex, self._program.constraints
        assert vertex
        face = Face(constraints, vertex)
        drift = face.drift
        constraints.allow(face.costly_columns, False)
        for row in vertex.prices:
            if self._capping <= row < self._holding:
                self._settle(row - self._capping, optimum.value)
                constraints.require(row - self._capping + self._holding, Sense.EQUAL, -optimum.value)
            else:
                constraints.require(row, Sense.EQUAL)
        if drift is not None:
            self._settle_constant_bets(vertex, drift)

    def _settle_constant_bets(self, vertex: exact.Vertex, drift: Vector) -> None:
        """Settles at once every bet that is the same all over the face, which would otherwise take a round each."""
        constraints, self._drift = self._program.constraints, drift
        candidates = np.zeros(constraints.matrix.height, bool)
        candidates[[self._holding + index for index in self._unsettled]] = True
        constant = candidates & (row_values(constraints, self._drift, less_targets=False).signs(candidates) == 0)
        gains = row_values(constraints, vertex.point, less_targets=False)
        losing = (gains.signs(constant) < 0).nonzero()[0].tolist()
        losses = dict(zip(losing, gains.exact(losing)))
        for row in constant.nonzero()[0].tolist():
            self._settle(row - self._holding, -losses.get(row, ZERO))

    def _settle(self, index: int, loss: fmpq) -> None:
        self._unsettled.remove(index)
        self._program.require(self._capping + index, Sense.OFF)
        if loss:
            self._losses[index] = loss
