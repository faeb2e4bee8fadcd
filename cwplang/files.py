"""Reading the files that a model is made of, and writing files safely."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source, Span, closest
from cwplang.watch import Stamp, Watch

if TYPE_CHECKING:
    from cwplang.tables.grid import Grid

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHEET = re.compile(r"(?i)(.+?\.(?:xls[xmb]?|ods))#(.+)")


def read_model(path: Path, named_at: Span | None = None) -> Source:
    try:
        if named_at:
            require_plain_file(path, named_at)
        with path.open("rb") as stream:
            return decode(stream, str(path), named_at)
    except (OSError, ValueError) as error:
        raise unreadable(path, error, named_at) from None


def decode(stream: BinaryIO, name: str, named_at: Span | None = None) -> Source:
    data = stream.read(limits.MODEL_BYTES + 1)
    if len(data) > limits.MODEL_BYTES:
        message = f"{name} is past the limit of {limits.MODEL_BYTES >> 20} MB for a model file"
        raise Problem(Code.LIMIT, named_at, message, "move the numbers into a table, and read it with `from`")
    try:
        return Source(name, data.decode("utf-8-sig"), is_aside=named_at is not None)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"{name} is not UTF-8 text: line {line} has a byte that UTF-8 does not allow"
        raise Problem(Code.UNREADABLE_FILE, named_at, message, "save it again with the encoding UTF-8") from None


def require_plain_file(path: Path, named_at: Span) -> None:
    """A model can name only ordinary files: a device or a pipe could keep it waiting for ever."""
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        message = f"{path} is {'a folder' if stat.S_ISDIR(mode) else 'a device or a pipe'}, not a file"
        raise Problem(Code.UNREADABLE_FILE, named_at, message, "name a file")


def unreadable(path: Path, error: OSError | ValueError, named_at: Span | None) -> Problem:
    advice = "check the path and its permissions"
    if isinstance(error, FileNotFoundError):
        meant = closest(path.name, os.listdir(path.parent)) if os.access(path.parent, os.R_OK) else None
        advice = "a path is relative to the file that names it" if named_at else "check the path"
        advice = f"did you mean {path.with_name(meant)}?" if meant else advice
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return Problem(Code.UNREADABLE_FILE, named_at, f"can't read {path}: {reason.lower()}", advice)


def write_atomically(path: Path, data: bytes) -> None:
    """The file is left either as it was or whole. It keeps its permissions, and a link to it stays a link."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        path.write_bytes(data)
        return
    scratch = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with scratch.open("xb") as stream:
            if target.exists():
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def read_table(path: Path, sheet: str | None, named_at: Span) -> Grid:
    """A file is taken for what it holds, whatever its extension."""
    if path.stat().st_size > limits.TABLE_BYTES:
        message = f"{path} is past the limit of {limits.TABLE_BYTES >> 20} MB for a table"
        raise Problem(Code.LIMIT, named_at, message, "keep only the columns that are needed, or split the file")
    with path.open("rb") as stream:
        is_workbook = stream.read(4) in _WORKBOOK_SIGNATURES
    if is_workbook:
        from cwplang.tables.workbook import read_workbook

        return read_workbook(path, sheet)
    from cwplang.tables.delimited import Delimited

    return Delimited(path)


def identity(name: str | Path) -> str:
    """The same for a file by whatever path."""
    return str(name) if "\0" in str(name) else os.path.normcase(os.path.realpath(name))


def without_detours(path: str | Path) -> Path:
    """The same file by a path with no `folder/..` in it. Above a linked folder lies the parent of its target."""
    path, plain = Path(path), Path(os.path.normpath(path))
    if os.pardir not in path.parts or identity(plain.parent) == identity(path.parent) or "\0" in str(path):
        return plain
    real = Path(os.path.realpath(path.parent), path.name)
    return real if path.is_absolute() else way_to(real, Path())


def way_to(path: str | Path, folder: str | Path) -> Path:
    """The path that leads from a folder to a file: relative if one can be, and through links where that works."""
    target = without_detours(Path(path).absolute())
    try:
        way = Path(os.path.relpath(target, folder))
        if identity(Path(folder, way.parent)) == identity(target.parent):
            return way
        return Path(os.path.relpath(Path(os.path.realpath(target.parent), target.name), os.path.realpath(folder)))
    except ValueError:  # On Windows no relative path leads to another drive.
        return target


class FileLoader:
    """Reads what a model names, as it stands at the time."""

    def __init__(self, watch: Watch | None = None) -> None:
        self._watch = watch
        self.named: dict[str, Path] = {}
        """Each file that has been asked for, found or not, by its identity."""
        self.models: dict[str, Source] = {}
        """Each model file that has been read, likewise."""
        self._tables: dict[tuple[Path, str | None], tuple[tuple[int, ...], Grid]] = {}

    def locate(self, path: str, named_at: Span) -> Path:
        """Text that came from no file, such as standard input, has a name without a folder: the current one."""
        located = without_detours(Path(named_at.source.name).parent / path)
        self.named[identity(located)] = located
        if self._watch:
            self._watch.add(located)
        return located

    def model(self, path: str, named_at: Span) -> Source:
        located = self.locate(path, named_at)
        source, key = read_model(located, named_at), identity(located)
        if key not in self.models or self.models[key].text != source.text:
            self.models[key] = source
        return self.models[key]

    def table(self, path: str, named_at: Span) -> Grid:
        in_workbook = _SHEET.fullmatch(path)
        file, sheet = in_workbook.groups() if in_workbook else (path, None)
        located = self.locate(file, named_at)
        try:
            require_plain_file(located, named_at)
            stamp = Stamp.of(located)
            if (kept := self._tables.get((located, sheet))) and kept[0] == stamp.marks:
                return kept[1]
            grid = read_table(located, sheet, named_at)
        except (OSError, ValueError) as error:
            raise unreadable(located, error, named_at) from None
        if stamp.is_settled:
            self._tables[located, sheet] = stamp.marks, grid
        return grid
