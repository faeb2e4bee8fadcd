"""Where to cut a box, so that the bounds on its parts fall the most."""

from collections.abc import Iterator

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search import points, rows
from cwplang.search.bounding import Bounder
from cwplang.search.budget import Budget
from cwplang.search.circuit import Indices, Kind
from cwplang.search.goal import Goal
from cwplang.search.region import Region

_LONGEST_CORNERED = 5
"""A longer row has too many corners to try each."""
_MOST_DEGREES = 50_000_000
_FINEST = 1e-13
"""A side this short, for its place, is not cut again."""


class Splitter:
    def __init__(self, goal: Goal, region: Region, bounder: Bounder, budget: Budget) -> None:
        self._goal, self._region, self._bounder, self._budget = goal, region, bounder, budget
        count = len(region.low)
        self._rows = {coordinate: row for table in region.rows for row in table for coordinate in row.tolist()}
        self._is_read = np.isin(np.arange(count), goal.circuit.coordinates)
        self._is_in_row = np.isin(np.arange(count), list(self._rows))
        self._influence = np.zeros(count)
        """For each unit of a coordinate's width, how much it adds to a bound."""
        unknowns = np.flatnonzero(self._is_read & ~self._is_in_row & (region.high > region.low))
        self.has_free_unknowns = bool(len(unknowns))
        self._is_cornered = np.zeros(count, bool)
        """Whether some best point of any box has the coordinate at an end, or its row at a corner."""
        if goal.formula_count == 1:
            is_linked = np.isin(np.arange(count), region.links.columns if region.links else [])
            if goal.circuit.size * len(unknowns) <= _MOST_DEGREES:
                self._is_cornered[unknowns] = goal.circuit.is_linear_in(unknowns) & ~is_linked[unknowns]
            for table in region.rows:
                if goal.is_linear_in_rows and table.shape[1] <= _LONGEST_CORNERED:
                    self._is_cornered[table] = ~is_linked[table].any(axis=1, keepdims=True)

    def probe_remainders(self, low: Floats, high: Floats, weights: Floats) -> None:
        """Learns each coordinate's influence from one box: how far fixing it takes down the affine remainder."""
        assert self._bounder.linearisation
        probed = self._bounder.linearisation.free
        remainders = [
            weights @ np.minimum(self._bounder.affine_forms(*boxes).remainder[: len(weights)], 1e300)
            for boxes in self._with_each_fixed(probed, low, high, (low + high) / 2)
        ]
        self._learn(probed, np.concatenate(remainders), high - low)

    def probe_intervals(self, low: Floats, high: Floats, point: Floats, target: float) -> None:
        """The same for the bound by intervals, and only of the unknowns: `disagreements` does for the rows."""
        probed = np.flatnonzero(self._is_read & ~self._is_in_row & (high > low))
        boxes = self._with_each_fixed(probed, low, high, np.clip(point, low, high))
        excesses = [np.minimum(self._bounder.by_intervals(*each, target)[0], 1e300) for each in boxes]
        self._learn(probed, np.concatenate(excesses), high - low)

    def disagreements(self, slots: Floats, by_slot: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """At a point of each box: how much each row would gain if each mix could take its own, and the best corner."""
        circuit, gains = self._goal.circuit, np.zeros_like(low)
        self._budget.spend(30 * len(circuit.layers), 20 * circuit.operand_count * low.shape[1])
        coordinate = np.full(circuit.size, -1)
        coordinate[circuit.coordinate_slots] = circuit.coordinates
        for layer in circuit.layers:
            if layer.kind is Kind.MIX:
                read = coordinate[layer.probabilities]
                is_judged = (read[:, 0] >= 0) & self._is_in_row[read[:, 0]]
                read, values = read[is_judged], slots[layer.values[is_judged]] * by_slot[layer.slots][is_judged, None]
                is_used = (read >= 0)[..., None]
                np.add.at(gains, read[:, 0], rows.greatest_average(low[read] * is_used, high[read] * is_used, values))
        slopes = points.gradient(circuit, by_slot, len(low))
        corners = self._region.best_corner(slopes, low, high)[0]
        for table in self._region.rows:
            parts = corners[table] * slopes[table]
            gain = gains[table[:, 0]] - parts.sum(axis=1)
            # It goes to the row's widest side, which is the one to halve.
            width = (high - low)[table]
            gain = np.where(gain > 1e-13 * np.abs(parts).sum(axis=1), gain, 0.0)
            gains[table] = gain[:, None] * (width == width.max(axis=1, keepdims=True))
        return gains, corners

    def choose(self, low: Floats, high: Floats, gains: Floats | None) -> list[int | None]:
        """The coordinate to cut in each box. None if the box is as good as a point."""
        width, whole = high - low, (self._region.high - self._region.low)[:, None]
        can_be_cut = (
            self._is_read[:, None] & (width > _FINEST * np.maximum(np.abs(low), np.abs(high))) & (width > 1e-300)
        )
        scores = np.nan_to_num((self._influence * (1 + self._is_cornered))[:, None] * width + (0 if gains is None else gains)) * can_be_cut
        shares = np.where(can_be_cut, width / np.where(whole > 0, whole, 1.0), 0.0)
        chosen = np.where(scores.max(axis=0) > 0, scores.argmax(axis=0), shares.argmax(axis=0))
        return [at if can_be_cut[at, box] else None for box, at in enumerate(chosen.tolist())]

    def parts(self, low: Floats, high: Floats, coordinate: int) -> Iterator[tuple[Floats, Floats]]:
        """Boxes among which is a best point of the box: one for each end or corner where that will do, or two halves."""
        if self._is_cornered[coordinate]:
            row = self._rows.get(coordinate, [coordinate])
            for corner in rows.corners(low[row], high[row]) if len(row) > 1 else (low[row], high[row]):
                part = low.copy(), high.copy()
                part[0][row] = part[1][row] = corner
                yield part
            return
        lower, upper = high.copy(), low.copy()
        lower[coordinate] = upper[coordinate] = (low[coordinate] + high[coordinate]) / 2
        yield low.copy(), lower
        yield upper, high.copy()

    def _with_each_fixed(
        self,
        probed: Indices,
        low: Floats,
        high: Floats,
        point: Floats,
    ) -> Iterator[tuple[Floats, Floats]]:
        """In batches: the box itself, and then the box with each coordinate at the point's value."""
        places = np.concatenate([[-1], probed])
        for start in range(0, len(places), size := self._bounder.batch_size):
            is_fixed = np.arange(len(low))[:, None] == places[start : start + size]
            yield np.where(is_fixed, point[:, None], low[:, None]), np.where(is_fixed, point[:, None], high[:, None])

    def _learn(self, probed: Indices, measures: Floats, width: Floats) -> None:
        is_wide = width[probed] > 0
        self._influence[probed[is_wide]] = np.maximum(measures[0] - measures[1:], 0)[is_wide] / width[probed[is_wide]]
