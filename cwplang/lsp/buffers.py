"""The text in the editor, which counts for more than the text on disk."""

import threading
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cwplang.diagnostics import Source, Span
from cwplang.files import FileLoader, identity


class Buffer(NamedTuple):
    uri: str
    version: int | None
    source: Source


Buffers = Mapping[str, Buffer]
"""The open files, by `identity`."""


class Edit(NamedTuple):
    span: Span
    text: str


class BufferLoader(FileLoader):
    """Reads open files as they stand in the editor, and remembers which files it was asked for."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        super().__init__()
        self._sources = sources
        self._lock = threading.Lock()
        """Two threads that ask for one file must get one Source."""
        self.included: dict[str, Span] = {}
        """Each with the place that first includes it."""

    @staticmethod
    def over(buffers: Buffers) -> "BufferLoader":
        return BufferLoader({key: buffer.source for key, buffer in buffers.items()})

    def after(self, edits: Iterable[Edit]) -> "BufferLoader":
        """A loader that reads the files as the edits would leave them."""
        by_source: dict[Source, list[Edit]] = {}
        for edit in edits:
            by_source.setdefault(edit.span.source, []).append(edit)
        return BufferLoader({**self._sources, **{identity(s.name): _edited(s, own) for s, own in by_source.items()}})

    def current(self, source: Source) -> Source:
        return self._sources.get(identity(source.name), source)

    def model(self, path: str, named_at: Span) -> Source:
        key = identity(self.locate(path, named_at))
        self.included.setdefault(key, named_at)
        with self._lock:
            return self._sources.get(key) or super().model(path, named_at)


def _edited(source: Source, edits: list[Edit]) -> Source:
    pieces, at = [], 0
    for span, text in sorted(edits, key=lambda edit: edit.span.start):
        pieces += [source.text[at : span.start], text]
        at = span.end
    return Source(source.name, "".join(pieces) + source.text[at:])
