"""`observe from`: a row for each case."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.model.names import spelled
from cwplang.model.rational import write_exactly
from cwplang.model.table import Event
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Case
from cwplang.semantics.judgments import learning
from cwplang.semantics.names import Silenced
from cwplang.semantics.tables.reading import pointing_at, row_origin, warn
from cwplang.syntax import tree
from cwplang.tables.cells import Cell, Spellings, folded, is_missing, shown, text_of, tidy
from cwplang.tables.grid import Remark
from cwplang.tables.layout import Layout
from cwplang.tables.numerals import readings
from cwplang.tables.tally import Key, tally

_TRUTHS = {
    "true": "true t yes y 1 wahr vrai verdadero vero waar",
    "false": "false f no n 0 falsch faux falso onwaar",
}
"""With what Excel writes for TRUE and FALSE in other languages."""
_COUNTS = ("count", "counts", "n", "freq", "frequency", "cases", "times")


class _Column(dict[Cell, Event | None]):
    """What each spelling met so far says of the column's variable. None leaves it open."""

    def __init__(self, layout: Layout, position: int, variable: Variable) -> None:
        self.layout, self.position, self.variable = layout, position, variable
        self._spellings = Spellings(variable.values)

    def learn(self, raw: Cell, row: int) -> None:
        cell, variable = tidy(raw), self.variable
        found = self._meanings(cell)
        if len(found) == 1 or (not found and is_missing(cell)):
            self[raw] = variable.equals(found[0]) if found else None
            return
        cause = f"{shown(cell)} is not a value of {spelled(variable.name)}"
        advice = f"write {listed(variable.values, 'or')}, or leave the cell empty if the value is not known"
        if found:
            cause = f"{shown(cell)} could be {listed((variable.values[at] for at in found), 'or')}"
            advice = "write it as the model does"
        elif meant := closest(text_of(cell), variable.values):
            advice = f"did you mean {meant}?"
        raise self.layout.problem(row, self.position, cause, advice)

    def _meanings(self, cell: Cell) -> Sequence[int]:
        """The variable's own values settle whether `1,200` is twelve hundred, unless it has both."""
        meant = set(map(write_exactly, readings(cell)))
        if self.variable.is_flag:
            meant.add(text_of(cell).casefold())
            meant = {value for value, words in _TRUTHS.items() if meant.intersection(words.split())}
        index = self.variable.index
        return self._spellings.find(text_of(cell)) or sorted(index[each] for each in meant if each in index)


def observe(context: Context, node: tree.FromTable) -> None:
    (file,) = node.files
    if tree.ANY_NAME in context.names.broken:
        raise Silenced
    with pointing_at(file.span):
        grid = context.inputs.loader.table(file.path, file.span)
        layout = Layout(grid, [variable.name for variable in context.names.variables])
        columns = _columns(layout, context.names.variables)

        def check(key: Key, row: int) -> None:
            if not all(map(_Column.__contains__, columns, key)):
                for column, cell in zip(columns, key):
                    if cell not in column:
                        column.learn(cell, row)

        kinds = list(tally(layout, [column.position for column in columns], check, context.inputs.checkpoint))
        if not kinds:
            raise layout.no_rows()
    warn(context, file, [*layout.remarks, *_unread(layout, columns, context.names.variables, file)])
    cases = []
    for cells, first_row, rows in kinds:
        events = tuple(filter(None, map(_Column.__getitem__, columns, cells)))
        cases.append(Case(events, fmpq(rows), row_origin(context, file, first_row)))
    learning.record(context, cases)


def _columns(layout: Layout, variables: Sequence[Variable]) -> list[_Column]:
    columns: dict[int, _Column] = {}
    for variable in variables:
        position = layout.find(variable.name)
        # Of the variables `a` and `A`, the heading names the one that it spells.
        if position is not None and (position not in columns or layout.headings[position] == variable.name):
            columns[position] = _Column(layout, position, variable)
    if not columns:
        names = listed((spelled(variable.name) for variable in variables), "or")
        advice = f"call a column {names}" if variables else "declare the variables above this line"
        message = f"no column of {layout.name} is named after a variable: {layout.columns_are}"
        raise Problem(Code.BAD_TABLE, None, message, advice)
    return [columns[position] for position in sorted(columns)]


def _unread(
    layout: Layout, columns: Sequence[_Column], variables: Sequence[Variable], file: tree.File
) -> Iterator[Remark]:
    """The columns that seem meant to be read."""
    read = {column.position: column.variable for column in columns}
    wanting = [variable.name for variable in variables[:1000] if variable not in read.values()]
    for position, heading in enumerate(layout.headings[:1000]):
        if position in read:
            continue
        place = layout.place(layout.header.number, position)
        if folded(heading) in _COUNTS:
            case = " and ".join(f"{name} = row.{name}" for name in (spelled(each.name) for each in read.values()))
            advice = f'for counts, write: for row from "{file.path}" {{ observe {case}: row.{heading} }}'
            yield Remark(f"{place}: {shown(heading)} is not read, and each row counts as one case", advice)
        elif meant := closest(heading, wanting):
            yield Remark(f"{place}: {shown(heading)} names no variable, and is not read", f"did you mean {meant}?")
