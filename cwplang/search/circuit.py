"""Formulas as layers of like steps, so that NumPy works out a whole layer at once."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cwplang import limits
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

Indices = NDArray[np.int64]

ZERO, ONE = 0, 1
"""The slots of those two numbers."""
ROUNDING = 2.0**-52
"""Twice the relative error of one operation on floats."""

_FEW = 64
_PADDED_WIDTH = 8


class TooManySteps(Exception):
    pass


class Kind(IntEnum):
    SUM = auto()
    """Of its operands, each times its number."""
    PRODUCT = auto()
    MAX = auto()
    MIX = auto()
    """Its first operands are probabilities that sum to 1, and the others are the values that they average."""
    EXP = auto()
    EXPM1 = auto()
    LOG = auto()
    LOG1P = auto()
    SQUARE = auto()
    """An even power, which is its number."""
    POWER = auto()
    """Of an operand that is not negative."""
    INVERSE = auto()


class Layer:
    """Steps of one kind that don't depend on each other. Their results fill a run of slots."""

    def __init__(self, kind: Kind, slots: slice, operands: Indices, numbers: Floats) -> None:
        self.kind, self.slots, self.operands, self.numbers = kind, slots, operands, numbers[..., None]
        half = operands.shape[1] // 2
        self.probabilities, self.values = operands[:, :half], operands[:, half:]
        """The two halves of the operands of a mix, or of a product."""

    @cached_property
    def gathering(self) -> tuple[Indices, Indices, Indices]:
        """For adding up by operand: the order that sorts the operands, where each run starts, and its slot."""
        order = np.argsort(self.operands, axis=None)
        slots, starts = np.unique(self.operands.ravel()[order], return_index=True)
        return order, starts, slots


class Circuit(NamedTuple):
    """Its slots hold the constants, then the coordinates that it reads, then the results of each layer."""

    constants: Floats
    coordinates: Indices
    layers: list[Layer]
    outputs: Indices
    size: int
    operand_count: int

    @property
    def coordinate_slots(self) -> slice:
        return slice(len(self.constants), len(self.constants) + len(self.coordinates))

    def with_leaves(self, coordinates: Floats) -> Floats:
        """A batch of slots, with those of the constants and the coordinates filled."""
        slots = np.empty((self.size, coordinates.shape[1]))
        slots[: len(self.constants)] = self.constants[:, None]
        slots[self.coordinate_slots] = coordinates[self.coordinates]
        return slots

    def is_linear_in(self, sets: Mask) -> Mask:
        """For each column of coordinates, whether every output is linear in those together when all else is fixed."""
        degrees = np.zeros((self.size, sets.shape[1]), np.uint8)
        degrees[self.coordinate_slots] = sets[self.coordinates]
        for layer in self.layers:
            own = degrees[layer.operands]
            if layer.kind in (Kind.MIX, Kind.PRODUCT):
                own = degrees[layer.probabilities] + degrees[layer.values]
            elif layer.kind is not Kind.SUM:
                own = 2 * own
            degrees[layer.slots] = np.minimum(own.max(axis=1), 2)
        return np.asarray(degrees[self.outputs].max(axis=0) <= 1)


class _Steps(NamedTuple):
    ids: Indices
    operands: Indices
    numbers: Floats


class Builder:
    """Makes steps, and gives each an id. One that exists already is shared."""

    def __init__(self) -> None:
        self._depths = [0, 0]
        self._constants = {ZERO: 0.0, ONE: 1.0}
        self._coordinates: dict[int, int] = {}
        self._ids: dict[object, int] = {0.0: ZERO, 1.0: ONE}
        self._single: dict[tuple[int, Kind, int], list[tuple[int, Sequence[int], Sequence[float]]]] = defaultdict(list)
        self._bulk: dict[tuple[int, Kind, int], list[_Steps]] = defaultdict(list)

    def constant(self, number: float) -> int:
        if number not in self._ids:
            self._ids[number] = step = self._new(0, 1)
            self._constants[step] = number
        return self._ids[number]

    def coordinate(self, index: int) -> int:
        if (key := (index,)) not in self._ids:
            self._ids[key] = step = self._new(0, 1)
            self._coordinates[step] = index
        return self._ids[key]

    def sum(self, parts: Sequence[tuple[float, int]]) -> int:
        kept = sorted((step, factor) for factor, step in parts if factor and step != ZERO)
        if len(kept) == 1 and kept[0][1] == 1:
            return kept[0][0]
        return self.step(Kind.SUM, *zip(*kept)) if kept else ZERO

    def product(self, one: int, other: int) -> int:
        if one > other:
            one, other = other, one
        if one in self._constants or other in self._constants:
            factor, step = (one, other) if one in self._constants else (other, one)
            return self.sum([(self._constants[factor], step)])
        return self.step(Kind.SQUARE, (one,), (2.0,)) if one == other else self.step(Kind.PRODUCT, (one, other))

    def mix(self, probabilities: Sequence[int], values: Sequence[int]) -> int:
        if ZERO in probabilities:
            values = [value for each, value in zip(probabilities, values) if each != ZERO]
            probabilities = [each for each in probabilities if each != ZERO]
        if len(set(values)) <= 1:
            return values[0] if values else ZERO
        return self.step(Kind.MIX, (*probabilities, *values))

    def mixes(self, probabilities: Sequence[int], values: Indices) -> Indices:
        """A mix for each row of values, all with the same probabilities. They are not shared."""
        operands = np.hstack([np.broadcast_to(probabilities, values.shape), values])
        depth = self._depth(Kind.MIX, [*probabilities, *np.unique(values).tolist()])
        ids = self._new(depth, len(values)) + np.arange(len(values))
        self._bulk[depth, Kind.MIX, operands.shape[1]].append(_Steps(ids, operands, np.empty((len(ids), 0))))
        return ids

    def step(self, kind: Kind, operands: tuple[int, ...], numbers: tuple[float, ...] = ()) -> int:
        if (step := self._ids.get(key := (kind, operands, numbers))) is None:
            depth = self._depth(kind, operands)
            step = self._ids[key] = self._new(depth, 1)
            self._single[depth, kind, len(operands)].append((step, operands, numbers))
        return step

    def circuit(self, outputs: Sequence[int]) -> Circuit:
        """The steps that the outputs need."""
        for key, steps in self._single.items():
            self._bulk[key].append(_Steps(*map(np.array, zip(*steps))))
        self._single.clear()
        is_needed = np.zeros(len(self._depths), bool)
        is_needed[[ZERO, ONE, *outputs]] = True
        alike: dict[tuple[int, Kind], list[_Steps]] = defaultdict(list)
        for key in sorted(self._bulk, reverse=True):
            for ids, operands, numbers in self._bulk[key]:
                if (kept := is_needed[ids]).any():
                    is_needed[operands[kept]] = True
                    alike[key[:2]].append(_Steps(ids[kept], operands[kept], numbers[kept]))

        constants, coordinates = ([e for e in each if is_needed[e]] for each in (self._constants, self._coordinates))
        slot, size, layers = np.zeros(len(is_needed), np.int64), len(constants) + len(coordinates), []
        slot[constants + coordinates] = np.arange(size)
        for (_, kind), runs in reversed(alike.items()):
            for ids, operands, numbers in _joined(kind, runs):
                slot[ids] = size + np.arange(len(ids))
                layers.append(Layer(kind, slice(size, size := size + len(ids)), slot[operands], numbers))
        return Circuit(
            np.array([self._constants[each] for each in constants]),
            np.array([self._coordinates[each] for each in coordinates], np.int64),
            layers,
            slot[list(outputs)],
            size,
            sum(layer.operands.size for layer in layers),
        )

    def _depth(self, kind: Kind, operands: Sequence[int]) -> int:
        """Mixes take even depths and other steps odd ones, so that chains side by side fall into the same layers."""
        depth = 1 + max(map(self._depths.__getitem__, operands))
        return depth + (depth % 2 == (kind is Kind.MIX))

    def _new(self, depth: int, count: int) -> int:
        if len(self._depths) + count > limits.CIRCUIT_STEPS:
            raise TooManySteps
        self._depths += [depth] * count
        return len(self._depths) - count


def _joined(kind: Kind, runs: list[_Steps]) -> list[_Steps]:
    """One run for each number of operands. A layer costs more than a few idle operands, so short runs are padded alike."""
    widths = [run.operands.shape[1] for run in runs]
    if sum(len(run.ids) for run in runs) <= _FEW:
        common = max((width for width in widths if width <= _PADDED_WIDTH), default=0)
        runs = [_padded(kind, run, common - width) if width < common else run for run, width in zip(runs, widths)]
    by_width: dict[int, list[_Steps]] = defaultdict(list)
    for run in runs:
        by_width[run.operands.shape[1]].append(run)
    return [each[0] if len(each) == 1 else _Steps(*map(np.concatenate, zip(*each))) for each in by_width.values()]


def _padded(kind: Kind, run: _Steps, more: int) -> _Steps:
    ids, operands, numbers = run
    idle = np.zeros((len(ids), more), np.int64)
    if kind is Kind.SUM:
        return _Steps(ids, np.hstack([operands, idle]), np.hstack([numbers, idle]))
    half, idle = operands.shape[1] // 2, idle[:, : more // 2]
    return _Steps(ids, np.hstack([operands[:, :half], idle, operands[:, half:], idle]), numbers)
