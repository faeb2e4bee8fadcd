"""Threads that are used again and again.

FLINT gives each thread that makes a long integer a store of 225 KB, which outlives the thread. Telling FLINT to clean up
is not enough: any number that is still in use, or in a cache, holds on to part of the store.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

_Job = tuple[Callable[[], object], threading.Event]

_idle: list[SimpleQueue[_Job]] = []
"""The inbox of each thread that has nothing to do."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def start(work: Callable[[], object]) -> threading.Event:
    """Starts work that must not raise in another thread, at once. The event that is returned is set when it ends."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="cwplang", daemon=True).start()
    finished = threading.Event()
    inbox.put((work, finished))
    return finished


def _serve(inbox: SimpleQueue[_Job]) -> None:
    while True:
        work, finished = inbox.get()
        work()
        del work  # It may hold a whole model.
        _idle.append(inbox)
        finished.set()
