"""The cone that every query's programs share: a distribution, the bets, and a loss for each expert.

    g·π + t >= 0    for each judgment's bet g, with t the loss of whoever made it
    g·π     >= 0    for each fact
    L = Σ weight · t

Nothing here fixes the total mass, so a query normalises as it needs: `P(F) = 1` gives the loss given F.

A pool adds a variable for whose view it is, on which that view's bets are conditional; or, see `averages`, neither.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from flint import fmpq

from cwplang.control import Control
from cwplang.lp.averages import AveragedIntervals, averaged_variable
from cwplang.lp.constraints import Constraints, Row, Sense
from cwplang.lp.cutting import CuttingProgram
from cwplang.lp.form import LinearForm
from cwplang.lp.grids import GridLayout, layout_for
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Side, Term
from cwplang.model.pool import Pool
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Variable

Key = TypeVar("Key")

_EAGER_BETS = 3
"""Up to so many bets for each column go to the solver from the start. A wider program takes more: each round costs it dear."""
_FEW_UNRELATED = 8


class Bet(NamedTuple):
    bound: Bound
    form: LinearForm
    """g"""
    factor: fmpq
    """g over the bound's own X."""
    row: int


def bet_factor(beliefs: Beliefs, bound: Bound) -> fmpq:
    """What scales a bound's X to its bet: 0 if the bound says nothing. A fact is scaled as if its confidence were 1."""
    reach = beliefs.possibility.reach(bound)
    if reach is None or reach[0] >= 0:
        return ZERO
    return (ONE if bound.confidence is None else bound.confidence) / beliefs.stakes.scale(*reach)


class Cone:
    def __init__(self, beliefs: Beliefs, terms: Iterable[Term], control: Control) -> None:
        """`terms` are those whose expectations will be asked for."""
        self.beliefs, terms = beliefs, list(terms)
        averaged: list[tuple[Pool, Variable]] = []
        mixed: list[tuple[Pool, Variable]] = []
        for pool in beliefs.pools:
            if variable := averaged_variable(pool):
                averaged.append((pool, variable))
            else:
                whose = Variable(len(beliefs.variables), "expert", [view.expert for view in pool.views])
                bounds = *beliefs.bounds, *pool.given_each_view(whose)
                beliefs = replace(beliefs, variables=(*beliefs.variables, whose), bounds=bounds)
                mixed.append((pool, whose))
        terms += [variable.chance(0) for _, variable in (*averaged, *mixed)]
        terms += [whose.chance(0).under(Condition("", event)) for pool, whose in mixed for event in pool.tied]
        self.variables = beliefs.variables
        """With one more for each pool that has bets here: whose view it is."""
        self.layout = layout = layout_for(beliefs, terms, mixed)
        self.expect, self.mass = layout.expect, layout.mass
        self.is_coherent = False
        """Set once that has been proved."""
        self.control = control
        self._latest: Program | None = None

        live = [(bound, factor) for bound in beliefs.bounds if (factor := bet_factor(beliefs, bound))]
        judging = (bound.expert for bound, _ in live if bound.confidence is not None)
        speakers = dict.fromkeys([None, *(expert for expert in judging if expert in beliefs.experts)])
        self.loss_columns = {expert: column for column, expert in enumerate(speakers, layout.width)}
        self.width = layout.width + len(speakers)
        """The first column that a query may use for its own ends."""

        self.loss = self.pooled_loss(beliefs.shares)
        common, *own = self.loss_columns.values()
        self.rows = layout.rows + [Row(LinearForm({column: ONE, common: -ONE}), name="shared") for column in own]
        self.rows += [row for pool, whose in mixed for row in self._shares(pool, whose)]
        self._averages = [
            AveragedIntervals(pool, [self.mass(variable.equals(at)) for at in range(len(variable.values))], self.loss)
            for pool, variable in averaged
        ]

        is_lazy = len(live) > self.width * max(_EAGER_BETS, self.width // 40)
        self.bets = []
        for bound, factor in live:
            control.checkpoint()
            form = layout.bet(bound, factor)
            self.bets.append(Bet(bound, form, factor, len(self.rows)))
            if bound.confidence is not None:
                form = LinearForm(form.entries | {self.loss_columns.get(bound.expert, common): ONE}, form.pieces)
            self.rows.append(Row(form, is_lazy=is_lazy))
        # Work is counted in checkpoints, and a sum of unknowns has cliques but no bets.
        for _ in layout.cliques[len(live) :]:
            control.checkpoint()
        self._level_row = len(self.rows)
        self.rows.append(Row(-self.loss, Sense.OFF, name="level"))
        self.height = len(self.rows)
        """The first row that is a query's own."""

    def suits(self, terms: Sequence[Term]) -> bool:
        """Whether it can serve some terms, without carrying many variables that neither they nor the bounds mention."""
        mentioned = len(self.beliefs.bounds) + sum(len(term.variables) for term in terms)
        return self.layout.tree.parents.count(None) <= mentioned + _FEW_UNRELATED and self.layout.covers(terms)

    def has_grids_of(self, beliefs: Beliefs) -> bool:
        """Whether its continuous variables have the same points. Unjudged ones can differ although the bounds don't."""
        return not isinstance(self.layout, GridLayout) or all(
            beliefs.variables[each.id] is each for each in self.layout.grids
        )

    def pooled_loss(self, shares: Mapping[str, fmpq]) -> LinearForm:
        """Every expert's loss covers the bounds outside any expert, so one who adds none here has just that loss."""
        own = {self.loss_columns[expert]: share for expert, share in shares.items() if expert in self.loss_columns}
        return LinearForm(own).add(LinearForm.column(self.loss_columns[None]), ONE - sum(own.values(), ZERO))

    def judgments_priced_at(self, optimum: Optimum) -> list[Bound]:
        return [bet.bound for bet in self.bets if bet.row in optimum.prices and bet.bound.confidence is not None]

    def given(self, event: Event) -> Row:
        return Row(self.mass(event), Sense.EQUAL, ONE, name="given")

    def program(self, rows: Sequence[Row], columns: int = 0) -> Program:
        """The cone with a query's own rows, and so many columns of its own."""
        allowed, lazy = np.ones(self.width + columns, bool), np.zeros(self.width + columns, bool)
        allowed[: len(self.layout.impossible)] = ~self.layout.impossible
        for clique in self.layout.cliques:
            lazy[clique.start : clique.stop] = clique.is_wide
        constraints = Constraints([*self.rows, *rows], allowed, lazy, self.layout.width)
        if self._averages:
            self._latest = CuttingProgram(constraints, self.control, self._latest, self._broken_by)
        else:
            self._latest = Program(constraints, self.control, self._latest)
        if isinstance(self.layout, GridLayout):
            self._latest.inspect = self.layout.inspect
        return self._latest

    def cap(self, program: Program, level: fmpq) -> None:
        """Keeps only the distributions whose loss is at most `level`."""
        program.allow(self.loss_columns.values(), bool(level))
        program.require(self._level_row, Sense.AT_LEAST if level else Sense.OFF, -level)

    def always_zero(self, forms: Mapping[Key, LinearForm]) -> list[Key]:
        """Of many forms that can't be negative, those that are 0 in every distribution without loss.

        With the mass left free, one point makes each of the others at least 1.
        """
        columns = [LinearForm.column(self.width + position) for position in range(len(forms))]
        rows = [Row(form - column) for form, column in zip(forms.values(), columns)]
        program = self.program([*rows, *(Row(-column, target=-ONE) for column in columns)], len(columns))
        self.cap(program, ZERO)
        best = program.minimum(-LinearForm.total(columns), exactly=True)
        return [key for key, column in zip(forms, columns) if not best.of(column)]

    def join_sharp_bounds(self, program: Program) -> None:
        """For a program capped at level 0, makes one equation of the two rows of each sharp judgment.

        As two, they leave the solver to find out which one is to bear the price, with a pivot for each that it gets wrong.
        """
        lowers, uppers = self._sharp_rows
        program.require(lowers, Sense.EQUAL)
        program.require(uppers, Sense.OFF)

    @cached_property
    def _sharp_rows(self) -> tuple[list[int], list[int]]:
        pairs = [
            (one.row, other.row)
            for one, other in pairwise(self.bets)
            if one.bound.term is other.bound.term
            and (one.bound.side, other.bound.side) == (Side.LOWER, Side.UPPER)
            and one.bound.number == other.bound.number
        ]
        return [lower for lower, _ in pairs], [upper for _, upper in pairs]

    def _shares(self, pool: Pool, whose: Variable) -> Iterator[Row]:
        """Each view has its share of the whole mass, and of each tied condition's. The last view has what is left."""
        for event in ALWAYS, *pool.tied:
            for position, view in enumerate(pool.views[:-1]):
                own = self.mass(event & whose.equals(position))
                yield Row(own.add(self.mass(event), -view.share), Sense.EQUAL, name="share")

    def _broken_by(self, optimum: Optimum) -> list[Row]:
        return [row for pool in self._averages for row in pool.broken_by(optimum)]
