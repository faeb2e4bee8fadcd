"""One conversation: the model as it stands, and what each piece of input does to it."""

import sys
from collections.abc import Callable, Iterable
from textwrap import shorten
from typing import NamedTuple, TypeVar

from cwplang.diagnostics import Diagnostic
from cwplang.files import FileLoader
from cwplang.queries.result import Result
from cwplang.render.progress import watched
from cwplang.repl import feedback
from cwplang.repl.document import Document
from cwplang.repl.drafts import Keeper
from cwplang.repl.feedback import Feedback
from cwplang.repl.screen import Screen
from cwplang.session import Run, Session, has_errors
from cwplang.watch import Watch
from cwplang.workspace import Change, Workspace

Answer = TypeVar("Answer")


class Rejected(Exception):
    """The input has errors, which have been shown."""


class State(NamedTuple):
    """All that an error or Ctrl-C must leave as it was. It changes by one assignment, once the work is done."""

    workspace: Workspace
    feedback: Feedback = Feedback()
    undone: tuple[Workspace, ...] = ()
    """For `:redo`, the latest last."""


class Shell:
    def __init__(self, confirm: Callable[[str], bool] | None = None) -> None:
        """`confirm` puts a yes-or-no question to the analyst. Without it nobody is there, and no draft is kept."""
        self.confirm = confirm
        self.keeper = Keeper() if confirm else None
        watch = Watch()
        self.loader = FileLoader(watch)
        self.session = Session(loader=self.loader, is_interactive=True)
        self.state = State(Workspace.start(self.session, watch=watch))
        self.documents: dict[object, Document] = {}
        """By the workspace's lineage."""
        self.results: tuple[Result, ...] = ()
        """Those of the last input that had any."""
        self.errors: list[Diagnostic] = []
        self.has_refused = False
        self.back_up: Callable[[Workspace], None] = lambda _: None
        """Called with a changed model before anything is said of it: a signal may end the process right after."""

    @property
    def workspace(self) -> Workspace:
        return self.state.workspace

    @property
    def document(self) -> Document:
        return self.documents.setdefault(self.workspace.lineage, Document())

    @property
    def is_unsaved(self) -> bool:
        return self.document.is_behind(self.workspace)

    @property
    def screen(self) -> Screen:
        """A new one each time, since the window may have been resized."""
        return Screen(sys.stdout)

    @property
    def error_screen(self) -> Screen:
        sys.stdout.flush()
        return Screen(sys.stderr)

    def work(self, task: Callable[[], Answer]) -> Answer:
        """With progress shown, and so that Ctrl-C stops it."""
        self.session.control.begin("reading the model")
        return watched(self.session.control, task)

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Shows them, and gives up on the input if any is an error."""
        if diagnostics := tuple(diagnostics):
            self.error_screen.diagnostics(diagnostics)
        if has_errors(diagnostics):
            self.errors += diagnostics
            raise Rejected

    def show(self, run: Run) -> None:
        self.screen.results(run.results)
        self.results = run.results or self.results
        self.report(run.diagnostics)

    def say(self, text: str) -> None:
        """Adds statements to the model, and answers what they ask."""
        old = self.workspace
        change = self.work(lambda: old.add(text))
        self.report(change.diagnostics)
        new = change.workspace
        self.back_up(new)
        if change.steps:
            self.show(self.work(lambda: self.session.answer(change.steps)))
        if new is old:
            return
        added = [] if change.replaced else [entry for entry in new.entries[len(old.entries) :] if entry.statements]
        found = None
        if not feedback.has_same_judgments(old.model, new.model):
            found = self._assess(new, old.elaboration.context.agenda.order if len(added) == 1 else None)
        if change.steps and (found or change.replaced):
            self.screen.gap()
        self._tell_of_losses(change)
        # Looking at the model without its last change is no reason to give that change up.
        undone = self.state.undone if not change.replaced and added and all(e.is_query for e in added) else ()
        self._commit(State(new, found or self.state.feedback, undone), is_told=bool(found))

    def move_to(self, change: Change, announce: Callable[[], None], undone: tuple[Workspace, ...] = ()) -> None:
        """For the commands that change the model. `announce` is called once nothing can go wrong."""
        self.report(change.diagnostics)
        if change.workspace.lineage is self.workspace.lineage:
            self.back_up(change.workspace)
        found = self._assess(change.workspace, None)
        is_told = not feedback.has_same_judgments(self.workspace.model, change.workspace.model)
        is_told &= bool(change.workspace.model and feedback.has_judgments(change.workspace.model))
        announce()
        self._tell_of_losses(change)
        self._commit(State(change.workspace, found, undone), is_told=is_told)

    def _assess(self, workspace: Workspace, since: int | None) -> Feedback:
        def assess() -> Feedback:
            self.session.control.begin("checking coherence")
            is_same_model = workspace.lineage is self.workspace.lineage
            return feedback.assess(workspace, self.state.feedback if is_same_model else Feedback(), since)

        return self.work(assess)

    def _tell_of_losses(self, change: Change) -> None:
        for entry in change.replaced:
            self.screen.note(f"Replaced line {entry.line}, which was: {_brief(entry.text)}", "dim")
        for entry in change.stranded:
            self.screen.note(f"Dropped a query that no longer applies: {_brief(entry.text)}", "dim")

    def _commit(self, state: State, *, is_told: bool) -> None:
        if is_told:
            self.screen.note(state.feedback.sentence, "green" if state.feedback.is_coherent else "yellow")
        if self.keeper and state.workspace.lineage is not self.workspace.lineage:
            self.keeper.release()
        self.state = state


def _brief(text: str) -> str:
    return shorten(text, 120, placeholder=" ...")
