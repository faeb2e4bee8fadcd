"""`rank`: how close each decision is to being the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.confidence import least_confidence
from cwplang.engine.conflicts import has_lopsided_stakes
from cwplang.engine.distances import Distance, Distances
from cwplang.engine.groups import Engine
from cwplang.engine.verdict import Contradiction, Verdict
from cwplang.model.beliefs import Stakes
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.queries.result import Interval, Result, real

Key = tuple[fmpq, fmpq]
"""A distance, and the distance in the reconciled model if that is needed to break a tie."""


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


@dataclass(frozen=True, kw_only=True)
class RankResult(Result):
    query = "rank"
    given: str | None
    incoherence: float
    decisions: tuple[Ranked, ...]
    is_joint: bool = False
    """Whether a judged utility was stretched along with the probabilities."""
    best_with_range_stakes: tuple[str, ...] | None = None

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def rank(engine: Engine, model: Model, given: Condition, *, in_full: bool = True) -> RankResult:
    """Unless `in_full`, without `preferred` and its confidence, or a look at the other stakes."""
    if isinstance(model.utility, Judged):
        from cwplang.queries.joint_rank import joint_rank

        return joint_rank(engine, model, model.utility, given)
    race = _Race(engine, model, given)
    distances, entrant_of = race.distances, race.distances.contest.entrant
    found = distances.of(range(len(distances.contest.regrets)))
    order = race.order(found)
    candidates = [k for k in order if in_full and not order[k][0] and not distances.beaten[k]]
    confidences = {entrant: _confidence(distances, race.utilities, entrant, found) for entrant in candidates}
    ranked = [
        _ranked(model, index, found[entrant_of[index]], place, confidences.get(entrant_of[index]))
        for index, place in places([order.get(entrant) for entrant in entrant_of]).items()
    ]
    return RankResult(
        given=given.text or None,
        # Under every distribution some decision is best.
        incoherence=real(min(order.values())[0]),
        decisions=tuple(ranked),
        contradictions=race.contradictions,
        best_with_range_stakes=best_with_range_stakes(engine, model, given) if in_full else None,
    )


def best(engine: Engine, model: Model, given: Condition) -> tuple[str, ...]:
    """The decisions of rank 1, without ranking those that are plainly not."""
    if isinstance(model.utility, Judged):
        return tuple(rank(engine, model, given, in_full=False).best)
    race = _Race(engine, model, given)
    order = race.order(race.distances.of(race.distances.front_runners()))
    pairs = zip(model.decisions, race.distances.contest.entrant)
    return tuple(decision.name for decision, entrant in pairs if order.get(entrant) == min(order.values()))


def best_with_range_stakes(engine: Engine, model: Model, given: Condition) -> tuple[str, ...] | None:
    """What `stakes range` would put first, if bounds of very different stiffness clash: the stiffer one decides those."""
    groups = model.beliefs.groups_about(model.compared(given))
    clashes = [layer.staked for group in groups if (layer := engine.examine(group).losing)]
    if isinstance(model.utility, Judged) or not any(
        has_lopsided_stakes(bounds, model.beliefs, 10) for bounds in clashes
    ):
        return None
    return best(Engine(engine.control), replace(model, beliefs=replace(model.beliefs, stakes=Stakes.RANGE)), given)


def places(keys: Sequence[Key | None]) -> dict[int, int | None]:
    """Each index, the least key first, with its place. Equal keys share a place and keep their order; None has none."""
    placed = sorted((key, index) for index, key in enumerate(keys) if key is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, key in enumerate(keys) if key is None)


def to_untie(order: dict[int, Key], contradictions: Sequence[Contradiction]) -> list[int]:
    """Under sure loss, those whose distance is another's too."""
    if not any(each.verdict is Verdict.SURE_LOSS for each in contradictions):
        return []
    runs = [list(run) for _, run in groupby(sorted(order, key=order.__getitem__), order.__getitem__)]
    return [each for run in runs if len(run) > 1 for each in run]


class _Race:
    def __init__(self, engine: Engine, model: Model, given: Condition) -> None:
        self._engine, self._beliefs, self._given = engine, model.beliefs, given.event
        self._variables = model.compared(given)
        self._decisions = model.decisions
        self.utilities = [decision.utility for decision in model.decisions]
        view = engine.stated(model.beliefs, self._variables)
        self.contradictions = view.contradictions
        self.distances = Distances(engine, view.beliefs, model.decisions, given.event)

    def order(self, found: dict[int, Distance]) -> dict[int, Key]:
        order = {entrant: (each.value, ZERO) for entrant, each in found.items() if each.value is not None}
        if tied := to_untie(order, self.contradictions):
            reconciled = self._engine.reconciled(self._beliefs, self._variables).beliefs
            again = Distances(self._engine, reconciled, self._decisions, self._given)
            twin = {entrant: again.contest.entrant[self.distances.contest.first[entrant]] for entrant in tied}
            settled = again.of(sorted(set(twin.values())))
            order |= {entrant: (order[entrant][0], settled[twin[entrant]].value or ZERO) for entrant in tied}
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
