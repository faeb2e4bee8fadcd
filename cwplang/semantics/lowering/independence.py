"""`regardless of` and `independent`: bounds that also hold given each value of other variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil, prod

import numpy as np

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model.bound import Bound, Condition
from cwplang.model.table import Cells
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context, Pending
from cwplang.semantics.draft import Independence


def regardless(context: Context, bounds: Sequence[Bound], others: Sequence[Variable]) -> list[Bound]:
    """Each bound again, given each possible combination of the other variables' values."""
    conditions = list(_conditions(context, others))
    copies = []
    for term, run in groupby(bounds, lambda bound: bound.term):
        sides = list(run)
        for condition in conditions:
            context.inputs.checkpoint()
            narrower = term.under(condition)
            if context.possibility.meets(narrower.given):
                copies += [replace(bound, term=narrower, copy_of=bound.copy_of or term) for bound in sides]
    return copies


def consequences(context: Context, bounds: Sequence[Bound]) -> Iterator[Bound]:
    """What the `independent` statements add to these bounds."""
    for statement in context.draft.independence:
        runs = [tuple(run) for _, run in groupby(covered(statement, bounds), lambda bound: bound.term)]
        _require_solvable(statement, runs, context.inputs.effort())
        for sides in runs:
            if (statement, sides) not in context.lowered.derived:
                others = _others(statement, sides[0])
                context.budget.spend_bounds(len(sides) * _combinations(others), statement.origin.span)
                copies = [replace(copy, via=statement.origin) for copy in regardless(context, sides, others)]
                context.lowered.pending += [Pending(copy, needs_condition=False) for copy in copies]
                context.lowered.derived[statement, sides] = tuple(copies)
            yield from context.lowered.derived[statement, sides]


def _others(statement: Independence, bound: Bound) -> list[Variable]:
    return [variable for variable in statement.variables if variable.id not in bound.variables]


def _combinations(variables: Sequence[Variable]) -> int:
    return prod(len(variable.values) for variable in variables)


def _require_solvable(statement: Independence, runs: Sequence[Sequence[Bound]], effort: float) -> None:
    """The simplex method takes a few steps for each state, and each step looks at every bound."""
    added = sum(len(sides) * _combinations(_others(statement, sides[0])) for sides in runs)
    states, most = _combinations(statement.variables), int(limits.INDEPENDENT_SIZE * effort)
    if added * states > most:
        message = f"this adds {added:,} bounds over {states:,} states, whose product is past the limit of {most:,}"
        advice = (
            "declare them by `chance`, or add `regardless of` to each judgment with only those that matter to it; "
            f"`--effort {ceil(added * states / limits.INDEPENDENT_SIZE)}` allows this as it is"
        )
        raise Problem(Code.LIMIT, statement.origin.span, message, advice)


def covered(statement: Independence, bounds: Sequence[Bound]) -> Iterator[Bound]:
    """The bounds about one of the variables alone, whose condition is one value of each given variable."""
    own = {variable.id for variable in statement.variables}
    given = tuple(sorted(variable.id for variable in statement.given if len(variable.values) > 1))
    for bound in bounds:
        about = bound.term.quantity.variables
        if len(about) == 1 and about <= own and statement.origin.expert in (None, bound.expert):
            condition = bound.given.essence
            if condition.scope == given and condition.only_cell is not None:
                yield bound


def _conditions(context: Context, variables: Sequence[Variable]) -> Iterator[Condition]:
    """One for each possible cell."""
    cells = context.possible_cells(variables)
    axes = sorted(range(len(variables)), key=lambda axis: variables[axis].id)
    scope, shape = tuple(variables[axis].id for axis in axes), [len(variables[axis].values) for axis in axes]
    events = Cells(scope, shape)
    for cell in cells:
        context.inputs.checkpoint()
        text = ", ".join(variable.describe(at) for variable, at in zip(variables, cell))
        yield Condition(text, events[int(np.ravel_multi_index([cell[axis] for axis in axes], shape))])
