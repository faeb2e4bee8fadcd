"""A comparison of terms, as one or two bounds that have no confidence or origin yet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.bound import Condition, Side, Term
from cwplang.model.possibility import Possibility
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.semantics.expressions import comparisons, linear
from cwplang.semantics.expressions.coercion import Operand, as_number, number_in
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.expressions.irrational import WIDENING
from cwplang.semantics.values import About, Items, Linear, Ratio, Word, kind
from cwplang.syntax import tree
from cwplang.syntax.mistakes import misspelt_keyword

_INSTEAD: dict[type, str] = {Items: "for an interval, write `in` before it", Word: "leave only a number in the cell"}


class Claim(NamedTuple):
    term: Term
    side: Side
    number: fmpq
    is_plain: bool = True
    is_strict: bool = False
    about: About = About.PROBABILITY
    before: str = ""
    sides: tuple[str, str] | None = None


class _Member(NamedTuple):
    """One operand of a chain of comparisons."""

    operand: Operand
    is_rounded: bool


def widened(number: fmpq, side: Side) -> fmpq:
    return number - side.sign * WIDENING * abs(number)


def compared(evaluator: Evaluator, node: tree.Expression, given: Condition) -> list[Claim]:
    while isinstance(node, tree.Group):
        node = node.inner

    def member(each: tree.Expression) -> _Member:
        evaluator.rounder.has_rounded = False
        return _Member(evaluator.defined(each, given.event), evaluator.rounder.has_rounded)

    if isinstance(node, tree.Comparison) and (problem := _missing_keyword(evaluator, node)):
        raise problem
    match node:
        case tree.Comparison(_, operands, signs):
            members = list(map(member, operands))
            checked = [each.operand for each in members]
        case tree.Membership(_, subject, interval):
            middle, evaluator.rounder.has_rounded = member(subject), False
            checked = list(evaluator.interval(interval))
        case tree.Tolerance(_, subject, centre, radius):
            middle, target = member(subject), member(centre).operand
            checked = list(comparisons.around(evaluator, target, radius))
        case _:
            raise _not_a_judgment(evaluator, node)
    if not isinstance(node, tree.Comparison):
        low, high = (_Member(end, evaluator.rounder.has_rounded) for end in checked)
        members, signs = [low, middle, high], ("<=", "<=")
        # `= 0.05 +/- 0.1` is a fair thing to say of a probability, so its ends need not be probabilities.
        checked = [target, evaluator.operand(node.radius)] if isinstance(node, tree.Tolerance) else checked
        evaluator.holes.require_none()

    terms = [each.operand.value for each in members if linear.is_term(each.operand.value)]
    if not terms:
        raise _not_a_judgment(evaluator, node)
    if len(terms) == 1 and isinstance(terms[0], Linear) and terms[0].is_probability:
        _require_probabilities(checked, WIDENING * any(each.is_rounded for each in members))
    _require_in_order(members, signs, node.span)
    made: dict[int, Term] = {}
    return [claim for pair in zip(members, signs, members[1:]) for claim in _pair(evaluator, *pair, given, made)]


def _pair(
    evaluator: Evaluator, left: _Member, sign: str, right: _Member, given: Condition, made: dict[int, Term]
) -> Iterator[Claim]:
    """`made` lets the two bounds of one term share it, and with it the work on its extremes."""
    span = left.operand.span.through(right.operand.span)
    if sign == "!=":
        raise Problem(Code.NOT_LINEAR, span, "`!=` is not a bound", "say which way it differs, and by how much")
    sides = [Side.LOWER, Side.UPPER] if sign == "=" else [Side.LOWER if ">" in sign else Side.UPPER]
    if not linear.is_term(left.operand.value):
        left, right = right, left
        sides = sides if sign == "=" else [Side.UPPER if sides[0] is Side.LOWER else Side.LOWER]
    form, is_plain, number = left.operand.value, not linear.is_term(right.operand.value), ZERO
    if not isinstance(form, Linear | Ratio):
        raise Problem(
            Code.NOT_A_JUDGMENT, span, "this compares no probability or expectation", "compare each with a term"
        )
    if is_plain and number_in(right.operand.value) is None:
        message = (
            f"{right.operand.shown} is {kind(right.operand.value)}, and a term is compared with a number or a term"
        )
        advice = _INSTEAD.get(type(right.operand.value), "put it inside P(...) or E(...)")
        raise Problem(Code.WRONG_KIND, right.operand.span, message, advice)

    if isinstance(form, Ratio) and is_plain:
        _require_nonnegative(evaluator, form, given)
        below = linear.scaled(form.below, as_number(right.operand))
        left = left._replace(operand=Operand(form.above, span))
        right, is_plain = _Member(Operand(below, span), left.is_rounded or right.is_rounded), False
    if is_plain:
        number = as_number(right.operand)
    else:
        form = linear.total(evaluator.context, [left.operand, right.operand], "-")
    assert isinstance(form, Linear)
    term = made.setdefault(id(form), form.term.under(given)) if is_plain else form.term.under(given)

    patterns = [] if is_plain else [each.term.pattern for (each, _), _ in (left, right) if isinstance(each, Linear)]
    for side in sides:
        limit = widened(number, side) if right.is_rounded else number
        rounded = [value for (value, _), is_rounded in (left, right) if is_rounded and isinstance(value, Linear)]
        slack = [_magnitude(each.quantity).scaled(side.sign * WIDENING) for each in rounded]
        own = term._replace(quantity=Quantity.total([term.quantity, *slack])) if slack else term
        yield Claim(
            own,
            side,
            limit,
            is_plain,
            sign in ("<", ">"),
            form.about,
            sides=None if is_plain else (patterns[0], patterns[1]),
        )


def _magnitude(quantity: Quantity) -> Quantity:
    return Quantity(abs(quantity.constant), tuple(table.map(abs) for table in quantity.tables))


def _require_probabilities(operands: list[Operand], allowance: fmpq) -> None:
    for value, span in operands:
        if (number := number_in(value)) is not None and not -allowance <= number <= ONE + allowance:
            raise out_of_unit_range(Code.PROBABILITY_RANGE, "a probability", number, span)


def out_of_unit_range(code: Code, what: str, number: fmpq, span: Span) -> Problem:
    message = f"{what} lies between 0 and 1, and this is {write_decimal(number)}"
    if range_typed := re.fullmatch(r"([\d.]+%?) ?- ?([\d.]+%?)", span.text):
        low = range_typed[1] + "%" * (span.text.endswith("%") and "%" not in range_typed[1])
        return Problem(code, span, message, f"`-` subtracts; for a range write `in [{low}, {range_typed[2]}]`")
    if 1 < number <= 100:
        fix = f"{span.text}%" if span.text.replace(".", "").isdigit() else None
        return Problem(
            code, span, message, f"did you mean {fix}?" if fix else "for a percentage, divide by 100", fix=fix
        )
    return Problem(code, span, message, "write it as in 0.3, 30% or 3/10")


def _require_in_order(members: list[_Member], signs: tuple[str, ...], span: Span) -> None:
    if len(members) == 3 and signs[0][0] == signs[1][0] != "=":
        first, last = number_in(members[0].operand.value), number_in(members[2].operand.value)
        if first is not None and last is not None and (first > last if "<" in signs[0] else first < last):
            raise Problem(Code.REVERSED_INTERVAL, span, "this interval is the wrong way round", "swap its two ends")


def _require_nonnegative(evaluator: Evaluator, ratio: Ratio, given: Condition) -> None:
    below = ratio.below.term.under(given)
    possibility = Possibility() if ratio.below.about is About.UTILITY else evaluator.context.possibility
    extremes = possibility.extremes(below.quantity, below.given)
    if extremes and (extremes[0] < 0 or not extremes[1]):
        message = "this denominator can be negative" if extremes[0] < 0 else "this denominator is always 0"
        advice = "multiply out by hand, as in E(x) >= 2 * E(y), so that the direction is the one you mean"
        raise Problem(Code.NEGATIVE_DENOMINATOR, ratio.span, message, advice)


def _not_a_judgment(evaluator: Evaluator, node: tree.Expression) -> Problem:
    names = evaluator.context.names
    first = node.function if isinstance(node, tree.Call) else node
    if (
        isinstance(first, tree.Name)
        and not names.knows(first.text)
        and (problem := misspelt_keyword(first.text, first.span))
    ):
        return problem
    value = evaluator.value(node)
    if linear.is_term(value):
        advice = f"compare it with a number, or ask about it: bounds {node.span.text}"
        return Problem(Code.NOT_A_JUDGMENT, node.span, "a term alone says nothing", advice)
    advice = "judge its probability, as in P(...) >= 0.9, or start with `assume` if it is certain"
    return Problem(Code.NOT_A_JUDGMENT, node.span, f"this is {kind(value)}, not a judgment", advice)


def _missing_keyword(evaluator: Evaluator, node: tree.Comparison) -> Problem | None:
    """`cost = 80`, which wants a `let`."""
    name, names = node.operands[0], evaluator.context.names
    if not isinstance(name, tree.Name) or node.operators != ("=",) or name.indices or names.knows(name.text):
        return None
    if tree.mentions_term(node) or names.broken & {name.text, tree.ANY_NAME}:
        return None
    names.broken.add(name.text)
    advice = f"start with `let` or `decision`: let {name.span.text} = ..."
    return Problem(
        Code.NOT_A_JUDGMENT, name.span, "a new name needs a keyword before it", advice, fix=f"let {name.span.text}"
    )
