"""The criteria that compare decisions with one another, without a program for each pair.

Every optimum is a distribution of the set, and is kept. One at which j does as well as k shows that k is not always
better; one at which j is best makes it admissible; and each gives a floor under every decision's worst regret.
"""

from copy import copy
from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.control import Control
from cwplang.engine.contest import Contest
from cwplang.engine.credal import CredalSet
from cwplang.engine.ranges import Ranges
from cwplang.engine.rivals import Rivals
from cwplang.lp import tolerances
from cwplang.lp.clique import Indices
from cwplang.lp.constraints import Sense
from cwplang.lp.tolerances import are_close
from cwplang.model.rational import ZERO, Floats

_CELLS_KEPT = 500_000
_FEWEST_SHARED = 50


class Comparisons:
    """Answers by entrant. See `Contest`."""

    def __init__(self, credal: CredalSet, contest: Contest, ranges: Ranges | None, control: Control) -> None:
        self._credal, self._contest, self._ranges, self._control = credal, contest, ranges, control
        count = len(contest.regrets)
        room = min(max(_CELLS_KEPT // count, 32), 512)
        # Each entrant's regret at each point lies between these. New points take the places of the oldest.
        self._low, self._high = np.zeros((2, count, room))
        self._seen = 0
        self._is_sole_best = np.zeros(count, bool)
        self._regret_floor = np.zeros(count)
        self._extremes = ranges.extremes if ranges else {}
        for _, extremes in sorted(self._extremes.items()):
            self._learn(extremes.best)
        if not ranges:
            self._learn(credal.lowest(contest.regrets[0]).floats)

    @cached_property
    def maximal(self) -> list[int]:
        """Whatever is always beaten is always beaten by a maximal entrant, so the promising ones go first."""
        kept = slice(0, self._seen)
        low, high = self._low[:, kept].mean(axis=1), self._high[:, kept].mean(axis=1)
        order = sorted(self._ranges.overlapping_the_best() if self._ranges else range(len(low)), key=low.__getitem__)
        self._control.expect(len(order))

        def sift(batch: tuple["Comparisons", list[int]]) -> list[int]:
            (own, entrants), is_out = batch, np.ones(len(low), bool)
            is_out[order] = False
            for entrant in entrants:
                rivals = ~is_out & ~(low >= high[entrant])
                rivals[entrant] = False
                is_out[entrant] = not own._is_sole_best[entrant] and own._is_always_beaten(entrant, rivals.nonzero()[0])
                self._control.advance()
            return [entrant for entrant in entrants if not is_out[entrant]]

        batches = [(self, order)] if len(order) < _FEWEST_SHARED else [(self, order[::2]), (self._fork(), order[1::2])]
        return sorted(entrant for found in self._control.map(sift, batches) for entrant in found)

    @cached_property
    def admissible(self) -> list[int]:
        """An entrant is best somewhere if its regret can be brought down to the least of the others'."""
        contest, candidates = self._contest, self.maximal
        if len(candidates) == 1:
            return candidates
        rows, first_row = Rivals(contest).rows, self._credal.first_row
        program = self._credal.program([rows[entrant] for entrant in candidates], columns=1)
        found = []
        self._control.expect(len(candidates))
        for at, entrant in enumerate(candidates):
            self._control.advance()
            if not self._is_sole_best[entrant]:
                program.require(first_row + at, Sense.OFF)
                program.load([first_row + (0 if at else 1)])
                gap = program.minimum(contest.regrets[entrant] - contest.least_regret, exactly=self._credal.is_thin)
                program.require(first_row + at, Sense.AT_LEAST)
                self._learn(gap.floats)
                if gap.value > 0:
                    continue
            found.append(entrant)
        return found

    @cached_property
    def least_regret(self) -> tuple[list[int], fmpq]:
        """The entrants whose worst shortfall from another is least, and that shortfall."""
        rivals, waiting = self.admissible, set(self.maximal)
        worst: dict[int, dict[int, fmpq]] = {}
        ceiling = np.inf
        while waiting:
            entrant = min(waiting, key=lambda each: (self._regret_floor[each], each))
            if self._regret_floor[entrant] > ceiling:
                break
            waiting.remove(entrant)
            shortfalls = {}
            for rival in sorted(rivals, key=lambda each: (self._low[each] - self._high[entrant]).min()):
                shortfalls[rival] = ZERO if rival == entrant else self._shortfall(entrant, rival, exactly=False)
                if self._regret_floor[entrant] > ceiling:
                    break
            else:
                worst[entrant] = shortfalls
                ceiling = min(ceiling, float(max(shortfalls.values())) * (1 + tolerances.MARGIN))

        regrets = {entrant: max(shortfalls.values()) for entrant, shortfalls in worst.items()}
        finalists = sorted(entrant for entrant, regret in regrets.items() if are_close(regret, min(regrets.values())))
        for entrant in finalists if len(finalists) > 1 else ():
            near = [rival for rival, value in worst[entrant].items() if are_close(value, regrets[entrant])]
            regrets[entrant] = max(self._shortfall(entrant, rival, exactly=True) for rival in near)
        least = min(regrets[entrant] for entrant in finalists)
        return [entrant for entrant in finalists if regrets[entrant] == least], least / self._contest.scale

    @property
    def regrets_seen(self) -> Floats:
        """Each entrant's greatest shortfall at the points so far, times the contest's scale."""
        return self._regret_floor

    def _fork(self) -> "Comparisons":
        """A copy that learns apart from this one, in another thread."""
        twin = copy(self)
        twin._credal, twin._is_sole_best = self._credal.fork(), self._is_sole_best.copy()
        twin._low, twin._high = self._low.copy(), self._high.copy()
        return twin

    def _is_always_beaten(self, entrant: int, rivals: Indices) -> bool:
        """Tries the rivals that no known point rules out, first the one whose lead is safest."""
        regrets, extremes, leads = self._contest.regrets, self._extremes, np.full(len(rivals), np.inf)

        def narrow(points: slice) -> tuple[Indices, Floats]:
            least = np.fmin(
                leads, (self._high[entrant, points] - self._low[rivals, points]).min(axis=1, initial=np.inf)
            )
            return rivals[least > 0], least[least > 0]

        def narrow_at(point: Floats) -> tuple[Indices, Floats]:
            place = self._learn(point)
            return narrow(slice(place, place + 1))

        if entrant in extremes:
            rivals, leads = narrow_at(extremes[entrant].best)
        for start, stop in (0, 16), (16, self._seen):
            rivals, leads = narrow(slice(start, min(stop, self._seen)))
        tried = set()
        while len(rivals):
            safest = leads.argmax()
            rival = int(rivals[safest])
            if rival in extremes and rival not in tried:
                tried.add(rival)
                rivals, leads = narrow_at(extremes[rival].worst)
                continue
            lead = self._credal.lowest(regrets[entrant] - regrets[rival])
            if lead.value > 0:
                return True
            leads[safest] = 0
            rivals, leads = narrow_at(lead.floats)
        return False

    def _shortfall(self, entrant: int, rival: int, *, exactly: bool) -> fmpq:
        optimum = self._credal.lowest(self._contest.regrets[rival] - self._contest.regrets[entrant], exactly=exactly)
        self._learn(optimum.floats)
        return -optimum.value

    def _learn(self, point: Floats) -> int:
        """Gives the point's place."""
        low, high = self._contest.regrets_at(point)
        place: int = self._seen % self._low.shape[1]
        self._low[:, place], self._high[:, place] = low, high
        self._seen += 1
        best = high.argmin()
        if np.count_nonzero(~(low > high[best])) == 1:
            self._is_sole_best[best] = True
        self._regret_floor = np.fmax(self._regret_floor, low - high[best])
        return place
