"""The conflicts in a model, and the one-line answer to each of its queries."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cwplang.diagnostics import Diagnostic, Source, Span
from cwplang.lsp.checking import Checked
from cwplang.lsp.nodes import shortened
from cwplang.model.model import Model
from cwplang.model.plan import Check, Step
from cwplang.queries.check import CheckResult, Conflict
from cwplang.queries.result import Result
from cwplang.render.answers import describe
from cwplang.render.answers.caveats import rests_on
from cwplang.render.prose import printable
from cwplang.session import Session

_LONGEST = 160
_MOST_ROUNDS = 20


class Hint(NamedTuple):
    span: Span
    """The query."""
    label: str
    details: str


class Solution:
    """Filled in from the solver's thread, so that what was found before the time ran out is kept."""

    def __init__(self) -> None:
        self.conflicts: Sequence[Conflict] | None = None
        self.obstacle = ""
        """What kept a search for conflicts from ending. The file did not ask for one, so it is no error."""
        self.failures: list[Diagnostic] = []
        self.excuse = ""
        """Why there are no more answers."""
        self._answers: dict[Span, list[str]] = {}

    def find(self, session: Session, checked: Checked, on_conflicts: Callable[[], object]) -> None:
        results, failures = session.answer(Step(Check(), Model(beliefs), None) for beliefs in checked.all_beliefs)
        self.obstacle = failures[0].message if failures else ""
        self.conflicts = [each for found in results if isinstance(found, CheckResult) for each in found.conflicts]
        on_conflicts()
        for step in checked.steps:
            results, failures = session.answer([step])
            self.failures += failures
            if step.span:
                self._answers.setdefault(step.span, []).append(one_line(results[0]) if results else "not answered")

    def hints(self, steps: Sequence[Step], source: Source) -> Iterator[Hint]:
        """A query in a loop shows its first round, and has the others in its details."""
        rounds: dict[Span, int] = {}
        for step in steps:
            if step.span and step.span.source is source:
                rounds[step.span] = rounds.get(step.span, 0) + 1
        for span, count in rounds.items():
            answers = self._answers.get(span, [])[:_MOST_ROUNDS] or [f"not answered: {self.excuse}"]
            label = shortened(answers[0], _LONGEST) + (f" (1 of {count:,})" if count > 1 else "")
            yield Hint(span, label, "\n".join(answers))


def one_line(result: Result) -> str:
    text = (f"{result.where}: " if result.where else "") + describe(result).headline
    return printable(f"{text} {rests_on(result.contradictions)}".rstrip())
