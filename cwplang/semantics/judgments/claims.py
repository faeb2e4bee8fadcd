"""A comparison of terms, as one or two bounds that have no confidence or origin yet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.bound import Comparison, Condition, Side, Term
from cwplang.model.possibility import Possibility
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.model.variable import Variable
from cwplang.semantics.expressions import comparisons, linear
from cwplang.semantics.expressions.coercion import Operand, number_in
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.expressions.irrational import WIDENING
from cwplang.semantics.values import About, Items, Linear, Payoff, Ratio, Word, kind
from cwplang.syntax import tree
from cwplang.syntax.mistakes import misspelt_keyword

_SIDES = {">": [Side.LOWER], ">=": [Side.LOWER], "=": list(Side), "<=": [Side.UPPER], "<": [Side.UPPER]}
_STRICT = ("<", ">")
_MIRRORED = str.maketrans("<>", "><")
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
    comparison: Comparison | None = None
    written: Span | None = None


class _Member:
    """One operand of a chain of comparisons."""

    def __init__(self, operand: Operand, is_rounded: bool, given: Condition) -> None:
        self.operand, self.is_rounded = operand, is_rounded
        self.value, self.span = operand
        self.is_term = linear.is_term(self.value)
        self.term = self.value.term.under(given) if isinstance(self.value, Linear) else None
        """The two bounds of one term share it, and with it the work on its extremes."""


def widened(number: fmpq, side: Side) -> fmpq:
    return number - side.sign * WIDENING * abs(number)


def compared(evaluator: Evaluator, node: tree.Expression, given: Condition) -> list[Claim]:
    while isinstance(node, tree.Group):
        node = node.inner
    members, signs, stated = _chain(evaluator, node, given)
    terms = [each.value for each in members if each.is_term]
    if not terms:
        raise _not_a_judgment(evaluator, node)
    allowance = WIDENING if any(each.is_rounded for each in members) else ZERO
    for at, each in enumerate(members):
        if isinstance(each.value, Linear) and each.value.is_probability:
            neighbours = [other.operand for other in members[max(at - 1, 0) : at + 2]]
            _require_probabilities(stated if len(terms) == 1 else neighbours, allowance)
    _require_in_order(members, signs, node.span)
    return [claim for pair in zip(members, signs, members[1:]) for claim in _pair(evaluator, *pair, given)]


def _chain(
    evaluator: Evaluator, node: tree.Expression, given: Condition
) -> tuple[list[_Member], tuple[str, ...], Sequence[Operand]]:
    """Any comparison as `a <= b <= c`: its members, the signs between them, and its operands as they were stated."""
    rounder = evaluator.rounder

    def member(each: tree.Expression) -> _Member:
        rounder.has_rounded = False
        return _Member(evaluator.defined(each, given.event), rounder.has_rounded, given)

    if isinstance(node, tree.Comparison):
        if problem := _missing_keyword(evaluator, node):
            raise problem
        members = list(map(member, node.operands))
        return members, node.operators, [each.operand for each in members]
    if isinstance(node, tree.Membership):
        middle, rounder.has_rounded = member(node.subject), False
        stated = low, high = evaluator.interval(node.interval)
    elif isinstance(node, tree.Tolerance):
        middle, centre = member(node.subject), member(node.centre).operand
        low, high = comparisons.around(evaluator, centre, node.radius)
        # `= 0.05 +/- 0.1` is a fair thing to say of a probability, so its ends need not be probabilities.
        stated = centre, evaluator.operand(node.radius)
    else:
        raise _not_a_judgment(evaluator, node)
    evaluator.holes.require_none()
    members = [_Member(low, rounder.has_rounded, given), middle, _Member(high, rounder.has_rounded, given)]
    return members, ("<=", "<="), stated


def _pair(evaluator: Evaluator, left: _Member, sign: str, right: _Member, given: Condition) -> list[Claim]:
    if sign == "!=" or not (left.is_term or right.is_term):
        raise _no_bound(sign, left.span.through(right.span))
    if not left.is_term:
        left, sign, right = right, sign.translate(_MIRRORED), left
    if right.is_term:
        return _between_terms(evaluator, left, sign, right, given)
    if (number := number_in(right.value)) is None:
        message = f"{right.operand.shown} is {kind(right.value)}, and a term is compared with a number or a term"
        advice = _INSTEAD.get(type(right.value), "put it inside P(...) or E(...)")
        raise Problem(Code.WRONG_KIND, right.span, message, advice)
    if isinstance(form := left.value, Ratio):
        _require_nonnegative(evaluator, form, given)
        above = _Member(Operand(form.above, left.span), left.is_rounded, given)
        below = Operand(linear.scaled(form.below, number), right.span)
        return _between_terms(evaluator, above, sign, _Member(below, left.is_rounded or right.is_rounded, given), given)
    assert isinstance(form, Linear) and left.term
    claims = []
    for side in _SIDES[sign]:
        term = _loosened(left.term, side, [form]) if left.is_rounded else left.term
        limit = widened(number, side) if right.is_rounded else number
        comparison = linear.comparison(form, side, number)
        claims.append(Claim(term, side, limit, True, sign in _STRICT, form.about, "", None, comparison, right.span))
    return claims


def _between_terms(evaluator: Evaluator, left: _Member, sign: str, right: _Member, given: Condition) -> list[Claim]:
    """Their difference, against 0."""
    form = linear.total(evaluator.context, [left.operand, right.operand], "-")
    assert left.term and right.term
    term, patterns = form.term.under(given), (left.term.pattern, right.term.pattern)
    rounded = [each.value for each in (left, right) if each.is_rounded and isinstance(each.value, Linear)]
    return [
        Claim(
            _loosened(term, side, rounded), side, ZERO, False, sign in _STRICT, form.about,
            sides=patterns, comparison=linear.comparison(form, side, ZERO),
        )
        for side in _SIDES[sign]
    ]  # fmt: skip


def _loosened(term: Term, side: Side, rounded: list[Linear]) -> Term:
    """With room for the rounding in those of its parts."""
    slack = [_magnitude(each.quantity).scaled(side.sign * WIDENING) for each in rounded]
    return term._replace(quantity=Quantity.total([term.quantity, *slack])) if slack else term


def _no_bound(sign: str, span: Span) -> Problem:
    if sign == "!=":
        return Problem(Code.NOT_LINEAR, span, "`!=` is not a bound", "say which way it differs, and by how much")
    return Problem(Code.NOT_A_JUDGMENT, span, "this compares no probability or expectation", "compare each with a term")


def _magnitude(quantity: Quantity) -> Quantity:
    return Quantity(abs(quantity.constant), tuple(table.map(abs) for table in quantity.tables))


def _require_probabilities(operands: Sequence[Operand], allowance: fmpq) -> None:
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
        first, last = number_in(members[0].value), number_in(members[2].value)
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
    if kind(value) == "an event" or (isinstance(value, Variable) and value.is_flag):
        advice = "judge its probability, as in P(...) >= 0.9, or start with `assume` if it is certain"
    elif isinstance(value, Payoff | Quantity) or (isinstance(value, Variable) and value.numbers):
        term = f"E({node.span.text if len(node.span.text) <= 40 else '...'})"
        advice = f"judge its expectation, as in {term} >= 10, or ask for it: bounds {term}"
    elif isinstance(value, Variable):
        advice = f"judge one of its values, as in P({value.describe(0)}) >= 0.3"
    else:
        advice = "name it with `let`; or, if it goes on from the line above, put the whole expression in ( )"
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
