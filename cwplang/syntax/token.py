"""A word or sign of the text."""

from typing import Any, NamedTuple

from cwplang.diagnostics import Span


class Token(NamedTuple):
    type: str
    """The terminal's name in the grammar."""
    text: str
    span: Span
    body: Any = None
    """For a block's body, its statements."""
