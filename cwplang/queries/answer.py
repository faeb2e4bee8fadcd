"""From a step of the plan to its result."""

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from cwplang.engine.groups import Engine
from cwplang.model import plan
from cwplang.model.utility import Points
from cwplang.queries.conditions import impossible_conditions
from cwplang.queries.result import Result


def answer(engine: Engine, step: plan.Step, check_step: Callable[[plan.Step], None]) -> Result:
    """`check_step` looks over the assumptions of any further models that the query makes."""
    result, utility = _dispatch(engine, step, check_step), step.model.utility
    if not isinstance(step.request, plan.Sweep):
        result = replace(result, impossible=impossible_conditions(engine, step, result.contradictions))
    if isinstance(utility, Points) and utility.judged:
        of_utility = engine.reconciled(utility.judged.beliefs, [0]).contradictions
        result = replace(result, contradictions=result.contradictions + of_utility)
    return replace(result, span=step.span, where=step.where or None, by=step.by or None, _step=step)


def _dispatch(engine: Engine, step: plan.Step, check_step: Callable[[plan.Step], None]) -> Result:
    # A run loads only the queries that it asks: on a small model, loading is most of the time.
    model, request = step.model, step.request
    match request:
        case plan.Check():
            from cwplang.queries.check import check

            return check(engine, model.beliefs, request.utility)
        case plan.Reconcile():
            from cwplang.queries.reconcile import reconcile

            return reconcile(engine, model.beliefs, request.utility)
        case plan.Rank():
            from cwplang.queries.rank import rank

            return rank(engine, model, request.given)
        case plan.Bounds():
            from cwplang.queries.bounds import bounds

            return bounds(engine, request)
        case plan.Mbr():
            from cwplang.queries.mbr import mbr

            return mbr(engine, request.asked.beliefs, request.asked.term)
        case plan.Infer():
            from cwplang.queries.infer import infer

            return infer(engine, request)
        case plan.Posterior():
            from cwplang.queries.posterior import posterior

            return posterior(engine, model)
        case plan.Show():
            from cwplang.queries.show import show

            return show(model)
        case plan.Explain():
            from cwplang.queries.explain import explain

            return explain(engine, model, request)
        case plan.Choose():
            from cwplang.queries.choose import choose

            return choose(engine, model, request)
        case plan.Ask():
            from cwplang.queries.ask import ask

            return ask(engine, model, request)
        case plan.Value():
            from cwplang.queries.value import value

            return value(engine, model, request)
        case plan.Sweep():
            from cwplang.queries.sweep import sweep

            return sweep(engine, request, check_step)
        case plan.Panel():
            from cwplang.queries.panel import panel

            return panel(engine, model)
        case plan.Audit():
            from cwplang.queries.audit import audit

            return audit(request)
    assert_never(request)
