"""Expressions to values."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.model.bound import Condition
from cwplang.model.names import spelled
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, read_decimal
from cwplang.model.table import ALWAYS, NEVER, Event, TooManyDigits
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context, too_many_digits
from cwplang.semantics.expressions import calls, domains, linear
from cwplang.semantics.expressions.arithmetic import Operations
from cwplang.semantics.expressions.coercion import (
    Operand,
    as_event,
    as_interval,
    as_number,
    as_quantity,
    position_of,
    wrong_kind,
)
from cwplang.semantics.expressions.strategies import for_each_strategy
from cwplang.semantics.expressions.writing import written
from cwplang.semantics.names import Definition, Hole, Silenced, indexed
from cwplang.semantics.values import Items, Outcome, Record, Value, Word, label
from cwplang.syntax import tree


class Evaluator(Operations):
    """One for each statement. It must end with `require_defined`, or keep the holes with the value."""

    def __init__(self, context: Context, *, is_in_query: bool = False) -> None:
        super().__init__(context)
        self.is_in_query = is_in_query
        self.is_about_utility = False
        """Whether U(...) of a judged utility is a term, and not a number that has to be unique."""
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
        self.require_defined()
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

    def quantity(self, node: tree.Expression, given: Event = ALWAYS) -> Quantity:
        return as_quantity(self.context, self.under(given, node))

    def conjunction(self, nodes: Sequence[tree.Expression]) -> Condition:
        """Events separated by commas."""
        if not nodes:
            return Condition()
        span = nodes[0].span.through(nodes[-1].span)
        event = self.event(nodes[0] if len(nodes) == 1 else tree.Logic(span, tuple(nodes), ("and",) * (len(nodes) - 1)))
        return Condition(", ".join(map(self.written, nodes)), event)

    def interval(self, node: tree.Expression) -> tuple[Operand, Operand]:
        return as_interval(
            self.operand(node), [item.span for item in node.items] if isinstance(node, tree.Items) else None
        )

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

    # Holes

    def only_in(self, events: Sequence[Event], node: tree.Expression) -> Operand:
        """An operand whose value matters only where all the events hold."""
        mark = len(self.holes)
        operand = self.operand(node)
        self.narrow(mark, lambda: events)
        return operand

    def narrow(self, mark: int, events: Callable[[], Sequence[Event]]) -> None:
        if len(self.holes) > mark:
            guards = tuple(event for event in events() if event is not ALWAYS)
            self.holes[mark:] = [hole._replace(events=hole.events + guards) for hole in self.holes[mark:]]

    def open_holes(self) -> list[Hole]:
        """Those that a possible state falls in, once for each place."""
        distinct = {(hole.span, *dict.fromkeys(hole.events)): hole for hole in self.holes}
        return [hole for hole in distinct.values() if self.context.possibility.meets(*hole.events)]

    def require_defined(self) -> None:
        if self.holes:
            holes, self.holes = self.open_holes(), []
            if holes:
                raise self.problem_with(holes[0])

    def problem_with(self, hole: Hole) -> Problem:
        state = self.context.describe(self.context.possibility.example(*hole.events))
        message = hole.message + (f" when {state}" if state else "")
        advice = hole.help if state else "change the numbers that go into it"
        if hole.used_at:
            return Problem(hole.code, hole.used_at, message, advice, [Note(hole.span, "the value comes from here")])
        return Problem(hole.code, hole.span, message, advice)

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
        with domains.apart(self):
            operand = self.defined(node)
        text = label(operand.value)
        if text is None:
            raise wrong_kind(operand, "a number or a name", "an index is worked out when the model is read")
        return text

    def written(self, node: tree.Claim) -> str:
        """A node's text, with what only means something inside its blocks worked out."""
        return written(self, node) if self.context.names.local else node.span.text

    def _name(self, node: tree.Name) -> Value:
        return self._use(self.context.names.resolve(self.name(node), node.span), node.span)

    def _use(self, definition: Definition, span: Span) -> Value:
        if definition.holes:
            self.holes += [hole._replace(used_at=span) for hole in definition.holes]
        self.rounder.has_rounded |= definition.is_rounded
        return definition.value

    def record(self, node: tree.Field) -> Record:
        operand = self.operand(node.row)
        if not isinstance(operand.value, Record):
            raise wrong_kind(operand, "a table's row", 'a dot reads a column inside `for row from "file.csv" { ... }`')
        return operand.value

    def _field(self, node: tree.Field) -> Value:
        return self.record(node).cell(node.column.text, node.span)

    # Operators

    def _prefix(self, node: tree.Prefix) -> Value:
        if node.operator == "not":
            event = self.event(node.operand)
            return ~event if node.times % 2 else event
        if isinstance(node.operand, tree.Number):
            return read_decimal("-" * (node.times % 2) + node.operand.spelling)
        sign = Operand(-ONE if node.times % 2 else ONE, node.span)
        return for_each_strategy([self.operand(node.operand)], lambda each: self.chain([sign, each[0]], "*"))

    def _arithmetic(self, node: tree.Arithmetic) -> Value:
        return for_each_strategy(list(map(self.operand, node.operands)), lambda each: self.chain(each, node.operators))

    def _logic(self, node: tree.Logic) -> Value:
        """A later operand matters only where the earlier ones leave the answer open, as in `n > 0 and 1 / n < 2`."""
        sign, is_lazy = node.operators[0], "xor" not in node.operators
        events: list[Event] = []
        for at, operand in enumerate(node.operands):
            mark = len(self.holes)
            event = self.event(operand)
            if is_lazy:
                self.narrow(mark, lambda: [~each for each in events] if sign == "or" else events)
                if not event.scope and bool(event.mask) == (sign == "or") and not any(each.scope for each in events):
                    return ALWAYS if sign == "or" or (sign == "implies" and at < len(node.operators)) else NEVER
            events.append(event)
        if sign == "implies":
            return Event.merge(np.logical_or, [*(~event for event in events[:-1]), events[-1]])
        if len(set(node.operators)) == 1:
            return Event.merge({"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}[sign], events)
        result = events[0]
        for operator, event in zip(node.operators, events[1:]):
            result = result | event if operator == "or" else result ^ event
        return result

    def _comparison(self, node: tree.Comparison) -> Value:
        if len(node.operands) == 2 and node.operators[0] in ("=", "!="):
            operands = self._sides(*node.operands)
        else:
            operands = list(map(self.operand, node.operands))
        return self._compared(operands, node.operators, node.span)

    def _sides(self, left: tree.Expression, right: tree.Expression) -> list[Operand]:
        """The two sides of `=`. Opposite a variable or a table's cell, a bare name is taken as one of its values."""
        names = self.context.names
        for subject, other in (left, right), (right, left):
            if not isinstance(subject, tree.Label) or not isinstance(other, tree.Name):
                continue
            text, own = self.name(other), self.name(subject) if isinstance(subject, tree.Name) else ""
            known = names.local.get(own) or names.definitions.get(own)
            value = self.value(subject) if isinstance(subject, tree.Field) else known.value if known else None
            if text in names.local or value is None:
                continue
            if isinstance(value, Variable) and not value.numbers and (text in value.index or not names.knows(text)):
                return [Operand(value, subject.span), Operand(Outcome(value, self._position(value, other)), other.span)]
            if isinstance(value, Outcome) and text in value.variable.index and own in names.local:
                return [
                    Operand(Word(value.variable.values[value.position]), subject.span),
                    Operand(Word(text), other.span),
                ]
            if (isinstance(subject, tree.Field) or isinstance(value, Word)) and text not in names.definitions:
                return [Operand(value, subject.span), Operand(Word(text), other.span)]
        return [self.operand(left), self.operand(right)]

    def _position(self, variable: Variable, node: tree.Name) -> int:
        if self.name(node) not in variable.index and node.text in self.context.names.broken:
            raise Silenced
        return position_of(variable, self.name(node), node.span)

    def _membership(self, node: tree.Membership) -> Value:
        low, high = self.interval(node.interval)
        return self._compared([low, self.operand(node.subject), high], ("<=", "<="), node.span)

    def _tolerance(self, node: tree.Tolerance) -> Value:
        low, high = self.around(self.operand(node.centre), node.radius)
        return self._compared([low, self.operand(node.subject), high], ("<=", "<="), node.span)

    def around(self, centre: Operand, radius_node: tree.Expression) -> tuple[Operand, Operand]:
        radius = self.operand(radius_node)
        if as_number(radius) < 0:
            raise Problem(Code.REVERSED_INTERVAL, radius.span, "what follows `+/-` can't be negative", "drop its sign")
        low, high = (Operand(self.chain([centre, radius], sign), centre.span.through(radius.span)) for sign in "-+")
        return low, high

    def _compared(self, operands: Sequence[Operand], signs: Sequence[str], span: Span) -> Event:
        if any(linear.is_term(operand.value) for operand in operands):
            message = "a judgment is a statement of its own, and can't be part of an expression"
            raise Problem(
                Code.WRONG_KIND, span, message, "put each judgment on its own line, or separate them with `;`"
            )
        return Event.merge(np.logical_and, list(map(self.compare, operands, signs, operands[1:])))

    def _conditional(self, node: tree.Conditional) -> Value:
        """A whole run of `else if`, at once."""
        events: list[Event] = []
        operands = []
        rest: tree.Expression = node
        while isinstance(rest, tree.Conditional):
            mark = len(self.holes)
            event = self.event(rest.condition)
            if event.scope:
                operands.append(self.only_in([event], rest.then))
            self.narrow(mark, lambda: [~each for each in events])
            if event.scope:
                events.append(event)
            rest = rest.then if not event.scope and event.mask else rest.otherwise
        operands.append(self.only_in([~each for each in events], rest))
        if not events:
            return operands[0].value
        selected = for_each_strategy(operands, lambda each: self.select(events, each))
        if isinstance(selected, Quantity) and all(_is_event(operand.value) for operand in operands):
            return selected.joined().where(bool)
        return selected

    def _cases(self, node: tree.Cases) -> Value:
        events, operands = [], []
        for case in node.cases:
            if case.key is None:
                if case is not node.cases[-1]:
                    raise Problem(Code.MISPLACED, case.span, "`else` covers whatever is left", "put it last")
                continue
            events.append(self.event(case.key))
            operands.append(self.only_in(events[-1:], case.value))
        covered = Quantity.total(map(Quantity.of, events)).joined()
        advice = "make the events exclusive, or use `if ... then ... else`"
        twice = Hole(
            (covered.where(lambda count: count > 1),), node.span, Code.CASE_COVERAGE, "two cases apply", advice
        )
        missed = covered.where(lambda count: not count)
        self.holes.append(twice)
        if node.cases[-1].key is None:
            operands.append(self.only_in([missed], node.cases[-1].value))
        else:
            advice = "add that case, or end the list with `else: ...`"
            self.holes.append(Hole((missed,), node.span, Code.CASE_COVERAGE, "no case applies", advice))
        return for_each_strategy(operands, lambda each: self.select(events, each))


def _literally(node: tree.Expression, local: Container[str]) -> str:
    """A name as it is written. If some part must be worked out it has a line end there, as no name has."""
    if not isinstance(node, tree.Name) or node.text in local:
        return "\n"
    return f"{node.text}[{', '.join(_literally(each, local) for each in node.indices)}]" if node.indices else node.text


def _is_event(value: Value) -> bool:
    match value:
        case Event() | Variable(is_flag=True) | Outcome(Variable(numbers=None)):
            return True
    return False


_METHODS: dict[type, Callable[[Evaluator, Any], Value]] = {
    tree.Number: lambda _, node: read_decimal(node.spelling),
    tree.Numbers: lambda _, node: Items(list(map(read_decimal, node.spellings))),
    tree.Truth: lambda _, node: Event((), np.array(node.value)),
    tree.Items: lambda self, node: Items(list(map(self.value, node.items))),
    tree.Group: lambda self, node: self.value(node.inner),
    tree.Name: Evaluator._name,
    tree.Field: Evaluator._field,
    tree.Prefix: Evaluator._prefix,
    tree.Arithmetic: Evaluator._arithmetic,
    tree.Logic: Evaluator._logic,
    tree.Comparison: Evaluator._comparison,
    tree.Membership: Evaluator._membership,
    tree.Tolerance: Evaluator._tolerance,
    tree.Conditional: Evaluator._conditional,
    tree.Cases: Evaluator._cases,
    tree.Call: calls.call,
    tree.Aggregate: calls.aggregate,
}
