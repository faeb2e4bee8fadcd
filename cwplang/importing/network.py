"""A Bayesian network as its file states it, whatever the format, and the checks that its parts fit together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import NamedTuple

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span, excerpt, listed, plural
from cwplang.importing.ordering import in_dependency_order
from cwplang.importing.refusals import bad_import, given_twice, not_found, require_short_name


class Word(NamedTuple):
    text: str
    span: Span


class Variable(NamedTuple):
    name: Word
    values: list[Word]


class Numbers(NamedTuple):
    """A run of probabilities, not yet read."""

    spellings: list[str]
    span: Span


@dataclass
class Table:
    """A variable's probabilities. They come all in one run, or a row at a time with perhaps a default for the rest."""

    child: Word
    parents: list[Word]
    whole: Numbers | None = None
    is_by_row: bool = True
    """Whether the child's value changes fastest in `whole`. If not, it changes slowest."""
    rows: list[tuple[list[Word], Numbers]] = field(default_factory=list)
    """Each with its parents' values."""
    default: Numbers | None = None


class Node(NamedTuple):
    """A variable whose table fits it."""

    name: str
    values: list[str]
    parents: list[str]
    rows: Iterator[Numbers]
    """One for each combination of the parents' values, with the last parent's changing fastest."""


def assembled(variables: Sequence[Variable], tables: Iterable[Table]) -> list[Node]:
    """The nodes, with parents before their children."""
    declared = _by_text((each.name for each in variables), "the variable")
    values = {each.name.text: _values_of(each) for each in variables}
    nodes: dict[str, Node] = {}
    places: dict[str, Span] = {}
    room = limits.IMPORTED_PROBABILITIES
    for table in tables:
        for word in table.child, *table.parents:
            if word.text not in values:
                message = f"no variable is called {excerpt(word.text)}"
                raise not_found(word.span, message, word.text, values, "declare it, with its values")
        name, span = table.child
        if name in places:
            raise given_twice(f"the table of {excerpt(name)}", span, places[name])
        places[name], parents = span, list(_by_text(table.parents, "the parent"))
        if len(parents) > limits.IMPORTED_PARENTS:
            message = f"{excerpt(name)} is past the limit of {limits.IMPORTED_PARENTS} parents"
            raise Problem(Code.LIMIT, span, message, "give it fewer")
        width = len(values[name])
        size = width * prod(len(values[parent]) for parent in parents)
        if (room := room - size) < 0:
            message = f"this table takes the network past the limit of {limits.IMPORTED_PROBABILITIES:,} probabilities"
            raise Problem(Code.LIMIT, span, message, "give it fewer parents, or keep only the part that is needed")
        rows = _cut(table, width, size) if table.whole else _gathered(table, width, [values[each] for each in parents])
        nodes[name] = Node(name, list(values[name]), parents, rows)
    for name, span in declared.items():
        if name not in nodes:
            raise bad_import(span, f"{excerpt(name)} has no probabilities", "add its table, or delete the variable")
    order = in_dependency_order({name: nodes[name].parents for name in declared}, places.__getitem__)
    return [nodes[name] for name in order]


def _by_text(words: Iterable[Word], what: str) -> dict[str, Span]:
    """The place of each word. They must all differ."""
    places: dict[str, Span] = {}
    for text, span in words:
        if not text:
            raise bad_import(span, f"{what} has an empty name", "give it a name")
        require_short_name(text, span)
        if text in places:
            raise given_twice(f"{what} {excerpt(text)}", span, places[text])
        places[text] = span
    return places


def _values_of(variable: Variable) -> dict[str, Span]:
    if not variable.values:
        raise bad_import(variable.name.span, f"{excerpt(variable.name.text)} has no values", "list its values")
    return _by_text(variable.values, "the value")


def _cut(table: Table, width: int, size: int) -> Iterator[Numbers]:
    """The rows of a table that is given in one run."""
    assert table.whole
    spellings, span = table.whole
    if table.rows:
        message = f"{excerpt(table.child.text)} has both a whole table and single rows"
        raise bad_import(table.rows[0][1].span, message, "keep the one or the other")
    if len(spellings) != size:
        message = f"the table of {excerpt(table.child.text)} has {plural(len(spellings), 'number')}, and needs {size:,}"
        raise bad_import(span, message, "give one for each of its values, for each combination of its parents' values")
    height = size // width
    for at in range(height):
        yield Numbers(spellings[at * width : (at + 1) * width] if table.is_by_row else spellings[at::height], span)


def _gathered(table: Table, width: int, domains: Sequence[dict[str, Span]]) -> Iterator[Numbers]:
    """The rows of a table that gives each under its parents' values. `domains` holds the values of each parent."""
    child, stated = excerpt(table.child.text), dict[tuple[str, ...], Numbers]()
    for words, numbers in table.rows:
        for word, parent, domain in zip(words, table.parents, domains):
            if word.text not in domain:
                message = f"{excerpt(word.text)} is not a value of {excerpt(parent.text)}"
                raise not_found(word.span, message, word.text, domain, f"write {listed(map(excerpt, domain), 'or')}")
        key = tuple([word.text for word in words])
        if key in stated:
            raise given_twice(f"this row of {child}", numbers.span, stated[key].span)
        stated[key] = numbers
    for key in product(*domains):
        if not (row := stated.get(key, table.default)):
            which = listed(excerpt(f"{parent.text} = {value}") for parent, value in zip(table.parents, key))
            message = f"{child} has no row for {which}" if key else f"{child} has no probabilities"
            raise bad_import(table.child.span, message, "add the row, or a `default` for all that are left out")
        if len(row.spellings) != width:
            message = f"this row has {plural(len(row.spellings), 'number')}, and {child} has {plural(width, 'value')}"
            raise bad_import(row.span, message, "give one number for each value")
        yield row
