"""Statements that read a table."""

from collections.abc import Generator

from cwplang.semantics.context import Context
from cwplang.syntax import tree


def from_table(context: Context, node: tree.FromTable) -> None:
    raise NotImplementedError


def rounds(context: Context, name: tree.Name, file: tree.File) -> Generator[None, None, None]:
    raise NotImplementedError
