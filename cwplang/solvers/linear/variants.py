"""The range of a sum of unrelated parts, with each of many inputs set in turn.

Where nothing links one part to another, the sum's ends are the sums of theirs. Setting an input then moves one part.
"""

from math import prod
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Problem
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.engine.what_if import Input, with_input_set
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.junction import connected
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS, Table, declared
from cwplang.solvers.interface import Ends, Range, Unverified

_MOST_BOUNDS, _MOST_CELLS = 50, 1000
"""In one part, which is solved exactly, and with no limit on the work."""


class _Part(NamedTuple):
    term: Term
    beliefs: Beliefs
    """With the bounds of its own groups alone."""
    ends: Ends


class Summands:
    def __init__(self, engine: Engine, constant: fmpq, parts: list[_Part]) -> None:
        self._engine = engine
        self._low, self._high = (sum((part.ends[side] for part in parts), constant) for side in (0, 1))
        self._part_with = {bound: part for part in parts for bound in part.beliefs.bounds}
        self._part_about = {variable: part for part in parts for variable in part.term.variables}

    def with_set(self, input: Input, value: fmpq, origin: Origin) -> Range | None:
        """None where the whole model must be asked instead."""
        part = self._part_with[input.judgments[0]] if input.judgments else self._part_about.get(min(input.variables))
        if not part or any(bound not in part.beliefs.bounds for bound in input.copies):
            return None
        try:
            beliefs = with_input_set(self._engine, input._replace(beliefs=part.beliefs), value, origin)
            ends = _exact_ends(self._engine, beliefs, part.term)
        except (Problem, Unverified):
            return None
        return ends and Range((self._low - part.ends[0] + ends[0], self._high - part.ends[1] + ends[1]), ZERO, ZERO)


def summands_of(engine: Engine, beliefs: Beliefs, term: Term, most: int) -> Summands | None:
    """None unless the term has no condition, and from two to so many parts, which are all small."""
    if term.given is not ALWAYS:
        return None
    groups = {table: {beliefs.group_of[each] for each in declared(table.scope)} for table in term.quantity.tables}
    leader, tables = connected(groups.values()), dict[int, list[Table]]()
    for table, own in groups.items():
        tables.setdefault(leader[min(own)], []).append(table)
    if not 2 <= len(tables) <= most:
        return None
    parts = []
    for together in tables.values():
        summand = Term(Quantity(ZERO, tuple(together)))
        bounds = [bound for group in beliefs.groups_about(summand.variables) for bound in group.bounds]
        variables = summand.variables.union(*(bound.variables for bound in bounds))
        if len(bounds) > _MOST_BOUNDS or prod(map(beliefs.size_of, variables)) > _MOST_CELLS:
            return None
        if not (ends := _exact_ends(engine, own_beliefs := beliefs.holding(bounds), summand)):
            return None
        parts.append(_Part(summand, own_beliefs, ends))
    return Summands(engine, term.quantity.constant, parts)


def _exact_ends(engine: Engine, beliefs: Beliefs, term: Term) -> Ends | None:
    """None if the reconciled model has a loss, which all the parts would share."""
    credal = CredalSets(engine).about(engine.reconciled(beliefs, term.variables).beliefs, term)
    return None if credal.level else credal.range(term, exactly=True)
