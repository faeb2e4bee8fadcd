"""`reconcile`: the least change that makes the judgments hold together."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.engine.pooling import Panel
from cwplang.engine.settlement import Settlement
from cwplang.model import pasting
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Bound, Condition, Side
from cwplang.model.model import Model
from cwplang.model.origin import Origin
from cwplang.model.plan import Asked, Reconcile
from cwplang.model.rational import ONE
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Limits, Role, Variable
from cwplang.queries.drawable import Drawable, simplex_of
from cwplang.queries.judged import Band, band
from cwplang.queries.result import Interval, Ref, real
from cwplang.solvers import solver_for

MOST_BOUNDS_COMPARED = 50
_NEARLY_SURE = fmpq(99, 100)
_VANISHING = fmpq(1, 10**300)


class Revision(NamedTuple):
    ref: Ref
    term: str
    side: Side
    stated: float
    revised: float
    comparison: str | None
    """For a comparison of probabilities, what it becomes. The two numbers are then the factor on its smaller side."""


class Replacement(NamedTuple):
    """What to write in place of one statement."""

    ref: Ref
    judgments: tuple[str, ...]
    is_derived: bool
    """Whether they are in terms of the statement's effect: after a correction, Carnap's rule or `independent`."""


@dataclass(frozen=True, kw_only=True)
class ReconcileResult(Drawable):
    query = "reconcile"
    incoherence: float
    distribution: dict[str, dict[str, Interval]]
    unknowns: dict[str, Interval]
    revisions: tuple[Revision, ...]
    replacements: tuple[Replacement, ...]
    least_loss: tuple[Revision, ...] | None
    """What `settle least_loss` would revise, in the groups of one person that are small enough. None if it is not given."""
    too_large: bool
    """Whether a group is left out of `least_loss` for its size."""
    band: tuple[Band, ...] | None = None
    """For `reconcile utility`."""
    _bounds: tuple[Bound, ...] = field(default=(), repr=False, compare=False)

    @property
    def stated_bounds(self) -> tuple[Bound, ...]:
        """All of them, those that stand included."""
        return self._bounds

    @property
    def citations(self) -> list[Span]:
        return [*super().citations, *(revision.ref.span for revision in self.revisions)]


def answer(engine: Engine, model: Model, request: Reconcile) -> ReconcileResult:
    if request.utility:
        return replace(reconcile(engine, request.utility.beliefs), band=band(engine, request.utility))
    return replace(reconcile(engine, model.beliefs), _simplex=simplex_of(Model(model.beliefs), Condition()))


def reconcile(engine: Engine, beliefs: Beliefs) -> ReconcileResult:
    sure, groups = engine.sure_losses(beliefs), beliefs.groups.values()
    settled = list(map(engine.settled, groups))
    alone = [group for group, each in zip(groups, settled) if isinstance(each, Settlement) and each.clash]
    small = [group for group in alone if len(group.bounds) <= MOST_BOUNDS_COMPARED]
    is_even = beliefs.settling is Settling.EVENLY
    naus = (engine.settled(replace(group, settling=Settling.LEAST_LOSS)).revised for group in small)
    has_naus = is_even and (small or not (alone or any(isinstance(each, Panel) for each in settled)))
    engine.control.expect(len(beliefs.variables))
    sets, distributed = (
        CredalSets(engine),
        [each for each in beliefs.variables if each.role in (Role.ORDINARY, Role.ROW)],
    )
    return ReconcileResult(
        incoherence=real(sure[0].least.value) if sure else 0.0,
        distribution={each.name: marginal(engine, sets, beliefs, each) for each in distributed},
        unknowns={each.name: _range(engine, beliefs, each) for each in beliefs.variables if isinstance(each, Limits)},
        revisions=_revisions(beliefs, (each.revised for each in settled)),
        replacements=replacements(beliefs, {old: new for each in settled for old, new in each.to_paste.items()}),
        least_loss=_revisions(beliefs, naus) if has_naus else None,
        _bounds=beliefs.bounds,
        too_large=is_even and len(small) < len(alone),
        contradictions=tuple(found for each in settled for found in each.contradictions),
    )


def _range(engine: Engine, beliefs: Beliefs, unknown: Limits) -> Interval:
    with engine.control.one_of(engine.control.total):
        (found,) = solver_for(engine, Model(beliefs)).ranges([Asked(unknown.term, beliefs)], None, None)
    return Interval(*map(_real, found.ends or (unknown.low, unknown.high)))


def _revisions(beliefs: Beliefs, by_group: Iterable[dict[Bound, Bound]]) -> tuple[Revision, ...]:
    """In source order."""
    revised = {old: new for each in by_group for old, new in each.items()}
    return tuple(
        Revision(Ref.to(old), old.term.text, old.side, real(ONE), _real(new.figure), new.text)
        if new.comparison
        else Revision(Ref.to(old), old.term.text, old.side, real(old.number), _real(new.number), None)
        for old in beliefs.bounds
        if (new := revised.get(old))
    )


def replacements(beliefs: Beliefs, revised: dict[Bound, Bound]) -> tuple[Replacement, ...]:
    """A derived bound can't be written back where it was said, so it is what derived it that is replaced."""
    statements: dict[Origin, list[Bound]] = {b.via or b.origin: [] for b in beliefs.bounds if b in revised}
    for bound in beliefs.bounds:
        if (origin := bound.via or bound.origin) in statements:
            statements[origin].append(bound)
    return tuple(
        Replacement(
            Ref.at(origin, origin.span.text, origin.expert),
            tuple(pasting.judgments(said, revised, origin.expert)),
            is_derived=any(bound.before or bound.via for bound in said),
        )
        for origin, said in statements.items()
    )


def marginal(
    engine: Engine, sets: CredalSets, beliefs: Beliefs, variable: Variable, given: Event = ALWAYS
) -> dict[str, Interval]:
    """The range of each value's probability in the reconciled model."""
    view, outcomes = engine.reconciled(beliefs, [variable.id, *given.variables]), variable.outcomes
    if view.beliefs.pools:
        # `bounds` averages the views' own ranges, which is far quicker than a program with them all.
        terms = tuple(Asked(term, beliefs) for term in outcomes.values())
        with engine.control.one_of(engine.control.total):
            found = solver_for(engine, Model(beliefs)).ranges(terms, None, None)
        return {value: Interval(*map(_real, each.ends)) for value, each in zip(outcomes, found) if each.ends}
    ranges: list[tuple[fmpq, fmpq]] = []
    for chance in reversed(outcomes.values()):
        # Of two values, one's range gives the other's, unless taking it from 1 would lose digits.
        if len(outcomes) == 2 and ranges and ranges[0][1] < _NEARLY_SURE:
            ranges.append((ONE - ranges[0][1], ONE - ranges[0][0]))
        else:
            term = chance.under(Condition("", given))
            ranges.append(sets.about(view.beliefs, term).range(term))
    engine.control.advance()
    return {value: Interval(*map(_real, ends)) for value, ends in zip(outcomes, reversed(ranges))}


def _real(number: fmpq) -> float:
    """A bound of very low confidence can be eased to less than a float can hold, and that is as good as 0."""
    return real(number) if abs(number) > _VANISHING else 0.0
