"""The server itself: the files that are open, and what it tells the editor unasked."""

from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from cwplang import __version__
from cwplang.diagnostics import Source
from cwplang.lsp.findings import Finding
from cwplang.lsp.positions import Positions
from cwplang.lsp.project import Project

_WATCHED = "**/*.{cwp,inc,csv,tsv,xlsx}"


class Declined(JsonRpcException):
    """A request that can't be met. The editor shows the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value


class Server(LanguageServer):
    def __init__(self, budget: float) -> None:
        # pygls applies partial changes by lines that end where an editor's do not, which would garble the text.
        super().__init__("cwp", __version__, types.TextDocumentSyncKind.Full)
        self.project = Project(budget, self._publish, self._refresh_answers)
        self.was_shut_down = False

    @property
    def positions(self) -> Positions:
        return Positions(self.workspace.position_codec, self.project.buffers)

    @property
    def takes_versions(self) -> bool:
        return bool(self.capability("workspace.workspace_edit.document_changes"))

    def capability(self, path: str) -> Any:
        return get_capability(self.client_capabilities, path)

    def diagnostics(self, findings: Sequence[Finding]) -> list[types.Diagnostic]:
        """Two open models can find the same thing in a file that they share. It is shown once."""
        positions = self.positions
        distinct = {(each.span.start, each.span.end, each.message): each for each in findings}
        return [
            types.Diagnostic(
                range=positions.range(finding.span),
                message=finding.message,
                severity=finding.severity,
                code=finding.code,
                source="cwp",
                related_information=[
                    types.DiagnosticRelatedInformation(positions.location(span), message)
                    for span, message in finding.related
                ],
            )
            for finding in distinct.values()
        ]

    def _refresh_answers(self) -> None:
        if self.capability("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
        elif self.capability("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def _publish(self, source: Source, findings: list[Finding]) -> None:
        uri, version, _ = self.positions.buffer(source)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, self.diagnostics(findings), version))


def initialized(server: Server, _: types.InitializedParams) -> None:
    if server.capability("workspace.did_change_watched_files.dynamic_registration"):
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watch]))


def opened(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    server.project.edit(document.uri, document.version, document.text)


def changed(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes[-1:]:
        server.project.edit(params.text_document.uri, params.text_document.version, change.text)


def closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    server.project.close(params.text_document.uri)


def saved(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    server.project.reread(params.text_document.uri)


def changed_on_disk(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        server.project.changed_on_disk(change.uri)


def shutdown(server: Server, _: None) -> None:
    server.was_shut_down = True
    server.project.stop()


NOTIFICATIONS: dict[str, Callable[[Server, Any], None]] = {
    types.INITIALIZED: initialized,
    types.TEXT_DOCUMENT_DID_OPEN: opened,
    types.TEXT_DOCUMENT_DID_CHANGE: changed,
    types.TEXT_DOCUMENT_DID_CLOSE: closed,
    types.TEXT_DOCUMENT_DID_SAVE: saved,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: changed_on_disk,
    types.SHUTDOWN: shutdown,
}
