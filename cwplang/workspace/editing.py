"""Adding, replacing, dropping and undoing. Every change is checked, and one with errors changes nothing."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from cwplang.diagnostics import Code, Diagnostic, Problem, Source, listed
from cwplang.model.model import Model
from cwplang.model.plan import Step
from cwplang.semantics.elaborate import Elaboration
from cwplang.session import Session, has_errors
from cwplang.syntax import tree
from cwplang.syntax.parser import parse
from cwplang.watch import Watch
from cwplang.workspace.entries import Entry, as_bounds, cut, identity_of, pieces
from cwplang.workspace.paths import files_in, relocated

MOST_UNDONE = 500


class Change(NamedTuple):
    workspace: Workspace
    """After the change; as it was, if there are errors."""
    diagnostics: tuple[Diagnostic, ...] = ()
    steps: tuple[Step, ...] = ()
    """What the new statements ask, for `Session.answer`."""
    replaced: tuple[Entry, ...] = ()
    """The entries, as they were, whose declarations gave way to new ones."""
    stranded: tuple[Entry, ...] = ()
    """Earlier queries that were dropped because the change left them nothing to ask about."""


@dataclass(frozen=True, eq=False)
class Workspace:
    """Every change gives a new one. The paths in its text are relative to the current folder."""

    session: Session
    name: str
    """What diagnostics call it. It has no folder."""
    elaboration: Elaboration
    entries: tuple[Entry, ...] = ()
    model: Model | None = None
    past: tuple[Workspace, ...] = ()
    lineage: object = field(default_factory=object)
    """The same through edits, and another after a `load` or a `reset`: it tells which file an undo has led back to."""
    watch: Watch = field(default_factory=Watch)
    changes_seen: int = 0
    """The watch's count when the files that the model names were read."""

    @staticmethod
    def start(session: Session, name: str = "<repl>", watch: Watch | None = None) -> Workspace:
        """`watch` is that of the session's loader. With it, `add` takes up changes to tables and included files."""
        watch = watch or Watch()
        return Workspace(session, name, session.empty, watch=watch, changes_seen=watch.changes())

    @property
    def text(self) -> str:
        return "".join(f"{entry.text}\n" for entry in self.entries)

    @property
    def next_line(self) -> int:
        return self.entries[-1].lines.stop if self.entries else 1

    def add(self, text: str) -> Change:
        """All of the text, or none of it.

        A `let` or `decision` that is there already is replaced where it stands. A bare term asks for its bounds and is
        not kept. Nor is a query that has been asked since the model last changed.
        """
        source = Source(self.name, _unix(text).rstrip(), self.next_line)
        statements, syntax_errors = parse(source)
        if syntax_errors:
            return Change(self, syntax_errors)
        total = self._reread()
        if has_errors(total.diagnostics):
            return total
        for piece in pieces(cut(source, statements), self.entries):
            change = total.workspace._add_piece(piece)
            if has_errors(change.diagnostics):
                return Change(self, change.diagnostics)
            total = Change(
                change.workspace,
                total.diagnostics + change.diagnostics,
                total.steps + change.steps,
                total.replaced + change.replaced,
                total.stranded + change.stranded,
            )
        if total.workspace is self:
            return total
        # A query is no step of its own to undo: after a judgment and a `check`, it is the judgment that is regretted.
        if self.past and not total.replaced and all(e.is_query for e in total.workspace.entries[len(self.entries) :]):
            return total._replace(workspace=replace(total.workspace, past=self.past))
        return self._step_to(total)

    def drop(self, lines: Container[int]) -> Change:
        """Without the entries that have any of these lines. The later ones move up."""
        change = self._rearranged([each for each in self.entries if not any(line in lines for line in each.lines)])
        spans = [each.span for each in change.diagnostics if each.code is Code.UNKNOWN_NAME]
        if needy := [entry.line for entry in self.entries if any(map(entry.holds, spans))]:
            message = f"what was to be dropped is used on line{'s' if len(needy) > 1 else ''} {listed(needy)}"
            problem = Problem(Code.UNKNOWN_NAME, spans[0], message, "drop what uses it first, or along with it")
            return Change(self, (problem.diagnostic,))
        return self._step_to(change)

    def load(self, source: Source) -> Change:
        """A file's text, comments and all, in place of everything here. Its `steps` are the file's queries."""
        text = _unix(source.text)
        try:
            text = relocated(Source(source.name, text), Path(source.name).parent, Path())
        except Problem as problem:
            return Change(self, (problem.diagnostic,))
        change = Workspace.start(self.session, self.name, self.watch)._append(text.rstrip())
        if has_errors(change.diagnostics):
            # They will be mended in the file, so they should name it.
            _, plan = self.session.extend(self.session.empty, *parse(source))
            return Change(self, plan.diagnostics if has_errors(plan.diagnostics) else change.diagnostics)
        return self._step_to(change)

    def reset(self) -> Workspace:
        return self._step_to(Change(Workspace.start(self.session, self.name, self.watch))).workspace

    def undo(self) -> Workspace | None:
        """As it was before its last change, and before the queries that followed that."""
        return replace(self.past[-1], past=self.past[:-1]) if self.past else None

    def text_for(self, path: Path) -> str:
        """What a file at `path` must hold to name the same files as this does. Raises a Problem if none can."""
        return "".join(
            f"{relocated(Source(self.name, text, line), Path(), path.parent) if any(files_in(statements)) else text}\n"
            for line, text, statements in self.entries
        )

    def _reread(self) -> Change:
        """With the files that it names as they are now, and with the warnings about its tables if one has changed."""
        if (changes := self.watch.changes()) == self.changes_seen:
            return Change(self)
        change = replace(self, changes_seen=changes)._rearranged(list(self.entries), told=[Code.BAD_TABLE])
        return change._replace(workspace=self) if has_errors(change.diagnostics) else change

    def _step_to(self, change: Change) -> Change:
        if change.workspace is self:
            return change
        if change.workspace.text == self.text:
            # There is nothing to undo, though the files that it names may have changed.
            return change._replace(workspace=replace(change.workspace, past=self.past, lineage=self.lineage))
        past = (*self.past[1 - MOST_UNDONE :], replace(self, past=()))
        return change._replace(workspace=replace(change.workspace, past=past))

    def _add_piece(self, text: str) -> Change:
        for entry in reversed(self.entries):
            if entry.is_query and entry.text.split() == text.split():
                return self._asking(entry.statements)
            if entry.statements and not entry.is_query:
                break
        source = Source(self.name, text, self.next_line, is_typed=True)
        match parse(source).statements:
            case [statement] if query := as_bounds(statement):
                return self._asking([query])
            case [statement] if identity := identity_of(statement):
                for index, entry in enumerate(self.entries):
                    for old in entry.statements:
                        if identity_of(old) == identity:
                            return self._redeclare(index, old, Entry(self.next_line, text, (statement,)))
        return self._append(text)

    def _asking(self, queries: Sequence[tree.Statement]) -> Change:
        _, plan = self.session.extend(self.elaboration, queries)
        return Change(self, plan.diagnostics, plan.steps)

    def _append(self, text: str) -> Change:
        source = Source(self.name, text, self.next_line)
        statements, syntax_errors = parse(source)
        elaboration, plan = self.session.extend(self.elaboration, statements, syntax_errors)
        if has_errors(plan.diagnostics):
            return Change(self, plan.diagnostics)
        entries = (*self.entries, *cut(source, statements))
        return Change(
            replace(self, elaboration=elaboration, entries=entries, model=plan.model), plan.diagnostics, plan.steps
        )

    def _redeclare(self, index: int, old: tree.Statement, new: Entry) -> Change:
        """In place or, if the new declaration uses names that came later, just below the last of those."""
        entry, others = self.entries[index], [*self.entries[:index], *self.entries[index + 1 :]]
        (before, _, after), (_, statement, comment) = entry.around(old), new.around(new.statements[0])
        if "#" in comment:
            after = comment if len(entry.statements) == 1 else after + comment
        source = Source(self.name, before + statement + after, entry.line)
        if source.text == entry.text:
            return Change(self)
        revised = Entry(entry.line, source.text, parse(source).statements)
        while True:
            change = self._rearranged([*others[:index], revised, *others[index:]])
            unknown = [each.span for each in change.diagnostics if each.code is Code.UNKNOWN_NAME and each.span]
            needed = {_base(span.text) for span in unknown if revised.holds(span)}
            later = [at for at in range(index, len(others)) if others[at].declares(needed)]
            if not later:
                break
            index = later[0] + 1
        if not has_errors(change.diagnostics):
            return change._replace(replaced=(entry,))
        return Change(self, tuple(_explained(error, old) for error in change.diagnostics))

    def _rearranged(self, entries: list[Entry], told: Container[Code] = ()) -> Change:
        """Checks the entries under the line numbers that the analyst knows them by, and only then renumbers them.

        Their warnings have been heard before, so only those with the codes in `told` are passed on.
        """
        stranded: list[Entry] = []
        while True:
            elaboration, plan = self.session.extend(self.session.empty, [s for e in entries for s in e.statements])
            errors = [each for each in plan.diagnostics if each.is_error]
            if not errors:
                break
            queries = [entry for entry in entries if entry.is_query and any(entry.holds(e.span) for e in errors)]
            if others := [error for error in errors if not any(query.holds(error.span) for query in queries)]:
                return Change(self, tuple(others))
            stranded += queries
            entries = [entry for entry in entries if entry not in queries]
        workspace = replace(self, elaboration=elaboration, entries=tuple(entries), model=plan.model)
        if [entry.line for entry in entries] != [1, *(entry.lines.stop for entry in entries)][:-1]:
            blank = replace(self, elaboration=self.session.empty, entries=())
            renumbered = blank._append(workspace.text[:-1])
            if has_errors(renumbered.diagnostics):  # A file that it names has changed just now.
                return Change(self, renumbered.diagnostics)
            workspace = renumbered.workspace
        return Change(
            workspace, tuple(each for each in plan.diagnostics if each.code in told), stranded=tuple(stranded)
        )


def _unix(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _base(name: str) -> str:
    return name.split('"')[1] if name.startswith('"') else name.partition("[")[0]


def _explained(error: Diagnostic, old: tree.Statement) -> Diagnostic:
    """A name that went with the declaration replaced was not misspelt, so the usual advice would mislead."""
    if error.code is not Code.UNKNOWN_NAME or not error.span or _base(error.span.text) not in tree.declared_names(old):
        return error
    advice = (
        "the new declaration takes the old one's place, so it can't rest on that, or on names declared after its use"
    )
    return replace(error, help=advice, fix=None)
