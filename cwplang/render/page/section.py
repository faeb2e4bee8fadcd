"""One answer's blocks, made ready for the templates. The words are those of `render.answers`."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, assert_never

from cwplang.diagnostics import Diagnostic, Severity, Source, Span
from cwplang.model.origin import Origin
from cwplang.queries.check import CheckResult
from cwplang.queries.result import Ref, Result
from cwplang.render import figures, prose
from cwplang.render.answers import describe, title
from cwplang.render.answers.caveats import contradiction_notice
from cwplang.render.figures.labels import shortened
from cwplang.render.page.contents import Contents
from cwplang.render.page.listing import Link, Listings, Token, tokens
from cwplang.render.page.tables import Table, table
from cwplang.render.prose import Bar, Tone
from cwplang.vocabulary import QUERIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 2000

_CITED = r"(?:[^\s,:]+:)?\d+"
_LINES = re.compile(rf"\blines? {_CITED}(?:(?:, | and ){_CITED}\b(?! more))*")
_QUOTED = re.compile(r"`([^`]+)`")
_POINTER = re.compile(r"(?:^|(?<=\.) )`(\w+)` .*?\.(?= |$)|(?:[:;] see|, as in) `(\w+)`")
"""A sentence that starts with a query's name, or a clause that sends the reader to one."""


class Code(NamedTuple):
    code: str


Words = Sequence[str | Link | Code | Bar]


class Paragraph(NamedTuple):
    words: Words
    tone: str


class Listing(NamedTuple):
    lines: Sequence[Sequence[Token]]


class Picture(NamedTuple):
    description: str
    svg: str
    """In base 64. As an image, a figure can neither run anything nor share its ids and styles with the page."""
    narrow: str | None = None
    """The same for a phone. Without it, a phone scrolls the figure sideways, so that its text keeps its size."""


class Section(NamedTuple):
    anchor: str
    title: str
    place: Link | None
    """Of the query."""
    asked: str
    """The query as it was written, if that is more than its name. A headline need not repeat every clause."""
    headline: Words
    cautions: Sequence[Paragraph]
    """These are among the blocks too. They go wherever the headline is quoted."""
    blocks: Sequence[Paragraph | Table | Listing]
    pictures: Sequence[Picture]
    change: Words
    """Where the model changes between the answer before and this one, if it does. Its last word says what follows."""


def section(
    result: Result, anchor: str = "", listings: Listings | None = None, contents: Contents | None = None
) -> Section:
    """With `listings` it links to the model's lines, and with `contents` to other answers. A notebook has neither."""
    answer, layout = describe(result), _Layout(result, listings, contents)
    blocks = [each for block in answer.blocks for each in layout.block(block)]
    if listings and isinstance(result, CheckResult):
        clashing = [each.bounds for each in result.conflicts if not each.rounding]
        for refs in clashing + [each.bounds for each in result.breaches or ()]:
            for ref in refs:
                listings.mark_conflict(ref.span, Link(f"in a conflict: {anchor.replace('-', ' ')}", anchor))
    return Section(
        anchor=anchor,
        title=title(result),
        place=listings.link(result.span) if listings and result.span else None,
        asked=_asked(result),
        headline=layout.linked(answer.headline)
        if result.query in ("check", "reconcile", "panel")
        else [answer.headline],
        cautions=[each for each in blocks if isinstance(each, Paragraph) and each.tone == Tone.CAUTION.value],
        blocks=blocks,
        pictures=pictures(result, for_phones=listings is not None),
        change=_change(result.change, listings) if result.change and listings else [],
    )


def _asked(result: Result) -> str:
    """Without a block in braces, which the answer quotes where it matters."""
    text = result.span.text if result.span else ""
    return "" if text == result.query else text.partition("{")[0].strip() if result.query == "audit" else text


def pictures(result: Result, *, for_phones: bool) -> list[Picture]:
    drawn = figures.with_narrow(result) if for_phones else ((each, None) for each in figures.figures(result).values())
    return [
        Picture(str(wide.get_label()), _encoded(wide), _encoded(narrow) if narrow else None) for wide, narrow in drawn
    ]


def _change(origin: Origin, listings: Listings) -> Words:
    return [
        "The model changes here, starting at line ",
        listings.link(origin.span),
        f" ({origin.where}): " if origin.where else ": ",
        Code(shortened(" ".join(origin.span.text.split()), 80)),
        ".",
        " The answers below take that into account, and those above don't.",
    ]


def remark(diagnostic: Diagnostic, listings: Listings) -> Paragraph:
    """A warning or a note. Its advice is left out, being for the model's author and not for the reader."""
    place: Words = [" (line ", listings.link(diagnostic.span), ")"] if diagnostic.span else []
    tone = Tone.CAUTION if diagnostic.severity is Severity.WARNING else Tone.PLAIN
    return Paragraph(
        _with_code([diagnostic.severity.capitalize(), *place, f": {diagnostic.full_message}."]), tone.value
    )


class _Layout:
    def __init__(self, result: Result, listings: Listings | None, contents: Contents | None) -> None:
        self._result, self._listings, self._contents = result, listings, contents

    def block(self, block: prose.Block) -> Iterator[Paragraph | Table | Listing]:
        match block:
            case prose.Paragraph(text, tone):
                is_notice = block in contradiction_notice(self._result.contradictions)
                for line in text.split("\n"):
                    if tone is Tone.PLAIN:
                        yield Paragraph([line], tone.value)
                    elif note := _POINTER.sub(self._unless_missing, line).strip():
                        yield Paragraph(
                            _with_code(self.linked(note) if is_notice else [note], self._answer), tone.value
                        )
            case prose.Table(headings, rows):
                yield table(headings, [list(map(self._cell, row)) for row in block.shortened(MOST_ROWS)])
                if len(rows) > MOST_ROWS:
                    yield from self.block(prose.left_out(len(rows) - MOST_ROWS))
            case prose.Listing(lines):
                yield Listing(list(tokens("\n".join(lines))))
            case prose.Curve():
                pass  # It is the terminal's stand-in for the figure.
            case _:
                assert_never(block)

    def linked(self, text: str) -> Words:
        """For a sentence that cites judgments by line: each citation links to its line."""
        words: list[str | Link] = []
        start = 0
        for phrase in _LINES.finditer(text):
            for cited in re.compile(_CITED).finditer(text, *phrase.span()):
                if self._listings and len(spans := self._judgments.get(cited[0], {})) == 1:
                    words += [text[start : cited.start()], *map(self._listings.link, spans.values())]
                    start = cited.end()
        return [*words, text[start:]]

    @cached_property
    def _judgments(self) -> dict[str, dict[Source, Span]]:
        """For each citation, a judgment there in each file that it could mean."""
        found: dict[str, dict[Source, Span]] = {}
        for span in self._result.citations:
            found.setdefault(prose.line_of(span), {})[span.source] = span
        return found

    def _answer(self, query: str) -> Link | None:
        anchor = self._contents and self._contents.anchor_of(query, self._result)
        return Link(query, anchor) if anchor else None

    def _unless_missing(self, pointer: re.Match[str]) -> str:
        """A report's reader can't run a query, so she is sent only to the answers that it holds."""
        query = pointer[1] or pointer[2]
        return "" if self._contents and query in QUERIES and not self._answer(query) else pointer[0]

    def _cell(self, cell: prose.Cell) -> str | Link | Bar:
        if not isinstance(cell, Ref):
            return cell
        return self._listings.link(cell.span) if self._listings else prose.line_of(cell.span)


def _with_code(words: Words, link: Callable[[str], Link | None] = lambda _: None) -> Words:
    """Notes on how to read an answer and diagnostics quote the language between backticks."""
    return [
        link(part) or Code(part) if at % 2 and isinstance(part, str) else part
        for word in words
        for at, part in enumerate(_QUOTED.split(word) if isinstance(word, str) else [word])
    ]


def _encoded(figure: "Figure") -> str:
    return b64encode(figures.encode(figure, "svg")).decode()
