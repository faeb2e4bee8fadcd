"""The greatest that the least of some linear functions can be in a box of a region, by GLOP.

GLOP only suggests. Whatever multipliers it returns give one linear function that lies above the least throughout the
region, so a bound on that function is sound however wrong they are.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cwplang.lp.glop import Failure, Glop, settings
from cwplang.model.rational import Floats
from cwplang.search.budget import Budget
from cwplang.search.circuit import ROUNDING, Indices
from cwplang.search.region import Links, Region

_PENALTY = 1e6
"""For breaking a link. A box that holds no setting then gets a very low bound, where it would have had none."""
_BROKEN = 1e-10
"""A point that misses a link by this share of its terms is not in the region."""
_DUST = 1e-14
_MOST_TIGHTENED = 200

_NO_LINKS = Links(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0, bool))


class Blend(NamedTuple):
    """A linear function that lies above the least of those given, as its value at their origin and its slopes."""

    value: float
    slopes: Floats
    weights: Floats
    """Each function's part in it."""
    point: Floats | None
    """Where the least is greatest. None if no point of the region was found."""


class Relaxation:
    def __init__(self, region: Region, count: int, budget: Budget) -> None:
        """For so many functions at a time."""
        self._region, self._count, self._budget = region, count, budget
        self._links = links = region.links or _NO_LINKS
        self._free = np.flatnonzero(region.high > region.low)
        self._units = np.where(region.high > region.low, region.high - region.low, 0.0)
        self._column = np.cumsum(region.high > region.low) - 1
        self._tables = [table[self._units[table].any(axis=1)] for table in region.rows]
        self._row_scales = [self._units[table].max(axis=1, initial=0) for table in self._tables]
        self._link_scales = np.zeros(len(links.least))
        np.maximum.at(self._link_scales, links.rows, np.abs(links.entries) * self._units[links.columns])
        self._link_scales[self._link_scales == 0] = 1.0

        # After the free coordinates come the least of the functions, and how far the links are broken.
        self._least, self._breach = len(self._free), len(self._free) + 1
        lines = [([self._least], [-1.0])] * count
        for table, scales in zip(self._tables, self._row_scales):
            lines += [self._line(row, np.full(len(row), 1 / scale)) for row, scale in zip(table, scales)]
        starts = np.searchsorted(links.rows, np.arange(len(links.least) + 1))
        self._first_link, self._equalities = len(lines), np.flatnonzero(links.is_equality)
        for sign, which in (1, range(len(links.least))), (-1, self._equalities):
            for row in which:
                own = slice(starts[row], starts[row + 1])
                columns, entries = self._line(links.columns[own], sign * links.entries[own] / self._link_scales[row])
                lines.append(([*columns, self._breach], [*entries, 1.0]))
        self._lines, self._glop = lines, Glop(lines, self._breach + 1, settings(0), budget.control)
        self._cost = np.concatenate([np.zeros(len(self._free)), [-1.0, _PENALTY]])
        budget.spend(100 + 10 * len(lines), 0)

    def solve(self, values: Floats, slopes: Floats, origin: Floats, low: Floats, high: Floats) -> Blend:
        """The functions are given by their values at `origin` and their slopes."""
        links, width = self._links, high - low
        self._budget.spend(150 + 2 * len(self._lines) + (1 + self._count / 2) * len(self._free), 0)
        at_low = values + slopes @ (low - origin)
        floor = (at_low + np.minimum(slopes, 0) @ width).min()
        scale = max((at_low + np.maximum(slopes, 0) @ width).min() - floor, 0.0) or 1.0
        lines = [self._line(self._free, each[self._free] / scale) for each in slopes]
        self._lines[: self._count] = [([*columns, self._least], [*entries, -1.0]) for columns, entries in lines]

        lowers, uppers = [(floor - at_low) / scale], [np.full(self._count, np.inf)]
        for table, scales in zip(self._tables, self._row_scales):
            spare, slack = 1 - low[table].sum(axis=1), 2 * table.shape[1] * ROUNDING
            spare = np.clip(spare, 0, width[table].sum(axis=1))
            lowers.append((spare - slack) / scales)
            uppers.append((spare + slack) / scales)
        short = (links.least - links.times(low)) / self._link_scales
        lowers += [short, -short[self._equalities]]
        uppers.append(np.full(len(short) + len(self._equalities), np.inf))
        ceilings = np.concatenate([width[self._free] / self._units[self._free], [np.inf, np.inf]])
        guess = self._guess(np.concatenate(lowers), np.concatenate(uppers), ceilings)
        if guess is None or not (prices := np.maximum(guess[1], 0))[: self._count].any():
            weights = np.eye(self._count)[np.argmin(at_low + np.maximum(slopes, 0) @ width)]
            return Blend(weights @ values, weights @ slopes, weights, None)

        total = prices[: self._count].sum()
        weights, multipliers = prices[: self._count] / total, prices[self._first_link :][: len(short)].copy()
        multipliers[self._equalities] -= prices[self._first_link + len(short) :]
        multipliers *= scale / total / self._link_scales
        pull = multipliers[links.rows] * links.entries
        sizes = np.abs(pull) @ np.maximum(-low, high)[links.columns] + np.abs(multipliers) @ np.abs(links.least)
        value = weights @ values + multipliers @ (links.times(origin) - links.least)
        value += 16 * ROUNDING * (sizes + weights @ (np.abs(values) + np.abs(slopes) @ width))
        blended = weights @ slopes + np.bincount(links.columns, pull, len(low))
        return Blend(value, blended, weights, self._point(guess[0], low, high))

    def is_empty(self, low: Floats, high: Floats) -> bool:
        """Whether it is proved that no point of a box meets the links."""
        blend = self.solve(np.ones(self._count), np.zeros((self._count, len(low))), (low + high) / 2, low, high)
        net = self._region.best_corner(blend.slopes, low, high)[1]
        return bool(blend.value + self._region.greatest_gain(blend.slopes, net, low, high) < 0)

    def _guess(self, lower: Floats, upper: Floats, ceilings: Floats) -> tuple[Floats, Floats] | None:
        for slot in range(self._count):
            self._glop.set_row(slot, self._lines[slot])
        for attempt in 1, 2, None:
            if not isinstance(guess := self._glop.solve(lower, upper, ceilings, self._cost), Failure):
                return guess
            if attempt:
                self._glop = Glop(self._lines, self._breach + 1, settings(attempt), self._budget.control)
        return None

    def _point(self, solution: Floats, low: Floats, high: Floats) -> Floats | None:
        point, links = low.copy(), self._links
        steps = solution[: self._least]
        point[self._free] += np.where(steps > _DUST * steps.max(initial=0), steps, 0) * self._units[self._free]
        point = np.clip(point, low, high)
        sizes = np.bincount(links.rows, np.abs(links.entries * point[links.columns]), len(links.least))
        excess, allowed = links.times(point) - links.least, _BROKEN * (sizes + np.abs(links.least))
        is_inside = (excess >= -allowed).all() and (excess <= allowed)[self._equalities].all()
        sums = all((np.abs(point[table].sum(axis=1) - 1) < _BROKEN).all() for table in self._tables)
        return point if is_inside and sums else None

    def _line(self, coordinates: Indices, entries: Floats) -> tuple[list[int], list[float]]:
        scaled = entries * self._units[coordinates]
        kept = np.flatnonzero(scaled)
        return self._column[coordinates[kept]].tolist(), scaled[kept].tolist()


def tightened(region: Region, wanted: Indices, budget: Budget) -> tuple[Region, Floats | None]:
    """The region in a box that fits its links closely along some coordinates, and a point well inside it if one is found."""
    if not region.links:
        return region, region.middle(region.low, region.high)
    relaxation, found = Relaxation(region, 1, budget), []
    low, high, middle = region.low.copy(), region.high.copy(), (region.low + region.high) / 2
    linked = np.intersect1d(wanted, region.links.columns)
    for coordinate in [*linked[high[linked] > low[linked]][:_MOST_TIGHTENED], 0]:
        for sign, ends in (1, high), (-1, low):
            slopes = np.zeros((1, len(low)))
            slopes[0, coordinate] = sign
            blend = relaxation.solve(slopes @ middle, slopes, middle, region.low, region.high)
            net = region.best_corner(blend.slopes, region.low, region.high)[1]
            farthest = sign * (blend.value + region.greatest_gain(blend.slopes, net, region.low, region.high))
            ends[coordinate] = np.clip(farthest, low[coordinate], high[coordinate])
            found += [] if blend.point is None else [blend.point]
    return replace(region, low=low, high=high), np.mean(found, axis=0) if found else None
