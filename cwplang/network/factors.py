"""Tables with something in each cell, and the tables of the expressions that mention only a few variables."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cwplang.graph import build, lower
from cwplang.graph.chain import ChainTabulator
from cwplang.model import nodes
from cwplang.model.nodes import UNKNOWNS, EventNode, Node, Parameter, bottom_up, variables_in
from cwplang.model.table import Event, Scope, Table, TooManyCells, spread

NARROW = 1024
"""An expression whose variables have more cells than this is taken apart."""
MOST_CELLS = 500_000


class Factor(NamedTuple):
    scope: Scope
    cells: NDArray[Any]
    """Quantities that are the same in every state, or the ids of their steps."""

    @staticmethod
    def of(table: Table) -> "Factor":
        values = np.empty(len(table.values), object)
        values[:] = table.values
        return Factor(table.scope, values[table.codes, ...])

    @staticmethod
    def constant(value: object) -> "Factor":
        return Factor((), np.array(value, object))

    def map(self, function: Callable[[Any], int]) -> "Factor":
        """It is called once for each object, which may fill many cells."""
        cells = self.cells.ravel().tolist()
        identities = list(map(id, cells))
        results = {identity: function(cell) for identity, cell in dict(zip(identities, cells)).items()}
        found = np.array(list(map(results.__getitem__, identities)), object)
        return Factor(self.scope, found.reshape(self.cells.shape))

    def over(self, scope: Scope, shape: Sequence[int]) -> NDArray[Any]:
        if scope == self.scope:
            return self.cells
        # Most tables are tiny, and for those a copy is several times quicker than `np.broadcast_to`.
        cells = np.empty(shape, self.cells.dtype)
        cells[...] = spread(self.cells, self.scope, scope)
        return cells


def joint(factors: Iterable[Factor]) -> tuple[Scope, list[int]]:
    """The scope that holds them all, and its shape. Raises TooManyCells if that is too large."""
    sizes = {variable: size for factor in factors for variable, size in zip(factor.scope, factor.cells.shape)}
    if prod(sizes.values()) > MOST_CELLS or len(sizes) > 30:
        raise TooManyCells(sizes)
    scope = tuple(sorted(sizes))
    return scope, [sizes[each] for each in scope]


def cellwise(function: Callable[..., Any], factors: Sequence[Factor]) -> Factor:
    scope, shape = joint(factors)
    cells = np.empty(prod(shape), object)
    cells[:] = list(map(function, *(each.over(scope, shape).ravel().tolist() for each in factors)))
    return Factor(scope, cells.reshape(shape))


class Tables:
    """Each cell is still exact, and a node, so what two payoffs share cancels before anything is rounded."""

    def __init__(self) -> None:
        self._sizes: dict[Node, dict[int, int] | None] = {}
        self._has_inputs: dict[Node, bool] = {}
        self._tables: dict[Node, Factor] = {}
        self._chains = ChainTabulator()

    def sizes(self, root: Node) -> dict[int, int] | None:
        """How many values each of its variables has. None if it is not narrow."""
        for node in bottom_up(root, lambda each: each not in self._sizes):
            below = [self._sizes[each] for each in node.operands]
            sizes = {each.id: len(each.values) for each in node.own_variables}
            for each in below:
                sizes.update(each or {})
            is_narrow = None not in below and (len(sizes) <= 1 or prod(sizes.values()) <= NARROW)
            self._sizes[node] = sizes if is_narrow else None
            is_input = node.holds & UNKNOWNS or isinstance(node, Parameter)
            self._has_inputs[node] = bool(is_input) or any(map(self._has_inputs.__getitem__, node.operands))
        return self._sizes[root]

    def of(self, root: Node) -> Factor:
        """An event gives 0 and 1. A wide part without unknowns becomes a hidden variable, at the end of a chain."""
        self.sizes(root)
        for node in bottom_up(root, self._needs_operands):
            operands = [self._tables[each] for each in node.operands]
            try:
                self._tables[node] = cellwise(
                    _selected if isinstance(node, nodes.Select) else _rebuilder(node), operands
                )
            except TooManyCells:
                raise _too_wide(root) from None
        return self._tables[root]

    def _needs_operands(self, node: Node) -> bool:
        if node in self._tables:
            return False
        if not self._has_inputs[node]:
            self._tables[node] = Factor.of(self._exactly(node))
        elif self._sizes[node] == {}:
            self._tables[node] = Factor.constant(node)
        return node not in self._tables

    def _exactly(self, node: Node) -> Table:
        if self._sizes[node] is None:
            chains = self._chains
            try:
                found = chains.event(node) if isinstance(node, EventNode) else chains.joined(chains.summands(node))
                return chains.named(found.table if isinstance(found, Event) else found)
            except TooManyCells:
                # Partial results with many values make a chain larger than the one table that it stands in for.
                self._chains = ChainTabulator()
                if prod(len(each.values) for each in variables_in(node)) > MOST_CELLS:
                    raise _too_wide(node) from None
        return lower.event(node).table if isinstance(node, EventNode) else lower.table(build.as_numeric(node))


def _rebuilder(node: Node) -> Callable[..., Any]:
    return lambda *operands: build.rebuilt(node, operands)


def _selected(*operands: Any) -> Any:
    return next((value for holds, value in zip(operands[:-1:2], operands[1::2]) if holds), operands[-1])


def _too_wide(node: Node) -> TooManyCells:
    return TooManyCells({each.id: len(each.values) for each in variables_in(node)})
