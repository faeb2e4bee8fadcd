"""The exact finish: the primal simplex method in rationals, from any basis. From GLOP's it seldom needs to pivot."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from cwplang.control import Control
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.estimate import Estimate, Slacks, reduced_costs, row_values
from cwplang.lp.factors import Factors, Vector
from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import Product, spelled_out
from cwplang.lp.refinement import magnified
from cwplang.lp.relaxation import Basis
from cwplang.model.rational import ONE, ZERO, Floats
from cwplang.model.table import Mask

SECONDS = 300
_MOST_REFINEMENTS = 12
_STALL = 20
"""After so many pivots that go nowhere, Bland's rule takes over from Dantzig's: it can't cycle."""


@dataclass(frozen=True)
class Vertex:
    """An optimal basis, and the proof."""

    point: Vector
    prices: Vector
    reduced: Estimate
    factors: Factors


def finish(
    constraints: Constraints,
    cost: LinearForm,
    start: Basis,
    slacks: Slacks,
    control: Control,
    suggest: Callable[[Product], Basis | None],
    units: Floats,
) -> Vertex | None:
    """The optimum, or None if it is proved that the problem has no solution.

    `suggest` solves for another cost, in floats, with the columns counted in `units`.

    Variables are numbered columns first, then each row's slack. While some are out of bounds, the cost is their total
    distance from their bounds; if nothing lowers that, its prices are a Farkas certificate.
    """
    width, deadline, stalled = constraints.matrix.width, time.monotonic() + SECONDS, 0
    (columns, rows), refinements = _usable(constraints, start), _MOST_REFINEMENTS
    while time.monotonic() < deadline:
        control.checkpoint()
        factors = factorise(constraints, rows, columns)
        rows, columns = factors.rows.copy(), factors.columns.copy()
        point = factors.solve({row: constraints.targets[row] for row in rows})
        slack = slacks.at(point)
        loose = constraints.is_active.copy()
        loose[rows] = False
        signs = slack.signs(loose)
        missed = {row: fmpq(-int(signs[row])) for row in _out_of_bounds(constraints, signs).nonzero()[0].tolist()}
        negative = LinearForm({column: -ONE for column, value in point.items() if value < 0})

        objective = negative if missed or negative.entries else cost
        basic_cost = _restricted(objective, dict.fromkeys(columns))
        for row, price in missed.items():
            for column, value in _restricted(constraints.forms[row], dict.fromkeys(columns)).items():
                basic_cost[column] = basic_cost.get(column, ZERO) - price * value
        prices = factors.solve_transposed(basic_cost)
        reduced = reduced_costs(constraints, objective, spelled_out(objective, width), prices | missed)

        nonbasic = constraints.allowed.copy()
        nonbasic[columns] = False
        entering = _entering(constraints, nonbasic, prices, reduced, bland=stalled >= _STALL)
        if entering is None:
            return Vertex(point, prices, reduced, factors) if objective is cost else None
        if (
            objective is cost
            and refinements
            and (finer := magnified(constraints, point, prices, reduced, nonbasic, units))
        ):
            basis = suggest(finer)
            if basis and (set(basis.columns), set(basis.rows)) != (set(columns), set(rows)):
                (columns, rows), refinements = _usable(constraints, basis), refinements - 1
                continue
            refinements = 0
        is_falling = entering >= width and prices[entering - width] > 0
        step = direction(constraints, factors, {entering: -ONE if is_falling else ONE})
        distance, leaving = _leaving(constraints, point, step, slack, loose, entering)
        stalled = 0 if distance else stalled + 1
        if entering < width:
            columns.append(entering)
        else:
            rows.remove(entering - width)
        if leaving < width:
            columns.remove(leaving)
        else:
            rows.append(leaving - width)
    raise Unverified(f"exact arithmetic did not finish in {SECONDS} seconds")


def feasible_point(constraints: Constraints, basis: Basis, slacks: Slacks) -> Vector | None:
    """The point of a basis, if it meets every row."""
    columns, rows = _usable(constraints, basis)
    factors = factorise(constraints, rows, columns)
    point = factors.solve({row: constraints.targets[row] for row in factors.rows})
    return point if all(value > 0 for value in point.values()) and is_feasible(constraints, point, slacks) else None


def is_feasible(constraints: Constraints, point: Vector, slacks: Slacks) -> bool:
    """For a point with no column below 0."""
    signs = slacks.at(point).signs(constraints.is_active)
    return bool(constraints.allowed[list(point)].all() and not _out_of_bounds(constraints, signs).any())


def _usable(constraints: Constraints, basis: Basis) -> Basis:
    """GLOP may hold a row at 0 that is switched off. Letting it go here would lose the point, so it goes by a pivot."""
    return Basis(
        [column for column in basis.columns if constraints.allowed[column]],
        [row for row in basis.rows if constraints.is_active[row] or not constraints.targets[row]],
    )


def factorise(constraints: Constraints, rows: list[int], columns: list[int]) -> Factors:
    wanted = dict.fromkeys(columns)
    return Factors({row: _restricted(constraints.forms[row], wanted) for row in rows})


def direction(constraints: Constraints, factors: Factors, moves: Vector) -> Vector:
    """How the columns move when nonbasic variables move by these amounts, and the other tight rows stay tight."""
    width = constraints.matrix.width
    step = {variable: amount for variable, amount in moves.items() if variable < width}
    targets = {row: moves.get(width + row, ZERO) - constraints.forms[row].dot(step) for row in factors.rows}
    return step | factors.solve(targets)


def _restricted(form: LinearForm, columns: dict[int, None]) -> Vector:
    if not form.pieces:
        return dict(form.terms(columns))
    totals: Vector = defaultdict(fmpq)
    for column, value in form.terms(columns):
        totals[column] += value
    return {column: value for column, value in totals.items() if value}


def _out_of_bounds(constraints: Constraints, signs: NDArray[np.int8]) -> Mask:
    return np.asarray((signs < 0) | ((signs > 0) & constraints.is_equality))


def _entering(constraints: Constraints, nonbasic: Mask, prices: Vector, reduced: Estimate, bland: bool) -> int | None:
    width = constraints.matrix.width
    slacks = [
        row
        for row, price in prices.items()
        if not constraints.is_active[row] or (price < 0 and not constraints.is_equality[row])
    ]
    cheap = (nonbasic & (reduced.value < -reduced.error)).nonzero()[0]
    if bland or not (len(cheap) or slacks):
        cheap = (reduced.signs(nonbasic) < 0).nonzero()[0]
    if bland:
        return min([*cheap[:1].tolist(), *(width + row for row in slacks)], default=None)
    candidates = [(-abs(prices[row]), width + row) for row in slacks]
    if len(cheap):
        column = int(cheap[np.nan_to_num(reduced.value[cheap]).argmin()])
        candidates.append((reduced.exact([column])[0], column))
    return min(candidates)[1] if candidates else None


def _leaving(
    constraints: Constraints, point: Vector, step: Vector, slack: Estimate, loose: Mask, entering: int
) -> tuple[fmpq, int]:
    """The first basic variable to reach its bound, from either side, and how far away that is."""
    stops = [
        (-point.get(column, ZERO) / move, column)
        for column, move in step.items()
        if column != entering and (move < 0) != (point.get(column, ZERO) < 0)
    ]
    change = row_values(constraints, step, less_targets=False)
    at, moving = slack.signs(loose), change.signs(loose)
    pinned = (at == 0) & ((moving < 0) | ((moving > 0) & constraints.is_equality))
    rows = ((at * moving < 0) | pinned).nonzero()[0]
    if len(rows):
        with np.errstate(all="ignore"):
            gap, speed = np.abs(slack.value[rows]), np.abs(change.value[rows])
            soonest = (gap - slack.error[rows]) / (speed + change.error[rows])
            latest = (gap + slack.error[rows]) / np.maximum(speed - change.error[rows], 0)
        near = rows[~(soonest > np.where(np.isnan(latest), np.inf, latest).min())].tolist()
        for row, gap_left, rate in zip(near, slack.exact(near), change.exact(near)):
            stops.append((-gap_left / rate, constraints.matrix.width + row))
    if not stops:
        raise Unverified("a program that should have an optimum is unbounded")
    return min(stops)
