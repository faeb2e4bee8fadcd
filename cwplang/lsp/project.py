"""The open files, which of them are parts of others, and what the editor has been told about each."""

from collections.abc import Callable
from itertools import count

from pygls.uris import to_fs_path

from cwplang.diagnostics import Source
from cwplang.files import identity
from cwplang.lsp.analysis import Analysis
from cwplang.lsp.buffers import Buffer
from cwplang.lsp.findings import Finding

Publish = Callable[[Source, list[Finding]], None]


class Project:
    def __init__(self, budget: float, publish: Publish, on_stale: Callable[[], None]) -> None:
        self.budget = budget
        self.buffers: dict[str, Buffer] = {}
        """Replaced and never changed, since other threads read it."""
        self._analyses: dict[str, Analysis] = {}
        self._publish = publish
        self._on_stale = on_stale
        """Called when a file's answers may have changed although its own text has not."""
        self._published: dict[str, tuple[Source, list[Finding]]] = {}
        self._copies: dict[str, str] = {}
        """A name for each URI that leads, through a link, to a file that is open under another. Each has its own text."""
        self._copy_numbers = count(1)

    def edit(self, uri: str, version: int, text: str) -> None:
        if (first := self.buffer(uri)) and first.uri != uri:
            self._copies[uri] = f"{_name(uri)} (copy {next(self._copy_numbers)})"
        source = Source(self._copies.get(uri) or _name(uri), text)
        key = identity(source.name)
        self.buffers = {**self.buffers, key: Buffer(uri, version, source)}
        self._analyse(key)
        self._analyse_dependents(key)
        if len(self._analyses[key].files & self.buffers.keys()) > 1:
            self._on_stale()

    def close(self, uri: str) -> None:
        key = self._key(uri)
        if analysis := self._analyses.pop(key, None):
            analysis.cancel()
            if key in self._published:
                self._publish(self._published.pop(key)[0], [])
            self.buffers = {other: buffer for other, buffer in self.buffers.items() if other != key}
            self._analyse_dependents(key)
            self._tell()
        if self._copies.pop(uri, None):
            return
        # A copy takes the place of the file that was closed.
        for other in [each for each in self._copies if identity(_name(each)) == key][:1]:
            copy = self.buffers[self._key(other)]
            self.close(other)
            self.edit(other, copy.version or 0, copy.source.text)

    def is_copy(self, uri: str) -> bool:
        return uri in self._copies

    def changed_on_disk(self, uri: str) -> None:
        if (key := identity(_name(uri))) not in self.buffers:
            self._analyse_dependents(key)

    def reread(self, uri: str) -> None:
        """For an editor that does not watch the disk: saving a model takes up any change in the files that it names."""
        analysis = self.model_of(uri)
        if analysis and not analysis.loader.named.keys() <= self.buffers.keys():
            self._analyse(identity(analysis.source.name))
            self._on_stale()

    def stop(self) -> None:
        for analysis in self._analyses.values():
            analysis.cancel()

    def buffer(self, uri: str) -> Buffer | None:
        return self.buffers.get(self._key(uri))

    def own_analysis(self, uri: str) -> Analysis | None:
        return self._analyses.get(self._key(uri))

    def model_of(self, uri: str) -> Analysis | None:
        """The analysis of the model that an open file is, or is a part of."""
        key = self._key(uri)
        models = [each for each in self._models() if key in each.files]
        own = self._analyses.get(key)
        return models[0] if own and own not in models and models else own

    def _key(self, uri: str) -> str:
        return identity(self._copies.get(uri) or _name(uri))

    def _models(self) -> list[Analysis]:
        """A file that another open one includes may lean on that one's names, so it is not judged alone."""
        return [
            analysis
            for key, analysis in self._analyses.items()
            if not any(key in other.files and outer not in analysis.files for outer, other in self._analyses.items())
        ]

    def _analyse(self, key: str) -> None:
        if earlier := self._analyses.get(key):
            earlier.cancel()
        self._analyses[key] = Analysis(self.buffers[key], self.buffers, self.budget, earlier, self._tell)

    def _analyse_dependents(self, key: str) -> None:
        dependents = [other for other, analysis in self._analyses.items() if other != key and analysis.depends_on(key)]
        for other in dependents:
            self._analyse(other)
        if dependents:
            self._on_stale()

    def _tell(self) -> None:
        """Publishes what has changed, except in the files of a model that is still being checked."""
        models = self._models()
        waiting = {key for model in models if not model.is_checked for key in model.files}
        by_source: dict[Source, list[Finding]] = {buffer.source: [] for buffer in self.buffers.values()}
        for finding in (each for model in models if model.is_checked for each in model.findings):
            by_source.setdefault(finding.span.source, []).append(finding)
        news: dict[str, tuple[Source, list[Finding]]] = {}
        for source, found in by_source.items():
            news.setdefault(identity(source.name), (source, []))[1].extend(found)
        for key in (news.keys() | self._published.keys()) - waiting:
            if key not in news:
                self._publish(self._published.pop(key)[0], [])
            elif news[key] != self._published.get(key):
                self._published[key] = news[key]
                self._publish(*news[key])


def _name(uri: str) -> str:
    """A file that was never saved goes by its URI."""
    return to_fs_path(uri) or uri
