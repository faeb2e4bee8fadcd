"""The range of each term, and of the experts' own answers to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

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
from cwplang.solvers.interface import Ends, Range

_MOST_CANCELLED = 100
"""An average that is so many times smaller than its parts has lost too many of their digits."""


def ranges(engine: Engine, request: Bounds) -> list[Range]:
    engine.control.expect(len(request.terms))
    alike: dict[object, list[Asked]] = {}
    for asked in request.terms:
        groups = frozenset(asked.beliefs.group_of[variable] for variable in asked.term.variables)
        alike.setdefault((asked.beliefs, groups), []).append(asked)
    found = {
        id(asked): each
        for batch in alike.values()
        for asked, each in zip(batch, _Batch(engine, request, batch).answers())
    }
    return [found[id(asked)] for asked in request.terms]


class _Batch:
    """Terms that are about the same groups."""

    def __init__(self, engine: Engine, request: Bounds, asked: Sequence[Asked]) -> None:
        self._engine, self._request = engine, request
        self._beliefs, self._variables = asked[0].beliefs, asked[0].term.variables
        self._groups = self._beliefs.groups_about(self._variables)
        self._sets, self._terms = CredalSets(engine, request.level), [each.term for each in asked]
        self.grounds = self._grounds(self._beliefs)

    def answers(self) -> Iterator[Range]:
        owns = self._own_ranges()
        is_filled = any(view.is_filled for pool in self.grounds.beliefs.pools for view in pool.views)
        for at, term in enumerate(self._terms):
            theirs = {expert: ranges[at] for expert, ranges in owns.items() if ranges[at].ends}
            found = self._averaged(term, theirs) or self._range(self.grounds.beliefs, term)
            # An expert who holds the condition impossible has no answer, unless they all do.
            answering = list(theirs.values())
            if self._beliefs.settling is Settling.EVENLY:
                answering = [each for each in answering if each.level == found.level] or answering
            spanned = [each.ends for each in (answering if owns else [found] if self._has_experts else []) if each.ends]
            self._engine.control.advance()
            yield found._replace(
                envelope=(min(low for low, _ in spanned), max(high for _, high in spanned)) if spanned else None,
                is_compromise=self._is_compromise(term, found, spanned),
                contradictions=self.grounds.contradictions,
                is_filled=is_filled,
            )

    @property
    def _has_experts(self) -> bool:
        return any(map(shares_in, self._groups))

    def _grounds(self, beliefs: Beliefs) -> Grounds:
        is_plain = self._request.level is None and self._request.confidence is None
        return (self._engine.reconciled if is_plain else self._engine.stated)(beliefs, self._variables)

    def _own_ranges(self) -> dict[str, list[Range]]:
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

    def _in_view(self, view: View) -> list[Range]:
        intervals, level, found = view.intervals, self._request.level or ZERO, {}
        if intervals and self._request.confidence is None:
            plain = self._by_value.get(intervals.variable.id, {})
            found = {
                term: Range(ends, level, ZERO) for term, ends in zip(plain, intervals.ranges(plain.values(), level))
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

    def _averaged(self, term: Term, theirs: dict[str, Range]) -> Range | None:
        """The pool's range as the average of its views', where nothing ties one view's distribution to another's."""
        pools = self.grounds.beliefs.pools
        if not len(self._groups) == len(pools) == 1 or pools[0].tied:
            return None
        if term.given is not ALWAYS or self._request.confidence is not None:
            return None
        parts = [(view.share, ends) for view in pools[0].views if (ends := theirs[view.expert].ends)]
        lows, highs = ([share * ends[side] for share, ends in parts] for side in (0, 1))
        if any(_MOST_CANCELLED * abs(sum(each, ZERO)) < sum(map(abs, each), ZERO) for each in (lows, highs)):
            return None
        return Range((sum(lows, ZERO), sum(highs, ZERO)), self._request.level or ZERO, ZERO)

    def _range(self, beliefs: Beliefs, term: Term) -> Range:
        if (confidence := self._request.confidence) is not None:
            cone, opposite = self._engine.cone(beliefs, [term]), term._replace(quantity=-term.quantity)
            return Range((inferable(cone, term, confidence), -inferable(cone, opposite, confidence)), None, None)
        credal = self._sets.about(beliefs, term)
        return Range(None if credal.is_empty else credal.range(term), credal.level, credal.least_level)

    def _is_compromise(self, term: Term, found: Range, owns: list[Ends]) -> bool:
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
