"""The commands that read and write files."""

import os
from functools import partial
from pathlib import Path

from cwplang import files
from cwplang.diagnostics import Source, listed, plural
from cwplang.render import FIGURE_FORMATS
from cwplang.repl import feedback
from cwplang.repl.document import Document, digest_of, substance, write
from cwplang.repl.screen import Refusal
from cwplang.repl.shell import Shell


def load(shell: Shell, argument: str) -> None:
    """With no name, the same file again: it has been edited elsewhere."""
    open_file(shell, _path(argument) or _own_file(shell, "load"))


def open_file(shell: Shell, path: Path) -> None:
    # The digest is taken first, so that an edit made meanwhile counts as one not seen.
    digest = digest_of(path)
    source = files.read_model(path)
    document = Document(path, digest, line_end="\r\n" if "\r\n" in source.text else "\n")
    bring_in(shell, source, document, f"Loaded {path}")
    document.substance = substance(shell.workspace)


def save(shell: Shell, argument: str, *, is_forced: bool = False) -> None:
    path = _path(argument) or _own_file(shell, "save")
    workspace, document = shell.workspace, shell.document
    if not any(entry.statements for entry in workspace.entries):
        raise Refusal("the model is empty, so there is nothing to save", "start with: states a, b, c")
    shell.loader.named.clear()
    # Reading it afresh tells which files it needs, and what `cwp run` will warn of.
    diagnostics = shell.work(lambda: shell.session.compile(Source(workspace.name, workspace.text))).diagnostics
    if files.identity(path) in shell.loader.named:
        raise Refusal(f"the model reads {path}, so it can't take that file's place", "name another file")

    def may_replace() -> bool:
        if is_forced or (document.is_at(path) and digest_of(path) == document.digest):
            return True
        is_changed = document.is_at(path) and document.digest
        return _allows(shell, f"{path} {'has been changed elsewhere' if is_changed else 'exists'}", f":save! {path}")

    data = workspace.text_for(path).replace("\n", document.line_end).encode()
    if digest := write(path, data, may_replace):
        document.path, document.digest, document.substance = path, digest, substance(workspace)
        shell.screen.note(f"Saved {plural(workspace.next_line - 1, 'line')} to {path}.")
        shell.error_screen.diagnostics(diagnostics)


def plot(shell: Shell, argument: str, *, is_forced: bool = False) -> None:
    if not shell.results:
        raise Refusal("there is no answer to plot yet", "ask a query first, such as `rank` or `mbr P(a)`")
    result, model = shell.results[-1], shell.document.path
    path = _path(argument) or Path(f"{model.stem}-{result.query}.svg" if model else f"{result.query}.svg")
    if (file_format := path.suffix[1:].lower()) not in FIGURE_FORMATS:
        suffixes = listed((f".{each}" for each in FIGURE_FORMATS), "or")
        raise Refusal(f"{path} names no kind of figure", f"end the name in {suffixes}")

    from cwplang.render import figures

    if (figure := figures.figure(result)) is None:
        raise Refusal(
            f"this answer to `{result.query}` has no figure", "`:plot` draws the last answer; try `rank` or `mbr`"
        )
    may_replace = partial(_allows, shell, f"{path} exists", f":plot! {path}")
    if write(path, figures.encode(figure, file_format), lambda: is_forced or may_replace()):
        shell.screen.note(f"Saved the figure of `{result.query}` to {path}.")


def bring_in(shell: Shell, source: Source, document: Document, heading: str) -> None:
    change = shell.work(lambda: shell.workspace.load(source))
    displaces = shell.is_unsaved and change.workspace.lineage is not shell.workspace.lineage

    def announce() -> None:
        shell.screen.note(f"{heading}: {feedback.counts(change.workspace.model)}.")
        if displaces:
            shell.screen.note("It takes the place of unsaved work, which `:undo` brings back.", "dim")

    shell.move_to(change, announce)
    shell.documents[shell.workspace.lineage] = document


def _allows(shell: Shell, reason: str, forced: str) -> bool:
    if not shell.confirm:
        raise Refusal(f"{reason}, and was left as it is", f"name another file, or replace it with `{forced}`")
    if not (is_allowed := shell.confirm(f"{reason}. Replace it?")):
        shell.screen.note("Nothing was written.")
    return is_allowed


def _own_file(shell: Shell, command: str) -> Path:
    if not shell.document.path:
        raise Refusal(f"`:{command}` needs a file's name", f"write it as in `:{command} model.cwp`")
    return shell.document.path


def _path(argument: str) -> Path | None:
    """The rest of the line is the name, spaces and all. Quotes around it are optional."""
    if len(argument) > 1 and argument[0] == argument[-1] and argument[0] in "\"'":
        argument = argument[1:-1]
    if "\0" in argument:
        raise Refusal("a file's name can't hold a null character", "type the name again")
    return Path(os.path.expanduser(argument)) if argument else None
