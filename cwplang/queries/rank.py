"""`rank`: how close each decision is to being the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Rank
from cwplang.model.utility import Judged
from cwplang.queries.drawable import Drawable, simplex_of
from cwplang.queries.result import Interval, bracketed, real
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Order, Standing


class Status(StrEnum):
    PREFERRED = "preferred"
    PREFERABLE = "preferable"
    QUALIFIED = "qualified"
    DOMINATED = "dominated"
    UNDECIDED = "undecided"
    """A search ran out of effort."""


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
class RankResult(Drawable):
    query = "rank"
    given: str | None
    incoherence: float
    decisions: tuple[Ranked, ...]
    is_joint: bool = False
    """Whether a judged utility was stretched along with the probabilities."""
    in_shares: bool = False
    """Whether a distance is how far each input goes towards its limit, as a share of the way."""

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def answer(engine: Engine, model: Model, request: Rank, *, with_confidence: bool = True) -> RankResult:
    found = solver_for(engine, model).standings(request.given, with_confidence=with_confidence)
    placed = places([each.order for each in found.decisions])
    is_joint = isinstance(model.utility, Judged)
    return RankResult(
        given=request.given.text or None,
        incoherence=real(found.incoherence),
        decisions=tuple(_ranked(model, index, found.decisions[index], place) for index, place in placed.items()),
        is_joint=is_joint,
        in_shares=model.levels_are_shares,
        contradictions=found.contradictions,
        # With a judged utility, where a decision is best depends on more than the probabilities.
        _simplex=None if is_joint else simplex_of(model, request.given),
    )


def places(orders: Sequence[Order | None]) -> dict[int, int | None]:
    """Each index, the least order first, with its place. Equal ones share a place and keep their order; None has none."""
    placed = sorted((order, index) for index, order in enumerate(orders) if order is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, order in enumerate(orders) if order is None)


def _ranked(model: Model, index: int, standing: Standing, place: int | None) -> Ranked:
    order, distance, reconciled, confidence, mixture, bracket, is_alone = standing
    if order:
        status = Status.QUALIFIED if order[0] else Status.PREFERRED if confidence or is_alone else Status.PREFERABLE
    else:
        status = Status.UNDECIDED if bracket else Status.DOMINATED
    return Ranked(
        name=model.decisions[index].name,
        distance=None if distance is None else real(distance),
        rank=place,
        status=status,
        confidence=real(confidence) if confidence else None,
        mixture=None if mixture is None else {model.decisions[k].name: real(each) for k, each in mixture.items()},
        rules=model.decisions[index].rules,
        range=bracket and bracketed(*bracket),
        reconciled=None if reconciled is None else real(reconciled),
    )
