"""The price of seeing something, with no utility: the gap between the tree of choosing with it and that of choosing without."""

from collections.abc import Sequence

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.graph.stages import Tree, as_tree, choice_among
from cwplang.model.model import Model
from cwplang.model.nodes import TRUE, variables_in
from cwplang.model.plan import Value
from cwplang.model.rational import ZERO
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Ends, Prices
from cwplang.solvers.trees.forest import Forest


def prices(engine: Engine, model: Model, request: Value, uninformed: Sequence[int], budget: Budget) -> Prices:
    payoffs = [each.formula for each in model.decisions]
    without = choice_among([payoffs[at] for at in uninformed], [TRUE])
    if request.cases:
        informed = choice_among(payoffs, request.cases)
    else:
        informed = Tree(build.apply("max", *(as_tree(each).foreseen() for each in payoffs)), TRUE)
    seen = {each.id for case in request.cases for each in variables_in(case)}
    grounds = engine.at(request.level, model.beliefs, model.compared(request.given) | seen)
    forest = Forest(engine, grounds.beliefs, [informed, without], request.given.event, budget)
    least = forest.least.value
    result = Prices(least if request.level is None else request.level, least, grounds.contradictions)
    if result.level < least:
        return result
    forest.confine(result.level)
    low = forest.greatest_lead(without, forest.value(informed), share=0.5)
    high = forest.greatest_lead(informed, forest.value(without))
    proved, reached = _as_prices(low.proved, high.proved), _as_prices(low.reached, high.reached)
    return result._replace(ends=proved, reached=None if proved == reached else reached)


def _as_prices(least: fmpq | None, greatest_negated: fmpq | None) -> Ends:
    assert least is not None and greatest_negated is not None
    return max(min(least, -greatest_negated), ZERO), max(-greatest_negated, ZERO)
