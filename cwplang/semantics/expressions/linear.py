"""Arithmetic on terms, which must stay linear and keep to one condition."""

from collections.abc import Sequence

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.model.bound import Comparison, Condition, Side
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import Operand, number_in
from cwplang.semantics.values import About, Linear, Ratio, Value, kind


def is_term(value: Value) -> bool:
    return isinstance(value, (Linear, Ratio))


def scaled(form: Linear, factor: fmpq) -> Linear:
    parts = tuple(part._replace(coefficient=part.coefficient * factor) for part in form.parts)
    return form._replace(quantity=form.quantity.scaled(factor), parts=parts, constant=form.constant * factor)


def comparison(form: Linear, side: Side, number: fmpq) -> Comparison | None:
    """A bound on the form as one sum of probabilities against another, if it is that and no more."""
    if len(form.parts) < 2 or form.constant != number or not all(part.event for part in form.parts):
        return None
    sides = []
    for sign in side.sign, -side.sign:
        parts = [part._replace(coefficient=abs(part.coefficient)) for part in form.parts if part.coefficient * sign > 0]
        if not parts:
            return None
        quantity = Quantity.total(Quantity.of(part.event).scaled(part.coefficient) for part in parts if part.event)
        sides.append(Linear(quantity, Condition(), tuple(parts)).term)
    return Comparison(sides[0], sides[1])


def total(context: Context, operands: Sequence[Operand], operators: Sequence[str]) -> Linear:
    """A run of `+` and `-` in which at least one operand is a term."""
    forms: list[Linear] = []
    constant, start = ZERO, operands[0].span
    for at, (sign, value) in enumerate(zip(("+", *operators), list(map(_term_or_number, operands)))):
        if isinstance(value, Ratio):
            raise _not_linear(start.through(operands[max(at, 1)].span))
        if isinstance(value, fmpq):
            constant += -value if sign == "-" else value
            continue
        if forms:
            _require_alike(context, forms[0], start.through(operands[at - 1].span), value, operands[at].span)
        forms.append(scaled(value, -ONE) if sign == "-" else value)
    return forms[0]._replace(
        quantity=Quantity.total(form.quantity for form in forms).shifted(constant),
        parts=tuple(part for form in forms for part in form.parts),
        constant=sum((form.constant for form in forms), constant),
    )


def product(context: Context, left: Operand, operator: str, right: Operand) -> Linear | Ratio:
    """`*`, `/` or `^`, where at least one operand is a term."""
    a, b = _term_or_number(left), _term_or_number(right)
    if operator == "/" and isinstance(b, fmpq) and not b:
        raise Problem(Code.UNDEFINED_VALUE, right.span, "this divides by zero", "divide by another number")
    match a, operator, b:
        case Linear(), "/", Linear():
            _require_alike(context, a, left.span, b, right.span)
            return Ratio(a, b, right.span)
        case Linear() | Ratio(), "*" | "/", fmpq():
            return _times(a, b if operator == "*" else ONE / b)
        case fmpq(), "*", Linear() | Ratio():
            return _times(b, a)
    span = left.span.through(right.span)
    if operator == "*":
        advice = "use a condition: P(a and b) = P(a) * P(b) is P(a | b) = P(a), so judge both against numbers"
        raise Problem(Code.NOT_LINEAR, span, "a product of terms is not linear", advice + ", or see `independent`")
    raise _not_linear(span)


def _term_or_number(operand: Operand) -> Linear | Ratio | fmpq:
    value = operand.value
    if isinstance(value, Linear) and value.about is About.WEIGHT:
        message = "decision weights don't add, so W stands alone against numbers"
        raise Problem(Code.NOT_LINEAR, operand.span, message, "write it alone, as in W(rain) in [0.3, 0.4]")
    if isinstance(value, Linear | Ratio):
        return value
    if (number := number_in(value)) is None:
        message = f"{operand.shown} is {kind(value)}, and a term can be combined only with numbers and terms"
        raise Problem(Code.WRONG_KIND, operand.span, message, "put it inside P(...) or E(...)")
    return number


def _not_linear(span: Span) -> Problem:
    advice = "add terms, multiply them by numbers, or put one ratio of terms against a number"
    return Problem(Code.NOT_LINEAR, span, "this is not linear in its terms", advice)


def _times(term: Linear | Ratio, factor: fmpq) -> Linear | Ratio:
    return scaled(term, factor) if isinstance(term, Linear) else term._replace(above=scaled(term.above, factor))


def _require_alike(context: Context, a: Linear, left: Span, b: Linear, right: Span) -> None:
    if a.about is not b.about:
        message = "a utility and a probability can't be judged together"
        raise Problem(Code.NOT_LINEAR, right, message, "judge U inside the `utility` block, and P outside it")
    one, other = a.condition.event, b.condition.event
    if one.key != other.key and (context.possibility.meets(one, ~other) or context.possibility.meets(~one, other)):
        conditions = [f"`{form.condition.text}`" if form.condition.text else "none" for form in (a, b)]
        message = f"terms with different conditions ({conditions[0]}; {conditions[1]}) are not linear together"
        advice = "bound each against a number, on a line of its own"
        raise Problem(Code.NOT_LINEAR, right, message, advice, [Note(left, "the other condition is here")])
