"""How the names in `values` stand to a model's `let` statements: hidden by one, or written out as one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from unicodedata import normalize

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Source
from cwplang.files import FileLoader
from cwplang.model.names import spelled
from cwplang.model.rational import write_exactly
from cwplang.syntax import tree
from cwplang.syntax.parser import parse


def mentions(text: str, name: str) -> bool:
    """Whether the name, without its index, stands in the text outside a comment."""
    code = re.sub(r'("[^"\r\n]*")|#.*', r"\1", normalize("NFC", text))
    return re.search(rf"(?<!\w){re.escape(name.partition('[')[0])}(?!\w)", code) is not None


def require_effect(names: Iterable[str], statements: Sequence[tree.Statement], loader: FileLoader) -> None:
    """Refuses a value that the model never sees, because a `let` in a block takes its name."""
    for name in names:
        search = _Search(name, loader)
        search.through(statements, is_in_block=False)
        if search.hidden_by and not search.is_used:
            message = f"values[{name!r}] would change nothing: this `let` is inside a block, and only a top-level one can be set"
            advice = "move the `let` above the block, or delete it"
            raise Problem(Code.BAD_OVERRIDE, search.hidden_by.name.span, message, advice)


class _Search:
    def __init__(self, name: str, loader: FileLoader) -> None:
        self.hidden_by: tree.Let | None = None
        self.is_used = False
        self._name, self._loader = name, loader
        self._including: list[Source] = []

    def through(self, statements: Sequence[tree.Statement], *, is_in_block: bool) -> bool:
        """Whether the name is hidden from the rest of the block that these statements stand in."""
        for statement in statements:
            block: tree.Block | None = getattr(statement, "block", None)
            if self.is_used:
                break
            if isinstance(statement, tree.Let) and is_in_block and self._may_declare(statement.name):
                self.is_used, self.hidden_by = (
                    mentions(statement.value.span.text, self._name),
                    self.hidden_by or statement,
                )
                return True
            if isinstance(statement, tree.Include):
                if self._through_file(statement.file, is_in_block=is_in_block):
                    return True
            elif block:
                self.is_used = mentions(statement.span._replace(end=block.span.start).text, self._name)
                self.through(block.statements, is_in_block=True)
            else:
                self.is_used = mentions(statement.span.text, self._name)
        return False

    def _may_declare(self, name: tree.Name) -> bool:
        is_computed = not all(isinstance(index, tree.Number) for index in name.indices)
        return self._name.startswith(f"{name.text}[") if is_computed else _full(name) == self._name

    def _through_file(self, file: tree.File, *, is_in_block: bool) -> bool:
        with suppress(Problem):  # The compiler reports a file that can't be read.
            if (source := self._loader.model(file.path, file.span)) not in self._including:
                self._including.append(source)
                is_hidden = self.through(parse(source).statements, is_in_block=is_in_block)
                self._including.pop()
                return is_hidden
        return False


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
