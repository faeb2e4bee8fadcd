"""Writes an imported file's names and labels into a model, in such a way that none can become a statement."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from cwplang.vocabulary import KEYWORDS

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""They would end a line, steer a terminal, reorder the text on screen, or not go into UTF-8."""


def comment(text: str) -> str:
    return f"# {_visible(text)}".rstrip()


class Namespace:
    """Gives the names in one scope their spellings in a model, all different.

    A name is kept if quotes can hold it and nothing else has it. Otherwise it gets the nearest name that is free.
    """

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self._taken = {name for name in names if _quotable(name) == name}
        self._last_suffix: dict[str, int] = {}
        self._changes: list[tuple[str, str]] = []
        self.spelled = {name: _quoted(name) if _quotable(name) == name else self.add(name) for name in names}

    def fresh(self, wanted: str) -> str:
        """The spelling of a new name, as like the wanted one as it can be."""
        name = base = _quotable(wanted)
        while name in self._taken:
            self._last_suffix[base] = self._last_suffix.get(base, 1) + 1
            name = f"{base}_{self._last_suffix[base]}"
        self._taken.add(name)
        return _quoted(name)

    def add(self, name: str) -> str:
        """As `fresh`, for a name from the file: a change to it is noted."""
        spelling = self.fresh(name)
        if spelling != _quoted(normalize("NFC", name)):
            self._changes.append((name, spelling))
        return spelling

    def notes(self) -> Iterator[str]:
        """A comment for each name that could not be kept."""
        return (comment(f"{spelling} is called {name} in the imported file.") for name, spelling in self._changes)


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _quotable(name: str) -> str:
    """The language has no escapes, and reads names in Unicode's composed form."""
    return normalize("NFC", _visible(name).replace('"', "'"))


def _quoted(name: str) -> str:
    return name if name.isidentifier() and name not in KEYWORDS else f'"{name}"'
