"""`mbr`: Nau's marginal Bayes risk of a term, corner by corner."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from cwplang.engine.groups import Engine
from cwplang.model import pasting
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Side, Term
from cwplang.model.model import Model
from cwplang.model.plan import Mbr
from cwplang.model.rational import ONE, read_decimal, write_decimal
from cwplang.queries.result import Result, real
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Corner


class Facet(NamedTuple):
    side: Side
    bound: float
    confidence: float
    judgment: str


@dataclass(frozen=True, kw_only=True)
class MbrResult(Result):
    query = "mbr"
    term: str
    points: tuple[tuple[float, float], ...]
    facets: tuple[Facet, ...]
    peak: float
    least_loss: float
    """1 - peak, with its own six digits."""
    top: tuple[float, float]
    """Where the peak is reached."""
    sampled: bool = False
    """Whether the points are the bounds at each tenth of a level, and not exact corners."""
    proved: bool = True
    """If not, a search ran out of effort, and some points lie outside the curve."""


def answer(engine: Engine, model: Model, request: Mbr) -> MbrResult:
    term, beliefs, *_ = request.asked
    corners, contradictions = solver_for(engine, model).risk_curve(request.asked)
    is_sampled = request.asked.formula is not None
    least = min(corner.loss for corner in corners)
    top = [real(corner.x) for corner in corners if corner.loss == least]
    return MbrResult(
        term=term.text,
        points=tuple((real(corner.x), real(ONE - corner.loss)) for corner in corners),
        facets=tuple(
            _facet(a, b, term, beliefs) for a, b in pairwise([] if is_sampled else corners) if a.loss != b.loss
        ),
        peak=real(ONE - least),
        least_loss=real(least),
        top=(top[0], top[-1]),
        sampled=is_sampled,
        proved=not is_sampled or all(corner.is_exact for corner in corners),
        contradictions=contradictions,
    )


def _facet(left: Corner, right: Corner, term: Term, beliefs: Beliefs) -> Facet:
    """The bound whose own line runs through two corners: it is 0 at the bound, and its slope is confidence / scale."""
    extremes = beliefs.possibility.extremes(term.quantity, term.given)
    assert extremes
    slope = (right.loss - left.loss) / (right.x - left.x)
    side, foot = (Side.LOWER, right) if slope < 0 else (Side.UPPER, left)
    bound = foot.x - foot.loss / slope
    reach = sorted(side.sign * (end - bound) for end in extremes)
    confidence = min(abs(slope) * beliefs.stakes.scale(*reach), ONE)
    shown, sure = bound, confidence
    if not (left.is_exact and right.is_exact):
        # Rounding a float's 0.44999999999999996 outward would print 0.449999.
        shown, sure = read_decimal(write_decimal(bound, 10)), read_decimal(write_decimal(confidence, 10))
    number = pasting.outward(shown, side, min(extremes, key=lambda end: abs(end - bound)))
    return Facet(side, real(bound), real(confidence), f"{term.text} {side.operator} {number}{pasting.weight(sure)}")
