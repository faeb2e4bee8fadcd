"""One error or warning, as the terminal, the JSON and the editor all receive it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from cwplang.diagnostics.codes import Code
from cwplang.diagnostics.source import Span

MOST_ERRORS = 100
"""A pass stops after so many: nobody reads more, and a file that is no model at all has millions."""
_MOST_COMPARED = 20_000


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Note(NamedTuple):
    """Another place that has a part in the problem."""

    span: Span
    message: str


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    span: Span | None
    message: str
    """The cause."""
    help: str
    """The way out."""
    notes: tuple[Note, ...] = ()
    fix: str | None = None
    """Text to put in the span's place, where there is one obvious repair."""
    where: str = ""
    """The loop round or table row."""
    severity: Severity = Severity.ERROR

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def full_message(self) -> str:
        """With the loop round or table row."""
        return f"{self.message} ({self.where})" if self.where else self.message


class Problem(Exception):
    """Gives up on one statement. Whoever walks the statements records the diagnostic and goes on to the next."""

    def __init__(
        self, code: Code, span: Span | None, message: str, help: str, notes: Iterable[Note] = (), fix: str | None = None
    ) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(code, span, message, help, tuple(notes), fix)

    @staticmethod
    def about(diagnostic: Diagnostic, where: str = "") -> "Problem":
        """Raises a finished diagnostic again, perhaps with more on where it arose."""
        problem = Problem(diagnostic.code, diagnostic.span, diagnostic.message, diagnostic.help)
        problem.diagnostic = replace(diagnostic, where=", ".join(part for part in (where, diagnostic.where) if part))
        return problem


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a slip for."""
    from difflib import SequenceMatcher, get_close_matches

    folded = {candidate.casefold(): candidate for candidate in islice(candidates, _MOST_COMPARED)}
    word = word.casefold()[:100]
    near = set(get_close_matches(word, folded, 8, 0.7))
    # Of equally likely ones, the first declared.
    best = max(
        (each for each in folded if each in near),
        key=lambda each: SequenceMatcher(None, each, word).ratio(),
        default=None,
    )
    return None if best is None else folded[best]


def abridged(items: Iterable[object], most: int) -> list[str]:
    """With a count in place of the tail of a long list."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return words


def listed(items: Iterable[object], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, with a count in place of the tail of a long list."""
    words = abridged(items, most)
    comma = "; " if any(", " in word for word in words) else ", "
    return f"{comma.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def excerpt(text: str) -> str:
    return f"`{text if len(text) <= 40 else text[:37] + '...'}`"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{count:,.10g} {noun if count == 1 else nouns or noun + 's'}"
