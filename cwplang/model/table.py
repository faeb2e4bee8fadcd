"""Functions of a few variables. Each array has an axis for each variable in its scope, and no other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import count, islice
from math import log10, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cwplang import limits
from cwplang.model import real
from cwplang.model.rational import ONE, ZERO

Scope = tuple[int, ...]
"""Variable ids, ascending."""
Mask = NDArray[np.bool_]
Codes = NDArray[np.integer[Any]]

_BATCH = 20_000
_MOST_AXES = 60
"""NumPy stops at 64, which variables of one value could reach within the cell limit."""


class TooManyCells(Exception):
    def __init__(self, sizes: dict[int, int]) -> None:
        self.scope = tuple(sorted(sizes))
        self.cells = prod(sizes.values())


class TooManyDigits(OverflowError):
    pass


def _listed(values: Iterator[Any]) -> list[Any]:
    """Many numbers and long numbers are each within their limits, but together they could exhaust the memory."""
    found, bits = list(islice(values, _BATCH)), 0
    while len(found) >= _BATCH and (more := list(islice(values, _BATCH))):
        found += more
        bits += 100 * sum(real.midpoint(each).height_bits() for each in more[::100] if isinstance(each, real.Real))
        if bits * log10(2) > limits.TABLE_DIGITS:
            raise TooManyDigits
    return found


def check_size(sizes: dict[int, int]) -> None:
    if len(sizes) > _MOST_AXES or prod(sizes.values()) > limits.CELLS:
        raise TooManyCells(sizes)


def sizes_of(parts: Iterable["Event | Table"]) -> dict[int, int]:
    """How many values each variable in the parts has."""
    return {variable: size for part in parts for variable, size in zip(part.scope, part.shape)}


def join(*parts: "Event | Table") -> Scope:
    """The scope that holds all the parts. Every table that is larger than its sources is sized here first."""
    if all(part.scope == parts[0].scope for part in parts):
        return parts[0].scope
    sizes = sizes_of(parts)
    check_size(sizes)
    return tuple(sorted(sizes))


def spread(array: NDArray[Any], scope: Scope, onto: Scope) -> NDArray[Any]:
    """A view that broadcasts over a wider scope."""
    if scope == onto:
        return array
    sizes = dict(zip(scope, array.shape))
    return array.reshape([sizes.get(variable, 1) for variable in onto])


class Event:
    """A set of states."""

    def __init__(self, scope: Scope, mask: Mask, cell: int | None = None) -> None:
        self.scope = scope
        self.cell = cell
        """If it is known to be one cell out of several, that cell's position. Then nothing need read the whole mask."""
        self.mask: Mask = np.asarray(mask)
        self.shape = self.mask.shape

    @staticmethod
    def merge(operation: np.ufunc, events: Sequence["Event"]) -> "Event":
        scope = join(*events)
        return Event(scope, reduce(operation, (spread(event.mask, event.scope, scope) for event in events)))

    def __and__(self, other: "Event") -> "Event":
        if self is ALWAYS or other is ALWAYS:
            return other if self is ALWAYS else self
        return Event.merge(np.logical_and, (self, other))

    def __or__(self, other: "Event") -> "Event":
        return Event.merge(np.logical_or, (self, other))

    def __xor__(self, other: "Event") -> "Event":
        return Event.merge(np.logical_xor, (self, other))

    def __invert__(self) -> "Event":
        return Event(self.scope, ~self.mask)

    @cached_property
    def variables(self) -> set[int]:
        """The declared variables that it mentions."""
        return declared(self.scope)

    @cached_property
    def table(self) -> "Table":
        return Table(self.scope, self.mask.view(np.uint8), (ZERO, ONE), self.cell)

    @cached_property
    def essence(self) -> "Event":
        """The same event without the variables that make no difference to it."""
        scope, mask = self.scope, self.mask
        if 1 not in self.shape and self.only_cell is not None:
            return self
        for axis in reversed(range(len(scope))):
            first = mask.take([0], axis)
            if (mask == first).all():
                scope, mask = scope[:axis] + scope[axis + 1 :], first.squeeze(axis)
        return self if scope == self.scope else Event(scope, mask)

    @cached_property
    def only_cell(self) -> int | None:
        """The position of its cell, if it has just one."""
        return int(self.mask.argmax()) if self.cell is None and np.count_nonzero(self.mask) == 1 else self.cell

    @cached_property
    def key(self) -> tuple[Scope, int | bytes]:
        """Equal for equal events, however they were written."""
        essence, cell = self.essence, self.essence.only_cell
        return essence.scope, np.packbits(essence.mask, axis=None).tobytes() if cell is None else cell


class Cells:
    """The events of one cell each. Their masks are windows on one array, so that n cells take memory for 2n and not n²."""

    def __init__(self, scope: Scope, shape: Sequence[int]) -> None:
        self._scope, self._shape, self._count = scope, shape, prod(shape)
        self._one_hot = np.arange(1 - self._count, self._count) == 0

    def __getitem__(self, position: int) -> Event:
        start = self._count - 1 - position
        mask = self._one_hot[start : start + self._count].reshape(self._shape)
        return Event(self._scope, mask, position if self._count > 1 else None)


ALWAYS = Event((), np.array(True))
NEVER = Event((), np.array(False))


class Hidden(int):
    """The id of a variable that names part of a wide expression. Its value is fixed by those of the variables below it."""

    _ids = count(2**32)
    size: int
    sources: Scope
    positions: Codes
    """Its value for each combination of its sources' values."""

    def __new__(cls, sources: Scope, positions: Codes, size: int) -> "Hidden":
        hidden = super().__new__(cls, next(cls._ids))
        hidden.sources, hidden.positions, hidden.size = sources, positions, size
        return hidden


def definitions(variables: Iterable[int]) -> list[Event]:
    """The events that tie the hidden ones among some variables to the declared variables."""
    found = [variable for variable in dict.fromkeys(variables) if isinstance(variable, Hidden)]
    seen = set(found)
    for hidden in found:
        below = [each for each in hidden.sources if isinstance(each, Hidden) and each not in seen]
        seen.update(below)
        found += below
    return [Event((*each.sources, each), each.positions[..., None] == np.arange(each.size)) for each in found]


def declared(variables: Iterable[int]) -> set[int]:
    """Some variables, with each hidden one replaced by the declared variables that it depends on."""
    found = set(variables)
    if not found or not isinstance(max(found), Hidden):
        return found
    found.update(each for event in definitions(found) for each in event.scope)
    return {each for each in found if not isinstance(each, Hidden)}


class Table:
    """An exact number for each cell, held as a code into `values`.

    Tables have far fewer distinct numbers than cells (an event has two), so rational arithmetic runs over `values` and
    NumPy does the rest. A value that no cell uses may linger, and the same value may stand twice.
    """

    def __init__(self, scope: Scope, codes: Codes, values: Sequence[Any], cell: int | None = None) -> None:
        self.scope = scope
        self.cell = cell
        """If it is known that one cell has code 1 and all the others code 0, that cell's position."""
        self.codes: Codes = np.asarray(codes)
        self.values = values
        self.shape = self.codes.shape

    @staticmethod
    def constant(value: real.Real) -> "Table":
        return Table((), np.array(0, np.uint8), (value,))

    def map(self, function: Callable[[Any], Any]) -> "Table":
        values = map(function, self.values)
        return Table(self.scope, self.codes, list(values) if len(self.values) < _BATCH else _listed(values), self.cell)

    def where(self, test: Callable[[Any], bool]) -> Event:
        return Event(self.scope, np.array([test(value) for value in self.values], bool)[self.codes])

    def combine(self, other: "Table", operation: Callable[[Any, Any], Any]) -> "Table":
        if not other.scope:
            constant = other.values[int(other.codes)]
            return self.map(lambda value: operation(value, constant))
        scope, width = join(self, other), len(other.values)
        pairs = spread(self.codes, self.scope, scope).astype(np.int64) * width + spread(other.codes, other.scope, scope)
        if len(self.values) * width <= max(pairs.size, 16):
            present = np.bincount(pairs.ravel()) > 0
            used, codes = present.nonzero()[0], (present.cumsum() - 1)[pairs]
        else:
            used, codes = np.unique(pairs, return_inverse=True)
        values = _listed(operation(self.values[pair // width], other.values[pair % width]) for pair in used.tolist())
        return Table(scope, codes.reshape(pairs.shape), values).without_repeats()

    def least_over(self, variable: int) -> "Table":
        """Minimises one variable away. None is a cell that can't happen."""
        order = sorted(range(len(self.values)), key=lambda code: (self.values[code] is None, self.values[code] or ZERO))
        axis = self.scope.index(variable)
        codes = np.argsort(order)[self.codes].min(axis)
        return Table(self.scope[:axis] + self.scope[axis + 1 :], codes, [self.values[code] for code in order])

    def values_in(self, event: Event = ALWAYS) -> list[Any]:
        """The values taken in an event."""
        codes = self.codes
        if self.cell is not None and set(self.scope).isdisjoint(event.scope):
            return list(self.values) if event is ALWAYS or event.cell is not None or event.mask.any() else []
        if event is not ALWAYS:
            scope = join(self, event)
            codes, mask = spread(codes, self.scope, scope), spread(event.mask, event.scope, scope)
            if codes.shape != mask.shape:
                codes, mask = np.broadcast_arrays(codes, mask)
            codes = codes[mask]
        if len(self.values) == 2:
            ones = np.count_nonzero(codes)
            return [value for value, count in zip(self.values, (codes.size - ones, ones)) if count]
        return [self.values[code] for code in np.bincount(codes.ravel()).nonzero()[0].tolist()]

    def compacted(self) -> "Table":
        """The same table without the values that no cell uses."""
        present = np.bincount(self.codes.ravel()) > 0
        codes = (present.cumsum() - 1).astype(np.min_scalar_type(len(present)))[self.codes]
        return Table(self.scope, codes, [self.values[code] for code in present.nonzero()[0].tolist()])

    def without_repeats(self) -> "Table":
        """The same table with each value standing once."""
        first: dict[object, int] = {}
        keys = (value if value is None else real.key(value) for value in self.values)
        renumbered = [first.setdefault(key, len(first)) for key in keys]
        values = list(dict(zip(renumbered, self.values)).values())
        return Table(self.scope, np.array(renumbered, np.min_scalar_type(len(values)))[self.codes], values)
