"""Lowers a node to tables over the variables that it mentions. Inexact numbers stay inexact: see `lower`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from operator import add, mul
from typing import Any

import numpy as np

from cwplang.diagnostics import Code, Problem
from cwplang.graph.functions import SIGNS, on_numbers
from cwplang.model import nodes, real
from cwplang.model.names import spelled
from cwplang.model.nodes import TRUE, Node, bottom_up
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Real
from cwplang.model.table import ALWAYS, NEVER, Event, Scope, Table, join, spread

Summands = tuple[Table, ...]
"""Tables of distinct scopes that add up to a quantity. One may have no variables."""

_CONNECTIVES: dict[type, np.ufunc] = {nodes.And: np.logical_and, nodes.Or: np.logical_or, nodes.Xor: np.logical_xor}


class Tabulator:
    """Gives each event, and each quantity that is not a sum, one joint table. Raises TooManyCells if that is too large."""

    def event(self, node: Node) -> Event:
        found: Event = self._tabulated(node)
        return found

    def summands(self, node: Node) -> Summands:
        found: Summands = self._tabulated(node)
        return found

    def _tabulated(self, root: Node) -> Any:
        """A node keeps its tables if they are asked for, or needed twice. Those of the steps between are let go."""
        kind = type(self)
        if root.tabulated and kind in root.tabulated:
            return root.tabulated[kind]
        if isinstance(root, nodes.Indicator) and isinstance(event := root.operands[0], nodes.Is):
            return (event.variable.equals(event.position).table,)  # Most judgments are about one value.
        found: dict[Node, Any] = {}
        for node in bottom_up(root, lambda each: not (each.tabulated and kind in each.tabulated)):
            operands = [found[each] if each in found else (each.tabulated or {})[kind] for each in node.operands]
            found[node] = self._one(node, operands)
            is_kept = node is root or node.tabulated is not None
            node.tabulated = (node.tabulated or {}) | ({kind: found[node]} if is_kept else {})
        return found[root]

    def _one(self, node: Node, operands: list[Any]) -> Event | Summands:
        match node:
            case nodes.Is():
                return node.variable.equals(node.position)
            case nodes.Indicator():
                return (operands[0].table,)
            case nodes.Amount():
                message = (
                    f"{spelled(node.variable.name)} is continuous, and this takes only variables with listed values"
                )
                advice = "declare a variable for the event, and tie the two with `assume`: assume big = (x > 100)"
                raise Problem(Code.WRONG_KIND, None, message, advice)
            case nodes.Tabled():
                return (node.table,)
            case nodes.Sum():
                parts = [_scaled(table, factor) for factor, each in zip(node.coefficients, operands) for table in each]
                return _added([*parts, Table.constant(node.constant)] if node.constant or not parts else parts)
            case nodes.Apply(function="*"):
                return self._product(*sorted(operands, key=len))
            case nodes.Apply(function="min" | "max") if limits := [each[0] for each in operands if _is_constant(each)]:
                limit = limits[0].values[0]
                ends = (None, limit) if node.function == "min" else (limit, None)
                return (self.folded(on_numbers(node.function), [self.clipped(each, *ends) for each in operands]),)
            case nodes.Apply():
                work_out, tables = on_numbers(node.function), list(map(self.joined, operands))
                return (self.folded(work_out, tables) if len(tables) > 1 else tables[0].map(work_out),)
            case nodes.Select():
                return (self.selected(operands[:-1:2], list(map(self.joined, [*operands[1::2], operands[-1]]))),)
            case nodes.Compare():
                return self.clipped(operands[0], ZERO, ZERO).where(SIGNS[node.sign])
            case nodes.Not():
                event: Event = operands[0]
                return ~event
            case nodes.Truth():
                return ALWAYS if node is TRUE else NEVER
        return self.merged(_CONNECTIVES[type(node)], operands)

    def _product(self, factor: Summands, summands: Summands) -> Summands:
        """Multiplying a sum by one table leaves a sum."""
        table = self.joined(factor)
        parts = [self.joined(summands)] if sum(bool(each.scope) for each in summands) == 1 else summands
        return _added(self.folded(on_numbers("*"), [part, table]) for part in parts)

    # The steps that join tables

    def folded(self, operation: Callable[[Real, Real], Real], tables: Sequence[Table]) -> Table:
        """The operation on the first two tables, then on that and the third, and so on."""
        join(*tables)
        return reduce(lambda left, right: left.combine(right, operation), tables)

    def joined(self, summands: Summands) -> Table:
        return self.folded(add, summands)

    def clipped(self, summands: Summands, low: Real | None, high: Real | None) -> Table:
        """The sum, except that a value beyond `low` or `high` may be any other that is beyond it."""
        return self.joined(summands)

    def merged(self, connective: np.ufunc, events: Sequence[Event]) -> Event:
        return Event.merge(connective, events)

    def selected(self, events: Sequence[Event], tables: Sequence[Table]) -> Table:
        """Each table's values where its event is the first to hold, and the last table's where none does."""
        scope = join(*events, *tables)
        firsts = np.cumsum([0, *(len(table.values) for table in tables)]).tolist()
        codes = spread(tables[-1].codes, tables[-1].scope, scope).astype(np.int32) + firsts[-2]
        for event, table, first in reversed(list(zip(events, tables, firsts))):
            chosen = spread(table.codes, table.scope, scope).astype(np.int32) + first
            codes = np.where(spread(event.mask, event.scope, scope), chosen, codes)
        return Table(scope, codes, [value for table in tables for value in table.values]).compacted()


def _is_constant(summands: Summands) -> bool:
    return len(summands) == 1 and len(summands[0].values) == 1


def _scaled(table: Table, factor: Real) -> Table:
    if real.key(factor) == real.key(ONE):
        return table
    is_long = real.midpoint(factor).height_bits() > 64
    return table.map(partial(on_numbers("*") if is_long else mul, factor))


def _added(tables: Iterable[Table]) -> Summands:
    by_scope: dict[Scope, Table] = {}
    for table in tables:
        earlier = by_scope.get(table.scope)
        by_scope[table.scope] = earlier.combine(table, add) if earlier else table
    return tuple(by_scope.values())
