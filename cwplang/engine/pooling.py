"""A group that several experts judge: each one's view, and the pool that averages them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from flint import fmpq

from cwplang import limits
from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.engine import silence
from cwplang.engine.clash import find_clash
from cwplang.engine.evenly import EvenRepair
from cwplang.engine.settlement import Settlement
from cwplang.engine.verdict import Contradiction
from cwplang.lp import tolerances
from cwplang.lp.cone import Cone
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.pool import Pool, View
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS, Event

Range = tuple[fmpq, fmpq]

_MOST_FILLED = 25_000
"""The bounds that the views take from one another. With more, a ranking in their pool would take minutes."""
_INTERVALS_FOR_A_BOUND = 20
"""Intervals or quantiles on one variable need no program."""


def shares_in(group: Beliefs) -> dict[str, fmpq]:
    """For each expert who judges in a group, her weight times her highest confidence there, scaled to sum to 1."""
    highest: dict[str, fmpq] = {}
    for bound in group.bounds if group.experts else ():
        if bound.expert is not None and bound.confidence:
            highest[bound.expert] = max(highest.get(bound.expert, ZERO), bound.confidence)
    voices = {expert: weight * highest[expert] for expert, weight in group.experts.items() if expert in highest}
    total = sum(voices.values(), ZERO)
    return {expert: voice / total for expert, voice in voices.items()}


def alone(beliefs: Beliefs, expert: str) -> Beliefs:
    """The beliefs with all the weight given to one expert, in each pool where she has a view."""
    own = {pool: view for pool in beliefs.pools for view in pool.views if view.expert == expert}
    bounds = dict.fromkeys([*beliefs.bounds, *(bound for view in own.values() for bound in view.bounds)])
    return replace(beliefs, bounds=tuple(bounds), pools=tuple(pool for pool in beliefs.pools if pool not in own))


class Panel:
    """Each part is worked out when it is first needed."""

    def __init__(self, group: Beliefs, settle: Callable[[Beliefs], Settlement], control: Control) -> None:
        """`settle` is for one person's bounds."""
        self._group, self._control, self.shares = group.as_one_person, control, shares_in(group)
        self._stated: dict[str | None, list[Bound]] = {None: [], **{expert: [] for expert in self.shares}}
        for bound in group.bounds:
            self._stated.get(bound.expert, []).append(bound)
        self.own = {
            expert: settle(self._group.holding([*self._stated[None], *self._stated[expert]])) for expert in self.shares
        }
        """Each expert's bounds with the shared ones."""

    @cached_property
    def contradictions(self) -> tuple[Contradiction, ...]:
        """Those within each view, and then the worst between views."""
        found = [each._replace(experts=(expert,)) for expert, own in self.own.items() for each in own.contradictions]
        together = dict.fromkeys(bound for own in self.own.values() for bound in own.reconciled)
        if clash := find_clash(self._group.holding(together), self._control):
            cited = sorted(clash.cited, key=lambda bound: bound.origin.order)
            experts = tuple(dict.fromkeys(bound.expert for bound in cited if bound.expert is not None))
            between = Contradiction.among(cited, clash.verdict, reconciled=False)
            found.append(between._replace(experts=experts, averaged=True))
        return tuple(found)

    @property
    def revised(self) -> dict[Bound, Bound]:
        """What mends each view's own contradictions. See `Settlement`."""
        return _loosest(own.revised for own in self.own.values())

    @property
    def to_paste(self) -> dict[Bound, Bound]:
        return _loosest(own.to_paste for own in self.own.values())

    @property
    def eased(self) -> dict[Bound, Bound]:
        return _loosest(own.eased for own in self.own.values())

    @cached_property
    def taken(self) -> dict[str, list[Bound]]:
        """What each view takes from the others, where its expert is silent."""
        judged = {expert: silence.continuous_in(self._stated[expert], self._group) for expert in self.shares}
        by_all = set.intersection(*judged.values())
        answered = {
            expert: silence.answers(
                (b for b in self._stated[expert] if not b.variables & by_all), self._group.possibility
            )
            for expert in self.shares
        }
        averages = silence.averages(answered, self.shares)
        if len(averages) * len(self.shares) > limits.BOUNDS:
            raise self._too_much_to_fill(limits.BOUNDS)
        return {
            expert: [b for question, b in averages.items() if question not in own and not b.variables & judged[expert]]
            for expert, own in answered.items()
        }

    @property
    def size(self) -> int:
        """The work of building the pool, as a number of bounds."""
        return self._as_work(len(self._group.bounds)) + self._filling

    @property
    def _filling(self) -> int:
        return self._as_work(sum(map(len, self.taken.values())))

    def _as_work(self, bounds: int) -> int:
        return bounds // (_INTERVALS_FOR_A_BOUND if self._group.intervals or self._group.cumulative else 1)

    def _too_much_to_fill(self, most: int) -> Problem:
        message = f"filling in what {len(self.shares):,} experts leave open passes the limit of {most:,} bounds"
        advice = "ask them all about the same terms, pool fewer with `by`, or write `settle least_loss` above"
        return Problem(Code.LIMIT, None, message, advice)

    @cached_property
    def pool(self) -> Pool:
        if self._filling > (most := int(_MOST_FILLED * max(self._control.effort, 1))):
            raise self._too_much_to_fill(most)
        views = []
        for (expert, share), taken in zip(self.shares.items(), self.taken.values()):
            view = self._filled(self.own[expert].reconciled, taken)
            views.append(View(expert, share, view.bounds, view.intervals, bool(taken)))
        return self._tied(Pool(tuple(views)))

    def _filled(self, own: Sequence[Bound], taken: Sequence[Bound]) -> Beliefs:
        """What a view takes gives way to what is its own."""
        view = self._group.holding([*own, *taken])
        if taken and (clash := find_clash(view, self._control)):
            eased = EvenRepair(view, clash, self._control, firm=set(own)).reconciled
            return view.holding([*own, *(eased.get(bound, bound) for bound in taken)])
        return view

    def _tied(self, pool: Pool) -> Pool:
        """The pool with each condition tied that all views give the same range, unless that would narrow one."""
        conditions = {bound.given.key: bound.given for bound in self._group.bounds if bound.confidence != 0}
        conditions.pop(ALWAYS.key, None)
        views = [
            _Chances(self._group.holding(view.bounds), list(conditions.values()), self._control) for view in pool.views
        ]
        shared = {event: views[0].exact(event) for event in conditions.values() if all(_agreements(views, event))}
        tied = replace(pool, tied=tuple(shared))
        if all(low == high for low, high in shared.values()):
            return tied
        pooled = _Chances(replace(self._group, bounds=(), pools=(tied,)), tied.tied, self._control)
        return tied if pooled.has_any() and all(pooled.exact(event) == shared[event] for event in tied.tied) else pool


def _loosest(revisions: Iterable[dict[Bound, Bound]]) -> dict[Bound, Bound]:
    """A shared bound may give in several views. Its furthest revision serves them all."""
    found: dict[Bound, Bound] = {}
    for old, new in (pair for each in revisions for pair in each.items()):
        found[old] = max(found.get(old, new), new, key=lambda revised: abs(revised.figure - old.figure))
    return found


class _Chances:
    """The ranges of some events' probabilities at level 0."""

    def __init__(self, beliefs: Beliefs, events: Sequence[Event], control: Control) -> None:
        self._beliefs, self._events, self._control = beliefs, events, control
        self.rough = cache(lambda event: self._range(event, exactly=False))
        self.exact = cache(lambda event: self._range(event, exactly=True))

    @cached_property
    def _cone(self) -> Cone:
        return Cone(self._beliefs, [Term(Quantity(), Condition("", event)) for event in self._events], self._control)

    @cached_property
    def _program(self) -> Program:
        program = self._cone.program([self._cone.given(ALWAYS)])
        self._cone.cap(program, ZERO)
        return program

    def has_any(self) -> bool:
        return not self._cone.program([self._cone.given(ALWAYS)]).minimum(self._cone.loss).value

    def _range(self, event: Event, *, exactly: bool) -> Range:
        mass = self._cone.mass(event)
        return self._program.minimum(mass, exactly=exactly).value, -self._program.minimum(-mass, exactly=exactly).value


def _agreements(views: Sequence[_Chances], event: Event) -> Iterator[bool]:
    """Whether each view gives the event the first one's range: roughly, and only then exactly."""
    first, *others = views
    yield from (all(map(tolerances.are_close, first.rough(event), other.rough(event))) for other in others)
    yield from (first.exact(event) == other.exact(event) for other in others)
