"""The lower and upper distribution functions of a numeric variable, and the quantiles that they allow."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.credal import CredalSet
from cwplang.model import real
from cwplang.model.continuous import Grid
from cwplang.model.cumulative import Band
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.utility import last_nonnegative
from cwplang.model.variable import Variable
from cwplang.solvers.interface import Ends

LOWER, UPPER = 0, 1
_HAIR = fmpq(1, 10**13)


class Axis:
    """Positions along a variable. Under `even` they are places on its scale, and otherwise counts of its values."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.grid = variable if isinstance(variable, Grid) else None
        self.even = self.grid if self.grid and self.grid.even else None
        numbers = [real.rational(each) for each in variable.numbers or ()]
        self._order = range(len(numbers)) if self.grid else sorted(range(len(numbers)), key=numbers.__getitem__)
        self.values = [numbers[at] for at in self._order]
        """Ascending."""
        self.stops: Sequence[fmpq] = self.even.places if self.even else list(map(fmpq, range(len(numbers) + 1)))
        """The positions that lie between two cells under `even`, and otherwise all of them."""

    def position_of(self, cut: int) -> fmpq:
        assert self.grid
        return self.stops[cut if self.even else self.grid.starts[cut]]

    def below(self, position: fmpq) -> Quantity:
        """The quantity whose expectation is the probability below a position."""
        if self.even:
            cell, share = self.even.cell_at(position)
            shares = [ONE if each < cell else share if each == cell else ZERO for each in self.even.cell_of.tolist()]
        else:
            shares = [ZERO] * len(self.values)
            for at in self._order[: int(position)]:
                shares[at] = ONE
        return Quantity.of(self.variable.table(shares).without_repeats())


class Rising(NamedTuple):
    """A quantity that never falls along a grid."""

    values: Sequence[fmpq]
    integrals: Sequence[fmpq]
    """Under `even`: over the scale, up to each point."""

    @staticmethod
    def of(values: Sequence[fmpq], grid: Grid) -> "Rising":
        return Rising(
            values, list(accumulate(map(fmpq.__mul__, values, grid.weights), initial=ZERO)) if grid.even else ()
        )


class Distribution(ABC):
    """All the distributions of one variable that some beliefs allow."""

    def __init__(self, axis: Axis) -> None:
        self.axis = axis

    @abstractmethod
    def at(self, position: fmpq, end: int) -> fmpq:
        """The least (`LOWER`) or the greatest (`UPPER`) probability below a position."""

    def quantile(self, probability: fmpq) -> Ends:
        """From the least value below which more than a probability can lie, to the greatest below which less can."""
        stops, grid = self.axis.stops, self.axis.grid
        known = set(grid.too_coarse if grid else ())
        first = bisect_left(stops, True, 1, len(stops) - 1, key=lambda stop: self.at(stop, UPPER) > probability) - 1
        last = bisect_left(stops, True, 1, len(stops) - 1, key=lambda stop: self.at(stop, LOWER) >= probability) - 1
        if self.axis.even:
            ends = self._crossing(first, UPPER, probability), self._crossing(last, LOWER, probability)
            return min(ends), max(ends)
        if grid:
            grid.too_coarse &= known
        if grid and not grid.is_flat:
            # An end may lie short of its point. Of all the trials, only the one that fell short could change on a finer grid.
            self.at(stops[first], UPPER)
            self.at(stops[last + 1], LOWER)
            grid.ask_for_more(at for at in (first - 1, last) if 0 <= at < len(grid.numbers) - 1)
        ends = self.axis.values[first], self.axis.values[last]
        return min(ends), max(ends)

    def _crossing(self, cell: int, end: int, probability: fmpq) -> fmpq:
        """Where in an even cell the upper function leaves a probability, or the lower one reaches it."""
        grid = self.axis.even
        assert grid
        near, far = grid.places[cell : cell + 2][:: 1 if end == UPPER else -1]

        def shortfall(share: fmpq) -> fmpq:
            gap = probability - self.at(near + (far - near) * share, end)
            return gap if end == UPPER else -gap

        # Most often the function is straight. It can also bend, or stay level for a while.
        start = shortfall(ZERO)
        share = start / (start - shortfall(ONE))
        is_right = not shortfall(share) if start else shortfall(_HAIR) < 0
        if not is_right:
            share = last_nonnegative(lambda each: shortfall(each) + _HAIR * probability, ZERO, ONE) or ZERO
        return grid.of.between(grid.cuts[cell], grid.cuts[cell + 1], share if end == UPPER else ONE - share)


class Solved(Distribution):
    """By linear programs, which serve any beliefs."""

    def __init__(self, axis: Axis, credal: CredalSet) -> None:
        super().__init__(axis)
        self._credal = credal

    def at(self, position: fmpq, end: int) -> fmpq:
        credal, sign = self._credal, 1 if end == LOWER else -1
        form = credal.cone.expect(self.axis.below(position).scaled(sign * ONE), credal.given, plainly=True)
        return sign * credal.lowest(form, exactly=True).value


class Banded(Distribution):
    """By arithmetic, for one person's bounds on the distribution function."""

    def __init__(self, axis: Axis, band: Band) -> None:
        super().__init__(axis)
        self._band, self._positions = band, list(map(axis.position_of, band.cuts))
        self.is_single = bool(axis.even) and band.lowers == band.uppers
        """Whether it allows only one distribution."""

    def at(self, position: fmpq, end: int) -> fmpq:
        heights = self._band.uppers if end == UPPER else self._band.lowers
        after = bisect_right(self._positions, position)
        start = self._positions[after - 1]
        if start == position or not self.axis.even:
            return heights[after if end == UPPER and start < position else after - 1]
        rise = heights[after] - heights[after - 1]
        return heights[after - 1] + rise * (position - start) / (self._positions[after] - start)

    def quantile(self, probability: fmpq) -> Ends:
        (cuts, lowers, uppers), grid = self._band, self.axis.grid
        assert grid
        ends = []
        for end, heights in (UPPER, uppers), (LOWER, lowers):
            at = (bisect_right if end == UPPER else bisect_left)(heights, probability, 1, len(cuts) - 1)
            low, high = grid.cuts[cuts[at - 1]], grid.cuts[cuts[at]]
            share = (probability - heights[at - 1]) / (heights[at] - heights[at - 1])
            ends.append(grid.of.between(low, high, share) if grid.even else low if end == UPPER else high)
        return min(ends), max(ends)

    def expectation(self, quantity: Rising) -> Ends:
        """The least is under the upper distribution function, and the greatest under the lower one."""
        grid = self.axis.grid
        assert grid
        (cuts, lowers, uppers), low, high = self._band, ZERO, ZERO
        for at in range(len(cuts) - 1):
            first, last = grid.starts[cuts[at]], grid.starts[cuts[at + 1]]
            least, greatest = quantity.values[first], quantity.values[last - 1]
            if grid.even:
                length = self._positions[at + 1] - self._positions[at]
                least = greatest = (quantity.integrals[last] - quantity.integrals[first]) / length
            low += (uppers[at + 1] - uppers[at]) * least
            high += (lowers[at + 1] - lowers[at]) * greatest
        return low, high


class Averaged(Distribution):
    """A pool's, from those of its views."""

    def __init__(self, axis: Axis, views: Sequence[tuple[fmpq, Distribution]]) -> None:
        super().__init__(axis)
        self.views = views
        self._is_single = all(isinstance(view, Banded) and view.is_single for _, view in views)
        self._known: dict[tuple[object, int], fmpq] = {}

    def at(self, position: fmpq, end: int) -> fmpq:
        key = real.key(position), LOWER if self._is_single else end
        if key not in self._known or (self.axis.grid and self.axis.grid.needs_pricing):
            self._known[key] = sum([share * view.at(position, end) for share, view in self.views], ZERO)
        return self._known[key]
