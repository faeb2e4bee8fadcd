"""A comparison of terms, as one or two claims."""

import re
from collections.abc import Iterable, Sequence

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model import real
from cwplang.model.bound import Side
from cwplang.model.nodes import TRUE, QuantityNode
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO, write_decimal
from cwplang.model.real import Real
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Claim
from cwplang.semantics.expressions import comparisons, linear, rows
from cwplang.semantics.expressions.coercion import number_in
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.judgments import quantiles
from cwplang.semantics.lowering import continuous
from cwplang.semantics.lowering.bounds import term_of
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.values import About, Given, Items, Linear, Operand, Payoff, Quantile, Ratio, Value, Word, kind
from cwplang.syntax import tree
from cwplang.syntax.mistakes import misspelt_keyword

SIDES = {">": [Side.LOWER], ">=": [Side.LOWER], "=": list(Side), "<=": [Side.UPPER], "<": [Side.UPPER]}
STRICT = ("<", ">")
_MIRRORED = str.maketrans("<>", "><")
_INSTEAD: dict[type, str] = {Items: "for an interval, write `in` before it", Word: "leave only a number in the cell"}

_Members = Sequence[Operand[Value]]


def compared(reader: Reader, node: tree.Expression, given: Given) -> list[Claim]:
    members, signs, stated = chain(reader, node := tree.unbracketed(node))
    members = list(map(linear.as_term, members))
    for each in members:
        reader.require(each, given.event)
    if any(isinstance(each.value, Quantile) for each in members):
        _require_in_order(members, signs, node.span)
        pairs = zip(members, (SIDES.get(sign, []) for sign in signs), members[1:])
        return [claim for pair in pairs for claim in quantiles.compared(*pair, given)]
    terms = sum(linear.is_term(each.value) for each in members)
    if not terms:
        raise _not_a_judgment(reader, node)
    for at, each in enumerate(members):
        if isinstance(each.value, Linear) and each.value.is_probability:
            _require_probabilities(stated if terms == 1 else members[max(at - 1, 0) : at + 2])
    _require_in_order(members, signs, node.span)
    claims = [claim for pair in zip(members, signs, members[1:]) for claim in _pair(reader.context, *pair, given)]
    if given.event is TRUE:
        return claims
    # Claims that share a form go on sharing it, and with it their term.
    forms = {id(claim.form): rows.conditioned(claim.form, given, node.span) for claim in claims}
    return [claim._replace(form=forms[id(claim.form)]) for claim in claims]


def between(context: Context, left: Operand[Value], sign: str, right: Operand[Value]) -> list[Claim]:
    """The claims that compare two terms: their difference, against 0."""
    form = linear.total(context, [left, right], "-")
    assert isinstance(left.value, Linear) and isinstance(right.value, Linear)
    sides = left.value.wording, right.value.wording
    return [Claim(form, side, ZERO, sign in STRICT, sides) for side in SIDES[sign]]


def chain(reader: Reader, node: tree.Expression) -> tuple[_Members, Sequence[str], _Members]:
    """Any comparison as `a <= b <= c`: its members, the signs between them, and its operands as they were stated."""
    if isinstance(node, tree.Comparison):
        if problem := _missing_keyword(reader, node):
            raise problem
        members = list(map(reader.operand, node.operands))
        return members, node.operators, members
    if isinstance(node, tree.Membership):
        middle = reader.operand(node.subject)
        stated = low, high = reader.interval(node.interval)
    elif isinstance(node, tree.Tolerance):
        # `= 0.05 +/- 0.1` is a fair thing to say of a probability, so its ends need not be probabilities.
        middle, stated = reader.operand(node.subject), (reader.operand(node.centre), reader.operand(node.radius))
        low, high = comparisons.around(reader, *stated)
    else:
        raise _not_a_judgment(reader, node)
    return [low, middle, high], ("<=", "<="), stated


def _pair(context: Context, left: Operand[Value], sign: str, right: Operand[Value], given: Given) -> list[Claim]:
    span = left.span.through(right.span)
    if not linear.is_term(left.value):
        left, sign, right = right, sign.translate(_MIRRORED), left
    if sign == "!=" or not isinstance(form := left.value, Linear | Ratio):
        raise no_bound(sign, span)
    if linear.is_term(right.value):
        return between(context, left, sign, right)
    if (number := number_in(right.value)) is None:
        message = f"{right.shown} is {kind(right.value)}, and a term is compared with a number or a term"
        advice = _INSTEAD.get(type(right.value), "put it inside P(...) or E(...)")
        raise Problem(Code.WRONG_KIND, right.span, message, advice)
    if isinstance(form, Ratio):
        _require_nonnegative(context, form, given)
        below = Operand(linear.scaled(form.below, number), right.span)
        return between(context, Operand(form.above, left.span), sign, below)
    return [Claim(form, side, number, sign in STRICT, written=right.span) for side in SIDES[sign]]


def no_bound(sign: str, span: Span) -> Problem:
    if sign == "!=":
        return Problem(Code.NOT_LINEAR, span, "`!=` is not a bound", "say which way it differs, and by how much")
    return Problem(Code.NOT_A_JUDGMENT, span, "this compares no probability or expectation", "compare each with a term")


def _require_probabilities(operands: Iterable[Operand[Value]]) -> None:
    for operand in operands:
        if (number := number_in(operand.value)) is not None and not 0 <= number <= 1:
            raise out_of_unit_range(Code.PROBABILITY_RANGE, "a probability", number, operand.span)


def out_of_unit_range(code: Code, what: str, number: Real, span: Span) -> Problem:
    message = f"{what} lies between 0 and 1, and this is {write_decimal(real.rational(number))}"
    if range_typed := re.fullmatch(r"([\d.]+%?) ?- ?([\d.]+%?)", span.text):
        low = range_typed[1] + ("%" if span.text.endswith("%") and "%" not in range_typed[1] else "")
        return Problem(code, span, message, f"`-` subtracts; for a range write `in [{low}, {range_typed[2]}]`")
    if 1 < number <= 100:
        fix = f"{span.text}%" if span.text.replace(".", "").isdigit() else None
        return Problem(
            code, span, message, f"did you mean {fix}?" if fix else "for a percentage, divide by 100", fix=fix
        )
    return Problem(code, span, message, "write it as in 0.3, 30% or 3/10")


def _require_in_order(members: _Members, signs: Sequence[str], span: Span) -> None:
    if len(members) == 3 and signs[0][0] == signs[1][0] != "=":
        first, last = number_in(members[0].value), number_in(members[2].value)
        if first is not None and last is not None and (first > last if "<" in signs[0] else first < last):
            raise Problem(Code.REVERSED_INTERVAL, span, "this interval is the wrong way round", "swap its two ends")


def _require_nonnegative(context: Context, ratio: Ratio, given: Given) -> None:
    context = able_to_tabulate(context, *continuous.expressions_in([form := ratio.below.under(given)]))
    below = term_of(continuous.finite(context, form))
    possibility = Possibility() if ratio.below.about is About.UTILITY else context.possibility
    extremes = possibility.extremes(below.quantity, below.given)
    if extremes and (extremes[0] < 0 or not extremes[1]):
        message = "this denominator can be negative" if extremes[0] < 0 else "this denominator is always 0"
        advice = "multiply out by hand, as in E(x) >= 2 * E(y), so that the direction is the one you mean"
        raise Problem(Code.NEGATIVE_DENOMINATOR, ratio.span, message, advice)


def _not_a_judgment(reader: Reader, node: tree.Expression) -> Problem:
    names = reader.context.names
    first = node.function if isinstance(node, tree.Call) else node
    if (
        isinstance(first, tree.Name)
        and not names.knows(first.text)
        and (problem := misspelt_keyword(first.text, first.span))
    ):
        return problem
    value = reader.operand(node).value
    if linear.is_term(value) or isinstance(value, Quantile):
        advice = f"compare it with a number, or ask about it: bounds {node.span.text}"
        return Problem(Code.NOT_A_JUDGMENT, node.span, "a term alone says nothing", advice)
    if kind(value) == "an event" or (isinstance(value, Variable) and value.is_flag):
        advice = "judge its probability, as in P(...) >= 0.9, or start with `assume` if it is certain"
    elif isinstance(value, Payoff | QuantityNode) or (isinstance(value, Variable) and value.numbers):
        term = f"E({node.span.text if len(node.span.text) <= 40 else '...'})"
        advice = f"judge its expectation, as in {term} >= 10, or ask for it: bounds {term}"
    elif isinstance(value, Variable):
        advice = f"judge one of its values, as in P({value.describe(0)}) >= 0.3"
    else:
        advice = "name it with `let`; or, if it goes on from the line above, put the whole expression in ( )"
    return Problem(Code.NOT_A_JUDGMENT, node.span, f"this is {kind(value)}, not a judgment", advice)


def _missing_keyword(reader: Reader, node: tree.Comparison) -> Problem | None:
    """`cost = 80`, which wants a `let`."""
    name, names = node.operands[0], reader.context.names
    if not isinstance(name, tree.Name) or node.operators != ("=",) or name.indices or names.knows(name.text):
        return None
    if linear.mentions_term(node) or names.broken & {name.text, tree.ANY_NAME}:
        return None
    names.broken.add(name.text)
    advice = f"start with `let` or `decision`: let {name.span.text} = ..."
    return Problem(
        Code.NOT_A_JUDGMENT, name.span, "a new name needs a keyword before it", advice, fix=f"let {name.span.text}"
    )
