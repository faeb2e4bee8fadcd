"""`bounds`: how low and how high a probability or an expectation can be."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.credal import CredalSets, are_close
from cwplang.engine.groups import Engine, View
from cwplang.lp.form import Form
from cwplang.lp.problem import Row, Sense
from cwplang.model.beliefs import Beliefs, Stakes
from cwplang.model.bound import Term
from cwplang.model.plan import Asked, Bounds
from cwplang.model.rational import ONE, from_float
from cwplang.queries.result import Interval, Result, interval, real


class TermBounds(NamedTuple):
    term: str
    lower: float | None
    upper: float | None
    level: float | None
    least_level: float | None = None
    compromise: bool = False
    """Whether the range is narrower than it would be without the judgments that had to be revised."""
    envelope: Interval | None = None
    """The range that the experts' own answers span."""


@dataclass(frozen=True, kw_only=True)
class BoundsResult(Result):
    query = "bounds"
    bounds: tuple[TermBounds, ...]
    at: float | None
    confidence: float | None


def bounds(engine: Engine, request: Bounds) -> BoundsResult:
    engine.control.expect(len(request.terms))
    finder = _Finder(engine, request)
    views = [finder.view(asked.beliefs, asked.term) for asked in request.terms]
    answers = [finder.answer(view, asked.term) for view, asked in zip(views, request.terms)]
    owns: list[list[Interval]] = [[] for _ in answers]
    for pool in dict.fromkeys(asked.beliefs for asked in request.terms):
        for alone in (pool.pooling({expert: ONE}) for expert in pool.experts):
            for ranges, (term, beliefs, _) in zip(owns, request.terms):
                own = finder.range(finder.view(alone, term).beliefs, term) if beliefs is pool else None
                if own and own.lower is not None and own.upper is not None:
                    ranges.append(Interval(own.lower, own.upper))
    return BoundsResult(
        bounds=tuple(map(_finished, answers, owns, request.terms)),
        at=None if request.level is None else real(request.level),
        confidence=None if request.confidence is None else real(request.confidence),
        contradictions=tuple(dict.fromkeys(each for view in views for each in view.contradictions)),
    )


def _finished(found: TermBounds, owns: list[Interval], asked: Asked) -> TermBounds:
    """With what the experts' own ranges add, and for `W(...)` as weights."""

    def felt(value: float) -> float:
        return real(asked.weighting.weight(from_float(value))) if asked.weighting else value

    if owns:
        ends = [end for own in owns for end in own]
        found = found._replace(envelope=Interval(felt(min(ends)), felt(max(ends))))
    if found.lower is None or found.upper is None:
        return found
    is_squeezed = len(owns) > 1 and found.level is not None and _is_squeezed(Interval(found.lower, found.upper), owns)
    return found._replace(lower=felt(found.lower), upper=felt(found.upper), compromise=found.compromise or is_squeezed)


def _is_squeezed(pooled: Interval, owns: list[Interval]) -> bool:
    """Whether the pool lies outside some expert's range, or is a point that no expert would be held to."""
    gaps = [(own.upper, pooled.lower) for own in owns] + [(pooled.upper, own.lower) for own in owns]
    overrules = any(low < high and not _are_alike(low, high) for low, high in gaps)
    return overrules or (_are_alike(*pooled) and not any(_are_alike(*own) for own in owns))


class _Finder:
    def __init__(self, engine: Engine, request: Bounds) -> None:
        self._engine, self._request = engine, request
        self._sets = CredalSets(engine, request.level)

    def view(self, beliefs: Beliefs, term: Term) -> View:
        is_plain = self._request.level is None and self._request.confidence is None
        return (self._engine.reconciled if is_plain else self._engine.stated)(beliefs, term.variables)

    def answer(self, view: View, term: Term) -> TermBounds:
        found = self.range(view.beliefs, term)
        self._engine.control.advance()
        if view.revised:
            giving = {bound.term for bound in view.revised}
            free = self.range(
                view.beliefs.holding(bound for bound in view.beliefs.bounds if bound.term not in giving), term
            )
            return found._replace(compromise=not all(map(_are_alike, found[1:3], free[1:3])))
        return found

    def range(self, beliefs: Beliefs, term: Term) -> TermBounds:
        if (confidence := self._request.confidence) is not None:
            lower = _inferable(self._engine, beliefs, term, confidence)
            upper = -_inferable(self._engine, beliefs, term._replace(quantity=-term.quantity), confidence)
            return TermBounds(term.text, real(lower), real(upper), None)
        credal = self._sets.about(beliefs, term)
        low, high = (None, None) if credal.is_empty else interval(*credal.range(term))
        return TermBounds(term.text, low, high, real(credal.level), real(credal.least_level))


def _are_alike(left: object, right: object) -> bool:
    return isinstance(left, float) and isinstance(right, float) and are_close(from_float(left), from_float(right))


def _inferable(engine: Engine, beliefs: Beliefs, term: Term, confidence: fmpq) -> fmpq:
    """The greatest p such that `term >= p` can be inferred with confidence c. Let m be the term's least possible value.

    The bound's own line must lie under the loss: `L >= c (p - x) / scale` wherever `x = E(term)`.
    """
    extremes = beliefs.possibility.extremes(term.quantity, term.given)
    assert extremes
    least, greatest = extremes
    cone = engine.cone(beliefs, [term])
    excess = cone.expect(term.quantity.shifted(-least), term.given, plainly=True)
    if beliefs.stakes is Stakes.RANGE:
        # The scale is the range, so p is the least x + L · range / c.
        cost = excess + cone.loss * ((greatest - least) / confidence)
        return min(least + cone.program([cone.given(term.given)]).minimum(cost, exactly=bool(least)).value, greatest)
    # The scale is p - m, so p - m is the least (x - m) / (1 - L / c): a ratio, whose denominator is normalised to 1.
    # The spare column caps the answer at the greatest possible value, and keeps the program feasible.
    spare = Form.column(cone.width)
    norm = Row(cone.mass(term.given) - cone.loss * (ONE / confidence) + spare, Sense.EQUAL, ONE)
    program, cost = cone.program([norm], columns=1), excess + spare * (greatest - least)
    return least + program.minimum(cost, exactly=bool(least)).value
