"""Keeping GLOP's log off the caller's terminal. It logs trouble that it goes on to overcome, and no parameter stops it.

OR-Tools' own way, `init_logging`, aborts the process if the caller has used it too. So this sets the level in Abseil, the
library that OR-Tools logs through, and only while a solve is running. Where that can't be reached, it does nothing.
"""

import ctypes
import threading
from collections.abc import Callable
from contextlib import suppress

from ortools.linear_solver import _pywraplp

_ABSEIL = "_ZN4absl12lts_20250814"
"""How the names start in the release that OR-Tools 9.15 ships."""
_FATAL = 3


class _Quiet:
    """A context that any number of threads may be in. The last to leave puts the caller's level back."""

    def __init__(self) -> None:
        self._level: Callable[[], int] = lambda: _FATAL
        self._set_level: Callable[[int], object] = lambda _: None
        with suppress(OSError, AttributeError):
            library = ctypes.PyDLL(_pywraplp.__file__)
            self._level, self._set_level = (
                library[f"{_ABSEIL}11MinLogLevelEv"],
                library[f"{_ABSEIL}14SetMinLogLevelENS0_18LogSeverityAtLeastE"],
            )
        self._lock = threading.Lock()
        self._inside = self._before = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = self._level()
                self._set_level(_FATAL)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._set_level(self._before)


quiet = _Quiet()
