"""Arithmetic on terms, which must stay linear and keep to one condition."""

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem
from cwplang.model.rational import ONE
from cwplang.semantics.coercion import Operand, number_in
from cwplang.semantics.context import Context
from cwplang.semantics.values import About, Linear, Ratio, Value, kind


def is_term(value: Value) -> bool:
    return isinstance(value, Linear | Ratio)


def scaled(form: Linear, factor: fmpq) -> Linear:
    parts = tuple((coefficient * factor, function, argument) for coefficient, function, argument in form.parts)
    return form._replace(quantity=form.quantity.scaled(factor), parts=parts, constant=form.constant * factor)


def combine(context: Context, left: Operand, operator: str, right: Operand) -> Linear | Ratio:
    """`left operator right`, where at least one is a term."""
    for operand in left, right:
        if not is_term(operand.value) and number_in(operand.value) is None:
            message = (
                f"{operand.shown} is {kind(operand.value)}, and a term can be combined only with numbers and terms"
            )
            raise Problem(Code.WRONG_KIND, operand.span, message, "put it inside P(...) or E(...)")
        if isinstance(operand.value, Linear) and operand.value.about is About.WEIGHT:
            advice = "write it alone, as in W(rain) in [0.3, 0.4]"
            raise Problem(
                Code.NOT_LINEAR, operand.span, "decision weights don't add, so W stands alone against numbers", advice
            )
    a, b = (operand.value if is_term(operand.value) else number_in(operand.value) for operand in (left, right))
    if operator == "/" and isinstance(b, fmpq) and not b:
        raise Problem(Code.UNDEFINED_VALUE, right.span, "this divides by zero", "divide by another number")
    match a, operator, b:
        case Linear(), "+" | "-", Linear():
            _require_alike(context, a, left, b, right)
            b = scaled(b, -ONE) if operator == "-" else b
            return a._replace(
                quantity=a.quantity + b.quantity, parts=a.parts + b.parts, constant=a.constant + b.constant
            )
        case Linear(), "+" | "-", fmpq():
            return _shifted(a, b if operator == "+" else -b)
        case fmpq(), "+" | "-", Linear():
            return _shifted(scaled(b, -ONE) if operator == "-" else b, a)
        case Linear(), "/", Linear():
            _require_alike(context, a, left, b, right)
            return Ratio(a, b, right.span)
        case Linear() | Ratio(), "*" | "/", fmpq():
            return _times(a, b if operator == "*" else ONE / b)
        case fmpq(), "*", Linear() | Ratio():
            return _times(b, a)
    span = left.span.through(right.span)
    if operator == "*":
        advice = "use a condition: P(a and b) = P(a) * P(b) is P(a | b) = P(a), so judge both against numbers"
        raise Problem(Code.NOT_LINEAR, span, "a product of terms is not linear", advice + ", or see `independent`")
    advice = "add terms, multiply them by numbers, or put one ratio of terms against a number"
    raise Problem(Code.NOT_LINEAR, span, "this is not linear in its terms", advice)


def _shifted(form: Linear, amount: fmpq) -> Linear:
    return form._replace(quantity=form.quantity.shifted(amount), constant=form.constant + amount)


def _times(term: Linear | Ratio, factor: fmpq) -> Linear | Ratio:
    return scaled(term, factor) if isinstance(term, Linear) else term._replace(above=scaled(term.above, factor))


def _require_alike(context: Context, a: Linear, left: Operand, b: Linear, right: Operand) -> None:
    if a.about is not b.about:
        message = "a utility and a probability can't be judged together"
        raise Problem(Code.NOT_LINEAR, right.span, message, "judge U inside the `utility` block, and P outside it")
    one, other = a.condition.event, b.condition.event
    if one.key != other.key and (context.possibility.meets(one, ~other) or context.possibility.meets(~one, other)):
        conditions = [f"`{form.condition.text}`" if form.condition.text else "none" for form in (a, b)]
        message = f"terms with different conditions ({conditions[0]}; {conditions[1]}) are not linear together"
        advice = "bound each against a number, on a line of its own"
        raise Problem(Code.NOT_LINEAR, right.span, message, advice, [Note(left.span, "the other condition is here")])
