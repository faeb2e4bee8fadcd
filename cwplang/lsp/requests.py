"""The editor's requests: each is translated from the protocol's terms, handed on, and translated back."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.uris import to_fs_path

from cwplang.control import Control
from cwplang.diagnostics import Span
from cwplang.lsp import hover as hovering
from cwplang.lsp.analysis import Analysis
from cwplang.lsp.background import in_background
from cwplang.lsp.buffers import Edit
from cwplang.lsp.completion import complete
from cwplang.lsp.findings import CONFLICT, Finding
from cwplang.lsp.fixes import Fix, revision, suggestion
from cwplang.lsp.markup import content, help_for
from cwplang.lsp.outline import outline
from cwplang.lsp.references import Usage, renamed, require_renamable, usage
from cwplang.lsp.server import Declined, Server
from cwplang.lsp.solving import Hint
from cwplang.lsp.symbols import Occurrence, Symbols
from cwplang.syntax.formatter import formatted

Answer = TypeVar("Answer")


class Cursor(NamedTuple):
    analysis: Analysis
    span: Span

    async def occurrence(self) -> tuple[Symbols, Occurrence | None]:
        symbols = await self.analysis.symbols()
        return symbols, symbols.at(self.span.source, self.span.start)


def _cursor(server: Server, params: Any) -> Cursor:
    uri = params.text_document.uri
    buffer, analysis = server.project.buffer(uri), server.project.model_of(uri)
    if not buffer or not analysis:
        raise Declined(f"{uri} is not open")
    stretch = types.Range(params.position, params.position) if hasattr(params, "position") else params.range
    return Cursor(analysis, server.positions.span(buffer.source, stretch))


async def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    analysis, span = _cursor(server, params)
    sections = await hovering.hover(analysis, span.source, span.start)
    return types.Hover(content(sections, server.capability("text_document.hover.content_format"))) if sections else None


async def completion(server: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    analysis, cursor = _cursor(server, params)
    work = partial(complete, await analysis.symbols(), analysis.latest, cursor.source, cursor.start)
    span, candidates = await in_background(work, Control())
    formats = server.capability("text_document.completion.completion_item.documentation_format")
    replaced, is_quoted = server.positions.range(span), span.text.startswith('"')
    return [
        types.CompletionItem(
            label=text,
            kind=icon,
            detail=detail or None,
            documentation=None if detail else content(help_for(text), formats),
            sort_text=f"{not detail:d}{text}",
            filter_text=text if is_quoted else text.strip('"'),
            text_edit=types.TextEdit(replaced, text),
        )
        for text, icon, detail in candidates
    ]


async def document_symbols(server: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    analysis, positions = server.project.own_analysis(params.text_document.uri), server.positions
    if not analysis:
        return []
    return await in_background(partial(outline, (await analysis.parsed()).statements, positions), Control())


async def formatting(server: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    """A file with syntax errors, which are underlined already, is left alone."""
    if not (buffer := server.project.buffer(params.text_document.uri)):
        return None
    source = buffer.source
    text, _ = await in_background(partial(formatted, source), Control())
    if text == source.text or server.project.buffer(buffer.uri) is not buffer:
        return None
    return [types.TextEdit(server.positions.range(Span(source, 0, len(source.text))), text)]


# Names


async def definition(server: Server, params: types.DefinitionParams) -> list[types.Location]:
    cursor = _cursor(server, params)
    symbols, occurrence = await cursor.occurrence()
    if not occurrence:
        return [server.positions.location(Span(file, 0, 0)) for file in symbols.included_at(cursor.span)]
    spans = [span for span, _ in occurrence.symbol.declarations]
    if not spans and (checked := await cursor.analysis.checked()):
        spans = checked.declared_at(occurrence.symbol.name)
    return list(map(server.positions.location, spans))


async def references(server: Server, params: types.ReferenceParams) -> list[types.Location]:
    cursor = _cursor(server, params)
    _, occurrence = await cursor.occurrence()
    if not occurrence:
        return []
    found = await _with_usage(server, cursor.analysis, occurrence.span, lambda found, _: found)
    left_out = set() if params.context.include_declaration else found.declarations
    positions = server.positions
    return [positions.location(span) for span in found.spans if span not in left_out]


async def prepare_rename(server: Server, params: types.PrepareRenameParams) -> types.Range:
    return server.positions.range(await _renamable(_cursor(server, params)))


async def rename(server: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    cursor, positions = _cursor(server, params), server.positions
    if server.project.is_copy(params.text_document.uri):
        raise Declined("this file is open under another path too; close one of the two first")
    place = await _renamable(cursor)
    edits = await _with_usage(
        server, cursor.analysis, place, lambda found, control: renamed(found, params.new_name, control)
    )
    return positions.workspace_edit(edits, with_versions=server.takes_versions)


async def _renamable(cursor: Cursor) -> Span:
    symbols, occurrence = await cursor.occurrence()
    if not occurrence:
        raise Declined("there is no name here to rename")
    require_renamable(occurrence.symbol, symbols)
    return occurrence.span


async def _with_usage(
    server: Server, analysis: Analysis, place: Span, then: Callable[[Usage, Control], Answer]
) -> Answer:
    uris = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri or ""]
    folders, buffers = [path for uri in uris if (path := to_fs_path(uri))], server.project.buffers
    try:
        return await analysis.with_session(
            lambda session: then(usage(place, buffers, folders, session.control), session.control)
        )
    except TimeoutError:
        raise Declined(
            f"this takes more than {analysis.budget:g} s; allow more with `cwp lsp --budget SECONDS`"
        ) from None


# Quick fixes


async def code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if params.context.only and not any(types.CodeActionKind.QuickFix.startswith(kind) for kind in params.context.only):
        return []
    (analysis, span), positions = _cursor(server, params), server.positions
    await analysis.checked()
    first, last = span.line, span.source.position(span.end)[0]
    actions: dict[object, types.CodeAction] = {}
    # Whole lines, since an editor without a mouse asks about wherever on the line the cursor is.
    for finding in analysis.findings:
        place = finding.span
        is_near = place.source is span.source and place.line <= last and first <= place.source.position(place.end)[0]
        if is_near and (fix := await _fix(analysis, finding)):
            actions[fix] = types.CodeAction(
                title=fix.title,
                kind=types.CodeActionKind.QuickFix,
                diagnostics=server.diagnostics([finding]),
                # Editors apply a preferred fix unseen. Changing someone's judgments is her own decision.
                is_preferred=finding.code != CONFLICT,
                edit=positions.workspace_edit(fix.edits, with_versions=server.takes_versions),
            )
    return list(actions.values())


async def _fix(analysis: Analysis, finding: Finding) -> Fix | None:
    checked = await analysis.checked()
    if finding.code != CONFLICT or not checked:
        return None if finding.fix is None else suggestion(Edit(finding.span, finding.fix))
    symbols = await analysis.symbols()
    try:
        return await analysis.with_session(
            lambda session: revision(session, checked, symbols, analysis.loader, finding.span)
        )
    except TimeoutError:
        return None


# Answers beside their queries


async def inlay_hints(server: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    hints, positions = await _hints(server, params.text_document.uri), server.positions
    placed = ((positions.position(hint.span.source, hint.span.end), hint) for hint in hints)
    return [
        types.InlayHint(position, f"→ {hint.label}", tooltip=hint.details, padding_left=True)
        for position, hint in placed
        if params.range.start.line <= position.line <= params.range.end.line
    ]


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    """The same answers, for an editor that has no inlay hints."""
    if server.capability("text_document.inlay_hint") is not None:
        return []
    hints, positions = await _hints(server, params.text_document.uri), server.positions
    return [types.CodeLens(positions.range(hint.span), types.Command(f"→ {hint.label}", "")) for hint in hints]


async def _hints(server: Server, uri: str) -> list[Hint]:
    """Those of the newest text: an editor that gets an error instead may not ask again."""
    while (analysis := server.project.model_of(uri)) and (buffer := server.project.buffer(uri)):
        try:
            solution, checked = await analysis.solved(), await analysis.checked()
        except asyncio.CancelledError:
            if (request := asyncio.current_task()) and request.cancelling():
                raise
        else:
            if server.project.model_of(uri) is analysis:
                return list(solution.hints(checked.steps, buffer.source)) if checked else []
    return []


REQUESTS: dict[str, tuple[Callable[..., Any], object]] = {
    types.TEXT_DOCUMENT_HOVER: (hover, None),
    types.TEXT_DOCUMENT_COMPLETION: (completion, types.CompletionOptions(trigger_characters=['"'])),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (document_symbols, None),
    types.TEXT_DOCUMENT_FORMATTING: (formatting, None),
    types.TEXT_DOCUMENT_DEFINITION: (definition, None),
    types.TEXT_DOCUMENT_REFERENCES: (references, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (prepare_rename, None),
    types.TEXT_DOCUMENT_RENAME: (rename, None),
    types.TEXT_DOCUMENT_CODE_ACTION: (code_actions, types.CodeActionOptions([types.CodeActionKind.QuickFix])),
    types.TEXT_DOCUMENT_INLAY_HINT: (inlay_hints, None),
    types.TEXT_DOCUMENT_CODE_LENS: (code_lenses, None),
}
