"""`rank` with a judged utility."""

from collections.abc import Callable, Iterable

from flint import fmpq

from cwplang.engine.groups import Engine, Grounds
from cwplang.engine.joint import Bracket, JointDistances
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition
from cwplang.model.model import Decision, Model
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.queries.rank import Ranked, RankResult, Status, places, tied
from cwplang.queries.result import Interval, real


def joint_rank(engine: Engine, model: Model, utility: Judged, given: Condition) -> RankResult:
    variables, payoffs = model.compared(given), [each.payoff for each in model.decisions]

    def distances(grounds: Callable[[Beliefs, Iterable[int]], Grounds]) -> JointDistances:
        chance, felt = grounds(model.beliefs, variables).beliefs.with_every_bet, grounds(utility.beliefs, [0]).beliefs
        return JointDistances(engine, chance, felt, utility, payoffs, given.event)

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
    ranked = []
    for index, place in places([order.get(decision) for decision in range(len(payoffs))]).items():
        row = _ranked(model.decisions[index], found[index], place)
        if is_reconciled and place:
            stated = _ranked(model.decisions[index], again[index], place)
            row = row._replace(distance=stated.distance, range=stated.range, reconciled=row.distance)
        ranked.append(row)
    return RankResult(
        given=given.text or None,
        incoherence=real((second if is_reconciled else first).incoherence),
        decisions=tuple(ranked),
        is_joint=True,
        contradictions=tuple(each for side in sides for each in engine.ranked(*side).contradictions),
    )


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


def _ranked(decision: Decision, bracket: Bracket, place: int | None) -> Ranked:
    if bracket.floor is None:
        return Ranked(decision.name, None, None, Status.DOMINATED, rules=decision.rules)
    if bracket.found is None or not bracket.is_settled:
        proved = Interval(real(bracket.floor), float("inf") if bracket.found is None else real(bracket.found))
        return Ranked(decision.name, None, None, Status.UNDECIDED, rules=decision.rules, range=proved)
    status = Status.QUALIFIED if bracket.found else Status.PREFERABLE
    return Ranked(decision.name, real(bracket.found), place, status, rules=decision.rules)
