"""Bounds that each limit a continuous variable's distribution function at one value, as quantiles do.

Arithmetic answers for them what would otherwise take a linear program, which is what keeps a large panel quick.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model.bound import Bound, Side, Stakes
from cwplang.model.continuous import Grid, grids_among
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS
from cwplang.model.variable import Variable


class Threshold(NamedTuple):
    """A bound, read as one on `P(x <= cut)`."""

    bound: Bound
    cut: int
    """Its position in the grid."""
    side: Side
    probability: fmpq
    unit: fmpq
    """How much the bound's own term changes with that probability."""

    @staticmethod
    def of(bound: Bound, grid: Grid) -> "Threshold | None":
        quantity = bound.term.quantity
        if bound.given is not ALWAYS or bound.comparison or [each.scope for each in quantity.tables] != [(grid.id,)]:
            return None
        (table,) = quantity.tables
        steps = np.flatnonzero(table.codes[1:] != table.codes[:-1])
        if len(steps) != 1 or grid.starts[cut := int(grid.cell_of[steps[0]]) + 1] != steps[0] + 1:
            return None
        below, above = (table.values[table.codes[at]] for at in (0, -1))
        if not (unit := below - above):
            return None
        side = bound.side if unit > 0 else bound.side.opposite
        return Threshold(bound, cut, side, (bound.number - quantity.constant - above) / unit, unit)


class Band(NamedTuple):
    """The least and the greatest distribution function, at the ends of one person's stretches."""

    cuts: list[int]
    lowers: list[fmpq]
    uppers: list[fmpq]


class Cumulative(NamedTuple):
    grid: Grid
    thresholds: list[Threshold]
    """By cut, with the lower bounds on a cut first."""
    stakes: Stakes

    @staticmethod
    def of(
        bounds: Sequence[Bound], variables: Sequence[Variable], possibility: Possibility, stakes: Stakes
    ) -> "Cumulative | None":
        """The bounds as limits on one distribution function, or None if there are none or any is of another kind."""
        grids = grids_among(variables, bounds[0].variables) if bounds else []
        if not grids or grids[0].id in possibility.parts:
            return None
        thresholds = []
        for bound in bounds:
            if not (threshold := Threshold.of(bound, grids[0])):
                return None
            if bound.confidence != 0:
                thresholds.append(threshold)
        return Cumulative(grids[0], sorted(thresholds, key=lambda each: (each.cut, -each.side.sign)), stakes)

    def excess(self) -> tuple[fmpq, Threshold, Threshold] | None:
        """The worst clash, if any: how far a lower bound exceeds an upper one at the same or a later cut, and the two."""
        highest, worst = None, None
        for each in self.thresholds:
            if each.side is Side.LOWER:
                highest = highest if highest and highest.probability >= each.probability else each
            elif highest and (gap := highest.probability - each.probability) > (worst[0] if worst else ZERO):
                worst = gap, highest, each
        return worst

    def band(self, level: fmpq) -> Band:
        """At a level. The bounds must be coherent."""
        cuts = self.grid.stretch_ends(each.bound for each in self.thresholds)
        lowers, uppers = dict.fromkeys(cuts, ZERO) | {cuts[-1]: ONE}, dict.fromkeys(cuts, ONE) | {0: ZERO}
        for bound, cut, side, probability, _ in self.thresholds:
            if level and bound.confidence:
                loss = probability if side is Side.LOWER else ONE - probability
                probability -= side.sign * level * max(self.stakes.scale(-loss, ONE - loss), ZERO) / bound.confidence
            if side is Side.LOWER:
                lowers[cut] = max(lowers[cut], probability)
            else:
                uppers[cut] = min(uppers[cut], probability)
        return Band(cuts, list(accumulate(lowers.values(), max)), _least_from_here_on(uppers.values()))


def _least_from_here_on(numbers: Iterable[fmpq]) -> list[fmpq]:
    return list(accumulate(list(numbers)[::-1], min))[::-1]
