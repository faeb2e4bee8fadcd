"""Statements to a plan, all at once or a few at a time."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Diagnostic, Problem, closest, plural
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.rational import write_decimal
from cwplang.semantics import statements
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import utilities
from cwplang.semantics.inputs import Inputs
from cwplang.semantics.judgments import carnap, independence
from cwplang.semantics.names import Definition
from cwplang.semantics.questions import asking
from cwplang.semantics.snapshot import snapshot
from cwplang.semantics.values import Items
from cwplang.syntax import tree

_FRAMES = 12_000
"""Enough for brackets nested to their limit, with every operator at each level."""
_REPEATS_SHOWN = 3


class Plan(NamedTuple):
    steps: tuple[plan.Step, ...]
    diagnostics: tuple[Diagnostic, ...]
    model: Model | None
    """As it stands after the last statement, unless an error got in the way."""


class Elaboration:
    """The statements so far. Extending one gives another and leaves it as it was, so undoing is free."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @staticmethod
    def start(inputs: Inputs) -> "Elaboration":
        context = Context(inputs)
        for name, value in inputs.values.items():
            context.names.define(name, Definition(value if isinstance(value, fmpq) else Items(value), None))
        return Elaboration(context)

    def extend(self, more: Sequence[tree.Statement], *, skip_queries: bool = False) -> tuple["Elaboration", Plan]:
        """The plan holds only what the new statements ask, and only their diagnostics."""
        context = self.context.copy()
        context.steps, context.reports, context.error_count, context.skips_queries = [], [], 0, skip_queries
        models: list[Model] = []
        with _deep_recursion(), suppress(statements.Halt):
            for statement in more:
                context.history.append(statement)
                asked = len(context.steps)
                statements.run(context, [statement])
                context.steps[asked:] = [_with_rerun(context, step) for step in context.steps[asked:]]
            span = more[-1].span if more else None
            statements.guarded(context, span, lambda: models.append(snapshot(context, for_query=False)))
        return Elaboration(context), _plan(context, models)

    def conclude(self, *, with_default_queries: bool = True) -> Plan:
        """What only the end of a file can tell: the queries that it gets if it has none, and what went unused."""
        context = self.context.copy()
        has_errors, context.steps, context.reports = context.error_count > 0, [], []
        if not has_errors:
            with suppress(statements.Halt):
                statements.guarded(context, None, lambda: _check_overrides(context))
                statements.guarded(context, None, lambda: _warn_of_unused(context))
                if with_default_queries and not context.has_query:
                    statements.guarded(context, None, lambda: _ask_by_default(context))
        return _plan(context, [])


def _with_rerun(context: Context, step: plan.Step) -> plan.Step:
    """Gives a `sweep` the means to run the statements above it again, as if its numbers came from `--set`."""
    if not isinstance(step.request, plan.Sweep) or not step.span:
        return step
    inputs, history, names, target = (
        context.inputs,
        tuple(context.history),
        step.request.values,
        (step.span, step.where),
    )
    unaffected = 0
    if not inputs.values.keys() & names.keys():
        bases = {name.partition("[")[0] for name in names} | {tree.ANY_NAME}
        unaffected = next((at for at, each in enumerate(history) if bases.intersection(tree.declared_names(each))), 0)

    @cache
    def beginning() -> Elaboration:
        return Elaboration.start(inputs).extend(history[:unaffected], skip_queries=True)[0]

    def again(numbers: Mapping[str, fmpq]) -> plan.Step:
        values = {name: numbers.get(name, value) for name, value in inputs.values.items()}
        changed = replace(inputs, overrides={**inputs.overrides, **numbers}, values=values)
        fresh = beginning().context.copy() if unaffected else Elaboration.start(changed).context
        fresh.inputs, fresh.resweeping = changed, target
        found = Elaboration(fresh).extend(history[unaffected:], skip_queries=True)[1]
        for diagnostic in found.diagnostics:
            if diagnostic.is_error:
                raise Problem.about(diagnostic)
        if not found.steps:
            raise Problem(
                Code.MISPLACED, step.span, "with these numbers, the loop never reaches this query", "move it out"
            )
        return found.steps[0]

    return step._replace(request=step.request._replace(again=again))


def _plan(context: Context, models: list[Model]) -> Plan:
    """A loop makes the same mistake in every round; a few rounds are enough to show it."""
    seen: Counter[object] = Counter()
    diagnostics = []
    for _, diagnostic in sorted(context.reports, key=lambda report: report[0]):
        seen[diagnostic.span, diagnostic.code] += 1
        seen[diagnostic] += 1
        if seen[diagnostic.span, diagnostic.code] <= _REPEATS_SHOWN and seen[diagnostic] == 1:
            diagnostics.append(diagnostic)
    return Plan(tuple(context.steps), tuple(diagnostics), models[0] if models else None)


def _ask_by_default(context: Context) -> None:
    model = snapshot(context)
    context.steps.append(plan.Step(plan.Check(), model, None))
    if model.updates:
        context.steps.append(plan.Step(plan.Posterior(), model, None))
    if model.decisions:
        asking.warn_if_unjudged(context, model, Condition(), model.decisions[0].origin.span)
        model = utilities.for_comparing(context, model, model.decisions[0].origin.span, may_stay_judged=True)
        context.steps.append(plan.Step(plan.Rank(), model, None))


def _check_overrides(context: Context) -> None:
    for name in sorted(context.inputs.overrides.keys() - context.overridden):
        numbers = [each for each, definition in context.names.definitions.items() if isinstance(definition.value, fmpq)]
        meant = closest(name, numbers)
        advice = f"did you mean {meant}?" if meant else f"give it a default in the model: let {spelled(name)} = ..."
        raise Problem(Code.BAD_OVERRIDE, None, f"{spelled(name)} can't be set: no top-level `let` declares it", advice)


def _warn_of_unused(context: Context) -> None:
    counted = [False] * len(context.cases)
    for block in context.blocks:
        for index, reading in enumerate(carnap.readings(context, block)):
            counted[index] |= reading is not None and reading != carnap.OPEN
    lost = [case for case, is_counted in zip(context.cases, counted) if not is_counted]
    totals: dict[object, fmpq] = defaultdict(fmpq)
    for case in lost:
        totals[case.origin.span] += case.times
    for span, case in {case.origin.span: case for case in reversed(lost)}.items():
        times = totals[span]
        cases = plural(float(times), "case") if times.height_bits() < 60 else f"{write_decimal(times)} cases"
        name = next((spelled(context.variables[each].name) for event in case.events for each in event.scope), "NAME")
        advice = "a block counts a case that settles its variable and meets its condition"
        message = f"no `carnap` block counts {cases} observed here"
        context.warn(
            Code.UNCOUNTED_CASES,
            case.origin,
            message,
            advice if context.blocks else f"add: carnap {name} lambda = 2 {{}}",
        )

    bounds = snapshot(context, for_query=False).beliefs.bounds if context.independence else ()
    for statement in context.independence:
        if not any(independence.covered(statement, bounds)):
            condition = "given one value of each variable after `given`" if statement.given else "without a condition"
            message = "this changes nothing: no bound is about one of these variables alone"
            context.warn(Code.NO_EFFECT, statement.origin, message, f"judge each of them {condition}")


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
