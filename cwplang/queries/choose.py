"""`choose`: the standard criteria for deciding with a set of distributions, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.comparisons import Comparisons
from cwplang.engine.contest import Contest, terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.ranges import Ranges
from cwplang.model.model import Decision, Model
from cwplang.model.plan import Choose
from cwplang.model.rational import ONE, ZERO
from cwplang.model.utility import Curve
from cwplang.queries.result import Interval, Result, interval, real


class Expectation(NamedTuple):
    name: str
    lower: float | None
    upper: float | None
    certain: Interval | None
    """Both ends as sure amounts of money; None if a judged utility leaves that open."""


@dataclass(frozen=True, kw_only=True)
class ChooseResult(Result):
    query = "choose"
    given: str | None
    at: float | None
    level: float
    least_level: float
    optimism: float
    has_utility: bool
    expectations: tuple[Expectation, ...]
    chosen: dict[str, tuple[str, ...]]
    worst_regret: float | None = None
    """That of the decisions chosen by `regret`."""


def choose(engine: Engine, model: Model, request: Choose) -> ChooseResult:
    given, utilities = request.given.event, [decision.utility for decision in model.decisions]
    view = engine.at(request.level, model.beliefs, model.compared(request.given))
    credal = CredalSet(engine.cone(view.beliefs, terms_of(utilities, given)), given, request.level)
    result = ChooseResult(
        given=request.given.text or None,
        at=None if request.level is None else real(request.level),
        level=real(credal.level),
        least_level=real(credal.least_level),
        optimism=real(request.optimism),
        has_utility=model.utility is not None,
        expectations=tuple(Expectation(decision.name, None, None, None) for decision in model.decisions),
        chosen=dict.fromkeys(request.criteria, ()),
        contradictions=view.contradictions,
    )
    if credal.is_empty:
        return result

    contest = Contest(credal.cone, utilities, given)
    ranges = Ranges(credal, [contest.payoffs[first] for first in contest.first], engine.control)
    comparisons = Comparisons(credal, contest, ranges, engine.control)
    criteria: dict[str, Callable[[], Sequence[int]]] = {
        "maximin": lambda: ranges.best(ZERO),
        "maximax": lambda: ranges.best(ONE),
        "hurwicz": lambda: ranges.best(request.optimism),
        "interval": ranges.overlapping_the_best,
        "maximal": lambda: comparisons.maximal,
        "admissible": lambda: comparisons.admissible,
        "regret": lambda: comparisons.least_regret[0],
    }
    chosen = {criterion: set(criteria[criterion]()) for criterion in request.criteria}
    pairs = list(zip(model.decisions, contest.entrant))
    return replace(
        result,
        expectations=tuple(_expectation(model, decision, *ranges.ends[entrant]) for decision, entrant in pairs),
        chosen={
            name: tuple(each.name for each, entrant in pairs if entrant in picked) for name, picked in chosen.items()
        },
        worst_regret=real(comparisons.least_regret[1]) if "regret" in chosen else None,
    )


def _expectation(model: Model, decision: Decision, lower: fmpq, upper: fmpq) -> Expectation:
    low: fmpq | None = lower
    high: fmpq | None = upper
    if isinstance(model.utility, Curve) and (paid := model.beliefs.possibility.extremes(decision.payoff)):
        low, high = model.utility.money(lower, *paid), model.utility.money(upper, *paid)
    return Expectation(
        decision.name, real(lower), real(upper), None if low is None or high is None else interval(low, high)
    )
