"""Answers and diagnostics as the command prints them into a pipe."""

from collections.abc import Iterable
from io import StringIO

from cwplang.diagnostics import Diagnostic
from cwplang.queries.result import Result


def printed(results: Iterable[Result] = (), diagnostics: Iterable[Diagnostic] = ()) -> str:
    from cwplang.render.terminal import Terminal

    stream = StringIO()
    terminal = Terminal(stream)
    terminal.diagnostics(diagnostics)
    terminal.results(results)
    return stream.getvalue().rstrip("\n")
