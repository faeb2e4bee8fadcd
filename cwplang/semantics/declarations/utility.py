"""`utility`: a formula, points, or a block of judgments."""

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem
from cwplang.graph import build
from cwplang.graph.formula import Formula
from cwplang.model import real
from cwplang.model.beliefs import Beliefs
from cwplang.model.nodes import Parameter, variables_in
from cwplang.model.possibility import Possibility
from cwplang.model.rational import write_decimal
from cwplang.model.utility import Curve, Judged, Points
from cwplang.semantics import trees
from cwplang.semantics.context import Context, Lowered, Place, RunBlock
from cwplang.semantics.draft import Draft
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_number, as_quantity, wrong_kind
from cwplang.semantics.lowering.snapshot import stated_bounds
from cwplang.semantics.names import Definition
from cwplang.semantics.values import Gap
from cwplang.syntax import tree


def formula(context: Context, node: tree.UtilityFormula) -> None:
    amount, name = Parameter(), node.parameter.text
    with context.inside(context.frame):
        context.names.scope.names[name] = Definition(amount, node.parameter.span, name)
        operand = as_quantity(context, Checker(context).operand(node.body))
    body = build.as_node(operand.value)
    undefined = build.any_of(each.event for each in operand.provisos if isinstance(each, Gap))
    if variables_in(body) or variables_in(undefined):
        raise wrong_kind(operand, "a number", f"a utility depends on {name} and on numbers, not on the state")
    _install(context, Formula(amount, body, undefined, node.span))


def points(context: Context, node: tree.UtilityPoints) -> None:
    reader = Checker(context)
    pairs = sorted(reader.points(node.points), key=lambda pair: pair[0])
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
    reader, span = Checker(context), node.span._replace(end=node.interval.span.end)
    interval = reader.interval(node.interval)
    reader.require(interval[0])
    ends = [real.rational(as_number(end)) for end in interval]
    if ends[0] == ends[1]:
        raise Problem(
            Code.REVERSED_INTERVAL, node.interval.span, "this range has no width", "give the worst and best outcomes"
        )

    def read(within: Context, outcomes: list[fmpq]) -> tuple[Judged, list[fmpq]]:
        """The block is a small model of its own, about the rises between the outcomes."""
        outer, named = (within.draft, within.lowered), list(ends)
        beliefs = Beliefs((Judged.rises(outcomes),), Possibility(), (), {}, outer[0].stakes, outer[0].settling)
        within.draft, within.lowered = Draft(utility=Judged(tuple(outcomes), beliefs, span)), Lowered()
        try:
            with within.inside(within.frame._replace(place=Place.UTILITY, outcomes=named)):
                run(within, node.block.statements)
                return Judged(tuple(outcomes), beliefs.holding(stated_bounds(within)), span), sorted(set(named))
        finally:
            within.draft, within.lowered = outer

    # The stretches lie between the outcomes that the block names, so a first reading only collects those.
    rehearsal = context.copy()
    rehearsal.reporter.error_count = -(10**9)
    _install(context, read(context, read(rehearsal, ends)[1])[0])


def _install(context: Context, utility: Curve | Judged) -> None:
    if used := context.draft.utility_used:
        message = f"line {used.line} has already been read with {'another' if context.draft.utility else 'no'} utility"
        advice = "move this `utility` above that line"
        raise Problem(Code.MISPLACED, utility.span, message, advice, [Note(used, "this depends on the utility")])
    if isinstance(earlier := context.draft.utility, Judged) and not context.draft.is_utility_asked:
        message = f"this takes the place of the utility judged on line {earlier.span.line}, which no query has seen"
        context.warn(Code.NO_EFFECT, utility.span, message, "put all the judgments in one block")
    context.draft.utility, context.draft.is_utility_asked = utility, False
    for each in context.draft.trees:
        if not trees.can_be_searched(context, each.payoff):
            trees.list_strategies(context, each.name)
