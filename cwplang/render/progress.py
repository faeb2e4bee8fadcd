"""A line on standard error once work has taken a second."""

import shutil
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from cwplang.control import Control

Answer = TypeVar("Answer")

_DELAY = 1.0
_LOG_EVERY = 10.0


def watched(control: Control, work: Callable[[], Answer]) -> Answer:
    """Does the work with its progress shown, and so that Ctrl-C stops it."""
    line = _Line()
    control.on_tick = line.show
    try:
        return control.run(work)
    finally:
        line.wipe()


class _Line:
    """On a terminal it is redrawn. In a log there is a new one now and then."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._next = self._start + _DELAY
        self._drawn = 0

    def show(self, control: Control) -> None:
        now = time.monotonic()
        if now < self._next:
            return
        count = f": {min(control.done, control.total):,} of {control.total:,}" if control.total > 1 else ""
        line = f"{control.task}{count}, {now - self._start:.0f} s"
        if sys.stderr.isatty():
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{self._drawn}}", end="", file=sys.stderr, flush=True)
            self._drawn = max(self._drawn, len(line))
        else:
            print(line, file=sys.stderr, flush=True)
            self._next = now + _LOG_EVERY

    def wipe(self) -> None:
        if self._drawn:
            print(f"\r{'':{self._drawn}}\r", end="", file=sys.stderr, flush=True)
