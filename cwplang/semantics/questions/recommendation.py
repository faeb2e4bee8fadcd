"""The requests of `recommend` and `tornado`, the queries that set each input in turn."""

from cwplang.diagnostics import Code, Problem
from cwplang.model import plan
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits
from cwplang.semantics.questions import terms
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.listing import compare_strategies
from cwplang.syntax import tree


def recommend(asking: Asking, node: tree.Query) -> plan.Request:
    """A judged utility that the judgments leave vague is searched over, along with the probabilities."""
    try:
        compare_strategies(asking)
    except Problem as problem:
        if problem.diagnostic.code is not Code.UTILITY_NOT_UNIQUE or not isinstance(asking.model.utility, Judged):
            raise
        compare_strategies(asking, may_stay_judged=True, over_settings=True)
    return plan.Recommend(asking.given, asking.context.origin(node.span))


def tornado(asking: Asking, node: tree.Query) -> plan.Request:
    asked = terms.asked(asking, node.arguments[0])
    asking.require(
        bool(asked.beliefs.bounds) or any(isinstance(each, Limits) for each in asked.beliefs.variables),
        "nothing is judged above, so there is no input to set",
        "judge a term against numbers: P(rain) in [0.2, 0.4]",
    )
    return plan.Tornado(asked, asking.context.origin(node.span))
