"""The model's files, highlighted, and links to their lines."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pygments.token import STANDARD_TYPES

from cwplang.diagnostics import Source, Span
from cwplang.files import way_to
from cwplang.highlight import CwpLexer

MOST_LINES = 5000
"""Further down a file, only the lines that something links to are listed."""

_UNSTYLED = ("w", "n", "p", "o")
"""Pygments' classes for spaces, names, punctuation and operators, which are most of a model."""


class Link(NamedTuple):
    text: str
    anchor: str


class Token(NamedTuple):
    text: str
    style: str


class Line(NamedTuple):
    number: int
    anchor: str
    tokens: Sequence[Token]
    conflicts: Sequence[Link]
    """To the answers that find this line in a conflict."""
    skipped: int
    """How many lines before this one are left out."""


class File(NamedTuple):
    name: str
    lines: Sequence[Line]


class Listings:
    def __init__(self, sources: Sequence[Source]) -> None:
        """The model's own file comes first."""
        self._model = sources[0]
        self._numbers: dict[tuple[str, str], int] = {}
        self._sources: list[Source] = []
        self._cited: set[str] = set()
        self._conflicts: dict[str, dict[Link, None]] = {}
        for source in sources:
            self._number(source)

    def name(self, path: str) -> str:
        """As seen from the model's folder: the rest of a path is no business of the reader's."""
        way = way_to(path, os.path.dirname(self._model.name) or os.curdir)
        return way.name if way.is_absolute() else str(way)

    def link(self, span: Span) -> Link:
        anchor = self._anchor(span.source, span.line)
        self._cited.add(anchor)
        is_elsewhere = self._number(span.source) > 1
        return Link(f"{self._title(span.source)}:{span.line}" if is_elsewhere else str(span.line), anchor)

    def mark_conflict(self, span: Span, answer: Link) -> None:
        for line in range(span.line, span.source.position(span.end)[0] + 1):
            self._conflicts.setdefault(self._anchor(span.source, line), {})[answer] = None

    def files(self) -> list[File]:
        """For when every link has been made."""
        return [File(self._title(source), list(self._lines(source))) for source in self._sources]

    def _lines(self, source: Source) -> Iterator[Line]:
        lines, previous = list(tokens(source.text.rstrip())), 0
        for count, line in enumerate(lines, 1):
            anchor = self._anchor(source, number := count + source.first_line - 1)
            if count <= MOST_LINES or count == len(lines) or anchor in self._cited or anchor in self._conflicts:
                yield Line(number, anchor, line, list(self._conflicts.get(anchor, ())), count - previous - 1)
                previous = count

    def _title(self, source: Source) -> str:
        return source.name if source.is_typed else self.name(source.name)

    def _anchor(self, source: Source, line: int) -> str:
        return f"file-{self._number(source)}-line-{line}"

    def _number(self, source: Source) -> int:
        key = source.name, source.text
        if key not in self._numbers:
            self._sources.append(source)
            self._numbers[key] = len(self._sources)
        return self._numbers[key]


def tokens(text: str) -> Iterator[list[Token]]:
    """Each line's, with the lines divided as `Source` divides them."""
    line: list[Token] = []
    for _, kind, token in CwpLexer().get_tokens_unprocessed(text):
        style = "" if STANDARD_TYPES[kind] in _UNSTYLED else STANDARD_TYPES[kind]
        if re.fullmatch(r"\r\n?|\n", token):
            yield line
            line = []
        elif line and line[-1].style == style:
            line[-1] = Token(line[-1].text + token, style)
        else:
            line.append(Token(token, style))
    yield line
