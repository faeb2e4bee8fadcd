"""`rank`: how close each decision is to being the best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from cwplang.diagnostics.diagnostic import Problem
from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.network import Searched
from cwplang.model.nodes import PICKS, held_by
from cwplang.model.plan import Choose, Rank
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.queries.choices import Choice, choices
from cwplang.queries.drawable import Drawable, simplex_of
from cwplang.queries.result import Interval, bracketed, interval, real
from cwplang.search.budget import Budget
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Order, Standing, Unverified

MOST_STRATEGIES = 200
"""With more in all, a decision has one row."""
_MOST_PRICED = 12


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
    decision: str = ""
    """Its name or, for a strategy, that of its decision."""
    expected: Interval | None = None
    """The range of its expected payoff, in money. Only the first few rows have it."""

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
    lists_all: bool = False
    choices: tuple[Choice, ...] = ()
    is_joint: bool = False
    """Whether a judged utility was stretched along with the probabilities."""
    in_shares: bool = False
    """Whether a distance is how far each input goes towards its limit, as a share of the way."""

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def answer(engine: Engine, model: Model, request: Rank, *, in_full: bool = True) -> RankResult:
    """Unless `in_full`, it has no confidences, expected payoffs or later choices."""
    found = solver_for(engine, model).standings(request.given, with_confidence=in_full)
    rows = list(range(len(model.decisions)))
    if not request.lists_all and in_full and len(rows) > MOST_STRATEGIES:
        rows = _closest_of_each(model, found.decisions)
    placed = {rows[at]: place for at, place in places([found.decisions[each].order for each in rows]).items()}
    payoffs = _expected_payoffs(engine, model, request, _worth_pricing(model, placed, request)) if in_full else {}
    is_joint = isinstance(model.utility, Judged)
    return RankResult(
        given=request.given.text or None,
        incoherence=real(found.incoherence),
        decisions=tuple(
            _ranked(
                model, at, found.decisions[at] if in_full else found.decisions[at]._replace(strategy=None), place
            )._replace(expected=payoffs.get(at))
            for at, place in placed.items()
        ),
        lists_all=request.lists_all,
        choices=choices(engine, request.later()) if request.later and in_full else (),
        is_joint=is_joint,
        in_shares=model.levels_are_shares,
        contradictions=found.contradictions,
        # With a judged utility, where a decision is best depends on more than the probabilities.
        _simplex=None if is_joint else simplex_of(model, request.given),
    )


def _closest_of_each(model: Model, standings: Sequence[Standing]) -> list[int]:
    """Each decision, or a closest of its strategies."""
    closest: dict[str, int] = {}
    for at in sorted(
        range(len(standings)), key=lambda at: (not standings[at].order, standings[at].order, not standings[at].bracket)
    ):
        closest.setdefault(model.decisions[at].declared_name, at)
    return sorted(closest.values())


def _worth_pricing(model: Model, order: Iterable[int], request: Rank) -> list[int]:
    """The first few rows that the text shows, but for whole trees."""
    first: dict[str, int] = {}
    for at in order:
        decision = model.decisions[at]
        first.setdefault((not request.lists_all and decision.tree) or decision.name, at)
    return [at for at in list(first.values())[:_MOST_PRICED] if not held_by(model.decisions[at].formula) & PICKS]


def _expected_payoffs(engine: Engine, model: Model, request: Rank, rows: Sequence[int]) -> dict[int, Interval]:
    """In money, at the least level. They are left out if they can't be had quickly, or a float can't hold them."""
    decisions = tuple(model.decisions[at]._replace(utility=model.decisions[at].payoff) for at in rows)
    searched = Searched(tuple(each.formula for each in decisions), model.searched.given) if model.searched else None
    is_linear = not searched or searched.is_linear
    in_money = replace(model, decisions=decisions, utility=None, searched=None if is_linear else searched)
    try:
        solver = solver_for(engine, in_money, budget=Budget(engine.control, queries=0.2))
        found = solver.choices(Choose((), ZERO, request.given, None)) if rows else None
        return {at: interval(*ends) for at, ends in zip(rows, found.expectations)} if found and found.is_proved else {}
    except (Unverified, Problem):
        return {}


def places(orders: Sequence[Order | None]) -> dict[int, int | None]:
    """Each index, the least order first, with its place. Equal ones share a place and keep their order; None has none."""
    placed = sorted((order, index) for index, order in enumerate(orders) if order is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, order in enumerate(orders) if order is None)


def _ranked(model: Model, index: int, standing: Standing, place: int | None) -> Ranked:
    order, distance, reconciled, confidence, mixture, bracket, is_alone, strategy = standing
    decision = model.decisions[index]
    if order:
        status = (
            Status.QUALIFIED
            if order[0]
            else Status.PREFERRED
            if confidence or (is_alone and not strategy)
            else Status.PREFERABLE
        )
    else:
        status = Status.UNDECIDED if bracket else Status.DOMINATED
    return Ranked(
        name=f"{decision.name}[{', '.join(strategy.picks)}]" if strategy else decision.name,
        decision=decision.declared_name,
        distance=None if distance is None else real(distance),
        rank=place,
        status=status,
        confidence=real(confidence) if confidence else None,
        mixture=None if mixture is None else {model.decisions[k].name: real(each) for k, each in mixture.items()},
        rules=strategy.rules if strategy else decision.rules,
        range=bracket and bracketed(*bracket),
        reconciled=None if reconciled is None else real(reconciled),
    )
