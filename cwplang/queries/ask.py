"""`ask`: where along each term the best decision changes, and so which judgment to sharpen next."""

from dataclasses import dataclass
from typing import NamedTuple

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Ask
from cwplang.model.rational import ZERO
from cwplang.queries.result import Interval, Result, interval, real
from cwplang.solvers import solver_for


class Question(NamedTuple):
    term: str
    lower: float
    upper: float
    left: float
    """How many decisions an answer would leave, on average."""
    decisions: dict[str, Interval]
    proved: bool = True
    """If not, a search ran out of effort: each part holds the true one, and may be wider."""


@dataclass(frozen=True, kw_only=True)
class AskResult(Result):
    query = "ask"
    at: float | None
    questions: tuple[Question, ...]
    pinned: tuple[str, ...]
    """The terms that have no width, in a group that was reconciled by least loss."""
    least_level: float | None
    """If the level was too low for some term to have a range."""


def answer(engine: Engine, model: Model, request: Ask) -> AskResult:
    found = solver_for(engine, model).parts(request)
    questions, too_low, pinned = [], [], []
    for (term, *_), (whole, best_in, is_proved) in zip(request.terms, found):
        if not whole.ends:
            too_low.append(whole.least_level or ZERO)
        elif best_in:
            lower, upper = whole.ends
            left = sum((high - low for low, high in best_in.values()), ZERO) / (upper - lower)
            decisions = {model.decisions[at].name: interval(*part) for at, part in best_in.items()}
            questions.append(Question(term.text, real(lower), real(upper), round(real(left), 12), decisions, is_proved))
        elif whole.is_compromise:
            pinned.append(term.text)
    return AskResult(
        at=None if request.level is None else real(request.level),
        questions=tuple(sorted(questions, key=lambda question: round(question.left, 8))),
        pinned=tuple(pinned),
        least_level=real(max(too_low)) if too_low else None,
        contradictions=tuple(dict.fromkeys(each for parts in found for each in parts.range.contradictions)),
    )
