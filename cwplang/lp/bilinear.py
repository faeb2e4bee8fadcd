"""The one program that is not linear: the least `max(L(π), L(u))` with a decision best under π and u together.

SCIP searches it, in floats. The caller checks the point that it finds; the floor is SCIP's own.
"""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from ortools.math_opt.python import mathopt

from cwplang.control import Control
from cwplang.lp.cone import Cone
from cwplang.lp.form import Form
from cwplang.lp.matrix import Line, Matrix
from cwplang.lp.problem import Problem, Sense
from cwplang.model.rational import Floats

SECONDS = 30
GAP = 2e-5


class Side(NamedTuple):
    """The distributions of one kind: a cone, normalised."""

    cone: Cone
    problem: Problem


class Search(NamedTuple):
    floor: float
    """No point is better. Infinite if there is no point at all."""
    points: tuple[Floats, Floats] | None


def search(
    chance: Side,
    utility: Side,
    leads: Sequence[Sequence[Form]],
    rises: Sequence[int],
    span: tuple[float, float],
    control: Control,
) -> Search:
    """Requires `Σ u[rises[r]] · (lead[r]·π) >= 0` for each lead. `span` brackets the optimum."""
    model = mathopt.Model()
    worst = model.add_variable(lb=span[0], ub=span[1])
    every = np.arange(chance.problem.matrix.width)
    lines = [Matrix(lead, len(every)).block(np.arange(len(rises)), every) for lead in leads]
    used = sorted({column for lead in lines for positions, _ in lead for column in positions})
    p, p_rows = _add(model, chance, worst, used)
    u, u_rows = _add(model, utility, worst, rises)

    products = {(column, rise): model.add_variable(lb=0, ub=1) for column in used for rise in rises}
    for (column, rise), product in products.items():
        model.add_quadratic_constraint(expr=product - p[column] * u[rise], lb=0, ub=0)
    for lead in lines:
        terms = (value * products[column, rise] for rise, line in zip(rises, lead) for column, value in zip(*line))
        model.add_linear_constraint(expr=mathopt.fast_sum(terms), lb=0)

    # Each side's rows, multiplied by the other side's columns, are linear in the products. They add nothing to the
    # meaning, and make the relaxations that SCIP branches on far tighter.
    for column in used:
        _multiply(model, utility, u_rows, {rise: products[column, rise] for rise in rises}, p[column], span[1])
    for rise in rises:
        _multiply(model, chance, p_rows, {column: products[column, rise] for column in used}, u[rise], span[1])

    model.minimize(worst)
    parameters = mathopt.SolveParameters(time_limit=datetime.timedelta(seconds=SECONDS), absolute_gap_tolerance=GAP)
    parameters.gscip.real_params["numerics/feastol"] = 1e-8
    parameters.gscip.bool_params["misc/catchctrlc"] = False
    # Given an interrupter, MathOpt has SCIP print errors of its own on every solve.
    result = control.abandonable(lambda: mathopt.solve(model, mathopt.SolverType.GSCIP, params=parameters))
    if result.termination.reason == mathopt.TerminationReason.INFEASIBLE:
        return Search(np.inf, None)
    floor = max(float(result.termination.objective_bounds.dual_bound), span[0])
    if not result.has_primal_feasible_solution():
        return Search(floor, None)
    return Search(floor, (np.array(result.variable_values(p)), np.array(result.variable_values(u))))


def _add(model: Any, side: Side, worst: Any, bounded: Sequence[int]) -> tuple[list[Any], list[Line]]:
    problem, ceilings = side.problem, np.where(side.problem.allowed, np.inf, 0)
    ceilings[list(bounded)] = np.minimum(ceilings[list(bounded)], 1)
    columns = [model.add_variable(lb=0, ub=ceiling) for ceiling in ceilings]
    lines = problem.matrix.block(np.arange(problem.matrix.height), np.arange(len(columns)))
    for line, sense, target in zip(lines, problem.senses, problem.float_targets):
        if sense:
            total = mathopt.fast_sum(value * columns[column] for column, value in zip(*line))
            model.add_linear_constraint(expr=total, lb=target, ub=target if sense == Sense.EQUAL else np.inf)
    loss = mathopt.fast_sum(float(share) * columns[column] for column, share in side.cone.loss.entries.items())
    model.add_linear_constraint(expr=worst - loss, lb=0)
    return columns, lines


def _multiply(
    model: Any, side: Side, lines: list[Line], products: dict[int, Any], factor: Any, most_loss: float
) -> None:
    """Multiplies by `factor` each row whose columns all have a product, or are the total mass fixed at 1, or a loss."""
    problem, cone = side.problem, side.cone
    known = dict(products)
    if problem.forms[cone.height].entries.keys() == {0}:
        known[0] = factor
    if most_loss < np.inf and len(cone.loss_columns) == 1:
        known[cone.loss_columns[None]] = most_loss * factor
    for line, sense, target in zip(lines, problem.senses, problem.float_targets):
        if sense and all(column in known for column in line[0]):
            total = mathopt.fast_sum(value * known[column] for column, value in zip(*line)) - target * factor
            model.add_linear_constraint(expr=total, lb=0, ub=0 if sense == Sense.EQUAL else np.inf)
