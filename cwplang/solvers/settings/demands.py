"""What a setting may be asked to meet: that some formulas are at least 0, or that a decision is best."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from cwplang.graph import build
from cwplang.model.network import Searched
from cwplang.model.nodes import PICKS, TRUE, Numeric, QuantityNode, held_by
from cwplang.model.rational import ONE, ZERO, Floats
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.goal import Found, Goal
from cwplang.search.region import Region
from cwplang.search.threshold import Attempt
from cwplang.solvers.interface import BestOptions
from cwplang.solvers.settings.rollback import Rollback, within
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
        return extremes.local_best(goal, region, fitting(guess, region), budget, is_rough=True)


class Contest:
    """The decisions' expected utilities."""

    def __init__(self, space: Space, searched: Searched) -> None:
        self.space, self._searched = space, searched
        utilities, given = searched[:2]
        self._trees = {at: Rollback(space, each, given) for at, each in enumerate(utilities) if held_by(each) & PICKS}
        self.divisor = within(ONE, given) if self._trees and given is not TRUE else ONE
        """A tree is rolled back without dividing by the condition's probability, and then no formula here is divided."""
        self.expectations = [
            self._trees[at].value if at in self._trees else self._expect(e) for at, e in enumerate(utilities)
        ]
        self._everyone = space.goal(self.expectations, self.divisor)
        first: dict[object, int] = {}
        self.twin = [first.setdefault(each, at) for at, each in enumerate(self.expectations)]
        """For each decision, the first with the same formula."""
        self.distinct = list(first.values())
        self.somewhere = np.empty(0)
        """The setting that `typical` last found."""

    def lead(self, decision: int, rival: int) -> Numeric:
        """Of a decision, on one that is no tree."""
        return self.lead_on(decision, self._searched.utilities[rival])

    def lead_on(self, decision: int, utility: Numeric) -> Numeric:
        if decision in self._trees:
            return self._trees[decision].lead_on(utility)
        return self._expect(build.minus(self._searched.utilities[decision], utility))

    def best_options(self, decision: int, point: Floats, budget: Budget) -> BestOptions | None:
        """None if it is no tree."""
        return self._trees[decision].best_options(point, budget) if decision in self._trees else None

    def as_rival(self, decision: int, point: Floats, budget: Budget) -> QuantityNode:
        """Its utility or, for a tree, that of its best strategy at a point."""
        tree = self._trees.get(decision)
        return build.as_node(tree.best_at(point, budget) if tree else self._searched.utilities[decision])

    def _expect(self, utility: Numeric) -> Numeric:
        return (
            within(utility, self._searched.given) if self._trees else build.expectation(utility, self._searched.given)
        )

    def values(self, point: Floats, budget: Budget) -> Floats:
        return self._everyone.evaluate(point[:, None], budget)[0][:, 0]

    def typical(self, level: float, budget: Budget) -> Floats:
        """The values at some setting of a level. They are minus infinity if no setting gives the condition a chance."""
        always = AtLeastZero(self.space, [build.expectation(ONE, self._searched.given)], self.space.region)
        self.somewhere = always.decide(level, None, budget).point
        return self.values(self.somewhere, budget)


class BeingBest:
    """A rival is compiled, and searched against, only once it has spoilt a point. Most never do."""

    def __init__(
        self, contest: Contest, decision: int, typical: Floats, regions: Regions, also: Sequence[Numeric] = ()
    ) -> None:
        """`also` are further formulas that must be at least 0."""
        self._contest, self._decision, self._typical = contest, decision, typical
        self._others = np.array([each for each in contest.distinct if each != contest.twin[decision]], np.int64)
        self.rivals: dict[QuantityNode, int] = {}
        """The utility of each, and the decision that it is of."""
        self._also, self.demand = list(also), AtLeastZero(contest.space, [], regions, divisor=contest.divisor)

    def attempt(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        return self._against_all(self.demand.attempt, at, guess, budget)

    def decide(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        return self._against_all(self.demand.decide, at, guess, budget)

    def spoilers(self, point: Floats, budget: Budget) -> dict[QuantityNode, int]:
        """A few new rivals that may be ahead of it at a point: the farthest first."""
        values = self._contest.values(point, budget)
        own, others = values[self._decision], self._others[np.argsort(-values[self._others], kind="stable")]
        ahead = others[values[others] >= own - _NEAR_TIE * abs(own)].tolist()
        found = ((self._contest.as_rival(each, point, budget), each) for each in ahead)
        return dict(
            islice((each for each in found if each[0] not in self.rivals), max(_ADDED_AT_ONCE, len(self.rivals) // 2))
        )

    def _add(self, rivals: dict[QuantityNode, int]) -> None:
        self.rivals |= rivals
        leads = [self._contest.lead_on(self._decision, build.as_numeric(each)) for each in self.rivals]
        self.demand.formulas = [*leads, *self._also] or [build.expectation(ZERO)]

    def _against_all(
        self, search: Callable[[float, Floats | None, Budget], Attempt], at: float, guess: Floats | None, budget: Budget
    ) -> Attempt:
        if not self.demand.formulas:
            leaders = sorted(self._others.tolist(), key=self._typical.__getitem__)[-1:]
            self._add({self._contest.as_rival(each, self._contest.somewhere, budget): each for each in leaders})
        while (found := search(at, guess, budget)).is_met and (spoilers := self.spoilers(found.point, budget)):
            self._add(spoilers)
            guess = found.point
        return found
