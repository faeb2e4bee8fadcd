"""Each decision's distance: the least level with a setting under which it is best."""

from collections.abc import Iterable, Sequence

import numpy as np
from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.rational import from_float
from cwplang.model.table import ALWAYS
from cwplang.network.settings import Grounding
from cwplang.search.budget import Budget
from cwplang.search.threshold import Threshold, threshold
from cwplang.solvers.interface import Standing, Standings
from cwplang.solvers.settings.demands import BeingBest, Contest
from cwplang.solvers.settings.space import Space, impossible_condition, over_settings
from cwplang.solvers.ties import with_ties_broken

PRECISION = 1e-5
_PRECISION_OF_JUDGED = 1e-4
_FARTHEST = 1e6
_SAME = 1e-7
"""Two distances that differ by this share may be one, found twice."""


class Distances:
    def __init__(self, engine: Engine, model: Model, grounding: Grounding, budget: Budget) -> None:
        assert model.searched
        self.space, self._control = Space(engine, model, grounding), engine.control
        self.contest = Contest(self.space, model.searched)
        self._precision = _PRECISION_OF_JUDGED if model.searched.rises else PRECISION
        # The loss given a condition can pass 1 only if the facts keep that condition from being sure.
        self._most = _FARTHEST if model.searched.loss_given is not ALWAYS and model.beliefs.facts.bounds else 1.0
        self.least = float(self.space.settings.least_level)
        self._typical = self.contest.typical(self.least, budget)
        if np.isinf(self._typical).all():
            raise impossible_condition()

    def of(self, decision: int, budget: Budget, up_to: float | None = None) -> tuple[Threshold, BeingBest]:
        demand = BeingBest(self.contest, decision, self._typical, self.space.region)
        return threshold(demand, self.least, self._most if up_to is None else up_to, self._precision, budget), demand

    def of_each(self, decisions: Iterable[int], budget: Budget) -> dict[int, Threshold]:
        """The likeliest first, so that those have the most of the budget."""
        twins = {each: self.contest.twin[each] for each in decisions}
        order, found = sorted(set(twins.values()), key=lambda each: -self._typical[each]), {}
        self._control.expect(len(order))
        for decision, part in budget.shared(order):
            found[decision] = self.of(decision, part)[0]
            self._control.advance()
        return {decision: found[twin] for decision, twin in twins.items()}

    def of_closest(self, groups: Sequence[str], budget: Budget) -> dict[int, Threshold]:
        """Each decision is in a group, and is searched only as far as the least distance that its group has so far."""
        found: dict[int, Threshold] = {}
        nearest: dict[str, float] = {}
        for decision, part in budget.shared(sorted(range(len(groups)), key=lambda each: -self._typical[each])):
            if nearest.get(group := groups[decision]) != self.least:
                found[decision] = own = self.of(decision, part, nearest.get(group))[0]
                nearest |= {} if own.reached is None else {group: own.reached}
        return found


@over_settings
def closest_strategies(engine: Engine, model: Model, budget: Budget) -> list[Standing]:
    names = [each.declared_name for each in model.decisions]
    found = Distances(engine, model, engine.ranked, budget).of_closest(names, budget)
    return _standings(found, len(names))


@over_settings
def standings(engine: Engine, model: Model, budget: Budget) -> Standings:
    assert model.searched
    first, count = Distances(engine, model, engine.ranked, budget), len(model.decisions)

    def measured(distances: Distances, found: dict[int, Threshold]) -> Standings:
        settings = distances.space.settings
        return Standings(_standings(found, count), settings.least_level, settings.contradictions)

    def again(wanted: Sequence[int]) -> Standings:
        second = Distances(engine, model, engine.tie_breaking, budget)
        return measured(second, second.of_each(wanted, budget))

    has_sure_loss = first.space.on(engine.stated).settings.has_sure_loss
    found = first.of_each(range(count), budget.part(0.6 if has_sure_loss else 1))
    result = measured(first, found)
    for at, each in found.items():
        if each.point is not None:
            best_options = first.contest.best_options(at, each.point, budget)
            result.decisions[at] = result.decisions[at]._replace(best_options=best_options)
    result = result if model.searched.rises else result.marking_any_alone()
    return with_ties_broken(result, model.beliefs.settling, again) if has_sure_loss else result


def bracket(found: Threshold) -> tuple[fmpq, fmpq | None] | None:
    """What was proved and what was reached, if they don't agree."""
    if found.is_settled or found.proved is None:
        return None
    return from_float(found.proved), None if found.reached is None else from_float(found.reached)


def _standings(found: dict[int, Threshold], count: int) -> list[Standing]:
    """Of so many decisions. One that was not searched has no order."""
    standings = [Standing(bracket=bracket(found[at]) if at in found else None) for at in range(count)]
    level = -1.0
    for distance, decision in sorted(
        (each.reached, at) for at, each in found.items() if each.is_settled and each.reached is not None
    ):
        level = level if distance <= level * (1 + _SAME) else distance
        standings[decision] = Standing.at(from_float(level))
    return standings
