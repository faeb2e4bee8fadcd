"""`median(x)` and `quantile(x, p)`."""

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build
from cwplang.model.nodes import Amount
from cwplang.model.rational import write_decimal
from cwplang.model.variable import Role, Variable
from cwplang.semantics.expressions.coercion import named_by, wrong_kind
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import Operand, Quantile, Value, Word
from cwplang.syntax import tree


def call(reader: Reader, node: tree.Call) -> Operand[Value]:
    name, (subject, *rest) = node.function.text, node.arguments
    if len(rest) != (name == "quantile"):
        takes = "a variable and a probability" if name == "quantile" else "one variable"
        advice = "write it as in median(x) or quantile(x, 90%)"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, f"{name}(...) takes {takes}", advice)
    probability = checked_probability(reader.rational(rest[0]), rest[0].span) if rest else fmpq(1, 2)
    return Operand(of(reader, subject, probability)._replace(given=reader.condition(node.conditions)), node.span)


def of(reader: Reader, subject: tree.Expression, probability: fmpq) -> Quantile:
    operand = reader.operand(subject)
    value = named_by(reader.context, operand.value, operand).value if isinstance(operand.value, Word) else operand.value
    if isinstance(value, Amount):
        return Quantile(value.variable, value, probability)
    if isinstance(value, Variable) and value.numbers and value.role is Role.ORDINARY:
        return Quantile(value, build.numbers_of(value), probability)
    advice = f"use the probability that it is below a number, as in P({subject.span.text[:40]} <= 100)"
    raise wrong_kind(operand, "a continuous or numeric variable", advice)


def checked_probability(number: fmpq, span: Span) -> fmpq:
    if 0 < number < 1:
        return number
    fix = f"{span.text}%" if 1 < number < 100 and span.text.replace(".", "").isdigit() else None
    message = f"a quantile's probability lies strictly between 0 and 1, and this is {write_decimal(number)}"
    advice = f"did you mean {fix}?" if fix else "write it as in 90% or 0.9; the 0% and 100% points are the limits"
    raise Problem(Code.PROBABILITY_RANGE, span, message, advice, fix=fix)
