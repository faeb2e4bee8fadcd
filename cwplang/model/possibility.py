"""Which states the logical assumptions leave possible, answered without listing the states."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, reduce
from math import prod
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model import normal_form
from cwplang.model.bound import Bound, Side, Term
from cwplang.model.junction import JunctionTree, connected, eliminate
from cwplang.model.normal_form import NormalForm
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS, NEVER, Event, Hidden, Scope, Table, declared, definitions, sizes_of

_SMALL = 4096
"""Up to this many cells, one joint table is quicker than eliminating variables."""

_Shape = tuple[tuple[Table, ...], Event]
"""A term without its constant and its text. Terms about one named event share it."""


class Assumption(NamedTuple):
    event: Event
    origin: Origin


class Possibility:
    def __init__(self, assumptions: tuple[Assumption, ...] = ()) -> None:
        self.assumptions = assumptions
        self._projections: dict[Scope, Event] = {}
        self._extremes: dict[_Shape, tuple[fmpq, fmpq] | None] = {}
        self._normal_forms: dict[_Shape, NormalForm | None] = {}

    def meets(self, *events: Event) -> bool:
        """Whether some possible state lies in all the events."""
        if len(events) == 1 or _is_small(events):
            both = reduce(Event.__and__, events, ALWAYS)
            return bool((both & self.within(both.scope)).mask.any())
        return self._least([], events) is not None

    def extremes(self, quantity: Quantity, given: Event = ALWAYS) -> tuple[fmpq, fmpq] | None:
        """The least and greatest value over the possible states in `given`; None if there is none."""
        tables = quantity.tables
        if len(tables) > 1 and not _is_small([*tables, given]):
            low, high = self._least(tables, [given]), self._least((-quantity).tables, [given])
            return None if low is None or high is None else (quantity.constant + low, quantity.constant - high)
        table = quantity.joined()
        given &= self.within(tuple(sorted({*table.scope, *given.scope})))
        values = table.values_in(given)
        return (min(values), max(values)) if values else None

    def reach(self, bound: Bound) -> tuple[fmpq, fmpq] | None:
        """The extremes of a bound's X under its condition."""
        quantity = bound.term.quantity
        if (shape := (quantity.tables, bound.given)) not in self._extremes:
            self._extremes[shape] = self.extremes(Quantity(ZERO, quantity.tables), bound.given)
        if (extremes := self._extremes[shape]) is None:
            return None
        number = bound.number - quantity.constant
        low, high = extremes[0] - number, extremes[1] - number
        return (low, high) if bound.side is Side.LOWER else (-high, -low)

    def normal_form(self, term: Term) -> NormalForm | None:
        """What the term has in common with every other spelling of it. None if it can have only one value."""
        tables, given = shape = term.quantity.tables, term.given
        if shape not in self._normal_forms:
            quantity = Quantity(ZERO, tables)
            if len(tables) > 1 and not _is_small([*tables, given]):
                extremes = self.extremes(quantity, given)
                self._normal_forms[shape] = extremes and normal_form.of_sum(tables, given, *extremes)
            else:
                possible = self.within(self._with_tied(set(sizes_of([*tables, given]))))
                self._normal_forms[shape] = normal_form.of_table(quantity.joined(), given, possible)
        form, constant = self._normal_forms[shape], term.quantity.constant
        return form._replace(zero=form.zero + constant) if form and constant else form

    def _with_tied(self, variables: set[int]) -> Scope:
        """The variables and, if they are few, those that assumptions tie to them, which may be other names for the same."""
        events = self.constraints_on(variables)
        return tuple(sorted(variables.union(sizes_of(events)) if _is_small(events) else variables))

    def constraints_on(self, variables: Collection[int]) -> list[Event]:
        """The definitions of the hidden ones among some variables, and all the assumptions that are tied to any of them."""
        defining = [event for event in definitions(variables) if event.scope[-1] not in self.parts]
        parts = {self.parts[variable] for variable in (*variables, *sizes_of(defining)) if variable in self.parts}
        return (
            defining + [e for e in self._events if e.scope and self.parts[e.scope[0]] in parts] if parts else defining
        )

    def example(self, *events: Event) -> dict[int, int]:
        """A value for each declared variable of the events, from a possible state in all of them. There must be one."""
        chosen: dict[int, int] = {}
        sizes = sizes_of([*events, *definitions(sizes_of(events))])
        for variable, size in sorted((variable, sizes[variable]) for variable in declared(sizes)):
            left = _project([*events, *self._relevant(sizes_of(events))], (variable,))
            chosen[variable] = int(left.mask.argmax())
            events += (Event((variable,), np.arange(size) == chosen[variable]),)
        return chosen

    def within(self, scope: Scope) -> Event:
        """The combinations of values that the variables can take. Unconstrained variables may be left out of it."""
        if not self.assumptions and not (scope and isinstance(scope[-1], Hidden)):
            return ALWAYS
        if scope not in self._projections:
            self._projections[scope] = _project(self._relevant(scope), scope)
        return self._projections[scope]

    @cached_property
    def parts(self) -> dict[int, int]:
        """Maps the variables that assumptions tie together to the same number."""
        return connected(event.scope for event in self._events)

    @cached_property
    def _events(self) -> list[Event]:
        """The assumptions, and the definitions of their hidden variables."""
        events = [assumption.event for assumption in self.assumptions]
        return events + definitions(sizes_of(events))

    @cached_property
    def _tree(self) -> JunctionTree:
        return JunctionTree((event.scope for event in self._events), sizes_of(self._events))

    @cached_property
    def _cliques(self) -> list[Event] | None:
        """What is possible in each clique, after a pass up the tree and a pass down; None if nothing is."""
        tree = self._tree
        cliques = [ALWAYS] * len(tree.cliques)
        for event in self._events:
            if event.scope:
                cliques[tree.home(event.scope)] &= event
        edges = [(child, parent) for child, parent in enumerate(tree.parents) if parent is not None]
        for sender, receiver in edges + [(parent, child) for child, parent in reversed(edges)]:
            cliques[receiver] &= _project([cliques[sender]], tree.separator(sender, receiver))
        return cliques if all(event.mask.any() for event in cliques + self._events) else None

    def _relevant(self, variables: Collection[int]) -> list[Event]:
        """Their definitions, and the cliques on the paths between the variables, which hold what the others imply."""
        if self._cliques is None:
            return [NEVER]
        found = definitions(variables)
        by_part = defaultdict(set)
        for variable in (*variables, *sizes_of(found)):
            if variable in self._tree:
                by_part[self.parts[variable]].add(self._tree.home([variable]))
        for reached in by_part.values():
            frontier = sorted(reached)
            while len(frontier) > 1:
                parent = self._tree.parents[heapq.heappop(frontier)]
                if parent is not None and parent not in reached:
                    reached.add(parent)
                    heapq.heappush(frontier, parent)
            found += [self._cliques[index] for index in sorted(reached)]
        return found

    def _least(self, tables: Sequence[Table], events: Sequence[Event]) -> fmpq | None:
        constraints = [*events, *self._relevant(sizes_of([*tables, *events]))]
        least: fmpq | None = _minimise([*tables, *map(_as_constraint, constraints)], ()).values_in()[0]
        return least


def _is_small(parts: Iterable[Event | Table]) -> bool:
    sizes = sizes_of(parts)
    return len(sizes) <= 1 or (len(sizes) < 20 and prod(sizes.values()) <= _SMALL)


def _as_constraint(event: Event) -> Table:
    return Table(event.scope, event.mask.view(np.uint8), (None, ZERO))


def _project(events: Sequence[Event], scope: Scope) -> Event:
    """The cells over `scope` that can be extended to lie in all the events."""
    if len(events) == 1:
        (event,) = events
        others = tuple(axis for axis, variable in enumerate(event.scope) if variable not in scope)
        return Event(tuple(v for v in event.scope if v in scope), np.asarray(event.mask.any(axis=others)))
    return _minimise([_as_constraint(event) for event in events], scope).where(lambda value: value is not None)


def _minimise(tables: list[Table], keep: Scope) -> Table:
    """The least sum of the tables, for each cell over `keep`, by eliminating the other variables one at a time."""

    def total(parts: list[Table]) -> Table:
        def plus(left: fmpq | None, right: fmpq | None) -> fmpq | None:
            return None if left is None or right is None else left + right

        return reduce(lambda left, right: left.combine(right, plus), parts or [Table.constant(ZERO)])

    order = [variable for variable, _ in eliminate((table.scope for table in tables), sizes_of(tables), keep)]
    turn = {variable: index for index, variable in enumerate(order)}
    buckets: list[list[Table]] = [[] for _ in range(len(order) + 1)]

    def file(table: Table) -> None:
        buckets[min((turn[v] for v in table.scope if v in turn), default=len(order))].append(table)

    for table in tables:
        file(table)
    for variable, bucket in zip(order, buckets):
        file(total(bucket).least_over(variable))
    return total(buckets[-1])
