"""Where a part of the model came from."""

from typing import NamedTuple

from cwplang.diagnostics import Span


class Origin(NamedTuple):
    span: Span
    where: str = ""
    """The values of the enclosing loops, or the table row."""
    order: int = 0
    """How many statements ran before this one, across loops and included files."""
    expert: str | None = None
    """Whose block it stands in."""

    @property
    def place(self) -> str:
        return f"line {self.span.line}" + (f" ({self.where})" if self.where else "")
