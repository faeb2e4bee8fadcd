"""What the statements that read a table have in common."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.model.origin import Origin
from cwplang.semantics.context import Context
from cwplang.syntax import tree
from cwplang.tables.cells import shown
from cwplang.tables.grid import Remark
from cwplang.tables.layout import Layout
from cwplang.tables.numerals import is_numeral
from cwplang.tables.sheet import Sheet


@contextmanager
def pointing_at(span: Span) -> Iterator[None]:
    """Gives a problem with a table its place in the model."""
    try:
        yield
    except Problem as problem:
        raise Problem.about(replace(problem.diagnostic, span=problem.diagnostic.span or span)) from None


def named_after(keyword: str, clauses: Iterable[tree.Clause]) -> list[tree.Name]:
    """The columns that a statement names after `ignore` or `count`."""
    arguments = (each for clause in clauses if clause.keyword == keyword for each in clause.arguments)
    return [each for each in arguments if isinstance(each, tree.Name)]


def read_sheets(
    context: Context,
    files: Sequence[tree.File],
    clauses: Iterable[tree.Clause],
    limit: tuple[int, str],
    expected: Collection[str] = (),
) -> list[Sheet]:
    """The tables of one statement. `limit` is the most rows that each may have, and what they are."""
    ignored, sheets = named_after("ignore", clauses), []
    for file in files:
        with pointing_at(file.span):
            grid = context.inputs.loader.table(file.path, file.span)
            sheets.append(Sheet(grid, *limit, context.inputs.checkpoint, expected, [each.text for each in ignored]))
        warn(context, file, sheets[-1].remarks)
    require_ignored(sheets, ignored)
    return sheets


def require_ignored(layouts: Sequence[Layout], ignored: Iterable[tree.Name]) -> None:
    """A misspelt name after `ignore` would leave its column in."""
    for name in ignored:
        if not any(name.text in layout.ignored.values() for layout in layouts):
            meant = closest(name.text, (heading for layout in layouts for heading in layout.all_headings))
            advice = f"did you mean {shown(meant)}?" if meant else layouts[0].columns_are
            files = listed((layout.name for layout in layouts), "or")
            raise Problem(Code.BAD_TABLE, name.span, f"there is no column {shown(name.text)} in {files}", advice)


def warn(context: Context, file: tree.File, remarks: Iterable[Remark]) -> None:
    for remark in remarks:
        context.warn(Code.BAD_TABLE, file.span, *remark)


def require_header(sheet: Sheet, named_in: int | None, columns: Iterable[int], advice: str) -> None:
    """Numbers can be headings, but a table that has lost its header looks just the same.

    It doesn't if the corner above the rows' names is empty, or is text above names that are numbers.
    """
    corner = "0" if named_in is None else sheet.header.cells[named_in]
    is_like_a_name = named_in is None or (corner != "" and is_numeral(corner) == sheet.is_numeric(named_in))
    if (
        is_like_a_name
        and not sheet.grid.starts_with_header
        and all(is_numeral(sheet.header.cells[at]) for at in columns)
    ):
        message = (
            f"{sheet.name}, row {sheet.header.number} holds numbers, and could be the header or the first row of data"
        )
        raise Problem(
            Code.BAD_TABLE, None, message, f"if it is data, put a row of names above it; if it is the header, {advice}"
        )


def row_name(file: tree.File, number: int) -> str:
    """As the model names the file, so that it reads the same from any folder."""
    return f"{file.path} row {number}"


def row_origin(context: Context, file: tree.File, number: int) -> Origin:
    return context.origin(file.span)._replace(where=context.frame.round(row_name(file, number)).where)


def allow_any_case(context: Context, names: Iterable[str]) -> None:
    context.names.from_tables.update((name.casefold(), name) for name in names)
