"""Stopping, watching and sharing out long work."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from cwplang import threads

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_TICK = 0.1


class Cancelled(Exception):
    pass


def read_effort(text: str) -> float | None:
    """The effort that some text gives, if it is a plain number above 0."""
    return float(text) or None if re.fullmatch(r"[0-9]{0,5}\.?[0-9]{1,9}", text) else None


class Control:
    """Shared by the work, which reports here and checks in, and whoever may want it stopped, from any thread."""

    def __init__(
        self, jobs: int | None = None, on_tick: Callable[["Control"], None] | None = None, effort: float = 1.0
    ) -> None:
        self.effort = effort
        """How many times its usual budget a search over settings has."""
        self.jobs = jobs or min(os.cpu_count() or 1, 8)
        self.on_tick = on_tick
        self.task = ""
        self.done = self.total = 0
        self._is_muted = self._cancelled = False
        self._interrupts: set[Callable[[], object]] = set()
        self._stopping: list[threading.Event] = []

    def begin(self, task: str, total: int = 0) -> None:
        self.task, self.done, self.total = task, 0, total

    def expect(self, total: int) -> None:
        if not self._is_muted:
            self.begin(self.task, total)

    def advance(self) -> None:
        self.done += not self._is_muted

    @contextmanager
    def one_of(self, total: int) -> Iterator[None]:
        """Counts what is done inside as one of so many parts, whatever it counts itself."""
        done, self.total, self._is_muted = self.done, total, True
        try:
            yield
        finally:
            self.done, self.total, self._is_muted = done + 1, total, False

    def checkpoint(self) -> None:
        if self._cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._cancelled = True
        for interrupt in list(self._interrupts):
            interrupt()

    @contextmanager
    def interruptible(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """For a call into a solver, which can't reach a checkpoint but stops when `interrupt` is called."""
        self._interrupts.add(interrupt)
        try:
            self.checkpoint()
            yield
        finally:
            self._interrupts.discard(interrupt)
        self.checkpoint()

    def run(self, work: Callable[[], Answer]) -> Answer:
        """Works in another thread: Python handles Ctrl-C only in this one, and never while it is inside a solver."""
        self._stop()
        self._cancelled = False
        return self._in_threads(lambda _: work(), [None], 1, watch=True)[0]

    def map(self, function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        """`function` of each item, on up to `jobs` threads. The solver runs outside the interpreter's lock."""
        if min(self.jobs, len(items)) <= 1:
            return [function(item) for item in items]
        return self._in_threads(function, items, min(self.jobs, len(items)), watch=False)

    def _in_threads(
        self, function: Callable[[Item], Answer], items: Sequence[Item], count: int, watch: bool
    ) -> list[Answer]:
        waiting = enumerate(items)
        answers: dict[int, Answer] = {}
        failures: list[BaseException] = []

        def work() -> None:
            try:
                for index, item in waiting:
                    if not failures:
                        answers[index] = function(item)
            except BaseException as failure:
                failures.append(failure)

        ends: list[threading.Event] = []
        try:
            ends.extend(threads.start(work) for _ in range(count))
            for finished in ends:
                while not finished.wait(_TICK):
                    if watch and self.on_tick:
                        self.on_tick(self)
        except BaseException:
            self._stopping = ends
            self.cancel()
            self._stop()
            raise
        if failures:
            raise failures[0]
        return [answers[index] for index in range(len(items))]

    def _stop(self) -> None:
        """Waits for cancelled work to end. A second Ctrl-C cuts the wait short, and leaves it to the next `run`."""
        while not all(finished.wait(_TICK) for finished in self._stopping):
            self.cancel()  # A solver clears its own flag as it starts, so one request may be lost.


class Spent(Cancelled):
    """An allowance has run out."""


class Allowance(Control):
    """For work that a query can do without. It stops with the whole, and also after so many checkpoints.

    It keeps to one thread, so that it stops at the same place on every machine.
    """

    def __init__(self, whole: Control, checkpoints: float, share_of_effort: float) -> None:
        super().__init__(jobs=1, effort=whole.effort * share_of_effort)
        self._whole, self._interrupts = whole, whole._interrupts
        self.left = checkpoints * whole.effort
        self.weight = 1.0
        """What a checkpoint counts for, as the work between two of them grows."""

    def checkpoint(self) -> None:
        self._whole.checkpoint()
        self.left -= self.weight
        if self.left < 0:
            raise Spent
