"""A judgment's claims, as bounds."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from flint import fmpq

from cwplang.diagnostics import Code
from cwplang.graph import lower
from cwplang.model import real
from cwplang.model.bound import Bound, Comparison, Condition, Term
from cwplang.model.origin import Origin
from cwplang.semantics.context import Context, Pending
from cwplang.semantics.draft import Claim, Judgment
from cwplang.semantics.lowering.independence import regardless
from cwplang.semantics.values import Given, Linear


def condition_of(given: Given) -> Condition:
    return Condition(given.text, lower.event(given.event))


def term_of(form: Linear) -> Term:
    summands, event = lower.conditional(form.quantity, form.given.event)
    return Term(lower.exactly(summands), Condition(form.given.text, event), form.wording)


def bounds_of(claims: Sequence[Claim], confidence: fmpq | None, origin: Origin) -> Iterator[Bound]:
    """A bound for each claim, with room for any rounding in it. The two bounds of one exact term share it."""
    for _, run in groupby(claims, lambda claim: id(claim.form)):
        sides = list(run)
        form = sides[0].form
        summands, event = lower.conditional(form.quantity, form.given.event)
        term, is_inexact = (
            Term(lower.exactly(summands), Condition(form.given.text, event), form.wording),
            lower.is_inexact(summands),
        )
        for claim in sides:
            if is_inexact:
                term = term._replace(quantity=lower.exactly(summands, partial(real.widened, direction=claim.side.sign)))
            yield Bound(
                term,
                claim.side,
                real.widened(claim.number, -claim.side.sign),
                confidence,
                origin,
                origin.expert,
                is_plain=not claim.sides,
                sides=claim.sides,
                before=claim.before,
                comparison=_comparison(claim),
                is_strict=claim.is_strict,
                written=claim.written,
                is_uniform=claim.is_uniform,
            )


def lowered(context: Context, judgment: Judgment) -> list[Bound]:
    """All that a judgment stands for. Each bound is also put down to be checked against the assumptions."""
    bounds = list(bounds_of(judgment.claims, judgment.confidence, judgment.origin))
    for bound in bounds:
        if bound.is_strict and (reach := context.possibility.reach(bound)) and not all(reach):
            effect = "says nothing" if reach[1] else f"is taken as `{bound.text}`"
            message = f"this {effect}: a bet can't tell `>` from `>=`, or `<` from `<=`"
            advice = "say by how much, as in P(a) >= 0.001"
            context.reporter.warn(Code.EMPTY_STRICT_BOUND, judgment.origin, message, advice)
    copies = regardless(context, bounds, judgment.regardless_of) if judgment.regardless_of else []
    context.lowered.pending += [*map(Pending, bounds), *(Pending(copy, needs_condition=False) for copy in copies)]
    return bounds + copies


def _comparison(claim: Claim) -> Comparison | None:
    """The claim as one sum of probabilities against another, if it is that and no more."""
    form = claim.form
    if len(form.parts) < 2 or form.constant != claim.number or not all(part.is_event for part in form.parts):
        return None
    sides = []
    for sign in claim.side.sign, -claim.side.sign:
        signed = (part._replace(coefficient=part.coefficient * sign) for part in form.parts)
        parts = [part for part in signed if part.coefficient > 0]
        if not parts:
            return None
        sides.append(term_of(Linear(tuple(parts), form.given))._replace(condition=Condition()))
    return Comparison(sides[0], sides[1])
