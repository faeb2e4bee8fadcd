"""What stands between the queries and the engines. A query asks a `Solver`, and doesn't know which method answers."""

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.search.budget import Budget
from cwplang.solvers.solver import Solver


def solver_for(engine: Engine, model: Model, *, budget: Budget | None = None) -> Solver:
    """By default, its searches have the budget of one query."""
    return Solver(engine, model, budget or Budget(engine.control))
