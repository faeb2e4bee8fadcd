"""Each decision's distance when a judged utility can give way along with the probabilities."""

from collections.abc import Callable, Iterable

from flint import fmpq

from cwplang.engine.groups import Engine, Grounds
from cwplang.engine.joint import Bracket, JointDistances
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.solvers.interface import Order, Standing, Standings, tied


def joint_standings(engine: Engine, model: Model, utility: Judged, given: Condition) -> Standings:
    variables, payoffs = model.compared(given), [each.payoff for each in model.decisions]

    def distances(grounds: Callable[[Beliefs, Iterable[int]], Grounds]) -> JointDistances:
        chances, rises = grounds(model.beliefs, variables).beliefs.with_every_bet, grounds(utility.beliefs, [0]).beliefs
        return JointDistances(engine, chances, rises, utility, payoffs, given.event)

    def brackets(joint: JointDistances, decisions: Iterable[int]) -> dict[int, Bracket]:
        found = {}
        for decision in decisions:
            with engine.control.one_of(len(payoffs)):
                found[decision] = joint.of(decision)
        return found

    first = distances(engine.ranked)
    found = brackets(first, range(len(payoffs)))
    order = {decision: (level, ZERO) for decision, level in _levels(found).items()}
    sides = (model.beliefs, variables), (utility.beliefs, {0})
    has_sure_loss = any(engine.stated(*side).has_sure_loss for side in sides)
    is_reconciled = has_sure_loss and model.beliefs.settling is Settling.EVENLY
    second, again = first, {}
    if has_sure_loss and (wanted := list(order) if is_reconciled else tied(order)):
        again = brackets(second := distances(engine.tie_breaking), wanted)
        levels = _levels(again)
        order |= {decision: (order[decision][0], levels.get(decision, ZERO)) for decision in wanted}
    decisions = [
        _standing(order.get(at), found[at], again[at] if is_reconciled and at in order else None) for at in found
    ]
    contradictions = tuple(each for side in sides for each in engine.ranked(*side).contradictions)
    return Standings(decisions, (second if is_reconciled else first).incoherence, contradictions)


def _levels(found: dict[int, Bracket]) -> dict[int, fmpq]:
    """Distances to order by. One that is not proved to exceed the one before it is given the same."""
    levels: dict[int, fmpq] = {}
    level = None
    settled = [
        (b.found, b.floor, at)
        for at, b in found.items()
        if b.found is not None and b.floor is not None and b.is_settled
    ]
    for distance, floor, decision in sorted(settled):
        level = levels[decision] = level if level and floor <= level else distance
    return levels


def _standing(order: Order | None, ordering: Bracket, as_stated: Bracket | None) -> Standing:
    reported = as_stated or ordering
    reconciled = ordering.found if as_stated else None
    if reported.floor is not None and (reported.found is None or not reported.is_settled):
        return Standing(order, reconciled=reconciled, bracket=(reported.floor, reported.found))
    return Standing(order, None if reported.floor is None else reported.found, reconciled)
