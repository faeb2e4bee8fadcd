"""GLOP, through pywraplp. Nothing that comes back from here is believed until it has been checked."""

from collections import deque
from enum import Enum, IntEnum
from itertools import repeat
from typing import NamedTuple

import numpy as np
from ortools.linear_solver import _pywraplp, linear_solver_pb2, pywraplp

from cwplang.control import Control
from cwplang.lp.clique import Indices
from cwplang.lp.matrix import Line
from cwplang.lp.quiet import quiet
from cwplang.model.rational import Floats
from cwplang.model.table import Mask

SECONDS = 120

# Without preprocessing GLOP keeps its basis between solves. Its default tolerances would round rare events away.
_ROUGH = "use_preprocessing:false change_status_to_imprecise:false "
_FINE = _ROUGH + (
    "primal_feasibility_tolerance:1e-14 dual_feasibility_tolerance:1e-14 drop_magnitude:1e-40 "
    "minimum_acceptable_pivot:1e-12 ratio_test_zero_threshold:1e-16 "
)
_EITHER_SIMPLEX = _FINE + "allow_simplex_algorithm_change:true "
DUAL = _FINE + "use_dual_simplex:true use_scaling:false markowitz_zlatev_parameter:1"
"""The dual simplex alone, for a program that has been folded or transposed."""
PRESOLVED = _EITHER_SIMPLEX.replace("use_preprocessing:false", "use_preprocessing:true") + (
    "preprocessor_zero_tolerance:1e-30 solution_feasibility_tolerance:1e-14"
)
SCALED = _ROUGH + (
    "primal_feasibility_tolerance:1e-13 dual_feasibility_tolerance:1e-14 drop_magnitude:1e-17 "
    "allow_simplex_algorithm_change:true use_scaling:false"
)
"""For a program whose terms are already near 1. There a tiny pivot is rounding, and the dual simplex stalls on tiny costs."""
ATTEMPTS = 3


def settings(attempt: int, *, is_tall: bool = False, is_uneven: bool = False) -> str:
    """Tried in turn until one finds an optimum: even a rough one is a good basis for the exact finish to start from.

    The dual simplex is the quicker where rows far outnumber columns, and many times slower on a junction tree. Scaling
    is several times quicker with rare events, and can be far slower without.
    """
    suited = f"use_dual_simplex:{is_tall} use_scaling:{is_uneven}".lower()
    return (_EITHER_SIMPLEX + suited, _EITHER_SIMPLEX + f"use_scaling:{not is_uneven}".lower(), _ROUGH)[attempt]


_PIVOTS_TO_START = 45
"""Passing GLOP a model takes about as long as so many pivots."""
_LARGEST = 1e29
"""GLOP refuses a model with a number over 1e30."""


# Numbers go in one call each. The library's bare functions, on the pointers that its objects wrap, take a tenth of the time.
_set_coefficient, _clear_row = _pywraplp.Constraint_SetCoefficient, _pywraplp.Constraint_Clear
_set_bounds, _set_cost = _pywraplp.Constraint_SetBounds, _pywraplp.Objective_SetCoefficient
_set_floor, _set_ceiling = _pywraplp.Variable_SetLb, _pywraplp.Variable_SetUb
_column_standing, _row_standing = _pywraplp.Variable_basis_status, _pywraplp.Constraint_basis_status
_drain = deque[None](maxlen=0).extend


class Failure(Enum):
    INFEASIBLE = 1
    UNBOUNDED = 2
    OTHER = 3


_FAILURES = {pywraplp.Solver.INFEASIBLE: Failure.INFEASIBLE, pywraplp.Solver.UNBOUNDED: Failure.UNBOUNDED}


class Standing(IntEnum):
    """In a basis, of a column or a row."""

    UPPER = pywraplp.Solver.AT_UPPER_BOUND
    FIXED = pywraplp.Solver.FIXED_VALUE
    BASIC = pywraplp.Solver.BASIC


class Guess(NamedTuple):
    point: Floats
    prices: Floats


class Glop:
    """One model that grows and changes between solves. Only what changed is passed on."""

    def __init__(self, rows: list[Line], width: int, parameters: str, control: Control) -> None:
        model = linear_solver_pb2.MPModelProto()
        for _ in range(width):
            model.variable.add(lower_bound=0)
        for positions, values in rows:
            # The loader drops a row that has no bound.
            model.constraint.add(lower_bound=0, var_index=positions, coefficient=_clipped(values))
        self._solver = pywraplp.Solver.CreateSolver("GLOP")
        self._solver.LoadModelFromProto(model)
        self._solver.SetTimeLimit(SECONDS * 1000)
        self._columns = [column.this for column in self._solver.variables()]
        self._rows = [row.this for row in self._solver.constraints()]
        self._objective = self._solver.Objective().this
        self._control, self._parameters, self._most_pivots = control, parameters, 0
        self._lower = self._upper = self._floors = self._ceilings = self._cost = np.empty(0)
        self._response = linear_solver_pb2.MPSolutionResponse()

    def set_row(self, slot: int, line: Line) -> None:
        """Overwrites a row, or adds one if `slot` is the next."""
        if slot == len(self._rows):
            self._rows.append(self._solver.Constraint(0, np.inf).this)
        _clear_row(row := self._rows[slot])
        _drain(map(_set_coefficient, repeat(row), map(self._columns.__getitem__, line[0]), _clipped(line[1])))

    def set_column(self, slot: int, line: Line, before: Line | None) -> None:
        """Overwrites a column that was `before`, or adds one if `slot` is the next."""
        if slot == len(self._columns):
            self._columns.append(self._solver.NumVar(0, np.inf, "").this)
        entries = dict(zip(line[0], _clipped(line[1])))
        if before:
            same = entries.items() & set(zip(*before))
            entries = dict((dict.fromkeys(before[0], 0.0) | entries).items() - same)
        _drain(
            map(_set_coefficient, map(self._rows.__getitem__, entries), repeat(self._columns[slot]), entries.values())
        )

    def set_entries(self, rows: Indices, columns: Indices, values: Floats) -> None:
        places = map(self._rows.__getitem__, rows.tolist()), map(self._columns.__getitem__, columns.tolist())
        _drain(map(_set_coefficient, *places, _clipped(values.tolist())))

    def solve(
        self, lower: Floats, upper: Floats, ceilings: Floats, cost: Floats, floors: Floats | None = None
    ) -> Guess | Failure:
        """Minimises with each row between `lower` and `upper`, and each column between its floor, or 0, and its ceiling."""
        if slots := sorted({*_changed(self._lower, lower, 0), *_changed(self._upper, upper, np.inf)}):
            _drain(map(_set_bounds, map(self._rows.__getitem__, slots), lower[slots].tolist(), upper[slots].tolist()))
        for slot in _changed(self._ceilings, ceilings, np.inf):
            _set_ceiling(self._columns[slot], ceilings.item(slot))
        if floors is not None:
            for slot in _changed(self._floors, floors, 0):
                _set_floor(self._columns[slot], floors.item(slot))
            self._floors = floors
        if slots := _changed(self._cost, cost, 0):
            _drain(map(_set_cost, repeat(self._objective), map(self._columns.__getitem__, slots), cost[slots].tolist()))
        self._lower, self._upper, self._ceilings, self._cost = lower, upper, ceilings, cost

        # GLOP can cycle. A solve that needs more than a few pivots for each row is doing that, above all a warm or a scaled one.
        most_pivots = 200 + (3 if self._most_pivots or self._parameters == SCALED else 20) * (len(lower) + len(cost))
        if most_pivots != self._most_pivots:
            self._most_pivots = most_pivots
            self._solver.SetSolverSpecificParametersAsString(
                f"{self._parameters} max_number_of_iterations:{most_pivots}"
            )
        with self._control.interruptible(self._solver.InterruptSolve), quiet:
            status = self._solver.Solve()
        if status != pywraplp.Solver.OPTIMAL:
            return _FAILURES.get(status, Failure.OTHER)
        self._response = response = linear_solver_pb2.MPSolutionResponse()
        self._solver.FillSolutionResponseProto(response)
        return Guess(np.array(response.variable_value[:]), np.array(response.dual_value[:]))

    @property
    def work(self) -> int:
        """Of the last solve. A pivot takes about one unit for each row and column."""
        return (int(self._solver.iterations()) + _PIVOTS_TO_START) * (len(self._rows) + len(self._columns))

    def reduced_costs(self) -> Floats:
        """At the optimum just found."""
        return np.array(self._response.reduced_cost[:])

    def standings(self) -> tuple[Indices, Indices]:
        """The `Standing` of each column and each row. Asking after a failed solve makes the library print."""
        columns, rows = map(_column_standing, self._columns), map(_row_standing, self._rows)
        return np.fromiter(columns, int), np.fromiter(rows, int)

    def basis(self) -> tuple[Mask, Mask]:
        """Which columns and which rows' slacks are basic."""
        columns, rows = self.standings()
        return columns == Standing.BASIC, rows == Standing.BASIC


def _clipped(values: list[float]) -> list[float]:
    if values and (max(values) > _LARGEST or min(values) < -_LARGEST):
        return [min(max(value, -_LARGEST), _LARGEST) for value in values]
    return values


def _changed(old: Floats, new: Floats, initial: float) -> list[int]:
    """The positions at which two arrays differ, where the old one may be shorter."""
    if old is new:
        return []
    if len(old) < len(new):
        old = np.concatenate([old, np.full(len(new) - len(old), initial)])
    return list((old != new).nonzero()[0].tolist())
