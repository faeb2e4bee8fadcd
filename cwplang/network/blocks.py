"""What the judgments allow of inputs that they link: an interval for each probability at each level, and any other rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.continuous import grids_among
from cwplang.model.intervals import Intervals
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event, Scope, spread

Ends = tuple[fmpq, fmpq]


class Polytope(NamedTuple):
    """Rows over columns of its own, each from 0 to 1. Column 0 is 1."""

    rows: list[Row]
    width: int
    impossible: list[int]
    loss: LinearForm
    given: LinearForm
    """The mass that the loss is measured against."""
    masses: dict[Scope, list[LinearForm]]
    """The probability of each cell."""


class Block:
    def __init__(self, engine: Engine, beliefs: Beliefs, scopes: Sequence[Scope], given: Event) -> None:
        """`beliefs` hold all that bears on the variables of the scopes, reconciled or pooled as need be."""
        self._beliefs, self._given = beliefs, given
        self._is_exact = len(scopes) == 1 and len(scopes[0]) == 1 and given is ALWAYS
        self._is_exact &= not any(grid.even for grid in grids_among(beliefs.variables, scopes[0]))
        self._views = {scope: self._intervals(scope) for scope in scopes}
        self.polytope = None if self._is_exact else self._polytope(engine, scopes)
        """None if the intervals say it all."""

    def ends(self, scope: Scope, level: fmpq) -> list[Ends]:
        """Limits on the probability of each cell."""
        if not (views := self._views[scope]):
            return [(ZERO, ONE if each else ZERO) for each in self._possible(scope)]
        if len(views) == 1:
            return _ends(views[0][1], level)
        each = [[(share * low, share * high) for low, high in _ends(intervals, level)] for share, intervals in views]
        return [(sum((low for low, _ in cell), ZERO), sum((high for _, high in cell), ZERO)) for cell in zip(*each)]

    def _intervals(self, scope: Scope) -> list[tuple[fmpq, Intervals]]:
        """Each view's share, and the intervals that it gives one variable."""
        beliefs = self._beliefs
        if len(scope) > 1 or beliefs.experts:
            # Where the experts' losses are averaged, no bound has a level of its own.
            self._is_exact = False
            return []
        if not beliefs.pools:
            return [(ONE, self._among(beliefs.bounds, scope, beliefs.intervals))]
        self._is_exact &= beliefs.size_of(scope[0]) == 2 and len(beliefs.pools) == 1
        for pool in beliefs.pools:
            if any(scope[0] in bound.variables for view in pool.views for bound in view.bounds):
                return [(view.share, self._among(view.bounds, scope, view.intervals)) for view in pool.views]
        self._is_exact = False
        return [(ONE, self._among(beliefs.bounds, scope, None))]

    def _among(self, bounds: Sequence[Bound], scope: Scope, whole: Intervals | None) -> Intervals:
        beliefs = self._beliefs
        if whole and whole.variable.id == scope[0]:
            return whole
        self._is_exact &= not bounds
        own = [each for each in bounds if each.variables == {*scope} and beliefs.holding([each]).intervals]
        return beliefs.holding(own).intervals or Intervals(beliefs.variables[scope[0]], self._possible(scope))

    def _possible(self, scope: Scope) -> list[bool]:
        allowed = self._beliefs.possibility.within(scope)
        mask = np.broadcast_to(spread(allowed.mask, allowed.scope, scope), list(map(self._beliefs.size_of, scope)))
        return list(mask.ravel().tolist())

    def _cells(self, scope: Scope) -> Iterator[Event]:
        shape = list(map(self._beliefs.size_of, scope))
        numbers = np.arange(np.prod(shape)).reshape(shape)
        return (Event(scope, numbers == cell) for cell in range(numbers.size))

    def _polytope(self, engine: Engine, scopes: Sequence[Scope]) -> Polytope:
        terms = [Term(Quantity(), Condition("", next(self._cells(scope)))) for scope in scopes]
        terms.append(Term(Quantity(), Condition("", self._given)))
        cone = engine.cone(self._beliefs.with_every_bet, terms)
        rows = [row for row in cone.rows if row.sense is not Sense.OFF]
        masses = {
            scope: [cone.expect(Quantity.of(cell), plainly=True) for cell in self._cells(scope)] for scope in scopes
        }
        return Polytope(
            rows, cone.width, np.flatnonzero(cone.layout.impossible).tolist(), cone.loss, cone.mass(self._given), masses
        )


def _ends(intervals: Intervals, level: fmpq) -> list[Ends]:
    lows = [max([each.number + each.slope * level for each in limits]) for limits in intervals.lowers]
    highs = [min([each.number + each.slope * level for each in limits]) for limits in intervals.uppers]
    spare, excess = ONE - sum(lows, ZERO), sum(highs, ZERO) - ONE
    return [(max(low, high - excess), min(high, low + spare)) for low, high in zip(lows, highs)]
