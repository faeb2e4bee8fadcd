"""One answer's blocks, made ready for the templates. The words are those of `render.answers`."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never

from cwplang.diagnostics import Span
from cwplang.model.utility import Judged
from cwplang.queries.check import CheckResult
from cwplang.queries.result import Ref, Result
from cwplang.render import figures, prose
from cwplang.render.answers import describe, title
from cwplang.render.page.listing import Link, Listings, Token, tokens
from cwplang.render.prose import Bar, Tone

MOST_ROWS = 2000

_NUMBER = re.compile(r"-|(-?[\d,.]+(e-?\d+)?( to |$))+")
_LINES = re.compile(r"\blines? \d+(?:(?:, | and )\d+(?![\d,]* more))*")
_KEYWORDS = re.compile(r"`([a-z ]+)`")


class Code(NamedTuple):
    code: str


Words = Sequence[str | Link | Code | Bar]


class Paragraph(NamedTuple):
    words: Words
    tone: str


class Column(NamedTuple):
    heading: str
    is_numeric: bool


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[str | Link | Bar]]


class Listing(NamedTuple):
    lines: Sequence[Sequence[Token]]


class Picture(NamedTuple):
    description: str
    svg: str
    """In base 64. As an image, a figure can neither run anything nor share its ids and styles with the page."""


class Section(NamedTuple):
    anchor: str
    title: str
    place: Link | None
    """Of the query."""
    headline: Words
    cautions: Sequence[Paragraph]
    """These are among the blocks too. They go wherever the headline is quoted."""
    blocks: Sequence[Paragraph | Table | Listing]
    pictures: Sequence[Picture]


def section(result: Result, anchor: str = "", listings: Listings | None = None) -> Section:
    """Without `listings` there is nothing to link to."""
    answer, layout = describe(result), _Layout(result, listings)
    blocks = [each for block in answer.blocks for each in layout.block(block)]
    if listings and isinstance(result, CheckResult):
        for refs in [each.bounds for each in result.conflicts] + [each.bounds for each in result.breaches or ()]:
            for ref in refs:
                listings.mark_conflict(ref.span, anchor)
    return Section(
        anchor=anchor,
        title=title(result),
        place=listings.link(result.span) if listings and result.span else None,
        headline=layout.linked(answer.headline) if result.query in ("check", "reconcile") else [answer.headline],
        cautions=[each for each in blocks if isinstance(each, Paragraph) and each.tone == Tone.CAUTION.value],
        blocks=blocks,
        pictures=[
            Picture(str(figure.get_label()), b64encode(figures.encode(figure, "svg")).decode())
            for figure in figures.figures(result).values()
        ],
    )


class _Layout:
    def __init__(self, result: Result, listings: Listings | None) -> None:
        self._result, self._listings = result, listings

    def block(self, block: prose.Block) -> Iterator[Paragraph | Table | Listing]:
        match block:
            case prose.Paragraph(text, tone):
                is_notice = block in prose.contradiction_notice(self._result.contradictions)
                for line in text.split("\n"):
                    words = self.linked(line) if is_notice else [line]
                    yield Paragraph(words if tone is Tone.PLAIN else _with_code(words), tone.value)
            case prose.Table(headings, rows):
                shown = [list(map(self._cell, row)) for row in rows[:MOST_ROWS]]
                numeric = (
                    all(not cell or (isinstance(cell, str) and _NUMBER.fullmatch(cell)) for cell in cells)
                    for cells in zip(*shown)
                )
                yield Table(list(map(Column, headings, numeric)), shown)
                if len(rows) > MOST_ROWS:
                    yield from self.block(prose.left_out(len(rows) - MOST_ROWS))
            case prose.Listing(lines):
                yield Listing(list(tokens("\n".join(lines))))
            case prose.Curve():
                pass  # It is the terminal's stand-in for the figure.
            case _:
                assert_never(block)

    def linked(self, text: str) -> Words:
        """For a sentence that cites judgments by line: each number links to its line, if only one file has a judgment there."""
        words: list[str | Link] = []
        start = 0
        for phrase in _LINES.finditer(text):
            for number in re.compile(r"\d+").finditer(text, *phrase.span()):
                if self._listings and (span := self._judgment_on(int(number[0]))):
                    words += [text[start : number.start()], self._listings.link(span)._replace(text=number[0])]
                    start = number.end()
        return [*words, text[start:]]

    def _judgment_on(self, line: int) -> Span | None:
        if not (step := self._result.step):
            return None
        utility = step.model.utility
        bounds = step.model.beliefs.bounds + (utility.beliefs.bounds if isinstance(utility, Judged) else ())
        spans = {span.source: span for bound in bounds if (span := bound.origin.span).line == line}
        return spans.popitem()[1] if len(spans) == 1 else None

    def _cell(self, cell: prose.Cell) -> str | Link | Bar:
        if not isinstance(cell, Ref):
            return cell
        if self._listings:
            return self._listings.link(cell.span)
        query = self._result.span
        is_elsewhere = query and not query.source.is_typed and cell.file != query.source.name
        return f"{cell.file}:{cell.line}" if is_elsewhere else str(cell.line)


def _with_code(words: Words) -> Words:
    """Notes on how to read an answer put the language's words between backticks."""
    return [
        Code(part) if at % 2 and isinstance(part, str) else part
        for word in words
        for at, part in enumerate(_KEYWORDS.split(word) if isinstance(word, str) else [word])
    ]
