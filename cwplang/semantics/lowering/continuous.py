"""Lowers the judgments and decisions that mention continuous variables, on grids that also suit one query."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from flint import fmpq

from cwplang.diagnostics import Code, Diagnostic, Severity
from cwplang.graph import build, lower
from cwplang.graph.grids import Grids, grid_for, shapes_in
from cwplang.graph.shapes import Shape, is_continuous, varying_with
from cwplang.model.bound import Bound
from cwplang.model.continuous import Continuous, Grid
from cwplang.model.model import Decision
from cwplang.model.names import spelled
from cwplang.model.nodes import CONTINUOUS, PARAMETRIC, PICKS, EventNode, Numeric, held_by
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import write_decimal
from cwplang.model.table import TooManyCells
from cwplang.semantics.context import Context, Pending, Use
from cwplang.semantics.draft import Claim, Judgment
from cwplang.semantics.lowering import bounds
from cwplang.semantics.on_grids import kept, twin_on
from cwplang.semantics.values import Linear


def expressions_in(forms: Iterable[Linear]) -> list[Numeric | EventNode]:
    return [each for form in forms for each in (form.given.event, form.quantity)]


def set_aside(context: Context, judgment: Judgment) -> bool:
    """Whether a judgment mentions a continuous variable. If so, it is noted, to be lowered for each query."""
    if not context.names.continuous:
        return False
    roots = expressions_in({id(claim.form): claim.form for claim in judgment.claims}.values())
    if not is_continuous(*roots):
        return False
    variables = note(context, roots, judgment.origin, is_judged=judgment.confidence != 0)
    for claim in judgment.claims:
        _note_where_it_is_met(context, claim, judgment.origin)
    context.lowered.set_aside.append((judgment, variables))
    return True


def note(
    context: Context, roots: Iterable[Numeric | EventNode], origin: Origin, *, is_judged: bool
) -> tuple[Continuous, ...]:
    """Puts down what a statement needs of the grids, and returns the variables that it needs them for."""
    shapes, uses = shapes_in(roots), context.lowered.uses
    for variable, shape in shapes.items():
        uses[variable] = (*uses.get(variable, ()), Use(shape, origin.expert, is_judged))
    return tuple(shapes)


def note_open_cuts(context: Context) -> None:
    """Points out a condition that splits a stretch of `even` and leaves it open how the two parts share its probability."""
    judgments = [each for each, _ in context.lowered.set_aside if each.confidence != 0] if context.draft.even else []
    conditional = [each for each in judgments if is_continuous(*(claim.form.given.event for claim in each.claims))]
    known = {
        (variable, cut.value, each.origin.expert)
        for each in (judgments if conditional else ())
        for variable, shape in shapes_in(claim.form.quantity for claim in each.claims).items()
        for cut in shape.cuts
    }
    for judgment in conditional:
        for variable, shape in shapes_in(claim.form.given.event for claim in judgment.claims).items():
            for value in (cut.value for cut in shape.cuts if variable in context.draft.even):
                if known.isdisjoint((variable, value, whose) for whose in (None, judgment.origin.expert)):
                    known.add((variable, value, judgment.origin.expert))
                    context.report(_open_cut(variable, value, judgment.origin), judgment.origin)


def _open_cut(variable: Continuous, value: fmpq, origin: Origin) -> Diagnostic:
    name, number = spelled(variable.name), write_decimal(value, 8)
    message = f"this condition cuts {name} at {number}, so `even` no longer says how much probability lies on each side"
    advice = f"to keep the answers narrow, judge P({name} <= {number}) too, or use the value of a judged quantile here"
    return Diagnostic(Code.OPEN_CUT, origin.span, message, advice, severity=Severity.NOTE)


def lowered(
    context: Context,
    asked: Sequence[Numeric | EventNode] = (),
    experts: Collection[str] | None = None,
    points: Mapping[int, Collection[fmpq]] | None = None,
) -> Context:
    """A twin of the context, with all that was set aside lowered.

    The grids also suit the expressions that are `asked`, and have some more `points`, by variable. Only the cuts of
    these `experts` make stretches.
    """
    shapes, weights = shapes_in(asked), context.draft.experts
    heard = {None, *(name for name in weights if weights[name] != 0 and (experts is None or name in experts))}
    grids = Grids(
        _grid(context, each, shapes.get(each, Shape()), heard, (points or {}).get(each.id, ()))
        for each in context.names.continuous
    )
    twin = twin_on(context, grids)
    twin.lowered.bounds, twin.lowered.pending = list(context.lowered.bounds), list(context.lowered.pending)
    # A query may list a tree's strategies, which the original must then do for itself.
    twin.draft.alternatives, twin.names.definitions = list(twin.draft.alternatives), dict(twin.names.definitions)
    twin.lowered.uses = dict(twin.lowered.uses)
    for judgment, variables in context.lowered.set_aside:
        context.inputs.checkpoint()
        twin.attempt(partial(_add_bounds, twin, judgment, variables), judgment.origin.span, judgment.origin)
    twin.lowered.decisions = [
        kept(context, (Decision, each.name), (each.formula, grids.of(each.formula)), partial(with_payoff, twin, each))
        if is_continuous(each.formula)
        else each
        for each in context.lowered.decisions
    ]
    return twin


def with_payoff(context: Context, decision: Decision) -> Decision:
    """The decision with its payoff as tables, unless that is searched, or waits for a context that has grids."""
    formula, rounding = context.grids.finite(decision.formula), lower.alike(context.lowered.inexact_payoffs)
    payoff = Quantity() if held_by(formula) & (PARAMETRIC | PICKS | CONTINUOUS) else lower.quantity(formula, rounding)
    stated = None if formula is decision.formula else decision.formula
    return decision._replace(payoff=payoff, utility=payoff, formula=formula, stated=stated)


def finite(context: Context, form: Linear) -> Linear:
    """The same form, over the context's grids."""
    if not context.names.continuous:
        return form
    parts = tuple(part._replace(quantity=context.grids.finite(part.quantity)) for part in form.parts)
    return form._replace(parts=parts, given=form.given._replace(event=context.grids.finite(form.given.event)))


def finite_claims(context: Context, claims: Sequence[Claim]) -> list[Claim]:
    """Claims that share a form go on sharing it, and with it their term."""
    forms = {key: finite(context, form) for key, form in {id(claim.form): claim.form for claim in claims}.items()}
    return [claim._replace(form=forms[id(claim.form)]) for claim in claims]


def _note_where_it_is_met(context: Context, claim: Claim, origin: Origin) -> None:
    """`E(x) = 10` can hold with all the probability at 10. Without that point, a small variance would seem to clash."""
    if len(variables := varying_with(claim.form.quantity)) == 1:
        (variable,), uses = variables, context.lowered.uses
        with suppress(TooManyCells):
            cuts = shapes_in([build.compare(claim.form.quantity, ">", claim.number)])[variable].cuts
            uses[variable] += (Use(Shape(points=[cut.value for cut in cuts]), origin.expert, is_judged=False),)


def _grid(context: Context, variable: Continuous, asked: Shape, heard: set[str | None], points: Iterable[fmpq]) -> Grid:
    uses, even = context.lowered.uses.get(variable, ()), context.draft.even.get(variable)

    def make() -> Grid:
        judged, others = dict[str | None, Shape](), Shape(points=list(points))
        others.add(asked)
        for use in uses:
            (judged.setdefault(use.expert, Shape()) if use.is_judged and use.expert in heard else others).add(use.shape)
        return grid_for(variable, judged, others, even)

    return kept(context, variable, (uses, even, heard, asked.cuts, asked.curves, asked.points, list(points)), make)


def _add_bounds(twin: Context, judgment: Judgment, variables: Sequence[Continuous]) -> None:
    def make() -> tuple[list[Bound], list[Pending]]:
        count = len(twin.lowered.pending)
        found = bounds.lowered(twin, judgment._replace(claims=finite_claims(twin, judgment.claims)))
        pending, twin.lowered.pending[count:] = twin.lowered.pending[count:], []
        return found, pending

    basis = judgment, [twin.grids.by_variable[each] for each in variables]
    found, pending = kept(twin, judgment.origin.order, basis, make)
    twin.lowered.bounds += found
    twin.lowered.pending += pending
