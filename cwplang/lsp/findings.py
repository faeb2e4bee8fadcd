"""What gets underlined: the compiler's diagnostics, and each conflict on all of its lines."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol.types import DiagnosticSeverity as Severity

from cwplang.diagnostics import Diagnostic, Note, Source, Span, listed, plural
from cwplang.engine.verdict import Verdict
from cwplang.files import identity
from cwplang.lsp.buffers import BufferLoader
from cwplang.queries.check import Conflict
from cwplang.queries.result import Ref
from cwplang.render.answers.check import mismatch, out_of_order
from cwplang.render.prose import who

CONFLICT = "conflict"
_MOST_LINKS = 20
_MOST_LINKS_IN_ALL = 500
"""A conflict of n lines would otherwise carry n² links, all sent again after each key."""


class Finding(NamedTuple):
    span: Span
    severity: Severity
    code: str
    message: str
    related: tuple[Note, ...] = ()
    fix: str | None = None


def from_diagnostic(diagnostic: Diagnostic, root: Source) -> Finding:
    return Finding(
        diagnostic.span or _first_line(root),
        Severity.Error if diagnostic.is_error else Severity.Warning,
        diagnostic.code.value,
        diagnostic.full_message + (f"\nhelp: {diagnostic.help}" if diagnostic.help else ""),
        diagnostic.notes,
        diagnostic.fix if diagnostic.span else None,
    )


def unfinished(root: Source, message: str) -> Finding:
    """Says that the lack of other findings is no clean bill of health."""
    return Finding(_first_line(root), Severity.Information, "unfinished", message)


def from_conflict(conflict: Conflict) -> Iterator[Finding]:
    """A contradiction is an answer and not a mistake, so it is a warning."""
    places: dict[Span, list[Ref]] = {}
    for ref in conflict.bounds:
        places.setdefault(ref.span, []).append(ref)
    notes = [Note(span, _bounds(refs)) for span, refs in places.items()]
    assumed = [Note(ref.span, ref.text) for ref in conflict.assumptions[:_MOST_LINKS]]
    links = min(len(notes) - 1, _MOST_LINKS, 1 + _MOST_LINKS_IN_ALL // len(notes))
    severity = Severity.Information if conflict.rounding else Severity.Warning
    for at, own in enumerate(notes):
        # The next ones round a circle, so that following the links leads to all.
        others = [notes[(at + step) % len(notes)] for step in range(1, links + 1)]
        others.sort(key=lambda note: note.span.line)
        names = list(dict.fromkeys(_line(note.span, own.span) for note in (*others, *assumed)))
        names += [f"{len(notes) - len(others) - 1:,} more"] if len(notes) - 1 > len(others) else []
        against = f"contradicts line{'s' if len(names) > 1 else ''} {listed(names, most=len(names))}"
        message = f"{own.message} {against}" if names else f"{own.message} can't all hold"
        yield Finding(own.span, severity, CONFLICT, message + _reason(conflict), (*others, *assumed))


def pointers(findings: Sequence[Finding], root: Source, loader: BufferLoader) -> Iterator[Finding]:
    """An included file may not be open, so the `include` that leads to its findings is underlined too."""
    behind: dict[Span, list[Finding]] = {}
    for finding in findings:
        span, seen = finding.span, set()
        while span.source is not root and span not in seen:
            seen.add(span)
            span = loader.included.get(identity(span.source.name), span)
        if span is not finding.span and span.source is root:
            behind.setdefault(span, []).append(finding)
    for span, found in behind.items():
        notes = tuple(Note(each.span, each.message.partition("\n")[0]) for each in found[:_MOST_LINKS])
        message = (
            f"{plural(len(found), 'problem')} in what this includes, the first on line {_line(notes[0].span, span)}"
        )
        yield Finding(span, min(each.severity for each in found), "included", f"{message}: {notes[0].message}", notes)


def carried_over(findings: Iterable[Finding], loader: BufferLoader) -> Iterator[Finding]:
    """The conflicts whose lines an edit left alone. Showing them until the model is solved again saves a flicker."""
    for finding in findings:
        if finding.code == CONFLICT:
            span = _moved(finding.span, loader)
            related = [Note(moved, note.message) for note in finding.related if (moved := _moved(note.span, loader))]
            if span and len(related) == len(finding.related):
                yield finding._replace(span=span, related=tuple(related))


def _moved(span: Span, loader: BufferLoader) -> Span | None:
    """Text before an edit keeps its distance from the start, and text after it its distance from the end."""
    old, new = span.source, loader.current(span.source)
    for shift in 0, len(new.text) - len(old.text):
        if span.start + shift >= 0 and new.text.startswith(old.text[span.start : span.end], span.start + shift):
            return Span(new, span.start + shift, span.end + shift)
    return None


def _first_line(source: Source) -> Span:
    return Span(source, 0, len(source.line(1)))


def _line(span: Span, seen_from: Span) -> str:
    return f"{span.line}" if span.source is seen_from.source else f"{span.line} of {Path(span.source.name).name}"


def _bounds(refs: list[Ref]) -> str:
    return listed((ref.text + (f" ({who(ref)})" if who(ref) else "") for ref in refs), most=3)


def _reason(conflict: Conflict) -> str:
    reason = f": {mismatch(conflict)}" if conflict.gap else ""
    reason = f": {out_of_order(conflict.crossing)}" if conflict.crossing else reason
    if conflict.rounding:
        return f"{reason}, which is only rounding" if reason else ", but only by rounding"
    return reason + (", unless the condition never happens" if conflict.verdict is Verdict.PARTIAL_LOSS else "")
