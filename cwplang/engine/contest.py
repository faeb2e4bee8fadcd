"""Decisions as forms over a cone.

Each is held as its regret R: how far it falls short of the best payoff in each state. Regrets are never negative, and are
the same after any shift of all payoffs. A query's first column of its own, z, is the least expected regret.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.lp import tolerances
from cwplang.lp.cone import Cone
from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import Matrix
from cwplang.model.bound import Condition, Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, Floats, magnitude
from cwplang.model.table import Event, Mask


def terms_of(utilities: Sequence[Quantity], given: Event) -> list[Term]:
    """Enough terms to tell a cone what these decisions will ask of it."""
    tables = {table.scope: table for utility in utilities for table in utility.tables}
    return [Term(Quantity(ZERO, tuple(tables.values())), Condition("", given))]


class Contest:
    def __init__(self, cone: Cone, utilities: Sequence[Quantity], given: Event) -> None:
        self.cone, self.given = cone, given
        self.scale = ONE
        """What the regrets have been multiplied by, to bring them near 1."""
        self.payoffs: list[LinearForm] = []
        """Each decision's expectation."""
        self.regrets: list[LinearForm] = []
        """One for each set of decisions that pay the same in every state: an entrant."""
        self.entrant: list[int] = []
        """Each decision's."""
        self.first: list[int] = []
        """Each entrant's first decision."""
        alike: dict[int, list[int]] = {}
        for index, regret in enumerate(self._regrets(utilities)):
            peers = alike.setdefault(hash((*regret.entries, *map(float, regret.entries.values()))), [])
            twins = (k for k in peers if not regret.pieces and self.regrets[k].entries == regret.entries)
            entrant = next(twins, len(self.regrets))
            if entrant == len(self.regrets):
                peers += [entrant] if not regret.pieces else []
                self.regrets.append(regret)
                self.first.append(index)
            self.entrant.append(entrant)
        self.least_regret = LinearForm.column(cone.width)

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix(self.regrets, self.cone.width)

    def regrets_at(self, point: Floats) -> tuple[Floats, Floats]:
        """A floor and a ceiling for each entrant's regret at a point."""
        value, size = self.matrix.times(point[: self.cone.width])
        return value - tolerances.MARGIN * size, value + tolerances.MARGIN * size

    def beaten_at(self, point: Floats) -> Mask:
        """The entrants that another beats, beyond doubt, at a point."""
        low, high = self.regrets_at(point)
        return np.asarray(low > high.min())

    def _regrets(self, utilities: Sequence[Quantity]) -> list[LinearForm]:
        cone, given = self.cone, self.given
        # Constants go into the cells of one clique, where they can cancel against the tables.
        anchor = next((utility.tables[:1] for utility in utilities if utility.tables), ())
        unit = cone.expect(Quantity(ONE, tuple(table.map(lambda _: ZERO) for table in anchor)), given, plainly=True)
        forms = [cone.expect(Quantity(ZERO, u.tables), given, plainly=True).add(unit, u.constant) for u in utilities]
        self.payoffs = forms
        if unit.pieces or any(form.pieces for form in forms):
            paid = [end for utility in utilities for end in cone.beliefs.possibility.extremes(utility, given) or ()]
            self.scale = _scale_for(max(paid) - min(paid))
            return [
                cone.expect((-each).shifted(max(paid)).scaled(self.scale), given, plainly=True) for each in utilities
            ]

        columns = sorted({column for form in forms for column in form.entries})
        columns = [
            column for column in columns if column >= len(cone.layout.impossible) or not cone.layout.impossible[column]
        ]
        payoffs = np.empty((len(forms), len(columns)), object)
        for row, form in zip(payoffs, forms):
            row[:] = np.fromiter((form.entries.get(column, ZERO) for column in columns), object, len(columns))
        regrets = payoffs.max(axis=0) - payoffs
        self.scale = _scale_for(regrets.max(initial=ZERO))
        if self.scale != ONE:
            regrets = regrets * np.array(self.scale, object)
        return [LinearForm({column: value for column, value in zip(columns, row) if value}) for row in regrets.tolist()]


def _scale_for(largest: fmpq) -> fmpq:
    return fmpq(10) ** -magnitude(largest) if largest and abs(magnitude(largest)) > 1 else ONE
