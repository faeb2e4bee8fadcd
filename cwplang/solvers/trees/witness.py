"""A closest distribution under which a tree's closest strategy is best."""

from cwplang.engine.groups import Engine
from cwplang.graph.stages import as_tree
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Witness
from cwplang.solvers.linear.witness import at_optimum, variables_shown
from cwplang.solvers.trees.forest import Forest


def witness(engine: Engine, model: Model, decision: int, given: Condition, budget: Budget) -> Witness:
    assert model.searched
    grounds, shown = engine.ranked(model.beliefs, model.compared(given)), variables_shown(model, given)
    trees = list(map(as_tree, model.searched.utilities))
    forest = Forest(engine, grounds.beliefs, trees, given.event, budget, [e.chance(0).under(given) for e in shown])
    if (found := forest.distance(decision)).taken is None:
        return Witness(grounds.contradictions, bracket=found.bracket)
    with forest.as_best(decision), forest.taking(found.taken):
        optimum = forest.program.minimum(forest.cone.loss, exactly=True)
        rival_rows = {row: at for at, row in enumerate(forest.tree_rows) if at != decision}
        result = at_optimum(forest.cone, forest.program, optimum, shown, given, rival_rows)
    distance = None if found.bracket else result.distance
    return result._replace(contradictions=grounds.contradictions, distance=distance, bracket=found.bracket)
