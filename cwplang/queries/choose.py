"""`choose`: the standard criteria for deciding with a set of distributions, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.lp.form import Form
from cwplang.model.model import Decision, Model
from cwplang.model.plan import Choose
from cwplang.model.rational import ONE, ZERO, Floats
from cwplang.model.utility import Curve
from cwplang.queries.comparisons import Comparisons
from cwplang.queries.contest import Contest, terms_of
from cwplang.queries.credal import CredalSet, are_close
from cwplang.queries.engine import Engine, lanes
from cwplang.queries.rank import best_with_range_stakes
from cwplang.queries.result import Interval, Result, interval, real

_POINTS_KEPT = 2_000_000
"""In cells."""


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
    best_with_range_stakes: tuple[str, ...] | None = None
    worst_regret: float | None = None
    """That of the decisions chosen by `regret`."""


def choose(engine: Engine, model: Model, request: Choose) -> ChooseResult:
    given, utilities = request.given.event, [decision.utility for decision in model.decisions]
    variables = model.decision_variables.union(given.scope)
    view = (engine.reconciled if request.level is None else engine.stated)(model.beliefs, variables)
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
    ranges = _Ranges(engine, credal, [contest.payoffs[first] for first in contest.first])
    comparisons = Comparisons(credal, contest, ranges.points, engine.control)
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
        best_with_range_stakes=best_with_range_stakes(engine, model, request.given),
        worst_regret=real(comparisons.least_regret[1]) if "regret" in chosen else None,
    )


class _Ranges:
    """Each entrant's lowest and highest expectation, worked out exactly where a tie could turn on it."""

    def __init__(self, engine: Engine, credal: CredalSet, payoffs: Sequence[Form]) -> None:
        self._credal, self._payoffs = credal, payoffs
        self._exact: set[int] = set()
        every = len(payoffs) * 2 * credal.cone.width // _POINTS_KEPT + 1
        engine.control.expect(len(payoffs))

        def solve(entrants: Sequence[int]) -> tuple[dict[int, tuple[fmpq, fmpq]], list[Floats]]:
            own, ends, points = credal.fork(), {}, []
            # All the lowest and then all the highest: a decision's own two lie as far apart as any.
            optima = [[own.lowest(payoffs[k] if is_low else -payoffs[k]) for k in entrants] for is_low in (True, False)]
            for entrant, low, high in zip(entrants, *optima):
                ends[entrant] = min(low.value, -high.value), max(low.value, -high.value)
                points += [low.floats, high.floats] if entrant % every == 0 else []
                engine.control.advance()
            return ends, points

        found = engine.control.map(solve, lanes(range(len(payoffs))))
        self.ends = dict(sorted(item for ends, _ in found for item in ends.items()))
        self.points = [point for _, points in found for point in points]

    def best(self, optimism: fmpq) -> list[int]:
        def score(entrant: int) -> fmpq:
            return optimism * self.ends[entrant][1] + (ONE - optimism) * self.ends[entrant][0]

        # The ends can cancel, so nearness is judged on their scale.
        leader = max(self.ends, key=score)
        shifts = {k: 2 * sum(map(abs, (*ends, *self.ends[leader])), ZERO) for k, ends in self.ends.items()}
        near = [k for k, shift in shifts.items() if are_close(score(k) + shift, score(leader) + shift)]
        if len(near) > 1:
            self._refine(near)
        top = max(map(score, near))
        return [entrant for entrant in near if score(entrant) == top]

    def overlapping_the_best(self) -> list[int]:
        leader = self.best(ZERO)[0]
        if near := [k for k, (_, upper) in self.ends.items() if k != leader and are_close(upper, self.ends[leader][0])]:
            self._refine([leader, *near])
        return [entrant for entrant, (_, upper) in self.ends.items() if upper >= self.ends[leader][0]]

    def _refine(self, entrants: Sequence[int]) -> None:
        for entrant in sorted(set(entrants) - self._exact):
            low, high = (self._credal.lowest(self._payoffs[entrant] * sign, exactly=True) for sign in (ONE, -ONE))
            self.ends[entrant] = low.value, -high.value
            self._exact.add(entrant)


def _expectation(model: Model, decision: Decision, lower: fmpq, upper: fmpq) -> Expectation:
    low: fmpq | None = lower
    high: fmpq | None = upper
    if isinstance(model.utility, Curve) and (paid := model.beliefs.possibility.extremes(decision.payoff)):
        low, high = model.utility.money(lower, *paid), model.utility.money(upper, *paid)
    return Expectation(
        decision.name, real(lower), real(upper), None if low is None or high is None else interval(low, high)
    )
