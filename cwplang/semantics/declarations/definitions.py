"""`states`, `variable`, `let`, `decision`, `stakes` and `settle`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Stakes
from cwplang.model.model import Decision
from cwplang.model.names import spelled
from cwplang.model.quantity import Quantity
from cwplang.model.rational import write_exactly
from cwplang.model.utility import Judged, Points
from cwplang.model.variable import TRUTH_VALUES, Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.coercion import Operand, as_quantity, number_in, wrong_kind
from cwplang.semantics.expressions.domains import numbers_in
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.expressions.irrational import unified
from cwplang.semantics.expressions.strategies import strategy_name
from cwplang.semantics.expressions.utilities import require_covered
from cwplang.semantics.expressions.writing import LONGEST_SPOKEN, spoken
from cwplang.semantics.names import Definition, declared_twice
from cwplang.semantics.refusals import require_few_decisions
from cwplang.semantics.values import Choice, Payoff, kind, label
from cwplang.syntax import tree


def variables(context: Context, node: tree.Variables) -> None:
    evaluator = Evaluator(context)
    values: Sequence[str | fmpq] = TRUTH_VALUES
    if isinstance(node.values, tree.Range):
        values = numbers_in(evaluator, node.values, limits.CELLS, "cells in one table")
        if not values:
            raise Problem(Code.REVERSED_INTERVAL, node.values.span, "this range is empty", "put the lower end first")
    elif node.values:
        values = [_value(evaluator, each) for each in node.values]
    for name in node.names:
        declare_variable(context, evaluator.word(name), values, name.span, evaluator.rounder.has_rounded)


def declare_variable(
    context: Context, name: str, values: Sequence[str | fmpq], span: Span, is_rounded: bool = False
) -> Variable:
    labels = tuple(value if isinstance(value, str) else write_exactly(value) for value in values)
    earlier = context.names.definitions.get(name)
    if earlier and isinstance(earlier.value, Variable) and earlier.value.values == labels:
        return earlier.value
    if len(set(labels)) < len(labels):
        repeated = Counter(labels).most_common(1)[0][0]
        raise Problem(
            Code.DECLARED_TWICE, span, f"{spelled(name)} has the value {repeated} twice", "list each value once"
        )
    numbers = [value for value in values if isinstance(value, fmpq)]
    variable = Variable(len(context.variables), name, labels, numbers if len(numbers) == len(values) else None)
    context.names.define(name, Definition(variable, span, is_rounded=is_rounded))
    context.names.add_outcomes(variable)
    context.variables.append(variable)
    return variable


def let(context: Context, node: tree.Let) -> None:
    evaluator, names = Evaluator(context), context.names
    name = evaluator.name(node.name)
    if not context.depth and name in context.inputs.values and name not in context.overridden:
        context.overridden.add(name)
        return
    operand = evaluator.operand(node.value)
    if linear.is_term(operand.value):
        raise wrong_kind(
            operand, "a number, list, event or quantity", "name what is inside the P(...) or E(...) instead"
        )
    holes = evaluator.holes.open()
    for hole in holes:
        if hole.code is Code.CASE_COVERAGE:
            raise evaluator.holes.problem_with(hole)
    definition = Definition(operand.value, node.name.span, "", tuple(holes), evaluator.rounder.has_rounded)

    if context.depth:
        if name in names.local:
            raise declared_twice(name, node.name.span, names.local[name])
        is_short = isinstance(operand.value, fmpq) and not definition.is_rounded
        text = spoken(operand.value) if is_short else f"({evaluator.written(node.value)})"
        names.local[name] = definition._replace(text=text[:LONGEST_SPOKEN])
        return
    if name in context.inputs.overrides:
        context.overridden.add(name)
        if not isinstance(operand.value, fmpq):
            message = f"{spelled(name)} is {kind(operand.value)}, and only a number can be set from outside"
            raise Problem(
                Code.BAD_OVERRIDE, node.name.span, message, "name the number that goes into it with its own `let`"
            )
        definition = Definition(context.inputs.overrides[name], node.name.span)
    names.define(name, definition)


def decision(context: Context, node: tree.Decision) -> None:
    evaluator = Evaluator(context)
    name, operand = evaluator.word(node.name), evaluator.defined(node.payoff)
    is_rounded = evaluator.rounder.has_rounded
    if not isinstance(operand.value, Choice):
        declare_decision(context, name, as_quantity(context, operand), node.name.span, is_rounded=is_rounded)
        return
    require_few_decisions(len(context.decisions) + len(operand.value.strategies), node.span)
    context.names.define(name, Definition(operand.value, node.name.span, is_rounded=is_rounded))
    for strategy in operand.value.strategies:
        payoff = as_quantity(context, Operand(strategy.value, operand.span))
        declare_decision(
            context,
            strategy_name(name, strategy),
            payoff,
            node.name.span,
            strategy.rules,
            is_rounded,
            operand.value.seen,
        )


def declare_decision(
    context: Context,
    name: str,
    payoff: Quantity,
    span: Span,
    rules: tuple[str, ...] = (),
    is_rounded: bool = False,
    seen: frozenset[int] = frozenset(),
) -> None:
    require_few_decisions(len(context.decisions) + 1, span)
    if is_rounded and context.rounded_payoffs is not None:
        payoff = unified(payoff, context.rounded_payoffs)
    if isinstance(context.utility, Judged | Points):
        require_covered(context.utility, context.possibility.extremes(payoff) or (), span)
    context.names.define(name, Definition(Payoff(name, payoff), span, is_rounded=is_rounded))
    context.decisions.append(Decision(name, payoff, payoff, context.origin(span), rules, seen))


def setting(context: Context, node: tree.Setting) -> None:
    options = Stakes if node.keyword == "stakes" else Settling
    if (word := node.option.text) not in list(options):
        message = f"{word} is not {'a scale for stakes' if options is Stakes else 'a way to settle contradictions'}"
        advice = f"write {listed((f'`{node.keyword} {option}`' for option in options), 'or')}"
        raise Problem(Code.UNKNOWN_NAME, node.option.span, message, advice, fix=closest(word, options))
    if options is Stakes:
        context.stakes = Stakes(word)
    else:
        context.settling = Settling(word)
    if isinstance(utility := context.utility, Judged):
        beliefs = replace(utility.beliefs, stakes=context.stakes, settling=context.settling)
        context.utility = replace(utility, beliefs=beliefs)


def _value(evaluator: Evaluator, node: tree.Expression) -> str | fmpq:
    if isinstance(node, tree.Name) and evaluator.name(node) not in evaluator.context.names.local:
        return evaluator.name(node)
    if isinstance(node, tree.Items | tree.Numbers):
        raise Problem(
            Code.SYNTAX, node.span, "a variable's values take no brackets", "drop them", fix=node.span.text[1:-1]
        )
    operand = evaluator.defined(node)
    number, text = number_in(operand.value), label(operand.value)
    if text is None:
        advice = "list the values without brackets, as in `dry, wet` or `100, 200`"
        raise wrong_kind(operand, "a name or a number", advice)
    return text if number is None or isinstance(node, tree.Truth) else number
