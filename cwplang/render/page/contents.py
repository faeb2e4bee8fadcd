"""The answers that a report holds, so that one can refer to another."""

from collections.abc import Sequence

from cwplang.model.plan import editions
from cwplang.queries.check import CheckResult
from cwplang.queries.result import Result


class Contents:
    def __init__(self, results: Sequence[Result]) -> None:
        self._editions = dict(zip(map(id, results), editions(result.change for result in results)))
        self._latest = max(self._editions.values(), default=0)
        self._numbers: dict[tuple[str, object], int] = {}
        for number, result in enumerate(results, 1):
            # Readers are sent to a check only to see a conflict.
            if not isinstance(result, CheckResult) or result.conflicts:
                self._numbers.setdefault((result.query, self._model_of(result)), number)

    def anchor_of(self, query: str, beside: Result) -> str | None:
        """Where the page answers a query about the very model that another answer rests on, if it does."""
        number = self._numbers.get((query, self._model_of(beside)))
        return anchor(number) if number else None

    def _model_of(self, result: Result) -> object:
        """An answer that is not among the contents is about the final model."""
        return self._editions.get(id(result), self._latest), result.by


def anchor(number: int) -> str:
    """That of an answer's section. The first is number 1."""
    return f"answer-{number}"
