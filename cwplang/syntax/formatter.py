"""The canonical style, with a check that only the style has changed."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from cwplang.diagnostics import Code, Diagnostic, Source, Span
from cwplang.syntax import tree
from cwplang.syntax.formatter_layout import Roles, lay_out
from cwplang.syntax.lexer import scan
from cwplang.syntax.parser import parse


class Formatted(NamedTuple):
    text: str
    """As it was, if there are diagnostics."""
    diagnostics: tuple[Diagnostic, ...] = ()


def formatted(source: Source) -> Formatted:
    """Needs only the syntax to be right, so that a file meant for `include` can be formatted alone."""
    statements, diagnostics = parse(source)
    if diagnostics:
        return Formatted(source.text, diagnostics)
    line_end = re.search(r"\r\n?|\n|$", source.text)
    ending = (line_end and line_end[0]) or "\n"
    text = "".join(line + ending for line in lay_out(source, _roles(statements)))
    if text != source.text and (changed := _first_change(source, statements, Source(source.name, text))):
        message = "formatting would change what this says, so the file is left as it was"
        advice = "if a name here is also a keyword, put it in double quotes"
        return Formatted(source.text, (Diagnostic(Code.UNVERIFIED, changed, message, advice),))
    return Formatted(text)


def _roles(statements: Sequence[tree.Statement]) -> Roles:
    roles = Roles(set(), set(), set(), set())
    for node in _preorder(statements):
        match node:
            # `states` stands for the name of its variable, and is a keyword all the same.
            case tree.Name(span, text) if text != "state" or not span.text.startswith("states"):
                roles.names.add(span.start)
            case tree.Quantiles(points=points):
                roles.lists.add(points.span.start)
            case tree.UtilityFormula(span):
                roles.names.add(span.start)
            case tree.Prefix(span, "-", _, operand):
                roles.signs.update(range(span.start, operand.span.start))
            case tree.Arithmetic(_, (above, below), ("/",)) if _is_whole(above) and _is_whole(below):
                roles.fractions.update(range(above.span.end, below.span.start))
    return roles


def _is_whole(node: tree.Expression) -> bool:
    number = node.operand if isinstance(node, tree.Prefix) else node
    return isinstance(number, tree.Number) and number.spelling.isdigit()


def _first_change(source: Source, statements: Sequence[tree.Statement], result: Source) -> Span | None:
    """Where in the source the result first differs from it in its tree, or else in its comments."""
    place = Span(source, 0, 0)
    again, errors = parse(result)
    for old, new in zip_longest(_preorder(statements), _preorder(again)):
        place = getattr(old, "span", place)
        if _essence(old) != _essence(new):
            return place
    return place if errors or _comments(source) != _comments(result) else None


def _comments(source: Source) -> list[str]:
    return [token.text.rstrip() for token in scan(source) if token.type == "COMMENT"] if "#" in source.text else []


def _essence(part: object) -> object:
    """With the size of each tuple, the parts in preorder determine the tree."""
    return (type(part), len(part)) if isinstance(part, tuple) else part


def _preorder(statements: Sequence[tree.Statement]) -> Iterator[Any]:
    """Every node and field but the spans. A loop, since a run of `else if` is as deep as it is long."""
    waiting: list[Any] = [tuple(statements)]
    while waiting:
        part = _unpacked(waiting.pop())
        yield part
        if isinstance(part, tuple):
            waiting += [child for child in reversed(part) if type(child) is not Span]


def _unpacked(part: Any) -> Any:
    """Whether a list of numbers is read as one token depends on its spacing, and makes no other difference."""
    if type(part) is tree.Numbers:
        # Its items have no places of their own.
        nowhere = part.span._replace(end=part.span.start)
        return tree.Items(part.span, tuple(tree.Number(nowhere, spelling) for spelling in part.spellings))
    if type(part) is tree.Number and part.spelling.startswith("-"):
        return tree.Prefix(part.span, "-", 1, tree.Number(part.span, part.spelling[1:]))
    return part
