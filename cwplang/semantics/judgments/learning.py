"""`carnap` and `observe`. `lowering.carnap` applies the rule."""

from collections.abc import Callable, Sequence
from functools import cache

from cwplang.diagnostics import Code, Problem
from cwplang.graph import lower
from cwplang.model.bound import Bound, Side
from cwplang.model.names import spelled
from cwplang.model.nodes import CHANCES
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO
from cwplang.model.variable import Role
from cwplang.semantics.context import Context, Pending, Place, RunBlock
from cwplang.semantics.draft import CarnapBlock, Case
from cwplang.semantics.expressions import rows
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import only_variable
from cwplang.semantics.lowering import bounds
from cwplang.semantics.lowering.carnap import mentioning
from cwplang.semantics.lowering.consistency import assumed_here, to_blame
from cwplang.syntax import tree

_MOST_REPORTED = 20


def carnap(context: Context, node: tree.Carnap, run: RunBlock) -> None:
    reader, origin = Checker(context), context.origin(node.span._replace(end=node.strength.span.end))
    if node.variable:
        variable = reader.variable(node.variable)
    else:
        variable = only_variable(
            context, origin.span, "`carnap` learns about one variable", "name it: carnap oil lambda = 4"
        )
    stated, strength = reader.condition(node.conditions), reader.rational(node.strength)
    is_on_chances = variable.role is Role.CHANCE or stated.event.holds & CHANCES
    row = rows.row_under(context, variable, stated, origin.span)[0] if is_on_chances else None
    given = bounds.condition_of(stated)
    if strength < 0:
        message = "λ is how many cases the prior is worth, and can't be negative"
        raise Problem(Code.BAD_PRIOR, node.strength.span, message, "use 0 or more")
    if variable.id in given.event.essence.variables:
        message = f"a block can't learn about {spelled(variable.name)} given {spelled(variable.name)}"
        raise Problem(Code.BAD_PRIOR, node.conditions[0].span, message, "condition on other variables")

    judgments = context.draft.judgments
    start = len(judgments)
    with context.inside(context.frame._replace(place=Place.CARNAP, learned=row)):
        run(context, node.block.statements)
    own, judgments[start:] = judgments[start:], []
    prior = [bound for judgment in own for bound in bounds.lowered(context, judgment)]
    for bound in prior:
        if others := bound.variables - {(row or variable).id}:
            stranger = spelled(context.names.variables[min(others)].name)
            message = f"this block's prior is about {spelled(variable.name)} alone, and this mentions {stranger}"
            raise Problem(Code.BAD_PRIOR, bound.origin.span, message, "put the condition on the block, after `given`")
    if node.conditions and not row:
        context.lowered.pending.append(Pending(Bound(variable.chance(0).under(given), Side.LOWER, ZERO, ONE, origin)))
    context.draft.blocks.append(CarnapBlock(variable, given, strength, tuple(prior), origin, row))


def observe(context: Context, node: tree.Observe) -> None:
    reader, cases = Checker(context), []
    for tally in node.tallies:
        event = lower.event(reader.event(tally.event))
        times = reader.rational(tally.times) if tally.times else ONE
        if tally.times and times < 0:
            raise Problem(Code.OUT_OF_RANGE, tally.times.span, "a count can't be negative", "use 0 or more")
        cases.append(Case((event,), times, context.origin(tally.span)))
    for first, second, tally in zip(cases, cases[1:], node.tallies):
        if not tally.times and not first.events[0].variables & second.events[0].variables:
            span = tally.span.through(second.origin.span)
            advice = "for one case in which both happened, join them with `and`"
            context.warn(Code.COMMA_FOR_AND, span, "a comma here separates different cases", advice)
    record(context, cases)


def record(context: Context, cases: Sequence[Case]) -> None:
    """A case of several events must have at most one for each variable, so that only assumptions can rule it out."""
    possibility, reported = context.possibility, 0
    is_possible = cache(possibility.meets)
    is_bound = mentioning(possibility.parts, cases)
    for case in cases:
        context.inputs.checkpoint()
        if not case.times:
            continue
        if is_possible(*(case.events if len(case.events) == 1 else filter(is_bound, case.events))):
            context.draft.cases.append(case)
        elif (reported := reported + 1) <= _MOST_REPORTED:
            message, advice = "no possible state is like this case", "correct the case, or the assumptions"
            notes = assumed_here(to_blame(context, _impossible(case)))
            problem = Problem(Code.IMPOSSIBLE_CONDITION, case.origin.span, message, advice, notes)
            context.report(problem.diagnostic, case.origin)


def _impossible(case: Case) -> Callable[[Possibility], bool]:
    return lambda possibility: not possibility.meets(*case.events)
