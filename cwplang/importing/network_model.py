"""Writes a Bayesian network as a model: a `chance` for each node, and judgments for each row of its table."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from cwplang.diagnostics import excerpt, plural
from cwplang.importing import decimals, rows
from cwplang.importing.network import Node, Numbers
from cwplang.importing.refusals import bad_import
from cwplang.importing.spelling import Namespace, comment


def network_lines(nodes: Sequence[Node], within: Decimal) -> Iterator[str]:
    """The nodes must have parents before their children."""
    names = Namespace(node.name for node in nodes)
    values = {node.name: Namespace(node.values) for node in nodes}
    yes_or_no = {node.name for node in nodes if sorted(node.values) == ["false", "true"]}
    all_values = {each for node in nodes if node.name not in yes_or_no for each in values[node.name].spelled.values()}
    yield from names.notes()

    events: dict[str, _Events] = {}
    for node in nodes:
        name, own = names.spelled[node.name], values[node.name]
        # A name that is also a value is ambiguous on its own, and not before `=`.
        is_bare = node.name in yes_or_no and name not in all_values
        events[node.name] = _Events(name, list(own.spelled.values()), is_bare)
        given = f" given {', '.join(names.spelled[each] for each in node.parents)}" if node.parents else ""
        yield ""
        yield from own.notes()
        yield f"chance {name}: {', '.join(own.spelled.values())}{given}"
        yield from _judgments(node, events[node.name], [events[each] for each in node.parents], within)

    last = events[nodes[-1].name]
    yield ""
    yield comment(f"bounds P({last.text(last.order[0])})")


class _Events:
    """The events that one variable has each of its values. If `is_bare`, they are `rain` and `not rain`."""

    def __init__(self, name: str, values: list[str], is_bare: bool) -> None:
        self._name, self._values, self._is_bare = name, values, is_bare
        self.order = [1, 0] if is_bare and values[1] == '"true"' else list(range(len(values)))
        """The positions of the values in the order in which they are judged."""

    def text(self, position: int) -> str:
        value = self._values[position]
        if self._is_bare:
            return self._name if value == '"true"' else f"not {self._name}"
        return f"{self._name} = {value}"


def _judgments(node: Node, own: _Events, parents: Sequence[_Events], within: Decimal) -> Iterator[str]:
    scaled = 0
    for numbers, positions in zip(node.rows, product(*(range(len(parent.order)) for parent in parents))):
        row = [decimals.read(each, numbers.span) for each in numbers.spellings]
        if sum(row) != 1:
            _require_rounded(row, numbers, node, _condition(parents, positions))
            row, scaled = rows.scaled(row), scaled + 1
        if chosen := rows.to_judge([row[at] for at in own.order], is_widened=bool(within)):
            condition = f" | {_condition(parents, positions)}" if parents else ""
            for at in (own.order[each] for each in chosen):
                yield f"P({own.text(at)}{condition}) {decimals.judged(row[at], within)}"
    if scaled:
        yield comment(
            f"{plural(scaled, 'row')} above missed a sum of 1 by rounding, and {'was' if scaled == 1 else 'were'} scaled."
        )


def _condition(parents: Sequence[_Events], positions: Sequence[int]) -> str:
    return ", ".join([parent.text(at) for parent, at in zip(parents, positions)])


def _require_rounded(row: list[Decimal], numbers: Numbers, node: Node, condition: str) -> None:
    if not rows.is_rounded(row):
        given = f" given `{condition[:200]}`" if condition else ""
        total = decimals.written(decimals.ROUNDED.plus(sum(row, decimals.ZERO)))
        message = (
            f"the probabilities of {excerpt(node.name)}{given} sum to {total}, which is too far from 1 to be rounding"
        )
        raise bad_import(
            numbers.span, message, f"correct the row, which was read as {excerpt(' '.join(numbers.spellings))}"
        )
