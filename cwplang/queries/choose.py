"""`choose`: the standard criteria for deciding with a set of distributions, side by side."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph.formula import has_unknowns
from cwplang.model.bound import Condition
from cwplang.model.model import Decision, Model
from cwplang.model.plan import Choose
from cwplang.model.utility import Curve, Judged
from cwplang.queries.payoffs import payoff_limits
from cwplang.queries.result import Interval, Result, interval, real
from cwplang.solvers import solver_for


class Expectation(NamedTuple):
    name: str
    lower: float | None
    upper: float | None
    certain: Interval | None
    """Both ends as sure amounts of money; None if a judged utility leaves that open."""
    rules: tuple[str, ...] = ()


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
    proved: bool = True
    """If not, a search ran out of effort: ranges may be too wide, and criteria keep what could not be ruled out."""
    pruned: bool = False
    """Whether the strategies were so many that those which take a beaten option were left out."""
    _regrets_seen: tuple[float, ...] = field(default=(), repr=False, compare=False)

    @property
    def scores(self) -> dict[str, float]:
        """Rough numbers that are highest for the decisions of least regret."""
        return {each.name: -regret for each, regret in zip(self.expectations, self._regrets_seen)}


def answer(engine: Engine, model: Model, request: Choose) -> ChooseResult:
    is_pruned, model = bool(model.listed), with_strategies_left(engine, model, request.given, request.level)
    found, decisions = solver_for(engine, model).choices(request), model.decisions
    chosen = found.chosen or {criterion: set() for criterion in request.criteria}
    return ChooseResult(
        given=request.given.text or None,
        at=None if request.level is None else real(request.level),
        level=real(found.level),
        least_level=real(found.least_level),
        optimism=real(request.optimism),
        has_utility=model.utility is not None,
        expectations=tuple(_expectation(model, *each) for each in zip_longest(decisions, found.expectations)),
        chosen={name: tuple(decisions[at].name for at in sorted(picked)) for name, picked in chosen.items()},
        worst_regret=None if found.worst_regret is None else real(found.worst_regret),
        proved=found.is_proved,
        pruned=is_pruned,
        _regrets_seen=tuple(found.regrets_seen),
        contradictions=found.contradictions,
    )


def with_strategies_left(engine: Engine, model: Model, given: Condition, level: fmpq | None) -> Model:
    """In place of each whole tree, its strategies that take no option which another beats throughout the level."""
    if not model.listed:
        return model
    from cwplang.solvers.pruning import options_left

    listed = model.listed(options_left(engine, model, given, level))
    return replace(model, decisions=listed.decisions, utility=listed.utility, searched=listed.searched, listed=None)


def _expectation(model: Model, decision: Decision, ends: tuple[fmpq, fmpq] | None) -> Expectation:
    if not ends:
        return Expectation(decision.name, None, None, None, decision.rules)
    lower, upper = ends
    low: fmpq | None = lower
    high: fmpq | None = upper
    if has_unknowns(model.utility) or isinstance(model.utility, Judged):
        low = high = None
    elif isinstance(model.utility, Curve) and (paid := payoff_limits(model, decision)):
        low, high = model.utility.money(lower, *paid), model.utility.money(upper, *paid)
    certain = None if low is None or high is None else interval(low, high)
    return Expectation(decision.name, real(lower), real(upper), certain, decision.rules)
