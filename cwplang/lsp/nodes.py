"""Finding one's way in a syntax tree."""

import re
from collections.abc import Sequence
from typing import Any

from cwplang.diagnostics import Span
from cwplang.syntax import tree

_WORD = re.compile(r'"[^"]*"|[^\s\[#]+')


def path_to(statements: Sequence[tree.Statement], offset: int) -> list[Any]:
    """The nodes that hold the character at an offset, the outermost first."""
    path: list[Any] = []
    candidates: Any = statements
    while node := next((each for each in candidates if each.span.start <= offset < each.span.end), None):
        path.append(node)
        candidates = tree.children(node)
    return path


def word_of(name: tree.Name) -> Span:
    """A name without its index."""
    word = _WORD.match(name.span.source.text, name.span.start) if name.indices else None
    return name.span._replace(end=word.end()) if word else name.span


def heading(statement: tree.Statement) -> Span:
    """A statement up to its block, if it has one."""
    block: tree.Block | None = getattr(statement, "block", None)
    text = statement.span.source.text[statement.span.start : block.span.start if block else statement.span.end]
    return statement.span._replace(end=statement.span.start + len(text.rstrip()))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
