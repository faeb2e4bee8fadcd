"""`recommend`: what to do, how sure that is, and what would change it."""

from dataclasses import dataclass, replace
from math import ceil

from cwplang.control import Spent
from cwplang.diagnostics import Code, Problem
from cwplang.engine.groups import Engine, EngineForVariants
from cwplang.engine.what_if import each_view
from cwplang.graph.formula import has_unknowns
from cwplang.model.model import Model
from cwplang.model.plan import Recommend
from cwplang.model.rational import from_float
from cwplang.model.utility import Curve
from cwplang.queries import choose
from cwplang.queries.choose import ChooseResult, Expectation
from cwplang.queries.inputs import allowance_for
from cwplang.queries.payoffs import payoff_limits
from cwplang.queries.result import Interval, Result, real
from cwplang.queries.tails import open_shapes
from cwplang.queries.what_if import Findings, WhatIf, least_regret, what_if
from cwplang.solvers.interface import Unverified

_MOST_OPTIONS = 5_000
"""Each takes two programs or searches for its expectation alone."""
_MOST_EXPERTS = 12
_STEPS = 8
"""Into which the choice's range of utility is cut, to find where a regret costs the most money."""


@dataclass(frozen=True, kw_only=True)
class RecommendResult(Result):
    query = "recommend"
    given: str | None
    level: float
    choice: tuple[str, ...]
    """The decisions of least worst regret."""
    regret: float
    """In utility."""
    regret_in_money: float | None
    """Under a utility, the most by which that can lower a certainty equivalent. None if the utility is vague."""
    contenders: tuple[str, ...]
    """The decisions that can be best."""
    expectations: tuple[Expectation, ...]
    payoffs: dict[str, Interval] | None
    """Under a utility, each decision's expectation in money."""
    views: dict[str, tuple[str, ...]]
    """If a small panel disagrees: each expert's choice when she has all the weight."""
    what_if: tuple[WhatIf, ...]
    left_out: tuple[str, ...]
    """The inputs past the twelve whose ends move the choice's lead most."""
    untried: tuple[str, ...]
    """The inputs that the work allowed did not reach."""
    open_shapes: tuple[str, ...]
    """The continuous variables that leave a range which is no input's."""
    plans: dict[str, tuple[str, ...]]
    """What each strategy does that is the choice, now or in `what_if`."""
    proved: bool
    """If not, a search ran out of effort: `choice` and `contenders` hold all that it could not rule out."""


def answer(engine: Engine, model: Model, request: Recommend) -> RecommendResult:
    left = choose.with_strategies_left(engine, model, request.given, None)
    _require_few(len(left.decisions), engine.control.effort)
    now = choose.answer(engine, left, least_regret(request, "admissible"))
    choice, contenders = now.chosen["regret"], now.chosen["admissible"]
    regret = max(now.worst_regret or 0.0, 0.0) if len(contenders) > 1 else 0.0
    has_rivals = len(left.decisions) > 1 or bool(model.listed)
    found = what_if(engine, model, request, choice[0]) if has_rivals else Findings([], [], [], {})
    views = _views(engine, model, request, now) if has_rivals else {}
    return RecommendResult(
        given=now.given,
        level=now.level,
        choice=choice,
        regret=regret,
        regret_in_money=_in_money(left, now, regret),
        contenders=contenders,
        expectations=now.expectations,
        payoffs=_payoffs(engine, left, request) if model.utility else None,
        views={expert: own.chosen["regret"] for expert, own in views.items()},
        what_if=tuple(found.what_if),
        left_out=tuple(found.left_out),
        untried=tuple(found.untried),
        open_shapes=open_shapes(model.beliefs, model.decision_variables),
        plans=_plans([now, *views.values()], found),
        proved=now.proved,
        contradictions=now.contradictions,
    )


def _require_few(options: int, effort: float) -> None:
    if options > (most := int(_MOST_OPTIONS * max(effort, 1))):
        message = f"there are {options:,} options and plans to weigh, past the limit of {most:,} for a recommendation"
        advice = f"`rank` finds the best plan without listing them; `--effort {ceil(options / _MOST_OPTIONS)}` weighs them all"
        raise Problem(Code.LIMIT, None, message, advice)


def _views(engine: Engine, model: Model, request: Recommend, now: ChooseResult) -> dict[str, ChooseResult]:
    """All of them, or none."""
    if not any(each.averaged for each in now.contradictions):
        return {}
    variables = model.compared(request.given)
    if len(views := each_view(engine, model.beliefs, variables, _MOST_EXPERTS)) < 2:
        return {}
    own = EngineForVariants(allowance_for(engine, model, variables, 1 / len(views)))
    try:
        return {e: choose.answer(own, replace(model, beliefs=view), least_regret(request)) for e, view in views.items()}
    except (Spent, Problem, Unverified):
        return {}


def _plans(answers: list[ChooseResult], found: Findings) -> dict[str, tuple[str, ...]]:
    named = {name for each in answers for name in each.chosen["regret"]}
    named |= {name for each in found.what_if for part in each.parts for name in part.choice}
    rules = {each.name: each.rules for answer in answers for each in answer.expectations if each.rules} | found.rules
    return {name: each for name, each in rules.items() if name in named}


def _payoffs(engine: Engine, model: Model, request: Recommend) -> dict[str, Interval]:
    searched = None
    if model.searched and (model.has_parametric_decisions or model.chances):
        searched = model.searched._replace(utilities=tuple(each.formula for each in model.decisions), rises=None)
    decisions = tuple(each._replace(utility=each.payoff) for each in model.decisions)
    neutral = replace(model, decisions=decisions, utility=None, searched=searched)
    found = choose.answer(engine, neutral, least_regret(request)._replace(criteria=()))
    return {each.name: each.certain for each in found.expectations if each.certain}


def _in_money(model: Model, now: ChooseResult, regret: float) -> float | None:
    """The widest gap between the certainty equivalents of a utility that the choice can have and that plus the regret."""
    if not (curve := model.utility) or not regret:
        return regret
    if not isinstance(curve, Curve) or has_unknowns(curve):
        return None
    paid = [end for each in model.decisions for end in payoff_limits(model, each) or ()]
    own = next(each for each in now.expectations if each.name in now.chosen["regret"])
    low, high = own.lower or 0, min(own.upper or 0, max(each.upper or 0 for each in now.expectations) - regret)
    gaps = []
    for utility in (low + (high - low) * step / _STEPS for step in range(_STEPS + 1)):
        worse, better = (curve.money(from_float(each), min(paid), max(paid)) for each in (utility, utility + regret))
        if worse is None or better is None:
            return None
        gaps.append(better - worse)
    return real(max(gaps))
