"""What only the end of a file can tell: the queries that it gets if it has none, and what went unused."""

from collections import defaultdict
from functools import partial

from flint import fmpq

from cwplang.diagnostics import Code, Problem, closest, listed, plural
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.names import spelled
from cwplang.model.nodes import TRUE
from cwplang.model.rational import write_decimal
from cwplang.model.real import Real
from cwplang.semantics.context import Context
from cwplang.semantics.lowering import carnap, independence
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.questions import gridded
from cwplang.semantics.questions.comparing import comparing, warn_if_unjudged
from cwplang.semantics.questions.later import later_choices


def conclude(context: Context, *, is_whole: bool) -> None:
    if is_whole and context.agenda.unasked:
        message = "this changes no answer: it stands below the last query, and a query sees only what is above it"
        context.reporter.warn(
            Code.NO_EFFECT, context.agenda.unasked, message, "move the queries to the end, or ask again there"
        )
    for work in _check_overrides, _warn_of_uncounted_cases, _warn_of_idle_independence, _ask_by_default:
        context.attempt(partial(work, context), None)


def _ask_by_default(context: Context) -> None:
    if context.agenda.has_query:
        return
    gridded.ask(
        context, None, lambda within: within.agenda.steps.append(plan.Step(plan.Check(), snapshot(within), None))
    )
    model = context.agenda.steps[-1].model
    if model.updates:
        context.agenda.steps.append(plan.Step(plan.Posterior(), model, None))
    if model.decisions:
        gridded.ask(context, None, _rank)


def _rank(context: Context) -> None:
    model = snapshot(context)
    warn_if_unjudged(context, model, Condition(), model.decisions[0].origin.span)
    model = comparing(context, model, TRUE, model.decisions[0].origin.span, may_stay_judged=True)
    request = plan.Rank(later=later_choices(context, model, TRUE))
    context.agenda.steps.append(plan.Step(request, model, None, compares_decisions=True))


def _check_overrides(context: Context) -> None:
    for name in sorted(context.inputs.overrides.keys() - context.names.overridden):
        numbers = [
            each
            for each, definition in context.names.definitions.items()
            if isinstance(definition.value, Real) and not definition.round
        ]
        meant = closest(name, numbers)
        advice = f"did you mean {meant}?" if meant else f"give it a default in the model: let {spelled(name)} = ..."
        raise Problem(Code.BAD_OVERRIDE, None, f"{spelled(name)} can't be set: no top-level `let` declares it", advice)


def _warn_of_uncounted_cases(context: Context) -> None:
    counted = [False] * len(context.draft.cases)
    for block in context.draft.blocks:
        for index, reading in enumerate(carnap.readings(context, block)):
            counted[index] |= reading is not None and reading != carnap.OPEN
    lost = [case for case, is_counted in zip(context.draft.cases, counted) if not is_counted]
    totals: dict[object, fmpq] = defaultdict(fmpq)
    for case in lost:
        totals[case.origin.span] += case.times
    for span, case in {case.origin.span: case for case in reversed(lost)}.items():
        times = totals[span]
        cases = plural(float(times), "case") if times.height_bits() < 60 else f"{write_decimal(times)} cases"
        name = next(
            (spelled(context.names.variables[each].name) for event in case.events for each in sorted(event.variables)),
            "NAME",
        )
        advice = "a block counts a case that settles its variable and meets its condition"
        advice = advice if context.draft.blocks else f"add: carnap {name} lambda = 2 {{}}"
        message = f"no `carnap` block counts {cases} observed here"
        context.reporter.warn(Code.UNCOUNTED_CASES, case.origin, message, advice)


def _warn_of_idle_independence(context: Context) -> None:
    """`independent` only copies bounds, so it does nothing for a variable that has none of the right kind."""
    if not context.draft.independence:
        return
    beliefs = snapshot(context, for_query=False).beliefs
    mentioned = {variable for bound in beliefs.bounds if not bound.via for variable in bound.variables}
    mentioned.update(beliefs.possibility.parts)
    for statement in context.draft.independence:
        covered = {
            each for bound in independence.covered(statement, beliefs.bounds) for each in bound.term.quantity.variables
        }
        skipped = [spelled(each.name) for each in statement.variables if each.id in mentioned - covered]
        condition = "given one value of each variable after `given`" if statement.given else "without a condition"
        if not covered:
            message = "this changes nothing: no bound is about one of these variables alone"
            context.reporter.warn(Code.NO_EFFECT, statement.origin, message, f"judge each of them {condition}")
        elif skipped:
            message = f"this leaves out what is known of {listed(skipped)}: it takes only bounds on one variable alone"
            advice = f"judge {listed(skipped)} {condition}; to multiply out, declare them by `chance` instead"
            context.reporter.warn(Code.NO_EFFECT, statement.origin, message, advice)
