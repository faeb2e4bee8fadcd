"""Bounds by affine forms: over a box, each step is a linear function of the coordinates, give or take a remainder.

An input that stands in many places has one slope, so what cancels does so. The remainder falls as the square of the box.
"""

from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search import points
from cwplang.search.circuit import ROUNDING, Circuit, Indices, Kind, Layer
from cwplang.search.curves import CURVES


class Forms(NamedTuple):
    """Each is within `remainder` of `centre + slopes · (x - middle)`, where `middle` is that of the box."""

    centre: Floats
    slopes: Floats
    """By output, coordinate and box."""
    remainder: Floats


class _Slots(NamedTuple):
    line: Floats
    """The centre, and then how much it changes from the middle of the box to each coordinate's upper end."""
    remainder: Floats
    radius: Floats
    """The farthest that it can be from its centre."""

    def at(self, slots: Indices) -> "_Slots":
        return _Slots(self.line[slots], self.remainder[slots], self.radius[slots])

    @property
    def size(self) -> Floats:
        return np.abs(self.line[..., 0, :]) + self.radius


class Linearisation:
    def __init__(self, circuit: Circuit, typical: Floats, is_free: Floats) -> None:
        """`typical` is a point, which shows the likeliest value of each mix. `is_free` marks the coordinates that vary."""
        self._circuit = circuit
        at_typical = points.evaluate(circuit, typical[:, None])[:, 0]
        self._operands = [_likeliest_first(layer, at_typical) for layer in circuit.layers]
        is_read = np.zeros(circuit.size, bool)
        for layer, operands in zip(circuit.layers, self._operands):
            # A row sums to 1, so the first of its probabilities is not needed.
            is_read[operands[:, layer.kind is Kind.MIX :]] = True
        is_read[circuit.outputs] = True
        self._places = np.flatnonzero(is_read[circuit.coordinate_slots] & (is_free[circuit.coordinates] > 0))
        self.free = circuit.coordinates[self._places]
        """The coordinates that can have a slope."""

    def over(self, low: Floats, high: Floats) -> Forms:
        circuit, half = self._circuit, (high - low) / 2
        leaves, count = circuit.coordinate_slots, len(self.free)
        centres = circuit.with_leaves(low + half)[: leaves.stop]
        line = np.empty((circuit.size, 1 + count, low.shape[1]))
        slots = _Slots(line, np.empty_like(line[:, 0]), np.empty_like(line[:, 0]))
        line[: leaves.stop] = 0
        line[: leaves.stop, 0] = centres
        line[leaves.start + self._places, 1 + np.arange(count)] = half[self.free]
        slots.radius[: leaves.stop] = slots.remainder[: leaves.stop] = 2 * ROUNDING * np.abs(centres)
        slots.radius[leaves] += half[circuit.coordinates]
        for layer, operands in zip(circuit.layers, self._operands):
            line[layer.slots], slots.remainder[layer.slots] = _step(layer, operands, slots)
            slots.radius[layer.slots] = np.abs(line[layer.slots, 1:]).sum(axis=1) + slots.remainder[layer.slots]

        line, remainder, radius = slots.at(circuit.outputs)
        is_bounded = np.isfinite(radius + line[:, 0])
        line = np.where(is_bounded[:, None], line, 0.0)
        slopes = np.zeros((len(line), *low.shape))
        slopes[:, self.free] = line[:, 1:] / np.where(half[self.free] > 0, half[self.free], 1.0)
        return Forms(line[:, 0], slopes, np.where(is_bounded, remainder + (count + 4) * ROUNDING * radius, np.inf))


def _likeliest_first(layer: Layer, typical: Floats) -> Indices:
    if layer.kind is not Kind.MIX:
        return layer.operands
    order = np.argsort(-typical[layer.probabilities], axis=1, kind="stable")
    return np.take_along_axis(layer.operands, np.hstack([order, order + order.shape[1]]), 1)


def _step(layer: Layer, operands: Indices, slots: _Slots) -> tuple[Floats, Floats]:
    """The lines and the remainders of a layer."""
    if layer.kind is Kind.MIX:
        half = operands.shape[1] // 2
        return _mix(slots.at(operands[:, 1:half]), slots.at(operands[:, half]), slots.at(operands[:, half + 1 :]))
    if layer.kind is Kind.SUM:
        parts = slots.at(operands)
        errors = parts.remainder + (operands.shape[1] + 1) * ROUNDING * parts.size
        return np.einsum("nk,nkdb->ndb", layer.numbers[..., 0], parts.line), (np.abs(layer.numbers) * errors).sum(
            axis=1
        )
    if layer.kind in CURVES:
        return _curve(layer, slots.at(operands[:, 0]))
    return (_product if layer.kind is Kind.PRODUCT else _greater)(slots.at(operands[:, 0]), slots.at(operands[:, 1]))


def _mix(row: _Slots, first: _Slots, others: _Slots) -> tuple[Floats, Floats]:
    """The first value, plus each other's probability times its lead on the first.

    The values' own remainders are averaged and not added, so they don't compound along a chain.
    """
    leads = others.line
    leads -= first.line[:, None]
    chance, lead = row.line[:, :, 0], leads[:, :, 0]
    line = first.line + np.einsum("nkb,nkdb->ndb", chance, leads)
    line[:, 1:] += np.einsum("nkb,nkdb->ndb", lead, row.line[:, :, 1:])
    extra, first_size = others.remainder - first.remainder[:, None], first.size
    swing = np.abs(leads[:, :, 1:]).sum(axis=2) + np.abs(extra)
    rounding = (lead.shape[1] + 4) * ROUNDING
    each = chance * extra + row.radius * swing + row.remainder * np.abs(lead)
    each += rounding * row.size * (others.size + first_size[:, None])
    return line, first.remainder + each.sum(axis=1) + rounding * first_size


def _product(one: _Slots, other: _Slots) -> tuple[Floats, Floats]:
    a, b = one.line[:, :1], other.line[:, :1]
    line = a * other.line + b * one.line
    # A coordinate times itself lies from 0 to 1, and not from -1.
    squares = one.line[:, 1:] * other.line[:, 1:]
    line[:, 0] = (a * b)[:, 0] + squares.sum(axis=1) / 2
    remainder = np.abs(a[:, 0]) * other.remainder + np.abs(b[:, 0]) * one.remainder + one.radius * other.radius
    rounding = (squares.shape[1] + 4) * ROUNDING * one.size * other.size
    return line, remainder - np.abs(squares).sum(axis=1) / 2 + rounding


def _greater(one: _Slots, other: _Slots) -> tuple[Floats, Floats]:
    """A blend of the two, by how far each can be ahead."""
    lead = other.line - one.line
    reach = np.abs(lead[:, 1:]).sum(axis=1) + one.remainder + other.remainder
    ahead, behind = np.maximum(lead[:, 0] + reach, 0), np.maximum(reach - lead[:, 0], 0)
    share = ahead / np.where(ahead > 0, ahead + behind, 1.0)
    line = (1 - share[:, None]) * one.line + share[:, None] * other.line
    line[:, 0] += share * behind / 2
    errors = [each.remainder + 8 * ROUNDING * each.size for each in (one, other)]
    return line, (1 - share) * errors[0] + share * (errors[1] + behind / 2)


def _curve(layer: Layer, operand: _Slots) -> tuple[Floats, Floats]:
    """The tangent at the middle of the operand's range, moved halfway to the end that lies farther from it."""
    curve, numbers, centre = CURVES[layer.kind], layer.numbers.swapaxes(0, 1), operand.line[:, 0]
    low, high = (np.maximum(centre + side * operand.radius, curve.least_operand) for side in (-1, 1))
    middle = (low + high) / 2
    first, value, last = (curve.value(each, *numbers) for each in (low, middle, high))
    slope = np.where(high > low, curve.slope(middle, *numbers), 0.0)
    before, after = first - value - slope * (low - middle), last - value - slope * (high - middle)
    bend = np.where(np.abs(before) > np.abs(after), before, after)
    line = slope[:, None] * operand.line
    line[:, 0] = value + slope * (centre - middle) + bend / 2
    rounding = 8 * ROUNDING * (np.abs(first) + np.abs(last) + np.abs(slope) * operand.size)
    remainder = np.abs(bend) / 2 + np.abs(slope) * operand.remainder + rounding
    return line, np.where((low <= 0) & (high >= 0), np.inf, remainder) if layer.kind is Kind.INVERSE else remainder
