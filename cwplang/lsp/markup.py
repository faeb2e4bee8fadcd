"""Text for the editor's pop-ups, as Markdown if it can show that."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol.types import MarkupContent, MarkupKind

from cwplang import vocabulary


class Section(NamedTuple):
    text: str
    language: str | None = "text"
    """None for our own prose. Anything that holds a model's words is code, so that none of them can become markup."""


def help_for(word: str) -> list[Section]:
    entry = vocabulary.HELP.get(word)
    return [Section(entry.summary, None), Section(entry.example, "cwp")] if entry else []


def content(sections: Sequence[Section], formats: Sequence[MarkupKind] | None) -> MarkupContent:
    if MarkupKind.Markdown in (formats or ()):
        return MarkupContent(MarkupKind.Markdown, "\n\n".join(map(_markdown, sections)))
    return MarkupContent(MarkupKind.PlainText, "\n\n".join(section.text for section in sections))


def _markdown(section: Section) -> str:
    text, language = section
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return text if language is None else f"{fence}{language}\n{text}\n{fence}"
