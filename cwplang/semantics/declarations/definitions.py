"""`states`, `variable`, `let`, `decision`, `stakes` and `settle`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.graph import lower
from cwplang.graph.stages import Shape
from cwplang.model import real
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Stakes
from cwplang.model.names import spelled
from cwplang.model.nodes import PARAMETRIC, PICKS, Node, Numeric, held_by
from cwplang.model.rational import write_exactly
from cwplang.model.real import Real
from cwplang.model.utility import Judged, Points
from cwplang.model.variable import TRUTH_VALUES, Role, Variable
from cwplang.semantics import provisos, trees, utilities
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Alternative
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_payoff, number_in, wrong_kind
from cwplang.semantics.expressions.domains import numbers_in
from cwplang.semantics.expressions.printing import LONGEST_SPOKEN, spoken
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.names import Definition, declared_twice
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.refusals import require_few_decisions
from cwplang.semantics.values import Payoff, Quantile, kind, label
from cwplang.syntax import tree


def variables(context: Context, node: tree.Variables) -> None:
    reader = Checker(context)
    values = values_listed(reader, node.values)
    for name in node.names:
        declare_variable(context, reader.word(name), values, name.span)


def values_listed(reader: Reader, node: tree.Range | Sequence[tree.Expression] | None) -> Sequence[str | Real]:
    if not isinstance(node, tree.Range):
        return [_value(reader, each) for each in node] if node else TRUTH_VALUES
    if values := numbers_in(reader, node, limits.CELLS, "cells in one table"):
        return values
    raise Problem(Code.REVERSED_INTERVAL, node.span, "this range is empty", "put the lower end first")


def declare_variable(
    context: Context, name: str, values: Sequence[str | Real], span: Span, role: Role = Role.ORDINARY
) -> Variable:
    labels = tuple(value if isinstance(value, str) else write_exactly(real.rational(value)) for value in values)
    earlier = context.names.definitions.get(name)
    same = earlier and earlier.value
    if isinstance(same, Variable) and same.values == labels and same.role is role is Role.ORDINARY:
        return same
    if len(set(labels)) < len(labels):
        repeated = Counter(labels).most_common(1)[0][0]
        raise Problem(
            Code.DECLARED_TWICE, span, f"{spelled(name)} has the value {repeated} twice", "list each value once"
        )
    numbers = [value for value in values if not isinstance(value, str)]
    is_numeric = len(numbers) == len(values)
    variable = Variable(len(context.names.variables), name, labels, numbers if is_numeric else None, role)
    context.names.add_variable(variable, span)
    return variable


def let(context: Context, node: tree.Let) -> None:
    reader, names = Checker(context), context.names
    name = reader.name(node.name)
    if name in context.inputs.values and name not in names.overridden:
        if not names.is_in_block:
            names.overridden.add(name)
            return
        names.hidden_values.setdefault(name, node.name.span)
    operand = reader.operand(node.value)
    if linear.is_term(operand.value) or isinstance(operand.value, Quantile):
        advice = "name what is inside the P(...) or E(...) instead"
        raise wrong_kind(operand, "a number, list, event or quantity", advice)
    _note_picks(context, name, operand.value)
    still_open = provisos.still_open(context, operand.provisos)
    definition = Definition(operand.value, node.name.span, "", still_open, operand.listing)
    if names.is_in_block:
        _let_in_block(reader, node, name, definition)
        return
    if name in context.inputs.overrides:
        names.overridden.add(name)
        if not isinstance(operand.value, Real):
            message = f"{spelled(name)} is {kind(operand.value)}, and only a number can be set from outside"
            advice = "name the number that goes into it with its own `let`"
            raise Problem(Code.BAD_OVERRIDE, node.name.span, message, advice)
        definition = Definition(context.inputs.overrides[name], node.name.span)
    names.define(name, definition)


def _let_in_block(reader: Reader, node: tree.Let, name: str, definition: Definition) -> None:
    """It lasts as long as its block or its round, unless its index holds the loop's variable."""
    names = reader.context.names
    here, home = names.scope, names.scope.home(reader.context.symbols.indexed_by.get(node.span, ()))
    if (earlier := here.get(name)) and (earlier.round in (None, here) or name not in home.names):
        raise declared_twice(name, node.name.span, earlier)
    # What no loop has declared is only hidden, for the round.
    is_hiding = names.knows(name) and not (names.defined(name) or definition).round
    if home is not here and not is_hiding:
        definition = definition._replace(round=here)
        if not home.outer:
            names.define(name, definition)
            return
    text = spoken(definition.value) if isinstance(definition.value, fmpq) else f"({reader.written(node.value)})"
    (here if is_hiding else home).names[name] = definition._replace(text=text[:LONGEST_SPOKEN])


def decision(context: Context, node: tree.Decision) -> None:
    reader = Checker(context)
    name, payoff = reader.word(node.name), as_payoff(context, reader.operand(node.payoff))
    origin = context.origin(node.name.span)
    found = trees.alternatives(context, name, payoff.value, origin._replace(span=payoff.span), trees.MOST_LISTED)
    require_few_decisions(len(context.draft.alternatives) + len(found), node.span)
    reader.require(payoff)
    if held_by(payoff.value) & PICKS:
        context.names.define(name, Definition(payoff.value, node.name.span))
        context.draft.trees.append(Alternative(name, payoff.value, origin))
        _note_picks(context, name, payoff.value)
    for each in found:
        _add(context, each._replace(origin=origin))


def declare_decision(context: Context, name: str, payoff: Numeric, span: Span) -> None:
    _add(context, Alternative(name, payoff, context.origin(span)))


def _add(context: Context, alternative: Alternative) -> None:
    name, payoff, span = alternative.name, alternative.payoff, alternative.origin.span
    require_few_decisions(len(context.draft.alternatives) + 1, span)
    if isinstance(utility := context.draft.utility, Judged | Points) and not held_by(payoff) & (PARAMETRIC | PICKS):
        within = able_to_tabulate(context, payoff)
        extremes = within.possibility.extremes(lower.quantity(within.grids.finite(payoff)))
        utilities.require_covered(utility, extremes or (), span)
    if not held_by(payoff) & PICKS:
        context.names.define(name, Definition(Payoff(name, payoff), span))
    context.draft.alternatives.append(alternative)


def _note_picks(context: Context, name: str, value: object) -> None:
    for pick in Shape(value).picks if isinstance(value, Node) and value.has_picks else ():
        context.draft.holders.setdefault(pick, name)


def setting(context: Context, node: tree.Setting) -> None:
    options = Stakes if node.keyword == "stakes" else Settling
    if (word := node.option.text) not in list(options):
        message = f"{word} is not {'a scale for stakes' if options is Stakes else 'a way to settle contradictions'}"
        advice = f"write {listed((f'`{node.keyword} {option}`' for option in options), 'or')}"
        raise Problem(Code.UNKNOWN_NAME, node.option.span, message, advice, fix=closest(word, options))
    if options is Stakes:
        context.draft.stakes = Stakes(word)
    else:
        context.draft.settling = Settling(word)
    if isinstance(utility := context.draft.utility, Judged):
        beliefs = replace(utility.beliefs, stakes=context.draft.stakes, settling=context.draft.settling)
        context.draft.utility = replace(utility, beliefs=beliefs)


def _value(reader: Reader, node: tree.Expression) -> str | Real:
    if isinstance(node, tree.Name) and not reader.context.names.scope.get(reader.name(node)):
        return reader.name(node)
    if isinstance(node, tree.Items | tree.Numbers):
        raise Problem(
            Code.SYNTAX, node.span, "a variable's values take no brackets", "drop them", fix=node.span.text[1:-1]
        )
    operand = reader.defined(node)
    number, text = number_in(operand.value), label(operand.value)
    if text is None:
        advice = "list the values without brackets, as in `dry, wet` or `100, 200`"
        raise wrong_kind(operand, "a name or a number", advice)
    return text if number is None or isinstance(node, tree.Truth) else number
