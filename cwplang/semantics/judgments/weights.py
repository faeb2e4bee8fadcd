"""Decision weights and bets, corrected to probabilities."""

from cwplang.diagnostics import Code, Note, Problem
from cwplang.model import real
from cwplang.model.bound import Side
from cwplang.model.rational import ONE, ZERO, write_decimal
from cwplang.model.real import Real
from cwplang.model.utility import Judged
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Claim
from cwplang.semantics.expressions import rows
from cwplang.semantics.expressions.coercion import as_interval, as_number
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import About, Given, Items, Linear
from cwplang.syntax import tree


def corrected(context: Context, claims: list[Claim]) -> list[Claim]:
    """`W(A) >= x` stands for `P(A) >= w⁻¹(x)`. A chain may hold other claims too, and they stay as they are."""
    forms: dict[int, Linear] = {}
    weighting, found = context.draft.weighting, []
    for claim in claims:
        if claim.form.about is About.WEIGHT:
            form = forms.setdefault(id(claim.form), _written_with("P", claim.form, About.PROBABILITY))
            number = min(max(claim.number, ZERO), ONE)
            if weighting and 0 < number < 1:
                probability = weighting.probability(real.widened(number, -claim.side.sign))
                number = min(probability - claim.side.sign * real.WIDENING * probability, ONE)
            claim = claim._replace(form=form, number=number, before=claim.before or _text(claim), written=None)
        found.append(claim)
    return found


def bet(reader: Reader, node: tree.Bet, given: Given) -> list[Claim]:
    """`W(event) = (U(price) - U(0)) / (U(prize) - U(0))`"""
    draft, prize = reader.context.draft, reader.number(node.prize)
    if prize <= 0:
        advice = "a price for avoiding a loss can't be used; judge it with `prefer`, as in prefer -160 to -500 * flop"
        raise Problem(Code.OUT_OF_RANGE, node.prize.span, "a bet's prize must be above 0", advice)
    event, stated = reader.event(node.event, given.event), reader.defined(node.price)
    prices = []
    for price in as_interval(stated) if isinstance(stated.value, Items) else (stated, stated):
        prices.append(as_number(price))
        if not 0 <= prices[-1] <= prize:
            message = f"a bet that pays 0 or {_decimal(prize)} is worth something in between"
            raise Problem(Code.OUT_OF_RANGE, price.span, message, "give a price from 0 to the prize")
    if not reader.is_in_query:
        draft.utility_used = draft.utility_used or node.span
    form = Linear.probability(reader.written(node.event), event, given)
    form = _written_with("W", rows.on_inputs(reader.context, form, Given(), node.event.span), About.WEIGHT)
    claims = map(Claim, (form, form), Side, _weights(reader.context, node, [ZERO, prize, *prices]))
    return [
        each._replace(before=f"{_text(each)}, from the price {_decimal(price)}") for each, price in zip(claims, prices)
    ]


def _weights(context: Context, node: tree.Bet, amounts: list[Real]) -> list[Real]:
    """The least weight that the lower price can mean, and the greatest that the upper price can.

    The amounts are 0, the prize and the two prices.
    """
    utility = context.draft.utility
    if isinstance(utility, Judged):
        utilities.require_covered(utility, amounts, node.span)
        whole, *parts = (utility.quantity(real.rational(amount)) - utility.quantity(ZERO) for amount in amounts[1:])
        low, high = context.inputs.settle(utility.beliefs, parts, whole)
        if low is None or high is None:
            message = f"the judged utility does not rise from 0 to {_decimal(amounts[1])}, so this price says nothing"
            notes = [Note(utility.span, "judged here")]
            raise Problem(Code.FALLING_UTILITY, node.span, message, "see `check utility`", notes)
        utilities.warn_if_revised(context, node.span)
        return [low[0], high[1]]
    if utility:
        curve = utilities.pinned(context, utility, amounts, node.span)
        amounts = [curve.of(amount) or ZERO for amount in amounts]
    nothing, prize, *prices = amounts
    return [ONE if price == prize else (price - nothing) / (prize - nothing) for price in prices]


def _written_with(function: str, form: Linear, about: About) -> Linear:
    return form._replace(parts=(form.parts[0]._replace(function=function),), about=about)


def _text(claim: Claim) -> str:
    return f"{claim.form.wording.text(claim.form.given.text)} {claim.side.operator} {_decimal(claim.number)}"


def _decimal(number: Real) -> str:
    return write_decimal(real.rational(number))
