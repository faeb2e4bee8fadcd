"""A decision with later choices stands in the draft as its strategies or, if they are many, as one tree until they are needed."""

from math import prod

from cwplang import limits
from cwplang.diagnostics import Span
from cwplang.graph import build
from cwplang.graph.stages import Shape, tree_of
from cwplang.model.nodes import CONTINUOUS, PARAMETRIC, PICKS, Numeric, held_by, variables_in
from cwplang.model.origin import Origin
from cwplang.model.variable import Role
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Alternative
from cwplang.semantics.names import Definition
from cwplang.semantics.refusals import require_few_decisions
from cwplang.semantics.strategies import least_count, strategies
from cwplang.semantics.values import Payoff

_MOST_LISTED, _MOST_LISTED_OVER_SETTINGS = 2_000, 200
"""Up to so many strategies, ranking them all is about as quick as a search, and for ordinary variables it is exact."""


def alternatives(
    context: Context, name: str, payoff: Numeric, origin: Origin, *, must_list: bool = False
) -> list[Alternative]:
    root = build.as_node(payoff)
    if not root.has_picks:
        return [Alternative(name, payoff, origin)]
    seen = Shape(root).sees
    if not must_list and _is_better_searched(payoff, origin.span):
        return [Alternative(name, payoff, origin, (), seen, name)]
    found = strategies(root, origin.span, context.inputs.checkpoint)
    return [
        Alternative(f"{name}[{', '.join(picks)}]", value, origin, rules, seen, name) for picks, rules, value in found
    ]


def list_strategies(context: Context, only: str | None = None) -> None:
    """Puts the strategies of each tree, or of one, in its place."""
    draft = context.draft
    for at in reversed([at for at, each in enumerate(draft.alternatives) if held_by(each.payoff) & PICKS]):
        name, payoff, origin, *_ = draft.alternatives[at]
        if only in (None, name):
            found = alternatives(context, name, payoff, origin, must_list=True)
            require_few_decisions(len(draft.alternatives) + len(found) - 1, origin.span)
            for each in found:
                context.names.define(each.name, Definition(Payoff(each.name, each.payoff), origin.span))
            draft.alternatives[at : at + 1] = found
            context.lowered.decisions, context.lowered.alternatives_done = [], 0


def _is_better_searched(payoff: Numeric, span: Span) -> bool:
    root = build.as_node(payoff)
    if root.holds & CONTINUOUS:
        return False
    most = _MOST_LISTED_OVER_SETTINGS if root.holds & PARAMETRIC else _MOST_LISTED
    cells = prod(len(each.values) for each in variables_in(root) if each.role is Role.ORDINARY)
    return least_count(root, span) > most and cells <= limits.JOINT_CELLS and tree_of(payoff) is not None
