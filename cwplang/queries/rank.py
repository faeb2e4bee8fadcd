"""`rank`: how close each decision is to being the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from math import inf
from typing import NamedTuple

from cwplang.engine.groups import Engine
from cwplang.graph.stages import Strategy
from cwplang.model.model import Model
from cwplang.model.plan import MOST_STRATEGIES, LaterChoices, Rank
from cwplang.model.utility import Judged
from cwplang.queries.choices import Choice, choices, closest_strategy
from cwplang.queries.drawable import Drawable, simplex_of
from cwplang.queries.expected import expected_payoffs
from cwplang.queries.result import Interval, bracketed, real
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Order, Standing

_MOST_PRICED = 12
_MOST_TIES_PRICED = 32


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
    all_choices: bool = True
    """If not, the innermost were too many to rank."""
    is_joint: bool = False
    """Whether a judged utility was stretched along with the probabilities."""
    in_shares: bool = False
    """Whether a distance is how far each input goes towards its limit, as a share of the way."""
    _leading: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def leading(self) -> list[Ranked]:
        """A row for each decision: of its closest strategies, the one that is expected to pay most."""
        return [each for each in self.decisions if each.name in self._leading or not self._leading]

    @property
    def by_decision(self) -> "RankResult":
        """The `leading` rows alone, each with its decision's name, place and status. After `rank all`, every row as it is."""
        leading = self.leading
        if self.lists_all or all(each.name == each.decision for each in leading):
            return self
        ranks = [each.rank for each in leading]
        able = [e for e in leading if e.standing == 0 or (e.standing is None and e.range and not e.range.lower)]
        rows = []
        for each in leading:
            row = each._replace(name=each.decision, rank=each.rank and ranks.index(each.rank) + 1)
            if each.status is Status.DOMINATED and each.name != each.decision:
                # What beats one strategy may not beat another.
                row = row._replace(rules=(), mixture=None)
            elif able == [each] and each.standing == 0 and not self.is_joint:
                row = row._replace(status=Status.PREFERRED)
            rows.append(row)
        return replace(self, decisions=tuple(rows), _leading=frozenset())

    @property
    def best(self) -> list[str]:
        return [each.name for each in self.decisions if each.rank == 1]


def answer(engine: Engine, model: Model, request: Rank, *, in_full: bool = True) -> RankResult:
    """Unless `in_full`, it has no confidences, expected payoffs or later choices."""
    found = solver_for(engine, model).standings(request.given, with_confidence=in_full)
    rows, payoffs, leading = list(range(len(model.decisions))), {}, {}
    if in_full:
        closest = _closest_rows(model, found.decisions, by_decision=not request.lists_all)
        payoffs = expected_payoffs(engine, model, request.given, _worth_pricing(closest))
        leading = {name: max(own, key=lambda at: _merit(payoffs.get(at))) for name, own in closest.items()}
        rows = sorted(leading.values()) if len(rows) > MOST_STRATEGIES and not request.lists_all else rows
    placed = {rows[at]: place for at, place in places([found.decisions[each].order for each in rows]).items()}
    occasions = request.later() if request.later and in_full else LaterChoices()
    later = choices(engine, occasions.listed) if occasions.listed else ()
    ranked = {}
    for at, place in placed.items():
        best = found.decisions[at].best_options if in_full else None
        strategy = closest_strategy(model.decisions[at].name, best, later) if best else None
        ranked[at] = _ranked(model, at, found.decisions[at], strategy, place, payoffs.get(at))
    is_joint = isinstance(model.utility, Judged)
    return RankResult(
        given=request.given.text or None,
        incoherence=real(found.incoherence),
        decisions=tuple(ranked.values()),
        lists_all=request.lists_all,
        choices=later,
        all_choices=occasions.are_all,
        is_joint=is_joint,
        in_shares=model.levels_are_shares,
        contradictions=found.contradictions,
        _leading=frozenset(ranked[at].name for at in leading.values()),
        # With a judged utility, where a decision is best depends on more than the probabilities.
        _simplex=None if is_joint else simplex_of(model, request.given),
    )


def _closest_rows(model: Model, standings: Sequence[Standing], *, by_decision: bool) -> dict[str, list[int]]:
    """The closest first: each decision with those of its strategies that tie for closest, or else each row by itself."""

    def closeness(at: int) -> tuple[object, ...]:
        return not standings[at].order, standings[at].order, not standings[at].bracket

    found: dict[str, list[int]] = {}
    for at in sorted(range(len(standings)), key=closeness):
        own = found.setdefault(model.decisions[at].declared_name if by_decision else model.decisions[at].name, [])
        if not own or (standings[at].order and closeness(at) == closeness(own[0])):
            own.append(at)
    return found


def _worth_pricing(closest: Mapping[str, Sequence[int]]) -> list[int]:
    """The first few rows that the text shows, and the strategies that could take their places."""
    return [at for own in list(closest.values())[:_MOST_PRICED] for at in own[:_MOST_TIES_PRICED]]


def _merit(expected: Interval | None) -> float:
    return expected.lower / 2 + expected.upper / 2 if expected else -inf


def places(orders: Sequence[Order | None]) -> dict[int, int | None]:
    """Each index, the least order first, with its place. Equal ones share a place and keep their order; None has none."""
    placed = sorted((order, index) for index, order in enumerate(orders) if order is not None)
    found: dict[int, int | None] = {}
    for _, run in groupby(placed, lambda each: each[0]):
        found.update(dict.fromkeys([index for _, index in run], len(found) + 1))
    return found | dict.fromkeys(index for index, order in enumerate(orders) if order is None)


def _ranked(
    model: Model,
    index: int,
    standing: Standing,
    strategy: Strategy | None,
    place: int | None,
    expected: Interval | None,
) -> Ranked:
    order, distance, reconciled, confidence, mixture, bracket, is_alone, _ = standing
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
        expected=expected,
    )
