"""Noting which files a model reads, so that saving it replaces none of them."""

import os
from pathlib import Path

from cwplang.diagnostics import Span
from cwplang.files import FileLoader


class RecordingLoader(FileLoader):
    def __init__(self) -> None:
        super().__init__()
        self.named: set[str] = set()
        """The real path of each file that has been asked for."""

    def locate(self, path: str, named_at: Span) -> Path:
        located = super().locate(path, named_at)
        if "\0" not in path:
            self.named.add(os.path.realpath(located))
        return located
