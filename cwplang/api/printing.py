"""Answers and diagnostics as the command prints them into a pipe."""

import re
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
    # A Jupyter kernel sets FORCE_COLOR, and this text may be on its way to a file.
    return re.sub(r"\x1b\[[0-9;]*m", "", stream.getvalue()).rstrip("\n")
