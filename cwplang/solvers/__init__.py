"""What stands between the queries and the engines. A query asks a `Solver`, and doesn't know which kind it has."""

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Solver
from cwplang.solvers.linear.solver import LinearSolver


def solver_for(engine: Engine, model: Model, *, searches: bool = False, budget: Budget | None = None) -> Solver:
    """The solver that can answer about a model, or one that `searches` in any case: by default, with a query's budget."""
    linear = LinearSolver(engine, model)
    if not (searches or model.searched or model.has_recipe):
        return linear
    from cwplang.solvers.settings.solver import SettingsSolver

    return SettingsSolver(engine, model, linear, budget or Budget(engine.control))
