"""Which limits of continuous variables make an answer wide.

The judgments say how much probability lies in a tail, but not where, so the answer allows for all of it at the limit.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Side
from cwplang.model.continuous import Grid, grids_among
from cwplang.model.plan import Asked
from cwplang.model.quantity import Quantity
from cwplang.model.table import Table
from cwplang.queries.result import real
from cwplang.solvers.interface import Range

_LARGE_PART = fmpq(1, 4)
"""A limit drives a range if it accounts for so much of its width."""


class DrivingLimit(NamedTuple):
    variable: str
    side: Side
    limit: float


def driving_limits(
    terms: Sequence[Asked], found: Sequence[Range], ranges: Callable[[tuple[Asked, ...]], list[Range]]
) -> list[tuple[DrivingLimit, ...]]:
    """Those of each term, given its range and the means to find the ranges of others."""
    driving: list[list[DrivingLimit]] = [[] for _ in terms]
    trials: list[tuple[int, DrivingLimit, Asked]] = []
    for at, (asked, whole) in enumerate(zip(terms, found)):
        for grid, side, cut in _tails(asked) if _width(whole) > 0 else ():
            limit = DrivingLimit(grid.name, side, real(grid.cuts[cut]))
            if asked.quantile is not None:
                driving[at] += [limit] if grid.cuts[cut] in (whole.ends or ()) else []
            elif grid.is_flat and (quantity := _without_tail(asked.term.quantity, grid, side)):
                trials.append((at, limit, asked._replace(term=asked.term._replace(quantity=quantity))))
    for (at, limit, _), narrower in zip(trials, ranges(tuple(each for *_, each in trials)) if trials else ()):
        if _width(narrower) <= (1 - _LARGE_PART) * _width(found[at]):
            driving[at].append(limit)
    return list(map(tuple, driving))


def open_shapes(beliefs: Beliefs, variables: Iterable[int]) -> tuple[str, ...]:
    """The continuous ones among some variables that are not `even`. No input says where they lie between their cuts."""
    return tuple(grid.name for grid in grids_among(beliefs.variables, variables) if not grid.even)


def _width(found: Range) -> fmpq:
    return found.ends[1] - found.ends[0] if found.ends else fmpq(0)


def _tails(asked: Asked) -> Iterator[tuple[Grid, Side, int]]:
    for grid in grids_among(asked.beliefs.variables, asked.term.quantity.variables):
        if not grid.even and not asked.over:
            yield from ((grid, Side.LOWER, 0), (grid, Side.UPPER, -1))


def _without_tail(quantity: Quantity, grid: Grid, side: Side) -> Quantity | None:
    """The quantity as if a limit stood at the outermost judged cut. None if it is level at that limit."""
    last, ends = len(grid.numbers) - 1, grid.stretch_ends()
    outermost = (0, 1) if side is Side.LOWER else (last, last - 1)
    if not any(_differs(table, grid, *outermost) for table in quantity.tables):
        return None
    kept = (min(grid.starts[ends[1]], last), last) if side is Side.LOWER else (0, max(grid.starts[ends[-2]] - 1, 0))
    points = np.arange(last + 1).clip(*kept)
    tables = (
        Table(each.scope, each.codes.take(points, each.scope.index(grid.id)), each.values)
        if grid.id in each.scope
        else each
        for each in quantity.tables
    )
    return Quantity(quantity.constant, tuple(tables))


def _differs(table: Table, grid: Grid, one: int, other: int) -> bool:
    if grid.id not in table.scope:
        return False
    here, there = (np.ravel(table.codes.take(at, table.scope.index(grid.id))).tolist() for at in (one, other))
    return any(table.values[a] != table.values[b] for a, b in zip(here, there))
