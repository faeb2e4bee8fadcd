"""The one place that knows the order of the passes: parse, elaborate, check the assumptions, answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Code, Diagnostic, Problem, Source, Span
from cwplang.engine import assumptions
from cwplang.engine.conflicts import assumptions_behind
from cwplang.engine.credal import exact_ratios
from cwplang.engine.edges import met_only_with_equality
from cwplang.engine.groups import Engine
from cwplang.files import FileLoader
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs
from cwplang.model.model import Model
from cwplang.model.plan import Check, Rank, Step, Sweep
from cwplang.model.quantity import Quantity
from cwplang.model.rational import NumberTooLong
from cwplang.model.table import TooManyCells, TooManyDigits
from cwplang.queries.answer import answer
from cwplang.queries.result import Result
from cwplang.semantics.elaborate import Elaboration, Plan
from cwplang.semantics.inputs import Inputs, Loader
from cwplang.semantics.lowering.consistency import clash_of_facts, only_equality_left, ruled_out_by_facts
from cwplang.semantics.refusals import too_many_cells
from cwplang.syntax import tree
from cwplang.syntax.parser import parse


class Run(NamedTuple):
    results: tuple[Result, ...]
    diagnostics: tuple[Diagnostic, ...]


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.is_error for diagnostic in diagnostics)


class Session:
    """Holds no model, only the caches that make a second look at one quick."""

    def __init__(
        self,
        *,
        loader: Loader | None = None,
        overrides: Mapping[str, fmpq] | None = None,
        values: Mapping[str, fmpq | Sequence[fmpq]] | None = None,
        control: Control | None = None,
        is_interactive: bool = False,
    ) -> None:
        self._is_interactive = is_interactive
        self.control = control or Control()
        self.engine = Engine(self.control)
        self._met: tuple[object, set[object]] = None, set()
        """Some facts, and the requirements that are known to be met under them."""
        inputs = Inputs(
            loader or FileLoader(),
            self._settle,
            self._is_coherent,
            self.control.checkpoint,
            lambda: max(self.control.effort, 1),
            overrides or {},
            values or {},
        )
        self.empty = Elaboration.start(inputs)
        """A model with no statements, to extend."""

    def run(self, source: Source, queries: Sequence[Source] = ()) -> Run:
        """Answers a whole file. `queries`, if there are any, replace its own."""
        plan = self.compile(source, queries)
        if has_errors(plan.diagnostics):
            return Run((), plan.diagnostics)
        results, failures = self.answer(plan.steps)
        return Run(results, plan.diagnostics + failures)

    def compile(self, source: Source, queries: Sequence[Source] = ()) -> Plan:
        """Checks a whole file, and answers nothing."""
        return self.elaborate(source, queries)[1]

    def elaborate(self, source: Source, queries: Sequence[Source] = ()) -> tuple[Elaboration, Plan]:
        """The same, with the statements as they stand at its end, for asking more."""
        self.control.begin("reading the model")
        statements, diagnostics = parse(source, self.control.checkpoint)
        if not statements and not diagnostics:
            problem = Problem(Code.EMPTY_MODEL, None, f"{source.name} has no statements", "start with: states a, b, c")
            return self.empty, Plan((), (problem.diagnostic,), None)
        elaboration, plan = self.extend(self.empty, statements, diagnostics, skip_queries=bool(queries))
        plans = [plan]
        for query in queries:
            if not has_errors(plans[0].diagnostics):
                elaboration, plan = self.extend(elaboration, *parse(query))
                plans.append(plan)
        if not any(has_errors(each.diagnostics) for each in plans):
            plans.append(elaboration.conclude(is_whole=not queries and not self._is_interactive))
        steps = tuple(step for each in plans for step in each.steps)
        asked = [found for each in plans[:-1] for found in each.diagnostics]
        return elaboration, Plan(steps, _interleaved(plans[-1].diagnostics, asked), plan.model)

    def extend(
        self,
        elaboration: Elaboration,
        statements: Sequence[tree.Statement],
        syntax_errors: Sequence[Diagnostic] = (),
        *,
        skip_queries: bool = False,
    ) -> tuple[Elaboration, Plan]:
        """Checks further statements. The caller keeps the new elaboration only if the plan has no errors."""
        extended, plan = elaboration.extend(statements, skip_queries=skip_queries)
        diagnostics = list(plan.diagnostics)
        if plan.model and not syntax_errors and not has_errors(diagnostics):
            with self._reporting(diagnostics, plan.model, statements[-1].span if statements else None):
                self._check_facts(plan.model, plan.steps)
                diagnostics += self._equalities(plan.model, elaboration.context.agenda.order)
        return extended, plan._replace(diagnostics=_interleaved(syntax_errors, diagnostics))

    def answer(self, steps: Iterable[Step]) -> Run:
        """A query that can't be answered gets a diagnostic, and the others still run."""
        results: list[Result] = []
        diagnostics: list[Diagnostic] = []
        for step in steps:
            self.control.begin(step.keyword + (f" (line {step.span.line})" if step.span else ""))
            with self._reporting(diagnostics, step.model, step.span, step.where):
                results.append(answer(self.engine, self._with_checked_reruns(step)))
        return Run(tuple(results), tuple(diagnostics))

    def export(
        self, source: Source, queries: Sequence[Source], file_format: str, save: Callable[[str, str], None]
    ) -> tuple[Diagnostic, ...]:
        """Saves the programs behind each `check` and `rank`; for a file with neither, those of the whole model."""
        from cwplang.solvers.linear.programs import programs

        steps, found, model = self.compile(source, queries)
        diagnostics = list(found)
        if model and not has_errors(diagnostics):
            chosen = [step for step in steps if isinstance(step.request, Check | Rank)]
            if not chosen:
                whole, _ = self.extend(self.empty, *parse(source), skip_queries=True)
                steps, found, _ = whole.conclude()
                chosen = [step for step in steps if isinstance(step.request, Check | Rank) and not has_errors(found)]
                diagnostics += (each for each in found if each.is_error)
            self.control.begin("writing programs")
            with self._reporting(diagnostics, model, None):
                for name, text in programs(self.engine, chosen, file_format):
                    self.control.checkpoint()
                    save(name, text)
        return tuple(diagnostics)

    @contextmanager
    def _reporting(self, into: list[Diagnostic], model: Model, span: Span | None, where: str = "") -> Iterator[None]:
        try:
            yield
        except Problem as caught:
            problem = caught
        except Unverified as caught:
            problem = _unverified(caught, span)
        except (NumberTooLong, TooManyDigits):
            problem = Problem(Code.LIMIT, span, "this needs numbers past the limits on digits", "use shorter numbers")
        except TooManyCells as caught:
            links = [
                bound.origin.span for bound in model.beliefs.bounds if len(bound.variables & set(caught.scope)) > 1
            ]
            links += [
                o.span for e, o in model.beliefs.possibility.assumptions if len(e.variables & {*caught.scope}) > 1
            ]
            links = list(dict.fromkeys(links))
            problem = too_many_cells(caught, model.beliefs.variables, span or next(iter(links[-1:]), None), links)
        else:
            return
        found = problem.diagnostic
        into.append(replace(found, span=found.span or span, where=found.where or where))

    def _with_checked_reruns(self, step: Step) -> Step:
        """A `sweep` makes further models, whose assumptions need checking too."""
        if not isinstance(step.request, Sweep) or not (rerun := step.request.again):
            return step

        def again(numbers: Mapping[str, fmpq]) -> Step:
            self._check_facts((new := rerun(numbers)).model, [new])
            return new

        return step._replace(request=step.request._replace(again=again))

    def _check_facts(self, final: Model, steps: Sequence[Step]) -> None:
        checked: set[object] = set()
        for step in (*steps, Step(Check(), final, None)):
            model = step.model
            facts, *of_utility = (beliefs.facts for beliefs in model.all_beliefs)
            for each in *of_utility, facts:
                if each.bounds and (each.bounds, each.possibility) not in checked:
                    checked.add((each.bounds, each.possibility))
                    self._require_consistent(each)
            if model.requirements:
                self._require_defined(model)
            for condition in step.conditions if facts.bounds else ():
                if against := assumptions.facts_against(self.engine, facts, condition):
                    raise ruled_out_by_facts(condition, [bound.origin for bound in against], step.span)

    def _require_defined(self, model: Model) -> None:
        from cwplang.solvers.settings.requirements import require

        if self._met[0] != (key := (model.beliefs.facts.bounds, model.beliefs.possibility)):
            self._met = key, set()
        require(self.engine, model, self._met[1])

    def _equalities(self, model: Model, since: int) -> Iterator[Diagnostic]:
        """Warns of `<` and `>` that only equality meets, in the groups that a statement after number `since` has added to."""
        for beliefs in model.all_beliefs:
            for group in beliefs.groups.values() if any(bound.is_strict for bound in beliefs.bounds) else ():
                if group.bounds[-1].origin.order > since and (bounds := met_only_with_equality(self.engine, group)):
                    yield from only_equality_left(bounds, beliefs.possibility)

    def _require_consistent(self, facts: Beliefs) -> None:
        for clash in assumptions.clashing_facts(self.engine, facts):
            logical = assumptions_behind(facts.holding(()), clash, self.control)
            raise clash_of_facts({*logical, *(bound.origin for bound in clash)})

    def _is_coherent(self, beliefs: Beliefs) -> bool:
        try:
            return not any(map(self.engine.losing_layer, beliefs.groups.values()))
        except Unverified as caught:
            raise _unverified(caught, None) from None

    def _settle(self, beliefs: Beliefs, parts: Sequence[Quantity], whole: Quantity) -> list[tuple[fmpq, fmpq] | None]:
        self._require_consistent(beliefs.facts)
        try:
            return exact_ratios(self.engine, beliefs, parts, whole)
        except Unverified as caught:
            raise _unverified(caught, None) from None


def _unverified(error: Unverified, span: Span | None) -> Problem:
    advice = "no number is better than a wrong one; try fewer judgments, or less extreme numbers"
    return Problem(Code.UNVERIFIED, span, f"the answer could not be verified: {error}", advice)


def _interleaved(some: Sequence[Diagnostic], others: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Both lists in the order of the file. One from an included file stays where it is among the others."""
    waiting, merged = list(reversed(some)), []
    for other in others:
        while waiting and (a := waiting[-1].span) and (b := other.span) and a.source is b.source and a.start <= b.start:
            merged.append(waiting.pop())
        merged.append(other)
    return (*merged, *reversed(waiting))
