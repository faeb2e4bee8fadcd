"""`rank`: how close each decision is to being the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.confidence import least_confidence
from cwplang.engine.distances import Distance, Distances
from cwplang.engine.groups import Engine
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.queries.result import Interval, Result, real

Key = tuple[fmpq, fmpq]
"""The distance that orders the decisions, and the one that breaks its ties."""


class Status(StrEnum):
    PREFERRED = "preferred"
    PREFERABLE = "preferable"
    QUALIFIED = "qualified"
    DOMINATED = "dominated"
    UNDECIDED = "undecided"
    """With a judged utility: the search ran out of time."""


class Ranked(NamedTuple):
    name: str
    distance: float | None
    rank: int | None
    status: Status
    confidence: float | None = None
    mixture: dict[str, float] | None = None
    rules: tuple[str, ...] = ()
    range: Interval | None = None
    """For an undecided one, what is proved about its distance. It has no upper end if it was never seen to be best."""
    reconciled: float | None = None
    """Under sure loss, its distance in the reconciled model."""

    @property
    def standing(self) -> float | None:
        """The distance that its rank and status go by."""
        return self.distance if self.reconciled is None else self.reconciled


@dataclass(frozen=True, kw_only=True)
class RankResult(Result):
    query = "rank"
    given: str | None
    incoherence: float
    decisions: tuple[Ranked, ...]
    is_joint: bool = False
    """Whether a judged utility was stretched along with the probabilities."""

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def rank(engine: Engine, model: Model, given: Condition, *, in_full: bool = True) -> RankResult:
    """Unless `in_full`, without `preferred` and its confidence."""
    if isinstance(model.utility, Judged):
        from cwplang.queries.joint_rank import joint_rank

        return joint_rank(engine, model, model.utility, given)
    field = _Field(engine, model, given)
    distances, entrant_of = field.distances, field.distances.contest.entrant
    found = distances.of(range(len(distances.contest.regrets)))
    # Settled evenly, every decision has two distances. Nau's own, as stated, is then the one that breaks ties.
    is_reconciled = field.has_sure_loss and not field.grounds.has_sure_loss
    order = field.order(found, break_all=is_reconciled)
    candidates = [k for k in order if in_full and not order[k][0] and not distances.beaten[k]]
    utilities = [decision.utility for decision in model.decisions]
    confidences = {entrant: _confidence(distances, utilities, entrant, found) for entrant in candidates}
    ranked = []
    for index, place in places([order.get(entrant) for entrant in entrant_of]).items():
        entrant = entrant_of[index]
        row = _ranked(model, index, found[entrant], place, confidences.get(entrant))
        ranked.append(
            row._replace(distance=real(order[entrant][1]), reconciled=row.distance) if is_reconciled and place else row
        )
    return RankResult(
        given=given.text or None,
        # Under every distribution some decision is best.
        incoherence=real(min(key[is_reconciled] for key in order.values())),
        decisions=tuple(ranked),
        contradictions=field.grounds.contradictions,
    )


def best(engine: Engine, model: Model, given: Condition) -> tuple[str, ...]:
    """The decisions of rank 1, without ranking those that are plainly not."""
    if isinstance(model.utility, Judged):
        return tuple(rank(engine, model, given, in_full=False).best)
    field = _Field(engine, model, given)
    order = field.order(field.distances.of(field.distances.front_runners()), break_all=False)
    pairs = zip(model.decisions, field.distances.contest.entrant)
    return tuple(decision.name for decision, entrant in pairs if order.get(entrant) == min(order.values()))


def places(keys: Sequence[Key | None]) -> dict[int, int | None]:
    """Each index, the least key first, with its place. Equal keys share a place and keep their order; None has none."""
    placed = sorted((key, index) for index, key in enumerate(keys) if key is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, key in enumerate(keys) if key is None)


def tied(order: dict[int, Key]) -> list[int]:
    """Those whose key is another's too."""
    runs = [list(run) for _, run in groupby(sorted(order, key=order.__getitem__), order.__getitem__)]
    return [each for run in runs if len(run) > 1 for each in run]


class _Field:
    """The decisions' distances on the grounds that order them and, under sure loss, on those that break ties."""

    def __init__(self, engine: Engine, model: Model, given: Condition) -> None:
        self._engine, self._model, self._given = engine, model, given
        self.grounds = engine.ranked(model.beliefs, model.compared(given))
        self.has_sure_loss = engine.stated(model.beliefs, model.compared(given)).has_sure_loss
        self.distances = Distances(engine, self.grounds.beliefs, model.decisions, given.event)

    def order(self, found: dict[int, Distance], *, break_all: bool) -> dict[int, Key]:
        """The key of each entrant that can be best. Unless `break_all`, only a tie gets a second distance."""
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


def _ranked(model: Model, index: int, distance: Distance, place: int | None, confidence: fmpq | None) -> Ranked:
    name, rules = model.decisions[index].name, model.decisions[index].rules
    if distance.value is None:
        mixture = {model.decisions[k].name: real(weight) for k, weight in (distance.mixture or {}).items()}
        return Ranked(name, None, None, Status.DOMINATED, None, mixture, rules)
    status = Status.QUALIFIED if distance.value else Status.PREFERRED if confidence else Status.PREFERABLE
    return Ranked(name, real(distance.value), place, status, real(confidence) if confidence else None, None, rules)
