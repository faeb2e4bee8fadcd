"""Arithmetic on numbers and quantities, state by state. Where a value is undefined it puts 0, and notes a hole."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from cwplang.diagnostics import Code, Span
from cwplang.model.quantity import Quantity
from cwplang.model.rational import MOST_BITS, ONE, ZERO, read_decimal
from cwplang.model.table import Table, join
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.coercion import Operand, as_quantity, number_in
from cwplang.semantics.expressions.irrational import is_irrational, restored, unified
from cwplang.semantics.expressions.strategies import for_each_strategy
from cwplang.semantics.names import Hole
from cwplang.semantics.values import Value
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator


_GUARD = "leave those states out, as in `if n > 0 then 1 / n else 0`, or rule them out with `assume`"


def operation(evaluator: Evaluator, node: tree.Arithmetic) -> Value:
    operands = list(map(evaluator.operand, node.operands))
    return for_each_strategy(operands, lambda each: chain(evaluator, each, node.operators))


def signed(evaluator: Evaluator, node: tree.Prefix) -> Value:
    if isinstance(node.operand, tree.Number):
        return read_decimal("-" * (node.times % 2) + node.operand.spelling)
    sign = Operand(-ONE if node.times % 2 else ONE, node.span)
    return for_each_strategy([evaluator.operand(node.operand)], lambda each: chain(evaluator, [sign, each[0]], "*"))


def chain(evaluator: Evaluator, operands: Sequence[Operand], operators: Sequence[str]) -> Value:
    """A run of operators of one precedence, from the left."""
    if operators[0] in ("+", "-"):
        if any(linear.is_term(operand.value) for operand in operands):
            return linear.total(evaluator.context, operands, operators)
        parts = (as_quantity(evaluator.context, operand) for operand in operands)
        return as_value(Quantity.total(-part if sign == "-" else part for sign, part in zip(("+", *operators), parts)))
    left = operands[0]
    for sign, right in zip(operators, operands[1:]):
        left = Operand(_product(evaluator, left, sign, right), left.span.through(right.span))
    return left.value


def function(evaluator: Evaluator, name: str, operands: Sequence[Operand], span: Span) -> Value:
    tables = [as_quantity(evaluator.context, operand).joined() for operand in operands]
    if name in ("min", "max"):
        join(*tables)
        return as_value(Quantity.of(reduce(lambda a, b: a.combine(b, min if name == "min" else max), tables)))
    apply = abs if name == "abs" else _restoring(evaluator, getattr(evaluator.rounder, name))
    why = f"this takes the {'logarithm of a number not above' if name == 'log' else 'square root of a number below'} 0"
    return as_value(_patched(evaluator, tables[0].map(apply), span, why))


def _product(evaluator: Evaluator, left: Operand, sign: str, right: Operand) -> Value:
    if linear.is_term(left.value) or linear.is_term(right.value):
        return linear.product(evaluator.context, left, sign, right)
    a, b = as_quantity(evaluator.context, left), as_quantity(evaluator.context, right)
    if sign == "^":
        why = "this raises 0 to a negative power, or a negative number to a fraction"
        powers = a.joined().combine(b.joined(), _restoring(evaluator, evaluator.rounder.power))
        return as_value(_patched(evaluator, powers, left.span.through(right.span), why))
    if sign == "/":
        inverses = b.joined().map(lambda value: ONE / value if value else None)
        b = _patched(evaluator, inverses, right.span, "this divides by 0")
    product = _times(a, b)
    is_compound = evaluator.rounder.has_rounded and _has_irrational(b) and (sign == "/" or _has_irrational(a))
    if is_compound:
        _start_unifying(evaluator.context)
        product = Quantity(restored(product.constant), tuple(table.map(restored) for table in product.tables))
    return as_value(product)


def _restoring(evaluator: Evaluator, apply: Callable[..., fmpq | None]) -> Callable[..., fmpq | None]:
    """So that `sqrt(2) ^ 2` and `exp(log(2))` are 2."""

    def restoring(*arguments: fmpq) -> fmpq | None:
        value = apply(*arguments)
        if value is None or not any(map(is_irrational, arguments)):
            return value
        _start_unifying(evaluator.context)
        return restored(value)

    return restoring if evaluator.rounder.has_rounded else apply


def _has_irrational(quantity: Quantity) -> bool:
    return is_irrational(quantity.constant) or any(any(map(is_irrational, table.values)) for table in quantity.tables)


def _start_unifying(context: Context) -> None:
    """Until a rounded number is worked on further, equal payoffs are rounded alike, and need no looking over."""
    if context.rounded_payoffs is None:
        context.rounded_payoffs = {}
        for decision in context.decisions:
            unified(decision.payoff, context.rounded_payoffs)


def _times(a: Quantity, b: Quantity) -> Quantity:
    if not a.tables or not b.tables:
        return b.scaled(a.constant) if not a.tables else a.scaled(b.constant)
    # Multiplying a sum by one table leaves a sum.
    a, b = (a, b) if len(a.tables) >= len(b.tables) else (b, a)
    factor = b.joined()
    parts = [a.joined()] if len(a.tables) == 1 else [*a.tables, Table.constant(a.constant)]
    return Quantity.total(Quantity.of(part.combine(factor, operator.mul)) for part in parts)


def _patched(evaluator: Evaluator, table: Table, span: Span, why: str) -> Quantity:
    if any(value is None for value in table.values):
        undefined = table.where(lambda value: value is None)
        evaluator.holes.found.append(Hole((undefined,), span, Code.UNDEFINED_VALUE, why, _GUARD))
        table = table.map(lambda value: ZERO if value is None else value)
    return Quantity.of(table)


def as_value(quantity: Quantity) -> Value:
    """A quantity as a value. Raises OverflowError if a number in it has outgrown the digit limit."""
    numbers = (value for table in quantity.tables for value in table.values)
    if quantity.constant.height_bits() > MOST_BITS or any(value.height_bits() > MOST_BITS for value in numbers):
        raise OverflowError
    number = number_in(quantity)
    return quantity if number is None else number
