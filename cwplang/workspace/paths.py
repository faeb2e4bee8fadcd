"""Keeping the files that a model names the same when the model moves to another folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cwplang.diagnostics import Code, Problem, Source
from cwplang.files import identity, way_to
from cwplang.syntax import tree
from cwplang.syntax.parser import parse


def relocated(source: Source, old: Path, new: Path) -> str:
    """The text of a model in folder `old`, with its relative paths rewritten to lead from `new` to the same files."""
    text = source.text
    if identity(old) == identity(new):
        return text
    for span, path in reversed(list(files_in(parse(source).statements))):
        if path and not os.path.isabs(path):
            moved = way_to(old / path, new).as_posix()
            if re.search(r'["\r\n]', moved):
                message = f"the path would be {moved}, and a model can't name one with a quote or a line end in it"
                raise Problem(Code.UNREADABLE_FILE, span, message, "rename the folder, or work from inside it")
            text = f'{text[: span.start]}"{moved}"{text[span.end :]}'
    return text


def files_in(statements: Iterable[tree.Statement]) -> Iterator[tree.File]:
    for statement in statements:
        for part in statement.files if isinstance(statement, tree.FromTable) else statement:
            if isinstance(part, tree.File):
                yield part
            elif isinstance(part, tree.Block):
                yield from files_in(part.statements)
