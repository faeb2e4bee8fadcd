"""The compiler's verdict on a model."""

from typing import NamedTuple

from cwplang.control import Control
from cwplang.diagnostics import Diagnostic, Span
from cwplang.lsp.buffers import BufferLoader
from cwplang.model.beliefs import Beliefs
from cwplang.model.model import Model
from cwplang.model.plan import Step
from cwplang.semantics.elaborate import Elaboration
from cwplang.session import Session, has_errors
from cwplang.syntax.parser import Parsed


class Checked(NamedTuple):
    elaboration: Elaboration
    diagnostics: tuple[Diagnostic, ...]
    steps: tuple[Step, ...]
    """The queries that the file asks. There are none if it has errors: an answer that left a statement out would mislead."""
    model: Model | None
    """Of the statements without errors. A contradiction among those is real, whatever the others come to say."""

    @property
    def all_beliefs(self) -> tuple[Beliefs, ...]:
        return self.model.all_beliefs if self.model else ()

    def declared_at(self, name: str) -> list[Span]:
        """For a name that only running the model declares, as a table's names are."""
        names = self.elaboration.context.names
        owners = [name, *(outcome.variable.name for outcome in names.outcomes.get(name, ()))]
        return [span for owner in owners if owner in names.definitions and (span := names.definitions[owner].span)]


def new_session(loader: BufferLoader) -> Session:
    """With one thread: the other cores are for whatever else the analyst is doing."""
    return Session(loader=loader, control=Control(jobs=1))


def check(session: Session, parsed: Parsed) -> Checked:
    """The diagnostics are those of `cwp lint`, except that a file with nothing in it yet has none."""
    elaboration, plan = session.extend(session.empty, *parsed)
    diagnostics = plan.diagnostics
    if not has_errors(diagnostics):
        diagnostics += elaboration.conclude().diagnostics
    if not has_errors(diagnostics):
        return Checked(elaboration, diagnostics, plan.steps, plan.model)
    # Errors cut the check of the assumptions short, and nothing can be solved unless they hold together.
    _, rest = session.extend(elaboration, ())
    return Checked(elaboration, diagnostics, (), None if has_errors(rest.diagnostics) else rest.model)
