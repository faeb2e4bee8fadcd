"""`for row from`: a table of any layout."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from cwplang import limits
from cwplang.diagnostics import Problem, Span
from cwplang.model.real import Real
from cwplang.semantics.context import Context
from cwplang.semantics.names import Definition
from cwplang.semantics.tables.reading import allow_any_case, pointing_at, read_sheets, row_name
from cwplang.semantics.values import Listing, Operand, Row, Value, Word
from cwplang.syntax import tree
from cwplang.tables import grid
from cwplang.tables.cells import Spellings, folded, is_missing, text_of
from cwplang.tables.sheet import Sheet


class TableRow(NamedTuple):
    sheet: Sheet
    row: grid.Row
    word: Callable[[str, str], Word]
    listing: Callable[[int], Listing]

    def cell(self, column: str, span: Span) -> Operand[Value]:
        try:
            value = self.sheet.value(self.row, position := self.sheet.require(column))
        except Problem as problem:
            advice = problem.diagnostic.help
            if self.is_missing(column, span):
                advice = f"fill it in, or leave such rows out: put `if not missing({span.text})` before the loop's `{{`"
            raise Problem.about(replace(problem.diagnostic, span=span, help=advice)) from None
        cell = self.word(text_of(self.row.cells[position]), value) if isinstance(value, str) else value
        return Operand(cell, span, (), self.listing(position))

    def is_missing(self, column: str, span: Span) -> bool:
        with pointing_at(span):
            return is_missing(self.row.cells[self.sheet.require(column)])


def rounds(context: Context, loop: tree.Loop, file: tree.File) -> Generator[None, None, None]:
    name = loop.name
    fields = list(_fields((loop.filter, loop.block), name.text))
    expected = [field.column.text for field in fields]
    (sheet,) = read_sheets(context, [file], loop.clauses, (limits.LOOP_ROUNDS, "loop rounds"), expected)
    # A missing column is one mistake, and not one in each row.
    for field in fields:
        with pointing_at(field.span):
            sheet.require(field.column.text)
    context.budget.spend_rounds(len(sheet.rows), file.span)
    definitions, word = context.names.definitions, _words(context)
    listing = cache(lambda column: Listing(lambda: map(text_of, dict.fromkeys(sheet.cells(column))), folded))
    for number, row in enumerate(sheet.rows, 1):
        context.inputs.checkpoint()
        known = len(definitions)
        with context.inside(context.frame.round(row_name(file, row.number)), name.text):
            context.names.scope.names[name.text] = Definition(
                Row(TableRow(sheet, row, word, listing), number), name.span, name.text
            )
            yield
        allow_any_case(context, islice(reversed(definitions), len(definitions) - known))


def _words(context: Context) -> Callable[[str, str], Word]:
    """A cell that names something in the model takes the model's spelling, and any other its column's usual one."""
    names = context.names
    known = list({**names.outcomes, **names.definitions, **context.draft.experts})
    spellings = Spellings(known)

    @cache
    def word(text: str, usual: str) -> Word:
        found = spellings.find(text)
        name = known[found[0]] if len(found) == 1 else text if found else usual
        definition = names.definitions.get(name)
        number = definition.value if definition and isinstance(definition.value, Real) else None
        return Word(name, number, is_cell=True)

    return word


def _fields(node: object, row: str) -> Iterator[tree.Field]:
    """Each `row.column` in some syntax."""
    match node:
        case tree.Field() if node.row.text == row:
            yield node
        case tree.Loop() if node.name.text == row:
            return
        case tuple() if not isinstance(node, Span | tree.Numbers):
            for child in node:
                yield from _fields(child, row)
