"""GLOP, through pywraplp. Nothing that comes back from here is believed until it has been checked."""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from ortools.linear_solver import linear_solver_pb2, pywraplp

from cwplang.control import Control
from cwplang.lp.matrix import Line
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

SECONDS = 120

# Without preprocessing GLOP keeps its basis between solves. Its default tolerances would round rare events away.
_COMMON = (
    "use_preprocessing:false change_status_to_imprecise:false drop_magnitude:1e-40 minimum_acceptable_pivot:1e-12 "
    "ratio_test_zero_threshold:1e-16 allow_simplex_algorithm_change:true "
)
_TIGHT = "primal_feasibility_tolerance:1e-14 dual_feasibility_tolerance:1e-14 "
import os

SETTINGS = (
    _COMMON + _TIGHT + os.environ.get("GLOPX", ""),
    _COMMON + _TIGHT + "use_dual_simplex:true use_scaling:false",
    "use_preprocessing:false change_status_to_imprecise:false",
)
"""Tried in turn until one finds an optimum. Even a rough one is a good basis for the exact finish to start from."""

_LARGEST = 1e29
"""GLOP refuses a model with a number over 1e30."""


class Failure(Enum):
    INFEASIBLE = 1
    OTHER = 2


class Guess(NamedTuple):
    point: Floats
    prices: Floats


class Glop:
    """One model that grows and changes between solves. Only what changed is passed on."""

    def __init__(self, rows: list[Line], width: int, settings: str, control: Control) -> None:
        model = linear_solver_pb2.MPModelProto()
        for _ in range(width):
            model.variable.add(lower_bound=0)
        for positions, values in rows:
            # The loader drops a row that has no bound.
            model.constraint.add(lower_bound=0, var_index=positions, coefficient=_clipped(values))
        self._solver = pywraplp.Solver.CreateSolver("GLOP")
        self._solver.LoadModelFromProto(model)
        self._solver.SetSolverSpecificParametersAsString(settings)
        self._solver.SetTimeLimit(SECONDS * 1000)
        self._columns: list[Any] = self._solver.variables()
        self._rows: list[Any] = self._solver.constraints()
        self._control = control
        self._lower = self._upper = self._ceilings = self._cost = np.empty(0)

    def set_row(self, slot: int, line: Line) -> None:
        """Overwrites a row, or adds one if `slot` is the next."""
        if slot == len(self._rows):
            self._rows.append(self._solver.Constraint(0, np.inf))
        row = self._rows[slot]
        row.Clear()
        for position, value in zip(line[0], _clipped(line[1])):
            row.SetCoefficient(self._columns[position], value)

    def set_column(self, slot: int, line: Line) -> None:
        """Overwrites the given entries of a column, or adds a column if `slot` is the next."""
        if slot == len(self._columns):
            self._columns.append(self._solver.NumVar(0, np.inf, ""))
        column = self._columns[slot]
        for position, value in zip(line[0], _clipped(line[1])):
            self._rows[position].SetCoefficient(column, value)

    def solve(self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats) -> Guess | Failure:
        """Minimises with each row between `lower` and `upper`, and each column between 0 and its ceiling."""
        for slot in {*_changed(self._lower, lower, 0), *_changed(self._upper, upper, np.inf)}:
            self._rows[slot].SetBounds(float(lower[slot]), float(upper[slot]))
        for slot in _changed(self._ceilings, ceilings, np.inf):
            self._columns[slot].SetUb(float(ceilings[slot]))
        objective = self._solver.Objective()
        for slot in _changed(self._cost, cost, 0):
            objective.SetCoefficient(self._columns[slot], float(cost[slot]))
        self._lower, self._upper, self._ceilings, self._cost = lower, upper, ceilings, cost

        with self._control.interruptible(self._solver.InterruptSolve):
            status = self._solver.Solve()
        if status != pywraplp.Solver.OPTIMAL:
            return Failure.INFEASIBLE if status == pywraplp.Solver.INFEASIBLE else Failure.OTHER
        response = linear_solver_pb2.MPSolutionResponse()
        self._solver.FillSolutionResponseProto(response)
        return Guess(np.array(response.variable_value[:]), np.array(response.dual_value[:]))

    def basis(self) -> tuple[Mask, Mask]:
        """Which columns and which rows' slacks are basic. Asking after a failed solve makes the library print."""
        columns, rows = (
            np.array([each.basis_status() == pywraplp.Solver.BASIC for each in items], bool)
            for items in (self._columns, self._rows)
        )
        return columns, rows


def _clipped(values: list[float]) -> list[float]:
    if values and (max(values) > _LARGEST or min(values) < -_LARGEST):
        return [min(max(value, -_LARGEST), _LARGEST) for value in values]
    return values


def _changed(old: Floats, new: Floats, initial: float) -> list[int]:
    if len(old) < len(new):
        old = np.concatenate([old, np.full(len(new) - len(old), initial)])
    changed: list[int] = (old != new).nonzero()[0].tolist()
    return changed
