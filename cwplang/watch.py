"""Noticing that a file has changed since it was read."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_CLOCK_TICK = 2
"""Seconds, on the coarsest file system. A file that was written more lately can change again and keep its stamp."""


class Stamp(NamedTuple):
    """What the file system records of a file."""

    marks: tuple[int, ...]
    is_settled: bool
    """Whether any later change is sure to change the marks."""

    @staticmethod
    def of(path: Path) -> "Stamp":
        status = path.stat()
        marks = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return Stamp(marks, abs(time.time() - status.st_mtime) > _CLOCK_TICK)


class Watch:
    """The files that a model has read, for a model that stays in memory while they are edited."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[tuple[int, ...], bytes | None]] = {}
        """Each file's marks, and its digest for as long as those can't be relied on."""
        self._changes = 0

    def add(self, path: Path) -> None:
        """To be called before the file is read."""
        self._look_at(path.absolute())

    def changes(self) -> int:
        """How many changes have been seen so far. A file that has gone is none: what was read from it stands."""
        for path in list(self._seen):
            self._look_at(path)
        return self._changes

    def _look_at(self, path: Path) -> None:
        with suppress(OSError, ValueError):
            if not path.is_file():
                return
            stamp, (marks, digest) = Stamp.of(path), self._seen.get(path, (None, None))
            now = _digest(path) if digest or not stamp.is_settled else None
            self._changes += marks is not None and (stamp.marks != marks or digest not in (None, now))
            self._seen[path] = stamp.marks, None if stamp.is_settled else now


def _digest(path: Path) -> bytes:
    from hashlib import file_digest

    with path.open("rb") as stream:
        return file_digest(stream, "sha256").digest()
