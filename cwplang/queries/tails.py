"""Which limits of continuous variables drive an answer.

The judgments say how much probability lies in a tail, but not where. So the answer allows for all of it at the limit or,
under `even`, spreads it all the way out to there.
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
_LARGE_SHIFT = fmpq(1, 10)
"""Under `even`, a limit drives an answer if its tail moves that by so much of the span between the outermost judgments."""


class DrivingLimit(NamedTuple):
    variable: str
    side: Side
    limit: float
    even: bool


def driving_limits(
    terms: Sequence[Asked], found: Sequence[Range], ranges: Callable[[tuple[Asked, ...]], list[Range]]
) -> list[tuple[DrivingLimit, ...]]:
    """Those of each term, given its range and the means to find the ranges of others."""
    driving: list[list[DrivingLimit]] = [[] for _ in terms]
    trials: list[tuple[int, DrivingLimit, Asked]] = []
    for at, (asked, whole) in enumerate(zip(terms, found)):
        for grid, side in _tails(asked, whole):
            limit = DrivingLimit(grid.name, side, real(_limit(grid, side)), bool(grid.even))
            if asked.quantile is not None:
                driving[at] += [limit] if _is_far_out(whole, grid, side) else []
            elif grid.is_flat and _varies_at_limit(asked.term.quantity, grid, side):
                quantity = _without_tail(asked.term.quantity, grid, side)
                trials.append((at, limit, asked._replace(term=asked.term._replace(quantity=quantity))))
    for (at, limit, _), clipped in zip(trials, ranges(tuple(each for *_, each in trials)) if trials else ()):
        is_narrower = _width(clipped) <= (1 - _LARGE_PART) * _width(found[at])
        if _is_shifted(terms[at], found[at], clipped) if limit.even else is_narrower:
            driving[at].append(limit)
    return list(map(tuple, driving))


def open_shapes(beliefs: Beliefs, variables: Iterable[int]) -> tuple[str, ...]:
    """The continuous ones among some variables that are not `even`. No input says where they lie between their cuts."""
    return tuple(grid.name for grid in grids_among(beliefs.variables, variables) if not grid.even)


def _width(found: Range) -> fmpq:
    return found.ends[1] - found.ends[0] if found.ends else fmpq(0)


def _limit(grid: Grid, side: Side) -> fmpq:
    return grid.of.low if side is Side.LOWER else grid.of.high


def _tails(asked: Asked, whole: Range) -> Iterator[tuple[Grid, Side]]:
    """Those that could drive a term. An even variable with no cut has none: it is all the user's own choice of limits."""
    for grid in grids_among(asked.beliefs.variables, asked.term.quantity.variables):
        if whole.ends and not asked.over and (len(grid.stretch_ends()) > 2 if grid.even else _width(whole) > 0):
            yield from ((grid, side) for side in Side)


def _is_far_out(quantile: Range, grid: Grid, side: Side) -> bool:
    """Whether an end of a quantile's range is at a limit or, under `even`, well on the way to it."""
    assert quantile.ends
    if not grid.even:
        return _limit(grid, side) in quantile.ends
    ends = grid.stretch_ends()
    first, last = grid.cuts[ends[1]], grid.cuts[ends[-2]]
    beyond = first - quantile.ends[0] if side is Side.LOWER else quantile.ends[1] - last
    return beyond > _LARGE_SHIFT * (last - first)


def _is_shifted(asked: Asked, whole: Range, clipped: Range) -> bool:
    """Whether a tail moves either end of a mean far, for how much the quantity varies between the outermost judgments."""
    quantity = asked.term.quantity
    for grid, side in _tails(asked, whole):
        quantity = _without_tail(quantity, grid, side)
    span = asked.beliefs.possibility.extremes(quantity)
    if not (span and whole.ends and clipped.ends):
        return False
    return max(abs(a - b) for a, b in zip(whole.ends, clipped.ends)) > _LARGE_SHIFT * (span[1] - span[0])


def _varies_at_limit(quantity: Quantity, grid: Grid, side: Side) -> bool:
    last = len(grid.numbers) - 1
    return any(
        _differs(table, grid, *((0, 1) if side is Side.LOWER else (last, last - 1))) for table in quantity.tables
    )


def _without_tail(quantity: Quantity, grid: Grid, side: Side) -> Quantity:
    """The quantity as if a limit stood at the outermost judged cut."""
    last, ends = len(grid.numbers) - 1, grid.stretch_ends()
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
