"""Work that must not hold up the next message."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

from cwplang import threads
from cwplang.control import Control

Answer = TypeVar("Answer")

_INSIST_EVERY = 0.1


async def in_background(
    work: Callable[[], Answer], control: Control, seconds: float | None = None, queue: Executor | None = None
) -> Answer:
    """Raises TimeoutError after `seconds`. Then, or if the caller is cancelled, the work is stopped through `control`.

    The work gets a thread of its own, unless it is to wait its turn in `queue`.
    """
    running = queue.submit(work) if queue else _started(work)
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.wrap_future(running)
    finally:
        _stop(running, control)


def _started(work: Callable[[], Answer]) -> Future[Answer]:
    running: Future[Answer] = Future()
    running.set_running_or_notify_cancel()

    def call() -> None:
        try:
            running.set_result(work())
        except BaseException as failure:
            running.set_exception(failure)

    threads.start(call)
    return running


def _stop(running: Future[Answer], control: Control) -> None:
    """A solver clears its own flag as it starts, so one request may be lost."""
    if not running.cancel() and not running.done():
        control.cancel()
        asyncio.get_running_loop().call_later(_INSIST_EVERY, _stop, running, control)
