"""`chance`: a variable with probabilities of its own, judged row by row or given by a formula."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from cwplang.diagnostics import Code, Problem, Span, listed
from cwplang.graph import build
from cwplang.model import real
from cwplang.model.names import spelled
from cwplang.model.network import Chance
from cwplang.model.nodes import FALSE, TRUE, EventNode, Node, Numeric, Select, variables_in
from cwplang.model.rational import ONE, write_decimal
from cwplang.model.real import Real
from cwplang.model.variable import TRUTH_VALUES, Role, Row, Variable
from cwplang.semantics import provisos
from cwplang.semantics.context import Context
from cwplang.semantics.declarations.definitions import declare_variable, values_listed
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_probabilities, as_quantity, wrong_kind
from cwplang.semantics.values import Gap, Items
from cwplang.syntax import tree


def declare(context: Context, node: tree.Chance) -> None:
    reader = Checker(context)
    values, parents = values_listed(reader, node.values), tuple(map(reader.variable, node.parents))
    if len(set(parents)) < len(parents):
        raise Problem(Code.WRONG_ARGUMENTS, node.span, "a parent is named twice", "name each once")
    probabilities: tuple[Numeric, ...] = ()
    if node.formula:
        probabilities = _probabilities(context, node.formula, None if values is TRUTH_VALUES else len(values))
        read = variables_in(Node(*map(build.as_node, probabilities)))
        _refuse_continuous(read, node.formula.span)
        if parents and (strangers := [spelled(each.name) for each in read if each not in parents]):
            message = f"the formula depends on {listed(strangers)}, which `given` leaves out"
            raise Problem(
                Code.WRONG_ARGUMENTS, node.formula.span, message, "drop `given`: the formula names the parents"
            )
        parents = tuple(read)
    rows_each = 1 if node.formula else prod(len(each.values) for each in parents)
    context.budget.spend_rows(len(node.names) * rows_each, node.span)
    for name in node.names:
        variable = declare_variable(context, reader.word(name), values, name.span, Role.CHANCE)
        rows = () if node.formula else tuple(_rows(context, variable, parents))
        context.draft.chances[variable.id] = Chance(variable, parents, rows, probabilities)
        context.names.has_recipe = True


def _refuse_continuous(parents: Sequence[Variable], span: Span) -> None:
    for name in (spelled(each.name) for each in parents if each.role is Role.CONTINUOUS):
        message = f"{name} is continuous, and can't be a parent of a chance"
        advice = f"use a variable that is tied to an event of it: variable big; assume big = ({name} > 100)"
        raise Problem(Code.WRONG_KIND, span, message, advice)


def _rows(context: Context, chance: Variable, parents: Sequence[Variable]) -> Iterator[Row]:
    for cell in product(*([each.describe(at) for at in range(len(each.values))] for each in parents)):
        context.names.add_input(row := Row(len(context.names.variables), chance, ", ".join(cell)))
        yield row


def _probabilities(context: Context, formula: tree.Expression, count: int | None) -> tuple[Numeric, ...]:
    """One for each of so many values or, if the chance is true or false, for those two."""
    reader = Checker(context)
    reader.lists_probabilities = True
    operand = reader.operand(formula)
    if count is not None:
        stated = as_probabilities(context, operand, count)
    elif isinstance(operand.value, Items):
        raise wrong_kind(
            operand, "a probability", "give that of `true` alone, or name the values: chance s: a, b = ..."
        )
    else:
        stated = [(operand := as_quantity(context, operand)).value]
    reader.require(operand)
    for event, numbers in _branches(stated, TRUE):
        provisos.require(context, _gaps(numbers, event, formula.span, must_add_up=count is not None))
    return tuple(stated) if count is not None else (build.minus(ONE, stated[0]), stated[0])


def _branches(numbers: Sequence[Numeric], within: EventNode) -> Iterator[tuple[EventNode, Sequence[Numeric]]]:
    """Where the probabilities all branch on the same events: each branch's event, and what they are in it."""
    selects = [each.operands for each in numbers if isinstance(each, Select)]
    if len(selects) < len(numbers) or len({each[:-1:2] for each in selects}) > 1:
        yield within, numbers
        return
    events = [each for each in selects[0][:-1:2] if isinstance(each, EventNode)]
    for event, *taken in zip([*events, TRUE], *((*each[1::2], each[-1]) for each in selects)):
        yield from _branches(list(map(build.as_numeric, taken)), build.all_of((within, event)))
        within = build.all_of((within, build.negation(event)))


def _gaps(numbers: Sequence[Numeric], within: EventNode, span: Span, *, must_add_up: bool) -> Iterator[Gap]:
    def gap(event: EventNode, number: Numeric, message: str, advice: str) -> Iterator[Gap]:
        if event is not FALSE:
            shown = f" ({write_decimal(real.rational(number))})" if isinstance(number, Real) else ""
            yield Gap(build.all_of((event, within)), span, Code.PROBABILITY_RANGE, message + shown, advice)

    advice = "write it as in 0.3, 30% or 3/10"
    for number in numbers:
        yield from gap(build.compare(number, ">", ONE), number, "this gives a probability above 1", advice)
    for number in numbers:
        yield from gap(build.compare(number, "<"), number, "this gives a probability below 0", "lower the others")
    if must_add_up:
        total = build.linear((ONE, each) for each in numbers)
        advice = "write `rest` for one of them"
        yield from gap(build.compare(total, "!=", ONE), total, "these probabilities don't add up to 1", advice)
