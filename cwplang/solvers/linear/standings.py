"""Each decision's distance from being the best, and the confidence with which the best is preferred."""

from collections.abc import Iterator, Sequence

from cwplang.engine.confidence import least_confidence
from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine, Grounds
from cwplang.lp.form import LinearForm
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.solvers.interface import Standing, Standings
from cwplang.solvers.ties import with_ties_broken


def standings(engine: Engine, model: Model, given: Condition, *, with_confidence: bool) -> Standings:
    field = _Field(engine, model, given, engine.ranked(model.beliefs, model.compared(given)))
    first = field.standings(range(len(field.distances.contest.regrets)), with_confidence=with_confidence)
    return _in_order(engine, model, given, first)


def leaders(engine: Engine, model: Model, given: Condition) -> list[int]:
    field = _Field(engine, model, given, engine.ranked(model.beliefs, model.compared(given)))
    first = field.standings(field.distances.front_runners())
    if len(closest := set(first.closest)) > 1:
        tied = [each if at in closest else Standing() for at, each in enumerate(first.decisions)]
        first = _in_order(engine, model, given, first._replace(decisions=tied))
    return first.closest


def _in_order(engine: Engine, model: Model, given: Condition, first: Standings) -> Standings:
    def again(wanted: Sequence[int]) -> Standings:
        field = _Field(engine, model, given, engine.tie_breaking(model.beliefs, model.compared(given)))
        return field.standings(sorted({field.distances.contest.entrant[at] for at in wanted}))

    has_sure_loss = engine.stated(model.beliefs, model.compared(given)).has_sure_loss
    return with_ties_broken(first, model.beliefs.settling, again) if has_sure_loss else first


class _Field:
    """The decisions, on one set of grounds."""

    def __init__(self, engine: Engine, model: Model, given: Condition, grounds: Grounds) -> None:
        self._utilities, self._contradictions = [each.utility for each in model.decisions], grounds.contradictions
        self.distances = Distances(engine, grounds.beliefs, model.decisions, given.event)

    def standings(self, entrants: Sequence[int], *, with_confidence: bool = False) -> Standings:
        """A decision of any other entrant has no order."""
        distances = self.distances
        found = distances.of(entrants)
        # A near rival is the likeliest to show at once that a confidence is 0.
        nearest_first = sorted(found, key=lambda k: (found[k].value is None, found[k].value or ZERO))

        def standing(entrant: int) -> Standing:
            if (distance := found[entrant].value) is None:
                return Standing(mixture=found[entrant].mixture or {})
            may_be_preferred = with_confidence and not distance and not distances.beaten[entrant]
            bets = _advantages(distances, self._utilities, entrant, nearest_first)
            confidence = least_confidence(distances.cone, bets) if may_be_preferred else None
            return Standing.at(distance)._replace(confidence=confidence)

        by_entrant = {entrant: standing(entrant) for entrant in sorted(found)}
        # Under every distribution some decision is best.
        incoherence = min(each.value for each in found.values() if each.value is not None)
        decisions = [by_entrant.get(each, Standing()) for each in distances.contest.entrant]
        return Standings(decisions, incoherence, self._contradictions)


def _advantages(
    distances: Distances, utilities: Sequence[Quantity], entrant: int, rivals: Sequence[int]
) -> Iterator[LinearForm]:
    """The bet that the entrant does at least as well as each rival, unless that is certain."""
    contest, beliefs = distances.contest, distances.cone.beliefs
    own = utilities[contest.first[entrant]]
    for rival in rivals:
        reach = beliefs.possibility.extremes(own - utilities[contest.first[rival]], contest.given)
        if reach and reach[0] < 0:
            advantage = contest.regrets[rival] - contest.regrets[entrant]
            yield advantage * (1 / (contest.scale * beliefs.stakes.scale(*reach)))
