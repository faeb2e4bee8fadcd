"""The range of a tree's expectation with the best later choices."""

from typing import cast

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build, lower
from cwplang.graph.stages import as_tree
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs
from cwplang.model.nodes import EventNode, Expectation, variables_in
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Range
from cwplang.solvers.trees.forest import Forest


def best_expectations(
    engine: Engine, beliefs: Beliefs, formula: Expectation, level: fmpq | None, budget: Budget
) -> Range:
    payoff, given = formula.operands
    tree, event = as_tree(build.as_numeric(payoff)), lower.event(cast(EventNode, given))
    grounds = engine.at(level, beliefs, {each.id for each in variables_in(payoff)} | event.variables)
    forest = Forest(engine, grounds.beliefs, [tree], event, budget)
    least = forest.least.value
    found = Range(None, least if level is None else level, least, contradictions=grounds.contradictions)
    if level is not None and level < least:
        return found
    forest.confine(least if level is None else level)
    low, high = forest.program.minimum(forest.value(tree)).value, forest.greatest_lead(tree, LinearForm(), budget)
    assert high.proved is not None and high.reached is not None
    low = min(low, -high.reached)
    return found._replace(ends=(low, -high.proved), reached=(low, -high.reached), is_settled=high.is_settled)
