"""Asks a query in a model with continuous variables: on grids that suit it, and with the means to ask on finer ones."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_

from flint import fmpq

from cwplang.diagnostics import Code, Note, Problem
from cwplang.graph import build, formula
from cwplang.graph.grids import shapes_in
from cwplang.graph.shapes import is_smooth, varying_with
from cwplang.graph.stages import tree_of
from cwplang.model import plan
from cwplang.model.continuous import Continuous, grids_among
from cwplang.model.names import spelled
from cwplang.model.nodes import PARAMETRIC, PICKS, UNKNOWNS, EventNode, Numeric, QuantityNode, held_by
from cwplang.model.rational import ZERO
from cwplang.model.utility import Judged
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.judgments import judging
from cwplang.semantics.lowering.continuous import expressions_in, note_open_cuts
from cwplang.semantics.lowering.snapshot import on_grids
from cwplang.semantics.names import Silenced
from cwplang.semantics.questions import formulas
from cwplang.semantics.trees import without_picks
from cwplang.semantics.values import Given, Linear, Quantile, Ratio
from cwplang.syntax import tree

Expressions = list[Numeric | EventNode]

_WITHOUT_DECISIONS = ("check", "reconcile", "show", "posterior", "bounds", "mbr")
_WITH_EXPRESSIONS = ("bounds", "mbr", "ask", "tornado", "value")


def ask(context: Context, node: tree.Query | tree.Infer | tree.Sweep | None, add: Callable[[Context], None]) -> None:
    """`add` checks the query and adds its step. Without a node, it is the `rank` that a file gets by default."""
    if not context.names.continuous:
        add(context)
        return
    asked, experts = _read_ahead(context.copy(), node)

    def step_of(within: Context, points: Mapping[int, Collection[fmpq]]) -> plan.Step:
        add(on_grids(within, asked, experts, points))
        _refuse_curves_in_search(step := within.agenda.steps.pop())
        return step._replace(refined=refined)

    def refined(points: Mapping[int, Collection[fmpq]]) -> plan.Step:
        return step_of(frozen.copy(), points)

    step = step_of(context, {})
    note_open_cuts(context)
    frozen = context.copy()
    context.agenda.steps.append(step)


def _read_ahead(
    scratch: Context, node: tree.Query | tree.Infer | tree.Sweep | None
) -> tuple[Expressions, list[str] | None]:
    """The expressions that a query will need tables of, and the experts after its `by`. Its slips can wait."""
    reader, found, experts = Checker(scratch, is_in_query=True), Expressions(), None
    with suppress(Problem, Silenced):
        for clause in node.judgment.clauses if isinstance(node, tree.Infer) else node.clauses if node else ():
            if clause.keyword == "given":
                reader.given = reader.condition(clause.arguments)
                found.append(reader.given.event)
            elif clause.keyword == "by":
                experts = [reader.word(each) for each in clause.arguments if isinstance(each, tree.Label)]
    if isinstance(node, tree.Infer):
        with suppress(Problem, Silenced):
            found += expressions_in(claim.form for claim in judging.claims_of(reader, node.judgment, reader.given))
        with suppress(Problem, Silenced):
            margins = formulas.margins(scratch, node.judgment.claim, reader.given) if scratch.names.has_recipe else ()
            found += [each.formula for each in margins]
        return found, experts
    query = node if isinstance(node, tree.Query) else None
    for argument in query.arguments if query and query.keyword in _WITH_EXPRESSIONS else ():
        with suppress(Problem, Silenced):
            best = formulas.with_best_choices(scratch, argument, reader.given) if scratch.draft.holders else None
            found += without_picks(scratch, [best] if best else _in_argument(reader, argument), argument.span)
        with suppress(Problem, Silenced):
            found += [formulas.read(scratch, argument, reader.given)] if scratch.names.has_recipe else []
    if not query or query.keyword not in _WITHOUT_DECISIONS:
        payoffs = [each.payoff for each in scratch.draft.alternatives]
        found += _utilities(scratch)
        if query and query.keyword == "value" and any(map(varying_with, payoffs)):
            _require_smooth_utility(scratch, query)
            found += _best_payoff(query, list(map(_foreseen, payoffs)))
    return found, experts


def _in_argument(reader: Checker, node: tree.Expression) -> Expressions:
    match value := reader.operand(node).value:
        case Linear():
            return expressions_in([value])
        case Ratio():
            return expressions_in(value[:2])
        case Quantile(given=Given(event=event)):
            return [event]
        case EventNode() | QuantityNode():
            return [value]
    return []


def _utilities(context: Context) -> Iterator[Numeric | EventNode]:
    utility = context.draft.utility
    for _, payoff, origin, *_ in (each for each in context.draft.alternatives if varying_with(each.payoff)):
        if isinstance(utility, Judged):
            bent = [build.apply("max", build.minus(payoff, outcome), ZERO) for outcome in utility.outcomes]
            yield from without_picks(context, bent, origin.span)
        elif utility:
            yield from without_picks(context, [build.apply(utility, payoff)], origin.span)


def _require_smooth_utility(context: Context, query: tree.Query) -> None:
    """A price moves every payoff, and with it the values of a continuous variable at which a utility has its corners."""
    if (utility := context.draft.utility) and not (isinstance(utility, formula.Formula) and is_smooth(utility.body)):
        message = "with a payoff that varies continuously, `value` needs a utility that has no corners"
        advice = "give it as a smooth formula, as in utility(x) = 1 - exp(-x / 500)"
        raise Problem(Code.WRONG_KIND, query.span, message, advice, [Note(utility.span, "declared here")])


def _foreseen(payoff: Numeric) -> Numeric:
    """What it would pay if each later choice in it saw the whole state."""
    whole = tree_of(payoff)
    assert whole
    return whole.foreseen()


def _best_payoff(query: tree.Query, payoffs: Sequence[Numeric]) -> list[Numeric]:
    """Where payoffs cross, the best of them has a corner; and a curve could be the best only between two points."""
    variables = sorted(frozenset[Continuous]().union(*map(varying_with, payoffs)), key=lambda each: each.id)
    has_unknowns = any(held_by(each) & UNKNOWNS for each in payoffs)
    if query.arguments:
        is_needed = not has_unknowns and [bool(each.curves) for each in shapes_in(payoffs).values()] == [True]
        return [build.apply("max", *payoffs)] if is_needed else []
    if len(payoffs) > 1 and (has_unknowns or variables[1:]):
        name, other = spelled(variables[0].name), spelled(variables[1].name) if variables[1:] else "an unknown"
        message = (
            f"seeing {name} exactly can't be priced, since {other} moves the values at which the best decision changes"
        )
        advice = f"price its events, as in `value of {name} > 100, {name} > 300`"
        raise Problem(Code.NOT_LINEAR, query.span, message, advice)
    return [build.apply("max", *payoffs)]


def _is_plain_tree(*roots: Numeric | EventNode) -> bool:
    """Whether they have picks, and no chances or unknowns. Such a tree is searched with linear programs."""
    return reduce(or_, map(held_by, roots)) & (PICKS | PARAMETRIC) == PICKS


def _refuse_curves_in_search(step: plan.Step) -> None:
    """A search over settings gives no prices, from which to tell where a curve needs more points."""
    model, request = step.model, step.request
    terms = [request.asked] if isinstance(request, plan.Mbr) else getattr(request, "terms", ())
    roots = [each.formula for each in (*terms, *getattr(request, "margins", ())) if each.formula is not None]
    roots = [each for each in roots if not _is_plain_tree(each)]
    if (searched := model.searched) and (searched.rises or not _is_plain_tree(*searched.utilities, searched.given)):
        roots += [*searched.utilities, searched.given]
    groups = {model.beliefs.group_of.get(each.id) for each in model.inputs_of(roots)}
    linked = (variable for variable, group in model.beliefs.group_of.items() if group in groups)
    for grid in grids_among(model.beliefs.variables, linked) if groups else ():
        if grid.needs_pricing:
            name = spelled(grid.name)
            message = (
                f"{name} is continuous, and a curve of it can't be searched with chances, unknowns or a judged utility"
            )
            advice = f"assume `even {name}`; or give it a few values, as in: chance {name}: 10, 40, 250"
            raise Problem(Code.NOT_LINEAR, None, message, advice)
