"""Drives `cwp lsp` over standard input and output, as an editor would. Positions are in UTF-16."""

import re

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities
from support import CWP

# 𝛉 and 🌧 are each one character and two code units.
OIL = """\
# What lies below.
variable 𝛉: dry, wet, "🌧 soaking"
let cost = 60 + 10
decision drill = [dry: 0, wet: 120, "🌧 soaking": 270] - cost
decision sell = 40
decision give = -80
P(𝛉 = dry) in [0.4, 0.5] @ 0.8
P("🌧 soaking") >= 0.2; P(wet) >= 0.1
rank
bounds P(wet)
"""
CLASH = "states 𝛉, b, c\nP(𝛉) >= 0.6\nP(c) <= 0.9\nP(𝛉) <= 0.9; P(b) in [0.6, 0.7]\ncheck\n"


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return len("".join(lines[: position.line])) + len(before)


def applied(text, edits):
    for start, end, new in sorted(
        ((offset(text, edit.range.start), offset(text, edit.range.end), edit.new_text) for edit in edits), reverse=True
    ):
        text = text[:start] + new + text[end:]
    return text


class File:
    """One file in the editor. A place in it is given as a stretch of its text, with ‸ at the cursor."""

    def __init__(self, client, path, text):
        self.client, self.text, self.version = client, text, 1
        self.uri = path if isinstance(path, str) else path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "cwp", 1, text)))

    def write(self, text):
        self.text, self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def at(self, place):
        before = self.text[: self.text.index(place.replace("‸", "")) + place.index("‸")]
        return {
            "text_document": self.id,
            "position": types.Position(before.count("\n"), units(before.rpartition("\n")[2])),
        }

    def under(self, stretch):
        return self.text[offset(self.text, stretch.start) : offset(self.text, stretch.end)]

    async def answers(self):
        everything = types.Range(types.Position(0, 0), types.Position(10**6, 0))
        hints = await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, everything))
        return {hint.position.line + 1: hint.label for hint in hints}

    async def findings(self):
        """The answers come last, so by then all has been published."""
        await self.answers()
        return list(self.client.diagnostics[self.uri])

    async def underlined(self):
        return [(each.code, self.under(each.range)) for each in await self.findings()]

    async def hover(self, place):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.at(place)))
        return found and found.contents.value

    async def completions(self, place):
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.at(place)))
        return {item.label: item for item in items}

    async def fixes(self, place):
        await self.answers()
        position = self.at(place)["position"]
        params = types.CodeActionParams(self.id, types.Range(position, position), types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def definitions(self, place):
        return await self.client.text_document_definition_async(types.DefinitionParams(**self.at(place)))

    async def references(self, place, *, with_declaration=True):
        params = types.ReferenceParams(context=types.ReferenceContext(with_declaration), **self.at(place))
        return await self.client.text_document_references_async(params)

    async def rename(self, place, name):
        return await self.client.text_document_rename_async(types.RenameParams(new_name=name, **self.at(place)))

    def apply(self, edit):
        for change in edit.document_changes:
            if change.text_document.uri == self.uri:
                assert change.text_document.version == self.version
                self.write(applied(self.text, change.edits))
        return self.text


async def start(capabilities, *options, root=None):
    client = await ClientServerConfig(server_command=[*CWP, "lsp", *options]).start()
    for method in types.CLIENT_REGISTER_CAPABILITY, types.WORKSPACE_INLAY_HINT_REFRESH:
        client.feature(method)(lambda params, method=method: client.asked.append(method))
    client.asked = []
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=root and root.as_uri()))
    return client


def modern(encoding="utf-16"):
    capabilities = client_capabilities("neovim@v0.11.0")
    capabilities.general.position_encodings = [encoding]
    capabilities.workspace.workspace_edit.document_changes = True
    return capabilities


async def stop(client):
    await client.shutdown_session()
    await client.stop()
