"""A circuit's values and gradients at points. It shares no formula with the bounds, so each checks the other."""

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.circuit import Circuit, Kind, Layer
from cwplang.search.curves import CURVES

_STEEPEST = 1e100


def evaluate(circuit: Circuit, points: Floats) -> Floats:
    """The value in each slot."""
    slots = circuit.with_leaves(points)
    for layer in circuit.layers:
        slots[layer.slots] = _value(layer, slots[layer.operands])
    return slots


def sensitivities(circuit: Circuit, slots: Floats, weights: Floats, *, gross: bool = False) -> Floats:
    """How fast a weighted sum of the outputs changes with each slot. One point may serve a batch of weights.

    The `gross` sensitivity counts every path from a slot to the outputs as positive, so that nothing cancels.
    """
    found = np.zeros((circuit.size, weights.shape[1]))
    np.add.at(found, circuit.outputs, np.abs(weights) if gross else weights)
    for layer in reversed(circuit.layers):
        order, starts, operands = layer.gathering
        slopes = _slopes(layer, slots)
        if gross and layer.kind is Kind.MIX:
            # One probability can rise only as the others fall.
            slopes[:, : layer.values.shape[1]] -= slots[layer.slots, None]
        passed = (np.abs(slopes) if gross else slopes) * found[layer.slots, None]
        found[operands] += np.add.reduceat(passed.reshape(len(order), -1)[order], starts)
    return found


def gradient(circuit: Circuit, by_slot: Floats, count: int) -> Floats:
    """The sensitivities to each of so many coordinates."""
    found = np.zeros((count, by_slot.shape[1]))
    found[circuit.coordinates] = np.nan_to_num(by_slot[circuit.coordinate_slots], posinf=_STEEPEST, neginf=-_STEEPEST)
    return found


def _value(layer: Layer, operands: Floats) -> Floats:
    found: Floats
    match layer.kind:
        case Kind.SUM:
            found = (operands * layer.numbers).sum(axis=1)
        case Kind.MIX:
            half = operands.shape[1] // 2
            found = (operands[:, :half] * operands[:, half:]).sum(axis=1)
        case Kind.PRODUCT:
            found = operands[:, 0] * operands[:, 1]
        case Kind.MAX:
            found = np.maximum(operands[:, 0], operands[:, 1])
        case _:
            curve = CURVES[layer.kind]
            found = curve.value(np.maximum(operands[:, 0], curve.least_operand), *layer.numbers.swapaxes(0, 1))
    return found


def _slopes(layer: Layer, slots: Floats) -> Floats:
    """Of each step, by each of its operands."""
    if layer.kind is Kind.SUM:
        return layer.numbers
    operands = slots[layer.operands]
    if layer.kind in (Kind.MIX, Kind.PRODUCT):
        half = operands.shape[1] // 2
        return np.concatenate([operands[:, half:], operands[:, :half]], axis=1)
    if layer.kind is Kind.MAX:
        return np.heaviside(operands - operands[:, ::-1], 0.5).astype(float)
    curve = CURVES[layer.kind]
    slope = curve.slope(np.maximum(operands[:, 0], curve.least_operand), *layer.numbers.swapaxes(0, 1))
    return np.where(operands < curve.least_operand, 0.0, np.clip(slope, -_STEEPEST, _STEEPEST)[:, None])
