"""`explain`: what keeps a decision from being the best, and how far it would have to move."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.program import Optimum
from cwplang.model.bound import Bound, Side
from cwplang.model.model import Model
from cwplang.model.plan import Explain
from cwplang.model.utility import Points
from cwplang.queries.result import Ref, Result, real


class Obstacle(NamedTuple):
    ref: Ref
    stake: float
    term: str
    side: Side
    stated: float
    needed: float | None
    """The term's value under the witness; None if its condition has no probability there."""
    is_fact: bool
    reconciled: str | None
    """What the bound has become, if a contradiction made it give."""


@dataclass(frozen=True, kw_only=True)
class ExplainResult(Result):
    query = "explain"
    decision: str
    given: str | None
    rules: tuple[str, ...]
    holds_utility_fixed: bool
    """Whether the utility is a judged one, which `rank` would let give way too."""
    distance: float | None
    witness: dict[str, dict[str, float]] | None = None
    against: tuple[Obstacle, ...] = ()
    rivals: tuple[str, ...] = ()
    """The decisions that it has to catch up with."""
    mixture: dict[str, float] | None = None


def explain(engine: Engine, model: Model, request: Explain) -> ExplainResult:
    beliefs, given, decision = model.beliefs, request.given, model.decisions[request.decision]
    mentioned = model.compared(given)
    view = engine.ranked(beliefs, mentioned)
    groups = {beliefs.group_of[variable] for variable in mentioned}
    variables = [variable for variable in beliefs.variables if beliefs.group_of[variable.id] in groups]
    marginals = [variable.chance(0).under(given) for variable in variables]
    distances = Distances(
        engine, view.beliefs.with_every_bet, model.decisions, given.event, also=marginals, row_each=True
    )
    cone, contest = distances.cone, distances.contest
    entrant = contest.entrant[request.decision]

    found = distances.of([entrant])[entrant]
    result = ExplainResult(
        decision=decision.name,
        given=given.text or None,
        rules=decision.rules,
        holds_utility_fixed=isinstance(model.utility, Points) and model.utility.judged is not None,
        distance=None,
        contradictions=view.contradictions,
    )
    if found.value is None:
        return replace(
            result, mixture={model.decisions[k].name: real(weight) for k, weight in (found.mixture or {}).items()}
        )
    optimum = distances.closest(entrant)
    assert optimum
    with distances.with_best(distances.program, entrant):
        rows = [bet.row for bet in cone.bets]
        prices = evidence.with_fewest_prices(distances.program, cone.loss, rows).prices if optimum.value else {}
    rivals = (row - distances.first_row for row in sorted(prices) if row >= distances.first_row)
    witness = {
        variable.name: {
            value: real(optimum.of(cone.expect(variable.chance(at).quantity, given.event, plainly=True)))
            for at, value in enumerate(variable.values)
        }
        for variable in variables
    }
    return replace(
        result,
        distance=real(optimum.value),
        witness=witness,
        against=tuple(_obstacle(cone, bet.bound, prices[bet.row], optimum) for bet in cone.bets if bet.row in prices),
        rivals=tuple(model.decisions[contest.first[rival]].name for rival in rivals if rival != entrant),
    )


def _obstacle(cone: Cone, bound: Bound, stake: fmpq, optimum: Optimum) -> Obstacle:
    stated, mass = bound.revised_from or bound, optimum.of(cone.mass(bound.given))
    needed = real(optimum.of(cone.expect(stated.term.quantity, bound.given)) / mass) if mass else None
    return Obstacle(
        ref=Ref.to(bound),
        stake=real(stake),
        term=bound.term.text,
        side=bound.side,
        stated=real(stated.number),
        needed=needed,
        is_fact=bound.confidence is None,
        reconciled=bound.text if bound.revised_from else None,
    )
