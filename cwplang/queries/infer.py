"""`infer`: with how much confidence does a judgment follow from the others?"""

from dataclasses import dataclass

from cwplang.engine.confidence import least_confidence
from cwplang.engine.groups import Engine
from cwplang.lp.cone import bet_factor
from cwplang.model.plan import Infer
from cwplang.queries.result import Result, real


@dataclass(frozen=True, kw_only=True)
class InferResult(Result):
    query = "infer"
    judgment: str
    confidence: float


def infer(engine: Engine, request: Infer) -> InferResult:
    beliefs = request.beliefs
    view = engine.stated(beliefs, {variable for bound in request.bounds for variable in bound.variables})
    cone = engine.cone(view.beliefs, [bound.term for bound in request.bounds])
    bets = [cone.expect(bound.x(bet_factor(beliefs, bound)), bound.given) for bound in request.bounds]
    return InferResult(
        judgment=request.text, confidence=real(least_confidence(cone, bets)), contradictions=view.contradictions
    )
