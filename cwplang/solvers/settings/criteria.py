"""The decisions that each criterion picks, over the settings at a level. One is left out only if that is proved."""

from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Choose
from cwplang.model.rational import Floats, from_float
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.threshold import Attempt
from cwplang.solvers.criteria import chosen_by_each
from cwplang.solvers.interface import Choices, Ends
from cwplang.solvers.settings.demands import AtLeastZero, BeingBest, Contest
from cwplang.solvers.settings.ranges import as_ends
from cwplang.solvers.settings.space import Space, over_settings

_CLEAR = 1e-9
"""A lead of this share of two expectations is no rounding."""


@over_settings
def choices(engine: Engine, model: Model, request: Choose, budget: Budget) -> Choices:
    assert model.searched
    contest = Contest(space := Space.for_level(engine, model, request.level), model.searched)
    least = space.settings.least_level
    result = Choices(least if request.level is None else request.level, least, space.settings.contradictions)
    if space.is_empty(request.level):
        return result
    field = Comparisons(contest, result.level, budget)
    chosen = chosen_by_each(request, field, field, contest.twin)
    ends = field.ends
    return result._replace(
        expectations=[ends[each] for each in contest.twin],
        chosen=chosen,
        worst_regret=from_float(field.least_regret[1]) if "regret" in chosen else None,
        is_proved=field.is_proved,
        regrets_seen=list(map(field.regret_seen, contest.twin)),
    )


class Comparisons:
    """Every point that a search finds is kept, since it often answers the next question without one."""

    def __init__(self, contest: Contest, level: fmpq, budget: Budget) -> None:
        self._contest, self._space, self._level, self._budget = contest, contest.space, float(level), budget
        typical = contest.typical(self._level, budget)
        self._seen: list[Floats] = []
        """The decisions' values at each."""
        self._regrets = np.zeros(len(typical))
        self._see(typical)
        self.is_proved = True

    @cached_property
    def ranges(self) -> dict[int, extremes.Extremes]:
        return {decision: found for decision, (found, _) in self._searched.items()}

    @property
    def ends(self) -> dict[int, Ends]:
        """Each range as it is reported: as reached if its search was settled, and otherwise as proved."""
        return {decision: ends for decision, (_, ends) in self._searched.items()}

    @cached_property
    def _searched(self) -> dict[int, tuple[extremes.Extremes, Ends]]:
        found = {}
        self._budget.control.expect(len(self._contest.distinct))
        for decision, part in self._budget.part(0.6).shared(self._contest.distinct):
            goal = self._space.goal([self._contest.expectations[decision]])
            ends = extremes.extremes(goal, self._space.region(self._level), part)
            found[decision] = ends, as_ends(ends, self._contest.expectations[decision])[ends.is_settled]
            for end in ends:
                self._see(self._contest.values(end.best.point, part))
            self.is_proved &= ends.is_settled
            self._budget.control.advance()
        return found

    def best(self, optimism: fmpq) -> list[int]:
        hope = float(optimism)

        def blend(low: float, high: float) -> float:
            return sum(share * end for share, end in ((1 - hope, low), (hope, high)) if share)

        bar = max(blend(each.proved[0], each.reached[1]) for each in self.ranges.values())
        return [at for at, each in self.ranges.items() if blend(each.reached[0], each.proved[1]) >= bar]

    def overlapping_the_best(self) -> list[int]:
        bar = max(each.proved[0] for each in self.ranges.values())
        return [at for at, each in self.ranges.items() if each.proved[1] >= bar]

    @cached_property
    def admissible(self) -> list[int]:
        found = []
        for decision, part in self._budget.part(0.5).shared(self._contest.distinct):
            demand = BeingBest(self._contest, decision, self._seen[0], self._space.region)
            others = [each for each in self._contest.distinct if each != decision]
            if self._is_seen_ahead(decision, others) or self._may_be(demand.decide(self._level, None, part)):
                found.append(decision)
        return found

    @cached_property
    def maximal(self) -> list[int]:
        def can_match(decision: int, rival: int, budget: Budget) -> bool:
            demand = AtLeastZero(self._space, [self._contest.lead(decision, rival)], self._space.region)
            return self._is_seen_ahead(decision, [rival]) or self._may_be(
                demand.decide(self._level, None, budget.part(0.5))
            )

        rivals = sorted(self.overlapping_the_best(), key=lambda each: -self._seen[0][each])
        return [
            decision
            for decision, part in self._budget.part(0.5).shared(rivals)
            if all(can_match(decision, rival, part) for rival in rivals if rival != decision)
        ]

    @cached_property
    def least_regret(self) -> tuple[list[int], float]:
        """Those whose worst regret may be the least, and that regret."""
        ranges, bar, floors, reached = self.ranges, np.inf, {}, dict[int, float]()
        for decision, part in self._budget.part(0.7).shared(sorted(ranges, key=self.regret_seen)):
            floor, ceiling = self.regret_seen(decision), 0.0
            for rival in sorted(ranges, key=lambda each: -ranges[each].proved[1]):
                if floor > bar:
                    break
                if rival != decision and ranges[rival].proved[1] - ranges[decision].proved[0] > ceiling:
                    goal, region = (
                        self._space.goal([self._contest.lead(rival, decision)]),
                        self._space.region(self._level),
                    )
                    start = extremes.local_best(goal, region, None, part)
                    found = extremes.greatest(goal, region, start, np.inf, part.part(0.5), floor=ceiling)
                    self._see(self._contest.values(found.best.point, part))
                    self.is_proved &= found.is_settled
                    # Where the condition can have probability 0, an unfinished search may have no ceiling.
                    widest = max(float(self.ends[rival][1] - self.ends[decision][0]), found.best.value)
                    floor = max(floor, found.best.value)
                    ceiling = max(ceiling, found.ceiling if found.ceiling < np.inf else widest)
                    if extremes.is_met(found.best, strictly=True):
                        reached[decision] = max(reached.get(decision, 0.0), found.best.value)
            else:
                bar = min(bar, ceiling)
            floors[decision] = floor
        least = [decision for decision, floor in floors.items() if floor <= bar]
        return least, min(reached.get(each, 0.0) for each in least) if self.is_proved else bar

    def regret_seen(self, decision: int) -> float:
        """The most by which it has clearly fallen behind the best, at the points found so far."""
        return float(self._regrets[decision])

    def _see(self, values: Floats) -> None:
        self._seen.append(values)
        if np.isfinite(values).all():
            self._regrets = np.maximum(self._regrets, values.max() - values - _CLEAR * np.abs(values).max())

    def _is_seen_ahead(self, decision: int, rivals: list[int]) -> bool:
        return any((each[decision] - each[rivals] > _CLEAR * abs(each[decision])).all() for each in self._seen)

    def _may_be(self, found: Attempt) -> bool:
        if found.is_met:
            self._see(self._contest.values(found.point, self._budget))
        self.is_proved &= found.is_met or found.is_impossible
        return not found.is_impossible
