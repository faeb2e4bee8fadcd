"""With how much confidence some bounds follow from the judgments."""

from cwplang.engine.confidence import least_confidence
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.lp.cone import bet_factor
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.plan import Infer
from cwplang.solvers.interface import Inference


def inference(engine: Engine, request: Infer) -> Inference:
    grounds = engine.stated(request.beliefs, {variable for bound in request.bounds for variable in bound.variables})
    cone = engine.cone(grounds.beliefs, [bound.term for bound in request.bounds])
    bets = [cone.expect(bound.x(bet_factor(request.beliefs, bound)), bound.given) for bound in request.bounds]
    confidence = least_confidence(cone, bets)
    # From a sure loss a slightly stronger bound follows too, so strictness makes no difference.
    strict = (bound for bound in request.bounds if bound.is_strict and confidence and not grounds.has_sure_loss)
    return Inference(
        confidence, any(_allows_equality(engine, grounds.beliefs, each) for each in strict), grounds.contradictions
    )


def _allows_equality(engine: Engine, beliefs: Beliefs, bound: Bound) -> bool:
    """Whether a distribution of least loss does not meet the bound strictly."""
    credal = CredalSets(engine).about(beliefs, bound.term)
    return credal.lowest(credal.cone.expect(bound.x(), bound.given, plainly=True)).value <= 0
