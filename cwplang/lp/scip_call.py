"""The one call into SCIP. A helper process makes it, so this imports as little as it can."""

import datetime
from typing import NamedTuple

from ortools.math_opt import model_pb2
from ortools.math_opt.python import mathopt

_GAP = 2e-5


class Outcome(NamedTuple):
    is_infeasible: bool
    dual_bound: float
    values: dict[int, float] | None
    """The best point found, by each variable's id."""


def solve(serialized_model: bytes, seconds: float, first_only: bool) -> Outcome | None:
    """None if SCIP met numerical trouble, which proves nothing."""
    model = mathopt.Model.from_model_proto(model_pb2.ModelProto.FromString(serialized_model))
    parameters = mathopt.SolveParameters(
        time_limit=datetime.timedelta(seconds=max(seconds, 0)), absolute_gap_tolerance=_GAP
    )
    parameters.solution_limit = 1 if first_only else None
    parameters.gscip.real_params["numerics/feastol"] = 1e-8
    try:
        result = mathopt.solve(model, mathopt.SolverType.GSCIP, params=parameters)
    except (RuntimeError, AttributeError):  # OR-Tools raises the second while it words the first.
        return None
    has_point = result.has_primal_feasible_solution()
    return Outcome(
        result.termination.reason == mathopt.TerminationReason.INFEASIBLE,
        float(result.termination.objective_bounds.dual_bound),
        {variable.id: value for variable, value in result.variable_values().items()} if has_point else None,
    )
