"""A pool of probability intervals, as rows over the pooled distribution alone, found when a solution breaks them.

At a level, the least probability that a view allows a set A of values is the larger of two sums: its lower limits inside A,
and 1 less its upper limits outside. The pool holds exactly the distributions that give every A at least the average of
those. (Each view is the base polytope of a submodular function, and a sum of such polytopes is that of the sum.)
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from cwplang.lp import tolerances
from cwplang.lp.constraints import Row
from cwplang.lp.factors import common_denominator
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.model.intervals import Limit
from cwplang.model.pool import Pool
from cwplang.model.rational import ONE
from cwplang.model.table import Mask
from cwplang.model.variable import Variable

_MOST_VALUES = 10
"""Every set of values is tried."""
_FEWEST_VIEWS = 20
"""For fewer, a row for each bound is as quick."""
_ROWS_ADDED = 6

Integers = NDArray[Any]
"""Python's own, which have no limit."""


def averaged_variable(pool: Pool) -> Variable | None:
    """The variable that all of a pool's views give intervals for, if the pool is best solved in this way."""
    variables = {view.intervals and view.intervals.variable for view in pool.views}
    if pool.needs_bets or len(pool.views) < _FEWEST_VIEWS or len(variables) > 1 or not (variable := variables.pop()):
        return None
    return variable if len(variable.values) <= _MOST_VALUES else None


class _Lines(NamedTuple):
    """Limits times their views' shares, as lines in the level, over a common denominator. The first axis is the view."""

    numbers: Integers
    slopes: Integers

    def at(self, level: fmpq) -> Integers:
        return np.asarray(self.numbers * int(level.q) + self.slopes * int(level.p))

    def highest(self, level: fmpq) -> tuple["_Lines", Integers]:
        """Along the last axis, the line that is highest at a level, and its height."""
        heights = self.at(level)
        which = heights.argmax(axis=-1)[..., None]
        numbers, slopes, heights = (np.take_along_axis(each, which, -1)[..., 0] for each in (*self, heights))
        return _Lines(numbers, slopes), heights


class AveragedIntervals:
    def __init__(self, pool: Pool, masses: Sequence[LinearForm], loss: LinearForm) -> None:
        """`masses` are those of the variable's values."""
        self._masses, self._total, self._loss = masses, LinearForm.total(masses), loss
        shares = [view.share for view in pool.views]
        intervals = [view.intervals for view in pool.views if view.intervals]
        # Negated, an upper limit is tightest where it is highest, as a lower one is.
        lowers = _weighted([each.lowers for each in intervals], shares)
        uppers = _weighted([each.uppers for each in intervals], [-share for share in shares])
        self._denominator = denominator = common_denominator([*shares, *lowers.flat, *uppers.flat])
        whole = np.frompyfunc(lambda value: int((value * denominator).p), 1, 1)
        self._lowers, self._uppers = _Lines(*whole(lowers)), _Lines(*whole(uppers))
        self._shares = whole(np.array(shares, object))
        self._sets = np.arange(1, 2 ** len(masses) - 1)[:, None] >> np.arange(len(masses)) & 1 == 1

    def broken_by(self, optimum: Optimum) -> list[Row]:
        """Some of the rows that an exact solution breaks. If there are none, it is in the pool."""
        if not (total := optimum.of(self._total)):
            return []
        level = optimum.of(self._loss) / total
        (lowers, low), (uppers, high) = self._lowers.highest(level), self._uppers.highest(level)
        scale = int(self._denominator * level.q)
        shares = self._shares * int(level.q)

        # Floats pick the sets that are broken or nearly so, the worst first, and integers decide.
        rough_low, rough_high, rough_shares = ((each / scale).astype(float) for each in (low, high, shares))
        least = np.maximum(self._sets @ rough_low.T, rough_shares + ~self._sets @ rough_high.T).sum(axis=1)
        shortfall = least - self._sets @ np.array([float(optimum.of(mass) / total) for mass in self._masses])
        rows: list[Row] = []
        for index in np.argsort(-shortfall, kind="stable").tolist():
            if len(rows) == _ROWS_ADDED or shortfall[index] < tolerances.RESIDUAL * (1 if rows else -1):
                break
            inside = self._sets[index]
            is_from_below = low[:, inside].sum(axis=1) >= shares + high[:, ~inside].sum(axis=1)
            if optimum.of(form := self._form(inside, is_from_below, lowers, uppers)) < 0:
                rows.append(Row(form, name="pool"))
        return rows

    def _form(self, inside: Mask, is_from_below: Mask, lowers: _Lines, uppers: _Lines) -> LinearForm:
        """A set's mass less the least that it can be, with each view's part taken from its lower or its upper limits."""
        below, above = np.ix_(is_from_below, inside), np.ix_(~is_from_below, ~inside)
        number = lowers.numbers[below].sum() + self._shares[~is_from_below].sum() + uppers.numbers[above].sum()
        slope = lowers.slopes[below].sum() + uppers.slopes[above].sum()
        form = LinearForm.total(mass for mass, is_inside in zip(self._masses, inside) if is_inside)
        return form.add(self._total, -ONE * number / self._denominator).add(
            self._loss, -ONE * slope / self._denominator
        )


def _weighted(views: Sequence[Sequence[Sequence[Limit]]], weights: Sequence[fmpq]) -> NDArray[Any]:
    """Numbers and then slopes, by view, value and limit. A value with fewer limits repeats its first."""
    depth = max(len(limits) for view in views for limits in view)
    lines = [
        (limit.number * weight, limit.slope * weight)
        for view, weight in zip(views, weights)
        for limits in view
        for limit in (*limits, *[limits[0]] * (depth - len(limits)))
    ]
    flat = np.fromiter((number for line in lines for number in line), object, 2 * len(lines))
    return np.moveaxis(flat.reshape(len(views), -1, depth, 2), -1, 0)
