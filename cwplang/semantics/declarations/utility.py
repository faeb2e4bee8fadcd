"""`utility`: a formula, points, or a block of judgments."""

from copy import copy

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO, write_decimal
from cwplang.model.utility import Curve, Formula, Judged, Points
from cwplang.semantics.consistency import clear_doubts
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.expressions.coercion import as_number, number_in, wrong_kind
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.names import Definition
from cwplang.syntax import tree


def formula(context: Context, node: tree.UtilityFormula) -> None:
    scope = Context(context.inputs, context.names.copy(), list(context.variables))

    def evaluate(amount: fmpq) -> tuple[fmpq | None, bool]:
        own = copy(scope)
        own.names = copy(scope.names)
        own.names.local = {**scope.names.local, node.parameter.text: Definition(amount, node.parameter.span)}
        evaluator = Evaluator(own)
        operand = evaluator.operand(node.body)
        if (utility := number_in(operand.value)) is None:
            raise wrong_kind(
                operand, "a number", f"a utility depends on {node.parameter.text} and on numbers, not on the state"
            )
        return None if evaluator.holes.open() else utility, evaluator.rounder.has_rounded

    curve = Formula(evaluate, node.span)
    curve.at(ZERO)  # Finds a misspelt name now, and not at the first query.
    _install(context, curve)


def points(context: Context, node: tree.UtilityPoints) -> None:
    evaluator = Evaluator(context)
    pairs = sorted(evaluator.points(node.points), key=lambda pair: pair[0])
    if len(pairs) < 2:
        raise Problem(
            Code.WRONG_ARGUMENTS, node.span, "a utility needs two points or more", "write utility [0: 0, 100: 1]"
        )
    for (low, before, _), (high, after, span) in zip(pairs, pairs[1:]):
        if low == high:
            raise Problem(Code.DECLARED_TWICE, span, f"{write_decimal(low)} has two utilities", "give each amount once")
        if after <= before:
            message = f"this utility does not rise from {write_decimal(low)} to {write_decimal(high)}"
            raise Problem(Code.FALLING_UTILITY, span, message, "give more money a higher utility")
    curve = Points([pair[0] for pair in pairs], [pair[1] for pair in pairs], node.span)
    curve.is_rounded = evaluator.rounder.has_rounded
    _install(context, curve)


def judged(context: Context, node: tree.UtilityJudged, run: RunBlock) -> None:
    evaluator, span = Evaluator(context), node.span._replace(end=node.interval.span.end)
    ends = [as_number(end) for end in evaluator.interval(node.interval)]
    evaluator.holes.require_none()
    if ends[0] == ends[1]:
        raise Problem(
            Code.REVERSED_INTERVAL, node.interval.span, "this range has no width", "give the worst and best outcomes"
        )

    def read(within: Context, outcomes: list[fmpq]) -> tuple[Judged, list[fmpq]]:
        beliefs = Beliefs((Judged.rises(outcomes),), Possibility(), (), {}, context.stakes, context.settling)
        bounds: list[Bound] = []
        named = list(ends)
        with within.inside(
            place=Place.UTILITY, utility=Judged(tuple(outcomes), beliefs, span), outcomes=named, bounds=bounds,
            assumptions=[], _possibility=beliefs.possibility, doubts=[], cleared=(0, 0),
        ):  # fmt: skip
            run(within, node.block.statements)
            clear_doubts(within)
        return Judged(tuple(outcomes), beliefs.holding(bounds), span), sorted(set(named))

    # The stretches lie between the outcomes that the block names, so a first reading only collects those.
    rehearsal = context.copy()
    rehearsal.error_count = -(10**9)
    _install(context, read(context, read(rehearsal, ends)[1])[0])


def _install(context: Context, utility: Curve | Judged) -> None:
    if used := context.utility_used:
        message = f"line {used.line} has already been read with {'another' if context.utility else 'no'} utility"
        advice = "move this `utility` above that line"
        raise Problem(Code.MISPLACED, utility.span, message, advice, [Note(used, "this depends on the utility")])
    if isinstance(earlier := context.utility, Judged) and not context.is_utility_asked:
        message = f"this takes the place of the utility judged on line {earlier.span.line}, which no query has seen"
        context.warn(Code.NO_EFFECT, context.origin(utility.span), message, "put all the judgments in one block")
    context.utility, context.is_utility_asked = utility, False
