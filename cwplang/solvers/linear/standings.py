"""Each decision's distance from being the best, and the confidence with which the best is preferred."""

from collections.abc import Sequence

from flint import fmpq

from cwplang.engine.confidence import least_confidence
from cwplang.engine.distances import Distance, Distances
from cwplang.engine.groups import Engine
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.solvers.interface import Order, Standing, Standings, tied


def standings(engine: Engine, model: Model, given: Condition, *, with_confidence: bool) -> Standings:
    field = _Field(engine, model, given)
    distances = field.distances
    found = distances.of(range(len(distances.contest.regrets)))
    # Settled evenly, every decision has two distances. Nau's own, as stated, is then the one that breaks ties.
    is_reconciled = field.has_sure_loss and not field.grounds.has_sure_loss
    orders = field.orders(found, break_all=is_reconciled)
    utilities = [decision.utility for decision in model.decisions]

    def standing(entrant: int) -> Standing:
        if not (order := orders.get(entrant)):
            return Standing(mixture=found[entrant].mixture or {})
        may_be_preferred = with_confidence and not order[0] and not distances.beaten[entrant]
        confidence = _confidence(distances, utilities, entrant, found) if may_be_preferred else None
        return Standing(order, order[is_reconciled], order[0] if is_reconciled else None, confidence)

    by_entrant = list(map(standing, range(len(found))))
    # Under every distribution some decision is best.
    incoherence = min(order[is_reconciled] for order in orders.values())
    return Standings(
        [by_entrant[each] for each in distances.contest.entrant], incoherence, field.grounds.contradictions
    )


def leading_orders(engine: Engine, model: Model, given: Condition) -> list[Order | None]:
    """Each decision's order, or None if it is plainly not the closest."""
    field = _Field(engine, model, given)
    orders = field.orders(field.distances.of(field.distances.front_runners()), break_all=False)
    return list(map(orders.get, field.distances.contest.entrant))


class _Field:
    """The decisions' distances on the grounds that order them and, under sure loss, on those that break ties."""

    def __init__(self, engine: Engine, model: Model, given: Condition) -> None:
        self._engine, self._model, self._given = engine, model, given
        self.grounds = engine.ranked(model.beliefs, model.compared(given))
        self.has_sure_loss = engine.stated(model.beliefs, model.compared(given)).has_sure_loss
        self.distances = Distances(engine, self.grounds.beliefs, model.decisions, given.event)

    def orders(self, found: dict[int, Distance], *, break_all: bool) -> dict[int, Order]:
        """The order of each entrant that can be best. Unless `break_all`, only a tie gets a second distance."""
        order = {entrant: (each.value, ZERO) for entrant, each in found.items() if each.value is not None}
        if self.has_sure_loss and (wanted := list(order) if break_all else tied(order)):
            model, given = self._model, self._given
            beliefs = self._engine.tie_breaking(model.beliefs, model.compared(given)).beliefs
            again = Distances(self._engine, beliefs, model.decisions, given.event)
            twin = {entrant: again.contest.entrant[self.distances.contest.first[entrant]] for entrant in wanted}
            second = again.of(sorted(set(twin.values())))
            order |= {entrant: (order[entrant][0], second[twin[entrant]].value or ZERO) for entrant in wanted}
        return order


def _confidence(distances: Distances, utilities: Sequence[Quantity], entrant: int, found: dict[int, Distance]) -> fmpq:
    """The least confidence with which preferring the entrant to each other can be inferred."""
    contest, beliefs = distances.contest, distances.cone.beliefs
    own, bets = utilities[contest.first[entrant]], []
    # The nearest rivals first: one of them is the likeliest to end the search with a 0.
    for rival in sorted(found, key=lambda k: (found[k].value is None, found[k].value or ZERO)):
        reach = beliefs.possibility.extremes(own - utilities[contest.first[rival]], contest.given)
        if reach and reach[0] < 0:
            advantage = contest.regrets[rival] - contest.regrets[entrant]
            bets.append(advantage * (1 / (contest.scale * beliefs.stakes.scale(*reach))))
    return least_confidence(distances.cone, bets)
