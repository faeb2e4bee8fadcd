"""Each decision's distance: the least level with a setting under which it is best."""

from collections.abc import Iterable, Sequence

import numpy as np
from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.beliefs import Settling
from cwplang.model.model import Model
from cwplang.model.rational import ZERO, from_float
from cwplang.model.table import ALWAYS
from cwplang.network.settings import Grounding
from cwplang.search.budget import Budget
from cwplang.search.threshold import Threshold, threshold
from cwplang.solvers.interface import Order, Standing, Standings, tied
from cwplang.solvers.settings.demands import BeingBest, Contest
from cwplang.solvers.settings.space import Space, impossible_condition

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


def closest_strategies(engine: Engine, model: Model, budget: Budget) -> list[Standing]:
    names = [each.declared_name for each in model.decisions]
    found = Distances(engine, model, engine.ranked, budget).of_closest(names, budget)
    order = {decision: (level, ZERO) for decision, level in _levels(found).items()}
    return [_standing(order.get(at), found[at], None) if at in found else Standing() for at in range(len(names))]


def standings(engine: Engine, model: Model, budget: Budget) -> Standings:
    first = Distances(engine, model, engine.ranked, budget)
    has_sure_loss = first.space.on(engine.stated).settings.has_sure_loss
    found = first.of_each(range(len(model.decisions)), budget.part(0.6 if has_sure_loss else 1))
    order = {decision: (level, ZERO) for decision, level in _levels(found).items()}
    # Settled evenly, every decision has two distances. Nau's own, as stated, is then the one that breaks ties.
    is_reconciled = has_sure_loss and model.beliefs.settling is Settling.EVENLY
    second, again = first, {}
    if has_sure_loss and (wanted := list(order) if is_reconciled else tied(order)):
        again = (second := Distances(engine, model, engine.tie_breaking, budget)).of_each(wanted, budget)
        levels = _levels(again)
        order |= {decision: (order[decision][0], levels.get(decision, ZERO)) for decision in wanted}
    may_be_at_zero = [
        at for at, each in found.items() if each.reached == 0 or (each.proved == 0 and not each.is_settled)
    ]
    is_alone = len(may_be_at_zero) == 1 and bool(model.searched and not model.searched.rises)
    decisions = [
        _standing(order.get(at), each, again.get(at) if is_reconciled else None)._replace(
            is_alone=is_alone and each.reached == 0,
            strategy=None if each.point is None else first.contest.strategy(at, each.point, budget),
        )
        for at, each in found.items()
    ]
    incoherence = (second if is_reconciled else first).space.settings.least_level
    return Standings(decisions, incoherence, first.space.settings.contradictions)


def bracket(found: Threshold) -> tuple[fmpq, fmpq | None] | None:
    """What was proved and what was reached, if they don't agree."""
    if found.is_settled or found.proved is None:
        return None
    return from_float(found.proved), None if found.reached is None else from_float(found.reached)


def _levels(found: dict[int, Threshold]) -> dict[int, fmpq]:
    """The settled distances, to order by."""
    levels: dict[int, fmpq] = {}
    level = -1.0
    for distance, decision in sorted(
        (each.reached, at) for at, each in found.items() if each.is_settled and each.reached is not None
    ):
        level = level if distance <= level * (1 + _SAME) else distance
        levels[decision] = from_float(level)
    return levels


def _standing(order: Order | None, ordering: Threshold, as_stated: Threshold | None) -> Standing:
    reported, reconciled = as_stated or ordering, order[0] if order and as_stated else None
    if not reported.is_settled:
        return Standing(order, reconciled=reconciled, bracket=bracket(reported))
    return Standing(order, order and order[bool(as_stated)], reconciled)
