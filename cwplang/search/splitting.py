"""Where to cut a box, so that the bounds on its parts fall the most."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cwplang.model.rational import Floats
from cwplang.model.table import Mask
from cwplang.search import points, rows
from cwplang.search.bounding import Bounder
from cwplang.search.budget import Budget
from cwplang.search.circuit import Indices, Kind, Layer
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
                self._is_cornered[unknowns] = (
                    goal.circuit.is_linear_in(np.arange(count)[:, None] == unknowns) & ~is_linked[unknowns]
                )
            for table in region.rows:
                if goal.is_best_at_corners and table.shape[1] <= _LONGEST_CORNERED:
                    self._is_cornered[table] = ~is_linked[table].any(axis=1, keepdims=True)

    def probe_remainders(self, low: Floats, high: Floats, weights: Floats) -> None:
        """Learns each coordinate's influence from one box: how far fixing it takes down the affine remainder."""
        assert self._bounder.linearisation
        probed, width, remainders = self._bounder.linearisation.free, high - low, []
        places, middle = np.concatenate([[-1], probed]), (low + high)[:, None] / 2
        for start in range(0, len(places), size := self._bounder.batch_size):
            is_fixed = np.arange(len(low))[:, None] == places[start : start + size]
            forms = self._bounder.affine_forms(*(np.where(is_fixed, middle, end[:, None]) for end in (low, high)))
            remainders.append(weights @ np.minimum(forms.remainder[: len(weights)], 1e300))
        whole, *without = np.concatenate(remainders)
        is_wide = width[probed] > 0
        self._influence[probed[is_wide]] = np.maximum(whole - np.array(without), 0)[is_wide] / width[probed[is_wide]]

    def disagreements(self, slots: Floats, weights: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """At a point of each box: what each input would gain if each of its uses could set it, and the best corner."""
        circuit, count = self._goal.circuit, len(low)
        self._budget.spend(60 * len(circuit.layers), 50 * circuit.operand_count * low.shape[1])
        net, gross = (points.sensitivities(circuit, slots, weights, gross=each) for each in (False, True))
        slopes = points.gradient(circuit, net, count)
        corners = self._region.best_corner(slopes, low, high)[0]
        gains = np.where(
            self._is_in_row[:, None], 0.0, (points.gradient(circuit, gross, count) - np.abs(slopes)) * (high - low) / 2
        )
        for layer, is_judged, read in self._judged_mixes:
            values = slots[layer.values[is_judged]]
            least, most = ((each[read] * (read > 0)[..., None])[:, :, None] for each in (low, high))
            up, down = rows.greatest_average(least, most, np.stack([values, -values], 2)).swapaxes(0, 1)
            own_net, own_gross = net[layer.slots][is_judged], gross[layer.slots][is_judged]
            np.add.at(gains, read[:, 0], (own_gross + own_net) / 2 * up + (own_gross - own_net) / 2 * down)
        for table in self._region.rows:
            gain, width = gains[table[:, 0]], (high - low)[table]
            # It goes to the row's widest side, which is the one to halve.
            is_widest = width == width.max(axis=1, keepdims=True)
            together = (corners[table] * slopes[table]).sum(axis=1)
            gains[table] = np.where(gain - together > 1e-12 * np.abs(gain), gain - together, 0.0)[:, None] * is_widest
        return gains, corners

    @cached_property
    def _judged_mixes(self) -> list[tuple[Layer, Mask, Indices]]:
        """For each layer of mixes: which take a row of coordinates, and those coordinates, with 0 for padding."""
        circuit = self._goal.circuit
        coordinate = np.zeros(circuit.size, np.int64)
        coordinate[circuit.coordinate_slots] = circuit.coordinates
        reads = [(layer, coordinate[layer.probabilities]) for layer in circuit.layers if layer.kind is Kind.MIX]
        return [(layer, mask, read[mask]) for layer, read in reads if (mask := self._is_in_row[read[:, 0]]).any()]

    def choose(self, low: Floats, high: Floats, gains: Floats | None) -> list[int | None]:
        """The coordinate to cut in each box. None if the box is as good as a point."""
        width, whole = high - low, (self._region.high - self._region.low)[:, None]
        can_be_cut = (
            self._is_read[:, None] & (width > _FINEST * np.maximum(np.abs(low), np.abs(high))) & (width > 1e-300)
        )
        scores = (
            np.nan_to_num(
                (self._influence * (1 + self._is_cornered))[:, None] * width + (0 if gains is None else gains)
            )
            * can_be_cut
        )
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
