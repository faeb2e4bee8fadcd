"""Probability intervals: bounds that each limit the probability of one value of one variable.

They are the commonest judgments of all, and arithmetic answers for them what would otherwise take a linear program.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model.bound import Bound, Side, Stakes
from cwplang.model.continuous import grids_among
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO
from cwplang.model.variable import Variable


class Limit(NamedTuple):
    """One end of a value's interval."""

    number: fmpq
    slope: fmpq = ZERO
    """How fast the number moves as the level rises."""
    bound: Bound | None = None
    """None for the 0 or 1 that limits any probability."""


_NONE, _ALL = Limit(ZERO), Limit(ONE)


class Intervals:
    def __init__(self, variable: Variable, possible: Iterable[bool]) -> None:
        self.variable = variable
        self.lowers = [[_NONE] for _ in variable.values]
        self.uppers = [[_ALL if is_possible else _NONE] for is_possible in possible]
        """For each value, all the limits on that side."""

    @staticmethod
    def of(
        bounds: Iterable[Bound], variables: Sequence[Variable], possibility: Possibility, stakes: Stakes
    ) -> "Intervals | None":
        """The bounds as intervals, or None if there are none or any is of another kind."""
        intervals = term = form = None
        for bound in bounds:
            if not intervals and grids_among(variables, bound.variables):
                return None
            if bound.term is not term:
                form = possibility.normal_form(term := bound.term)
            if not form or not form.cell or bound.comparison:
                return None
            variable, position = form.cell
            if not intervals:
                size = len(variables[variable].values)
                allowed = np.broadcast_to(possibility.within((variable,)).mask, size)
                intervals = Intervals(variables[variable], allowed.tolist())
            if variable != intervals.variable.id:
                return None
            number, is_lower = form.number(bound), form.side(bound) is Side.LOWER
            loss = number if is_lower else ONE - number
            if loss > 0 and bound.confidence != 0:
                slope = ZERO if bound.confidence is None else stakes.scale(-loss, ONE - loss) / bound.confidence
                limits = intervals.lowers if is_lower else intervals.uppers
                limits[position].append(Limit(number, -slope if is_lower else slope, bound))
        return intervals

    def excess(self) -> tuple[fmpq, list[Bound]] | None:
        """By how much the bounds that clash worst miss one another, and which they are. None if all can hold."""
        lowers = [max(limits, key=_number) for limits in self.lowers]
        uppers = [min(limits, key=_number) for limits in self.uppers]
        gap, limits = max(
            *((lower.number - upper.number, [lower, upper]) for lower, upper in zip(lowers, uppers)),
            (sum(map(_number, lowers), -ONE), lowers),
            (ONE - sum(map(_number, uppers), ZERO), uppers),
            key=lambda clash: clash[0],
        )
        return (gap, [limit.bound for limit in limits if limit.bound]) if gap > 0 else None

    def ranges(self, quantities: Iterable[Sequence[fmpq]], level: fmpq) -> list[tuple[fmpq, fmpq]]:
        """The least and greatest expectation of each quantity, given value by value. The bounds must be coherent."""
        lowers, uppers = self._at(level)
        unplaced = ONE - sum(lowers, ZERO)

        def filling(order: Iterable[int], values: Sequence[fmpq]) -> fmpq:
            total, left = ZERO, unplaced
            for position in order:
                room = uppers[position] - lowers[position]
                if room >= left:
                    return total + left * values[position]
                total, left = total + room * values[position], left - room
            raise AssertionError("the intervals hold no distribution")

        ranges = []
        for values in quantities:
            order = sorted(range(len(values)), key=values.__getitem__)
            placed = sum([lower * value for lower, value in zip(lowers, values) if value], ZERO)
            ranges.append((placed + filling(order, values), placed + filling(reversed(order), values)))
        return ranges

    def chances(self, level: fmpq) -> list[tuple[fmpq, fmpq]]:
        """The least and greatest probability of each value. The bounds must be coherent."""
        lowers, uppers = self._at(level)
        unplaced, spare = ONE - sum(lowers, ZERO), sum(uppers, -ONE)
        return [(max(lower, upper - spare), min(upper, lower + unplaced)) for lower, upper in zip(lowers, uppers)]

    def _at(self, level: fmpq) -> tuple[list[fmpq], list[fmpq]]:
        """Each value's tightest lower limit, and its tightest upper one."""
        return (
            [max([limit.number + limit.slope * level for limit in limits]) for limits in self.lowers],
            [min([limit.number + limit.slope * level for limit in limits]) for limits in self.uppers],
        )


def _number(limit: Limit) -> fmpq:
    return limit.number
