"""Bounds by backward induction: each step takes its own worst and best operands, and each mix its own row.

They are exact where no input is wanted high in one place and low in another, as in a fault tree of `and` and `or`.
"""

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.circuit import ROUNDING, Circuit, Kind, Layer
from cwplang.search.curves import CURVES
from cwplang.search.rows import greatest_average


def enclose(circuit: Circuit, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest that each output can be in each box, rounding included."""
    # With the lower end negated, both ends are upper bounds and take the same arithmetic.
    ends = np.stack([-circuit.with_leaves(low), circuit.with_leaves(high)], axis=1)
    leaves = ends[: circuit.coordinate_slots.stop]
    leaves += ROUNDING * np.abs(leaves)
    for layer in circuit.layers:
        ends[layer.slots] = _ends(layer, ends)
    found = np.where(np.isnan(ends[circuit.outputs]), np.inf, ends[circuit.outputs])
    return -found[:, 0], found[:, 1]


def _ends(layer: Layer, ends: Floats) -> Floats:
    if layer.kind is Kind.MIX:
        row = ends[layer.probabilities]
        return greatest_average(np.fmax(-row[:, :, :1], 0), np.fmin(row[:, :, 1:], 1), ends[layer.values])
    operands = ends[layer.operands]
    if layer.kind is Kind.SUM:
        factors = layer.numbers[..., None]
        parts = np.abs(factors) * np.where(factors < 0, operands[:, :, ::-1], operands)
        total: Floats = parts.sum(axis=1) + (parts.shape[1] + 1) * ROUNDING * np.abs(parts).sum(axis=1)
        return total
    low, high = _range(layer, -operands[:, :, 0], operands[:, :, 1])
    found: Floats = np.stack([-low, high], axis=1)
    found += 4 * ROUNDING * np.abs(found)
    return found


def _range(layer: Layer, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    if layer.kind is Kind.MAX:
        return low.max(axis=1), high.max(axis=1)
    if layer.kind is Kind.PRODUCT:
        corners = np.array([one[:, 0] * other[:, 1] for one in (low, high) for other in (low, high)])
        return corners.min(axis=0), corners.max(axis=0)
    curve, low, high = CURVES[layer.kind], low[:, 0], high[:, 0]
    first, last = (
        curve.value(np.maximum(end, curve.least_operand), *layer.numbers.swapaxes(0, 1)) for end in (low, high)
    )
    least, greatest, holds_zero = np.minimum(first, last), np.maximum(first, last), (low <= 0) & (high >= 0)
    if layer.kind is Kind.INVERSE:
        return np.where(holds_zero, -np.inf, least), np.where(holds_zero, np.inf, greatest)
    return np.where(holds_zero, 0.0, least) if layer.kind is Kind.SQUARE else least, greatest
