"""What stands between the queries and the engines. A query asks a `Solver`, and doesn't know which kind it has."""

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.solvers.interface import Solver
from cwplang.solvers.linear.solver import LinearSolver


def solver_for(engine: Engine, model: Model) -> Solver:
    """The solver that can answer about a model."""
    linear = LinearSolver(engine, model)
    if not model.searched and not model.has_recipe:
        return linear
    from cwplang.solvers.settings.solver import SettingsSolver

    return SettingsSolver(engine, model, linear)
