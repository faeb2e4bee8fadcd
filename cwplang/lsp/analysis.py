"""All that is worked out about one version of one open file, in stages that the next edit cancels."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from cwplang import limits
from cwplang.control import Control
from cwplang.files import identity
from cwplang.lsp import findings
from cwplang.lsp.background import in_background
from cwplang.lsp.buffers import Buffer, BufferLoader, Buffers
from cwplang.lsp.checking import Checked, check, new_session
from cwplang.lsp.findings import Finding
from cwplang.lsp.solving import Solution
from cwplang.lsp.symbols import Symbols
from cwplang.session import Session
from cwplang.syntax.parser import Parsed, parse

Answer = TypeVar("Answer")

_PAUSE = 0.1
"""Between checking and solving, in seconds. While keys come faster than this, the solver never starts."""

log = logging.getLogger(__name__)


class Analysis:
    def __init__(
        self, buffer: Buffer, buffers: Buffers, budget: float, earlier: "Analysis | None", on_news: Callable[[], None]
    ) -> None:
        self.source, self.buffers, self.budget = buffer.source, buffers, budget
        self.loader = BufferLoader.over(buffers)
        self.solution = Solution()
        self.findings: list[Finding] = earlier.findings if earlier else []
        self.files: set[str] = earlier.files if earlier else {identity(self.source.name)}
        """The file and those that it includes."""
        self.latest: Checked | None = earlier.latest if earlier else None
        self.is_checked = False
        """Until it is, the three above are those of the version before."""
        self.is_cancelled = False

        self._on_news = on_news
        self._session = new_session(self.loader)
        # Parsing can't be stopped. In a queue, the versions of a huge file that were typed meanwhile are skipped.
        self._parser: ThreadPoolExecutor = earlier._parser if earlier else ThreadPoolExecutor(1)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._parsed = self._start(in_background(self._parse, Control(), queue=self._parser))
        self._checked = self._start(self._check())
        self._solved = self._start(self._solve())
        self._symbols: asyncio.Task[Symbols] | None = None

    def cancel(self) -> None:
        self.is_cancelled = True
        for task in self._tasks:
            task.cancel()

    def depends_on(self, key: str) -> bool:
        return not self.is_checked or key in self.loader.named

    # The stages are shielded, so that a request that is withdrawn does not stop one that others wait for.

    async def parsed(self) -> Parsed:
        return await asyncio.shield(self._parsed)

    async def checked(self) -> Checked | None:
        return await asyncio.shield(self._checked)

    async def solved(self) -> Solution:
        await asyncio.shield(self._solved)
        return self.solution

    async def symbols(self) -> Symbols:
        self._symbols = self._symbols or self._start(self._index())
        return await asyncio.shield(self._symbols)

    async def with_session(self, work: Callable[[Session], Answer], session: Session | None = None) -> Answer:
        """Raises TimeoutError past the budget. A session serves one thread at a time, so each request gets a new one."""
        session = session or new_session(self.loader)
        return await self._start(in_background(partial(work, session), session.control, self.budget))

    def _start(self, stage: Coroutine[Any, Any, Answer]) -> asyncio.Task[Answer]:
        task = asyncio.create_task(stage)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if self.is_cancelled:
            task.cancel()
        return task

    def _parse(self) -> Parsed:
        return Parsed((), ()) if len(self.source.text) > limits.MODEL_BYTES else parse(self.source)

    async def _index(self) -> Symbols:
        control = Control()
        work = partial(Symbols, self.source, await self.parsed(), self.loader, control.checkpoint)
        return await in_background(work, control)

    async def _check(self) -> Checked | None:
        parsed, checked, trouble = await self.parsed(), None, ""
        if len(self.source.text) > limits.MODEL_BYTES:
            trouble = f"this file is past the limit of {limits.MODEL_BYTES >> 20} MB: move its numbers into a table"
        else:
            try:
                checked = await self.with_session(lambda session: check(session, parsed), self._session)
            except Exception as error:
                trouble = f"only the syntax was checked: {self._excuse(error, 'cwp lint')}"
        diagnostics = checked.diagnostics if checked else parsed.diagnostics
        found = [findings.from_diagnostic(each, self.source) for each in diagnostics]
        if checked and checked.model:
            found += findings.carried_over(self.findings, self.loader)
        self.files, self.is_checked = {identity(self.source.name), *self.loader.included}, True
        self.latest = checked or self.latest
        self._report(found, trouble)
        return checked

    async def _solve(self) -> None:
        checked = await self.checked()
        if not checked or not checked.model:
            return
        await asyncio.sleep(_PAUSE)
        solution = self.solution

        def report() -> None:
            diagnostics = (*checked.diagnostics, *solution.failures)
            found = [findings.from_diagnostic(each, self.source) for each in diagnostics]
            found += [each for conflict in solution.conflicts or () for each in findings.from_conflict(conflict)]
            self._report(found, solution.obstacle and f"not checked for contradictions: {solution.obstacle}")

        try:
            on_conflicts = partial(asyncio.get_running_loop().call_soon_threadsafe, report)
            await self.with_session(lambda session: solution.find(session, checked, on_conflicts), self._session)
        except Exception as error:
            solution.excuse = self._excuse(error, "cwp run")
            if solution.conflicts is None:
                solution.obstacle = solution.excuse
        report()

    def _excuse(self, error: Exception, command: str) -> str:
        if isinstance(error, TimeoutError):
            return f"the editor allows {self.budget:g} s, and `{command}` has no limit"
        log.error("failed on %s", self.source.name, exc_info=error)
        return f"cwp failed with {type(error).__name__}, which is a bug; the server's log has the details"

    def _report(self, found: list[Finding], trouble: str) -> None:
        if not self.is_cancelled:
            found += [findings.unfinished(self.source, trouble)] if trouble else []
            self.findings = [*found, *findings.pointers(found, self.source, self.loader)]
            self._on_news()
