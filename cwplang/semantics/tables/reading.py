"""What the statements that read a table have in common."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.origin import Origin
from cwplang.semantics.context import Context
from cwplang.syntax import tree
from cwplang.tables.grid import Remark
from cwplang.tables.numerals import is_numeral
from cwplang.tables.sheet import Sheet


@contextmanager
def pointing_at(span: Span) -> Iterator[None]:
    """Gives a problem with a table its place in the model."""
    try:
        yield
    except Problem as problem:
        raise Problem.about(replace(problem.diagnostic, span=problem.diagnostic.span or span)) from None


def read_sheet(context: Context, file: tree.File, most: int, what: str, expected: Collection[str] = ()) -> Sheet:
    with pointing_at(file.span):
        sheet = Sheet(
            context.inputs.loader.table(file.path, file.span), most, what, context.inputs.checkpoint, expected
        )
    warn(context, file, sheet.remarks)
    return sheet


def warn(context: Context, file: tree.File, remarks: Iterable[Remark]) -> None:
    for remark in remarks:
        context.warn(Code.BAD_TABLE, file.span, *remark)


def doubt_header(context: Context, file: tree.File, sheet: Sheet, columns: Iterable[int]) -> None:
    """Numbers can be headings, but a table that has lost its header looks just the same."""
    if not sheet.grid.starts_with_header and all(is_numeral(sheet.header.cells[column]) for column in columns):
        message = f"{sheet.name}, row {sheet.header.number} is read as the header, although it holds numbers"
        warn(context, file, [Remark(message, "if it is data, put a row of names above it")])


def row_name(file: tree.File, number: int) -> str:
    """As the model names the file, so that it reads the same from any folder."""
    return f"{file.path} row {number}"


def row_origin(context: Context, file: tree.File, number: int) -> Origin:
    return context.origin(file.span)._replace(where=context.frame.round(row_name(file, number)).where)


def allow_any_case(context: Context, names: Iterable[str]) -> None:
    context.names.from_tables.update((name.casefold(), name) for name in names)
