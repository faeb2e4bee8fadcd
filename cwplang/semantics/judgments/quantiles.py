"""Judgments on quantiles, as claims on the probability of lying below a number."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.graph import build
from cwplang.model import real
from cwplang.model.bound import Side
from cwplang.model.continuous import Continuous
from cwplang.model.names import spelled
from cwplang.model.nodes import CHANCES
from cwplang.model.rational import write_decimal, write_exactly
from cwplang.model.wording import point_name
from cwplang.semantics.draft import Claim
from cwplang.semantics.expressions import quantiles
from cwplang.semantics.expressions.coercion import as_number
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import Given, Linear, Operand, Quantile, Value
from cwplang.syntax import tree

_SKIP = "in a loop over a table, its `if` can skip such rows"


def listed(reader: Reader, node: tree.Quantiles, given: Given) -> list[Claim]:
    """`quantiles x [10%: 8, 50%: 38]`"""
    claims: list[Claim] = []
    by_probability: dict[object, Span] = {}
    by_value: dict[object, tuple[Quantile, Span]] = {}
    for case in node.points.cases:
        _refuse_other_notations(reader, node, case)
    points = reader.points(node.points)
    for case, (probability, number, _) in zip(node.points.cases, points):
        assert case.key
        quantile = quantiles.of(reader, node.variable, quantiles.checked_probability(probability, case.key.span))
        if (first := by_probability.setdefault(real.key(probability), case.span)) is not case.span:
            message, notes = f"the {point_name(probability)} is given twice", [Note(first, "the first is here")]
            raise Problem(Code.WRONG_ARGUMENTS, case.span, message, "keep one", notes)
        other, place = by_value.setdefault(real.key(number), (quantile, case.value.span))
        if other is not quantile and isinstance(quantile.variable, Continuous):
            raise _equal(other, quantile, Operand(number, case.value.span), place)
        claims += _claims(quantile, list(Side), Operand(number, case.value.span), given)
    numbers = [number for _, number, _ in sorted(points, key=lambda point: point[0])]
    if len(numbers) > 1 and all(after < before for before, after in pairwise(numbers)):
        message = "these quantiles fall as their probabilities rise, so they contradict each other"
        advice = "a quantile counts from below: what reserves reports call P90, the low estimate, is the 10% point"
        reader.context.warn(Code.FALLING_QUANTILES, node.points.span, message, advice)
    return claims


def _refuse_other_notations(reader: Reader, node: tree.Quantiles, case: tree.Case) -> None:
    """`P10: 8`, and `10%: [5, 12]`."""
    key = case.key.span.text if case.key else ""
    if case.key and re.fullmatch(r"[PpQq]\d\d?", key) and not reader.context.names.knows(key):
        advice = f"write the probability of lying below, as in {int(key[1:])}%; "
        advice += "where P90 is the low estimate, as for reserves, it is the 10% point"
        raise Problem(Code.UNKNOWN_NAME, case.key.span, f"{key} is not a probability", advice)
    if key and isinstance(case.value, tree.Items):
        advice = f"for a range, write quantile({node.variable.span.text}, {key}) in {case.value.span.text}"
        raise Problem(Code.WRONG_KIND, case.value.span, "`quantiles` takes one number for each probability", advice)


def compared(left: Operand[Value], sides: Sequence[Side], right: Operand[Value], given: Given) -> list[Claim]:
    """A quantile against a number, in either order. `sides` are those of the left that the right limits."""
    if not isinstance(left.value, Quantile):
        left, sides, right = right, [side.opposite for side in sides], left
    if not isinstance(left.value, Quantile) or isinstance(right.value, Quantile | Linear) or not sides:
        span, advice = left.span.through(right.span), "write it as in median(x) in [30, 45] or quantile(x, 90%) <= 250"
        raise Problem(
            Code.NOT_LINEAR, span, "a quantile is judged alone, by `=`, `<=`, `>=` or `in` and numbers", advice
        )
    return _claims(left.value, sides, right, given)


def _claims(quantile: Quantile, sides: Sequence[Side], stated: Operand[Value], given: Given) -> list[Claim]:
    """That the quantile is at least a number says that at most its probability lies below that, and the reverse."""
    variable, number, given = quantile.variable, real.rational(as_number(stated)), quantile.given & given
    if given.event.holds & CHANCES:
        message = f"{spelled(variable.name)} can't be judged given a chance"
        raise Problem(Code.NOT_LINEAR, stated.span, message, "declare the condition by `variable`")
    if isinstance(variable, Continuous) and not variable.low < number < variable.high:
        which, limit = ("lower", variable.low) if number <= variable.low else ("upper", variable.high)
        where = "at" if number == limit else "below" if number < limit else "above"
        point = f"the {point_name(quantile.probability)} of {spelled(variable.name)}"
        message = f"{point}, {write_decimal(number, 12)}, lies {where} its {which} limit, {write_decimal(limit, 12)}"
        advice = "widen the limit: some probability lies beyond every quantile, and none beyond a limit"
        if variable.is_log and number <= 0:
            advice = "drop `log`, which needs a lower limit above 0, and widen the limit"
        raise Problem(Code.OUT_OF_RANGE, stated.span, message, f"{advice}; {_SKIP}")

    def below(sign: str) -> Linear:
        text = f"{spelled(variable.name)} {sign} {write_exactly(number)}"
        return Linear.probability(text, build.compare(quantile.quantity, sign, number), given)

    up_to = below("<=")
    forms = {Side.UPPER: up_to, Side.LOWER: up_to if isinstance(variable, Continuous) else below("<")}
    return [Claim(forms[side], side.opposite, quantile.probability) for side in reversed(sides)]


def _equal(first: Quantile, second: Quantile, stated: Operand[Value], place: Span) -> Problem:
    points = f"the {point_name(first.probability)} and the {point_name(second.probability)}"
    number = write_decimal(real.rational(as_number(stated)), 12)
    message = f"{points} of {spelled(first.variable.name)} are both {number}, and no single value has any probability"
    advice = f"move them apart; {_SKIP}"
    return Problem(Code.OUT_OF_RANGE, stated.span, message, advice, [Note(place, "the other is here")])
