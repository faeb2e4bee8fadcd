"""A closest distribution under which a decision is best, and the bounds that keep it that far away."""

from flint import fmpq

from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.program import Optimum
from cwplang.model.bound import Bound, Condition
from cwplang.model.model import Model
from cwplang.solvers.interface import Obstacle, Witness


def witness(engine: Engine, model: Model, decision: int, given: Condition) -> Witness:
    beliefs = model.beliefs
    mentioned = model.compared(given)
    grounds = engine.ranked(beliefs, mentioned)
    groups = {beliefs.group_of[variable] for variable in mentioned}
    variables = [variable for variable in beliefs.variables if beliefs.group_of[variable.id] in groups]
    marginals = [variable.chance(0).under(given) for variable in variables]
    distances = Distances(
        engine, grounds.beliefs.with_every_bet, model.decisions, given.event, also=marginals, row_each=True
    )
    cone, contest = distances.cone, distances.contest
    entrant = contest.entrant[decision]
    found = distances.of([entrant])[entrant]
    if found.value is None:
        return Witness(grounds.contradictions, mixture=found.mixture or {})
    optimum = distances.closest(entrant)
    assert optimum
    with distances.with_best(distances.program, entrant):
        rows = [bet.row for bet in cone.bets]
        prices = evidence.with_fewest_prices(distances.program, cone.loss, rows).prices if optimum.value else {}
    rivals = (row - distances.first_row for row in sorted(prices) if row >= distances.first_row)
    return Witness(
        grounds.contradictions,
        distance=optimum.value,
        marginals={
            variable.name: {
                value: optimum.of(cone.expect(chance.quantity, given.event, plainly=True))
                for value, chance in variable.outcomes.items()
            }
            for variable in variables
        },
        obstacles=[_obstacle(cone, bet.bound, prices[bet.row], optimum) for bet in cone.bets if bet.row in prices],
        rivals=[contest.first[rival] for rival in rivals if rival != entrant],
    )


def _obstacle(cone: Cone, bound: Bound, stake: fmpq, optimum: Optimum) -> Obstacle:
    stated, mass = bound.revised_from or bound, optimum.of(cone.mass(bound.given))
    return Obstacle(bound, stake, optimum.of(cone.expect(stated.term.quantity, bound.given)) / mass if mass else None)
