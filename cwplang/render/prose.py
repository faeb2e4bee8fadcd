"""An answer as words and tables, before it is laid out for a terminal or a page. Every string here is plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import PurePath
from typing import NamedTuple

from cwplang.diagnostics import Span, listed
from cwplang.queries.result import Ref

MOST_ROWS = 200


class Tone(Enum):
    PLAIN = "plain"
    ASIDE = "aside"
    """How to read the answer."""
    CAUTION = "caution"


class Paragraph(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


class Bar(NamedTuple):
    share: float
    """Of the longest bar."""


Cell = str | Bar | Ref
"""A Ref shows as its line."""
Rows = Iterable[Sequence[Cell]]


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    most: int = MOST_ROWS
    """How many rows a terminal shows."""

    def shortened(self, most: int) -> list[Sequence[Cell]]:
        """So many of the rows, in order. Where they cite lines, the thousands from one line don't crowd out another's."""
        seen, turns = Counter[object](), []
        for first, *_ in self.rows:
            seen[line := line_of(first.span) if isinstance(first, Ref) else None] += 1
            turns.append(seen[line])
        return [self.rows[at] for at in sorted(sorted(range(len(turns)), key=turns.__getitem__)[:most])]


class Listing(NamedTuple):
    """Lines of the language, to paste. They are never wrapped."""

    lines: Sequence[str]


class Curve(NamedTuple):
    points: Sequence[tuple[float, float]]


Block = Paragraph | Table | Listing | Curve


class Answer(NamedTuple):
    headline: str
    """The conclusion, in a sentence that stands alone."""
    blocks: Sequence[Block] = ()


def aside(text: str) -> Paragraph:
    return Paragraph(text, Tone.ASIDE)


def caution(text: str) -> Paragraph:
    return Paragraph(text, Tone.CAUTION)


def table(headings: Sequence[str], rows: Rows, most: int = MOST_ROWS) -> list[Block]:
    """A table without its empty columns."""
    every = list(rows)
    used = [at for at in range(len(headings)) if any(row[at] != "" for row in every)]
    return [Table([headings[at] for at in used], [[row[at] for at in used] for row in every], most)] if used else []


def left_out(count: int) -> Paragraph:
    return aside(f"{count:,} more are left out here; the JSON result lists them all.")


def line_of(span: Span) -> str:
    """A line's number, after its file's name if that is not the model's own."""
    return f"{PurePath(span.source.name).name}:{span.line}" if span.source.is_aside else str(span.line)


def lines(spans: Iterable[Span]) -> str:
    ordered = sorted(spans, key=lambda span: ((span.source.is_aside and span.source.name) or "", span.line))
    distinct = list(dict.fromkeys(map(line_of, ordered)))
    return f"line{'s' if len(distinct) > 1 else ''} {listed(distinct)}"


def sentence(given: str | None, text: str) -> str:
    """A conclusion under its condition. It may start with a name, whose letter case is not ours to change."""
    return f"Given {given}: {text}" if given else text


def who(ref: Ref) -> str:
    """Whose bound it is, and from which round or row."""
    return "; ".join(part for part in (ref.expert, ref.where) if part)


def printable(text: str) -> str:
    """Shows the control characters that a quoted name may hold, so that none reaches a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda c: ascii(c[0])[1:-1], text)
