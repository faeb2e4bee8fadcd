"""`not`, `and`, `or` and `implies`, and the two ways to branch: `if` and a list of cases."""

from __future__ import annotations

from collections.abc import Sequence
from operator import invert
from typing import TYPE_CHECKING

import numpy as np

from cwplang.diagnostics import Code, Problem
from cwplang.model.quantity import Quantity
from cwplang.model.table import ALWAYS, NEVER, Event, Table, join, spread
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.arithmetic import as_value
from cwplang.semantics.expressions.coercion import Operand, as_quantity, is_event
from cwplang.semantics.expressions.strategies import for_each_strategy
from cwplang.semantics.names import Hole
from cwplang.semantics.values import Value
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator


_CONNECTIVES: dict[str, np.ufunc] = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}


def negation(evaluator: Evaluator, node: tree.Prefix) -> Event:
    event = evaluator.event(node.operand)
    return ~event if node.times % 2 else event


def compound(evaluator: Evaluator, node: tree.Logic) -> Event:
    """A later operand matters only where the earlier ones leave the answer open, as in `n > 0 and 1 / n < 2`."""
    sign, is_lazy = node.operators[0], "xor" not in node.operators
    events: list[Event] = []
    for at, operand in enumerate(node.operands):
        mark = len(evaluator.holes.found)
        event = evaluator.event(operand)
        if is_lazy:
            evaluator.holes.narrow(mark, map(invert, events) if sign == "or" else events)
            if not event.scope and bool(event.mask) == (sign == "or") and not any(each.scope for each in events):
                return ALWAYS if sign == "or" or (sign == "implies" and at < len(node.operators)) else NEVER
        events.append(event)
    if sign == "implies":
        return Event.merge(np.logical_or, [*(~event for event in events[:-1]), events[-1]])
    if len(set(node.operators)) == 1:
        return Event.merge(_CONNECTIVES[sign], events)
    result = events[0]
    for sign, event in zip(node.operators, events[1:]):
        result = result | event if sign == "or" else result ^ event
    return result


def conditional(evaluator: Evaluator, node: tree.Conditional) -> Value:
    """A whole run of `else if`, at once."""
    events: list[Event] = []
    operands = []
    rest: tree.Expression = node
    while isinstance(rest, tree.Conditional):
        mark = len(evaluator.holes.found)
        event = evaluator.event(rest.condition)
        if event.scope:
            operands.append(evaluator.only_in([event], rest.then))
        evaluator.holes.narrow(mark, map(invert, events))
        if event.scope:
            events.append(event)
        rest = rest.then if not event.scope and event.mask else rest.otherwise
    operands.append(evaluator.only_in(map(invert, events), rest))
    if not events:
        return operands[0].value
    selected = for_each_strategy(operands, lambda each: _select(evaluator.context, events, each))
    if isinstance(selected, Quantity) and all(is_event(operand.value) for operand in operands):
        return selected.joined().where(bool)
    return selected


def cases(evaluator: Evaluator, node: tree.Cases) -> Value:
    events, operands = [], []
    for case in node.cases:
        if case.key is None:
            if case is not node.cases[-1]:
                raise Problem(Code.MISPLACED, case.span, "`else` covers whatever is left", "put it last")
            continue
        events.append(evaluator.event(case.key))
        operands.append(evaluator.only_in(events[-1:], case.value))
    covered = Quantity.total(map(Quantity.of, events)).joined()
    advice = "make the events exclusive, or use `if ... then ... else`"
    twice = Hole((covered.where(lambda count: count > 1),), node.span, Code.CASE_COVERAGE, "two cases apply", advice)
    missed = covered.where(lambda count: not count)
    evaluator.holes.found.append(twice)
    if node.cases[-1].key is None:
        operands.append(evaluator.only_in([missed], node.cases[-1].value))
    else:
        advice = "add that case, or end the list with `else: ...`"
        evaluator.holes.found.append(Hole((missed,), node.span, Code.CASE_COVERAGE, "no case applies", advice))
    return for_each_strategy(operands, lambda each: _select(evaluator.context, events, each))


def _select(context: Context, events: Sequence[Event], operands: Sequence[Operand]) -> Value:
    """Each operand's value in its event. The first event that holds counts; if none does, the last operand."""
    tables = [as_quantity(context, operand).joined() for operand in operands]
    scope = join(*events, *tables)
    firsts = np.cumsum([0, *(len(table.values) for table in tables)]).tolist()
    codes = spread(tables[-1].codes, tables[-1].scope, scope).astype(np.int32) + firsts[-2]
    for event, table, first in reversed(list(zip(events, tables, firsts))):
        chosen = spread(table.codes, table.scope, scope).astype(np.int32) + first
        codes = np.where(spread(event.mask, event.scope, scope), chosen, codes)
    values = [value for table in tables for value in table.values]
    return as_value(Quantity.of(Table(scope, codes, values).compacted()))
