"""`observe from`: a row for each case."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.model.names import spelled
from cwplang.model.rational import write_exactly
from cwplang.model.table import Event
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Case
from cwplang.semantics.judgments import learning
from cwplang.semantics.names import Silenced
from cwplang.semantics.tables.reading import named_after, pointing_at, read_sheets, require_ignored, row_origin, warn
from cwplang.syntax import tree
from cwplang.tables.cells import Cell, Spellings, folded, is_missing, shown, text_of, tidy
from cwplang.tables.grid import Remark
from cwplang.tables.layout import Layout
from cwplang.tables.numerals import is_numeral, readings
from cwplang.tables.tally import Key, tally

_TRUTHS = {
    "true": "true t yes y 1 wahr vrai verdadero vero waar",
    "false": "false f no n 0 falsch faux falso onwaar",
}
"""With what Excel writes for TRUE and FALSE in other languages."""
_COUNTS = re.compile(
    r"(case |sample )?(counts?|weights?)|n|num|number|total|freq|frequency|cases|times|tally|qty|quantity|anzahl|nombre"
    r"|(n|no\.?|num|number|count) (of )?(?!id)\w+"
)

_Kind = tuple[list[Event | None], fmpq, int]
"""What some cases say of each variable that has a column, how many they are, and their first row."""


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
    counts = named_after("count", node.clauses)
    if len(counts) > 1:
        raise Problem(Code.MISPLACED, counts[1].span, "this is a second `count`", "keep one")
    cases = []
    for events, times, row in _counted(context, node, counts[0]) if counts else _one_each(context, node):
        cases.append(Case(tuple(filter(None, events)), times, row_origin(context, file, row)))
    learning.record(context, cases)


def _one_each(context: Context, node: tree.FromTable) -> Iterator[_Kind]:
    """Each row is a case. The table is read as a stream."""
    (file,), variables, ignored = node.files, context.names.declared_variables, named_after("ignore", node.clauses)
    with pointing_at(file.span):
        grid = context.inputs.loader.table(file.path, file.span)
        layout = Layout(grid, [variable.name for variable in variables], [each.text for each in ignored])
        require_ignored([layout], ignored)
        columns = _columns(layout, variables)
        positions = [column.position for column in columns]
        kinds = list(tally(layout, positions, partial(_learn, columns), context.inputs.checkpoint))
        if not kinds:
            raise layout.no_rows()
        found = [([*map(_Column.__getitem__, columns, cells)], fmpq(rows), first) for cells, first, rows in kinds]
        has_repeats = len({tuple(events) for events, _, _ in found}) < sum(kind.rows for kind in kinds)
        remarks = list(_like_counts(layout, positions, has_repeats))
    warn(context, file, [*layout.remarks, *remarks, *_misspelt(layout, columns, variables)])
    return iter(found)


def _counted(context: Context, node: tree.FromTable, count: tree.Name) -> Iterator[_Kind]:
    """Each row is as many cases as a column says."""
    (file,), variables = node.files, context.names.declared_variables
    expected = [count.text, *(variable.name for variable in variables)]
    (sheet,) = read_sheets(context, [file], node.clauses, (limits.LOOP_ROUNDS, "rows with counts"), expected)
    with pointing_at(count.span):
        position = sheet.require(count.text)
    with pointing_at(file.span):
        columns = _columns(sheet, [variable for variable in variables if sheet.find(variable.name) != position])
        warn(context, file, _misspelt(sheet, columns, variables))
        for row, (times,) in zip(sheet.rows, sheet.numbers([position])):
            if times < 0:
                raise sheet.problem(row.number, position, "a count can't be negative", "use 0 or more")
            _learn(columns, cells := tuple(row.cells[column.position] for column in columns), row.number)
            yield [*map(_Column.__getitem__, columns, cells)], times, row.number


def _learn(columns: Sequence[_Column], cells: Key, row: int) -> None:
    if not all(map(_Column.__contains__, columns, cells)):
        for column, cell in zip(columns, cells):
            if cell not in column:
                column.learn(cell, row)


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


def _like_counts(layout: Layout, read: Sequence[int], has_repeats: bool) -> Iterator[Remark]:
    """Where no case is listed twice, the table is surely one of counts, and taking each row for one would be wrong."""
    for position, heading in enumerate(layout.headings[:1000]):
        if position not in read and _COUNTS.fullmatch(folded(heading)):
            rows = (row for row in islice(layout.grid.rows(), 200) if row.number > layout.header.number)
            if any(is_numeral(cell) for row in rows for cell in row.cells[position : position + 1]):
                cause = f"{shown(heading)} is not read, and each row counts as one case"
                advice = f"for counts, end the line with `count {spelled(heading)}`; if not, with `ignore {spelled(heading)}`"
                if not has_repeats:
                    raise layout.problem(layout.header.number, position, cause, advice)
                yield Remark(f"{layout.place(layout.header.number, position)}: {cause}", advice)


def _misspelt(layout: Layout, columns: Sequence[_Column], variables: Sequence[Variable]) -> Iterator[Remark]:
    """The columns whose headings are nearly the name of a variable that has none."""
    read = {column.position: column.variable for column in columns}
    wanting = [variable.name for variable in variables[:1000] if variable not in read.values()]
    for position, heading in enumerate(layout.headings[:1000]):
        if position not in read and heading not in wanting and (meant := closest(heading, wanting)):
            place = layout.place(layout.header.number, position)
            yield Remark(f"{place}: {shown(heading)} names no variable, and is not read", f"did you mean {meant}?")
