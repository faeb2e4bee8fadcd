"""A closest distribution under which a decision is best, and the bounds that keep it that far away."""

from collections.abc import Mapping, Sequence

from flint import fmpq

from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.model.bound import Bound, Condition
from cwplang.model.model import Model
from cwplang.model.variable import Variable
from cwplang.solvers.interface import Obstacle, Witness


def witness(engine: Engine, model: Model, decision: int, given: Condition) -> Witness:
    grounds, shown = engine.ranked(model.beliefs, model.compared(given)), variables_shown(model, given)
    marginals = [variable.chance(0).under(given) for variable in shown]
    distances = Distances(
        engine, grounds.beliefs.with_every_bet, model.decisions, given.event, also=marginals, row_each=True
    )
    contest = distances.contest
    entrant = contest.entrant[decision]
    found = distances.of([entrant])[entrant]
    if found.value is None:
        return Witness(grounds.contradictions, mixture=found.mixture or {})
    optimum = distances.closest(entrant)
    assert optimum
    rival_rows = {distances.first_row + rival: first for rival, first in enumerate(contest.first) if rival != entrant}
    with distances.with_best(distances.program, entrant):
        result = at_optimum(distances.cone, distances.program, optimum, shown, given, rival_rows)
    return result._replace(contradictions=grounds.contradictions)


def variables_shown(model: Model, given: Condition) -> list[Variable]:
    """Those of the groups that a comparison of the decisions sees."""
    beliefs = model.beliefs
    groups = {beliefs.group_of[variable] for variable in model.compared(given)}
    return [variable for variable in beliefs.variables if beliefs.group_of[variable.id] in groups]


def at_optimum(
    cone: Cone,
    program: Program,
    optimum: Optimum,
    shown: Sequence[Variable],
    given: Condition,
    rival_rows: Mapping[int, int],
) -> Witness:
    """From the least loss of a program that makes a decision the best. `rival_rows` has the decision of each other row."""
    rows = [bet.row for bet in cone.bets]
    prices = evidence.with_fewest_prices(program, cone.loss, rows).prices if optimum.value else {}
    return Witness(
        (),
        distance=optimum.value,
        marginals={
            variable.name: {
                value: optimum.of(cone.expect(chance.quantity, given.event, plainly=True))
                for value, chance in variable.outcomes.items()
            }
            for variable in shown
        },
        obstacles=[_obstacle(cone, bet.bound, prices[bet.row], optimum) for bet in cone.bets if bet.row in prices],
        rivals=[rival for row, rival in rival_rows.items() if row in prices],
    )


def _obstacle(cone: Cone, bound: Bound, stake: fmpq, optimum: Optimum) -> Obstacle:
    stated, mass = bound.revised_from or bound, optimum.of(cone.mass(bound.given))
    return Obstacle(bound, stake, optimum.of(cone.expect(stated.term.quantity, bound.given)) / mass if mass else None)
