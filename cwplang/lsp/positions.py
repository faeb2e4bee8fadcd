"""Between offsets in a Source and the protocol's URIs, lines and code units."""

import os
from collections.abc import Iterable
from functools import cache

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from cwplang.diagnostics import Source, Span
from cwplang.files import identity, without_detours
from cwplang.lsp.buffers import Buffer, Buffers, Edit


class Positions:
    """Lines are the Source's own. Those of pygls also end at a form feed or U+2028, and an editor's do not."""

    def __init__(self, codec: PositionCodec, buffers: Buffers) -> None:
        self._codec, self._buffers = codec, buffers
        self.buffer = cache(self._buffer)

    def _buffer(self, source: Source) -> Buffer:
        """An open file keeps the editor's own spelling of its URI."""
        on_disk = Buffer(from_fs_path(os.path.abspath(without_detours(source.name))) or source.name, None, source)
        return self._buffers.get(identity(source.name), on_disk)

    def offset(self, source: Source, position: types.Position) -> int:
        if position.line >= len(source.line_starts):
            return len(source.text)
        line = source.line(position.line + 1)
        inside = types.Position(0, min(position.character, self._codec.client_num_units(line)))
        return source.line_starts[position.line] + self._codec.position_from_client_units([line], inside).character

    def span(self, source: Source, stretch: types.Range) -> Span:
        return Span(source, self.offset(source, stretch.start), self.offset(source, stretch.end))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        return types.Position(line - 1, len(before) if before.isascii() else self._codec.client_num_units(before))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.buffer(span.source).uri, self.range(span))

    def workspace_edit(self, edits: Iterable[Edit], *, with_versions: bool) -> types.WorkspaceEdit:
        """Given the versions, an editor refuses to apply the edit to a text that has changed since."""
        changes: dict[tuple[str, int | None], list[types.TextEdit]] = {}
        for span, text in edits:
            changes.setdefault(self.buffer(span.source)[:2], []).append(types.TextEdit(self.range(span), text))
        if not with_versions:
            return types.WorkspaceEdit(changes={uri: own for (uri, _), own in changes.items()})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), own)
                for (uri, version), own in changes.items()
            ]
        )
