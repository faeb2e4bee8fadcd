"""A model built a few statements at a time. It is always a text without errors, which could be saved and run."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from cwplang.diagnostics import Code, Diagnostic, Problem, Source, Span, listed
from cwplang.model.model import Model
from cwplang.model.plan import Step
from cwplang.semantics.elaborate import Elaboration
from cwplang.session import Session, has_errors
from cwplang.syntax import tree
from cwplang.syntax.parser import parse

MOST_UNDONE = 500


class Entry(NamedTuple):
    """Whole lines: a statement with any others that share a line with it, or a comment, or a blank line."""

    line: int
    text: str
    statements: tuple[tree.Statement, ...]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)

    @property
    def is_query(self) -> bool:
        return bool(self.statements) and all(isinstance(each, tree.Question) for each in self.statements)

    def holds(self, span: Span | None) -> bool:
        return span is not None and any(
            span.source is each.span.source and each.span.start <= span.start <= each.span.end
            for each in self.statements
        )

    def around(self, statement: tree.Statement) -> tuple[str, str, str]:
        """The text before one of its statements, the statement's own, and the text after it."""
        source, start, end = statement.span
        offset = source.line_starts[self.line - source.first_line]
        return self.text[: start - offset], source.text[start:end], self.text[end - offset :]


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

    @staticmethod
    def start(session: Session, name: str = "<repl>") -> Workspace:
        return Workspace(session, name, session.empty)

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
        total = Change(self)
        for piece in self._pieces(_cut(source, statements)):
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
            message = f"what was to be dropped is used on line{'s' * (len(needy) > 1)} {listed(needy)}"
            problem = Problem(Code.UNKNOWN_NAME, spans[0], message, "drop what uses it first, or along with it")
            return Change(self, (problem.diagnostic,))
        return self._step_to(change)

    def load(self, source: Source) -> Change:
        """A file's text, comments and all, in place of everything here. Its `steps` are the file's queries."""
        text = _unix(source.text)
        try:
            text = _relocated(Source(source.name, text), Path(source.name).parent, Path())
        except Problem as problem:
            return Change(self, (problem.diagnostic,))
        change = Workspace.start(self.session, self.name)._append(text.rstrip())
        if has_errors(change.diagnostics):
            # They will be mended in the file, so they should name it.
            _, plan = self.session.extend(self.session.empty, *parse(source))
            return Change(self, plan.diagnostics if has_errors(plan.diagnostics) else change.diagnostics)
        return self._step_to(change)

    def reset(self) -> Workspace:
        return self._step_to(Change(Workspace.start(self.session, self.name))).workspace

    def undo(self) -> Workspace | None:
        """As it was before its last change, and before the queries that followed that."""
        return replace(self.past[-1], past=self.past[:-1]) if self.past else None

    def text_for(self, path: Path) -> str:
        """What a file at `path` must hold to name the same files as this does. Raises a Problem if none can."""
        return "".join(
            f"{_relocated(Source(self.name, text, line), Path(), path.parent) if any(_files(statements)) else text}\n"
            for line, text, statements in self.entries
        )

    def _step_to(self, change: Change) -> Change:
        if change.workspace is self:
            return change
        if change.workspace.text == self.text:
            # There is nothing to undo, though the files that it names may have changed.
            return change._replace(workspace=replace(change.workspace, past=self.past, lineage=self.lineage))
        past = (*self.past[1 - MOST_UNDONE :], replace(self, past=()))
        return change._replace(workspace=replace(change.workspace, past=past))

    def _pieces(self, entries: Iterable[Entry]) -> Iterator[str]:
        """Runs of lines that only need appending, and between them, one by one, the statements that need more."""
        declared = {_identity(each) for entry in self.entries for each in entry.statements}
        run: list[str] = []
        for entry in entries:
            is_plain = True
            for statement in entry.statements:
                identity = _identity(statement)
                is_plain &= not (identity and identity in declared) and not _as_bounds(statement)
                declared.add(identity)
            if is_plain:
                run.append(entry.text)
                continue
            yield from ["\n".join(run)] * bool(run)
            run = []
            *others, last = entry.statements
            yield from (entry.around(statement)[1] for statement in others)
            yield "".join(entry.around(last)[1:])
        yield from ["\n".join(run)] * bool(run)

    def _add_piece(self, text: str) -> Change:
        for entry in reversed(self.entries):
            if entry.is_query and entry.text.split() == text.split():
                return self._asking(entry.statements)
            if entry.statements and not entry.is_query:
                break
        source = Source(self.name, text, self.next_line, is_typed=True)
        match parse(source).statements:
            case [statement] if query := _as_bounds(statement):
                return self._asking([query])
            case [statement] if identity := _identity(statement):
                for index, entry in enumerate(self.entries):
                    for old in entry.statements:
                        if _identity(old) == identity:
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
        entries = (*self.entries, *_cut(source, statements))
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
            later = [at for at in range(index, len(others)) if _declares(others[at], needed)]
            if not later:
                break
            index = later[0] + 1
        if not has_errors(change.diagnostics):
            return change._replace(replaced=(entry,))
        return Change(self, tuple(_explained(error, old) for error in change.diagnostics))

    def _rearranged(self, entries: list[Entry]) -> Change:
        """Checks the entries under the line numbers that the analyst knows them by, and only then renumbers them."""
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
        return Change(workspace, stranded=tuple(stranded))


def _unix(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _cut(source: Source, statements: Sequence[tree.Statement]) -> Iterator[Entry]:
    lines, waiting = source.text.split("\n") if source.text else [], list(reversed(statements))
    first = source.first_line
    while first < source.first_line + len(lines):
        last, held = first, []
        while waiting and waiting[-1].span.line <= last:
            held.append(waiting.pop())
            last = source.position(held[-1].span.end - 1)[0]
        yield Entry(first, "\n".join(lines[first - source.first_line : last - source.first_line + 1]), tuple(held))
        first = last + 1


def _identity(statement: tree.Statement) -> tuple[object, ...] | None:
    """What two declarations have in common if one replaces the other."""
    if not isinstance(statement, tree.Let | tree.Decision):
        return None
    return type(statement), statement.name.text, *(index.span.text for index in statement.name.indices)


def _as_bounds(statement: tree.Statement) -> tree.Query | None:
    """The query that a term stands for when nothing is said of it."""
    match statement:
        case tree.Judgment(span, tree.Call() | tree.Arithmetic() | tree.Prefix(operator="-") as term, clauses):
            is_term = tree.mentions_term(term) or (isinstance(term, tree.Call) and term.function.text == "U")
            return tree.Query(span, "bounds", (term,), clauses) if is_term else None
    return None


def _base(name: str) -> str:
    return name.split('"')[1] if name.startswith('"') else name.partition("[")[0]


def _declares(entry: Entry, names: set[str]) -> bool:
    declared = {name for statement in entry.statements for name in tree.declared_names(statement)}
    return bool(names) and not declared.isdisjoint({*names, tree.ANY_NAME})


def _explained(error: Diagnostic, old: tree.Statement) -> Diagnostic:
    """A name that went with the declaration replaced was not misspelt, so the usual advice would mislead."""
    if error.code is not Code.UNKNOWN_NAME or not error.span or _base(error.span.text) not in tree.declared_names(old):
        return error
    advice = (
        "the new declaration takes the old one's place, so it can't rest on that, or on names declared after its use"
    )
    return replace(error, help=advice, fix=None)


def _relocated(source: Source, old: Path, new: Path) -> str:
    """The text of a model in folder `old`, with its relative paths rewritten to lead from `new` to the same files."""
    text = source.text
    if os.path.abspath(old) == os.path.abspath(new):
        return text
    for span, path in reversed(list(_files(parse(source).statements))):
        if path and not os.path.isabs(path):
            try:
                moved = Path(os.path.relpath(old / path, new)).as_posix()
            except ValueError:  # On Windows no relative path leads to another drive.
                moved = os.path.abspath(old / path)
            if re.search(r'["\r\n]', moved):
                message = f"the path would be {moved}, and a model can't name one with a quote or a line end in it"
                raise Problem(Code.UNREADABLE_FILE, span, message, "rename the folder, or work from inside it")
            text = f'{text[: span.start]}"{moved}"{text[span.end :]}'
    return text


def _files(statements: Iterable[tree.Statement]) -> Iterator[tree.File]:
    for statement in statements:
        for part in statement.files if isinstance(statement, tree.FromTable) else statement:
            if isinstance(part, tree.File):
                yield part
            elif isinstance(part, tree.Block):
                yield from _files(part.statements)
