"""A line on standard error once work has taken a second."""

import shutil
import time
from typing import Self, TextIO

from cwplang.control import Control

_DELAY = 1.0
_LOG_EVERY = 10.0


class Progress:
    """On a terminal the line is redrawn, and wiped at the end. In a log there is a new one now and then."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._start = time.monotonic()
        self._next = self._start + _DELAY
        self._drawn = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._stream.write(f"\r{'':{self._drawn}}\r")
            self._stream.flush()

    def show(self, control: Control) -> None:
        now = time.monotonic()
        if now < self._next:
            return
        count = f": {min(control.done, control.total):,} of {control.total:,}" if control.total > 1 else ""
        line = f"{control.task}{count}, {now - self._start:.0f} s"
        if self._stream.isatty():
            line = line[: shutil.get_terminal_size().columns - 1]
            self._stream.write(f"\r{line:{self._drawn}}")
            self._drawn = max(self._drawn, len(line))
        else:
            self._stream.write(f"{line}\n")
            self._next = now + _LOG_EVERY
        self._stream.flush()
