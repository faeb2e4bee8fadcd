"""A number for each state."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

from flint import fmpq

from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import Event, Scope, Table, declared, join


class Quantity:
    """A constant plus small tables of distinct scopes. Sums stay sums: adding 200 variables needs no joint table."""

    __slots__ = ("constant", "tables")

    def __init__(self, constant: fmpq = ZERO, tables: tuple[Table, ...] = ()) -> None:
        self.constant = constant
        self.tables = tables

    @staticmethod
    def of(part: Table | Event) -> "Quantity":
        table = part.table if isinstance(part, Event) else part
        return Quantity(ZERO, (table,)) if table.scope else Quantity(table.values[int(table.codes)])

    @staticmethod
    def total(parts: Iterable["Quantity"]) -> "Quantity":
        constant = ZERO
        by_scope: dict[Scope, Table] = {}
        for part in parts:
            constant += part.constant
            for table in part.tables:
                earlier = by_scope.get(table.scope)
                by_scope[table.scope] = earlier.combine(table, add) if earlier else table
        return Quantity(constant, tuple(by_scope.values()))

    @property
    def variables(self) -> set[int]:
        """The declared variables that it mentions."""
        return declared([variable for table in self.tables for variable in table.scope])

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity.total((self, other))

    def __sub__(self, other: "Quantity") -> "Quantity":
        return self + -other

    def __neg__(self) -> "Quantity":
        return self.scaled(-ONE)

    def shifted(self, amount: fmpq) -> "Quantity":
        return Quantity(self.constant + amount, self.tables)

    def scaled(self, factor: fmpq) -> "Quantity":
        if factor == ONE:
            return self
        return Quantity(self.constant * factor, tuple(table.map(factor.__mul__) for table in self.tables))

    def joined(self) -> Table:
        """As one table, which everything that is not linear needs."""
        if not self.tables:
            return Table.constant(self.constant)
        join(*self.tables)
        table = reduce(lambda left, right: left.combine(right, add), self.tables)
        return table.map(self.constant.__add__) if self.constant else table

    def map(self, function: Callable[[fmpq], fmpq]) -> "Quantity":
        return Quantity.of(self.joined().map(function))

    def only_in(self, event: Event) -> "Quantity":
        """This quantity in the event, and 0 outside it."""
        tables = [*self.tables, Table.constant(self.constant)]
        return Quantity.total(Quantity.of(table.combine(event.table, fmpq.__mul__)) for table in tables)
