"""Decision weights and bets, corrected to probabilities."""

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem
from cwplang.model.bound import Condition, Side, Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.model.utility import Judged
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import utilities
from cwplang.semantics.expressions.coercion import Operand, as_event, as_interval, as_number
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.judgments.claims import Claim, widened
from cwplang.semantics.values import About, Items
from cwplang.syntax import tree


def corrected(context: Context, claims: list[Claim]) -> list[Claim]:
    """`W(A) >= x` stands for `P(A) >= w⁻¹(x)`. A chain may hold other claims too, and they stay as they are."""
    terms: dict[Term, Term] = {}
    found = []
    for claim in claims:
        if claim.about is not About.WEIGHT:
            found.append(claim)
            continue
        term = terms.setdefault(claim.term, claim.term._replace(pattern="P" + claim.term.pattern[1:]))
        number = min(max(claim.number, ZERO), ONE)
        if context.weighting and 0 < number < 1:
            number = min(widened(context.weighting.probability(number), claim.side), ONE)
        before = claim.before or f"{claim.term.text} {claim.side.operator} {write_decimal(claim.number)}"
        found.append(claim._replace(term=term, number=number, about=About.PROBABILITY, before=before, written=None))
    return found


def bet(evaluator: Evaluator, node: tree.Bet, given: Condition) -> list[Claim]:
    """`W(event) = (U(price) - U(0)) / (U(prize) - U(0))`"""
    context, prize = evaluator.context, evaluator.number(node.prize)
    if prize <= 0:
        advice = "a price for avoiding a loss can't be used; judge it with `prefer`, as in prefer -160 to -500 * flop"
        raise Problem(Code.OUT_OF_RANGE, node.prize.span, "a bet's prize must be above 0", advice)
    event = as_event(context, evaluator.defined(node.event, given.event))
    stated = evaluator.defined(node.price)
    prices = as_interval(stated) if isinstance(stated.value, Items) else (stated, stated)
    for price in prices:
        if not 0 <= as_number(price) <= prize:
            message = f"a bet that pays 0 or {write_decimal(prize)} is worth something in between"
            raise Problem(Code.OUT_OF_RANGE, price.span, message, "give a price from 0 to the prize")
    if not evaluator.is_in_query:
        context.utility_used = context.utility_used or node.span

    term = Term.probability(evaluator.written(node.event), event).under(given)
    term = term._replace(pattern="W" + term.pattern[1:])
    claims = []
    for side, price, weight in zip(Side, prices, _weights(evaluator, node, prize, prices)):
        before = (
            f"{term.text} {side.operator} {write_decimal(weight)}, from the price {write_decimal(as_number(price))}"
        )
        is_rounded = evaluator.rounder.has_rounded and 0 < weight < 1
        claims.append(
            Claim(term, side, widened(weight, side) if is_rounded else weight, about=About.WEIGHT, before=before)
        )
    return claims


def _weights(evaluator: Evaluator, node: tree.Bet, prize: fmpq, prices: tuple[Operand, Operand]) -> list[fmpq]:
    """The least weight that the lower price can mean, and the greatest that the upper price can."""
    context, utility = evaluator.context, evaluator.context.utility
    amounts = [ZERO, prize, *map(as_number, prices)]
    if isinstance(utility, Judged):
        utilities.require_covered(utility, amounts, node.span)
        whole, *parts = (utility.quantity(amount) - utility.quantity(ZERO) for amount in amounts[1:])
        low, high = context.inputs.settle(utility.beliefs, parts, whole)
        if low is None or high is None:
            message = f"the judged utility does not rise from 0 to {write_decimal(prize)}, so this price says nothing"
            raise Problem(
                Code.FALLING_UTILITY, node.span, message, "see `check utility`", [Note(utility.span, "judged here")]
            )
        utilities.warn_if_revised(context, node.span)
        return [low[0], high[1]]
    if utility:
        felt, curve = utilities.applied(context, list(map(Quantity, amounts)), [node.span] * len(amounts))
        evaluator.rounder.has_rounded |= curve.is_rounded
        amounts = [each.constant for each in felt]
    return [(amount - amounts[0]) / (amounts[1] - amounts[0]) for amount in amounts[2:]]
