"""Everything written `name(...)`: terms, functions, sums over a range, and picks."""

import re
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from operator import mul

from flint import fmpq

from cwplang import vocabulary
from cwplang.diagnostics import Code, Problem, Span, closest, listed, plural
from cwplang.graph import build, formula
from cwplang.model import real
from cwplang.model.nodes import PARAMETRIC, TERMS, TRUE, held_by
from cwplang.model.rational import ONE, ZERO
from cwplang.model.utility import Judged
from cwplang.semantics import utilities
from cwplang.semantics.context import Place
from cwplang.semantics.expressions import arithmetic, domains, linear, logic, picks, quantiles, rows
from cwplang.semantics.expressions.coercion import as_event, as_number, as_payoff, as_quantity, is_event, wrong_kind
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.names import unknown_name
from cwplang.semantics.values import (
    About,
    Given,
    Linear,
    Operand,
    Part,
    Proviso,
    Row,
    UtilityUse,
    Value,
    only_where,
)
from cwplang.syntax import tree

AGGREGATES = ("sum", "any", "all", "min", "max")
OF_ONE_NUMBER = ("abs", "exp", "log", "sqrt")
FUNCTIONS = sorted(vocabulary.TERMS | vocabulary.FUNCTIONS)
_CONNECTIVES = {"any": "or", "all": "and"}


def call(reader: Reader, node: tree.Call) -> Operand[Value]:
    name = node.function.text
    if name not in FUNCTIONS:
        raise _unknown_function(node.function, FUNCTIONS)
    if node.conditions and name not in ("P", "E", "W", "pick", "median", "quantile"):
        message = f"{name}(...) takes no condition"
        raise Problem(Code.WRONG_ARGUMENTS, node.conditions[0].span, message, "for either of two events write `or`")
    if name in (*OF_ONE_NUMBER, "E", "U", "missing", "index") and len(node.arguments) != 1:
        message = f"{name}(...) takes one argument, not {len(node.arguments)}"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, "a decimal takes a point: 0.5")
    if name in ("sum", "min", "max") and len(node.arguments) < 2:
        message = f"{name}(...) needs two or more values, and has {plural(len(node.arguments), 'value')}"
        advice = f"write {name}(a, b), {name}(x[i] for i in 1..3) or, for a list, {name}(x for x in LIST)"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, advice)
    match name, tree.unbracketed(node.arguments[0]):
        case "P" | "E" | "W", _:
            return _term(reader, node)
        case "U", _:
            return utility_of(reader, node.arguments[0], node.span)
        case "median" | "quantile", _:
            return quantiles.call(reader, node)
        case "bands", _:
            advice = "write it as in value of bands(effect, 20)"
            raise Problem(Code.MISPLACED, node.span, "bands(...) stands only after `value of`", advice)
        case "pick", _:
            return picks.call(reader, node)
        case "any" | "all", _:
            return logic.run_of(reader, _CONNECTIVES[name], node.arguments, node.span)
        case "missing", tree.Field(span, _, column) as field:
            return Operand(build.truth(reader.record(field).is_missing(column.text, span)), node.span)
        case "index", argument:
            if not isinstance(row := (operand := reader.operand(argument)).value, Row):
                raise wrong_kind(operand, "a table's row", 'write index(row) inside `for row from "file.csv" { ... }`')
            return Operand(fmpq(row.number), node.span)
        case "missing", argument:
            advice = "write missing(row.lower)"
            raise Problem(Code.WRONG_ARGUMENTS, argument.span, "missing(...) tests a table's cell", advice)
    return _apply(reader, node, list(map(reader.operand, node.arguments)))


def aggregate(reader: Reader, node: tree.Aggregate) -> Operand[Value]:
    if node.function.text not in AGGREGATES:
        raise _unknown_function(node.function, AGGREGATES)
    operands: list[Operand[Value]] = []

    def collect(bindings: Sequence[tree.Binding]) -> None:
        if bindings:
            with closing(domains.rounds(reader, bindings[0].name, bindings[0].domain)) as rounds:
                for _ in rounds:
                    with domains.naming_round(reader.context):
                        collect(bindings[1:])
        elif domains.passes(reader, node.filter):
            operands.append(reader.operand(node.body))

    reader.context.budget.require_rounds(_least_rounds(reader, node), node.span)
    collect(node.bindings)
    return _apply(reader, node, operands)


def utility_of(reader: Reader, argument: tree.Expression, span: Span) -> Operand[Value]:
    """`U(...)`: a term if it is a judged utility that is being judged or asked about, and otherwise a quantity."""
    context, draft, operand = reader.context, reader.context.draft, reader.operand(argument)
    if isinstance(draft.utility, Judged) and reader.is_about_utility:
        amount = real.rational(as_number(operand))
        utilities.require_covered(draft.utility, [amount], operand.span)
        if context.frame.outcomes is not None:
            context.frame.outcomes.append(amount)
        shares = build.per_value(draft.utility.beliefs.variables[0], draft.utility.shares(amount))
        form = Linear((Part(ONE, "U", reader.written(argument), shares),), about=About.UTILITY)
        return Operand(form, span, operand.provisos)
    if context.frame.place is not Place.UTILITY and not reader.is_in_query:
        draft.utility_used = draft.utility_used or span
    if draft.utility is None:
        return operand._replace(span=span)
    # Once, at the first use: `prefer` alone makes two.
    utilities.warn_if_revised(context, span if reader.is_in_query else draft.utility_used or span)
    money, _, provisos, _ = as_payoff(context, operand)
    if held_by(money) & PARAMETRIC or formula.has_unknowns(draft.utility):
        utility = utilities.over_settings(context, draft.utility, money, span)
        return utility._replace(provisos=provisos + utility.provisos)
    amounts = utilities.amounts_of(context, money, span) if isinstance(draft.utility, Judged) else ()
    curve = utilities.curve_for(context, draft.utility, amounts)
    return Operand(build.apply(curve, money), span, (*provisos, UtilityUse(TRUE, build.as_node(money), curve, span)))


def _least_rounds(reader: Reader, node: tree.Aggregate) -> int:
    """Of its own loops and those of a sum right inside it, so that far too many are refused before the first is run."""
    bindings = list(node.bindings)
    while not node.filter and isinstance(node.body, tree.Aggregate):
        node = node.body
        bindings += node.bindings
    if len(bindings) == 1:
        return 0
    names = {binding.name.text for binding in bindings}
    return sum(accumulate((domains.least_count(reader, binding.domain, names) for binding in bindings), mul))


def _apply(reader: Reader, node: tree.Call | tree.Aggregate, operands: list[Operand[Value]]) -> Operand[Value]:
    context, name = reader.context, node.function.text
    if name in _CONNECTIVES:
        return logic.connected(_CONNECTIVES[name], [as_event(context, operand) for operand in operands], node.span)
    if name == "sum":
        operands = [*operands, *[Operand(ZERO, node.span)] * max(2 - len(operands), 0)]
        return arithmetic.chain(context, operands, "+" * (len(operands) - 1), node.span)
    if not operands:
        raise Problem(Code.UNDEFINED_VALUE, node.span, f"there is nothing to take the {name} of", "widen the range")
    if any(linear.is_term(operand.value) for operand in operands):
        advice = f"put {name} inside the term, as in E({name}(...)), or bound each term against a number"
        raise Problem(Code.NOT_LINEAR, node.span, f"{name}(...) of a term is not linear", advice)
    return arithmetic.function(context, name, operands, node.span)


def _term(reader: Reader, node: tree.Call) -> Operand[Value]:
    name, given, provisos = node.function.text, Given(), tuple[Proviso, ...]()
    if node.conditions:
        text, condition = reader.conjunction(node.conditions)
        given, provisos = Given(text, condition.value), condition.provisos
    operand: Operand[Value]
    if name == "E":
        text, operand = reader.written(node.arguments[0]), reader.operand(node.arguments[0])
    else:
        text, operand = reader.conjunction(node.arguments)
    quantity = as_quantity(reader.context, operand)
    provisos += only_where(given.event, quantity.provisos)
    if reader.is_over_settings:
        if (held_by(quantity.value) | given.event.holds) & TERMS or name == "W":
            message = "W(...) stands alone" if name == "W" else "a term can't stand inside another"
            raise Problem(Code.WRONG_KIND, node.span, message, "combine terms of P and E side by side")
        reader.require(Operand(quantity.value, node.span, provisos), reader.given.event)
        return Operand(build.expectation(quantity.value, (given & reader.given).event), node.span)
    part = Part(ONE, name, text, quantity.value, is_event(operand.value))
    form = Linear((part,), given, about=About.WEIGHT if name == "W" else About.PROBABILITY)
    return Operand(rows.on_inputs(reader.context, form, reader.given, node.span), node.span, provisos)


def _unknown_function(name: tree.Name, known: Sequence[str]) -> Problem:
    meant = {"ln": "log", "Pr": "P", "prob": "P", "mean": "E"}.get(name.text) or closest(name.text, known)
    advice = f"the functions here are {listed(known, most=20)}; to multiply, write `*`"
    if "quantile" in known and (level := re.fullmatch(r"[Pp]([0-9][0-9]?)", name.text)):
        meant, advice = None, f"write `quantile(x, {int(level[1])}%)` for the value that x stays below with that chance"
    return unknown_name(name.span, f"{name.text} is not a function here", meant if meant in known else None, advice)
