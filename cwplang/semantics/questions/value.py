"""`value`: what could be seen, and which decisions are worth considering after each signal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from cwplang.graph import build, lower
from cwplang.model import plan
from cwplang.model.nodes import CHANCES, EventNode, variables_in
from cwplang.model.quantity import Quantity
from cwplang.model.table import Codes, Event, Table, TooManyCells, join, spread
from cwplang.model.utility import Judged
from cwplang.model.variable import Role, Variable
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.seeing import seen_in
from cwplang.semantics.refusals import require_few_decisions
from cwplang.syntax import tree

_SEE_LESS = "see fewer things: an event such as `x > 10`, or a quantity in bands, as in `bands(x, 10)`"


def request(asking: Asking, node: tree.Query) -> plan.Request:
    context, given, judged = asking.context, asking.given, asking.model.utility
    things = [seen_in(asking.reader, each) for each in node.arguments]
    seen = list(dict.fromkeys(variable for each in things for variable in each.variables))
    others = [each.results for each in things if each.results]
    is_of_chances = any(each.role is Role.CHANCE for each in seen) or any(each[0].holds & CHANCES for each in others)
    asking.compare_decisions(over_settings=is_of_chances)
    names, ids = tuple(dict.fromkeys(each.text for each in things)), frozenset(each.id for each in seen)
    later = {context.grids.finite(event) for pick in context.draft.holders for event in pick.events}
    on_offer = (variable.id for each in others if not later.isdisjoint(each) for variable in variables_in(each[0]))
    asked = plan.Value(names, ids.union(on_offer), (), None, given, asking.clauses.level())
    if asking.model.searched:
        count = prod(len(each.values) for each in seen) * prod(map(len, others))
        require_few_decisions(count * len(asking.model.decisions), asking.span, _SEE_LESS)
        return asked._replace(cases=tuple(_cases(context, seen, others)) if things else ())
    payoffs = [decision.payoff for decision in asking.model.decisions]
    if isinstance(judged, Judged):
        # A price can move a payoff anywhere below itself.
        highest = max(ends[1] for payoff in payoffs if (ends := context.possibility.extremes(payoff)))
        needed = [*(outcome for outcome in judged.outcomes if outcome < highest), highest]
        asking.model = replace(asking.model, utility=utilities.pinned(context, judged, needed, asking.span))

    sees_all = not things or asking.model.decision_variables <= ids
    try:
        tables = [payoff.joined() for payoff in payoffs]
        join(
            *tables, given.event, *(variable.anything for variable in seen), *(lower.event(each[0]) for each in others)
        )
    except TooManyCells:
        if sees_all:
            raise
        tables = []
    ceiling = Quantity.of(reduce(lambda a, b: a.combine(b, max), tables)) if tables else None

    signals = [plan.Signal(given.event, (ceiling,))] if ceiling and sees_all else []
    ranks, count = [] if signals else _ranks(tables), 1
    for number, case in enumerate(() if signals else _cases(context, seen, others), 1):
        context.inputs.checkpoint()
        if context.possibility.meets(event := given.event & lower.event(case)):
            useful = _undominated(asking, tables, ranks, event) if tables else range(len(payoffs))
            signals.append(plan.Signal(event, tuple(payoffs[index] for index in useful)))
            # In most bands of a quantity one decision is plainly best, so their strategies are seldom all tried.
            count *= len(useful)
            require_few_decisions(number if others else count, asking.span, _SEE_LESS)
    return asked._replace(signals=tuple(signals), ceiling=ceiling)


def _cases(
    context: Context, variables: Sequence[Variable], others: Sequence[Sequence[EventNode]]
) -> Iterator[EventNode]:
    """Each combination of the variables' values and of the other things' results."""
    for cell in context.possible_cells(variables):
        yield from (build.all_of((*map(build.is_value, variables, cell), *results)) for results in product(*others))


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
