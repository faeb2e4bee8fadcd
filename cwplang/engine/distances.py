"""Nau's distance for each decision: the least loss at which it is best. Or a mixture that always beats it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.engine.batches import MOST_UNSAMPLED, batch_count, batches, require_affordable
from cwplang.engine.contest import Contest, terms_of
from cwplang.engine.groups import Engine
from cwplang.engine.rivals import Rivals
from cwplang.lp.constraints import Sense, Unverified
from cwplang.lp.face import Face
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.model import Decision
from cwplang.model.rational import ZERO, Floats
from cwplang.model.table import Event, Mask

_COLUMNS_PER_TIE = 8
"""With so many columns for each decision, there is room for them all to tie."""
_MANY = 4000
"""With more entrants, there is no time for an exact finish of each, or for a look at all of them after each."""
_FEWEST_SCREENED = 48
_MOST_CREDIT = 5
"""So many failures in a row end the search for entrants at distance 0."""


class Distance(NamedTuple):
    value: fmpq | None
    """None if the decision is best under no distribution."""
    is_exact: bool = True
    mixture: dict[int, fmpq] | None = None
    """Weights on decisions."""


class Distances:
    """Answers by entrant. See `Contest`."""

    def __init__(
        self,
        engine: Engine,
        beliefs: Beliefs,
        decisions: Sequence[Decision],
        given: Event,
        *,
        also: Sequence[Term] = (),
        unit: Event | None = None,
        row_each: bool = False,
    ) -> None:
        """`also` are further terms that the cone must serve. `unit` is the event whose mass is 1, if not `given`.

        With `row_each`, entrant k has the row `first_row + k`, even if it is one of many strategies.
        """
        self._engine, utilities = engine, [decision.utility for decision in decisions]
        self.cone = cone = engine.cone(beliefs, [*terms_of(utilities, given), *also])
        self.contest = Contest(cone, utilities, given)
        self._rivals = Rivals(self.contest, () if row_each else decisions)
        self.first_row = cone.height + 1
        self.program = cone.program([cone.given(unit or given), *self._rivals.rows], self._rivals.columns)
        self.beaten: Mask = np.zeros(len(self.contest.regrets), bool)
        """The entrants seen to be beaten at some distribution without loss."""

    @contextmanager
    def with_best(self, program: Program, *entrants: int) -> Iterator[None]:
        rows = [self.first_row + row for entrant in entrants for row in self._rivals.tight[entrant]]
        program.require(rows, Sense.EQUAL)
        yield
        program.require(rows, Sense.AT_LEAST)

    def closest(self, entrant: int, program: Program | None = None) -> Optimum | None:
        """The exact least loss with this entrant best, if it ever is."""
        program = program or self.program
        with self.with_best(program, entrant):
            return program.solve(self.cone.loss, exactly=True)

    def of(self, entrants: Sequence[int]) -> dict[int, Distance]:
        """Any two of these distances that are equal as given are equal exactly."""
        self._require_affordable(entrants)
        found = dict.fromkeys(self._some_at_zero(entrants), Distance(ZERO))
        found |= self._in_batches([entrant for entrant in entrants if entrant not in found], exactly=False)
        ordered = sorted((each.value, entrant) for entrant, each in found.items() if each.value)
        pairs = [(a, b) for a, b in zip(ordered, ordered[1:]) if are_close(a[0], b[0])]
        doubtful = sorted({entrant for pair in pairs for _, entrant in pair if not found[entrant].is_exact})
        return found | self._in_batches(doubtful, exactly=True) if doubtful else found

    def front_runners(self) -> Sequence[int]:
        """Entrants that include all the closest. Where one distribution alone has the least loss, that is few."""
        cone, everyone = self.cone, range(len(self.contest.regrets))
        program = cone.program([cone.given(self.contest.given)])
        if not program.minimum(cone.loss).value:
            return everyone
        least = program.minimum(cone.loss, exactly=True)
        drift = Face(program.constraints, least.vertex).drift if least.vertex else None
        if drift is None or any(regret.dot(drift) for regret in self.contest.regrets):
            return everyone
        return [int(entrant) for entrant in (~self.contest.beaten_at(least.floats)).nonzero()[0]]

    def _in_batches(self, entrants: Sequence[int], *, exactly: bool) -> dict[int, Distance]:
        control = self._engine.control

        def run(batch: Sequence[int]) -> dict[int, Distance]:
            program, unjudged, found = self.program.fork(), cache(self._unjudged), {}
            program.needs_prices = False
            if len(entrants) > _MANY:
                program.always_exact = 0
            if not exactly and self._can_all_tie(batch):
                program.foresee_units()
                # Where they all tie, each is a few pivots from being best.
                with self.with_best(program, *batch):
                    program.warm_up(self.cone.loss)
            for entrant in batch:
                found[entrant] = self._distance(entrant, program, unjudged, exactly)
                control.advance()
            return found

        control.expect(len(entrants))
        found = control.map(run, batches(entrants, self.contest.regrets, self.cone.width))
        return dict(sorted(item for batch in found for item in batch.items()))

    def _can_all_tie(self, entrants: Sequence[int]) -> bool:
        return 1 < len(entrants) <= self.cone.width // _COLUMNS_PER_TIE

    def _require_affordable(self, entrants: Sequence[int]) -> None:
        size = len(entrants) * self.program.constraints.matrix.entries
        if size <= MOST_UNSAMPLED or self._can_all_tie(entrants[:: batch_count(len(entrants))]):
            return
        program = self.program.fork()

        def work_on(entrant: int) -> int:
            with self.with_best(program, entrant):
                return program.warm_up(self.cone.loss)

        require_affordable(entrants, work_on, self._engine.control)

    def _some_at_zero(self, entrants: Sequence[int]) -> list[int]:
        """Where the rows fold, finding that an entrant is best without loss takes half as long as finding its distance."""
        control, count = self._engine.control, batch_count(len(entrants))
        if not _FEWEST_SCREENED <= len(entrants) <= _MANY or self._can_all_tie(entrants[::count]):
            return []
        lossless = self.program.fork()
        self.cone.cap(lossless, ZERO)

        def screen(part: Sequence[int]) -> list[int]:
            """Always the one that has done best so far, until more fail than succeed."""
            program, waiting, found, credit = lossless.fork(), list(part), [], _MOST_CREDIT
            regrets = np.zeros(len(self.beaten))
            while waiting and credit:
                with self.with_best(program, entrant := waiting.pop(int(regrets[waiting].argmin()))):
                    point = program.inner_point(self.contest.regrets[entrant])
                credit = credit - 1 if point is None else min(credit + 1, _MOST_CREDIT)
                if point is not None:
                    low, high = self.contest.regrets_at(point)
                    regrets += low
                    self.beaten[low > high.min()] = True
                    found.append(entrant)
                    control.advance()
            return found

        control.expect(len(entrants))
        parts = [entrants[first::count] for first in range(count)] if lossless.folds else []
        return [entrant for found in control.map(screen, parts) for entrant in found]

    def _distance(self, entrant: int, program: Program, unjudged: Callable[[], Program], exactly: bool) -> Distance:
        with self.with_best(program, entrant):
            optimum = program.attempt(self.cone.loss, exactly=exactly)
        # A mixture is a quicker proof that there is no optimum than the exact finish would be, and it is wanted anyway.
        if not optimum and (mixture := self._mixture(entrant, unjudged())):
            return Distance(None, mixture=mixture)
        optimum = optimum or self.closest(entrant, program)
        if not optimum:
            raise Unverified("a decision is neither best anywhere nor beaten everywhere")
        if not optimum.value:
            self._learn(entrant, optimum.floats)
        return Distance(optimum.value, optimum.is_exact)

    def _learn(self, entrant: int, lossless: Floats) -> None:
        """From where an entrant is best. Among very many only some count, or the work would be their square."""
        if entrant % (len(self.beaten) // _MANY + 1) == 0 and not self.beaten.all():
            self.beaten[self.contest.beaten_at(lossless)] = True

    def _unjudged(self) -> Program:
        """Without the judgments: only the assumptions limit the distributions."""
        program = self.program.fork()
        program.require([bet.row for bet in self.cone.bets if bet.bound.confidence is not None], Sense.OFF)
        return program

    def _mixture(self, entrant: int, unjudged: Program) -> dict[int, fmpq] | None:
        """If the entrant's regret always exceeds the least, the prices of its rivals' rows are a mixture that beats it."""
        unjudged.load([self.first_row + row for row in self._rivals.tight[entrant]])
        gap = unjudged.minimum(self.contest.regrets[entrant] - self.contest.least_regret)
        prices = {row - self.first_row: price for row, price in gap.prices.items() if row >= self.first_row}
        return self._rivals.mixture(prices) if gap.value else None
