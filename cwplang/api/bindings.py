"""Finds the names of `values` in a model's text, and writes the values into it."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from flint import fmpq

from cwplang.diagnostics import Source
from cwplang.model.names import spelled
from cwplang.model.rational import write_exactly
from cwplang.syntax import tree
from cwplang.syntax.parser import parse


def mentions(text: str, name: str) -> bool:
    """Whether the name, without its index, stands in the text outside a comment."""
    code = re.sub(r'("[^"\r\n]*")|#.*', r"\1", normalize("NFC", text))
    return re.search(rf"(?<!\w){re.escape(name.partition('[')[0])}(?!\w)", code) is not None


def written_into(source: Source, values: Mapping[str, fmpq | Sequence[fmpq]]) -> str:
    """The text with each value in place of its `let`'s default, or else in a new `let` at the top."""
    text, left = source.text, dict(values)
    for statement in reversed(parse(source).statements):
        if isinstance(statement, tree.Let) and (name := _full(statement.name)) in left:
            _, start, end = statement.value.span
            text = text[:start] + _literal(left.pop(name)) + text[end:]
    return "".join(f"let {spelled(name)} = {_literal(value)}\n" for name, value in left.items()) + text


def _full(name: tree.Name) -> str:
    """With its index as it is written."""
    return name.text + (f"[{', '.join(index.span.text for index in name.indices)}]" if name.indices else "")


def _literal(value: fmpq | Sequence[fmpq]) -> str:
    return write_exactly(value) if isinstance(value, fmpq) else f"[{', '.join(map(write_exactly, value))}]"
