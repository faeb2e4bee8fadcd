"""Each tree's distance: that of its closest strategy."""

from collections.abc import Sequence

from cwplang.engine.groups import Engine, Grounds
from cwplang.graph.stages import as_tree
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Standing, Standings
from cwplang.solvers.ties import with_ties_broken
from cwplang.solvers.trees.forest import Forest


def standings(engine: Engine, model: Model, given: Condition, budget: Budget) -> Standings:
    assert model.searched
    trees, variables = [as_tree(each) for each in model.searched.utilities], model.compared(given)

    def measured(grounds: Grounds, wanted: Sequence[int], part: Budget) -> Standings:
        forest, found = Forest(engine, grounds.beliefs, trees, given.event, part), [Standing()] * len(trees)
        for at in wanted:
            least = forest.distance(at)
            standing = Standing.at(least.proved) if least.is_settled else Standing(bracket=least.bracket)
            found[at] = standing._replace(best_options=forest.best_options(at, least))
        return Standings(found, forest.least.value, grounds.contradictions)

    has_sure_loss = engine.stated(model.beliefs, variables).has_sure_loss
    grounds = engine.ranked(model.beliefs, variables)
    first = measured(grounds, range(len(trees)), budget.part(0.6 if has_sure_loss else 1)).marking_any_alone()
    if not has_sure_loss:
        return first
    other = engine.tie_breaking(model.beliefs, variables)
    return with_ties_broken(first, model.beliefs.settling, lambda wanted: measured(other, wanted, budget))
