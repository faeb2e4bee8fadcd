"""What a statement can ask of an expression: its value as one kind or another, or the name that it spells."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.bound import Condition
from cwplang.model.names import spelled
from cwplang.model.rational import read_decimal
from cwplang.model.table import ALWAYS, Event, TooManyDigits
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import arithmetic, calls, comparisons, logic
from cwplang.semantics.expressions.coercion import (
    Operand,
    as_event,
    as_interval,
    as_number,
    wrong_kind,
)
from cwplang.semantics.expressions.holes import Holes
from cwplang.semantics.expressions.irrational import Rounder
from cwplang.semantics.expressions.writing import written
from cwplang.semantics.names import indexed
from cwplang.semantics.refusals import too_many_digits
from cwplang.semantics.values import Items, Outcome, Reading, Record, Value, Word, label
from cwplang.syntax import tree

_NO_CONDITION = Condition()


class Evaluator:
    """One for each statement. It must end with `holes.require_none`, or keep the holes with the value."""

    def __init__(self, context: Context, *, is_in_query: bool = False) -> None:
        self.context = context
        self.holes = Holes(context)
        self.rounder = Rounder()
        self.is_in_query = is_in_query
        self.is_about_utility = False
        """Whether U(...) of a judged utility is a term, and not a number that has to be unique."""
        self.reading = Reading.PLAIN
        self.given = ALWAYS
        """The condition of the term or the statement being worked out."""

    def value(self, node: tree.Expression) -> Value:
        try:
            return _METHODS[type(node)](self, node)
        except TooManyDigits:
            raise too_many_digits(node.span) from None
        except OverflowError:
            message = f"this number is past the limit of {limits.DIGITS:,} digits"
            raise Problem(Code.LIMIT, node.span, message, "use smaller numbers, or other units") from None

    def operand(self, node: tree.Expression) -> Operand:
        return Operand(self.value(node), node.span)

    def defined(self, node: tree.Expression, given: Event = ALWAYS) -> Operand:
        """An operand that has a value in every possible state of `given`."""
        operand = self.under(given, node)
        self.holes.require_none()
        return operand

    def under(self, given: Event, node: tree.Expression) -> Operand:
        outer, self.given = self.given, self.given & given
        try:
            return self.only_in([given], node)
        finally:
            self.given = outer

    def number(self, node: tree.Expression) -> fmpq:
        return as_number(self.defined(node))

    def event(self, node: tree.Expression) -> Event:
        return as_event(self.context, self.operand(node))

    def conjunction(self, nodes: Sequence[tree.Expression]) -> Condition:
        """Events separated by commas."""
        if not nodes:
            return _NO_CONDITION
        if len(nodes) == 1:
            event = self.event(nodes[0])
        else:
            span = nodes[0].span.through(nodes[-1].span)
            event = self.event(tree.Logic(span, tuple(nodes), ("and",) * (len(nodes) - 1)))
        return Condition(", ".join(map(self.written, nodes)), event)

    def interval(self, node: tree.Expression) -> tuple[Operand, Operand]:
        return as_interval(
            self.operand(node), [item.span for item in node.items] if isinstance(node, tree.Items) else None
        )

    def points(self, node: tree.Cases) -> list[tuple[fmpq, fmpq, Span]]:
        pairs = []
        for case in node.cases:
            if case.key is None:
                raise Problem(
                    Code.MISPLACED, case.span, "a list of points has no `else`", "give each point as number: number"
                )
            pairs.append((self.number(case.key), self.number(case.value), case.span))
        return pairs

    def variable(self, node: tree.Expression) -> Variable:
        value = self.context.names.declared(self.name(node), node.span).value if isinstance(node, tree.Label) else None
        if isinstance(value, Word):
            value = self.context.names.declared(value.text, node.span).value
        if not isinstance(value, Variable):
            advice = (
                f"did you mean {spelled(value.variable.name)}?" if isinstance(value, Outcome) else "name a variable"
            )
            raise wrong_kind(self.operand(node), "a variable", advice)
        return value

    def only_in(self, events: Iterable[Event], node: tree.Expression) -> Operand:
        """An operand whose value matters only where all the events hold."""
        mark = len(self.holes.found)
        operand = self.operand(node)
        self.holes.narrow(mark, events)
        return operand

    # Names

    def name(self, node: tree.Label) -> str:
        """The name that a label spells, with its indices worked out."""
        if isinstance(node, tree.Field):
            return self._index(node)
        if not node.indices:
            return node.text
        # In `survey[sell, drill]`, sell is a pick even if it also names a number.
        if (literal := _literally(node, self.context.names.local)) in self.context.names.definitions:
            return literal
        return indexed(node.text, map(self._index, node.indices), node.span)

    def word(self, node: tree.Label) -> str:
        """A label that names something new, such as an expert: itself, unless it is a loop's variable."""
        name = self.name(node)
        local = self.context.names.local.get(name) if isinstance(node, tree.Name) else None
        return (local and label(local.value)) or name

    def _index(self, node: tree.Expression) -> str:
        if isinstance(node, tree.Name):
            names, name = self.context.names, self.name(node)
            definition = names.local.get(name) or names.definitions.get(name)
            if not definition or not (name in names.local or isinstance(definition.value, fmpq)):
                return name
        with self.holes.set_aside():
            operand = self.defined(node)
        text = label(operand.value)
        if text is None:
            raise wrong_kind(operand, "a number or a name", "an index is worked out when the model is read")
        return text

    def written(self, node: tree.Claim) -> str:
        """A node's text, with what only means something inside its blocks worked out."""
        return written(self, node) if self.context.names.local else node.span.text

    def _name(self, node: tree.Name) -> Value:
        definition = self.context.names.resolve(self.name(node), node.span)
        if definition.holes:
            self.holes.found += [hole._replace(used_at=node.span) for hole in definition.holes]
        self.rounder.has_rounded |= definition.is_rounded
        return definition.value

    def record(self, node: tree.Field) -> Record:
        operand = self.operand(node.row)
        if not isinstance(operand.value, Record):
            raise wrong_kind(operand, "a table's row", 'a dot reads a column inside `for row from "file.csv" { ... }`')
        return operand.value

    def _field(self, node: tree.Field) -> Value:
        return self.record(node).cell(node.column.text, node.span)


def _literally(node: tree.Expression, local: Container[str]) -> str:
    """A name as it is written. If some part must be worked out it has a line end there, as no name has."""
    if not isinstance(node, tree.Name) or node.text in local:
        return "\n"
    return f"{node.text}[{', '.join(_literally(each, local) for each in node.indices)}]" if node.indices else node.text


_METHODS: dict[type, Callable[[Evaluator, Any], Value]] = {
    tree.Number: lambda _, node: read_decimal(node.spelling),
    tree.Numbers: lambda _, node: Items(list(map(read_decimal, node.spellings))),
    tree.Truth: lambda _, node: Event((), np.array(node.value)),
    tree.Items: lambda self, node: Items(list(map(self.value, node.items))),
    tree.Group: lambda self, node: self.value(node.inner),
    tree.Name: Evaluator._name,
    tree.Field: Evaluator._field,
    tree.Prefix: lambda self, node: (logic.negation if node.operator == "not" else arithmetic.signed)(self, node),
    tree.Arithmetic: arithmetic.operation,
    tree.Logic: logic.compound,
    tree.Conditional: logic.conditional,
    tree.Cases: logic.cases,
    tree.Comparison: comparisons.comparison,
    tree.Membership: comparisons.membership,
    tree.Tolerance: comparisons.tolerance,
    tree.Call: calls.call,
    tree.Aggregate: calls.aggregate,
}
