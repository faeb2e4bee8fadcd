"""From a step of the plan to its result."""

from dataclasses import replace
from typing import assert_never

from cwplang.model import plan
from cwplang.queries.bounds import bounds
from cwplang.queries.check import check
from cwplang.queries.engine import Engine
from cwplang.queries.infer import infer
from cwplang.queries.mbr import mbr
from cwplang.queries.posterior import posterior
from cwplang.queries.rank import rank
from cwplang.queries.reconcile import reconcile
from cwplang.queries.result import Result
from cwplang.queries.show import show


def answer(engine: Engine, step: plan.Step) -> Result:
    return replace(_dispatch(engine, step), span=step.span, where=step.where or None)


def _dispatch(engine: Engine, step: plan.Step) -> Result:
    model, request = step.model, step.request
    match request:
        case plan.Check():
            return check(engine, model.beliefs)
        case plan.Reconcile():
            return reconcile(engine, model.beliefs)
        case plan.Rank(given):
            return rank(engine, model, given)
        case plan.Bounds():
            return bounds(engine, model.beliefs, request)
        case plan.Mbr(term):
            return mbr(engine, model.beliefs, term)
        case plan.Infer():
            return infer(engine, model.beliefs, request)
        case plan.Posterior():
            return posterior(engine, model)
        case plan.Show():
            return show(model)
    assert_never(request)
