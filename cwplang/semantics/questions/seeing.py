"""What follows `value of`: each variable, event, quantity or `bands(...)`, as the results that seeing it can have."""

from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.graph import build, lower
from cwplang.graph.shapes import is_continuous, varying_with
from cwplang.model.nodes import UNKNOWNS, EventNode, Numeric, Tabled, held_by, variables_in
from cwplang.model.real import midpoint
from cwplang.model.table import Table, TooManyCells, spread
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import as_event, as_quantity, is_event, wrong_kind
from cwplang.semantics.expressions.reader import Reader
from cwplang.syntax import tree

_MOST_RESULTS = 1_000


class Seen(NamedTuple):
    text: str
    variables: tuple[Variable, ...] = ()
    """If seeing it is the same as seeing these."""
    results: tuple[EventNode, ...] = ()
    """Otherwise, events of which exactly one happens."""


def seen_in(reader: Reader, node: tree.Expression) -> Seen:
    inner, text = tree.unbracketed(node), reader.written(node)
    if isinstance(inner, tree.Label):
        with suppress(Problem):
            return Seen((variable := reader.variable(inner)).name, (variable,))
    count = None
    if isinstance(inner, tree.Call) and inner.function.text == "bands":
        if len(inner.arguments) != 2 or inner.conditions:
            advice = "write it as in bands(effect, 20)"
            raise Problem(Code.WRONG_ARGUMENTS, node.span, "bands(...) takes a quantity and a number", advice)
        node, number = inner.arguments[0], reader.rational(inner.arguments[1])
        if number < 1 or number.q != 1:
            advice = "give a whole number, from 1"
            raise Problem(Code.OUT_OF_RANGE, inner.arguments[1].span, "this is no number of bands", advice)
        count = int(number.p)
    operand = reader.defined(node)
    if count is None and is_event(operand.value):
        event = reader.context.grids.finite(as_event(reader.context, operand).value)
        return Seen(text, results=(build.negation(event), event))
    quantity = as_quantity(reader.context, operand).value
    if held_by(quantity) & UNKNOWNS:
        raise wrong_kind(operand, "a variable", "an unknown is never seen; `ask` shows where it changes the choice")
    if varying_with(quantity) or (count and is_continuous(quantity)):
        message = "a continuous variable is seen through its events, and has no values to list or to put in bands"
        advice = "name events, as in `value of x > 100, x > 300`; `value` alone sees the whole state"
        raise Problem(Code.WRONG_KIND, node.span, message, advice)
    found = _by_value(reader.context, text, reader.context.grids.finite(quantity), count)
    if len(found.results) > _MOST_RESULTS:
        message = f"this has {len(found.results):,} values, past the limit of {_MOST_RESULTS:,} that can be seen"
        raise Problem(Code.LIMIT, node.span, message, f"group them, as in bands({reader.written(node)}, 20)")
    return found


def _by_value(context: Context, text: str, quantity: Numeric, bands: int | None) -> Seen:
    """A result for each value of a quantity, or for each band of them. Equal values are never parted."""
    variables = tuple(variables_in(build.as_node(quantity)))
    table = lower.table(quantity).without_repeats()
    if (scope := tuple(each.id for each in variables)) != table.scope:
        raise TooManyCells({each.id: len(each.values) for each in variables})
    allowed = context.possibility.within(scope)
    is_possible = np.broadcast_to(spread(allowed.mask, allowed.scope, scope), table.shape)
    states = np.bincount(table.codes[is_possible].ravel(), minlength=len(table.values))
    order = sorted(np.flatnonzero(states).tolist(), key=lambda code: midpoint(table.values[code]))
    if states.max() == 1 and (bands is None or bands >= len(order)):
        return Seen(text, variables)
    ends = np.cumsum([0, *states[order]]).tolist()
    cuts = range(len(order)) if bands is None or bands >= len(order) else _nearest_cuts(ends, bands)
    band = np.zeros(len(table.values), np.int64)
    band[order] = np.searchsorted(cuts, np.arange(len(order)), side="right") - 1
    numbered = Tabled(variables, Table(scope, band[table.codes], list(map(fmpq, range(len(cuts))))))
    return Seen(text, results=tuple(build.compare(numbered, "=", fmpq(at)) for at in range(len(cuts))))


def _nearest_cuts(ends: list[int], bands: int) -> list[int]:
    """Where each band starts, among the values. `ends` counts the states below each value, and then all of them."""
    starts = set()
    for wanted in (ends[-1] * at / bands for at in range(bands)):
        after = bisect_left(ends, wanted)
        starts.add(after - (after > 0 and wanted - ends[after - 1] < ends[after] - wanted))
    return sorted(starts - {len(ends) - 1})
