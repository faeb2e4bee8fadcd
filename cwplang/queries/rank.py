"""`rank`: how close each decision is to being the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from flint import fmpq

from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.queries.distances import Distance, Distances
from cwplang.queries.engine import Engine
from cwplang.queries.infer import least_confidence
from cwplang.queries.result import Result, Verdict, real


class Status(StrEnum):
    PREFERRED = "preferred"
    PREFERABLE = "preferable"
    QUALIFIED = "qualified"
    DOMINATED = "dominated"


class Ranked(NamedTuple):
    name: str
    distance: float | None
    rank: int | None
    status: Status
    confidence: float | None = None
    mixture: dict[str, float] | None = None
    rules: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RankResult(Result):
    query = "rank"
    given: str | None
    incoherence: float
    decisions: tuple[Ranked, ...]

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def rank(engine: Engine, model: Model, given: Condition, *, with_confidence: bool = True) -> RankResult:
    variables = model.decision_variables.union(given.event.scope)
    utilities = [decision.utility for decision in model.decisions]
    view = engine.stated(model.beliefs, variables)
    distances = Distances(engine, view.beliefs, utilities, given.event)
    entrant_of = distances.contest.entrant
    found = distances.of(range(len(distances.contest.regrets)))

    order = {entrant: (each.value, ZERO) for entrant, each in found.items() if each.value is not None}
    runs = [list(run) for _, run in groupby(sorted(order, key=order.__getitem__), order.__getitem__)]
    tied = [entrant for run in runs if len(run) > 1 for entrant in run]
    if tied and any(each.verdict is Verdict.SURE_LOSS for each in view.contradictions):
        again = Distances(engine, engine.reconciled(model.beliefs, variables).beliefs, utilities, given.event)
        twin = {entrant: again.contest.entrant[distances.contest.first[entrant]] for entrant in tied}
        settled = again.of(sorted(set(twin.values())))
        order |= {entrant: (order[entrant][0], settled[twin[entrant]].value or ZERO) for entrant in tied}

    candidates = [k for k in order if with_confidence and not order[k][0] and not distances.beaten[k]]
    confidences = {entrant: _confidence(distances, utilities, entrant, found) for entrant in candidates}
    ranks = places([order.get(entrant) for entrant in entrant_of])
    ranked = [
        _ranked(model, index, found[entrant_of[index]], place, confidences.get(entrant_of[index]))
        for index, place in ranks.items()
    ]
    return RankResult(
        given=given.text or None,
        # Under every distribution some decision is best.
        incoherence=real(min(order.values())[0]),
        decisions=tuple(ranked),
        contradictions=view.contradictions,
    )


def places(keys: Sequence[tuple[fmpq, ...] | None]) -> dict[int, int | None]:
    """Each index, the least key first, with its place. Equal keys share a place and keep their order; None has none."""
    placed = sorted((key, index) for index, key in enumerate(keys) if key is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, key in enumerate(keys) if key is None)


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


def _ranked(model: Model, index: int, distance: Distance, place: int | None, confidence: fmpq | None) -> Ranked:
    name, rules = model.decisions[index].name, model.decisions[index].rules
    if distance.value is None:
        mixture = {model.decisions[k].name: real(weight) for k, weight in (distance.mixture or {}).items()}
        return Ranked(name, None, None, Status.DOMINATED, None, mixture, rules)
    status = Status.QUALIFIED if distance.value else Status.PREFERRED if confidence else Status.PREFERABLE
    return Ranked(name, real(distance.value), place, status, real(confidence) if confidence else None, None, rules)
