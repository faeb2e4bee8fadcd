"""Tokens to lines. The author chooses where lines break, and the style chooses everything else.

Answers cite judgments by line and a table of payoffs reads best a row to a line, so nothing is wrapped or joined.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from cwplang.diagnostics import Source
from cwplang.syntax.builder import SYNONYMS
from cwplang.syntax.lexer import Token, scan

INDENT = "    "
WIDEST_ALIGNED = 72
"""A longer line does not push its neighbours' comments out to its own."""

_SPELLINGS = SYNONYMS | {"±": "+/-"}
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_TIGHT = (".", "..", "^")


class Roles(NamedTuple):
    """What only the tree can tell about a token, by the offset where it starts."""

    names: set[int]
    """A bracket after a name is a call or an index; after a keyword it opens an operand."""
    signs: set[int]
    """A `+` or `-` with nothing to its left."""
    fractions: set[int]
    """The `/` of 1/3."""
    lists: set[int]
    """A bracket that follows a name, and is not its index."""


@dataclass
class _Line:
    depth: int = 0
    code: list[str] = field(default_factory=list)
    comment: str = ""


@dataclass
class _Bracket:
    is_spread: bool
    """Whether what it holds goes on lines of its own."""
    has_comma: bool = False


def lay_out(source: Source, roles: Roles) -> list[str]:
    """The file must have no syntax errors. It is read twice, since keeping a large one's tokens takes a gigabyte."""
    writer = _Writer(roles, _spread_brackets(scan(source)))
    for token in scan(source):
        writer.write(token)
    return list(_with_comments(writer.lines))


def _spread_brackets(tokens: Iterable[Token]) -> set[int]:
    """A bracket with a line break of its own, and a block with one anywhere inside, unless it is empty."""
    spread: set[int] = set()
    opened: list[Token] = []
    last_break = last_content = -1
    for token in tokens:
        if token.type == "NEWLINE":
            last_break = token.span.start
            if opened and opened[-1].text != "{":
                spread.add(opened[-1].span.start)
            continue
        if token.text in _OPENERS:
            opened.append(token)
        elif token.text in _CLOSERS:
            start = opened.pop().span.start
            if token.text == "}" and start < min(last_break, last_content):
                spread.add(start)
        if token.text != ";":
            last_content = token.span.start
    return spread


class _Writer:
    def __init__(self, roles: Roles, spread: set[int]) -> None:
        self.lines: list[_Line] = []
        self._roles, self._spread = roles, spread
        self._open: list[_Bracket] = []
        self._depth = 0
        self._breaks = 1
        """How many line ends have passed since the last thing written."""
        self._allows_blank = False
        self._owes_semicolon = False
        self._previous: Token | None = None
        self._code: list[str] = []
        """The last line that has any code. Comments may have followed it."""

    def write(self, token: Token) -> None:
        if token.type == "NEWLINE":
            self._breaks += 1
        elif token.type == "COMMENT":
            self._line().comment = token.text.rstrip()
        elif token.text == ";":
            self._owes_semicolon = True
        elif token.text == ",":
            self._comma(token)
        elif token.text in _CLOSERS:
            self._close(token)
        else:
            # Only a comment may follow the opener of a spread bracket on its line.
            if self._previous and self._previous.span.start in self._spread:
                self._breaks = max(self._breaks, 1)
            self._append(token)
            if token.text in _OPENERS:
                self._open.append(_Bracket(token.span.start in self._spread))
                self._depth += self._open[-1].is_spread
                self._allows_blank = False

    def _comma(self, token: Token) -> None:
        self._code.append(",")
        self._previous, self._breaks = token, min(self._breaks, 1)
        if self._open:
            self._open[-1].has_comma = True

    def _close(self, token: Token) -> None:
        bracket = self._open.pop()
        if self._code[-1] == ",":
            self._code.pop()
        if bracket.is_spread and bracket.has_comma and token.text == "]":
            self._code.append(",")
        self._depth -= bracket.is_spread
        self._breaks, self._owes_semicolon = int(bracket.is_spread), False
        self._append(token)

    def _append(self, token: Token) -> None:
        self._code = self._line().code
        if self._code and self._previous:
            if self._owes_semicolon and self._previous.text != "{":
                self._code.append("; ")
            elif self._is_spaced(self._previous, token):
                self._code.append(" ")
        is_list = token.type == "NUMBERS"
        self._code.append(token.text.replace(" ", "").replace(",", ", ") if is_list else _spelling(token))
        self._previous, self._owes_semicolon, self._allows_blank = token, False, True

    def _line(self) -> _Line:
        """The line that the next token goes on."""
        if self._breaks:
            if self._breaks > 1 and self._allows_blank:
                self.lines.append(_Line())
            self.lines.append(_Line(self._depth))
            self._breaks, self._allows_blank = 0, True
        return self.lines[-1]

    def _is_spaced(self, left: Token, right: Token) -> bool:
        roles = self._roles
        if left.text in ("(", "[", *_TIGHT) or right.text in (")", "]", ":", *_TIGHT):
            return False
        if (left.text, _spelling(right)) == ("+", "-"):
            # Together they would be taken for a mistyped `+/-`.
            return True
        if left.span.start in roles.signs or not roles.fractions.isdisjoint((left.span.start, right.span.start)):
            return False
        if right.text[0] in "([":
            return left.span.start not in roles.names or right.span.start in roles.lists
        return (left.text, right.text) != ("{", "}")


def _spelling(token: Token) -> str:
    return _SPELLINGS.get(token.text, token.text)


def _with_comments(lines: list[_Line]) -> Iterator[str]:
    """Comments that end neighbouring lines start in one column."""
    texts = [(INDENT * line.depth + "".join(line.code), line) for line in lines]
    for is_trailing, neighbours in groupby(texts, lambda each: bool(each[1].code and each[1].comment)):
        if not is_trailing:
            yield from (text + line.comment for text, line in neighbours)
            continue
        run = [(text, _width(text), line.comment) for text, line in neighbours]
        column = max((width for _, width, _ in run if width <= WIDEST_ALIGNED), default=0)
        yield from (f"{text}{' ' * (column - width)}  {comment}" for text, width, comment in run)


def _width(text: str) -> int:
    """In a terminal's columns."""
    return sum(
        0 if unicodedata.category(each) in ("Mn", "Me", "Cf") else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
