"""A wide event as a binary decision diagram, by OxiDD. A variable of n values is n - 1 bits: the first that is set names it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import accumulate, product
from operator import add, and_, or_, xor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from cwplang import limits
from cwplang.graph.chain import clipped_sum
from cwplang.graph.functions import SIGNS, on_numbers
from cwplang.model import nodes, real
from cwplang.model.nodes import TRUE, Node, bottom_up
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Real
from cwplang.model.variable import Variable
from cwplang.search.circuit import Indices, TooManySteps

_MOST_NODES = 2**23
_CACHE = 2**18
_MOST_VALUES = 2_000
"""Of a quantity inside the event."""
_CONNECTIVES: dict[type, Callable[[Any, Any], Any]] = {nodes.And: and_, nodes.Or: or_, nodes.Xor: xor}

_Partition = dict[object, tuple[Real, BDDFunction]]
"""Each value that a quantity takes, by its key, and where it does."""


class Level(NamedTuple):
    """The nodes that ask for one variable's value."""

    variable: Variable
    nodes: Indices
    children: Indices
    """By node and value."""


class Diagram(NamedTuple):
    """Nodes 0 and 1 are false and true."""

    levels: list[Level]
    """From the bottom up."""
    root: int
    size: int


def diagram(event: Node, checkpoint: Callable[[], None]) -> Diagram:
    """Raises TooManySteps if it is too large."""
    variables = _in_order(event)
    manager = BDDManager(_MOST_NODES, _CACHE, 1)
    try:
        function = _Translation(manager, variables, checkpoint).of(event)
    except DDMemoryError:
        raise TooManySteps from None
    return _levels(*_exported(manager, function), variables)


def _in_order(root: Node) -> list[Variable]:
    """As a walk from the top meets them, which keeps each gate's inputs together. It takes the larger gates first."""
    weight: dict[Node, float] = {}
    for node in bottom_up(root):
        weight[node] = min(sum(map(weight.__getitem__, node.operands), len(node.own_variables)), 1e300)
    found: dict[Variable, None] = {}
    seen, waiting = set(), [root]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            found.update(dict.fromkeys(node.own_variables))
            waiting += sorted(node.operands, key=weight.__getitem__, reverse=True)[::-1]
    return list(found)


class _Translation:
    def __init__(self, manager: BDDManager, variables: Sequence[Variable], checkpoint: Callable[[], None]) -> None:
        self._manager, self._checkpoint = manager, checkpoint
        self._values: dict[Variable, list[BDDFunction]] = {}
        for variable in variables:
            none_yet, self._values[variable] = manager.true(), []
            for bit in map(manager.var, manager.add_vars(len(variable.values) - 1)):
                self._values[variable].append(none_yet & bit)
                none_yet &= ~bit
            self._values[variable].append(none_yet)

    def of(self, root: Node) -> BDDFunction:
        found: dict[Node, Any] = {}
        order = list(bottom_up(root))
        valued = {each for node in order if not isinstance(node, nodes.Compare) for each in node.operands}
        for node in order:
            self._checkpoint()
            found[node] = self._one(node, [found[each] for each in node.operands], is_valued=node in valued)
        function: BDDFunction = found[root]
        return function

    def _one(self, node: Node, operands: list[Any], *, is_valued: bool) -> Any:
        """The diagram of an event, or the partition of a quantity. Unless it `is_valued`, only its sign must be right."""
        anywhere = self._manager.true()
        match node:
            case nodes.Is():
                return self._values[node.variable][node.position]
            case nodes.Not():
                return ~operands[0]
            case nodes.Truth():
                return anywhere if node is TRUE else ~anywhere
            case nodes.Compare():
                return reduce(
                    or_, (where for value, where in operands[0].values() if SIGNS[node.sign](value)), ~anywhere
                )
            case nodes.Indicator():
                return _partition([(ONE, operands[0]), (ZERO, ~operands[0])])
            case nodes.Tabled():
                cells = product(*(self._values[each] for each in node.variables))
                values = map(node.table.values.__getitem__, node.table.codes.ravel().tolist())
                return _partition((value, reduce(and_, cell, anywhere)) for value, cell in zip(values, cells))
            case nodes.Sum():
                return self._sum(node, operands, is_valued=is_valued)
            case nodes.Apply():
                work_out = on_numbers(node.function)
                if len(operands) == 1:
                    return _partition((work_out(value), where) for value, where in operands[0].values())
                return reduce(lambda a, b: self._combined(work_out, a, b), operands)
            case nodes.Select():
                parts = []
                for event, each in zip([*operands[:-1:2], anywhere], [*operands[1::2], operands[-1]]):
                    parts += [(value, where & event & anywhere) for value, where in each.values()]
                    anywhere &= ~event
                return _partition(parts)
        lowest_first = sorted(operands, key=lambda each: -(each.node_level() or 0))
        return reduce(_CONNECTIVES[type(node)], lowest_first)

    def _sum(self, node: nodes.Sum, operands: list[_Partition], *, is_valued: bool) -> _Partition:
        """Where only the sign counts, partial sums so far out that the rest can't bring them back are one value."""
        terms = [
            _partition((factor * value, where) for value, where in each.values())
            for factor, each in zip(node.coefficients, operands)
        ]
        least = accumulate((min(value for value, _ in each.values()) for each in terms[:-1]), initial=ZERO)
        most = accumulate((max(value for value, _ in each.values()) for each in terms[:-1]), initial=ZERO)
        total, steps = _partition([(node.constant, self._manager.true())]), 0
        # The last operands are lowest in the diagram, and it is quickest to build from the bottom.
        for each, down, up in reversed(list(zip(terms, least, most))):
            total = self._combined(add if is_valued else partial(clipped_sum, -up, -down), total, each)
            # Each partial sum is a node, which becomes a step for each of its branches.
            if (steps := steps + len(total) * len(each)) > limits.CIRCUIT_STEPS:
                raise TooManySteps
        return total

    def _combined(self, operation: Callable[..., Real], one: _Partition, other: _Partition) -> _Partition:
        self._checkpoint()
        return _partition((operation(a, b), here & there) for a, here in one.values() for b, there in other.values())


def _partition(parts: Iterable[tuple[Real, BDDFunction]]) -> _Partition:
    found: _Partition = {}
    for value, where in parts:
        if where.satisfiable():
            earlier = found.get(key := real.key(value))
            found[key] = value, where | earlier[1] if earlier else where
            if len(found) > _MOST_VALUES:
                raise TooManySteps
    return found


def _exported(manager: BDDManager, function: BDDFunction) -> tuple[Indices, int]:
    """A row for each node, with its bit and its children if that is set and if not; and the root.

    Through a file, since walking a large diagram from Python takes ten times as long.
    """
    if function.node_level() is None:
        return np.full((2, 3), -1), int(function.satisfiable())
    with TemporaryDirectory() as folder:
        manager.export_dddmp(path := Path(folder) / "diagram", [function], ascii=True)
        heading, _, body = path.read_text(encoding="ascii").partition(".nodes\n")
    fields = {name: numbers for name, *numbers in map(str.split, heading.splitlines())}
    first, second, inner = body.removesuffix(".end\n").split("\n", 2)
    table = np.fromstring(inner, np.int64, sep=" ").reshape(-1, 4)
    number = np.arange(-1, len(table) + 2)
    number[1:3] = [line.split()[1] == "T" for line in (first, second)]
    bits = np.array(fields[".ids"], np.int64)[table[:, 1]]
    return np.vstack([np.full((2, 3), -1), np.column_stack([bits, number[table[:, 2:]]])]), int(
        number[int(fields[".rootids"][0])]
    )


def _levels(table: Indices, root: int, variables: Sequence[Variable]) -> Diagram:
    bits, if_set, if_not = table.T
    order = np.argsort(bits, kind="stable")
    firsts = np.cumsum([0, *(len(each.values) - 1 for each in variables)])
    starts, levels = np.searchsorted(bits[order], firsts).tolist(), []
    for variable, first, start, stop in zip(variables, firsts.tolist(), starts, starts[1:]):
        if start < stop:
            own, last = order[start:stop], first + len(variable.values) - 1
            at, children = own, []
            # With a bit set, the later bits of the same variable make no difference.
            for bit in range(first, last):
                asks = bits[at] == bit
                children.append(np.where(asks, if_set[at], at))
                at = np.where(asks, if_not[at], at)
            levels.append(Level(variable, own, np.column_stack([*children, at])))
    return Diagram(levels[::-1], root, len(table))
