"""All that a report says: a file's answers, and the recommendation of its final, whole model, whatever it asks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cwplang.diagnostics import Diagnostic, Source
from cwplang.model.plan import Check, Rank, Recommend, Show, Step, editions
from cwplang.queries.check import CheckResult
from cwplang.queries.result import Result
from cwplang.semantics.elaborate import Elaboration
from cwplang.session import Session, has_errors
from cwplang.syntax.parser import parse


class Briefing(NamedTuple):
    results: Sequence[Result]
    """With a `check` for each contradiction that an answer rests on, since a reader can't ask for one."""
    diagnostics: Sequence[Diagnostic]
    recommendation: Result | Diagnostic | None = None
    """An error here does not spoil the other answers. It is None if the model has no decisions."""
    title: str | None = None
    ranking: Result | None = None
    """If the recommendation is an error: the `rank` of the whole model, which is among the results."""


def brief(session: Session, source: Source, queries: Sequence[Source] = ()) -> Briefing:
    """`queries`, if there are any, replace the file's own."""
    elaboration, (steps, diagnostics, model) = session.elaborate(source, queries)
    if not model or has_errors(diagnostics):
        return Briefing((), diagnostics)
    results, failures = session.answer(steps)
    if failures:
        return Briefing(results, diagnostics + failures)

    recommendation: Result | Diagnostic | None = None
    ranking: Result | Diagnostic | None = None
    if model.decisions:
        recommendation, steps, results = _concluded(session, elaboration, "recommend", steps, results)
    if isinstance(recommendation, Diagnostic):
        ranking, steps, results = _concluded(session, elaboration, "rank", steps, results)
    shown = list(_with_checks(session, steps, results))
    if model.has_recipe and not any(isinstance(step.request, Show) for step in steps):
        shown += session.answer([Step(Show(), model, None)]).results
    if isinstance(recommendation, Result):
        recommendation = _taken_from(shown, recommendation)
    return Briefing(
        shown, diagnostics, recommendation, model.captions.title, ranking if isinstance(ranking, Result) else None
    )


def _with_checks(session: Session, steps: Sequence[Step], results: Sequence[Result]) -> Iterator[Result]:
    """The results, with a `check` after the first to rest on each contradictory model that has none."""
    models = list(zip(editions(step.change for step in steps), (step.by for step in steps)))
    checked = {
        model for model, step in zip(models, steps) if isinstance(step.request, Check) and not step.request.utility
    }
    for model, step, result in zip(models, steps, results):
        yield result
        if model not in checked and any(not each.averaged and not each.rounding for each in result.contradictions):
            checked.add(model)
            checks = session.answer([Step(Check(), step.model, None, by=step.by)]).results
            # A sweep may meet a contradiction only at values that the model doesn't have.
            yield from (each for each in checks if isinstance(each, CheckResult) and each.conflicts)


def _concluded(
    session: Session, elaboration: Elaboration, query: str, steps: Sequence[Step], results: Sequence[Result]
) -> tuple[Result | Diagnostic, tuple[Step, ...], tuple[Result, ...]]:
    """The answer to a query below the last line, or the error that it would be; then the steps and results with it."""
    added, diagnostics, _ = session.extend(elaboration, *parse(Source("report", query)))[1]
    if error := next((each for each in diagnostics if each.is_error), None):
        return error, (*steps,), (*results,)
    closing = added[0]._replace(span=None)
    if (at := _already_asked(steps, closing)) is not None:
        return results[at], (*steps,), (*results,)
    answers, failures = session.answer([closing])
    if failures:
        return failures[0], (*steps,), (*results,)
    return answers[0], (*steps, closing), (*results, *answers)


def _already_asked(steps: Sequence[Step], closing: Step) -> int | None:
    """The position of the same query among the file's own, if it sees the same model and has no clauses."""
    if closing.change:
        return None
    for at, step in reversed(list(enumerate(steps))):
        request = step.request
        is_plain = isinstance(request, Recommend | Rank) and not request.given.text and not step.by
        is_plain = is_plain and step.keyword == closing.keyword
        if is_plain and step.model.beliefs.experts == closing.model.beliefs.experts:
            return at if step.model.captions == closing.model.captions else None
        if step.change:
            return None
    return None


def _taken_from(results: list[Result], recommendation: Result) -> Result:
    """Removes it from the results. If the model changed just before it, the next answer becomes the first to see that."""
    at = next(at for at, each in enumerate(results) if each is recommendation)
    del results[at]
    if at == len(results) or not recommendation.change:
        return recommendation
    results[at] = replace(results[at], _change=recommendation.change)
    return replace(recommendation, _change=None)
