"""`utility` and `weighting`: declaring how money and probability are felt."""

from copy import copy

from flint import fmpq

from cwplang.diagnostics import Code, Diagnostic, Note, Problem, Severity, Span, closest, listed
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO, write_decimal
from cwplang.model.utility import Curve, Formula, Judged, Points
from cwplang.model.weighting import FAMILIES, Weighting
from cwplang.semantics.consistency import clear_doubts
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.expressions.coercion import as_number, number_in, wrong_kind
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.judgments.claims import out_of_unit_range
from cwplang.semantics.names import Definition
from cwplang.syntax import tree

_LARGEST_PARAMETER = 100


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
    pairs = sorted(_pairs(Evaluator(context), node.points), key=lambda pair: pair[0])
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
    _install(context, Points([pair[0] for pair in pairs], [pair[1] for pair in pairs], node.span))


def judged(context: Context, node: tree.UtilityJudged, run: RunBlock) -> None:
    evaluator, span = Evaluator(context), node.span._replace(end=node.interval.span.end)
    ends = [as_number(end) for end in evaluator.interval(node.interval)]
    evaluator.holes.require_none()
    if ends[0] == ends[1]:
        raise Problem(
            Code.REVERSED_INTERVAL, node.interval.span, "this range has no width", "give the worst and best outcomes"
        )

    def read(within: Context, outcomes: list[fmpq]) -> tuple[Judged, list[fmpq]]:
        beliefs = Beliefs((Judged.rises(outcomes),), Possibility(), (), {}, context.stakes)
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


def weighting(context: Context, node: tree.Weighting) -> None:
    evaluator, name = Evaluator(context), node.family.text
    if name not in FAMILIES:
        meant = closest(name, FAMILIES)
        advice = f"did you mean {meant}?" if meant else f"the families are {listed(FAMILIES)}"
        raise Problem(Code.UNKNOWN_NAME, node.family.span, f"{name} is not a family of weighting", advice, fix=meant)
    family = FAMILIES[name]
    if node.points:
        context.weighting = _fitted(context, name, _pairs(evaluator, node.points), node.span)
        return
    if len(node.parameters) > len(family.parameters):
        message = f"{name} takes only {listed(family.parameters)}"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, "a decimal takes a point: 0.65")
    values = [evaluator.number(each) for each in node.parameters]
    for parameter, value, each in zip(family.parameters, values, node.parameters):
        least = family.least_gamma if parameter == "γ" else 0
        if value <= 0 or value * 100 < round(least * 100):
            message = f"with this {parameter}, {name} does not rise with the probability, so it has no inverse"
            raise Problem(
                Code.BAD_WEIGHTING,
                each.span,
                message,
                f"use a {parameter} {'of at least' if least else 'above'} {least:g}",
            )
        if not 1 <= value * _LARGEST_PARAMETER <= _LARGEST_PARAMETER**2:
            message = f"with this {parameter}, {name} is too nearly flat to invert"
            raise Problem(
                Code.BAD_WEIGHTING, each.span, message, f"use a {parameter} from 0.01 to 100; most are near 0.6"
            )
    context.weighting = Weighting(name, (*map(float, values), *[1.0] * (len(family.parameters) - len(values))))


def _fitted(context: Context, family: str, pairs: list[tuple[fmpq, fmpq, Span]], span: Span) -> Weighting:
    from cwplang.semantics.declarations.weighting import fit

    for probability, weight, place in pairs:
        for what, value in ("a probability", probability), ("a weight", weight):
            if not 0 <= value <= 1:
                raise out_of_unit_range(Code.PROBABILITY_RANGE, what, value, place)
    fitted, miss = fit(family, [pair[:2] for pair in pairs], span)
    parameters = listed(f"{name} = {value:.4g}" for name, value in zip(FAMILIES[family].parameters, fitted.parameters))
    message = f"the fit has {parameters}, and misses no point by more than {miss:.2g}"
    same = f"weighting {family}({', '.join(f'{value:.6g}' for value in fitted.parameters)})"
    context.report(
        Diagnostic(Code.WEIGHTING_FIT, span, message, f"to keep this fit, write {same}", severity=Severity.NOTE)
    )
    return fitted


def _pairs(evaluator: Evaluator, node: tree.Cases) -> list[tuple[fmpq, fmpq, Span]]:
    pairs = []
    for case in node.cases:
        if case.key is None:
            raise Problem(
                Code.MISPLACED, case.span, "a list of points has no `else`", "give each point as number: number"
            )
        pairs.append((evaluator.number(case.key), evaluator.number(case.value), case.span))
    return pairs


def _install(context: Context, utility: Curve | Judged) -> None:
    if used := context.utility_used:
        message = f"line {used.line} has already been read with {'another' if context.utility else 'no'} utility"
        advice = "move this `utility` above that line"
        raise Problem(Code.MISPLACED, utility.span, message, advice, [Note(used, "this depends on the utility")])
    context.utility = utility
