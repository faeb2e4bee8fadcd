"""`infer`: with how much confidence does a judgment follow from the others?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from cwplang.lp.cone import Cone, bet_factor
from cwplang.lp.form import Form
from cwplang.lp.problem import Row, Sense
from cwplang.model.plan import Infer
from cwplang.model.rational import ONE
from cwplang.queries.engine import Engine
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
    bets = [cone.expect(bound.x.scaled(bet_factor(beliefs, bound)), bound.given) for bound in request.bounds]
    return InferResult(
        judgment=request.text, confidence=real(least_confidence(cone, bets)), contradictions=view.contradictions
    )


def least_confidence(cone: Cone, bets: Sequence[Form]) -> fmpq:
    """The confidence with which all the bets, each scaled for a confidence of 1, can be inferred."""
    least = ONE
    for confidence in _confidences(cone, [bet for bet in bets if bet.entries or bet.pieces]):
        if not (least := min(least, confidence)):
            break
    return least


def _confidences(cone: Cone, bets: Sequence[Form]) -> Iterator[fmpq]:
    """The least `L(y)` with `-g·y = 1`. A spare column that costs 1 caps it at 1, and keeps the program feasible."""
    spare = Form.column(cone.width)
    program = cone.program([Row(spare - bet, Sense.OFF, ONE, is_lazy=True) for bet in bets], columns=1)
    for row in range(cone.height, cone.height + len(bets)):
        program.require(row, Sense.EQUAL)
        yield program.minimum(cone.loss + spare).value
        program.require(row, Sense.OFF)
