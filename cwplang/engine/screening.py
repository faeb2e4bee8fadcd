"""A ceiling on what each strategy can gain from a test, by arithmetic, so that few of them need a program.

It keeps only the intervals on each state's probability, and on each result's probability given the state. Leaving the other
judgments out can only raise it. Within intervals, an expectation is greatest when the spare mass goes to the best values.
"""

from collections.abc import Sequence
from math import prod

import numpy as np
from flint import fmpq

from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.cone import Cone
from cwplang.model.bound import Side, Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import Floats, approximate
from cwplang.model.table import ALWAYS, Event

_FEWEST_STRATEGIES = 30
_MOST_RESULTS = 32
"""Each takes an axis of an array."""
_MOST_CELLS = 20_000_000
"""Strategies times states."""
_CELLS_AT_ONCE = 200_000


class Screen:
    """A strategy is an option for each result. Its gain is its expected utility less that of the best uninformed decision."""

    @staticmethod
    def of(
        cone: Cone, results: Sequence[Event], menu: Sequence[Sequence[Quantity]], uninformed: Sequence[Quantity]
    ) -> "Screen | None":
        """For level 0. None unless the results are values of one variable, and all the utilities depend on one other."""
        utilities = [*uninformed, *(option for options in menu for option in options)]
        scopes = {table.scope for utility in utilities for table in utility.tables}
        seen = {result.scope for result in results}
        if len(scopes) != 1 or len(seen) != 1 or scopes == seen or any(result.cell is None for result in results):
            return None
        (state, *others), (test, *more), count = scopes.pop(), seen.pop(), prod(map(len, menu))
        if others or more or len(results) > _MOST_RESULTS:
            return None
        if not _FEWEST_STRATEGIES <= count <= _MOST_CELLS // cone.beliefs.size_of(state):
            return None
        chances, likelihoods = _intervals(cone, state, test)

        def by_state(quantities: Sequence[Quantity]) -> Floats:
            tables = (quantity.joined() for quantity in quantities)
            return np.array([np.broadcast_to(approximate(each.values)[each.codes], len(chances[0])) for each in tables])

        cells = np.array([result.cell for result in results])
        return Screen(chances, likelihoods[..., cells], list(map(by_state, menu)), by_state(uninformed))

    def __init__(self, chances: Floats, likelihoods: Floats, menu: Sequence[Floats], uninformed: Floats) -> None:
        """The intervals have their lower ends first, and then their upper ones. Utilities have a column for each state."""
        self._chances, self._uninformed = chances, uninformed
        self._ceilings = np.full([len(options) for options in menu], np.inf)
        self._margin = tolerances.MARGIN * np.max([np.abs(each).max() for each in (*menu, uninformed)])
        self._informed = np.empty((self._ceilings.size, uninformed.shape[1]))
        """The most that each strategy can be expected to bring in each state."""
        for batch in self._batches(np.arange(self._ceilings.size)):
            picks = np.unravel_index(batch, self._ceilings.shape)
            utilities = np.stack([options[pick] for options, pick in zip(menu, picks)], axis=-1)
            self._informed[batch] = _greatest(utilities, likelihoods)

    def ceiling(self, picks: Sequence[int]) -> float:
        """On the gain of every strategy that begins with these options."""
        return float(self._ceilings[tuple(picks)].max())

    def rules_out(self, picks: Sequence[int], gain: fmpq) -> bool:
        """Whether no strategy that begins with these options can beat a gain."""
        return bool(self.ceiling(picks) <= approximate([gain])[0])

    def tighten(self, weights: Sequence[fmpq], gain: fmpq) -> None:
        """Lowers the ceilings that are above a gain. The best uninformed decision is as good as any mixture of them."""
        shares, ceilings = np.maximum(approximate(weights), 0), self._ceilings.reshape(-1)
        if shares.sum() > 0:
            mixture = shares / shares.sum() @ self._uninformed
            for batch in self._batches((ceilings > approximate([gain])).nonzero()[0]):
                found = _greatest(self._informed[batch] - mixture, self._chances) + self._margin
                ceilings[batch] = np.fmin(ceilings[batch], found)

    def _batches(self, strategies: Indices) -> list[Indices]:
        return np.array_split(strategies, len(strategies) * self._informed.shape[1] // _CELLS_AT_ONCE + 1)


def _intervals(cone: Cone, state: int, test: int) -> tuple[Floats, Floats]:
    """The stated ends of each state's probability, and of each result's given each state."""
    states, results = map(cone.beliefs.size_of, (state, test))
    chances, likelihoods = np.zeros((2, states)), np.zeros((2, states, results))
    chances[1] = likelihoods[1] = 1
    for bound in (bet.bound for bet in cone.bets):
        if not (form := cone.beliefs.possibility.normal_form(Term(bound.term.quantity))) or not form.cell:
            continue
        (variable, position), given = form.cell, bound.given.essence
        if variable == state and bound.given is ALWAYS:
            ends = chances[:, position]
        elif variable == test and given.scope == (state,) and given.only_cell is not None:
            ends = likelihoods[:, given.only_cell, position]
        else:
            continue
        side, tighter = (0, np.fmax) if form.side(bound) is Side.LOWER else (1, np.fmin)
        ends[side] = tighter(ends[side], approximate([form.number(bound)])[0])
    return chances, likelihoods


def _greatest(values: Floats, ends: Floats) -> Floats:
    """The greatest expectation along the last axis, with each probability between its lower and its upper end."""
    lower, upper = ends
    order = np.argsort(-values)
    room = np.take_along_axis(np.broadcast_to(upper - lower, values.shape), order, -1)
    added = np.clip(1 - lower.sum(axis=-1, keepdims=True) - room.cumsum(axis=-1) + room, 0, room)
    return np.asarray((lower * values + added * np.take_along_axis(values, order, -1)).sum(axis=-1))
