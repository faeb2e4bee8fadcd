"""Calling a function in a helper process, which can be stopped at any moment and has no terminal to print on.

A helper serves one call at a time, is kept for the next, and ends when its caller does.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from cwplang.control import Control

Answer = TypeVar("Answer")

_idle: list[subprocess.Popen[bytes]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class HelperFailed(Exception):
    """The process could not be started, or ended without an answer."""


def call(control: Control, function: Callable[..., Answer], *arguments: object) -> Answer:
    """What the function returns. It, its arguments and its answer must be fit for `pickle`."""
    helper = _helper()
    assert helper.stdin and helper.stdout
    try:
        with control.interruptible(helper.kill):
            pickle.dump((function, arguments), helper.stdin)
            helper.stdin.flush()
            answer: Answer = pickle.load(helper.stdout)
    except BaseException as error:
        _end(helper)
        control.checkpoint()
        if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
            raise HelperFailed(f"its process ended with status {helper.returncode}") from None
        raise
    _idle.append(helper)
    return answer


def _helper() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (helper := _idle.pop()).poll() is not None:
            _end(helper)
        return helper
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the caller to act on.
        )
    except OSError as error:
        raise HelperFailed(f"its process could not be started ({error.strerror})") from None


def _end(helper: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), helper:
        helper.kill()
    helper.wait()


@atexit.register
def _end_idle_helpers() -> None:
    while _idle:
        _end(_idle.pop())


def _serve() -> None:
    """The helper's side. It listens while it works, so as to hear at once that the caller has gone."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            function, arguments = calls.get()
            pickle.dump(function(*arguments), answers)
            answers.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
