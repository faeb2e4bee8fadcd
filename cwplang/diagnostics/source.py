"""A model's text, and stretches of it."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class Source:
    """The text of a file, or of something typed at a prompt. Its first line is reported as `first_line`."""

    def __init__(
        self, name: str, text: str, first_line: int = 1, *, is_typed: bool = False, is_aside: bool = False
    ) -> None:
        self.is_aside = is_aside
        """Whether its lines are not the model's own, as an included file's are not."""
        self.is_typed = is_typed
        self.name = name
        self.text = text
        self.first_line = first_line

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, in characters and from 1, of an offset."""
        index = bisect_right(self.line_starts, offset) - 1
        return index + self.first_line, offset - self.line_starts[index] + 1

    def line(self, number: int) -> str:
        start, *following = self.line_starts[number - self.first_line : number - self.first_line + 2]
        return self.text[start : following[0] if following else None].rstrip("\r\n")


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        """The text on one line, without comments."""
        text = self.source.text[self.start : self.end]
        if "\n" not in text and "\r" not in text:
            return text
        return re.sub(r'("[^"\r\n]*")|(?:\s|#[^\r\n]*)+', lambda found: found[1] or " ", text)

    def through(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)
