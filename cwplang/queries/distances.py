"""Nau's distance for each decision: the least loss at which it is best. Or a mixture that always beats it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.lp.face import Face
from cwplang.lp.problem import Row, Sense
from cwplang.lp.program import Optimum, Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.table import Event, Mask
from cwplang.queries.contest import Contest, terms_of
from cwplang.queries.credal import are_close
from cwplang.queries.engine import Engine, lanes


class Distance(NamedTuple):
    value: fmpq | None
    """None if the decision is best under no distribution."""
    is_exact: bool = True
    mixture: dict[int, fmpq] | None = None
    """Weights on decisions."""


class Distances:
    """Answers by entrant. See `Contest`."""

    def __init__(
        self, engine: Engine, beliefs: Beliefs, utilities: Sequence[Quantity], given: Event, norm: Row | None = None
    ) -> None:
        """`norm` holds another mass at 1 than that of `given`, in the cone that the engine has just made."""
        self._engine = engine
        self.cone = cone = engine.cone(beliefs, terms_of(utilities, given))
        self.contest = Contest(cone, utilities, given)
        self.first_row = cone.height + 1
        self.program = cone.program([norm or cone.given(given), *self.contest.rows()], columns=1)
        self.beaten: Mask = np.zeros(len(self.contest.regrets), bool)
        """The entrants seen to be beaten at some distribution without loss."""

    def closest(self, entrant: int, program: Program | None = None, *, exactly: bool = False) -> Optimum | None:
        """The least loss with this entrant best. None proves nothing: see `of`."""
        program = program or self.program
        program.require(self.first_row + entrant, Sense.EQUAL)
        optimum = (program.solve if exactly else program.attempt)(self.cone.loss, exactly=exactly)
        program.require(self.first_row + entrant, Sense.AT_LEAST)
        return optimum

    def of(self, entrants: Sequence[int]) -> dict[int, Distance]:
        """Any two of these distances that are equal as given are equal exactly."""
        self._engine.control.expect(len(entrants))
        runs = self._engine.control.map(self._run_lane, lanes(entrants))
        found = {entrant: distance for run in runs for entrant, distance in run.items()}

        ordered = sorted((each.value, entrant) for entrant, each in found.items() if each.value)
        pairs = [(a, b) for a, b in zip(ordered, ordered[1:]) if are_close(a[0], b[0])]
        for entrant in sorted({entrant for pair in pairs for _, entrant in pair if not found[entrant].is_exact}):
            optimum = self.closest(entrant, exactly=True)
            found[entrant] = (
                Distance(optimum.value) if optimum else Distance(None, mixture=self._lane().mixture(entrant))
            )
        return found

    def front_runners(self) -> Sequence[int]:
        """Entrants that include all the closest. Where one distribution alone has the least loss, that is few."""
        cone, everyone = self.cone, range(len(self.contest.regrets))
        program = cone.program([cone.given(self.contest.given)])
        if not program.minimum(cone.loss).value:
            return everyone
        least = program.minimum(cone.loss, exactly=True)
        drift = least.vertex and Face(program.problem, least.vertex).drift
        if not isinstance(drift, dict) or any(regret.dot(drift) for regret in self.contest.regrets):
            return everyone
        return [int(entrant) for entrant in (~self.contest.beaten_at(least.floats)).nonzero()[0]]

    def _lane(self) -> "_Lane":
        return _Lane(self)

    def _run_lane(self, entrants: Sequence[int]) -> dict[int, Distance]:
        program, lane, found = self.program.fork(), self._lane(), {}
        for entrant in entrants:
            optimum = self.closest(entrant, program)
            mixture = None if optimum else lane.mixture(entrant)
            if not optimum and not mixture:
                optimum = self.closest(entrant, program, exactly=True)
            if optimum and not optimum.value:
                self.beaten[self.contest.beaten_at(optimum.floats)] = True
            found[entrant] = Distance(optimum.value, optimum.is_exact) if optimum else Distance(None, mixture=mixture)
            self._engine.control.advance()
        return found


class _Lane:
    def __init__(self, distances: Distances) -> None:
        self._distances = distances

    @cached_property
    def _program(self) -> Program:
        """Without the judgments: only the assumptions limit the distributions."""
        program = self._distances.program.fork()
        for bet in self._distances.cone.bets:
            if bet.bound.confidence is not None:
                program.require(bet.row, Sense.OFF)
        return program

    def mixture(self, entrant: int) -> dict[int, fmpq] | None:
        """If the entrant's regret always exceeds the least, the prices of its rivals' rows are a mixture that beats it."""
        contest, first_row = self._distances.contest, self._distances.first_row
        self._program.load([first_row + entrant])
        gap = self._program.minimum(contest.regrets[entrant] - contest.least_regret)
        if not gap.value:
            return None
        weights = {
            contest.first[row - first_row]: price for row, price in sorted(gap.prices.items()) if row >= first_row
        }
        total = sum(weights.values(), ZERO)
        return {decision: weight / total for decision, weight in weights.items()}
