"""The rule for each kind of expression."""

from collections.abc import Callable
from typing import Any

from cwplang.diagnostics import Code, Problem
from cwplang.graph import build
from cwplang.model.rational import ONE, read_decimal
from cwplang.semantics.expressions import arithmetic, calls, comparisons, logic, printing
from cwplang.semantics.expressions.coercion import as_quantity
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.refusals import too_many_digits
from cwplang.semantics.values import Items, Operand, Value, provisos_of
from cwplang.syntax import tree


class Checker(Reader):
    def operand(self, node: tree.Expression) -> Operand[Value]:
        try:
            return _RULES[type(node)](self, node)
        except OverflowError as error:
            raise too_many_digits(error, node.span) from None

    def written(self, node: tree.Claim) -> str:
        return printing.written(self, node) if self.context.names.is_in_block else node.span.text


def _name(reader: Reader, node: tree.Name) -> Operand[Value]:
    return reader.context.names.resolve(reader.name(node), node.span).used_at(node.span)


def _items(reader: Reader, node: tree.Items) -> Operand[Value]:
    if reader.lists_probabilities and (rests := [each for each in node.items if each.span.text == "rest"]):
        if len(rests) > 1:
            message, advice = "only one probability can be the `rest`", "give this one a number or a formula"
            raise Problem(Code.WRONG_ARGUMENTS, rests[1].span, message, advice)
        others = [as_quantity(reader.context, reader.operand(each)) for each in node.items if each is not rests[0]]
        values: list[Value] = [each.value for each in others]
        values.insert(node.items.index(rests[0]), build.linear([(ONE, ONE), *((-ONE, each.value) for each in others)]))
        return Operand(Items(values), node.span, provisos_of(others))
    operands = list(map(reader.operand, node.items))
    return Operand(Items([each.value for each in operands]), node.span, provisos_of(operands))


_RULES: dict[type, Callable[[Reader, Any], Operand[Value]]] = {
    tree.Number: lambda _, node: Operand(read_decimal(node.spelling), node.span),
    tree.Numbers: lambda _, node: Operand(Items(list(map(read_decimal, node.spellings))), node.span),
    tree.Truth: lambda _, node: Operand(build.truth(node.value), node.span),
    tree.Items: _items,
    tree.Group: lambda reader, node: reader.operand(node.inner)._replace(span=node.span),
    tree.Name: _name,
    tree.Field: lambda reader, node: reader.record(node).cell(node.column.text, node.span),
    tree.Prefix: lambda reader, node: (logic.negation if node.operator == "not" else arithmetic.signed)(reader, node),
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
