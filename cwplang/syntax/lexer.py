"""Text to tokens. A character that fits nothing is a STRAY, so this never fails."""

import re
from array import array
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cwplang.diagnostics import Source, Span
from cwplang.syntax.grammar import spellings, tables


class Token(NamedTuple):
    type: str
    """The terminal's name in the grammar."""
    text: str
    span: Span


class Tokens:
    """One statement's, as columns. An object for each would take two hundred times the size of the text."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.kinds: list[str] = []
        self.texts: list[str] = []
        self.starts = array("i")

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, at: int) -> Token:
        text, start = self.texts[at], self.starts[at]
        return Token(self.kinds[at], text, Span(self.source, start, start + len(text)))

    @property
    def end(self) -> int:
        return self.starts[-1] + len(self.texts[-1])

    def add(self, kind: str, text: str, start: int) -> None:
        self.kinds.append(kind)
        self.texts.append(text)
        self.starts.append(start)

    def keep(self, count: int) -> None:
        del self.kinds[count:], self.texts[count:], self.starts[count:]


@cache
def _scanner() -> tuple[re.Pattern[str], dict[str, str]]:
    return re.compile(tables().pattern), {text: kind for kind, text in spellings().items()}


def lexemes(text: str, offset: int) -> Iterator[tuple[str, str, int]]:
    """The kind, text and start of each token from an offset on, comments and line ends included."""
    pattern, kinds = _scanner()
    for found in pattern.finditer(text, offset):
        if group := found.lastgroup:
            word = found[group]
            yield kinds.get(word, group), word, found.start(group)


def scan(source: Source, offset: int = 0) -> Iterator[Token]:
    """The same, as objects."""
    new = tuple.__new__  # A NamedTuple's own constructor is written in Python.
    for kind, text, start in lexemes(source.text, offset):
        yield new(Token, (kind, text, new(Span, (source, start, start + len(text)))))
