"""How diagnostics reach Python."""

from collections.abc import Iterable
from typing import Any

from cwplang.api.answers import Answer
from cwplang.diagnostics import Diagnostic
from cwplang.render.document import document
from cwplang.render.terminal import printed


class ModelError(Exception):
    """Anything wrong with a model or with its data. Judgments that contradict each other are an answer, not an error."""

    def __init__(self, diagnostics: Iterable[Diagnostic], answers: Iterable[Answer] = ()) -> None:
        self.diagnostics = tuple(diagnostics)
        """The errors, and any warnings, in the order of the text."""
        self.answers = tuple(answers)
        """If it was a query that failed, those of the others."""
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return printed(diagnostics=self.diagnostics)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves the answers behind, which hold their models, so that the error can come back from a worker."""
        return ModelError, (self.diagnostics,)

    def to_dict(self) -> dict[str, Any]:
        """The document that `cwp run --json` prints."""
        return document(self.answers, self.diagnostics)

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the mistake is in the model, and Python's frames would only bury it."""
        return str(self).split("\n")


class ModelWarning(UserWarning):
    """One of a model's warnings. The results hold it too, as a diagnostic."""
