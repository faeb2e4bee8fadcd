"""Arithmetic on numbers and quantities, and the gaps where it is undefined."""

from collections.abc import Sequence

from cwplang.diagnostics import Code, Span
from cwplang.graph import build
from cwplang.graph.shapes import bent_variable, varying_with
from cwplang.model.nodes import FALSE, TRUE, UNKNOWNS, EventNode, Numeric, held_by
from cwplang.model.rational import ONE, read_decimal
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.coercion import as_payoff
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import Gap, Operand, Value, provisos_of
from cwplang.syntax import tree

_SIGNS = {"+": ONE, "-": -ONE}
_GUARD = "leave those states out, as in `if n > 0 then 1 / n else 0`, or rule them out with `assume`"
_DOMAINS = {
    "log": ("<=", "this takes the logarithm of a number not above 0"),
    "sqrt": ("<", "this takes the square root of a number below 0"),
    "inverse": ("=", "this divides by 0"),
}
"""For a function of one number: how a number that it can't take compares with 0."""


def operation(reader: Reader, node: tree.Arithmetic) -> Operand[Value]:
    return chain(reader.context, list(map(reader.operand, node.operands)), node.operators, node.span)


def signed(reader: Reader, node: tree.Prefix) -> Operand[Value]:
    if isinstance(node.operand, tree.Number):
        return Operand(read_decimal("-" * (node.times % 2) + node.operand.spelling), node.span)
    sign = Operand(-ONE if node.times % 2 else ONE, node.span)
    return chain(reader.context, [sign, reader.operand(node.operand)], "*", node.span)


def chain(context: Context, operands: Sequence[Operand[Value]], operators: Sequence[str], span: Span) -> Operand[Value]:
    """A run of operators of one precedence, from the left."""
    if operators[0] not in _SIGNS:
        left = operands[0]
        for sign, right in zip(operators, operands[1:]):
            left = _product(context, left, sign, right)
        return left._replace(span=span)
    if any(linear.is_term(operand.value) for operand in operands):
        return Operand(linear.total(context, operands, operators), span, provisos_of(operands))
    parts = [as_payoff(context, operand) for operand in operands]
    total = build.linear((_SIGNS[sign], part.value) for sign, part in zip(("+", *operators), parts))
    return Operand(total, span, provisos_of(parts))


def function(context: Context, name: str, operands: Sequence[Operand[Value]], span: Span) -> Operand[Numeric]:
    """One of `graph.functions`."""
    parts = [as_payoff(context, operand) for operand in operands]
    values, provisos = [part.value for part in parts], provisos_of(parts)
    undefined, message = _undefined(name, *values)
    if undefined is not FALSE:
        provisos += (Gap(undefined, span, Code.UNDEFINED_VALUE, message, _GUARD),)
    bent_variable(value := build.apply(name, *values), span)
    return Operand(value, span, provisos)


def _product(context: Context, left: Operand[Value], sign: str, right: Operand[Value]) -> Operand[Value]:
    span = left.span.through(right.span)
    if linear.is_term(left.value) or linear.is_term(right.value):
        return Operand(linear.product(context, left, sign, right), span, provisos_of((left, right)))
    if sign == "/":
        sign, right = "*", function(context, "inverse", [right], right.span)
    return function(context, sign, [left, right], span)


def _undefined(name: str, first: Numeric, *others: Numeric) -> tuple[EventNode, str]:
    """Where a function has no value, and why."""
    if name == "log" and varying_with(first):
        # For a continuous variable `<=` is `<`, which would let the logarithm come as near to 0 as it likes.
        return build.any_of((build.compare(first, "<"), build.compare(first, "="))), _DOMAINS[name][1]
    if name in _DOMAINS:
        return build.compare(first, _DOMAINS[name][0]), _DOMAINS[name][1]
    if name != "^":
        return FALSE, ""
    (exponent,) = others
    pole = build.all_of((build.compare(first, "="), build.compare(exponent, "<")))
    # Between its limits an unknown takes fractions too.
    is_fraction = (
        TRUE if held_by(exponent) & UNKNOWNS else build.compare(exponent, "!=", build.apply("floor", exponent))
    )
    root = build.all_of((build.compare(first, "<"), is_fraction))
    return build.any_of((pole, root)), "this raises 0 to a negative power, or a negative number to a fraction"
