"""The file that a model came from and goes back to."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from cwplang import files
from cwplang.repl.screen import Refusal
from cwplang.workspace import Workspace


@dataclass
class Document:
    path: Path | None = None
    digest: str | None = None
    """Of the file when it was last read or written here. Any other content is someone else's work."""
    substance: str = ""
    """Of the model at that time."""
    line_end: str = "\n"

    def is_behind(self, workspace: Workspace) -> bool:
        """Whether there is anything unsaved. Asking a question is no work to be lost."""
        return substance(workspace) != self.substance

    def is_at(self, path: Path) -> bool:
        return self.path is not None and os.path.realpath(self.path) == os.path.realpath(path)


def substance(workspace: Workspace) -> str:
    return "\n".join(entry.text for entry in workspace.entries if entry.text.strip() and not entry.is_query)


def digest_of(path: Path) -> str | None:
    try:
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else None
    except OSError:
        return None


def write(path: Path, data: bytes, may_replace: Callable[[], bool]) -> str | None:
    """The digest of what was written, or None if the file had to be left alone."""
    digest = sha256(data).hexdigest()
    try:
        if path.is_dir():
            raise Refusal(f"{path} is a folder", "name a file inside it")
        if path.exists():
            if not os.access(path, os.W_OK):
                raise Refusal(f"{path} is read-only", "name another file")
            if digest_of(path) != digest and not may_replace():
                return None
        files.write_atomically(path, data)
    except OSError as error:
        is_folder_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        advice = f"there is no folder {path.parent}" if is_folder_missing else "nothing was changed; try another place"
        raise Refusal(f"can't write {path}: {(error.strerror or str(error)).lower()}", advice) from None
    return digest
