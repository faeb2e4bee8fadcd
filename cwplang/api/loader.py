"""Reading files, with Python's tables standing in for some of them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from cwplang.api.data import Tables, grid_of
from cwplang.diagnostics import Code, Diagnostic, Problem, Severity, Source, Span, closest
from cwplang.files import FileLoader, identity
from cwplang.tables.grid import Grid


class StandIns(FileLoader):
    """A table is matched by its path as the model writes it, in whichever file."""

    def __init__(self, tables: Tables) -> None:
        super().__init__()
        if not isinstance(tables, Mapping) or not all(isinstance(path, str | os.PathLike) for path in tables):
            raise Problem(
                Code.BAD_TABLE, None, "`tables` must map file names to tables", 'write tables={"cases.csv": frame}'
            )
        self._grids = {str(Path(path)): grid_of(os.fspath(path), table) for path, table in tables.items()}
        self._asked_for: set[str] = set()
        self._as_written: dict[str, str] = {}

    def follow(self, folder: Path) -> None:
        """A session rewrites the paths of a model that it loads from a folder. They still name their stand-ins."""
        self._as_written |= {identity(folder / key): key for key in self._grids}

    def table(self, path: str, named_at: Span) -> Grid:
        key = str(Path(path))
        if not named_at.source.is_aside and key not in self._grids:
            key = self._as_written.get(identity(key), key)
        self._asked_for.add(key)
        return self._grids.get(key) or super().table(path, named_at)

    def unused(self, names: Iterable[str], sources: Iterable[Source]) -> Iterator[Diagnostic]:
        """A misspelt name would leave the model's own number, or the file on disk, in force without a word."""
        text = unicodedata.normalize("NFC", "\n".join(each.text for each in (*sources, *self.models.values())))
        text = re.sub(r'("[^"\r\n]*")|#.*', r"\1", text)
        for name in names:
            if not re.search(rf"(?<!\w){re.escape(name.partition('[')[0])}(?!\w)", text):
                yield _unused(f"values[{name!r}]", closest(name, re.findall(r"\blet\s+(\w+)", text)))
        for key, grid in self._grids.items():
            if key not in self._asked_for:
                yield _unused(f"tables[{grid.name!r}]", closest(key, self._asked_for))


def _unused(what: str, meant: str | None) -> Diagnostic:
    advice = f"did you mean {meant!r}?" if meant else "use it in the model, or leave it out"
    return Diagnostic(Code.NO_EFFECT, None, f"the model never uses {what}", advice, severity=Severity.WARNING)
