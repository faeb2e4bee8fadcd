"""Work that must not hold up the next message."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from cwplang.control import Control

Answer = TypeVar("Answer")

_INSIST_EVERY = 0.1


async def in_background(
    work: Callable[[], Answer], control: Control, seconds: float | None = None, queue: Executor | None = None
) -> Answer:
    """Raises TimeoutError after `seconds`. Then, or if the caller is cancelled, the work is stopped through `control`.

    The work gets a thread of its own, unless it is to wait its turn in `queue`.
    """
    running = (queue or ThreadPoolExecutor(1)).submit(work)
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.wrap_future(running)
    finally:
        _stop(running, control)


def _stop(running: Future[Answer], control: Control) -> None:
    """A solver clears its own flag as it starts, so one request may be lost."""
    if not running.cancel() and not running.done():
        control.cancel()
        asyncio.get_running_loop().call_later(_INSIST_EVERY, _stop, running, control)
