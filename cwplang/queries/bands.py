"""The band that holds a continuous variable's distribution function, for the figure of `bounds`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.groups import Engine
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition
from cwplang.model.continuous import Grid, grids_among
from cwplang.model.plan import Bounds
from cwplang.solvers.distribution import LOWER, UPPER, Distribution
from cwplang.solvers.spreads import Spread

MOST_BANDS = 6
_STEPS = 4
"""Under `even`, a cell is traced at so many places, if there are few cells."""
_FEW_CELLS = 12


class Curves(NamedTuple):
    """The least and the greatest probability of lying below each value."""

    lower: tuple[float, ...]
    upper: tuple[float, ...]


class Band(NamedTuple):
    variable: str
    given: str
    is_log: bool
    is_even: bool
    values: tuple[float, ...]
    """Ascending, from one limit to the other. A value stands twice where a curve may jump."""
    judged: tuple[float, ...]
    """The values at which the judgments cut it."""
    whole: Curves
    experts: dict[str, Curves]


def subjects(request: Bounds) -> list[tuple[Beliefs, Grid, Condition]]:
    """Each continuous variable that a term is about alone, with that term's condition."""
    found = {}
    for asked in request.terms if request.confidence is None else ():
        if len(variables := asked.term.quantity.variables) == 1:
            for grid in grids_among(asked.beliefs.variables, variables):
                found[grid, asked.term.given.key] = asked.beliefs, grid, asked.term.condition
    return list(found.values())


def bands(request: Bounds) -> tuple[Band, ...]:
    """Those of the first few subjects. A result may be drawn on any thread, so this has an engine of its own."""
    engine, found = Engine(Control(jobs=1)), []
    for beliefs, grid, given in subjects(request)[:MOST_BANDS]:
        spread = Spread(engine, request.level, beliefs, grid, given)
        if whole := spread.whole.distribution:
            values, positions = zip(*_traced_at(grid))
            theirs = {name: own.distribution for name, own in spread.own.items()}
            found.append(
                Band(
                    grid.name,
                    given.text,
                    grid.of.is_log,
                    bool(grid.even),
                    tuple(map(float, values)),
                    tuple(float(grid.cuts[at]) for at in grid.stretch_ends()[1:-1]),
                    _curves(whole, positions),
                    {name: _curves(own, positions) for name, own in theirs.items() if own},
                )
            )
    return tuple(found)


def _traced_at(grid: Grid) -> list[tuple[fmpq, tuple[fmpq, fmpq]]]:
    """Values, each with the positions at which the lower and the upper function are read for it. See `Axis`."""
    if not grid.even:
        inside = [(value, (fmpq(at), fmpq(at + 1))) for at, value in enumerate(grid.numbers)]
        count = fmpq(len(inside))
        return [(grid.of.low, (0 * count,) * 2), *inside, (grid.of.high, (count,) * 2)]
    steps = _STEPS if len(grid.cells) <= _FEW_CELLS else 1
    return [
        (grid.of.between(*cuts, share), (start + (end - start) * share,) * 2)
        for cuts, (start, end) in zip(pairwise(grid.cuts), pairwise(grid.places))
        for share in (fmpq(step, steps) for step in range(steps + (cuts[1] == grid.of.high)))
    ]


def _curves(distribution: Distribution, positions: Sequence[tuple[fmpq, fmpq]]) -> Curves:
    return Curves(*(tuple(float(distribution.at(each[end], end)) for each in positions) for end in (LOWER, UPPER)))
