"""The least levels at which some setting breaks a claim, and at which some setting meets it."""

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.model.model import Model
from cwplang.model.nodes import Numeric
from cwplang.model.plan import Infer
from cwplang.model.rational import ONE, from_float
from cwplang.search.budget import Budget
from cwplang.search.threshold import Threshold, threshold
from cwplang.solvers.interface import Levels
from cwplang.solvers.settings.demands import AtLeastZero
from cwplang.solvers.settings.space import Space, impossible_condition, over_settings
from cwplang.solvers.settings.standings import PRECISION

_AT_ONCE = 1e-9
"""A claim that holds with equality gives way within rounding of the level at which it does."""


@over_settings
def levels(engine: Engine, model: Model, request: Infer, budget: Budget) -> Levels:
    space = Space(engine, model, engine.stated)
    for margin in request.margins:
        space.checked_goal(margin.formula, request.text, None, budget)
    least = float(space.settings.least_level)

    def first_met(formulas: list[Numeric], strictly: bool, part: Budget) -> Threshold:
        return threshold(AtLeastZero(space, formulas, space.region, strictly=strictly), least, 1.0, PRECISION, part)

    breaches = [
        first_met([build.times(-ONE, formula)], not is_strict, part)
        for (formula, is_strict), part in budget.part(0.7).shared(request.margins)
    ]
    met = first_met([each.formula for each in request.margins], all(each.is_strict for each in request.margins), budget)
    if all(each.proved is None for each in (met, *breaches)):
        raise impossible_condition()
    proved = min((each.proved for each in breaches if each.proved is not None), default=None)
    reached = min((each.reached for each in breaches if each.reached is not None), default=None)
    is_settled = met.is_settled and all(
        each.is_settled or (each.proved or 0) >= (reached or 2) - PRECISION for each in breaches
    )
    return Levels(
        broken_at=(_exact(proved), _exact(least if reached is not None and reached - least < _AT_ONCE else reached)),
        met_at=(_exact(met.proved), _exact(met.reached)),
        fails_at_once=reached == least,
        is_settled=is_settled,
        contradictions=space.settings.contradictions,
    )


def _exact(level: float | None) -> fmpq | None:
    return None if level is None else from_float(level)
