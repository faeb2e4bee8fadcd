"""Distances when the utility is judged too: the least `max(L(π), L(u))` with the decision best under both.

With either side fixed, the other is an ordinary program. So every distance given here is the loss of a pair (π, u) that
was checked in exact arithmetic. SCIP is asked only whether some pair does better.
"""

import time
from collections.abc import Sequence
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.engine.contest import terms_of
from cwplang.engine.groups import Engine
from cwplang.lp import bilinear
from cwplang.lp.constraints import Row
from cwplang.lp.form import LinearForm
from cwplang.lp.program import Optimum
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Side
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, Floats, from_float
from cwplang.model.table import ALWAYS, Event
from cwplang.model.utility import Judged

PRECISION = fmpq(1, 10_000)
_LEAST_RISE = fmpq(1, 1000)
_TURNS = 2
_MOST_SEARCHES = 12
_LEADS = (0, 1e-9, 1e-6)


class Bracket(NamedTuple):
    floor: fmpq | None
    """None if the decision is never best."""
    found: fmpq | None
    """The loss of the best pair found."""

    @property
    def is_settled(self) -> bool:
        return self.floor is None or (self.found is not None and self.found - self.floor <= PRECISION)


class JointDistances:
    def __init__(
        self,
        engine: Engine,
        beliefs: Beliefs,
        of_utility: Beliefs,
        utility: Judged,
        payoffs: Sequence[Quantity],
        given: Event,
    ) -> None:
        """`of_utility` holds the judgments on the utility."""
        self._engine, self._payoffs, self._given = engine, payoffs, given
        rise, outcomes, origin = of_utility.variables[0], utility.outcomes, Origin(utility.span)
        self._floors = [_LEAST_RISE * (b - a) / (outcomes[-1] - outcomes[0]) for a, b in zip(outcomes, outcomes[1:])]
        floors = [Bound(rise.chance(at), Side.LOWER, floor, None, origin) for at, floor in enumerate(self._floors)]
        tables = [payoff.joined().map(utility.shares) for payoff in payoffs]
        self._chance = engine.cone(beliefs, terms_of([Quantity(ZERO, (t,) * bool(t.scope)) for t in tables], given))
        self._utility = engine.cone(of_utility.holding([*of_utility.bounds, *floors]), [rise.chance(0)])
        self._rises = [self._utility.layout.cliques[0].start + at for at in range(len(floors))]
        self._shares = [
            [
                self._chance.expect(Quantity.of(table.map(itemgetter(at))), given, plainly=True)
                for at in range(len(floors))
            ]
            for table in tables
        ]
        """For each decision and rise, how much of the rise its payoff is expected to climb."""

        self._least_chance = self._chance.program([self._chance.given(given)]).minimum(self._chance.loss, exactly=True)
        least_utility = self._utility.program([self._utility.given(ALWAYS)]).solve(self._utility.loss, exactly=True)
        if not least_utility:
            message = "what is assumed about the utility leaves a stretch flat, and `rank` needs every stretch to rise"
            raise Problem(Code.FALLING_UTILITY, utility.span, message, "see `check utility`, and drop an `assume`")
        self._least_utility = least_utility
        self.incoherence = max(self._least_chance.value, least_utility.value)

    def of(self, decision: int) -> Bracket:
        possibility, own = self._chance.beliefs.possibility, self._payoffs[decision]
        if any((ends := possibility.extremes(other - own, self._given)) and ends[0] > 0 for other in self._payoffs):
            return Bracket(None, None)
        others = [shares for index, shares in enumerate(self._shares) if index != decision]
        leads = [[mine - theirs for mine, theirs in zip(self._shares[decision], shares)] for shares in others]
        found = self._descend(leads, self._rises_at(self._least_utility))
        if found is not None and found == self.incoherence:
            return Bracket(found, found)

        cones = (self._chance, self._given), (self._utility, ALWAYS)
        chance, utility = (bilinear.Side(cone, cone.program([cone.given(event)]).constraints) for cone, event in cones)
        pair = bilinear.Bilinear(chance, utility, leads, self._rises, self._engine.control)
        floor, points = self.incoherence, (self._least_chance.floats, self._least_utility.floats)
        deadline, ceiling = time.monotonic() + bilinear.SECONDS, None
        for searches in range(_MOST_SEARCHES):
            nearby = (pair.polish(points, lead) for lead in _LEADS)
            starts = [rises for near in (points, *nearby) for rises in self._near(leads, *near)]
            found = min(
                (each for each in (found, *(self._descend(leads, s) for s in starts)) if each is not None), default=None
            )
            # Each search asks only whether anything is clearly better than the best pair so far, which is far easier.
            before, ceiling = ceiling, None if found is None else max(found - PRECISION * 9 / 10, found / 2)
            if found is not None and found - floor <= PRECISION / 10:
                return Bracket(floor, found)
            from cwplang.lp import scip

            is_stuck = searches > 0 and (ceiling is None or (before is not None and ceiling > before - PRECISION / 100))
            search = scip.search(
                pair,
                float(floor),
                np.inf if ceiling is None else float(ceiling),
                deadline - time.monotonic(),
                self._engine.control,
                first_only=not is_stuck,
            )
            if search.floor == np.inf:
                return Bracket(floor if searches and ceiling is None else ceiling, found)
            floor = max(floor, from_float(search.floor))
            if not search.points or (found is not None and found - floor <= PRECISION) or time.monotonic() > deadline:
                break
            points = search.points
        return Bracket(floor if found is None else min(floor, found), found)

    def _descend(self, leads: list[list[LinearForm]], rises: list[fmpq]) -> fmpq | None:
        """From a utility: the best distribution for it, the best utility for that, and so on while it helps."""
        best = None
        for _ in range(_TURNS):
            rows = [Row(_weighted(lead, rises)) for lead in leads]
            chance = self._chance.program([self._chance.given(self._given), *rows]).solve(
                self._chance.loss, exactly=True
            )
            utility = chance and self._best_utility([[chance.of(form) for form in lead] for lead in leads])
            if not chance or not utility or (best is not None and max(chance.value, utility.value) >= best):
                break
            best, rises = max(chance.value, utility.value), self._rises_at(utility)
        return best

    def _best_utility(self, leads: list[list[fmpq]]) -> Optimum | None:
        rows = [Row(LinearForm({column: value for column, value in zip(self._rises, lead) if value})) for lead in leads]
        return self._utility.program([self._utility.given(ALWAYS), *rows]).solve(self._utility.loss, exactly=True)

    def _near(self, leads: list[list[LinearForm]], chance: Floats, utility: Floats) -> list[list[fmpq]]:
        """Exact utilities near SCIP's point: its own, and the best for its distribution."""
        chance, utility = np.nan_to_num(chance), np.nan_to_num(utility)
        spare = [max(_snapped(utility[column]) - floor, ZERO) for column, floor in zip(self._rises, self._floors)]
        scale = (ONE - _LEAST_RISE) / sum(spare, ZERO)
        found = [[floor + each * scale for floor, each in zip(self._floors, spare)]]
        point = {column: _snapped(chance[column]) for column in (chance > 0).nonzero()[0].tolist()}
        if best := self._best_utility([[form.dot(point) for form in lead] for lead in leads]):
            found.append(self._rises_at(best))
        return found

    def _rises_at(self, optimum: Optimum) -> list[fmpq]:
        return [optimum.of(LinearForm.column(column)) for column in self._rises]


def _weighted(forms: Sequence[LinearForm], weights: Sequence[fmpq]) -> LinearForm:
    return LinearForm.total(map(LinearForm.__mul__, forms, weights))


def _snapped(value: float) -> fmpq:
    """A tie can hold at 1/3 and at no float, so a simple fraction that is within rounding stands in for the float."""
    simple = Fraction(value).limit_denominator(100_000)
    return fmpq(simple.numerator, simple.denominator) if abs(simple - value) <= 1e-13 * value else from_float(value)
