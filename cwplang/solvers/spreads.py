"""Ranges that are read off a variable's distribution functions: its quantiles, and the means of what only rises with it."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.pooling import alone, shares_in
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition, Term
from cwplang.model.continuous import grids_among
from cwplang.model.plan import Asked, Bounds
from cwplang.model.pool import View
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS
from cwplang.model.variable import Variable
from cwplang.solvers.distribution import Averaged, Axis, Banded, Distribution, Rising, Solved
from cwplang.solvers.interface import Ends, Range
from cwplang.solvers.solver import Solver


def ranges(engine: Engine, solver: Solver, request: Bounds) -> list[Range]:
    """Each term's range. The solver gets those that no distribution function settles."""
    spread_of = cache(partial(Spread, engine, request.level))
    found: list[Range | None] = []
    for asked in request.terms:
        engine.control.checkpoint()
        beliefs, term = asked.beliefs, asked.term
        if asked.quantile is not None:
            (variable,) = term.quantity.variables
            found.append(spread_of(beliefs, beliefs.variables[variable], term.condition).quantile(asked.quantile))
        elif request.confidence is None and (grid := _only_continuous_variable(asked)):
            found.append(spread_of(beliefs, grid, term.condition).expectation(term))
        else:
            found.append(None)
    left = [asked for asked, each in zip(request.terms, found) if not each]
    solved = iter(solver.ranges(left, request.level, request.confidence) if left else ())
    return [each or next(solved) for each in found]


def _only_continuous_variable(asked: Asked) -> Variable | None:
    term = asked.term
    grids = grids_among(asked.beliefs.variables, term.variables) if term.given is ALWAYS and not asked.over else []
    return grids[0] if grids and [each.scope for each in term.quantity.tables] == [(grids[0].id,)] else None


class AtLevel(NamedTuple):
    distribution: Distribution | None
    """None if the level is too low."""
    level: fmpq
    least_level: fmpq


class Spread:
    """One variable's distributions under a condition: the model's, and each expert's own."""

    def __init__(
        self, engine: Engine, level: fmpq | None, beliefs: Beliefs, variable: Variable, given: Condition
    ) -> None:
        self._engine, self._level, self._beliefs = engine, level, beliefs
        self._term = variable.chance(0).under(given)
        self.axis, self._grounds = Axis(variable), engine.at(level, beliefs, self._term.variables)

    def quantile(self, probability: fmpq) -> Range:
        whole, level, least = self.whole
        # An expert who holds the condition impossible has no answer, unless they all do.
        theirs = [own for own, at, _ in self.own.values() if own and at == level]
        theirs = theirs or [own for own, *_ in self.own.values() if own]
        ends = whole.quantile(probability) if whole else None
        return self._range(ends, [own.quantile(probability) for own in theirs], level, least)

    def expectation(self, term: Term) -> Range | None:
        """None unless arithmetic gives it: the quantity only rises or only falls, and all the judgments are on quantiles."""
        views = [(view.share, self._own_beliefs[view.expert]) for view in self._pooled_views]
        if self._beliefs.settling is Settling.LEAST_LOSS or not (grid := self.axis.grid):
            return None
        bands = [(share, self._banded(own)) for share, own in views or [(ONE, self._grounds.beliefs)]]
        table = term.quantity.joined()
        values = [table.values[code] for code in table.codes.tolist()]
        sign = 1 if values[0] <= values[-1] else -1
        values = [sign * value for value in values]
        if not all(band for _, band in bands) or any(after < before for before, after in pairwise(values)):
            return None
        rising = Rising.of(values, grid)
        theirs = [(share, sorted(sign * end for end in band.expectation(rising))) for share, band in bands if band]
        low, high = (sum([share * ends[side] for share, ends in theirs], ZERO) for side in (0, 1))
        return self._range((low, high), [(a, b) for _, (a, b) in theirs if views], self._level or ZERO, ZERO)

    @cached_property
    def whole(self) -> AtLevel:
        views = [(view.share, own) for view in self._pooled_views if (own := self.own[view.expert].distribution)]
        if views:
            return AtLevel(Averaged(self.axis, views), self._level or ZERO, ZERO)
        return self._under(self._grounds.beliefs)

    @cached_property
    def own(self) -> dict[str, AtLevel]:
        """Each expert's, when she has all the weight. There are none unless experts are combined here."""
        return {expert: self._under(beliefs) for expert, beliefs in self._own_beliefs.items()}

    @cached_property
    def _own_beliefs(self) -> dict[str, Beliefs]:
        beliefs, used = self._beliefs, self._grounds.beliefs
        if beliefs.settling is Settling.LEAST_LOSS:
            panels = {expert: beliefs.pooling({expert: ONE}) for expert in beliefs.experts}
            return {
                name: self._engine.at(self._level, own, self._term.variables).beliefs for name, own in panels.items()
            }
        return {view.expert: alone(used, view.expert) for pool in used.pools for view in pool.views}

    @property
    def _pooled_views(self) -> Sequence[View]:
        """The views, if the model's distributions are just their averages."""
        pools = self._grounds.beliefs.pools
        return pools[0].views if len(pools) == 1 and not pools[0].tied and self._term.given is ALWAYS else ()

    def _under(self, beliefs: Beliefs) -> AtLevel:
        if banded := self._banded(beliefs):
            return AtLevel(banded, self._level or ZERO, ZERO)
        credal = CredalSet(self._engine.cone(beliefs, [self._term]), self._term.given, self._level)
        return AtLevel(None if credal.is_empty else Solved(self.axis, credal), credal.level, credal.least_level)

    def _banded(self, beliefs: Beliefs) -> Banded | None:
        is_plain = self._term.given is ALWAYS and not beliefs.pools and not beliefs.experts
        if not is_plain or not (cumulative := beliefs.cumulative) or cumulative.excess():
            return None
        return Banded(self.axis, cumulative.band(self._level or ZERO))

    def _range(self, ends: Ends | None, theirs: Sequence[Ends], level: fmpq, least: fmpq) -> Range:
        if not theirs and ends and any(map(shares_in, self._beliefs.groups_about(self._term.variables))):
            theirs = [ends]
        return Range(
            ends,
            level,
            least,
            envelope=(min(low for low, _ in theirs), max(high for _, high in theirs)) if theirs else None,
            is_compromise=bool(self._grounds.compromised),
            contradictions=self._grounds.contradictions,
            is_filled=any(view.is_filled for pool in self._grounds.beliefs.pools for view in pool.views),
        )
