"""`bounds`: how low and how high a probability or an expectation can be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.confidence import inferable
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine, Grounds
from cwplang.engine.pooling import alone, shares_in
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Term
from cwplang.model.plan import Asked, Bounds
from cwplang.model.pool import View
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS
from cwplang.queries.result import Interval, Result, interval, real

Ends = tuple[fmpq, fmpq]

_MOST_CANCELLED = 100
"""An average that is so many times smaller than its parts has lost too many of their digits."""


class TermBounds(NamedTuple):
    term: str
    lower: float | None
    upper: float | None
    level: float | None
    least_level: float | None = None
    compromise: bool = False
    """Under `settle least_loss`: whether judgments that pull against each other have squeezed the range."""
    envelope: Interval | None = None
    """The range that the experts' own answers span."""
    silent: tuple[str, ...] = ()
    """The experts who did not judge the term though others did or, if none did, who judged nothing that bears on it."""


@dataclass(frozen=True, kw_only=True)
class BoundsResult(Result):
    query = "bounds"
    bounds: tuple[TermBounds, ...]
    at: float | None
    confidence: float | None


class _Range(NamedTuple):
    ends: Ends | None
    """None if the level is too low."""
    level: fmpq | None
    least_level: fmpq | None


def bounds(engine: Engine, request: Bounds) -> BoundsResult:
    engine.control.expect(len(request.terms))
    alike: dict[object, list[Asked]] = {}
    for asked in request.terms:
        groups = frozenset(asked.beliefs.group_of[variable] for variable in asked.term.variables)
        alike.setdefault((asked.beliefs, groups), []).append(asked)
    batches = [_Batch(engine, request, batch) for batch in alike.values()]
    found = {id(asked): answer for batch in batches for asked, answer in zip(batch.asked, batch.answers())}
    return BoundsResult(
        bounds=tuple(found[id(asked)] for asked in request.terms),
        at=None if request.level is None else real(request.level),
        confidence=None if request.confidence is None else real(request.confidence),
        contradictions=tuple(dict.fromkeys(each for batch in batches for each in batch.grounds.contradictions)),
    )


class _Batch:
    """Terms that are about the same groups."""

    def __init__(self, engine: Engine, request: Bounds, asked: Sequence[Asked]) -> None:
        self._engine, self._request, self.asked = engine, request, asked
        self._beliefs, self._variables = asked[0].beliefs, asked[0].term.variables
        self._groups = self._beliefs.groups_about(self._variables)
        self._sets, self._terms = CredalSets(engine, request.level), [each.term for each in asked]
        self.grounds = self._grounds(self._beliefs)

    def answers(self) -> list[TermBounds]:
        owns, answers = self._own_ranges(), []
        silent = _silent(self._beliefs, self._groups, self._terms)
        for at, (term, _, weighting) in enumerate(self.asked):
            theirs = {expert: ends for expert, ranges in owns.items() if (ends := ranges[at].ends)}
            found = self._averaged(term, theirs) or self._range(self.grounds.beliefs, term)
            spanned = list(theirs.values()) if owns else [found.ends] if found.ends and self._has_experts else []
            span = [end for each in spanned for end in each]
            weight = weighting.weight if weighting else fmpq
            lower, upper = interval(*map(weight, found.ends)) if found.ends else (None, None)
            level, least_level = (None if each is None else real(each) for each in found[1:])
            envelope = interval(weight(min(span)), weight(max(span))) if span else None
            is_compromise = self._is_compromise(term, found, spanned)
            answers.append(TermBounds(term.text, lower, upper, level, least_level, is_compromise, envelope, silent[at]))
            self._engine.control.advance()
        return answers

    @property
    def _has_experts(self) -> bool:
        return any(map(shares_in, self._groups))

    def _grounds(self, beliefs: Beliefs) -> Grounds:
        is_plain = self._request.level is None and self._request.confidence is None
        return (self._engine.reconciled if is_plain else self._engine.stated)(beliefs, self._variables)

    def _own_ranges(self) -> dict[str, list[_Range]]:
        """Each expert's answers when she has all the weight. There are none unless experts are combined here."""
        if self._beliefs.settling is Settling.LEAST_LOSS:
            grounds = (
                (expert, self._grounds(self._beliefs.pooling({expert: ONE}))) for expert in self._beliefs.experts
            )
            return {expert: [self._range(own.beliefs, term) for term in self._terms] for expert, own in grounds}
        pools = self.grounds.beliefs.pools
        if len(self._groups) == len(pools) == 1:
            return {view.expert: self._in_view(view) for view in pools[0].views}
        experts = dict.fromkeys(view.expert for pool in pools for view in pool.views)
        views = ((expert, alone(self.grounds.beliefs, expert)) for expert in experts)
        return {expert: [self._range(own, term) for term in self._terms] for expert, own in views}

    def _in_view(self, view: View) -> list[_Range]:
        intervals, level, found = view.intervals, self._request.level or ZERO, {}
        if intervals and self._request.confidence is None:
            plain = self._by_value.get(intervals.variable.id, {})
            found = {
                term: _Range(ends, level, ZERO) for term, ends in zip(plain, intervals.ranges(plain.values(), level))
            }
        own = replace(self.grounds.beliefs, bounds=view.bounds, pools=())
        return [found.get(term) or self._range(own, term) for term in self._terms]

    @cached_property
    def _by_value(self) -> dict[int, dict[Term, list[fmpq]]]:
        """For each variable, the terms with no condition that are about it alone, and their numbers at its values."""
        found: dict[int, dict[Term, list[fmpq]]] = {}
        for term in self._terms:
            if term.given is ALWAYS and len(term.variables) == 1:
                table = term.quantity.joined()
                found.setdefault(table.scope[0], {})[term] = [table.values[code] for code in table.codes.tolist()]
        return found

    def _averaged(self, term: Term, theirs: dict[str, Ends]) -> _Range | None:
        """The pool's range as the average of its views', where nothing ties one view's distribution to another's."""
        pools = self.grounds.beliefs.pools
        if not len(self._groups) == len(pools) == 1 or pools[0].tied:
            return None
        if term.given is not ALWAYS or self._request.confidence is not None:
            return None
        lows, highs = ([view.share * theirs[view.expert][side] for view in pools[0].views] for side in (0, 1))
        if any(_MOST_CANCELLED * abs(sum(parts, ZERO)) < sum(map(abs, parts), ZERO) for parts in (lows, highs)):
            return None
        return _Range((sum(lows, ZERO), sum(highs, ZERO)), self._request.level or ZERO, ZERO)

    def _range(self, beliefs: Beliefs, term: Term) -> _Range:
        if (confidence := self._request.confidence) is not None:
            cone, opposite = self._engine.cone(beliefs, [term]), term._replace(quantity=-term.quantity)
            return _Range((inferable(cone, term, confidence), -inferable(cone, opposite, confidence)), None, None)
        credal = self._sets.about(beliefs, term)
        return _Range(None if credal.is_empty else credal.range(term), credal.level, credal.least_level)

    def _is_compromise(self, term: Term, found: _Range, owns: list[Ends]) -> bool:
        """Whether least loss has squeezed a range.

        It has if the range would be wider without the judgments that were revised, or lies outside some expert's own, or
        is a point that no expert would be held to.
        """
        if self._beliefs.settling is Settling.EVENLY or not (ends := found.ends):
            return False
        if giving := {bound.term for bound in self.grounds.compromised}:
            used = self.grounds.beliefs
            free = self._range(used.holding(bound for bound in used.bounds if bound.term not in giving), term).ends
            if not free or not all(map(are_close, ends, free)):
                return True
        if len(owns) < 2 or found.level is None:
            return False
        gaps = [(upper, ends[0]) for _, upper in owns] + [(ends[1], lower) for lower, _ in owns]
        overrules = any(low < high and not are_close(low, high) for low, high in gaps)
        return overrules or (are_close(*ends) and not any(are_close(*own) for own in owns))


def _silent(beliefs: Beliefs, groups: Sequence[Beliefs], terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """For each term, the experts who did not answer."""

    def key(term: Term) -> object:
        form = beliefs.possibility.normal_form(term)
        return form and form.key

    if not beliefs.experts:
        return [()] * len(terms)
    judges: dict[object, set[str]] = {}
    for bound in (bound for group in groups for bound in group.bounds):
        if bound.expert is not None and bound.confidence:
            judges.setdefault(key(bound.term), set()).add(bound.expert)
    anyone = set[str]().union(*judges.values())
    answered = (judges.get(key(term)) or anyone or beliefs.experts for term in terms)
    return [tuple(expert for expert in beliefs.experts if expert not in those) for those in answered]
