"""Running a model from Python: whole, or a few statements at a time."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flint import fmpq

from cwplang import files, limits, session
from cwplang.api import bindings
from cwplang.api.data import Tables, Values, exact_values
from cwplang.api.errors import ModelError, ModelWarning
from cwplang.api.loader import StandIns
from cwplang.api.results import Results
from cwplang.control import Control
from cwplang.diagnostics import Code, Diagnostic, Problem, Severity, Source
from cwplang.render.terminal import printed
from cwplang.syntax import tree
from cwplang.watch import Watch
from cwplang.workspace import Change, Workspace


def run(
    text: str,
    *,
    values: Values | None = None,
    tables: Tables | None = None,
    queries: str | Iterable[str] = (),
    jobs: int | None = None,
    effort: float = 1,
) -> Results:
    """Answers a model, or raises ModelError. The paths in its text are relative to the current folder.

    `values` binds names to numbers or flat arrays, and overrides a top-level `let`. `tables` stands DataFrames or lists
    of dicts in for the files that the text names. `queries` replace the model's own. `jobs` is the number of threads,
    and `effort` multiplies the budget of each search over chances and unknowns.
    """
    with raising():
        source = checked("<text>", text)
        if re.fullmatch(r"[^\n#=]*\.cwp", text):
            raise Problem(
                Code.UNREADABLE_FILE, None, "`run` takes a model's text, not a path", "for a file, call `load`"
            )
        return _warned(answer(source, _queries(queries), values, tables, _control(jobs, effort)))


def load(
    path: str | os.PathLike[str],
    *,
    values: Values | None = None,
    tables: Tables | None = None,
    queries: str | Iterable[str] = (),
    jobs: int | None = None,
    effort: float = 1,
) -> Results:
    """As `run`, for the model in a file. The paths in it are relative to its folder."""
    with raising():
        return _warned(answer(files.read_model(Path(path)), _queries(queries), values, tables, _control(jobs, effort)))


class Session:
    """A model that grows a call at a time, as in the REPL. A call that fails leaves it as it was."""

    def __init__(
        self, *, values: Values | None = None, tables: Tables | None = None, jobs: int | None = None, effort: float = 1
    ) -> None:
        watch = Watch()
        with raising():
            self._loader, self._bound = _data(values, tables, watch)
        core = session.Session(loader=self._loader, values=self._bound, control=_control(jobs, effort))
        self._workspace = Workspace.start(core, "<session>", watch)

    @property
    def text(self) -> str:
        """The model so far, which `run` would answer alike, given the same `values` and `tables`."""
        return self._workspace.text

    def add(self, text: str) -> Results:
        """Adds statements, and answers the queries among them. A `let` or `decision` replaces one of the same name."""
        with raising():
            checked(self._workspace.name, text)
            return _warned(self._adopt(lambda: self._added(text)))

    def load(self, path: str | os.PathLike[str]) -> Results:
        """Puts a file's model in place of this one, and answers its queries."""
        with raising():
            source = files.read_model(Path(path))
            self._loader.follow(Path(path).parent)
            return _warned(
                self._adopt(lambda: self._checked_against_data(self._workspace.load(source), is_complete=True))
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model that answers as this one does: with the `values` in it, and its paths made to lead from there."""
        with raising():
            text = self._workspace.session.control.run(lambda: self._with_values(Path(path)))
            files.write_atomically(Path(path), text.encode())
        left_out = (
            _warning(
                f"tables[{name!r}] is not saved with the model", "write it to that file, or pass it in `tables` again"
            )
            for name in self._loader.used
        )
        _warned(Results((), left_out))

    def undo(self) -> bool:
        """Takes back the last change, if there is one."""
        earlier = self._workspace.undo()
        self._workspace = earlier or self._workspace
        return earlier is not None

    def reset(self) -> None:
        self._workspace = self._workspace.reset()

    def __repr__(self) -> str:
        return self.text.rstrip("\n") or "# An empty model"

    def _added(self, text: str) -> Change:
        """The `let` of a name in `values` is only its default, so a new one would be ignored without a word."""
        change = self._workspace.add(text)
        for old in (each for entry in change.replaced for each in entry.statements):
            if isinstance(old, tree.Let) and old.name.span.text in self._bound and not _has(change.workspace, old):
                message = f"{old.name.span.text} is set by `values`, so another `let` would change nothing"
                raise Problem(Code.DECLARED_TWICE, old.name.span, message, "leave it out of `values`")
        # A name may yet be used further down, but an answer that is given now goes without it.
        return self._checked_against_data(change, is_complete=bool(change.steps))

    def _checked_against_data(self, change: Change, *, is_complete: bool) -> Change:
        """With warnings of the queries that it dropped and, if it `is_complete`, of the data that the model never uses."""
        if session.has_errors(change.diagnostics):
            return change
        workspace = change.workspace
        asked = [step.span.source for step in change.steps if step.span and step.span.source.is_typed]
        unused = self._loader.unused(self._bound, [Source("", workspace.text), *asked]) if is_complete else ()
        dropped = (
            _warning(
                f"dropped a query that no longer applies: {entry.text}", "ask it again, of what the model now holds"
            )
            for entry in change.stranded
        )
        return change._replace(diagnostics=(*change.diagnostics, *dropped, *unused))

    def _with_values(self, path: Path) -> str:
        """The text for a file at `path`."""
        workspace = self._workspace
        everything = "\n".join([workspace.text, *(each.text for each in self._loader.models.values())])
        values = {name: value for name, value in self._bound.items() if bindings.mentions(everything, name)}
        if values and self._loader.models:
            source = Source(workspace.name, bindings.written_into(Source(workspace.name, workspace.text), values))
            plain = session.Session(loader=self._loader, control=workspace.session.control)
            for error in plain.compile(source).diagnostics:
                if error.code is Code.DECLARED_TWICE and error.span and error.span.source.is_aside:
                    message = (
                        f"the saved model can't hold the value of {error.span.text}: an included file has its `let`"
                    )
                    advice = "move that `let` into the model; or write out `.text`, and pass the `values` again"
                    raise Problem(Code.BAD_OVERRIDE, error.span, message, advice)
        return bindings.written_into(Source(workspace.name, workspace.text_for(path)), values)

    def _adopt(self, edit: Callable[[], Change]) -> Results:
        core = self._workspace.session
        change = core.control.run(edit)
        steps = () if session.has_errors(change.diagnostics) else change.steps
        found, failures = core.control.run(lambda: core.answer(steps))
        results = Results(found, change.diagnostics + failures)
        self._workspace = change.workspace
        return results


def _has(workspace: Workspace, statement: tree.Statement) -> bool:
    return any(each.span.text == statement.span.text for entry in workspace.entries for each in entry.statements)


def answer(
    source: Source,
    more: Sequence[Source],
    values: Values | None,
    tables: Tables | None,
    control: Control,
    *,
    is_cell: bool = False,
) -> Results:
    """`more` goes on from the source, and replaces its queries."""
    loader, exact = _data(values, tables)
    core = session.Session(loader=loader, values=exact, control=control, is_interactive=is_cell)
    results, diagnostics = core.control.run(lambda: core.run(source, more))
    if results or not session.has_errors(diagnostics):
        diagnostics += tuple(loader.unused(exact, [source, *more]))
    return Results(results, diagnostics)


def checked(name: str, text: object, *, is_typed: bool = False) -> Source:
    if not isinstance(text, str):
        message = f"a model's text must be a str, and this is of type {type(text).__name__}"
        raise Problem(Code.UNREADABLE_FILE, None, message, "for a file, call `load`")
    if len(text) > limits.MODEL_BYTES:
        message = f"this text is past the limit of {limits.MODEL_BYTES >> 20} MB for a model"
        raise Problem(Code.LIMIT, None, message, "pass the numbers in `values` or `tables`")
    return Source(name, text.removeprefix("\ufeff"), is_typed=is_typed, is_aside=is_typed)


def _queries(queries: str | Iterable[str]) -> list[Source]:
    return [checked("<query>", text, is_typed=True) for text in ([queries] if isinstance(queries, str) else queries)]


def _data(
    values: Values | None, tables: Tables | None, watch: Watch | None = None
) -> tuple[StandIns, dict[str, fmpq | Sequence[fmpq]]]:
    return StandIns({} if tables is None else tables, watch), exact_values({} if values is None else values)


def _control(jobs: int | None, effort: float) -> Control:
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be 1 or more, not {jobs}")
    if not 0 < effort <= 1e6:
        raise ValueError(f"effort must be above 0, and at most a million, not {effort}")
    return Control(jobs, effort=effort)


def _warning(message: str, advice: str) -> Diagnostic:
    return Diagnostic(Code.NO_EFFECT, None, message, advice, severity=Severity.WARNING)


@contextmanager
def raising() -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise ModelError([problem.diagnostic]) from None


def _warned(results: Results) -> Results:
    """A script that takes one number from the results must still hear that, say, a table's last row was left out."""
    for diagnostic in results.diagnostics:
        if diagnostic.severity is Severity.WARNING:
            warnings.warn(printed(diagnostics=[diagnostic]), ModelWarning, stacklevel=3)
    return results
