"""Each entrant's lowest and highest expectation, and the criteria that need no more than those. See `Contest`."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.batches import MOST_UNSAMPLED, batches, require_affordable
from cwplang.engine.credal import CredalSet
from cwplang.lp.form import LinearForm
from cwplang.lp.relaxation import ENTRIES_PER_UNIT
from cwplang.lp.tolerances import are_close
from cwplang.model.rational import ONE, ZERO, Floats

_CELLS_KEPT = 2_000_000


class Extremes(NamedTuple):
    """The distributions under which an entrant does worst and best."""

    worst: Floats
    best: Floats


class Ranges:
    """The ends are worked out exactly where a tie could turn on them."""

    def __init__(self, credal: CredalSet, payoffs: Sequence[LinearForm], control: Control) -> None:
        self._credal, self._payoffs = credal, payoffs
        self._exact: set[int] = set()
        width = credal.cone.width
        every = len(payoffs) * 2 * width // _CELLS_KEPT + 1
        self.ends: dict[int, tuple[fmpq, fmpq]] = dict.fromkeys(range(len(payoffs)), (ZERO, ZERO))
        self.extremes: dict[int, Extremes] = {}
        """For as many entrants as there is room for."""
        if len(payoffs) * (entries := sum(len(each.entries) for each in payoffs)) > MOST_UNSAMPLED:
            self._require_affordable(entries, control)
        control.expect(len(payoffs))

        def solve(entrants: Sequence[int]) -> None:
            own = credal.fork()
            # All the lowest and then all the highest: a decision's own two lie as far apart as any.
            for entrant, low in [(entrant, own.lowest(payoffs[entrant])) for entrant in entrants]:
                high = own.lowest(-payoffs[entrant])
                self.ends[entrant] = min(low.value, -high.value), max(low.value, -high.value)
                if entrant % every == 0:
                    self.extremes[entrant] = Extremes(low.floats, high.floats)
                control.advance()

        control.map(solve, batches(range(len(payoffs)), payoffs, width))

    def best(self, optimism: fmpq) -> list[int]:
        def score(entrant: int) -> fmpq:
            return optimism * self.ends[entrant][1] + (ONE - optimism) * self.ends[entrant][0]

        # The ends can cancel, so nearness is judged on their scale.
        leader = max(self.ends, key=score)
        shifts = {k: 2 * sum(map(abs, (*ends, *self.ends[leader])), ZERO) for k, ends in self.ends.items()}
        near = [k for k, shift in shifts.items() if are_close(score(k) + shift, score(leader) + shift)]
        if len(near) > 1:
            self._refine(near)
        top = max(map(score, near))
        return [entrant for entrant in near if score(entrant) == top]

    def overlapping_the_best(self) -> list[int]:
        leader = self.best(ZERO)[0]
        if near := [k for k, (_, upper) in self.ends.items() if k != leader and are_close(upper, self.ends[leader][0])]:
            self._refine([leader, *near])
        return [entrant for entrant, (_, upper) in self.ends.items() if upper >= self.ends[leader][0]]

    def _require_affordable(self, entries: int, control: Control) -> None:
        """An entrant takes a program for each end, and a look at all the payoffs' entries."""
        program = self._credal.program()

        def work_on(entrant: int) -> int:
            return 2 * program.warm_up(self._payoffs[entrant]) + entries // ENTRIES_PER_UNIT

        require_affordable(range(len(self._payoffs)), work_on, control)

    def _refine(self, entrants: Sequence[int]) -> None:
        for entrant in sorted(set(entrants) - self._exact):
            low, high = (self._credal.lowest(self._payoffs[entrant] * sign, exactly=True) for sign in (ONE, -ONE))
            self.ends[entrant] = low.value, -high.value
            self._exact.add(entrant)
