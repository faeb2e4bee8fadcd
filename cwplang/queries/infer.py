"""`infer`: with how much confidence does a judgment follow from the others?"""

from dataclasses import dataclass

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Infer
from cwplang.queries.result import Result, real
from cwplang.solvers import solver_for


@dataclass(frozen=True, kw_only=True)
class InferResult(Result):
    query = "infer"
    judgment: str
    confidence: float
    equality: bool
    """Whether it fails only because it is strict, and the judgments allow equality."""


def answer(engine: Engine, model: Model, request: Infer) -> InferResult:
    confidence, equality, contradictions = solver_for(engine, model).inference(request)
    return InferResult(
        judgment=request.text,
        confidence=0.0 if equality else real(confidence),
        equality=equality,
        contradictions=contradictions,
    )
