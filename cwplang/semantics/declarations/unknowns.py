"""`unknown`: a fixed number between certain limits."""

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model import real
from cwplang.model.bound import Side
from cwplang.model.nodes import Unknown
from cwplang.model.origin import Origin
from cwplang.model.rational import ONE, write_decimal
from cwplang.model.real import Real
from cwplang.model.variable import Limits
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Claim, Judgment
from cwplang.semantics.expressions import rows
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_number
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.names import Definition
from cwplang.semantics.values import Linear
from cwplang.syntax import tree

_MOST_BITS = 300
"""A search works in floats, which must have room for products of its inputs."""


def declare(context: Context, node: tree.Unknown) -> None:
    reader = Checker(context)
    confidence = Clauses(reader, node.clauses, ("@",) if node.base else (), "an unknown's limits").confidence()
    ends = reader.interval(node.limits)
    for end in ends:
        reader.require(end)
    low, high = (real.rational(as_number(end)) for end in ends)
    base = reader.number(node.base) if node.base else None
    if node.base and base is not None and not low <= base <= high:
        message = f"{write_decimal(real.rational(base))} lies outside the limits"
        raise Problem(Code.OUT_OF_RANGE, node.base.span, message, "the limits are certain, so widen them to hold it")
    unknown = between(context, reader.word(node.name), low, high, node.name.span)
    if unknown and node.base and base is not None:
        # The judgment is only this part, so that a revision takes its place and leaves the declaration.
        said = node.span._replace(start=node.span.source.text.index("near", node.limits.span.end))
        judge_near(context, unknown, base, ONE if confidence is None else confidence, context.origin(said))


def between(context: Context, name: str, low: fmpq, high: fmpq, span: Span) -> Unknown | None:
    """Declares an unknown. If its limits meet, it is only a number."""
    if any(end and abs(real.size(end)) > _MOST_BITS for end in (low, high)):
        raise Problem(
            Code.LIMIT, span, "an unknown's limits must be 0, or from 1e-90 to 1e90 in size", "use other units"
        )
    context.budget.spend_rows(1, span)
    unknown = Unknown(Limits(len(context.names.variables), name, low, high)) if low < high else None
    context.names.define(name, Definition(unknown or low, span))
    if unknown:
        context.names.add_input(unknown.limits)
        context.names.has_recipe = True
    return unknown


def judge_near(context: Context, unknown: Unknown, base: Real, confidence: fmpq, origin: Origin) -> None:
    form = rows.of_unknowns(unknown, origin.span)
    assert isinstance(form, Linear)
    context.budget.spend_bounds(2, origin.span)
    said = f"near {write_decimal(real.rational(base))}"
    context.draft.judgments.append(
        Judgment([Claim(form, side, base, before=said) for side in Side], confidence, origin)
    )
