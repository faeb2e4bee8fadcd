"""A model's text cut into whole lines, which is how it is added to, replaced and dropped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cwplang.diagnostics import Source, Span
from cwplang.semantics.expressions import linear
from cwplang.syntax import tree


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

    def declares(self, names: set[str]) -> bool:
        declared = {name for statement in self.statements for name in tree.declared_names(statement)}
        return bool(names) and not declared.isdisjoint({*names, tree.ANY_NAME})

    def around(self, statement: tree.Statement) -> tuple[str, str, str]:
        """The text before one of its statements, the statement's own, and the text after it."""
        source, start, end = statement.span
        offset = source.line_starts[self.line - source.first_line]
        return self.text[: start - offset], source.text[start:end], self.text[end - offset :]


def cut(source: Source, statements: Sequence[tree.Statement]) -> Iterator[Entry]:
    lines, waiting = source.text.split("\n") if source.text else [], list(reversed(statements))
    first = source.first_line
    while first < source.first_line + len(lines):
        last, held = first, []
        while waiting and waiting[-1].span.line <= last:
            held.append(waiting.pop())
            last = source.position(held[-1].span.end - 1)[0]
        yield Entry(first, "\n".join(lines[first - source.first_line : last - source.first_line + 1]), tuple(held))
        first = last + 1


def pieces(entries: Iterable[Entry], earlier: Iterable[Entry]) -> Iterator[str]:
    """Runs of lines that only need appending, and between them, one by one, the statements that need more."""
    declared = {identity_of(each) for entry in earlier for each in entry.statements}
    run: list[str] = []
    for entry in entries:
        is_plain = True
        for statement in entry.statements:
            identity = identity_of(statement)
            is_plain &= not (identity and identity in declared) and not as_bounds(statement)
            declared.add(identity)
        if is_plain:
            run.append(entry.text)
            continue
        yield from (["\n".join(run)] if run else [])
        run = []
        *others, last = entry.statements
        yield from (entry.around(statement)[1] for statement in others)
        yield "".join(entry.around(last)[1:])
    yield from (["\n".join(run)] if run else [])


def identity_of(statement: tree.Statement) -> tuple[object, ...] | None:
    """What two declarations have in common if one replaces the other."""
    if not isinstance(statement, tree.Let | tree.Decision):
        return None
    return type(statement), statement.name.text, *(index.span.text for index in statement.name.indices)


def as_bounds(statement: tree.Statement) -> tree.Query | None:
    """The query that a term stands for when nothing is said of it."""
    match statement:
        case tree.Judgment(span, tree.Call() | tree.Arithmetic() | tree.Prefix(operator="-") as term, clauses):
            is_term = linear.mentions_term(term) or (isinstance(term, tree.Call) and term.function.text == "U")
            return tree.Query(span, "bounds", (term,), clauses) if is_term else None
    return None
