"""Where along a term each decision can be best."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.engine.credal import CredalSet, CredalSets
from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.model import Model
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS
from cwplang.solvers.interface import Ends, Parts, Range

_MOST_WORK = 300_000
"""The terms that have a range, each times the bounds of its own groups."""


def parts(engine: Engine, model: Model, terms: Sequence[Term], level: fmpq | None) -> Iterator[Parts]:
    sets, mentioned = CredalSets(engine, level), model.decision_variables
    fields: dict[object, _Field] = {}
    wholes = []
    for term in terms:
        own_grounds = engine.at(level, model.beliefs, term.variables)
        own = sets.about(own_grounds.beliefs, term)
        wholes.append(Range(_ends(own, term), own.level, own.least_level, None, bool(own_grounds.compromised)))
    _require_little_work(engine, model, [term for term, whole in zip(terms, wholes) if _has_width(whole.ends)])
    for term, whole in zip(terms, wholes):
        grounds = engine.at(level, model.beliefs, mentioned | term.variables)
        found = whole._replace(contradictions=grounds.contradictions)
        if not whole.ends or not _has_width(whole.ends):
            yield Parts(found, {})
            continue
        lower, upper = whole.ends
        used = grounds.beliefs.bounds, grounds.beliefs.pools
        key = used, term.given.key
        if key not in fields or not fields[key].credal.cone.layout.covers([term]):
            fields[key] = _Field(engine, model, grounds.beliefs, term, level, fields.get((used, ALWAYS.key)))
        if (field := fields[key]).credal.is_empty:
            yield Parts(found._replace(ends=None, least_level=field.credal.least_level), {})
            continue
        best_in = field.parts(term, exactly=are_close(upper - (upper - lower) / 10_000, upper))
        by_decision = {at: best_in[entrant] for at, entrant in enumerate(field.entrant) if entrant in best_in}
        yield Parts(found, by_decision)


def _ends(credal: CredalSet, term: Term) -> Ends | None:
    if credal.is_empty:
        return None
    ends = credal.range(term)
    return credal.range(term, exactly=True) if are_close(*ends) else ends


def _has_width(ends: Ends | None) -> bool:
    """A very narrow probability is a sharp one, widened after an irrational function."""
    lower, upper = ends or (ZERO, ZERO)
    return lower < upper and not (lower > 0 and (upper - lower) * 10**10 < min(upper, 1 - lower))


def _require_little_work(engine: Engine, model: Model, terms: Sequence[Term]) -> None:
    work = sum(len(group.bounds) for term in terms for group in model.beliefs.groups_about(term.variables))
    if len(terms) > 1 and work > (most := int(_MOST_WORK * max(engine.control.effort, 1))):
        message = f"{len(terms):,} terms times the bounds linked to each come to {work:,}, past the limit of {most:,}"
        advice = f"name the ones to ask about, as in `ask {terms[0].text}`; or raise the limit with `--effort`"
        raise Problem(Code.LIMIT, None, message, advice)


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
