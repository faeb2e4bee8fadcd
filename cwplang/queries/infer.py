"""`infer`: with how much confidence does a judgment follow from the others?"""

from dataclasses import dataclass

from cwplang.engine.confidence import least_confidence
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.lp.cone import bet_factor
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.plan import Infer
from cwplang.queries.result import Result, real


@dataclass(frozen=True, kw_only=True)
class InferResult(Result):
    query = "infer"
    judgment: str
    confidence: float
    equality: bool
    """Whether it fails only because it is strict, and the judgments allow equality."""


def infer(engine: Engine, request: Infer) -> InferResult:
    beliefs = request.beliefs
    view = engine.stated(beliefs, {variable for bound in request.bounds for variable in bound.variables})
    cone = engine.cone(view.beliefs, [bound.term for bound in request.bounds])
    bets = [cone.expect(bound.x(bet_factor(beliefs, bound)), bound.given) for bound in request.bounds]
    confidence = least_confidence(cone, bets)
    equality = bool(confidence) and any(_allows_equality(engine, beliefs, b) for b in request.bounds if b.is_strict)
    return InferResult(
        judgment=request.text,
        confidence=0.0 if equality else real(confidence),
        equality=equality,
        contradictions=view.contradictions,
    )


def _allows_equality(engine: Engine, beliefs: Beliefs, bound: Bound) -> bool:
    """Whether the reconciled model has a distribution that does not meet the bound strictly."""
    credal = CredalSets(engine).about(engine.reconciled(beliefs, bound.variables).beliefs, bound.term)
    return credal.lowest(credal.cone.expect(bound.x(), bound.given, plainly=True)).value <= 0
