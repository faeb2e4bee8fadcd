"""An expression's text as it would be written outside its loops: `P(x[i + 1] | v)` becomes `P(x[3] | oil = dry)`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.names import spelled
from cwplang.semantics.values import Outcome, Value, label
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.evaluator import Evaluator


def written(evaluator: Evaluator, node: tree.Claim) -> str:
    source, text, at = node.span.source, "", node.span.start
    for span, replacement in _substitutions(evaluator, node, frozenset()):
        text, at = text + Span(source, at, span.start).text + replacement, span.end
    return text + Span(source, at, node.span.end).text


def spoken(value: Value) -> str:
    """Text that means a loop's value anywhere."""
    if isinstance(value, Outcome) and not value.variable.numbers:
        return value.variable.describe(value.position)
    text = label(value) or "..."
    if isinstance(value, fmpq | Outcome):
        return f"({text})" if text[0] == "-" or "/" in text else text
    return spelled(text)


def _substitutions(evaluator: Evaluator, node: Any, bound: frozenset[str]) -> Iterator[tuple[Span, str]]:
    """`bound` holds the variables of the enclosing `sum(... for ...)`, which stay as they are."""
    local = evaluator.context.names.local
    match node:
        case tree.Field(span, row, column):
            is_missing = evaluator.record(node).is_missing(column.text, span) if row.text in local else True
            yield span, span.text if is_missing else spoken(evaluator.value(node))
        case tree.Name(span, text, ()):
            if text in local and text not in bound:
                yield span, local[text].text
        case tree.Name(span) if not bound:
            name = evaluator.name(node)
            yield span, local[name].text if name in local else spelled(name)
        case tree.Comparison(_, (_, _) as sides, ("=" | "!=",)) if not bound:
            for side in sides:
                value = local[side.text].value if isinstance(side, tree.Name) and side.text in local else None
                if isinstance(value, Outcome) and not value.variable.numbers:
                    text = value.variable.values[value.position]
                    yield side.span, text if value.variable.is_flag else spelled(text)
                else:
                    yield from _substitutions(evaluator, side, bound)
        case tree.Aggregate(_, _, body, bindings, condition):
            bound |= {binding.name.text for binding in bindings}
            yield from _substitutions(evaluator, (body, bindings, condition), bound)
        case tree.Call(_, _, arguments, conditions):
            yield from _substitutions(evaluator, (arguments, conditions), bound)
        case tuple() if not isinstance(node, Span | tree.Numbers):
            for child in node:
                yield from _substitutions(evaluator, child, bound)
