"""Judgments and assumptions, checked and added to the draft."""

from collections.abc import Sequence
from math import prod

from cwplang.diagnostics import Code, Problem
from cwplang.graph import build, lower
from cwplang.model.bound import Side
from cwplang.model.nodes import CHANCES, Indicator
from cwplang.model.possibility import Assumption
from cwplang.model.rational import ONE, ZERO
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context, Place
from cwplang.semantics.draft import Claim, Judgment
from cwplang.semantics.expressions import arithmetic, calls, linear, rows
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_quantity
from cwplang.semantics.expressions.comparisons import ComparesUnknown
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.judgments import claims, quantiles, weights
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.lowering import continuous
from cwplang.semantics.values import About, Given, Linear, Operand, Part
from cwplang.syntax import tree


def judge(context: Context, node: tree.Judgment, fact: tree.Assume | None = None) -> None:
    reader, origin = Checker(context), context.origin((fact or node).span)
    is_of_utility = context.frame.place is Place.UTILITY
    allowed = (() if fact else ("@",)) + (() if is_of_utility else ("given", "regardless"))
    clauses = Clauses(reader, node.clauses, allowed, "an assumption" if fact else "this judgment")
    stated = clauses.confidence()
    others = tuple(dict.fromkeys(map(reader.variable, clauses.arguments("regardless"))))
    if found := _for_each_row(reader, node, clauses.given, others):
        others = ()
    found = found or claims_of(reader, node, clauses.given)
    if any((claim.form.about is About.UTILITY) != is_of_utility for claim in found):
        message = "U is judged inside a `utility on [low, high] { ... }` block, and nothing else is"
        raise Problem(Code.MISPLACED, node.span, message, f"move it {'out of' if is_of_utility else 'into'} the block")
    copies = prod(len(variable.values) for variable in others) if others else 0
    context.budget.spend_bounds(len(found) * (1 + copies), origin.span)
    for claim in found if context.names.continuous else ():
        if isinstance(quantity := claim.form.quantity, Indicator):
            context.budget.spend_cut(quantity.operands[0], origin.span)
    context.draft.judgments.append(Judgment(found, None if fact else ONE if stated is None else stated, origin, others))


def assume(context: Context, node: tree.Assume) -> None:
    claim, place = node.judgment.claim, context.frame.place
    if context.frame.expert is not None:
        message = "a fact is the same for everyone, so it can't be assumed inside an `expert` block"
        raise Problem(Code.MISPLACED, node.span, message, "drop `assume` to make it her judgment, or move it out")
    if not isinstance(claim, tree.Expression) or linear.mentions_term(claim) or place is Place.UTILITY:
        judge(context, node.judgment, node)
        return
    if place is not Place.TOP:
        message = f"what is possible is the same for everyone, so it can't be assumed inside {place.value}"
        raise Problem(Code.MISPLACED, node.span, message, "move it out of the block")
    reader = Checker(context)
    given = Clauses(reader, node.judgment.clauses, ("given",), "an assumption").given.event
    try:
        event = build.any_of((build.negation(given), reader.event(claim, given)))
    except ComparesUnknown:
        judge(context, node.judgment, node)
        return
    if event.holds & CHANCES:
        message = "a chance has its own probabilities, so an event that holds one can't be assumed"
        raise Problem(Code.MISPLACED, node.span, message, "put the event after `given` in each query")
    origin = context.origin(node.span)
    if continuous.note(context, [event], origin, is_judged=True):
        context.draft.continuous_assumptions[origin] = event
    else:
        context.draft.assumptions.append(Assumption(lower.event(event), origin))


def claims_of(reader: Reader, node: tree.Judgment, given: Given) -> list[Claim]:
    """What a judgment says about probabilities or about utility, with any decision weight corrected."""
    reader.given = given
    return weights.corrected(reader.context, _as_stated(reader, node.claim, given))


def _for_each_row(reader: Reader, node: tree.Judgment, given: Given, others: Sequence[Variable]) -> list[Claim]:
    """A judgment on chances, under each combination of the parents that `regardless of` names. Empty for any other."""
    context, found = reader.context, list[Claim]()
    for cell in context.possible_cells(others) if others and context.draft.chances else ():
        context.inputs.checkpoint()
        text = ", ".join(map(Variable.describe, others, cell))
        claims = claims_of(reader, node, given & Given(text, build.all_of(map(build.is_value, others, cell))))
        if not any(part.is_of_input for part in claims[0].form.parts):
            break
        found += claims
    return found


def _as_stated(reader: Reader, claim: tree.Claim, given: Given) -> list[Claim]:
    if isinstance(claim, tree.Uniform):
        return _uniform(reader, claim, given)
    if isinstance(claim, tree.Quantiles):
        return quantiles.listed(reader, claim, given)
    if isinstance(claim, tree.Bet):
        return weights.bet(reader, claim, given)
    if isinstance(claim, tree.Prefer):
        return [_prefer(reader, claim, given)]
    if isinstance(claim, tree.Tradeoff):
        return _tradeoff(reader, claim)
    reader.is_about_utility = not linear.mentions_term(claim)
    return claims.compared(reader, claim, given)


def _prefer(reader: Reader, node: tree.Prefer, given: Given) -> Claim:
    """`E(U(better)) >= E(U(worse))`"""
    sides = []
    for side in node.better, node.worse:
        utility = as_quantity(reader.context, calls.utility_of(reader, side, side.span))
        reader.require(utility, given.event)
        text = f"U({reader.written(side)})" if reader.context.draft.utility else reader.written(side)
        form = Linear((Part(ONE, "E", text, utility.value),), given)
        sides.append(rows.on_inputs(reader.context, form, Given(), node.span))
    difference = linear.total(reader.context, [Operand(side, node.span) for side in sides], "-")
    return Claim(difference, Side.LOWER, ZERO, sides=(sides[0].wording, sides[1].wording))


def _tradeoff(reader: Reader, node: tree.Tradeoff) -> list[Claim]:
    """`a to b ~ c to d` is `U(b) - U(a) = U(d) - U(c)`."""
    context = reader.context
    if context.frame.place is not Place.UTILITY:
        advice = "put it inside `utility on [low, high] { ... }`"
        raise Problem(Code.MISPLACED, node.span, "a tradeoff is a judgment about utility", advice)
    reader.is_about_utility = True
    a, b, c, d = (calls.utility_of(reader, outcome, outcome.span) for outcome in node.outcomes)
    rises = [arithmetic.chain(context, [high, low], "-", low.span.through(high.span)) for low, high in ((a, b), (c, d))]
    for rise in rises:
        reader.require(rise)
    return claims.between(context, rises[0], "=", rises[1])


def _uniform(reader: Reader, node: tree.Uniform, given: Given) -> list[Claim]:
    variable, names = reader.variable(node.variable), reader.context.names
    spread = reader.number(node.within) if node.within else ZERO
    count = len(variable.values)
    if node.within and spread < 0:
        raise Problem(Code.OUT_OF_RANGE, node.within.span, "`within` can't be negative", "write it as in `within 20%`")
    if node.within and spread > max(count - 1, 1):
        fix = f"{node.within.span.text}%"
        message = f"`within {node.within.span.text}` allows every distribution"
        raise Problem(Code.PROBABILITY_RANGE, node.within.span, message, f"did you mean {fix}?", fix=fix)
    reader.context.budget.require_bounds(2 * count, node.span)
    ends = {Side.LOWER: max(ONE - spread, ZERO) / count, Side.UPPER: min((ONE + spread) / count, ONE)}
    forms = (
        Linear.probability(names.describe(variable, at), build.is_value(variable, at), given) for at in range(count)
    )
    lowered = (rows.on_inputs(reader.context, form, Given(), node.span) for form in forms)
    return [Claim(form, side, end, is_uniform=True) for form in lowered for side, end in ends.items()]
