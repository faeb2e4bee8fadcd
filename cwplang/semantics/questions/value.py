"""`value`: what could be seen, and which decisions are worth considering after each signal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import prod

import numpy as np

from cwplang.graph import build
from cwplang.model import plan
from cwplang.model.quantity import Quantity
from cwplang.model.table import Codes, Event, Table, TooManyCells, join, spread
from cwplang.model.utility import Judged
from cwplang.model.variable import Role
from cwplang.semantics import utilities
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.refusals import require_few_decisions
from cwplang.syntax import tree


def request(asking: Asking, node: tree.Query) -> plan.Request:
    context, given, judged = asking.context, asking.given, asking.model.utility
    seen = list(dict.fromkeys(map(asking.reader.variable, node.arguments)))
    asking.compare_decisions(over_settings=any(each.role is Role.CHANCE for each in seen))
    if asking.model.searched:
        require_few_decisions(prod(len(each.values) for each in seen) * len(asking.model.decisions), asking.span)
        cases = [build.all_of(map(build.is_value, seen, cell)) for cell in context.possible_cells(seen) if seen]
        return plan.Value(tuple(seen), (), None, given, asking.clauses.level(), tuple(cases))
    payoffs = [decision.payoff for decision in asking.model.decisions]
    if isinstance(judged, Judged):
        # A price can move a payoff anywhere below itself.
        highest = max(ends[1] for payoff in payoffs if (ends := context.possibility.extremes(payoff)))
        needed = [*(outcome for outcome in judged.outcomes if outcome < highest), highest]
        asking.model = replace(asking.model, utility=utilities.pinned(context, judged, needed, asking.span))

    sees_all = not seen or asking.model.decision_variables <= {variable.id for variable in seen}
    try:
        tables = [payoff.joined() for payoff in payoffs]
        join(*tables, given.event, *(variable.anything for variable in seen))
    except TooManyCells:
        if sees_all:
            raise
        tables = []
    ceiling = Quantity.of(reduce(lambda a, b: a.combine(b, max), tables)) if tables else None

    signals = [plan.Signal(given.event, (ceiling,))] if ceiling and sees_all else []
    ranks, count = [] if signals else _ranks(tables), 1
    for cell in () if signals else context.possible_cells(seen):
        context.inputs.checkpoint()
        event = reduce(Event.__and__, (variable.equals(at) for variable, at in zip(seen, cell)), given.event)
        if context.possibility.meets(event):
            useful = _undominated(asking, tables, ranks, event) if tables else range(len(payoffs))
            signals.append(plan.Signal(event, tuple(payoffs[index] for index in useful)))
            require_few_decisions(count := count * len(useful), asking.span)
    return plan.Value(tuple(seen), tuple(signals), ceiling, given, asking.clauses.level())


def _ranks(tables: Sequence[Table]) -> list[Codes]:
    """The tables with each payoff replaced by its place among all of them, which NumPy can compare exactly."""
    values = [value for table in tables for value in table.values]
    order = sorted(range(len(values)), key=values.__getitem__)
    places = np.zeros(len(values), np.int64)
    places[order[1:]] = np.cumsum([values[a] != values[b] for a, b in zip(order, order[1:])], dtype=np.int64)
    firsts = np.cumsum([0, *(len(table.values) for table in tables)])
    return [np.asarray(places[first + table.codes]) for table, first in zip(tables, firsts)]


def _undominated(asking: Asking, tables: Sequence[Table], ranks: Sequence[Codes], event: Event) -> list[int]:
    """The payoffs that no other matches or beats throughout an event; of equal ones, the first."""
    scope = join(*tables, event)
    states = event & asking.context.possibility.within(scope)
    shape = [asking.model.beliefs.size_of(variable) for variable in scope]
    mask = np.broadcast_to(spread(states.mask, states.scope, scope), shape)
    rows = np.array([np.broadcast_to(spread(each, t.scope, scope), shape)[mask] for each, t in zip(ranks, tables)])
    kept: list[int] = []
    for index in np.argsort(-rows.sum(axis=1), kind="stable").tolist():
        if not (rows[kept] >= rows[index]).all(axis=1).any():
            kept.append(index)
    return sorted(kept)
