"""Where along a term each decision can be best."""

from collections.abc import Iterable, Iterator

from flint import fmpq

from cwplang.engine.credal import CredalSet, CredalSets
from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.model import Model
from cwplang.model.table import ALWAYS
from cwplang.solvers.interface import Parts, Range


def parts(engine: Engine, model: Model, terms: Iterable[Term], level: fmpq | None) -> Iterator[Parts]:
    sets, mentioned = CredalSets(engine, level), model.decision_variables
    fields: dict[object, _Field] = {}
    for term in terms:
        own_grounds = engine.at(level, model.beliefs, term.variables)
        own = sets.about(own_grounds.beliefs, term)
        grounds = engine.at(level, model.beliefs, mentioned | term.variables)
        found = Range(None, own.level, own.least_level, None, bool(own_grounds.compromised), grounds.contradictions)
        if own.is_empty:
            yield Parts(found, {})
            continue
        lower, upper = own.range(term)
        if are_close(lower, upper):
            lower, upper = own.range(term, exactly=True)
        # A probability this narrow is a sharp one, widened after an irrational function.
        if lower == upper or (lower > 0 and (upper - lower) * 10**10 < min(upper, 1 - lower)):
            yield Parts(found._replace(ends=(lower, upper)), {})
            continue
        used = grounds.beliefs.bounds, grounds.beliefs.pools
        key = used, term.given.key
        if key not in fields or not fields[key].credal.cone.layout.covers([term]):
            fields[key] = _Field(engine, model, grounds.beliefs, term, level, fields.get((used, ALWAYS.key)))
        if (field := fields[key]).credal.is_empty:
            yield Parts(found._replace(least_level=field.credal.least_level), {})
            continue
        best_in = field.parts(term, exactly=are_close(upper - (upper - lower) / 10_000, upper))
        by_decision = {at: best_in[entrant] for at, entrant in enumerate(field.entrant) if entrant in best_in}
        yield Parts(found._replace(ends=(lower, upper)), by_decision)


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
