"""The range of a formula over the settings at a level, and at each tenth of a level."""

from collections.abc import Callable, Iterable, Iterator
from math import copysign, inf, isfinite
from typing import cast

from flint import fmpq

from cwplang.engine.groups import Engine, Grounds
from cwplang.engine.pooling import alone, shares_in
from cwplang.graph import build
from cwplang.graph.enclosure import enclosure
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.model import Model
from cwplang.model.nodes import EventNode, Expectation, Numeric
from cwplang.model.plan import Asked
from cwplang.model.rational import ONE, from_float
from cwplang.search.budget import Budget
from cwplang.search.extremes import Extremes, extremes
from cwplang.solvers.interface import Contradictions, Corner, Ends, Range
from cwplang.solvers.settings.rollback import Rollback, best_expectations
from cwplang.solvers.settings.space import Space, impossible_condition, over_settings

_ROUNDING = 1e-13
_TENTHS = [fmpq(each, 10) for each in range(11)]


@over_settings
def with_envelope(
    engine: Engine, model: Model, formula: Numeric, text: str, level: fmpq | None, budget: Budget
) -> Range:
    """The formula's range, and what the experts' own ranges span."""
    space = Space.for_level(engine, model, level)
    whole = range_of(space, formula, text, level, budget)
    owns = list(_own_ends(engine, model, space, formula, text, level, budget)) if whole.ends else []
    return whole._replace(envelope=(min(e[0] for e in owns), max(e[1] for e in owns)) if owns else None)


def range_of(space: Space, formula: Numeric, text: str, level: fmpq | None, budget: Budget) -> Range:
    search = _search_for(space, formula, text, level, budget)
    least, contradictions = space.settings.least_level, space.settings.contradictions
    found = Range(None, least if level is None else level, least, contradictions=contradictions)
    if space.is_empty(level):
        return found
    ends = search()
    proved, reached = as_ends(ends, formula)
    return found._replace(ends=proved, reached=reached, is_settled=ends.is_settled)


def _search_for(
    space: Space, formula: Numeric, text: str, level: fmpq | None, budget: Budget
) -> Callable[[], Extremes]:
    """It is compiled at once, which shows the inputs that it ranges over."""
    if isinstance(formula, Expectation) and formula.has_picks:
        payoff, given = build.as_numeric(formula.operands[0]), cast(EventNode, formula.operands[1])
        Rollback(space, payoff, given)
        return lambda: best_expectations(space, payoff, given, float(level or 0), budget)
    goal = space.checked_goal(formula, text, level, budget)
    return lambda: extremes(goal, space.region(level), budget)


def as_ends(found: Extremes, formula: Numeric) -> tuple[Ends, Ends]:
    """What was proved and what was reached, within what the formula plainly can be."""
    if found.high.best.value == -inf and found.is_settled:
        raise impossible_condition()
    # The enclosure rounds to the nearest float, and must not cut into a proof. Whole ends, such as 0 and 1, are kept.
    least, greatest = (
        end if end.is_integer() else end * (1 + copysign(_ROUNDING, side * end))
        for side, end in zip((-1, 1), enclosure(formula))
    )
    numbers = [min(max(each, least), greatest) for each in (*found.proved, *found.reached)]
    if not all(map(isfinite, (*numbers, *found.reached))):
        raise Unverified("the search found no bounds for it; a higher --effort may")
    low, high, first, last = map(from_float, numbers)
    return (low, high), (min(first, last), max(first, last))


@over_settings
def risk_curve(engine: Engine, model: Model, asked: Asked, budget: Budget) -> tuple[list[Corner], Contradictions]:
    assert asked.formula is not None
    space = Space(engine, model, engine.stated)
    space.goal([asked.formula])
    least = space.settings.least_level
    levels = [least, *(each for each in _TENTHS if each > least)]
    engine.control.expect(len(levels))
    corners: list[Corner] = []
    for level, part in budget.shared(levels):
        found = range_of(space, asked.formula, asked.term.text, level, part)
        assert found.ends and found.reached
        low, high = found.reached if found.is_settled else found.ends
        # A level that moves an end no further adds no point.
        if not corners or high > corners[-1].x:
            corners.append(Corner(high, level, found.is_settled))
        if low < corners[0].x:
            corners.insert(0, Corner(low, level, found.is_settled))
        engine.control.advance()
    return corners, space.settings.contradictions


def _own_ends(
    engine: Engine, model: Model, space: Space, formula: Numeric, text: str, level: fmpq | None, budget: Budget
) -> Iterator[Ends]:
    """The range when each expert who judges the formula's inputs has all the weight."""
    groups = model.beliefs.groups_about(each.id for each in model.inputs_of([formula])) if model.beliefs.experts else []
    for expert, part in budget.shared(list(dict.fromkeys(expert for group in groups for expert in shares_in(group)))):

        def hers(beliefs: Beliefs, variables: Iterable[int], expert: str = expert) -> Grounds:
            if beliefs.settling is Settling.LEAST_LOSS:
                return engine.at(level, beliefs.pooling({expert: ONE}), variables)
            grounds = engine.at(level, beliefs, variables)
            return grounds._replace(beliefs=alone(grounds.beliefs, expert))

        search = _search_for(own := space.on(hers), formula, text, level, part)
        if not own.is_empty(level):
            found = search()
            if all(map(isfinite, (*found.proved, *found.reached))):
                yield as_ends(found, formula)[found.is_settled]
