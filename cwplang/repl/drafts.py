"""Unsaved work, copied to the user's state folder after each change so that not even a crash loses it.

A draft is a model file. Each shell writes only its own, and holds a lock on it so that no other takes it for abandoned.
"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from platformdirs import user_state_path

from cwplang import files
from cwplang.diagnostics import Source
from cwplang.workspace import Workspace

_TRAILER = "# cwp draft "
"""Starts the last line, so that the model's own lines keep their numbers."""


def state_folder() -> Path:
    """Models can be confidential, so only the user may look inside."""
    folder = user_state_path("cwplang", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class Draft(NamedTuple):
    path: Path
    source: Source
    written: float
    file: Path | None
    """The file that it was an edit of."""
    digest: str | None
    """Of that file, as it was then."""

    @property
    def description(self) -> str:
        lines = self.source.text.splitlines()
        what = f"an edit of {self.file}" if self.file else next(filter(None, lines), "")[:40]
        return f"{time.strftime('%d %b %H:%M', time.localtime(self.written)).lstrip('0')}, {what}"

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.path.with_suffix(".lock").unlink(missing_ok=True)


def abandoned() -> list[Draft]:
    """The newest first."""
    drafts = []
    with suppress(OSError):
        for path in state_folder().glob("draft-*.cwp"):
            with suppress(OSError, ValueError):
                if not _is_locked(path.with_suffix(".lock")):
                    drafts.append(_read(path))
    return sorted(drafts, key=lambda draft: -draft.written)


class Keeper:
    """This shell's draft."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._lock: BinaryIO | None = None
        self._text = ""
        self._released: dict[str, Path] = {}

    def keep(self, workspace: Workspace, file: Path | None, digest: str | None) -> None:
        if not self._path:
            path = state_folder() / f"draft-{os.urandom(6).hex()}.cwp"
            self._lock = path.with_suffix(".lock").open("wb")
            _try_lock(self._lock)
            self._path = path
        if workspace.text == self._text and self._path.exists():
            return
        trailer = _TRAILER + json.dumps(
            {"file": file and str(files.without_detours(file.absolute())), "digest": digest}
        )
        files.write_atomically(self._path, f"{workspace.text_for(self._path)}{trailer}\n".encode())
        self._text = workspace.text
        if twin := self._released.pop(self._text, None):
            twin.unlink(missing_ok=True)

    def release(self) -> None:
        """Leaves the draft for `:restore` to find. The next change starts another."""
        if self._path and self._lock:
            self._released[self._text] = self._path
            self._lock.close()
            self._path.with_suffix(".lock").unlink(missing_ok=True)
        self._path, self._lock, self._text = None, None, ""

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
        self.release()


def _read(path: Path) -> Draft:
    whole, written = path.read_text("utf-8"), path.stat().st_mtime
    text, _, trailer = whole.rpartition(_TRAILER)
    try:
        about = json.loads(trailer)
        return Draft(path, Source(str(path), text), written, about["file"] and Path(about["file"]), about["digest"])
    except (ValueError, LookupError, TypeError):  # Someone has edited it, which is no reason to hide it.
        return Draft(path, Source(str(path), whole), written, None, None)


def _is_locked(path: Path) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as stream:
        return not _try_lock(stream)
    return False


def _try_lock(stream: BinaryIO) -> bool:
    """Where there are no locks, another shell can take a live draft. Its owner then writes it again."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
    return True
