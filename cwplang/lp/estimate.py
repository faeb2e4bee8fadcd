"""Long exact vectors of which only a few entries are ever worked out: floats settle the signs of the rest."""

from collections.abc import Callable, Mapping

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from cwplang.lp import tolerances
from cwplang.lp.constraints import Constraints
from cwplang.lp.factors import Vector, common_denominator
from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import Product
from cwplang.model.rational import ONE, ZERO, Floats, approximate
from cwplang.model.table import Mask


class Estimate:
    def __init__(self, floats: Product, work_out: Callable[[list[int]], list[fmpq]]) -> None:
        self.value = floats.value
        self.error = tolerances.RESIDUAL * floats.size
        self._work_out = work_out
        self.known: Vector = {}

    def exact(self, indices: list[int]) -> list[fmpq]:
        if missing := [index for index in indices if index not in self.known]:
            self.known.update(zip(missing, self._work_out(missing)))
        return [self.known[index] for index in indices]

    def signs(self, among: Mask) -> NDArray[np.int8]:
        """The true sign of each entry in `among`, and 0 elsewhere."""
        signs = (among & (self.value > self.error)).astype(np.int8) - (among & (self.value < -self.error))
        unsure = (among & (signs == 0) & (self.error != 0)).nonzero()[0].tolist()
        signs[unsure] = [(1 if value > 0 else -1) if value else 0 for value in self.exact(unsure)]
        return signs

    def floats(self, among: Mask) -> Floats:
        """Each entry in `among`, roughly but with its true sign, unless no float holds it. Elsewhere 0."""
        is_nonzero, value = self.signs(among) != 0, self.value.copy()
        value[list(self.known)] = approximate(list(self.known.values()))
        return np.where(is_nonzero, np.nan_to_num(value), 0.0)


def in_floats(vector: Mapping[int, fmpq], length: int) -> Floats:
    floats = np.zeros(length)
    floats[list(vector)] = approximate(list(vector.values()))
    return floats


class Slacks:
    """Each row's slack at one exact point after another. What is known of a row is kept until one of its columns moves."""

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints
        self._point: Vector = {}
        self._targets: list[fmpq] = []
        self._known: Vector = {}

    def at(self, point: Vector) -> Estimate:
        constraints, before = self._constraints, self._point
        moved = {column: ONE for column in point.keys() | before.keys() if point.get(column) != before.get(column)}
        is_still = (constraints.matrix.times(in_floats(moved, constraints.matrix.width)).size == 0).tolist()
        slack = row_values(constraints, point, less_targets=True)
        slack.known.update(
            (row, value)
            for row, value in self._known.items()
            if is_still[row] and self._targets[row] is constraints.targets[row]
        )
        self._point, self._targets, self._known = point, constraints.targets.copy(), slack.known
        return slack


def row_values(constraints: Constraints, point: Vector, *, less_targets: bool) -> Estimate:
    """`A point`, or each row's slack."""
    value, size = constraints.matrix.times(in_floats(point, constraints.matrix.width))
    if less_targets:
        value, size = value - constraints.float_targets, size + np.abs(constraints.float_targets)

    def work_out(rows: list[int]) -> list[fmpq]:
        whole, scale = _whole(point)
        values = [constraints.forms[row].dot(whole) / scale for row in rows]
        return [value - constraints.targets[row] for value, row in zip(values, rows)] if less_targets else values

    return Estimate(Product(value, size), work_out)


def reduced_costs(constraints: Constraints, cost: LinearForm, float_cost: Product, prices: Vector) -> Estimate:
    """`cost - prices A`"""
    value, size = constraints.matrix.transposed_times(in_floats(prices, constraints.matrix.height))

    def work_out(columns: list[int]) -> list[fmpq]:
        whole, scale = _whole(prices)
        totals = dict.fromkeys(columns, ZERO)
        for form, weight in [(cost, scale), *((constraints.forms[row], -price) for row, price in whole.items())]:
            for column, coefficient in form.terms(totals):
                totals[column] += weight * coefficient
        return [total / scale for total in totals.values()]

    return Estimate(Product(float_cost.value - value, float_cost.size + size), work_out)


def _whole(vector: Vector) -> tuple[Vector, fmpq]:
    """The vector scaled to integers, and the scale. Adding up long fractions would spend its time on gcds."""
    scale = fmpq(common_denominator(vector.values()))
    return {index: value * scale for index, value in vector.items()}, scale
