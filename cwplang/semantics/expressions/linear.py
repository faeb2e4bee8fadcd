"""Arithmetic on terms, which must stay linear and keep to one condition."""

from collections.abc import Sequence

from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.graph import lower
from cwplang.model import real
from cwplang.model.nodes import UNKNOWNS, QuantityNode
from cwplang.model.rational import ONE
from cwplang.model.real import Real
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import rows
from cwplang.semantics.expressions.coercion import number_in
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.values import About, Linear, Operand, Payoff, Ratio, Value, kind
from cwplang.syntax import tree


def is_term(value: Value) -> bool:
    return isinstance(value, (Linear, Ratio))


def mentions_term(node: tree.Claim) -> bool:
    """Whether it holds P, E, W or a quantile. A loop, since a run of `else if` is as deep as it is long."""
    parts: list[object] = [node]
    for part in parts:
        if isinstance(part, tree.Call) and part.function.text in ("P", "E", "W", "median", "quantile"):
            return True
        if isinstance(part, tuple) and type(part) not in (Span, tree.Numbers):
            parts += part
    return False


def as_term(operand: Operand[Value]) -> Operand[Value]:
    """The operand, as a term if it is arithmetic on unknowns. A ratio is multiplied out, so its denominator may be 0."""
    value = operand.value.quantity if isinstance(operand.value, Payoff) else operand.value
    if isinstance(value, QuantityNode) and value.holds & UNKNOWNS:
        return Operand(rows.of_unknowns(value, operand.span), operand.span)
    return operand


def scaled(form: Linear, factor: Real) -> Linear:
    parts = tuple(part._replace(coefficient=real.require_short(part.coefficient * factor)) for part in form.parts)
    return form._replace(parts=parts, constant=form.constant * factor)


def total(context: Context, operands: Sequence[Operand[Value]], operators: Sequence[str]) -> Linear:
    """A run of `+` and `-` in which at least one operand is a term."""
    forms: list[Linear] = []
    constants, start = [], operands[0].span
    for at, (sign, value) in enumerate(zip(("+", *operators), list(map(_term_or_number, operands)))):
        if isinstance(value, Ratio):
            raise _not_linear(start.through(operands[max(at, 1)].span))
        if not isinstance(value, Linear):
            constants.append(-value if sign == "-" else value)
            continue
        if forms:
            _require_alike(context, forms[0], start.through(operands[at - 1].span), value, operands[at].span)
        forms.append(scaled(value, -ONE) if sign == "-" else value)
    constant = real.total([*constants, *(form.constant for form in forms)])
    return forms[0]._replace(parts=tuple(part for form in forms for part in form.parts), constant=constant)


def product(context: Context, left: Operand[Value], operator: str, right: Operand[Value]) -> Linear | Ratio:
    """`*`, `/` or `^`, where at least one operand is a term."""
    a, b = _term_or_number(left), _term_or_number(right)
    if operator == "/" and isinstance(a, Linear) and isinstance(b, Linear):
        _require_alike(context, a, left.span, b, right.span)
        return Ratio(a, b, right.span)
    if operator != "^" and isinstance(a, Linear | Ratio) and isinstance(b, Real):
        if operator == "/" and not b:
            raise Problem(Code.UNDEFINED_VALUE, right.span, "this divides by zero", "divide by another number")
        return _times(a, b if operator == "*" else ONE / b)
    if operator == "*" and isinstance(a, Real) and isinstance(b, Linear | Ratio):
        return _times(b, a)
    span = left.span.through(right.span)
    if operator == "*":
        advice = "use a condition: P(a and b) = P(a) * P(b) is P(a | b) = P(a), so judge both against numbers"
        advice += ", or see `independent`; probabilities multiply if their variables are declared by `chance`"
        raise Problem(Code.NOT_LINEAR, span, "a product of terms is not linear", advice)
    raise _not_linear(span)


def _term_or_number(operand: Operand[Value]) -> Linear | Ratio | Real:
    value = operand.value
    if isinstance(value, Linear) and value.about is About.WEIGHT:
        message = "decision weights don't add, so W stands alone against numbers"
        raise Problem(Code.NOT_LINEAR, operand.span, message, "write it alone, as in W(rain) in [0.3, 0.4]")
    if isinstance(value := as_term(operand).value, Linear | Ratio):
        return value
    if (number := number_in(value)) is None:
        message = f"{operand.shown} is {kind(value)}, and a term can be combined only with numbers and terms"
        raise Problem(Code.WRONG_KIND, operand.span, message, "put it inside P(...) or E(...)")
    return number


def _not_linear(span: Span) -> Problem:
    advice = "add terms, multiply them by numbers, or put one ratio of terms against a number"
    return Problem(Code.NOT_LINEAR, span, "this is not linear in its terms", advice)


def _times(term: Linear | Ratio, factor: Real) -> Linear | Ratio:
    return scaled(term, factor) if isinstance(term, Linear) else term._replace(above=scaled(term.above, factor))


def _require_alike(context: Context, a: Linear, left: Span, b: Linear, right: Span) -> None:
    if a.about is not b.about:
        message = "a utility and a probability can't be judged together"
        raise Problem(Code.NOT_LINEAR, right, message, "judge U inside the `utility` block, and P outside it")
    if a.given.event is b.given.event:
        return
    context = able_to_tabulate(context, a.given.event, b.given.event)
    one, other = (lower.event(context.grids.finite(form.given.event)) for form in (a, b))
    if one.key != other.key and (context.possibility.meets(one, ~other) or context.possibility.meets(~one, other)):
        conditions = [f"`{form.given.text}`" if form.given.text else "none" for form in (a, b)]
        message = f"terms with different conditions ({conditions[0]}; {conditions[1]}) are not linear together"
        advice = "bound each against a number, on a line of its own"
        raise Problem(Code.NOT_LINEAR, right, message, advice, [Note(left, "the other condition is here")])
