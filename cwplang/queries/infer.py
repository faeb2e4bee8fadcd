"""`infer`: with how much confidence does a judgment follow from the others?"""

from dataclasses import dataclass, replace

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Infer
from cwplang.queries.result import Result, real
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Inference


@dataclass(frozen=True, kw_only=True)
class InferResult(Result):
    query = "infer"
    judgment: str
    confidence: float | None = None
    """None over settings, where the levels take its place."""
    equality: bool = False
    """Whether it fails only because it is strict, and the judgments allow equality."""
    holds_to: float | None = None
    """The greatest level, up to 1, at which every setting meets it. None if that is not so even at the least."""
    distance: float | None = None
    """The least level at which some setting meets it. None if none was found."""
    proved: bool = True
    """If not, a search ran out of effort: it may hold further, and be met sooner."""
    broken_at: float | None = None
    """The least level at which a setting was found to break it."""


def answer(engine: Engine, model: Model, request: Infer) -> InferResult:
    found = solver_for(engine, model).inference(request)
    result = InferResult(judgment=request.text, contradictions=found.contradictions)
    if isinstance(found, Inference):
        confidence = 0.0 if found.allows_equality else real(found.confidence)
        return replace(result, confidence=confidence, equality=found.allows_equality)
    proved, reached = (None if each is None else real(each) for each in found.broken_at)
    holds_to = reached if found.is_settled else proved
    is_unproved_at_once = not found.is_settled and proved == 0
    return replace(
        result,
        holds_to=None if found.fails_at_once or is_unproved_at_once else 1.0 if holds_to is None else holds_to,
        distance=None if found.met_at[1] is None else real(found.met_at[1]),
        proved=found.is_settled,
        broken_at=reached,
    )
