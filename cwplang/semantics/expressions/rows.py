"""Terms about chances and unknowns, as linear forms of the inputs: rows, and unknowns between their limits."""

from collections.abc import Iterator
from math import prod

import numpy as np

from cwplang.diagnostics import Code, Problem, Span, listed
from cwplang.graph import build, lower
from cwplang.model import nodes
from cwplang.model.names import spelled
from cwplang.model.nodes import PARAMETRIC, TRUE, UNKNOWNS, EventNode, Node, Numeric, held_by, variables_in
from cwplang.model.rational import ONE
from cwplang.model.real import Real
from cwplang.model.variable import Row, Variable
from cwplang.semantics.context import Context
from cwplang.semantics.values import Given, Linear, Part, Ratio

_INFER = "judge the inputs that it follows from, and test it with `infer`"


def on_inputs(context: Context, form: Linear, given: Given, span: Span) -> Linear:
    """A single term, rewritten if it holds a chance or an unknown, or `given` does. That is the statement's own condition."""
    (part,) = form.parts
    if not (held_by(part.quantity) | form.given.event.holds | given.event.holds) & PARAMETRIC:
        return form
    if held_by(part.quantity) & UNKNOWNS:
        if isinstance(found := of_unknowns(part.quantity, span), Linear):
            return found
        raise _not_linear(span)
    given, quantity = form.given & given, build.as_node(part.quantity)
    if len(variables := variables_in(quantity)) != 1:
        message = "a judgment on a chance is about that chance alone, given its parents"
        raise Problem(Code.NOT_LINEAR, span, message, _INFER)
    if (
        (learned := context.frame.learned)
        and learned.of is variables[0]
        and variables_in(given.event) in ([], variables)
    ):
        row, own, text = learned, given.event, ", ".join(filter(None, (learned.condition, given.text)))
    else:
        (row, own), text = row_under(context, variables[0], given, span), given.text
    argument = f"{part.argument} | {text}" if text else part.argument
    moved = part._replace(argument=argument, quantity=_quantity_over(row, quantity), is_of_input=True)
    return form._replace(parts=(moved,), given=Given("", _event_over(row, own)))


def conditioned(form: Linear, given: Given, span: Span) -> Linear:
    """A form under its statement's condition, which its terms on inputs hold already."""
    if given.event is not TRUE and not form.is_of_inputs and any(part.is_of_input for part in form.parts):
        message = "a conditional term and an unknown or a chance are not linear together"
        raise Problem(Code.NOT_LINEAR, span, message, "bound each against a number, on a line of its own")
    return form.under(given)


def of_unknowns(quantity: Numeric, span: Span) -> Linear | Ratio:
    """Arithmetic on unknowns as a linear form, or a ratio of two."""
    above, below = build.as_quotient(quantity)
    form = _linear(build.as_node(above), span)
    return form if below is ONE else Ratio(form, _linear(build.as_node(below), span), span)


def row_under(context: Context, variable: Variable, given: Given, span: Span) -> tuple[Row, EventNode]:
    """The row of a chance that a condition picks out, and the part of the condition that is about the chance itself."""
    chance, name = context.draft.chances.get(variable.id), spelled(variable.name)
    if not chance:
        raise Problem(Code.NOT_LINEAR, span, f"{name} can't be judged given a chance, which depends on it", _INFER)
    if not chance.rows:
        raise Problem(Code.NOT_LINEAR, span, f"{name} takes its probabilities from its formula", _INFER)
    own, positions = [], {each: {0} for each in chance.parents if len(each.values) == 1}
    for event in _conjuncts(given.event):
        first, *others = variables_in(event) or [variable]
        if others or first not in (variable, *chance.parents):
            parents = listed(spelled(each.name) for each in chance.parents)
            message = f"{name} is judged " + (
                f"given one value each of {parents}" if parents else "without a condition: it has no parents"
            )
            raise Problem(Code.NOT_LINEAR, span, message, f"declare what it depends on after `given`, or {_INFER}")
        if first is variable:
            own.append(event)
        else:
            positions[first] = positions.get(first, found := _positions(event)) & found
    if loose := [spelled(each.name) for each in chance.parents if len(positions.get(each, ())) != 1]:
        message = f"{name} is judged given one value of each parent, and this doesn't fix {listed(loose)}"
        advice = f"add that to the condition, or write `regardless of {', '.join(loose)}`; or {_INFER}"
        raise Problem(Code.NOT_LINEAR, span, message, advice)
    sizes = [len(each.values) for each in chance.parents]
    index = sum(min(positions[each]) * prod(sizes[at + 1 :]) for at, each in enumerate(chance.parents))
    return chance.rows[index], build.all_of(own)


def _conjuncts(event: Node) -> Iterator[EventNode]:
    if isinstance(event, nodes.And):
        for each in event.operands:
            yield from _conjuncts(each)
    elif isinstance(event, EventNode) and event is not TRUE:
        yield event


def _positions(event: EventNode) -> set[int]:
    """The values in an event about one variable."""
    return {event.position} if isinstance(event, nodes.Is) else set(np.flatnonzero(lower.event(event).mask).tolist())


def _event_over(row: Row, event: EventNode) -> EventNode:
    return event if event is TRUE else build.any_of(build.is_value(row, at) for at in sorted(_positions(event)))


def _quantity_over(row: Row, quantity: Node) -> Numeric:
    if isinstance(quantity, nodes.Indicator) and isinstance(event := quantity.operands[0], nodes.Is):
        return build.indicator(build.is_value(row, event.position))
    table = lower.table(build.as_numeric(quantity))
    return build.per_value(row, [table.values[code] for code in table.codes.tolist()])


def _summands(node: Node) -> list[tuple[Real, Node]]:
    return list(zip(node.coefficients, node.operands)) if isinstance(node, nodes.Sum) else [(ONE, node)]


def _linear(node: Node, span: Span) -> Linear:
    parts = []
    for factor, each in _summands(node):
        if not isinstance(each, nodes.Unknown):
            raise _not_linear(span)
        parts.append(Part(factor, "", spelled(each.limits.name), build.numbers_of(each.limits), is_of_input=True))
    if not parts:
        raise _not_linear(span)
    form = Linear(tuple(parts))
    return form._replace(constant=node.constant) if isinstance(node, nodes.Sum) else form


def _not_linear(span: Span) -> Problem:
    advice = f"add unknowns, multiply them by numbers, or put one ratio of them against a number; or {_INFER}"
    return Problem(Code.NOT_LINEAR, span, "this is not linear in its unknowns", advice)
