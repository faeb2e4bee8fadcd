"""Checks the declared utility against the amounts that it is applied to, and applies it to the decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem, Span, listed
from cwplang.graph import build, formula, lower
from cwplang.graph.enclosure import enclosure
from cwplang.model.model import Model
from cwplang.model.nodes import TRUE, EventNode, Numeric, QuantityNode
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, from_float, write_decimal
from cwplang.model.real import Real, midpoint, rational
from cwplang.model.utility import Curve, Judged, Points
from cwplang.semantics.context import Context
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.strategies import strategies
from cwplang.semantics.values import Gap, Operand

_SAMPLES = 64
_FARTHEST = 1e15


def amounts_of(context: Context, amount: Numeric, span: Span, given: EventNode = TRUE) -> list[Real]:
    """What an amount can be in the possible states of an event, under any strategy."""
    if given is TRUE and not isinstance(amount, QuantityNode):
        return [amount]
    found = []
    for strategy in strategies(build.as_node(amount), span, context.inputs):
        within = able_to_tabulate(context, strategy.value, given)
        table, event = lower.table(within.grids.finite(strategy.value)), lower.event(within.grids.finite(given))
        found += table.values_in(event & within.possibility.within(tuple(sorted({*table.scope, *event.scope}))))
    return found


def curve_for(context: Context, utility: Curve | Judged, amounts: Iterable[Real]) -> Curve:
    """The utility as a curve. A judged one becomes points, which have no value where the judgments leave it open."""
    if isinstance(utility, Curve):
        return utility
    inside = [rational(each) for each in amounts if utility.outcomes[0] <= each <= utility.outcomes[-1]]
    points = [rational(each) for each in _distinct([*utility.outcomes, *inside])]
    values = [ends[0] if ends and ends[0] == ends[1] else None for ends in _ranges(context, utility, points)]
    return Points(points, values, utility.span, judged=utility)


def require_suitable(context: Context, curve: Curve, uses: Sequence[tuple[Sequence[Real], Span]], span: Span) -> None:
    """Raises Problem unless the curve has one value at each of the amounts, and rises over them all."""
    amounts = _distinct([amount for some, _ in uses for amount in some])
    for some, place in uses:
        if isinstance(curve, Points):
            require_covered(curve, some, place)
        else:
            _require_defined(curve, some, place)
    if isinstance(curve, Points) and curve.judged:
        _require_unique(context, curve, curve.judged, amounts, span)
    elif not isinstance(curve, Points) and len(amounts) > 1:
        _require_rising(curve, amounts)
        # An expected utility is turned back into money somewhere in between.
        _require_no_dip(curve, amounts[0], amounts[-1])


def over_settings(context: Context, utility: Curve | Judged, amount: Numeric, span: Span) -> Operand[Numeric]:
    """The utility of an amount, where either holds chances or unknowns. A judged utility must be unique."""
    curve = pinned(context, utility, utility.outcomes, span) if isinstance(utility, Judged) else utility
    value, undefined = formula.written_out(curve, amount)
    if isinstance(curve, Points):
        return Operand(value, span, outside(curve, amount, span))
    low, high = (from_float(min(max(end, -_FARTHEST), _FARTHEST)) for end in enclosure(amount))
    _require_no_dip(curve, low, high)
    advice = "shift the formula so that it covers every payoff, as in log(x + 1000)"
    return Operand(
        value, span, (Gap(undefined, span, Code.OUTSIDE_UTILITY, "the utility of this is undefined", advice),)
    )


def outside(utility: Judged | Points, amount: Numeric, span: Span) -> tuple[Gap, ...]:
    """Where an amount lies beyond the ends of a utility."""
    low, *_, high = utility.outcomes if isinstance(utility, Judged) else utility.amounts
    event = build.any_of((build.compare(amount, "<", low), build.compare(amount, ">", high)))
    message = f"this lies outside the utility, which runs from {write_decimal(low)} to {write_decimal(high)},"
    return (Gap(event, span, Code.OUTSIDE_UTILITY, message, "widen the utility to cover it"),)


def pinned(context: Context, utility: Curve | Judged, amounts: Sequence[Real], span: Span) -> Curve:
    """The utility as a curve that is known to suit some amounts."""
    if formula.has_unknowns(utility):
        message, notes = "this needs one utility, and its formula holds an unknown", [Note(utility.span, "here")]
        raise Problem(Code.UTILITY_NOT_UNIQUE, span, message, "give that a number with `let`", notes)
    curve = curve_for(context, utility, amounts)
    require_suitable(context, curve, [(amounts, span)], span)
    return curve


def for_comparing(context: Context, model: Model, span: Span) -> Model:
    """The model with its decisions' utilities worked out."""
    if model.utility is None:
        return model
    uses = [(amounts_of(context, each.formula, each.origin.span), each.origin.span) for each in model.decisions]
    curve = curve_for(context, model.utility, (amount for amounts, _ in uses for amount in amounts))
    require_suitable(context, curve, uses, span)
    rounding = lower.alike({})
    decisions = (
        each._replace(
            utility=lower.quantity(context.grids.finite(build.apply(curve, each.stated or each.formula)), rounding)
        )
        for each in model.decisions
    )
    return replace(model, decisions=tuple(decisions), utility=curve)


def warn_if_revised(context: Context, span: Span) -> None:
    """For a use that leaves only numbers behind, from which no answer could tell what it rests on."""
    utility = context.draft.utility
    if isinstance(utility, Judged) and not context.inputs.is_coherent(utility.beliefs):
        message = "this rests on judgments about utility that contradict each other, and uses them as reconciled"
        context.warn(Code.REVISED_UTILITY, span, message, "see `check utility` and `reconcile utility`")


def require_covered(utility: Judged | Points, amounts: Iterable[Real], span: Span) -> None:
    ends = utility.outcomes if isinstance(utility, Judged) else utility.amounts
    for amount in amounts:
        if not ends[0] <= amount <= ends[-1]:
            low, high = write_decimal(ends[0]), write_decimal(ends[-1])
            message = f"{_written(amount)} lies outside the utility, which runs from {low} to {high}"
            notes = [Note(utility.span, "declared here")]
            raise Problem(Code.OUTSIDE_UTILITY, span, message, "widen the utility to cover it", notes)


def _ranges(context: Context, judged: Judged, amounts: Sequence[fmpq]) -> list[tuple[fmpq, fmpq] | None]:
    return context.inputs.settle(judged.beliefs, [judged.quantity(amount) for amount in amounts], Quantity(ONE))


def _require_unique(context: Context, curve: Curve, judged: Judged, amounts: Sequence[Real], span: Span) -> None:
    if loose := [_written(amount) for amount in amounts if curve.of(amount) is None]:
        message = f"this needs one utility, and the judgments leave it open at {listed(loose)}"
        ranges = zip(judged.outcomes, _ranges(context, judged, judged.outcomes))
        middles = [f"{write_decimal(x)}: {write_decimal((ends[0] + ends[1]) / 2, 3)}" for x, ends in ranges if ends]
        advice = f"`rank` takes it as vague as it is; for one curve through the middle, write utility [{', '.join(middles[:12])}]"
        if not context.inputs.is_coherent(judged.beliefs):
            message += ", since they don't quite fit together"
            advice = f"paste the lines that `reconcile utility` prints. Or: {advice}"
        raise Problem(Code.UTILITY_NOT_UNIQUE, span, message, advice, [Note(judged.span, "judged here")])


def _require_defined(curve: Curve, amounts: Sequence[Real], span: Span) -> None:
    for amount in amounts:
        if curve.of(amount) is None:
            advice = "shift the formula so that it covers every payoff, as in log(x + 1000)"
            message = f"the utility is undefined at {_written(amount)}"
            raise Problem(Code.OUTSIDE_UTILITY, span, message, advice, [Note(curve.span, "declared here")])


def _require_rising(curve: Curve, amounts: Sequence[Real], *, strictly: bool = True) -> None:
    utilities = [midpoint(curve.of(amount) or ZERO) for amount in amounts]
    for low, high, before, after in zip(amounts, amounts[1:], utilities, utilities[1:]):
        if after < before or (strictly and after == before):
            message = f"this utility does not rise from {_written(low)} to {_written(high)}"
            raise Problem(Code.FALLING_UTILITY, curve.span, message, "more money must be better over all the payoffs")


def _require_no_dip(curve: Curve, low: Real, high: Real) -> None:
    grid = (low + (high - low) * fmpq(step, _SAMPLES) for step in range(_SAMPLES + 1))
    _require_rising(curve, [amount for amount in grid if curve.of(amount) is not None], strictly=False)


def _distinct(amounts: list[Real]) -> list[Real]:
    amounts.sort(key=midpoint)
    return [amount for at, amount in enumerate(amounts) if not at or amount != amounts[at - 1]]


def _written(amount: Real) -> str:
    return write_decimal(rational(amount))
