"""Reading files, with Python's tables standing in for some of them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cwplang.api.bindings import mentions
from cwplang.api.data import Tables
from cwplang.api.frames import StandIn
from cwplang.diagnostics import Code, Diagnostic, Problem, Severity, Source, Span, closest, listed
from cwplang.files import FileLoader, identity
from cwplang.syntax import tree
from cwplang.syntax.parser import parse
from cwplang.tables.grid import Grid
from cwplang.watch import Watch


class StandIns(FileLoader):
    """A table is matched by its path as the model writes it, in whichever file."""

    def __init__(self, tables: Tables, watch: Watch | None = None) -> None:
        super().__init__(watch)
        if not isinstance(tables, Mapping) or not all(isinstance(path, str | os.PathLike) for path in tables):
            raise Problem(
                Code.BAD_TABLE, None, "`tables` must map file names to tables", 'write tables={"cases.csv": frame}'
            )
        self._grids = {str(Path(path)): StandIn(os.fspath(path), table) for path, table in tables.items()}
        self._asked_for: set[str] = set()
        self._as_written: dict[str, str] = {}

    def follow(self, folder: Path) -> None:
        """A session rewrites the paths of a model that it loads from a folder. They still name their stand-ins."""
        self._as_written |= {identity(folder / key): key for key in self._grids}

    def table(self, path: str, named_at: Span) -> Grid:
        self._asked_for.add(key := self._key(path, named_at))
        if not (grid := self._grids.get(key)):
            return super().table(path, named_at)
        if grid.numbering and grid.numbering != list(range(len(grid.numbering))):
            self._require_idle_index(grid, grid.numbering, named_at)
        return grid

    @property
    def used(self) -> list[str]:
        """The names of the stand-ins that the model has read."""
        return [grid.name for key, grid in self._grids.items() if key in self._asked_for]

    def _key(self, path: str, named_at: Span) -> str:
        key = str(Path(path))
        return key if named_at.source.is_aside or key in self._grids else self._as_written.get(identity(key), key)

    def _require_idle_index(self, grid: StandIn, index: list[int], named_at: Span) -> None:
        """Filtering and sorting leave an index that looks like labels. It is refused where the difference matters."""
        statement = _reading(parse(named_at.source).statements, named_at)
        if not statement:
            return
        shown = f"the index of tables[{grid.name!r}] ({listed(index, most=4)})"
        advice = 'if it labels the rows, name it, as with rename_axis("order"); if not, call reset_index(drop=True)'
        if statement.keyword == "decisions" and sorted(index) != list(range(len(index))):
            message = f"the decisions could be named by {shown}, or by its first column"
            raise Problem(Code.BAD_TABLE, named_at, message, advice)
        for file in statement.files:
            other = self._grids.get(self._key(file.path, file.span))
            if other and other.numbering not in (None, index):
                message = (
                    f"{shown} is not that of tables[{other.name!r}], and rows without names are joined by position"
                )
                advice = (
                    "pass one frame, joined with join(); or, to go by position, call reset_index(drop=True) on each"
                )
                raise Problem(Code.BAD_TABLE, named_at, message, advice)

    def unused(self, names: Iterable[str], sources: Iterable[Source]) -> Iterator[Diagnostic]:
        """A misspelt name would leave the model's own number, or the file on disk, in force without a word."""
        text = "\n".join(each.text for each in (*sources, *self.models.values()))
        for name in names:
            if not mentions(text, name):
                yield _unused(f"values[{name!r}]", closest(name, re.findall(r"\blet\s+(\w+)", text)))
        for key, grid in self._grids.items():
            if key not in self._asked_for:
                yield _unused(f"tables[{grid.name!r}]", closest(key, self._asked_for))


def _reading(statements: Sequence[tree.Statement], named_at: Span) -> tree.FromTable | None:
    """The `states from`, `decisions from` or `observe from` that names a file at this place."""
    for statement in statements:
        if statement.span.start <= named_at.start < statement.span.end:
            if isinstance(statement, tree.FromTable):
                return statement
            return _reading(block.statements, named_at) if (block := getattr(statement, "block", None)) else None
    return None


def _unused(what: str, meant: str | None) -> Diagnostic:
    advice = f"did you mean {meant!r}?" if meant else "use it in the model, or leave it out"
    return Diagnostic(Code.NO_EFFECT, None, f"the model never uses {what}", advice, severity=Severity.WARNING)
