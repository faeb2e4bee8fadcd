"""Everything written `name(...)`: terms, functions, sums over a range, and picks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from cwplang.diagnostics import Code, Problem, closest, listed, plural
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, NEVER, Event
from cwplang.semantics.expressions import arithmetic, domains, linear, utilities
from cwplang.semantics.expressions.coercion import Operand, as_event, as_quantity, is_event
from cwplang.semantics.expressions.strategies import for_each_strategy, pick
from cwplang.semantics.names import unknown_name
from cwplang.semantics.values import About, Linear, Part, Payoff, Reading, Value, Word
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator

TERMS = ("P", "E", "W", "U")
AGGREGATES = ("sum", "any", "all", "min", "max")
OF_ONE_NUMBER = ("abs", "exp", "log", "sqrt")
FUNCTIONS = (*TERMS, *AGGREGATES, *OF_ONE_NUMBER, "pick", "missing")


def call(evaluator: Evaluator, node: tree.Call) -> Value:
    name = node.function.text
    if name not in FUNCTIONS:
        raise _unknown_function(node.function, FUNCTIONS)
    if node.conditions and name not in ("P", "E", "W", "pick"):
        message = f"{name}(...) takes no condition"
        raise Problem(Code.WRONG_ARGUMENTS, node.conditions[0].span, message, "for either of two events write `or`")
    if name in (*OF_ONE_NUMBER, "E", "U", "missing") and len(node.arguments) != 1:
        message = f"{name}(...) takes one argument, not {len(node.arguments)}"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, "a decimal takes a point: 0.5")
    if name in ("sum", "min", "max") and len(node.arguments) < 2:
        message = f"{name}(...) needs two or more values, and has {plural(len(node.arguments), 'value')}"
        advice = f"write {name}(a, b), {name}(x[i] for i in 1..3) or, for a list, {name}(x for x in LIST)"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, advice)
    match name, node.arguments[0]:
        case "P" | "E" | "W", _:
            return _term(evaluator, node)
        case "U", _:
            return utilities.call(evaluator, node)
        case "pick", _:
            return _pick(evaluator, node)
        case "missing", tree.Field(span, _, column) as field:
            return Event((), np.array(evaluator.record(field).is_missing(column.text, span)))
        case "missing", argument:
            raise Problem(
                Code.WRONG_ARGUMENTS, argument.span, "missing(...) tests a table's cell", "write missing(row.lower)"
            )
    return _apply(evaluator, node, list(map(evaluator.operand, node.arguments)))


def aggregate(evaluator: Evaluator, node: tree.Aggregate) -> Value:
    if node.function.text not in AGGREGATES:
        raise _unknown_function(node.function, AGGREGATES)
    operands: list[Operand] = []

    def collect(bindings: Sequence[tree.Binding]) -> None:
        if bindings:
            with closing(domains.rounds(evaluator, bindings[0].name, bindings[0].domain)) as rounds:
                for _ in rounds:
                    with domains.naming_round(evaluator.context):
                        collect(bindings[1:])
        elif domains.passes(evaluator, node.filter):
            operands.append(evaluator.operand(node.body))

    evaluator.context.require_rounds(_least_rounds(evaluator, node), node.span)
    collect(node.bindings)
    return _apply(evaluator, node, operands)


def _least_rounds(evaluator: Evaluator, node: tree.Aggregate) -> int:
    """Of its own loops and those of a sum right inside it, so that far too many are refused before the first is run."""
    bindings = list(node.bindings)
    while not node.filter and isinstance(node.body, tree.Aggregate):
        node = node.body
        bindings += node.bindings
    if len(bindings) == 1:
        return 0
    names = {binding.name.text for binding in bindings}
    return sum(accumulate((domains.least_count(evaluator, binding.domain, names) for binding in bindings), mul))


def _apply(evaluator: Evaluator, node: tree.Call | tree.Aggregate, operands: list[Operand]) -> Value:
    name = node.function.text
    if name in ("any", "all"):
        events = [as_event(evaluator.context, operand) for operand in operands]
        return Event.merge(
            *((np.logical_or, [NEVER, *events]) if name == "any" else (np.logical_and, [ALWAYS, *events]))
        )
    if name == "sum":
        operands = [*operands, *[Operand(ZERO, node.span)] * max(2 - len(operands), 0)]
        return for_each_strategy(operands, lambda each: arithmetic.chain(evaluator, each, "+" * (len(each) - 1)))
    if not operands:
        raise Problem(Code.UNDEFINED_VALUE, node.span, f"there is nothing to take the {name} of", "widen the range")
    if any(linear.is_term(operand.value) for operand in operands):
        advice = f"put {name} inside the term, as in E({name}(...)), or bound each term against a number"
        raise Problem(Code.NOT_LINEAR, node.span, f"{name}(...) of a term is not linear", advice)
    return for_each_strategy(operands, lambda each: arithmetic.function(evaluator, name, each, node.span))


def _term(evaluator: Evaluator, node: tree.Call) -> Linear:
    name, condition = node.function.text, evaluator.conjunction(node.conditions)
    if name == "E":
        text, operand = evaluator.written(node.arguments[0]), evaluator.under(condition.event, node.arguments[0])
        quantity = as_quantity(evaluator.context, operand)
        event = as_event(evaluator.context, operand) if is_event(operand.value) else None
    else:
        mark = len(evaluator.holes.found)
        outer, evaluator.reading = evaluator.reading, Reading.PROBABILITY
        text, event = evaluator.conjunction(node.arguments)
        evaluator.reading = outer
        evaluator.holes.narrow(mark, [condition.event])
        quantity = Quantity.of(event)
    about = About.WEIGHT if name == "W" else About.PROBABILITY
    return Linear(quantity, condition, (Part(ONE, name, text, event),), about=about)


def _pick(evaluator: Evaluator, node: tree.Call) -> Value:
    options = []
    for option in node.arguments:
        if not isinstance(option, tree.Label):
            message = "each option of a pick needs a name, since strategies are named by their picks"
            raise Problem(Code.WRONG_ARGUMENTS, option.span, message, "name it above with `let`")
        operand = evaluator.operand(option)
        is_alias = isinstance(operand.value, Payoff | Word)
        options.append((evaluator.word(option) if is_alias else evaluator.name(option), operand))
    seen = list(dict.fromkeys(map(evaluator.variable, node.conditions)))
    if len(dict(options)) < len(options):
        raise Problem(Code.WRONG_ARGUMENTS, node.span, "an option is offered twice", "offer each once")
    return pick(evaluator.context, options, seen, node.span)


def _unknown_function(name: tree.Name, known: Sequence[str]) -> Problem:
    meant = {"ln": "log", "Pr": "P", "prob": "P", "mean": "E"}.get(name.text) or closest(name.text, known)
    advice = f"the functions here are {listed(known, most=20)}; to multiply, write `*`"
    return unknown_name(name.span, f"{name.text} is not a function here", meant if meant in known else None, advice)
