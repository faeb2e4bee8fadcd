"""Judgments and assumptions, lowered to bounds."""

from cwplang.diagnostics import Code, Problem
from cwplang.model.bound import CONDITION_SLOT, Bound, Condition, Side
from cwplang.model.possibility import Assumption
from cwplang.model.rational import ONE, ZERO
from cwplang.semantics.context import Context, Doubt, Place
from cwplang.semantics.expressions.coercion import as_event
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.judgments import claims, independence, weights
from cwplang.semantics.judgments.claims import Claim
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.values import About
from cwplang.syntax import tree


def judge(context: Context, node: tree.Judgment, fact: tree.Assume | None = None) -> None:
    evaluator, origin = Evaluator(context), context.origin((fact or node).span)
    allowed = [*["@"] * (not fact), *["given", "regardless"] * (context.place is not Place.UTILITY)]
    clauses = Clauses(evaluator, node.clauses, allowed, "an assumption" if fact else "this judgment")
    stated = clauses.confidence()
    confidence = None if fact else ONE if stated is None else stated

    bounds = []
    for claim in lowered(evaluator, node, clauses.given):
        if (claim.about is About.UTILITY) != (context.place is Place.UTILITY):
            message = "U is judged inside a `utility on [low, high] { ... }` block, and nothing else is"
            advice = f"move it {'into' if claim.about is About.UTILITY else 'out of'} the block"
            raise Problem(Code.MISPLACED, node.span, message, advice)
        term, side, number, is_plain, is_strict, _, before, sides, comparison, written = claim
        bound = Bound(
            term,
            side,
            number,
            confidence,
            origin,
            context.expert,
            is_plain,
            sides,
            before,
            None,
            comparison,
            is_strict,
            written,
        )
        bounds.append(bound)
        if is_strict and (reach := context.possibility.reach(bound)) and not all(reach):
            effect = "says nothing" if reach[1] else f"is taken as `{bound.text}`"
            message = f"this {effect}: a bet can't tell `>` from `>=`, or `<` from `<=`"
            context.warn(Code.EMPTY_STRICT_BOUND, origin, message, "say by how much, as in P(a) >= 0.001")
    context.spend_bounds(len(bounds), origin.span)
    others = list(dict.fromkeys(map(evaluator.variable, clauses.arguments("regardless"))))
    copies = independence.regardless(context, bounds, others, origin.span) if others else []
    context.bounds += [*bounds, *copies]
    context.doubts += [*map(Doubt, bounds), *(Doubt(copy, needs_condition=False) for copy in copies)]


def assume(context: Context, node: tree.Assume) -> None:
    claim = node.judgment.claim
    if not isinstance(claim, tree.Expression) or tree.mentions_term(claim) or context.place is Place.UTILITY:
        judge(context, node.judgment, node)
        return
    if context.place is not Place.TOP:
        message = f"what is possible is the same for everyone, so it can't be assumed inside {context.place.value}"
        raise Problem(Code.MISPLACED, node.span, message, "move it out of the block")
    evaluator = Evaluator(context)
    given = Clauses(evaluator, node.judgment.clauses, ("given",), "an assumption").given.event
    event = as_event(context, evaluator.defined(claim, given))
    context.assumptions.append(Assumption(~given | event, context.origin(node.span)))


def lowered(evaluator: Evaluator, node: tree.Judgment, given: Condition) -> list[Claim]:
    return weights.corrected(evaluator.context, _as_stated(evaluator, node.claim, given))


def _as_stated(evaluator: Evaluator, claim: tree.Claim, given: Condition) -> list[Claim]:
    if isinstance(claim, tree.Uniform):
        return _uniform(evaluator, claim, given)
    if isinstance(claim, tree.Bet):
        return weights.bet(evaluator, claim, given)
    if isinstance(claim, tree.Prefer):
        return _prefer(evaluator, claim, given)
    if isinstance(claim, tree.Tradeoff):
        return _tradeoff(evaluator, claim)
    evaluator.is_about_utility = not tree.mentions_term(claim)
    return claims.compared(evaluator, claim, given)


def _call(function: str, argument: tree.Expression) -> tree.Call:
    return tree.Call(argument.span, tree.Name(argument.span, function), (argument,), ())


def _prefer(evaluator: Evaluator, node: tree.Prefer, given: Condition) -> list[Claim]:
    sides = node.better, node.worse
    comparison = tree.Comparison(node.span, tuple(_call("E", _call("U", side)) for side in sides), (">=",))
    (claim,) = claims.compared(evaluator, comparison, given)
    shape = "E(U({}){})" if evaluator.context.utility else "E({}{})"
    better, worse = (shape.format(evaluator.written(side), CONDITION_SLOT) for side in sides)
    return [
        claim._replace(term=claim.term._replace(pattern=f"{better} - {worse}"), sides=(better, worse), comparison=None)
    ]


def _tradeoff(evaluator: Evaluator, node: tree.Tradeoff) -> list[Claim]:
    """`a to b ~ c to d` is `U(b) - U(a) = U(d) - U(c)`."""
    if evaluator.context.place is not Place.UTILITY:
        advice = "put it inside `utility on [low, high] { ... }`"
        raise Problem(Code.MISPLACED, node.span, "a tradeoff is a judgment about utility", advice)
    a, b, c, d = (_call("U", outcome) for outcome in node.outcomes)
    sides = tuple(tree.Arithmetic(low.span.through(high.span), (high, low), ("-",)) for low, high in ((a, b), (c, d)))
    evaluator.is_about_utility = True
    return claims.compared(evaluator, tree.Comparison(node.span, sides, ("=",)), Condition())


def _uniform(evaluator: Evaluator, node: tree.Uniform, given: Condition) -> list[Claim]:
    variable = evaluator.variable(node.variable)
    spread = evaluator.number(node.within) if node.within else ZERO
    count = len(variable.values)
    if node.within and spread < 0:
        raise Problem(Code.OUT_OF_RANGE, node.within.span, "`within` can't be negative", "write it as in `within 20%`")
    if node.within and spread > max(count - 1, 1):
        fix = f"{node.within.span.text}%"
        message = f"`within {node.within.span.text}` allows every distribution"
        raise Problem(Code.PROBABILITY_RANGE, node.within.span, message, f"did you mean {fix}?", fix=fix)
    evaluator.context.require_room(2 * count, node.span)
    ends = {Side.LOWER: max(ONE - spread, ZERO) / count, Side.UPPER: min((ONE + spread) / count, ONE)}
    if evaluator.rounder.has_rounded:
        ends = {side: claims.widened(end, side) for side, end in ends.items()}
    terms = (evaluator.context.names.chance(variable, index).under(given) for index in range(count))
    return [Claim(term, side, end) for term in terms for side, end in ends.items()]
