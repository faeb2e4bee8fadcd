"""What can be asked of an expression: its value as one kind or another, or the name that it spells."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model import real
from cwplang.model.names import spelled
from cwplang.model.nodes import PICKS, TRUE, Amount, EventNode, Unknown, held_by
from cwplang.model.real import Real
from cwplang.model.variable import Variable
from cwplang.semantics import provisos
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import as_event, as_interval, as_number, wrong_kind
from cwplang.semantics.names import indexed
from cwplang.semantics.trees import list_strategies
from cwplang.semantics.values import Given, Operand, Outcome, Record, Row, Value, Word, label, only_where
from cwplang.syntax import tree


class Reader(ABC):
    def __init__(self, context: Context, *, is_in_query: bool = False, is_in_filter: bool = False) -> None:
        self.context, self.is_in_query = context, is_in_query
        self.is_in_filter = is_in_filter
        """Whether it reads a loop's `if`, where words and cells are only text."""
        self.is_about_utility = False
        """Whether `U(...)` of a judged utility is a term here, and not a number that has to be unique."""
        self.given = Given()
        """The statement's own condition, for the terms in it that hold chances or unknowns."""
        self.is_over_settings = False
        """Whether a term is a node, which any arithmetic can take, and not a linear form."""
        self.lists_probabilities = False
        """Whether a list gives a probability for each value of a chance."""

    @abstractmethod
    def operand(self, node: tree.Expression) -> Operand[Value]:
        """An expression, checked. Whoever uses its value must see to its provisos."""

    @abstractmethod
    def written(self, node: tree.Claim) -> str:
        """A node's text, with what only means something inside its blocks worked out."""

    def defined(self, node: tree.Expression, given: EventNode = TRUE) -> Operand[Value]:
        """An operand that has a value in every possible state of `given`."""
        operand = self.operand(node)
        self.require(operand, given)
        return operand._replace(provisos=()) if operand.provisos else operand

    def require(self, operand: Operand[Value], given: EventNode = TRUE) -> None:
        """Raises Problem unless an operand has a value in every possible state of `given`."""
        if operand.provisos:
            provisos.require(self.context, only_where(given, operand.provisos))

    def number(self, node: tree.Expression) -> Real:
        return as_number(self.defined(node))

    def rational(self, node: tree.Expression) -> fmpq:
        """A number for which rounding is of no account, such as a weight or a count."""
        return real.rational(self.number(node))

    def event(self, node: tree.Expression, given: EventNode = TRUE) -> EventNode:
        """An event that is true or false in every possible state of `given`."""
        operand = as_event(self.context, self.operand(node))
        self.require(operand, given)
        return operand.value

    def conjunction(self, nodes: Sequence[tree.Expression]) -> tuple[str, Operand[EventNode]]:
        """The text and the value of one or more events, separated by commas."""
        span = nodes[0].span.through(nodes[-1].span)
        whole = nodes[0] if len(nodes) == 1 else tree.Logic(span, tuple(nodes), ("and",) * (len(nodes) - 1))
        event = as_event(self.context, self.operand(whole))
        return ", ".join(map(self.written, nodes)), event

    def condition(self, nodes: Sequence[tree.Expression]) -> Given:
        """What follows `given`, if anything does."""
        if not nodes:
            return Given()
        text, event = self.conjunction(nodes)
        self.require(event)
        return Given(text, event.value)

    def interval(self, node: tree.Expression) -> tuple[Operand[Value], Operand[Value]]:
        inner = tree.unbracketed(node)
        spans = [item.span for item in inner.items] if isinstance(inner, tree.Items) else None
        return as_interval(self.operand(node), spans)

    def points(self, node: tree.Cases) -> list[tuple[fmpq, Real, Span]]:
        """A list such as `[0: 0, 10: 0.4]`."""
        pairs = []
        for case in node.cases:
            if case.key is None:
                advice = "give each point as number: number"
                raise Problem(Code.MISPLACED, case.span, "a list of points has no `else`", advice)
            pairs.append((self.rational(case.key), self.number(case.value), case.span))
        return pairs

    def _named(self, node: tree.Expression) -> Value | None:
        names, inner = self.context.names, tree.unbracketed(node)
        value = names.declared(self.name(inner), node.span).value if isinstance(inner, tree.Label) else None
        return names.declared(value.text, node.span).value if isinstance(value, Word) else value

    def continuous(self, node: tree.Expression, advice: str) -> Amount:
        if isinstance(value := self._named(node), Amount):
            return value
        raise wrong_kind(self.operand(node), "a continuous variable", advice)

    def variable(self, node: tree.Expression) -> Variable:
        if isinstance(value := self._named(node), Variable):
            return value
        if isinstance(value, Amount):
            name = spelled(value.variable.name)
            advice = (
                f"declare a variable for an event of it, and tie the two: variable big; assume big = ({name} > 100)"
            )
            raise wrong_kind(Operand(value, node.span), "one with listed values", advice)
        if isinstance(value, Unknown):
            raise wrong_kind(
                self.operand(node), "a variable", "it is never seen; `ask` shows where it changes the choice"
            )
        advice = f"did you mean {spelled(value.variable.name)}?" if isinstance(value, Outcome) else "name a variable"
        raise wrong_kind(self.operand(node), "a variable", advice)

    def record(self, node: tree.Field) -> Record:
        operand = self.operand(node.row)
        if not isinstance(operand.value, Row):
            raise wrong_kind(operand, "a table's row", 'a dot reads a column inside `for row from "file.csv" { ... }`')
        return operand.value.record

    def name(self, node: tree.Label) -> str:
        """The name that a label spells, with its indices worked out."""
        if isinstance(node, tree.Field):
            return self._index(node)
        if not node.indices:
            return node.text
        if (
            node.text in self.context.names.definitions
            and held_by(self.context.names.definitions[node.text].value) & PICKS
        ):
            list_strategies(self.context, node.text)
        # In `survey[sell, drill]`, sell is a pick even if it also names a number.
        if (literal := self._literally(node)) in self.context.names.definitions:
            return literal
        return indexed(node.text, map(self._index, node.indices), node.span)

    def word(self, node: tree.Label) -> str:
        """A label that names something new, such as an expert: itself, unless it is a loop's variable."""
        name = self.name(node)
        local = self.context.names.scope.get(name) if isinstance(node, tree.Name) else None
        if local and isinstance(local.value, Row):
            raise _row_as_name(node)
        return (local and label(local.value)) or name

    def _index(self, node: tree.Expression) -> str:
        if isinstance(node, tree.Name):
            names, name = self.context.names, self.name(node)
            known = names.definitions.get(name)
            if not names.scope.get(name) and not (known and (known.round or isinstance(known.value, Real))):
                return name
        operand = self.defined(node)
        if isinstance(operand.value, Row):
            raise _row_as_name(node)
        if (text := label(operand.value)) is None:
            raise wrong_kind(operand, "a number or a name", "an index is worked out when the model is read")
        return text

    def _literally(self, node: tree.Expression) -> str:
        """A name as it is written. If some part must be worked out it has a line end there, as no name has."""
        if not isinstance(node, tree.Name) or self.context.names.scope.get(node.text):
            return "\n"
        return f"{node.text}[{', '.join(map(self._literally, node.indices))}]" if node.indices else node.text


def _row_as_name(node: tree.Expression) -> Problem:
    row = node.span.text
    advice = f"name it by a cell, as in {row}.name, or by its number, as in person[index({row})]"
    return Problem(Code.WRONG_KIND, node.span, f"`{row}` is a table's whole row, which has no name", advice)
