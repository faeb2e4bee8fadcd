"""Which strategies may gain most, where what is seen is a band of the values of one variable that has only intervals.

Take any mixture of the uninformed decisions, and any number m. A strategy's gain is at most m plus the expectation of its
lead on the mixture less m, with each probability at whichever end of its interval suits. That is a sum over the bands, so
one table of bands and options bounds every strategy. The table from a strategy's own program is exact for that strategy,
and one between it and the earlier ones is often tighter for the rest.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from cwplang.control import Control
from cwplang.engine.credal import CredalSet
from cwplang.lp.clique import Indices
from cwplang.model.quantity import Quantity
from cwplang.model.rational import Floats, approximate
from cwplang.model.table import ALWAYS, Event
from cwplang.search.rows import best_row, middle

_ROUNDING = 1e-13
"""Of the utilities' expected size. Gains that are closer than this tie."""
_THIRDS = 20
_WORK, _CALL = 3e8, 1_500
"""The numbers that the search may add up, and what else working out one ceiling costs in those."""


class Bands:
    """A strategy is an option for each band. Its gain is its expected utility less that of the best uninformed decision."""

    @staticmethod
    def of(
        credal: CredalSet, bands: Sequence[Event], menu: Sequence[Sequence[Quantity]], uninformed: Sequence[Quantity]
    ) -> "Bands | None":
        """None unless the bands and the utilities depend on one variable, whose intervals are all that is judged."""
        beliefs, utilities = credal.cone.beliefs, {*uninformed, *(option for options in menu for option in options)}
        is_plain = credal.given is ALWAYS and not (beliefs.pools or beliefs.experts or credal.least_level)
        if not (intervals := beliefs.intervals if is_plain else None):
            return None
        scopes = {band.scope for band in bands} | {table.scope for utility in utilities for table in utility.tables}
        if scopes != {(intervals.variable.id,)}:
            return None
        low, high = map(approximate, zip(*intervals.chances(credal.level)))
        tables = {each: each.joined() for each in utilities}
        values = {key: np.broadcast_to(approximate(e.values)[e.codes], len(low)) for key, e in tables.items()}
        if np.isnan([low, high, *values.values()]).any():
            return None
        rows = [band.mask.nonzero()[0] for band in bands]
        options = [np.array([values[each][own] for each in options]) for options, own in zip(menu, rows)]
        return Bands(low, high, rows, options, np.array([values[each] for each in uninformed]))

    def __init__(
        self, low: Floats, high: Floats, rows: Sequence[Indices], menu: Sequence[Floats], uninformed: Floats
    ) -> None:
        """Each band has some `rows`: values of the variable. Utilities have a column for each."""
        order, self._counts = np.concatenate(rows), list(map(len, menu))
        self._low, self._high, self._uninformed = low[order], high[order], uninformed[:, order]
        self._sizes = np.array(list(map(len, rows)))
        # A band with fewer options than others repeats its last.
        self._options = np.hstack([each[np.minimum(range(max(self._counts)), len(each) - 1)] for each in menu])
        self._slack = _ROUNDING * float(self._high @ np.abs(np.vstack([self._options, self._uninformed])).max(axis=0))
        self._tightest = np.empty(0)
        """The mixture plus m, at each value, whose table has the lowest ceiling so far. After them comes m itself."""
        self._best, self._work = -np.inf, 0
        self._latest: list[int] = []
        """The strategy that the latest table puts highest."""
        self._ceilings = np.empty(0)
        """For each table, its bound on every strategy."""
        self._costs = np.empty((0, len(menu), len(self._options)))
        """And how far each option of each band lowers that."""
        self._waiting: list[list[int]] = [[]]
        """The beginnings of the strategies that are still to be looked at."""

    def candidates(self, control: Control) -> Iterator[list[int]]:
        """Strategies to solve and `learn` from, until none can beat the best or the work runs out."""
        typical = middle(self._low[None], self._high[None])[0]
        picks = self._by_band(self._options * typical).argmax(axis=1).tolist()
        tried, before = set(), None
        while self._best != before and tuple(picks) not in tried:
            tried.add(tuple(picks))
            before = self._best
            yield picks
            picks = self._latest
        while self._waiting and self._work < _WORK * control.effort:
            control.checkpoint()
            if self._ceiling(picks := self._waiting[-1]) <= self._best + self._slack or tuple(picks) in tried:
                self._waiting.pop()
            elif len(picks) == len(self._counts):
                yield picks
                self._waiting.pop()
            else:
                further = ([*picks, at] for at in range(self._counts[len(picks)]))
                self._waiting[-1:] = sorted(further, key=self._ceiling)

    def learn(self, picks: Sequence[int], weights: Sequence[fmpq], gain: fmpq) -> None:
        """From a strategy's program: its greatest gain, and the price of each uninformed decision's row."""
        shares = np.maximum(approximate(weights), 0)
        shares = shares if shares.sum() > 0 else np.ones(len(shares))
        mixture = shares / shares.sum() @ self._uninformed
        lead = self._options[np.repeat(picks, self._sizes), range(len(mixture))] - mixture
        marginal = best_row(self._low[None], self._high[None], lead[None])[1].item()
        own = np.append(mixture + marginal, marginal)
        self._best, self._latest = max(self._best, float(gain)), self._add_table(own)
        if len(self._tightest):
            self._tightest = self._tightest_between(self._tightest, own)
            self._add_table(self._tightest)
        else:
            self._tightest = own

    @property
    def open_gain(self) -> float | None:
        """A ceiling on the strategies that have been neither solved nor ruled out, if there are any."""
        ceiling = max(map(self._ceiling, self._waiting), default=-np.inf)
        return ceiling + self._slack if ceiling > self._best + self._slack else None

    def _by_band(self, numbers: Floats) -> Floats:
        """From a number for each option and value, the sum for each band and option."""
        return np.add.reduceat(numbers, self._sizes.cumsum() - self._sizes, axis=1).T

    def _table(self, offsets: Floats) -> tuple[Floats, float]:
        """And its ceiling."""
        self._work += _CALL + 4 * self._options.size
        net = self._options - offsets[:-1]
        table = self._by_band(np.where(net > 0, self._high, self._low) * net)
        return table, offsets[-1] + table.max(axis=1).sum()

    def _add_table(self, offsets: Floats) -> list[int]:
        """Returns the strategy that it puts highest."""
        table, ceiling = self._table(offsets)
        self._ceilings = np.append(self._ceilings, ceiling)
        self._costs = np.concatenate([self._costs, [table.max(axis=1, keepdims=True) - table]])
        highest: list[int] = table.argmax(axis=1).tolist()
        return highest

    def _tightest_between(self, one: Floats, other: Floats) -> Floats:
        """The ceiling is convex along the way."""
        for _ in range(_THIRDS):
            first, second = (2 * one + other) / 3, (one + 2 * other) / 3
            one, other = (one, second) if self._table(first)[1] <= self._table(second)[1] else (first, other)
        return one

    def _ceiling(self, picks: Sequence[int]) -> float:
        """On every strategy that begins with these options."""
        self._work += _CALL + len(self._ceilings) * len(picks)
        return float((self._ceilings - self._costs[:, range(len(picks)), picks].sum(axis=1)).min())
