"""Makes a model ready for its decisions to be compared, which also settles whether that takes a search."""

from dataclasses import replace
from functools import reduce
from operator import or_

from cwplang.diagnostics import Code, Span, listed
from cwplang.graph import formula, lower
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.network import Searched
from cwplang.model.nodes import PARAMETRIC, PICKS, EventNode, held_by
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits, Role, Variable
from cwplang.semantics import provisos, utilities
from cwplang.semantics.context import Context


def comparing(
    context: Context, model: Model, given: EventNode, span: Span, may_stay_judged: bool, over_settings: bool = False
) -> Model:
    """The model with its decisions' utilities worked out: as tables or, with chances or unknowns, as formulas."""
    given = context.grids.finite(given)
    holds = reduce(or_, (held_by(each.formula) for each in model.decisions), given.holds)
    over_settings |= bool(holds & PARAMETRIC) or formula.has_unknowns(model.utility)
    if not over_settings and not holds & PICKS and not (may_stay_judged and isinstance(model.utility, Judged)):
        return utilities.for_comparing(context, model, span)
    model, searched = _as_formulas(context, model, given, span, may_stay_judged=may_stay_judged)
    searched = searched if over_settings else searched._replace(loss_given=lower.event(given))
    return replace(model, searched=searched, requirements=tuple(context.draft.requirements))


def _as_formulas(
    context: Context, model: Model, given: EventNode, span: Span, *, may_stay_judged: bool
) -> tuple[Model, Searched]:
    """The model with the utility that applies, and its decisions' utilities written out."""
    utility, rises, values = model.utility, None, []
    if isinstance(utility, Judged) and may_stay_judged:
        rises = Variable(len(model.beliefs.variables), "rise", utility.beliefs.variables[0].values, role=Role.ROW)
    elif isinstance(utility, Judged):
        utility = utilities.pinned(context, utility, utility.outcomes, span)
    for decision in model.decisions:
        context.inputs.checkpoint()
        value, place = decision.formula, decision.origin.span
        if isinstance(utility, Judged) and rises:
            provisos.require(context, utilities.outside(utility, value, place))
            value = formula.in_rises(utility, rises, value)
        elif utility:
            value, _, gaps, _ = utilities.over_settings(context, utility, value, place)
            provisos.require(context, gaps)
        values.append(value)
    return replace(model, utility=utility), Searched(tuple(values), given, rises)


def warn_if_unjudged(context: Context, model: Model, given: Condition, span: Span) -> None:
    variables, is_sound = model.decision_variables, not context.reporter.error_count and not context.names.broken
    has_limits = any(isinstance(context.names.variables[each], Limits) for each in variables)
    if variables and is_sound and not has_limits and not model.beliefs.groups_about(variables | given.event.variables):
        names = listed(spelled(context.names.variables[variable].name) for variable in sorted(variables))
        message = "no judgment bears on the decisions, so only their payoffs can tell them apart"
        context.warn(Code.NO_JUDGMENTS, span, message, f"judge {names} above the query")
