"""What a run gives back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from cwplang.api.answers import Answer, as_answer
from cwplang.api.errors import ModelError
from cwplang.diagnostics import Diagnostic, listed
from cwplang.queries.result import Result
from cwplang.render.document import document
from cwplang.render.terminal import printed
from cwplang.session import has_errors

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Kind = TypeVar("Kind", bound=Answer)


class Results(Sequence[Answer]):
    """An answer for each query, in order. `results[cwplang.Rank]`, or `results["rank"]`, is the last of that kind."""

    def __init__(self, results: Iterable[Result] = (), diagnostics: Iterable[Diagnostic] = ()) -> None:
        """Raises ModelError if any of the diagnostics is an error."""
        self._answers = tuple(map(as_answer, results))
        self.diagnostics = tuple(diagnostics)
        """Warnings and notes."""
        if has_errors(self.diagnostics):
            raise ModelError(self.diagnostics, self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    @overload
    def __getitem__(self, key: int) -> Answer: ...
    @overload
    def __getitem__(self, key: slice) -> Results: ...
    @overload
    def __getitem__(self, key: type[Kind]) -> Kind: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: int | slice | type[Answer] | str) -> Answer | Results:
        if isinstance(key, slice):
            return Results(self._answers[key], self.diagnostics)
        if not isinstance(key, str | type):
            return self._answers[key]
        query = key if isinstance(key, str) else key.query
        for answer in reversed(self._answers):
            if answer.query == query:
                return answer
        asked = listed(dict.fromkeys(answer.query for answer in self._answers))
        raise KeyError(f"there is no answer to `{query}`: the model asks {asked or 'nothing'}")

    def to_dict(self) -> dict[str, Any]:
        """The document that `cwp run --json` prints."""
        return document(self._answers, self.diagnostics)

    def to_frame(self) -> DataFrame:
        """The answers' tables, one below the other, with `query` and `query_line` to tell them apart."""
        from pandas import DataFrame

        rows = [
            {"query": answer.query, "query_line": answer.line, **row}
            for answer in self._answers
            for row in answer.to_frame().to_dict("records")
        ]
        return DataFrame(rows, columns=None if rows else ["query", "query_line"])

    def plot(self) -> Figure | None:
        """The figure of the last answer that has one."""
        return next(filter(None, (answer.plot() for answer in reversed(self._answers))), None)

    def __repr__(self) -> str:
        return printed(self._answers)

    def _repr_html_(self) -> str:
        return "\n".join(answer._repr_html_() for answer in self._answers)
