"""The commands that show and rearrange the model's lines."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from cwplang.diagnostics import Source
from cwplang.repl.screen import Refusal
from cwplang.repl.shell import Shell
from cwplang.workspace import Change, Entry, Workspace

_MOST_ECHOED = 10
_STRETCH = re.compile(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?")


def list_lines(shell: Shell, argument: str) -> None:
    entries = shell.workspace.entries
    if argument:
        wanted = _line_numbers(shell.workspace, argument, "list")
        shell.screen.listing(entry for entry in entries if not wanted.isdisjoint(entry.lines))
    elif entries:
        shell.screen.listing(entries)
    else:
        shell.screen.note("The model is empty.")


def drop(shell: Shell, argument: str) -> None:
    old = shell.workspace
    lines = _line_numbers(old, argument, "drop")
    dropped = [entry for entry in old.entries if not lines.isdisjoint(entry.lines)]
    heading = "Dropped; the later lines move up:" if dropped[0].line < old.next_line - _size(dropped) else "Dropped:"
    shell.move_to(shell.work(lambda: old.drop(lines)), lambda: _echo(shell, heading, dropped))


def undo(shell: Shell, _: str) -> None:
    if not (earlier := shell.workspace.undo()):
        raise Refusal("there is nothing to undo", "`:drop N` takes out any line that `:list` shows")
    _travel(shell, earlier, (*shell.state.undone, shell.workspace))


def redo(shell: Shell, _: str) -> None:
    if not shell.state.undone:
        raise Refusal("there is nothing to redo", "`:redo` brings back what `:undo` has just taken back")
    _travel(shell, shell.state.undone[-1], shell.state.undone[:-1])


def reset(shell: Shell, _: str) -> None:
    message = "The model is empty." + (" `:undo` brings the old one back." if shell.workspace.entries else "")
    shell.move_to(Change(shell.workspace.reset()), lambda: shell.screen.note(message))


def run(shell: Shell, _: str) -> None:
    source = Source(shell.workspace.name, shell.workspace.text)
    if not any(entry.statements for entry in shell.workspace.entries):
        raise Refusal("the model is empty", "start with: states a, b, c")
    shell.show(shell.work(lambda: shell.session.run(source)))


def _travel(shell: Shell, new: Workspace, undone: tuple[Workspace, ...]) -> None:
    old = shell.workspace.entries
    matcher = SequenceMatcher(None, [entry.text for entry in old], [entry.text for entry in new.entries])
    differences = [ends for kind, *ends in matcher.get_opcodes() if kind != "equal"]

    def announce() -> None:
        _echo(shell, "Took out:", [entry for start, end, _, _ in differences for entry in old[start:end]])
        _echo(shell, "Put back:", [entry for _, _, start, end in differences for entry in new.entries[start:end]])

    shell.move_to(Change(new), announce, undone)


def _echo(shell: Shell, heading: str, entries: Sequence[Entry]) -> None:
    if entries:
        shell.screen.note(heading, "dim")
        shell.screen.listing(entries[:_MOST_ECHOED])
    if rest := entries[_MOST_ECHOED:]:
        shell.screen.note(f"      and {_size(rest):,} more", "dim")


def _size(entries: Sequence[Entry]) -> int:
    return sum(len(entry.lines) for entry in entries)


def _line_numbers(workspace: Workspace, argument: str, command: str) -> set[int]:
    """Reads `3`, `3, 5` or `3-7`."""
    usage = f"write `:{command} 3`, `:{command} 3, 5` or `:{command} 3-7`, with the numbers that `:list` shows"
    stretches = re.sub(r"\s*(-|\.\.)\s*", r"\1", argument).replace(",", " ").split()
    if not stretches:
        raise Refusal(f"`:{command}` needs a line number", usage)
    numbers: set[int] = set()
    for stretch in stretches:
        if not (ends := _STRETCH.fullmatch(stretch)):
            raise Refusal(f"{stretch} is not a line number", usage)
        first, last = sorted((int(ends[1]), int(ends[2] or ends[1])))
        if first < 1 or last >= workspace.next_line:
            extent = f"the lines are 1 to {workspace.next_line - 1}" if workspace.entries else "the model is empty"
            raise Refusal(f"there is no line {last if first else 0}", extent)
        numbers.update(range(first, last + 1))
    return numbers
