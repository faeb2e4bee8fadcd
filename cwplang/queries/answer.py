"""From a step of the plan to its result. The module of this package that is named after the query has its `answer`."""

from dataclasses import replace
from functools import partial
from importlib import import_module

from cwplang.engine.groups import Engine
from cwplang.model import plan
from cwplang.model.beliefs import Settling
from cwplang.model.utility import Points
from cwplang.queries.conditions import impossible_conditions
from cwplang.queries.estimates import held_at_estimates
from cwplang.queries.refinement import on_fine_enough_grids
from cwplang.queries.result import Result


def answer(engine: Engine, step: plan.Step) -> Result:
    return on_fine_enough_grids(step, partial(_answer, engine))


def _answer(engine: Engine, step: plan.Step) -> Result:
    model = step.model
    result: Result = import_module(f"cwplang.queries.{step.keyword}").answer(engine, model, step.request)
    contradictions = result.contradictions
    if isinstance(model.utility, Points) and model.utility.judged:
        contradictions += engine.reconciled(model.utility.judged.beliefs, [0]).contradictions
    return replace(
        result,
        span=step.span,
        where=step.where or None,
        title=model.captions.title,
        unit=model.captions.unit,
        by=step.by or None,
        contradictions=contradictions,
        impossible=result.impossible or impossible_conditions(engine, step),
        settle=model.beliefs.settling,
        pooled=len(model.beliefs.experts) > 1 and model.beliefs.settling is Settling.EVENLY,
        over_settings=bool(model.searched) and model.has_recipe,
        learned=step.compares_decisions and model.decisions_rest_on_cases,
        held=held_at_estimates(model, step.request),
        _change=step.change,
        _declared=tuple(decision.name for decision in model.decisions),
    )
