"""An expression's text as it would be written outside its loops: `P(x[i + 1] | v)` becomes `P(x[3] | oil = dry)`."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from cwplang.diagnostics import Problem, Span
from cwplang.model.names import spelled
from cwplang.model.nodes import EventNode
from cwplang.model.real import Real
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.names import Definition
from cwplang.semantics.values import Items, Outcome, Value, label
from cwplang.syntax import tree

UNSPEAKABLE = "..."
LONGEST_SPOKEN = 1000
"""Characters written in a name's place. Each block could otherwise double the text of the one around it."""


class _Role(Enum):
    """Where a variable's value stands decides how it is written: `demand = 100`, `(oil = dry)`, or `dry`."""

    EVENT = auto()
    OPERAND = auto()
    NAME = auto()


def written(reader: Reader, node: tree.Claim) -> str:
    source, text, at = node.span.source, "", node.span.start
    for span, replacement in _substitutions(reader, node, _Role.EVENT, frozenset()):
        text, at = text + Span(source, at, span.start).text + replacement, span.end
    return text + Span(source, at, node.span.end).text


def spoken(value: Value, depth: int = 0) -> str:
    """Text that means a loop's value as an operand, anywhere."""
    if isinstance(value, Items):
        # A list can hold another twice over, and that one likewise, so its text can be far longer than the model.
        is_short = len(value.items) <= 100 and depth < 2
        return f"[{', '.join(spoken(item, depth + 1) for item in value.items)}]" if is_short else UNSPEAKABLE
    if isinstance(value, Outcome) and not value.variable.numbers:
        text = value.variable.describe(value.position)
        return text if text == spelled(value.variable.name) else f"({text})"
    if (name := label(value)) is None:
        return UNSPEAKABLE
    if isinstance(value, Real | Outcome):
        return f"({name})" if name[0] == "-" or "/" in name else name
    return name if isinstance(value, EventNode) else spelled(name)


def _local(definition: Definition, role: _Role) -> str:
    match definition.value, role:
        case Outcome(variable, position), _Role.EVENT:
            return variable.describe(position)
        case Outcome(variable, position), _Role.NAME if not variable.numbers:
            return variable.values[position] if variable.is_flag else spelled(variable.values[position])
    return definition.text


def _substitutions(reader: Reader, node: Any, role: _Role, bound: frozenset[str]) -> Iterator[tuple[Span, str]]:
    """`bound` holds the variables of the enclosing `sum(... for ...)`, which stay as they are."""
    scope = reader.context.names.scope
    children: Any = ()
    match node:
        case tree.Field(span):
            yield span, _cell(reader, node)
        case tree.Name(span, text, ()):
            if text not in bound and (local := scope.get(text)):
                yield span, _local(local, role)
        case tree.Name(span, _, indices):
            if not bound and (name := _indexed(reader, node)):
                yield span, _local(local, role) if (local := scope.get(name)) else spelled(name)
            else:
                children, role = indices, _Role.NAME
        case tree.Comparison(_, sides, ("=" | "!=",)) if all(
            isinstance(tree.unbracketed(each), tree.Label) for each in sides
        ):
            children, role = sides, _Role.NAME
        case tree.Logic(_, operands) | tree.Prefix(_, "not", _, operands):
            children, role = [operands], _Role.EVENT
        case tree.Group(_, inner):
            children = [inner]
        case tree.Conditional() | tree.Case():
            _, key, *values = node
            yield from _substitutions(reader, key, _Role.EVENT, bound)
            children, role = values, _Role.OPERAND
        case tree.Aggregate(_, function, body, bindings, condition):
            yield from _substitutions(reader, body, _role_in(function), bound | {each.name.text for each in bindings})
            for binding in bindings:
                yield from _substitutions(reader, binding.domain, _Role.OPERAND, bound)
                bound |= {binding.name.text}
            children, role = [condition], _Role.EVENT
        case tree.Call(_, tree.Name(text="missing"), (tree.Field(span, _, column) as field,)) if scope.get(
            field.row.text
        ):
            yield node.span, str(reader.record(field).is_missing(column.text, span)).lower()
        case tree.Call(span, tree.Name(text="index")):
            yield span, _cell(reader, node)
        case tree.Call(_, function, arguments, conditions):
            for argument in arguments:
                yield from _substitutions(reader, argument, _role_in(function), bound)
            children, role = conditions, _Role.EVENT
        case tuple() if not isinstance(node, Span | tree.Numbers):
            children, role = node, _Role.OPERAND if hasattr(node, "span") else role
    for child in children:
        yield from _substitutions(reader, child, role, bound)


def _role_in(function: tree.Name) -> _Role:
    return _Role.EVENT if function.text in ("P", "W", "any", "all") else _Role.OPERAND


# A branch that was not taken is written too, and need not make sense: `if missing(row.cost) then 0 else row.cost`.


def _cell(reader: Reader, node: tree.Field | tree.Call) -> str:
    try:
        return spoken(reader.operand(node).value)
    except Problem:
        return node.span.text


def _indexed(reader: Reader, node: tree.Name) -> str | None:
    try:
        return reader.name(node)
    except Problem:
        return None
