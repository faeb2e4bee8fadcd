"""Reads a formula of terms and unknowns in a query, which is searched over settings."""

from cwplang.graph import build
from cwplang.graph.stages import tree_of
from cwplang.model import plan
from cwplang.model.bound import Term
from cwplang.model.model import Model
from cwplang.model.nodes import (
    PARAMETRIC,
    EventNode,
    Expectation,
    Numeric,
    Parameter,
    QuantityNode,
    bottom_up,
    held_by,
)
from cwplang.model.quantity import Quantity
from cwplang.model.wording import Wording
from cwplang.semantics import provisos
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.calls import utility_of
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_quantity, wrong_kind
from cwplang.semantics.judgments import claims
from cwplang.semantics.strategies import strategies
from cwplang.semantics.values import Gap, Given, Operand, Value
from cwplang.syntax import tree


def read(context: Context, node: tree.Expression, given: Given) -> Numeric:
    """A formula of terms and unknowns, with `given` in the condition of each term."""
    reader = _reader(context, given)
    return _of_terms(reader, reader.operand(node))


def with_best_choices(context: Context, node: tree.Expression, given: Given) -> QuantityNode | None:
    """For `E(plan)`, where the plan has later choices. The solver makes those, under each setting."""
    call, reader = tree.unbracketed(node), Checker(context, is_in_query=True)
    if not isinstance(call, tree.Call) or call.function.text != "E" or len(call.arguments) != 1:
        return None
    if (
        not isinstance(payoff := (operand := reader.operand(call.arguments[0])).value, QuantityNode)
        or not payoff.has_picks
    ):
        return None
    event = (reader.condition(call.conditions) & given).event
    reader.require(operand, event)
    if tree_of(payoff):
        return context.grids.finite(build.expectation(payoff, event))
    listed = strategies(payoff, node.span, context.inputs)
    best = build.apply("max", *(build.expectation(each.value, event) for each in listed))
    return context.grids.finite(build.as_node(best))


def asked(model: Model, value: Numeric, text: str) -> plan.Asked:
    return plan.Asked(Term(Quantity(), wording=Wording.of("", text)), model.beliefs, formula=value)


def margins(context: Context, claim: tree.Claim, given: Given) -> tuple[plan.Margin, ...]:
    """What a comparison or a preference claims of formulas. There are none for any other kind of judgment."""
    reader = _reader(context, given)
    if isinstance(claim, tree.Prefer):
        better, worse = (as_quantity(context, utility_of(reader, each, each.span)) for each in claim[1:])
        reader.require(better, given.event)
        reader.require(worse, given.event)
        lead = build.expectation(build.minus(better.value, worse.value), given.event)
        return (plan.Margin(context.grids.finite(lead), False),)
    if not isinstance(claim, tree.Expression):
        return ()
    members, signs, _ = claims.chain(reader, tree.unbracketed(claim))
    if "!=" in signs:
        raise claims.no_bound("!=", claim.span)
    values = [_of_terms(reader, each) for each in members]
    return tuple(
        plan.Margin(build.minus(*(left, right)[:: side.sign]), sign in claims.STRICT)
        for left, sign, right in zip(values, signs, values[1:])
        for side in claims.SIDES[sign]
    )


def is_parametric(*values: Numeric | EventNode) -> bool:
    return any(held_by(each) & PARAMETRIC for each in values)


def _reader(context: Context, given: Given) -> Checker:
    reader = Checker(context, is_in_query=True)
    reader.is_over_settings, reader.given = True, given
    return reader


def _of_terms(reader: Checker, operand: Operand[Value]) -> Numeric:
    """Whether the arithmetic on terms and unknowns is defined depends on the level, so the solver sees to that."""
    quantity = as_quantity(reader.context, operand)
    outside_terms = bottom_up(build.as_node(quantity.value), lambda each: not isinstance(each, Expectation))
    if any(each.own_variables or isinstance(each, Parameter) for each in outside_terms):
        raise wrong_kind(operand, "a term", "write P(...) around an event, or E(...) around a quantity")
    provisos.require(reader.context, [e for e in quantity.provisos if not isinstance(e, Gap) or not e.event.holds])
    return reader.context.grids.finite(quantity.value)
