"""The settings to search: a box, in which some coordinates form rows that sum to 1 and some are linked by inequalities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.model.table import Mask
from cwplang.search import rows
from cwplang.search.circuit import ROUNDING, Indices

TRIAL, LEVEL, AMOUNT = range(3)
"""The first coordinates, which are fixed during a search: a ratio's trial value, the level, and any amount solved for."""
RESERVED = 3


class Links(NamedTuple):
    """A sparse matrix times the coordinates is at least `least`, or equal to it where `is_equality`."""

    rows: Indices
    columns: Indices
    entries: Floats
    least: Floats
    is_equality: Mask

    def times(self, point: Floats) -> Floats:
        return np.bincount(self.rows, self.entries * point[self.columns], len(self.least)).astype(float)


@dataclass(frozen=True, eq=False)
class Region:
    low: Floats
    high: Floats
    rows: Sequence[Indices] = ()
    """For each length of row, a table of their coordinates."""
    links: Links | None = None

    def fixing(self, coordinate: int, value: float) -> "Region":
        low, high = self.low.copy(), self.high.copy()
        low[coordinate] = high[coordinate] = value
        return replace(self, low=low, high=high)

    def nearest(self, point: Floats) -> Floats:
        """A point of the box and the rows that is close to any other. It may break the links."""
        found = np.clip(point, self.low, self.high)
        for table in self.rows:
            clipped, is_over = found[table], found[table].sum(axis=1, keepdims=True) > 1
            ends = np.where(is_over, self.low[table], clipped), np.where(is_over, clipped, self.high[table])
            found[table] = np.where((clipped == point[table]).all(axis=1, keepdims=True), clipped, rows.middle(*ends))
        return found

    def without(self, block: Indices) -> "Region":
        """The same box, but for the rows and links of some coordinates that are tied to no others."""
        tables, links = [table[~np.isin(table, block).any(axis=1)] for table in self.rows], self.links
        if links:
            is_kept = ~np.isin(np.arange(len(links.least)), links.rows[np.isin(links.columns, block)])
            own, number = is_kept[links.rows], np.cumsum(is_kept) - 1
            links = Links(
                number[links.rows[own]],
                links.columns[own],
                links.entries[own],
                links.least[is_kept],
                links.is_equality[is_kept],
            )
        return replace(
            self, rows=[each for each in tables if len(each)], links=links if links and len(links.least) else None
        )

    # These take any boxes within the region, and ignore the links.

    def middle(self, low: Floats, high: Floats) -> Floats:
        point = (low + high) / 2
        for table in self.rows:
            point[table] = rows.middle(low[table], high[table])
        return point

    def best_corner(self, slopes: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The point where a linear function is greatest, and its slopes once each row is measured from its marginal value."""
        point, net = np.where(slopes > 0, high, low), slopes.copy()
        for table in self.rows:
            point[table], marginal = rows.best_row(low[table], high[table], slopes[table])
            net[table] -= marginal
        return point, net

    def greatest_gain(self, slopes: Floats, net: Floats, low: Floats, high: Floats) -> Floats:
        """An upper bound on `slopes · (x - middle of the box)`, from the net slopes that `best_corner` gives."""
        gain = (np.abs(net) * (high - low) / 2).sum(axis=0) * (1 + len(low) * ROUNDING)
        for table in self.rows:
            marginal = (slopes[table] - net[table]).mean(axis=1)
            spare = 1 - ((low[table] + high[table]) / 2).sum(axis=1)
            rounding = 2 * table.shape[1] * ROUNDING * np.abs(marginal)
            gain += (marginal * spare + rounding).sum(axis=0)
        found: Floats = gain
        return found

    def narrow(self, low: Floats, high: Floats) -> None:
        """Cuts from boxes what the rows' sums rule out. A box that this empties has some `low` above its `high`."""
        for table in self.rows:
            low[table], high[table] = rows.narrowed(low[table], high[table])
