"""A table made ready for the templates: which cells may fold, and on what screen its columns no longer fit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cwplang.render.figures.labels import breadth
from cwplang.render.page.listing import Link
from cwplang.render.prose import Bar

Content = str | Link | Bar

_NUMBER = re.compile(r"-|(-?[\d,.]+(e-?\d+)?( to |$))+")
_LONGEST_WORD = 18
"""A longer one may be broken anywhere."""
_PROSE = 14
"""The least width at which a cell of many words is still read with ease."""
_BAR, _GAP = 5, 1.3
_SCREENS = {"page": 74, "tablet": 56, "phone": 40}
"""The width of the text on each, in letters of the widest common font."""


class Cell(NamedTuple):
    content: Content
    style: str


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    too_wide_for: str | None
    """The widest screen on which each row must be stacked, as a list of headings and values."""


def table(headings: Sequence[str], rows: Sequence[Sequence[Content]]) -> Table:
    columns = list(zip(*rows))
    numeric = [
        all(not each or (isinstance(each, str) and _NUMBER.fullmatch(each)) for each in cells) for cells in columns
    ]
    width = sum(
        max(_longest_word(heading), *(_least_width(each, is_numeric) for each in cells)) + _GAP
        for heading, cells, is_numeric in zip(headings, columns, numeric)
    )
    return Table(
        headings,
        [[Cell(each, _style(each, is_numeric)) for each, is_numeric in zip(row, numeric)] for row in rows],
        next((screen for screen, room in _SCREENS.items() if width - _GAP > room), None),
    )


def _style(content: Content, is_numeric: bool) -> str:
    if isinstance(content, Bar):
        return "chart"
    if is_numeric:
        return "number"
    text = _text(content)
    return "unbroken" if _longest_word(text) > _LONGEST_WORD else "short" if breadth(text) <= _PROSE else ""


def _least_width(content: Content, is_numeric: bool) -> float:
    if isinstance(content, Bar):
        return _BAR
    text = _text(content)
    return breadth(text) if is_numeric else max(min(_longest_word(text), _LONGEST_WORD), min(breadth(text), _PROSE))


def _longest_word(text: str) -> float:
    return max(map(breadth, text.split()), default=0)


def _text(content: str | Link) -> str:
    return content if isinstance(content, str) else content.text
