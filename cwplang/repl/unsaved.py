"""Unsaved work: keeping its draft in step with the model, and the commands for the drafts of earlier runs."""

from pathlib import Path

from cwplang.diagnostics import Problem
from cwplang.repl import drafts
from cwplang.repl.document import Document
from cwplang.repl.filing import bring_in
from cwplang.repl.screen import Refusal
from cwplang.repl.shell import Shell
from cwplang.workspace import Workspace


class Backup:
    """Keeps the draft in step with the model, and says so once if it can't."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._is_failing = False

    def update(self, workspace: Workspace | None = None) -> None:
        """`workspace` is an edit of the shell's model that is about to take its place."""
        shell, was_failing = self._shell, self._is_failing
        workspace = workspace or shell.workspace
        assert shell.keeper
        try:
            if shell.document.is_behind(workspace) and workspace.entries:
                shell.keeper.keep(workspace, shell.document.path, shell.document.digest)
            else:
                shell.keeper.discard()
            self._is_failing = False
        except (OSError, Problem) as error:
            self._is_failing = True
            if not was_failing:
                shell.error_screen.note(f"No draft can be kept ({error}), so `:save` before you leave.", "yellow")

    def finish(self) -> None:
        shell = self._shell
        assert shell.keeper
        self.update()
        if self._is_failing:
            shell.screen.note("This model is not saved, and no draft of it could be kept:", "yellow")
            shell.screen.example(shell.workspace.text.rstrip())
        elif shell.is_unsaved and shell.workspace.entries:
            shell.keeper.release()
            shell.screen.note("Your unsaved work is kept: `:restore` brings it back next time.", "dim")


def list_drafts(shell: Shell, _: str) -> None:
    if found := drafts.abandoned():
        shell.screen.columns((str(number), draft.description) for number, draft in enumerate(found, 1))
        shell.screen.note("`:restore N` brings one back, and `:discard N` deletes it.", "dim")
    else:
        shell.screen.note("No unsaved work is waiting.")


def restore(shell: Shell, argument: str) -> None:
    draft = _draft(argument or "1")
    file = draft.file
    if file and file.is_relative_to(Path.cwd()):
        file = file.relative_to(Path.cwd())
    bring_in(shell, draft.source, Document(file, draft.digest), "Restored" + (f" your edit of {file}" if file else ""))
    if shell.keeper:
        shell.keeper.keep(shell.workspace, file, draft.digest)
        draft.discard()


def discard(shell: Shell, argument: str) -> None:
    draft = _draft(argument)
    draft.discard()
    shell.screen.note(f"Deleted the draft of {draft.description}")


def _draft(argument: str) -> drafts.Draft:
    found = {str(number): draft for number, draft in enumerate(drafts.abandoned(), 1)}
    if not found:
        raise Refusal("no unsaved work is waiting", "`:load FILE` reads a saved model")
    if argument not in found:
        message = f"there is no draft {argument}" if argument else "`:discard` needs a draft's number"
        raise Refusal(message, "`:drafts` lists them, with their numbers")
    return found[argument]
