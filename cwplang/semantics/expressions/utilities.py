"""Applying the declared utility to payoffs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem, Span, listed
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.model.table import ALWAYS, Event, Table
from cwplang.model.utility import Curve, Judged, Points
from cwplang.semantics.context import Context, Place
from cwplang.semantics.expressions.coercion import Operand, as_number, as_quantity, number_in
from cwplang.semantics.expressions.strategies import for_each_strategy
from cwplang.semantics.values import About, Linear, Part, Value
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator

_SAMPLES = 64


def call(evaluator: Evaluator, node: tree.Call) -> Value:
    """`U(...)`: a term if it is a judged utility that is being judged or asked about, and otherwise a quantity."""
    context, utility = evaluator.context, evaluator.context.utility
    operand = evaluator.operand(node.arguments[0])
    if isinstance(utility, Judged) and evaluator.is_about_utility:
        amount = as_number(operand)
        require_covered(utility, [amount], operand.span)
        context.outcomes.append(amount)
        parts = (Part(ONE, "U", evaluator.written(node.arguments[0])),)
        return Linear(utility.quantity(amount), Condition(), parts, about=About.UTILITY)
    if context.place is not Place.UTILITY and not evaluator.is_in_query:
        context.utility_used = context.utility_used or node.span
    if utility is None:
        return operand.value
    # Once, at the first use: `prefer` alone makes two.
    warn_if_revised(context, node.span if evaluator.is_in_query else context.utility_used or node.span)

    def apply(each: Sequence[Operand]) -> Value:
        (quantity,), curve = applied(context, [as_quantity(context, each[0])], [node.span], evaluator.given)
        evaluator.rounder.has_rounded |= curve.is_rounded
        return quantity if number_in(quantity) is None else quantity.constant

    return for_each_strategy([operand], apply)


def warn_if_revised(context: Context, span: Span) -> None:
    """For a use that leaves only numbers behind, from which no answer could tell what it rests on."""
    if isinstance(context.utility, Judged) and not context.inputs.is_coherent(context.utility.beliefs):
        message = "this rests on judgments about utility that contradict each other, and uses their compromise"
        context.warn(Code.REVISED_UTILITY, context.origin(span), message, "see `check utility` and `reconcile utility`")


def applied(
    context: Context, payoffs: Sequence[Quantity], spans: Sequence[Span], given: Event = ALWAYS
) -> tuple[list[Quantity], Curve]:
    """The payoffs' utilities, and the curve that gave them. There must be a utility."""
    tables = [payoff.joined() for payoff in payoffs]
    reached = [_possible_values(context, table, given) for table in tables]
    amounts = _distinct([amount for values in reached for amount in values])
    curve = context.utility
    assert curve
    if isinstance(curve, Judged | Points):
        for values, span in zip(reached, spans):
            require_covered(curve, values, span)
    if isinstance(curve, Judged):
        curve = settled(context, curve, amounts, spans[-1])
    else:
        for values, span in zip(reached, spans):
            _require_defined(curve, values, span)
        _require_rising(curve, amounts)
        if len(amounts) > 1 and not isinstance(curve, Points):
            # An expected utility is turned back into money somewhere in between.
            grid = (amounts[0] + (amounts[-1] - amounts[0]) * fmpq(step, _SAMPLES) for step in range(_SAMPLES + 1))
            was_rounded = curve.is_rounded
            _require_rising(curve, [amount for amount in grid if curve.at(amount) is not None], strictly=False)
            curve.is_rounded = was_rounded
    # What no possible state pays may lie outside the utility.
    return [Quantity.of(table.map(lambda amount: curve.at(amount) or ZERO)) for table in tables], curve


def for_comparing(context: Context, model: Model, span: Span, *, may_stay_judged: bool = False) -> Model:
    """The model with its decisions' utilities worked out."""
    if model.utility is None:
        return model
    payoffs, spans = [each.payoff for each in model.decisions], [each.origin.span for each in model.decisions]
    if isinstance(model.utility, Judged):
        for payoff, place in zip(payoffs, spans):
            require_covered(model.utility, _possible_values(context, payoff.joined(), ALWAYS), place)
        if may_stay_judged:
            return model
        spans = [span] * len(spans)
    utilities, curve = applied(context, payoffs, spans)
    decisions = tuple(each._replace(utility=utility) for each, utility in zip(model.decisions, utilities))
    return replace(model, decisions=decisions, utility=curve)


def settled(context: Context, judged: Judged, needed: Sequence[fmpq], span: Span) -> Points:
    """A judged utility as points, if it is unique at the amounts that are needed."""
    amounts = _distinct([*judged.outcomes, *needed])
    ranges = context.inputs.settle(judged.beliefs, [judged.quantity(amount) for amount in amounts], Quantity(ONE))
    curve = Points(
        amounts,
        [ends[0] if ends and ends[0] == ends[1] else None for ends in ranges],
        judged.span,
        judged=judged.beliefs,
    )
    if loose := [write_decimal(amount) for amount in needed if curve.at(amount) is None]:
        message = f"this needs one utility, and the judgments leave it open at {listed(loose)}"
        middles = [
            f"{write_decimal(x)}: {write_decimal((e[0] + e[1]) / 2, 3)}"
            for x, e in zip(amounts, ranges)
            if e and x in judged.outcomes
        ]
        advice = f"`rank` takes it as vague as it is; for one curve through the middle, write utility [{', '.join(middles[:12])}]"
        raise Problem(Code.UTILITY_NOT_UNIQUE, span, message, advice, [Note(judged.span, "judged here")])
    return curve


def require_covered(utility: Judged | Points, amounts: Sequence[fmpq], span: Span) -> None:
    ends = utility.outcomes if isinstance(utility, Judged) else utility.amounts
    for amount in amounts:
        if not ends[0] <= amount <= ends[-1]:
            low, high = write_decimal(ends[0]), write_decimal(ends[-1])
            message = f"{write_decimal(amount)} lies outside the utility, which runs from {low} to {high}"
            raise Problem(
                Code.OUTSIDE_UTILITY,
                span,
                message,
                "widen the utility to cover it",
                [Note(utility.span, "declared here")],
            )


def _require_defined(curve: Curve, amounts: Sequence[fmpq], span: Span) -> None:
    for amount in amounts:
        if curve.at(amount) is None:
            advice = "shift the formula so that it covers every payoff, as in log(x + 1000)"
            message = f"the utility is undefined at {write_decimal(amount)}"
            raise Problem(Code.OUTSIDE_UTILITY, span, message, advice, [Note(curve.span, "declared here")])


def _require_rising(curve: Curve, amounts: Sequence[fmpq], *, strictly: bool = True) -> None:
    for low, high in zip(amounts, amounts[1:]):
        rise = (curve.at(high) or ZERO) - (curve.at(low) or ZERO)
        if rise < 0 or (strictly and not rise):
            message = f"this utility does not rise from {write_decimal(low)} to {write_decimal(high)}"
            raise Problem(Code.FALLING_UTILITY, curve.span, message, "more money must be better over all the payoffs")


def _possible_values(context: Context, table: Table, given: Event) -> list[fmpq]:
    scope = tuple(sorted({*table.scope, *given.scope}))
    return table.values_in(given & context.possibility.within(scope))


def _distinct(amounts: list[fmpq]) -> list[fmpq]:
    amounts.sort()
    return [amount for at, amount in enumerate(amounts) if not at or amount != amounts[at - 1]]
