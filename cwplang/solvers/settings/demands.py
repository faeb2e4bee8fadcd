"""What a setting may be asked to meet: that some formulas are at least 0, or that a decision is best."""

from collections.abc import Callable, Sequence

import numpy as np

from cwplang.graph import build
from cwplang.model.network import Searched
from cwplang.model.nodes import Numeric
from cwplang.model.rational import ONE, Floats
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.goal import Found, Goal
from cwplang.search.region import Region
from cwplang.search.threshold import Attempt
from cwplang.solvers.settings.space import Space, fitting

Regions = Callable[[float], Region]
"""The region at each value of the number that a threshold varies."""

_NEAR_TIE = 1e-10
_ADDED_AT_ONCE = 2


class AtLeastZero:
    def __init__(
        self,
        space: Space,
        formulas: Sequence[Numeric],
        regions: Regions,
        *,
        strictly: bool = False,
        divisor: Numeric = ONE,
    ) -> None:
        self._space, self.formulas, self._regions = space, list(formulas), regions
        self._strictly, self._divisor = strictly, divisor

    @property
    def goal(self) -> Goal:
        return self._space.goal(self.formulas, self._divisor)

    def attempt(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        found = self._local(at, guess, budget)
        return Attempt(extremes.is_met(found, strictly=self._strictly), found.value, found.point)

    def decide(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        start = self._local(at, guess, budget)
        if extremes.is_met(start, strictly=self._strictly):
            return Attempt(True, start.value, start.point)
        found, _, is_settled = extremes.reaches_zero(
            self.goal, self._regions(at), start, budget, strictly=self._strictly
        )
        return Attempt(extremes.is_met(found, strictly=self._strictly), found.value, found.point, is_settled)

    def _local(self, at: float, guess: Floats | None, budget: Budget) -> Found:
        goal = self.goal
        region = self._regions(at)
        return extremes.local_best(goal, region, fitting(guess, region), budget)


class Contest:
    """The decisions' expected utilities."""

    def __init__(self, space: Space, searched: Searched) -> None:
        self.space, self._searched = space, searched
        self.expectations = [build.expectation(each, searched.given) for each in searched.utilities]
        self._everyone = space.goal(self.expectations)
        first: dict[object, int] = {}
        self.twin = [first.setdefault(each, at) for at, each in enumerate(self.expectations)]
        """For each decision, the first with the same formula."""
        self.distinct = list(first.values())

    def lead(self, decision: int, rival: int) -> Numeric:
        utilities, given, *_ = self._searched
        return build.expectation(build.minus(utilities[decision], utilities[rival]), given)

    def values(self, point: Floats, budget: Budget) -> Floats:
        return self._everyone.evaluate(point[:, None], budget)[0][:, 0]

    def typical(self, level: float, budget: Budget) -> Floats:
        """The values at some setting of a level. They are minus infinity if no setting gives the condition a chance."""
        always = AtLeastZero(self.space, [build.expectation(ONE, self._searched.given)], self.space.region)
        return self.values(always.decide(level, None, budget).point, budget)


class BeingBest:
    """A rival is compiled, and searched against, only once it has spoilt a point. Most never do."""

    def __init__(
        self, contest: Contest, decision: int, typical: Floats, regions: Regions, also: Sequence[Numeric] = ()
    ) -> None:
        """`also` are further formulas that must be at least 0."""
        self._contest, self._decision = contest, decision
        others = [each for each in contest.distinct if each != contest.twin[decision]]
        self.rivals = [max(others, key=typical.__getitem__, default=decision)]
        self._others = np.array(others, np.int64)
        self.demand = AtLeastZero(contest.space, [contest.lead(decision, self.rivals[0]), *also], regions)

    def attempt(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        return self._against_all(self.demand.attempt, at, guess, budget)

    def decide(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        return self._against_all(self.demand.decide, at, guess, budget)

    def spoilers(self, point: Floats, budget: Budget) -> list[int]:
        """The decisions, other than its rivals so far, that may be ahead of it at a point: the farthest first."""
        values = self._contest.values(point, budget)
        own, others = values[self._decision], self._others[np.argsort(-values[self._others], kind="stable")]
        return [
            each for each in others[values[others] >= own - _NEAR_TIE * abs(own)].tolist() if each not in self.rivals
        ]

    def _against_all(
        self, search: Callable[[float, Floats | None, Budget], Attempt], at: float, guess: Floats | None, budget: Budget
    ) -> Attempt:
        while (found := search(at, guess, budget)).is_met and (spoilers := self.spoilers(found.point, budget)):
            added, guess = spoilers[: max(_ADDED_AT_ONCE, len(self.rivals) // 2)], found.point
            self.rivals += added
            self.demand.formulas += [self._contest.lead(self._decision, each) for each in added]
        return found
