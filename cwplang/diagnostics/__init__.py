"""Where in a model something stands, and what is wrong with it."""

from cwplang.diagnostics.codes import Code
from cwplang.diagnostics.diagnostic import (
    MOST_ERRORS,
    Diagnostic,
    Note,
    Problem,
    Severity,
    abridged,
    closest,
    excerpt,
    listed,
    plural,
)
from cwplang.diagnostics.source import Source, Span

__all__ = [
    "MOST_ERRORS",
    "Code",
    "Diagnostic",
    "Note",
    "Problem",
    "Severity",
    "Source",
    "Span",
    "abridged",
    "closest",
    "excerpt",
    "listed",
    "plural",
]
