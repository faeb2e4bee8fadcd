"""Arithmetic and comparison on numbers and quantities, state by state."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span, listed
from cwplang.model.quantity import Quantity
from cwplang.model.rational import MOST_BITS, ONE, ZERO
from cwplang.model.table import Event, Table, join, spread
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.coercion import Operand, as_quantity, number_in, position_of
from cwplang.semantics.expressions.irrational import Rounder
from cwplang.semantics.names import Hole
from cwplang.semantics.values import Outcome, Value, Word, label

COMPARISONS: dict[str, Callable[[fmpq, fmpq], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_GUARD = "leave those states out, as in `if n > 0 then 1 / n else 0`, or rule them out with `assume`"


class Operations:
    """Works out one statement's values. Where one is undefined it puts 0, and notes a hole."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.holes: list[Hole] = []
        self.rounder = Rounder()

    def chain(self, operands: Sequence[Operand], operators: Sequence[str]) -> Value:
        """A run of operators of one precedence, from the left."""
        if operators[0] in ("+", "-"):
            if any(linear.is_term(operand.value) for operand in operands):
                return linear.total(self.context, operands, operators)
            parts = (as_quantity(self.context, operand) for operand in operands)
            return _plain(
                Quantity.total(-part if sign == "-" else part for sign, part in zip(("+", *operators), parts))
            )
        left = operands[0]
        for sign, right in zip(operators, operands[1:]):
            left = Operand(self._product(left, sign, right), left.span.through(right.span))
        return left.value

    def function(self, name: str, operands: Sequence[Operand], span: Span) -> Value:
        tables = [as_quantity(self.context, operand).joined() for operand in operands]
        if name in ("min", "max"):
            join(*tables)
            return _plain(Quantity.of(reduce(lambda a, b: a.combine(b, min if name == "min" else max), tables)))
        function = abs if name == "abs" else getattr(self.rounder, name)
        why = f"this takes the {'logarithm of a number not above' if name == 'log' else 'square root of a number below'} 0"
        return _plain(self._patched(tables[0].map(function), span, why))

    def compare(self, left: Operand, sign: str, right: Operand) -> Event:
        if sign in ("=", "!=") and (same := self._same_name(left, right) or self._same_name(right, left)):
            return same if sign == "=" else ~same
        for one, other in (left, right), (right, left):
            if (
                sign in ("=", "!=")
                and isinstance(one.value, Variable)
                and one.value.numbers
                and isinstance(other.value, fmpq)
            ):
                self._note_absent_value(one.value, other)
        difference = as_quantity(self.context, left) - as_quantity(self.context, right)
        test = COMPARISONS[sign]
        return difference.joined().where(lambda value: test(value, ZERO))

    def select(self, events: Sequence[Event], operands: Sequence[Operand]) -> Value:
        """Each operand's value in its event. The first event that holds counts; if none does, the last operand."""
        tables = [as_quantity(self.context, operand).joined() for operand in operands]
        scope = join(*events, *tables)
        firsts = np.cumsum([0, *(len(table.values) for table in tables)]).tolist()
        codes = spread(tables[-1].codes, tables[-1].scope, scope).astype(np.int32) + firsts[-2]
        for event, table, first in reversed(list(zip(events, tables, firsts))):
            chosen = spread(table.codes, table.scope, scope).astype(np.int32) + first
            codes = np.where(spread(event.mask, event.scope, scope), chosen, codes)
        values = [value for table in tables for value in table.values]
        return _plain(Quantity.of(Table(scope, codes, values).compacted()))

    def _note_absent_value(self, variable: Variable, number: Operand) -> None:
        """In a loop, `n = i + 1` may fairly run off the end. A number typed out is a slip."""
        if number.span.text[0].isdigit() and not self.context.depth and label(number.value) not in variable.index:
            message = f"{variable.name} is never {number.span.text}"
            self.context.warn(
                Code.NO_EFFECT, self.context.origin(number.span), message, f"its values are {listed(variable.values)}"
            )

    def _product(self, left: Operand, sign: str, right: Operand) -> Value:
        if linear.is_term(left.value) or linear.is_term(right.value):
            return linear.product(self.context, left, sign, right)
        a, b = as_quantity(self.context, left), as_quantity(self.context, right)
        if sign == "^":
            why = "this raises 0 to a negative power, or a negative number to a fraction"
            return _plain(
                self._patched(a.joined().combine(b.joined(), self.rounder.power), left.span.through(right.span), why)
            )
        if sign == "/":
            b = self._patched(
                b.joined().map(lambda value: ONE / value if value else None), right.span, "this divides by 0"
            )
        if not a.tables or not b.tables:
            return _plain(b.scaled(a.constant) if not a.tables else a.scaled(b.constant))
        # Multiplying a sum by one table leaves a sum.
        a, b = (a, b) if len(a.tables) >= len(b.tables) else (b, a)
        factor = b.joined()
        parts = [a.joined()] if len(a.tables) == 1 else [*a.tables, Table.constant(a.constant)]
        return _plain(Quantity.total(Quantity.of(part.combine(factor, operator.mul)) for part in parts))

    def _patched(self, table: Table, span: Span, why: str) -> Quantity:
        if any(value is None for value in table.values):
            self.holes.append(
                Hole((table.where(lambda value: value is None),), span, Code.UNDEFINED_VALUE, why, _GUARD)
            )
            table = table.map(lambda value: ZERO if value is None else value)
        return Quantity.of(table)

    def _same_name(self, left: Operand, right: Operand) -> Event | None:
        """`left = right`, if it is names that are being compared."""
        match left.value, right.value:
            case Variable(numbers=None) as one, Variable() as other if not (one.is_flag and other.is_flag):
                if not set(one.values) & set(other.values):
                    message = f"{one.name} and {other.name} have no value in common"
                    raise Problem(Code.WRONG_KIND, right.span, message, f"compare {one.name} with one of its values")
                numbering = {value: fmpq(index) for index, value in enumerate({*one.values, *other.values})}
                tables = [each.table([numbering[value] for value in each.values]) for each in (one, other)]
                return tables[0].combine(tables[1], operator.sub).where(operator.not_)
            case Variable(is_flag=False, numbers=None) as variable, value if (text := label(value)) is not None:
                return variable.equals(position_of(variable, _as_declared(variable, value, text), right.span))
            case Variable() as variable, Word(text) as word:
                return variable.equals(position_of(variable, _as_declared(variable, word, text), right.span))
            case Variable() as variable, Outcome(owner, position) if owner is variable:
                return variable.equals(position)
            case Word(text), value if not isinstance(value, Variable) and (other_text := label(value)) is not None:
                return Event((), np.array(text.casefold() == other_text.casefold()))
            case Outcome(one, here), Outcome(other, there) if one is other:
                return Event((), np.array(here == there))
        return None


def _as_declared(variable: Variable, value: Value, text: str) -> str:
    """A table's cell names a value whatever its letter case."""
    if isinstance(value, Word) and text not in variable.index:
        return next((each for each in variable.values if each.casefold() == text.casefold()), text)
    return text


def _plain(quantity: Quantity) -> Value:
    """A quantity as a value. Raises OverflowError if a number in it has outgrown the digit limit."""
    numbers = (value for table in quantity.tables for value in table.values)
    if quantity.constant.height_bits() > MOST_BITS or any(value.height_bits() > MOST_BITS for value in numbers):
        raise OverflowError
    number = number_in(quantity)
    return quantity if number is None else number
