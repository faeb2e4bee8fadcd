"""Statements to a plan, all at once or a few at a time."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Diagnostic, Problem
from cwplang.model import plan
from cwplang.model.model import Model
from cwplang.semantics import conclusion, statements
from cwplang.semantics.context import Context, Halt
from cwplang.semantics.inputs import Inputs
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Definition
from cwplang.semantics.values import Items
from cwplang.syntax import tree

_FRAMES = 12_000
"""Enough for brackets nested to their limit, with every operator at each level."""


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
        context.agenda.skips_queries = skip_queries
        models: list[Model] = []
        with _deep_recursion(), suppress(Halt):
            for statement in more:
                context.agenda.history.append(statement)
                asked = len(context.agenda.steps)
                _run(context, statement)
                later: Counter[object] = Counter()
                for at in reversed(range(asked, len(context.agenda.steps))):
                    step = context.agenda.steps[at]
                    context.agenda.steps[at] = _with_rerun(context, step, later[step.span, step.where])
                    later[step.span, step.where] += 1
            _refuse_hidden_values(context)
            span = more[-1].span if more else None
            context.attempt(lambda: models.append(snapshot(context, for_query=False)), span)
        return Elaboration(context), _plan(context, models)

    def conclude(self, *, is_whole: bool = True) -> Plan:
        """At the end of a file: its default queries, and the last warnings. Unless it `is_whole`, more may be asked."""
        context = self.context.copy()
        if not self.context.reporter.error_count:
            with suppress(Halt):
                conclusion.conclude(context, is_whole=is_whole)
        return _plan(context, [])


def _run(context: Context, statement: tree.Statement) -> None:
    """Runs a top-level statement. A name in it must mean something, even where no round or branch reaches it."""
    undeclared, names, errors = context.symbols.add(statement), context.names, context.reporter.error_count
    statements.run(context, [statement])
    is_clean = context.reporter.error_count == errors and not names.broken and not context.agenda.skips_queries
    for name in undeclared if is_clean else ():
        if not names.knows_with_any_index(name.text) and isinstance(
            problem := names.unknown(name.text, name.span), Problem
        ):
            context.report(problem.diagnostic)
            return


def _refuse_hidden_values(context: Context) -> None:
    """A value from outside changes nothing if the only `let` of its name is in a block, and nothing else uses it."""
    for name, span in context.names.hidden_values.items():
        if name.partition("[")[0] not in context.symbols.free and name not in context.names.overridden:
            message = f"the value for {name} would change nothing: this `let` is in a block, and only a top-level one can be set"
            context.report(Diagnostic(Code.BAD_OVERRIDE, span, message, "move the `let` above the block, or delete it"))
    context.names.hidden_values = {}


def _with_rerun(context: Context, step: plan.Step, later: int) -> plan.Step:
    """Gives a `sweep` the means to run the statements above it again, as if its numbers came from `--set`.

    A file that is included twice asks its queries twice. The last statement asks this one `later` more times.
    """
    if not isinstance(step.request, plan.Sweep) or not (span := step.span):
        return step
    inputs, history, names = context.inputs, tuple(context.agenda.history), step.request.values
    unaffected = 0
    if not inputs.values.keys() & names.keys():
        bases = {name.partition("[")[0] for name in names} | {tree.ANY_NAME}
        unaffected = next((at for at, each in enumerate(history) if bases.intersection(tree.declared_names(each))), 0)

    @cache
    def beginning() -> Elaboration:
        return Elaboration.start(inputs).extend(history[:unaffected], skip_queries=True)[0]

    def again(numbers: Mapping[str, fmpq]) -> plan.Step:
        values = {name: numbers.get(name, value) for name, value in inputs.values.items()}
        changed = inputs._replace(overrides={**inputs.overrides, **numbers}, values=values)
        fresh = beginning().context.copy() if unaffected else Elaboration.start(changed).context
        fresh.inputs, fresh.agenda.resweeping = changed, (span, step.where)
        found = Elaboration(fresh).extend(history[unaffected:], skip_queries=True)[1]
        for diagnostic in found.diagnostics:
            if diagnostic.is_error:
                raise Problem.about(diagnostic)
        if len(found.steps) <= later:
            raise Problem(
                Code.MISPLACED, step.span, "with these numbers, the loop never reaches this query", "move it out"
            )
        return found.steps[-1 - later]

    return step._replace(request=step.request._replace(again=again))


def _plan(context: Context, models: list[Model]) -> Plan:
    return Plan(tuple(context.agenda.steps), context.reporter.diagnostics(), models[0] if models else None)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
