"""`rank` with a judged utility."""

from collections.abc import Callable, Iterable

from flint import fmpq

from cwplang.engine.groups import Engine, View
from cwplang.engine.joint import Bracket, JointDistances
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition
from cwplang.model.model import Decision, Model
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.queries.rank import Ranked, RankResult, Status, places, to_untie
from cwplang.queries.result import Interval, real


def joint_rank(engine: Engine, model: Model, utility: Judged, given: Condition) -> RankResult:
    variables, payoffs = model.compared(given), [each.payoff for each in model.decisions]

    def distances(view: Callable[[Beliefs, Iterable[int]], View]) -> JointDistances:
        chance, felt = view(model.beliefs, variables).beliefs, view(utility.beliefs, [0]).beliefs
        return JointDistances(engine, chance, felt, utility, payoffs, given.event)

    def brackets(joint: JointDistances, decisions: Iterable[int]) -> dict[int, Bracket]:
        found = {}
        for decision in decisions:
            with engine.control.one_of(len(payoffs)):
                found[decision] = joint.of(decision)
        return found

    stated = distances(engine.stated)
    found = brackets(stated, range(len(payoffs)))
    contradictions = (
        engine.stated(model.beliefs, variables).contradictions + engine.stated(utility.beliefs, [0]).contradictions
    )
    order = {decision: (level, ZERO) for decision, level in _levels(found).items()}
    if tied := to_untie(order, contradictions):
        again = _levels(brackets(distances(engine.reconciled), tied))
        order |= {decision: (order[decision][0], again.get(decision, ZERO)) for decision in tied}
    ranks = places([order.get(decision) for decision in range(len(payoffs))])
    return RankResult(
        given=given.text or None,
        incoherence=real(stated.incoherence),
        decisions=tuple(_ranked(model.decisions[index], found[index], place) for index, place in ranks.items()),
        is_joint=True,
        contradictions=contradictions,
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
