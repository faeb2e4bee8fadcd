"""Where one piece of input ends: at a line end outside all brackets."""

import re
from collections.abc import Iterable, Iterator

from cwplang.diagnostics import Source
from cwplang.syntax.parser import CLOSERS, parse

_SIGNS = re.compile(r'"[^"\r\n]*"|#[^\r\n]*|([][(){};])')
_COMMAND = re.compile(r"[ \t]*:(?:[A-Za-z?]|$)")


def is_command(line: str) -> bool:
    return bool(_COMMAND.match(line))


def awaited(text: str, closers: str = "") -> str:
    """The brackets that must yet be closed, outermost first, if `closers` were awaited before the text."""
    for line in text.split("\n"):
        for sign in () if is_command(line) else filter(None, _SIGNS.findall(line)):
            if closers.endswith(sign):
                closers = closers[:-1]
            elif sign in "([":
                closers += CLOSERS[sign]
            else:
                # No more typing can mend a ( or [ that this sign has cut short, so don't wait for it.
                closers = closers.rstrip(")]")
                closers = closers + "}" if sign == "{" else closers.removesuffix(sign)
    return closers


def parts(text: str) -> Iterator[str]:
    """Each command of a pasted text alone, and the statements between commands together."""
    run: list[str] = []
    for line in text.split("\n"):
        if is_command(line):
            yield from ("\n".join(run), line) if run else (line,)
            run = []
        else:
            run.append(line)
    yield from (["\n".join(run)] if run else [])


def inputs(lines: Iterable[str]) -> Iterator[str]:
    """What would have been entered at a prompt, each as soon as its last line has been read."""
    pending: list[str] = []
    closers = ""
    for line in lines:
        if is_command(line):
            yield from _unfinished(pending)
            pending, closers = [], ""
        pending.append(line)
        if not (closers := awaited(line, closers)):
            yield "\n".join(pending)
            pending = []
    yield from _unfinished(pending)


def _unfinished(lines: list[str]) -> Iterator[str]:
    """A bracket was never closed. The parser knows where the next statement seems to start, so only one is lost."""
    source = Source("", "\n".join(lines))
    start = 0
    statements = parse(source).statements
    for statement, following in zip(statements, statements[1:]):
        if (end := following.span.line - 1) >= source.position(statement.span.end - 1)[0]:
            yield "\n".join(lines[start:end])
            start = end
    yield from (["\n".join(lines[start:])] if lines else [])
