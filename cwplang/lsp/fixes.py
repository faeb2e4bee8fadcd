"""Quick fixes: the compiler's suggestion for a slip, and for a conflict the judgments as `reconcile` revises them."""

from collections.abc import Sequence
from typing import NamedTuple

from cwplang.diagnostics import Problem, Source, Span, plural
from cwplang.lp.constraints import Unverified
from cwplang.lsp.buffers import BufferLoader, Edit
from cwplang.lsp.checking import Checked, check
from cwplang.lsp.nodes import path_to, shortened
from cwplang.lsp.symbols import Symbols
from cwplang.model.beliefs import Beliefs
from cwplang.queries.reconcile import Replacement, replacements
from cwplang.render.prose import printable, who
from cwplang.session import Session
from cwplang.syntax import tree
from cwplang.syntax.parser import parse, tokenize

_MOST_COMMENTS = 40
_LONGEST_TITLE = 100


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


def suggestion(edit: Edit) -> Fix:
    title = f"Change to {edit.text}" if edit.text else f"Remove {edit.span.text}"
    return Fix(shortened(printable(title), _LONGEST_TITLE), (edit,))


def revision(session: Session, checked: Checked, symbols: Symbols, loader: BufferLoader, place: Span) -> Fix | None:
    """The whole group is revised, since that is what is known to end its contradiction."""
    groups = [group for group in _groups(checked) if any(bound.origin.span == place for bound in group.bounds)]
    try:
        revised = {old: new for group in groups for old, new in session.engine.settled(group).to_paste.items()}
        changes = [each for beliefs in checked.all_beliefs for each in replacements(beliefs, revised)]
        if changes and all(_stands_alone(change, symbols) for change in changes):
            edits = tuple(edit for change in changes for edit in _rewritten(change))
            if _are_apart(edits) and _ends_contradiction(session, checked, symbols.root, loader.after(edits)):
                texts = "; ".join(judgment for change in changes for judgment in change.judgments)
                summary = f"Reconcile {plural(len(changes), 'statement')}: {printable(texts)}"
                return Fix(shortened(summary, _LONGEST_TITLE), edits)
    except (Problem, Unverified):
        return None
    return Fix("Write the reconciled judgments in comments", _as_comments(changes)) if changes else None


def _stands_alone(change: Replacement, symbols: Symbols) -> bool:
    """One line of a loop stands for many bounds, and a prior or a bet is not in the terms that were revised."""
    span = change.ref.span
    path = path_to(symbols.files[span.source].statements, span.start) if span.source in symbols.files else []
    is_judgment = any(isinstance(node, tree.Judgment) and node.span == span for node in path)
    is_indirect = any(isinstance(node, tree.Loop | tree.Carnap) for node in path)
    return is_judgment and not (is_indirect or change.is_derived or change.ref.where)


def _rewritten(change: Replacement) -> tuple[Edit, Edit]:
    """What she said goes in a comment, with any comments inside it: a compromise must not pass for her own judgment."""
    span = source, start, end = change.ref.span
    comments = [token.text for token in tokenize(Source("", source.text[start:end])) if token.type == "COMMENT"]
    indent, ending = _layout(span)
    between = ending + indent if span.column == len(indent) + 1 else "; "
    last, column = source.position(end)
    line_end = end - column + 1 + len(source.line(last))
    record = "".join(f"  {comment}" for comment in (f"# reconciled from {span.text}", *comments))
    return Edit(span, between.join(change.judgments)), Edit(Span(source, line_end, line_end), record)


def _are_apart(edits: Sequence[Edit]) -> bool:
    """They are not if a line ends inside the next statement, or if a file is included twice."""
    spans = sorted((edit.span for edit in edits), key=lambda span: (span.source.name, span.start))
    return all(one.source is not other.source or one.end <= other.start for one, other in zip(spans, spans[1:]))


def _ends_contradiction(session: Session, before: Checked, root: Source, loader: BufferLoader) -> bool:
    """The text is compiled and solved again. A quick fix that does not fix is worse than none."""
    after = check(Session(loader=loader, control=session.control), parse(loader.current(root)))
    if not after.model or _errors(after) > _errors(before):
        return False
    old, new = (sum(bool(session.engine.losing_layer(group)) for group in _groups(each)) for each in (before, after))
    return new < old


def _groups(checked: Checked) -> list[Beliefs]:
    return [group for beliefs in checked.all_beliefs for group in beliefs.groups.values()]


def _errors(checked: Checked) -> int:
    return sum(each.is_error for each in checked.diagnostics)


def _as_comments(changes: Sequence[Replacement]) -> tuple[Edit, ...]:
    notes: dict[Span, list[str]] = {}
    for ref, judgments, is_derived in changes:
        context = "; ".join(part for part in (who(ref), ("as what it amounts to" if is_derived else "")) if part)
        label = "# reconciled" + (f" ({context})" if context else "")
        start = ref.span.start - ref.span.column + 1
        notes.setdefault(Span(ref.span.source, start, start), []).extend(f"{label}: {each}" for each in judgments)
    edits = []
    for span, lines in notes.items():
        indent, ending = _layout(span)
        if len(lines) > _MOST_COMMENTS:
            lines[_MOST_COMMENTS:] = [f"# ... and {len(lines) - _MOST_COMMENTS:,} more, which `reconcile` lists"]
        edits.append(Edit(span, "".join(indent + " ".join(line.splitlines()) + ending for line in lines)))
    return tuple(edits)


def _layout(span: Span) -> tuple[str, str]:
    """The indentation of a span's first line, and the file's line end."""
    line = span.source.line(span.line)
    return line[: len(line) - len(line.lstrip())], "\r\n" if "\r\n" in span.source.text else "\n"
