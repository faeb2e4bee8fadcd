"""The incoherence of two experts who judge only quantiles of one variable. It needs no program.

Their bounds can all hold unless a lower one exceeds an upper one at the same or a later cut. Each such crossing asks for
so much loss from the two who made it, which leaves a problem in two numbers.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.lp.cone import bet_factor
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Side
from cwplang.model.cumulative import Cumulative
from cwplang.model.rational import ZERO


class _Limit(NamedTuple):
    """On the probability below some cut."""

    probability: fmpq
    give: fmpq
    """How far it moves for each unit of its expert's loss."""


_Placed = list[tuple[int, int]]
"""Cuts, each with the number of a limit there."""
_Crossings = frozenset[tuple[int, int]]
"""The numbers of a lower limit and of an upper one that is no earlier."""


class CrossedQuantiles:
    """A panel's items repeat the same probabilities, so few patterns of crossings arise, and each is solved once."""

    def __init__(self, groups: Iterable[tuple[Beliefs, Cumulative]], experts: Sequence[str]) -> None:
        self._limits: list[_Limit] = []
        self._numbers: dict[str, int] = {}
        self._solved: dict[tuple[_Crossings, ...], fmpq] = {}
        self._groups = [self._by_expert(*each, experts) for each in groups]

    def incoherence(self, one: str, other: str) -> fmpq:
        """The worst, over the groups, with the two at equal weights."""
        patterns = set()
        for group in self._groups:
            (lowers, uppers, own), (their_lowers, their_uppers, theirs) = group[one], group[other]
            patterns.add((own, theirs, _crossings(lowers, their_uppers), _crossings(their_lowers, uppers)))
        for pattern in patterns:
            if pattern not in self._solved:
                self._solved[pattern] = self._least_loss(*pattern)
        return max(map(self._solved.__getitem__, patterns), default=ZERO)

    def _by_expert(
        self, group: Beliefs, cumulative: Cumulative, experts: Sequence[str]
    ) -> dict[str, tuple[_Placed, _Placed, _Crossings]]:
        """Each one's lower and upper limits, with the shared ones, and how those cross."""
        placed = {(expert, side): _Placed() for expert in experts for side in Side}
        for bound, cut, side, probability, unit in cumulative.thresholds:
            if factor := bet_factor(group, bound):
                limit = _Limit(probability, ZERO if bound.confidence is None else 1 / (factor * abs(unit)))
                if (number := self._numbers.setdefault(str(limit), len(self._limits))) == len(self._limits):
                    self._limits.append(limit)
                for expert in experts if bound.expert is None else [bound.expert]:
                    placed[expert, side].append((cut, number))
        sides = {expert: (placed[expert, Side.LOWER], placed[expert, Side.UPPER]) for expert in experts}
        return {expert: (*each, _crossings(*each)) for expert, each in sides.items()}

    def _least_loss(self, own: _Crossings, theirs: _Crossings, above: _Crossings, below: _Crossings) -> fmpq:
        """`above` has the first expert's lower limits against the second's upper ones, and `below` the reverse."""

        def gaps(crossings: _Crossings) -> list[tuple[fmpq, fmpq, fmpq]]:
            pairs = ((self._limits[lower], self._limits[upper]) for lower, upper in crossings)
            return [(a.give, b.give, a.probability - b.probability) for a, b in pairs if a.probability > b.probability]

        rows = [(a + b, ZERO, gap) for a, b, gap in gaps(own)] + [(ZERO, a + b, gap) for a, b, gap in gaps(theirs)]
        return _least_sum([*rows, *gaps(above), *((b, a, gap) for a, b, gap in gaps(below))]) / 2


def _crossings(lowers: _Placed, uppers: _Placed) -> _Crossings:
    return frozenset([(lower, upper) for cut, lower in lowers for later, upper in uppers if cut <= later])


def _least_sum(rows: Sequence[tuple[fmpq, fmpq, fmpq]]) -> fmpq:
    """The least s + t, with neither negative, such that a s + b t >= gap in each row `(a, b, gap)`."""
    s = max((gap / a for a, b, gap in rows if not b), default=ZERO)
    lines = [(ZERO, ZERO), *((gap / b, -a / b) for a, b, gap in rows if b)]
    while True:
        # The least t is the highest of the lines. It pays to raise s for as long as that falls faster than s rises.
        t, slope = max((start + slope * s, slope) for start, slope in lines)
        if slope >= -1:
            return s + t
        s += min((t - start - other * s) / (other - slope) for start, other in lines if other > slope)
