"""`ask`: where along each term the best decision changes, and so which judgment to sharpen next."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.credal import CredalSet, CredalSets
from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.engine.verdict import Contradiction
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.model import Model
from cwplang.model.plan import Ask
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS
from cwplang.queries.result import Interval, Result, interval, real


class Question(NamedTuple):
    term: str
    lower: float
    upper: float
    left: float
    """How many decisions an answer would leave, on average."""
    decisions: dict[str, Interval]


@dataclass(frozen=True, kw_only=True)
class AskResult(Result):
    query = "ask"
    at: float | None
    questions: tuple[Question, ...]
    pinned: tuple[str, ...]
    """The terms that have no width, in a group that was reconciled by least loss."""
    least_level: float | None
    """If the level was too low for some term to have a range."""


def ask(engine: Engine, model: Model, request: Ask) -> AskResult:
    sets, mentioned = CredalSets(engine, request.level), model.decision_variables
    fields: dict[object, _Field] = {}
    questions, too_low, pinned = [], [], []
    contradictions: dict[Contradiction, None] = {}
    for term in request.terms:
        own_view = engine.at(request.level, model.beliefs, term.variables)
        own = sets.about(own_view.beliefs, term)
        view = engine.at(request.level, model.beliefs, mentioned | term.variables)
        contradictions.update(dict.fromkeys(view.contradictions))
        lower, upper = (ZERO, ZERO) if own.is_empty else own.range(term)
        if not own.is_empty and are_close(lower, upper):
            lower, upper = own.range(term, exactly=True)
        too_low += [own.least_level] * own.is_empty
        # A probability this narrow is a sharp one, widened after an irrational function.
        if lower == upper or (lower > 0 and (upper - lower) * 10**10 < min(upper, 1 - lower)):
            pinned += [term.text] * bool(own_view.compromised and not own.is_empty)
            continue
        used = view.beliefs.bounds, view.beliefs.pools
        key = used, term.given.key
        if key not in fields or not fields[key].credal.cone.layout.covers([term]):
            earlier = fields.get((used, ALWAYS.key))
            fields[key] = _Field(engine, model, view.beliefs, term, request.level, earlier)
        if fields[key].credal.is_empty:
            too_low.append(fields[key].credal.least_level)
            continue
        parts = fields[key].parts(term, exactly=are_close(upper - (upper - lower) / 10_000, upper))
        named = {each.name: parts[k] for each, k in zip(model.decisions, fields[key].entrant) if k in parts}
        left = sum((high - low for low, high in named.values()), ZERO) / (upper - lower)
        decisions = {name: interval(*part) for name, part in named.items()}
        questions.append(Question(term.text, real(lower), real(upper), real(left), decisions))
    return AskResult(
        at=None if request.level is None else real(request.level),
        questions=tuple(sorted(questions, key=lambda question: round(question.left, 8))),
        pinned=tuple(pinned),
        least_level=real(max(too_low)) if too_low else None,
        contradictions=tuple(contradictions),
    )


class _Field:
    """The decisions that can be best at a level, with the mass of a term's condition held at 1."""

    def __init__(
        self,
        engine: Engine,
        model: Model,
        beliefs: Beliefs,
        term: Term,
        level: fmpq | None,
        unconditional: "_Field | None",
    ) -> None:
        self._distances = distances = Distances(engine, beliefs, model.decisions, ALWAYS, also=[term], unit=term.given)
        self.credal = credal = CredalSet(distances.cone, term.given, level)
        self.entrant = distances.contest.entrant
        entrants = list(range(len(distances.contest.regrets)))
        if unconditional and not unconditional.credal.level and not credal.level:
            firsts = (unconditional._distances.contest.first[entrant] for entrant in unconditional._is_thin)
            entrants = sorted({self.entrant[first] for first in firsts})

        self._is_thin: dict[int, bool] = {}
        """For each entrant that can be best, whether only at the level itself."""
        for entrant, (value, *_) in distances.of(entrants).items():
            is_thin = value is not None and bool(value) and are_close(value, credal.level)
            if is_thin and (optimum := distances.closest(entrant)):
                value = optimum.value
            if value is not None and value <= credal.level:
                self._is_thin[entrant] = is_thin
        distances.cone.cap(distances.program, credal.level)

    def parts(self, term: Term, *, exactly: bool) -> dict[int, tuple[fmpq, fmpq]]:
        program, form = self._distances.program, self._distances.cone.expect(term.quantity, term.given, plainly=True)
        found = {}
        for entrant, is_thin in self._is_thin.items():
            with self._distances.with_best(program, entrant):
                low, high = (program.minimum(cost, exactly=exactly or is_thin).value for cost in (form, -form))
            found[entrant] = min(low, -high), max(low, -high)
        return found
