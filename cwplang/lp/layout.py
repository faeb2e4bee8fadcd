"""Columns for an unnormalised distribution, and expectations as forms over them.

Column 0 is the total mass. Each clique of a junction tree has a column per cell; one joint table is a tree of one clique.
"""

from collections.abc import Iterable
from math import prod

import numpy as np
from flint import fmpq

from cwplang.lp.clique import Clique
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Term
from cwplang.model.junction import WIDE_CELLS, JunctionTree, free_cells
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event, Scope, Table, join, spread

_WIDE_CELLS = WIDE_CELLS
_WIDE_RATIO = 4
"""A clique is wide if it has more than so many cells, and so many for each row that may touch it."""
_LONGEST_WRITTEN = 256
"""In a wide clique, a table that would fill more columns than this stays a piece."""
_SHORTEST_NAMED = 9
"""A condition of so many cells gets a column for its mass, which leaves `P(s | F) >= p` with two entries."""


def scopes_of(term: Term) -> Iterable[Scope]:
    """Each of a term's tables must share a clique with its condition."""
    given = term.given.scope
    yield given
    for table in term.quantity.tables:
        yield tuple(sorted({*table.scope, *given})) if given else table.scope


class Layout:
    def __init__(self, beliefs: Beliefs, terms: Iterable[Term]) -> None:
        scopes = {scope for term in (*terms, *(bound.term for bound in beliefs.bounds)) for scope in scopes_of(term)}
        assumed = beliefs.possibility.constraints_on({variable for scope in scopes for variable in scope})
        scopes.update(event.scope for event in assumed)
        scopes = self._enlarged(scopes)
        sizes = {variable: beliefs.size_of(variable) for scope in scopes for variable in scope}

        self.tree = JunctionTree(scopes, sizes)
        self.width = 1
        self.cliques: list[Clique] = []
        rows = [len(beliefs.bounds)] * len(self.tree.cliques)
        for child, parent in enumerate(self.tree.parents):
            if parent is not None:
                shared = prod(sizes[variable] for variable in self.tree.separator(child, parent))
                rows[child], rows[parent] = rows[child] + shared, rows[parent] + shared
        for scope, count in zip(self.tree.cliques, rows):
            is_wide = self._may_be_wide(scope) and free_cells(scope, sizes) > max(_WIDE_CELLS, _WIDE_RATIO * count)
            self.cliques.append(Clique(scope, sizes, self.width, is_wide))
            self.width = self.cliques[-1].stop

        self.impossible = np.zeros(self.width, bool)
        for event in assumed:
            clique = self._home(event.scope)
            cells = self.impossible[clique.start : clique.stop].reshape(clique.shape)
            cells |= ~spread(event.mask, event.scope, clique.scope)

        self.rows = [row for index in range(len(self.cliques)) for row in self._agreement(index)]
        self._masses: dict[object, int] = {ALWAYS.key: 0}
        for bound in beliefs.bounds:
            self._name_mass(bound.given)

    def covers(self, terms: Iterable[Term]) -> bool:
        return all(map(self.tree.covers, {scope for term in terms for scope in scopes_of(term)}))

    def mass(self, event: Event) -> LinearForm:
        if (column := self._masses.get(event.key)) is not None:
            return LinearForm.column(column)
        return self._weigh(self._home(event.scope), event.table, ALWAYS) if event.scope else LinearForm()

    def expect(self, quantity: Quantity, given: Event = ALWAYS, *, plainly: bool = False) -> LinearForm:
        """The sum, over the states in `given`, of quantity times mass. `plainly` leaves each value in its own cells."""
        form, constant, tables = LinearForm(), quantity.constant, quantity.tables
        if len(tables) == 1:
            constant, tables = ZERO, (quantity.joined(),)
        for table in tables:
            if not plainly and given.key in self._masses and (usual := _usual_value(table, given)):
                table, constant = table.map(usual.__rsub__), constant + usual
            part = self._weigh(self._home(table.scope + given.scope), table, given)
            form = form.add(part) if len(tables) > 1 else part
        return form.add(self.mass(given), constant) if constant else form

    def _enlarged(self, scopes: set[Scope]) -> set[Scope]:
        """The sets of variables that must each share a clique, given those that the terms and assumptions need to."""
        return scopes

    def _may_be_wide(self, scope: Scope) -> bool:
        return True

    def bet(self, bound: Bound, factor: fmpq) -> LinearForm:
        """The expectation of a multiple of a bound's X, under its condition."""
        quantity, given = bound.term.quantity, bound.given
        # Most bounds are on one cell, and so need no arithmetic on tables.
        if len(quantity.tables) == 1 and (cells := self._cells_of(table := quantity.tables[0], given)):
            scale, shift = factor * bound.side.sign, quantity.constant - bound.number
            usual, rare = (table.values[0] + shift) * scale, (table.values[1] + shift) * scale
            if usual and rare and usual != rare:
                inside, others = cells
                if (mass := self._masses.get(given.key)) is None:
                    return LinearForm(dict.fromkeys(others, usual) | {inside: rare})
                if table.codes.size > 2 and _is_worth_moving(usual, rare):
                    return LinearForm({inside: rare - usual, mass: usual})
        return self.expect(bound.x(factor), given)

    def _cells_of(self, table: Table, given: Event) -> tuple[int, range] | None:
        """If a table on one variable singles out one column within a condition: that column, and all of the condition's."""
        if table.cell is None or len(table.scope) != 1 or not (given is ALWAYS or given.cell is not None):
            return None
        clique = self._home(table.scope + given.scope)
        if len(clique.scope) != 1 + len(given.scope) or table.scope[0] in given.scope:
            return None
        columns = clique.along(table.scope[0], given.cell or 0)
        return columns[table.cell], columns

    def _home(self, scope: Scope) -> Clique:
        return self.cliques[self.tree.home(scope)]

    def _weigh(self, clique: Clique, table: Table, given: Event) -> LinearForm:
        values, codes, scope = table.values, table.codes, table.scope
        if table.cell is not None and not values[0] and given is ALWAYS and scope == clique.scope:
            return LinearForm({clique.start + table.cell: values[1]} if values[1] else None)
        counts = np.fromiter(map(bool, values), bool, len(values))[codes]
        if given is not ALWAYS:
            scope = join(table, given)
            counts = spread(counts, table.scope, scope) & spread(given.mask, given.scope, scope)
            if codes.shape != counts.shape:
                codes = np.broadcast_to(spread(codes, table.scope, scope), counts.shape)
        cells = counts.ravel().nonzero()[0]
        copies = clique.cells // counts.size
        if clique.is_wide and len(cells) * copies > _LONGEST_WRITTEN:
            return LinearForm(pieces=[(clique, table.combine(given.table, fmpq.__mul__))])
        codes = codes[counts]
        columns = clique.expand(cells, scope).ravel().tolist()
        return LinearForm(
            dict(zip(columns, map(values.__getitem__, (codes.repeat(copies) if copies > 1 else codes).tolist())))
        )

    def _agreement(self, index: int) -> Iterable[Row]:
        """A clique agrees with its parent on the variables they share. A root's cells add up to the total mass."""
        clique, parent = self.cliques[index], self.tree.parents[index]
        if parent is None:
            yield Row(self._marginals(clique, ())[0] - LinearForm.column(0), Sense.EQUAL, name="total")
        else:
            shared = self.tree.separator(index, parent)
            for below, above in zip(self._marginals(clique, shared), self._marginals(self.cliques[parent], shared)):
                yield Row(below.add(above, -ONE), Sense.EQUAL, name="agree")

    def _marginals(self, clique: Clique, scope: Scope) -> list[LinearForm]:
        cells = np.arange(clique.cells_in(scope))
        if clique.is_wide and clique.cells > _LONGEST_WRITTEN * len(cells):
            numbered = cells.reshape([clique.cells_in((variable,)) for variable in scope])
            return [LinearForm(pieces=[(clique, Event(scope, numbered == cell).table)]) for cell in cells]
        return [LinearForm(dict.fromkeys(columns, ONE)) for columns in clique.expand(cells, scope).tolist()]

    def _name_mass(self, event: Event) -> None:
        if event.key not in self._masses and event.scope:
            clique = self._home(event.scope)
            if np.count_nonzero(event.mask) * (clique.cells // event.mask.size) >= _SHORTEST_NAMED:
                self.rows.append(Row(self.mass(event) - LinearForm.column(self.width), Sense.EQUAL, name="mass"))
                self._masses[event.key] = self.width
                self.width += 1


def _usual_value(table: Table, given: Event) -> fmpq | None:
    """The value that most cells of an event's bet have, if it is worth moving onto the condition's mass."""
    if len(table.values) != 2:
        return None
    codes = table.codes[given.mask] if given.scope == table.scope else table.codes
    ones = 1 if table.cell is not None and codes is table.codes else np.count_nonzero(codes)
    rare, usual = table.values if 2 * ones > codes.size else table.values[::-1]
    return usual if _is_worth_moving(usual, rare) else None


def _is_worth_moving(usual: fmpq, rare: fmpq) -> bool:
    """It is not if it dwarfs the other value, which would then be a small difference of large floats."""
    return abs(usual) <= 100 * abs(rare)
