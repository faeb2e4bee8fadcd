"""Answers a query again on finer grids, for as long as its programs find that a curve needs more points."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.model.continuous import Grid
from cwplang.model.plan import Mbr, Step, Sweep

Answer = TypeVar("Answer")

_PARTS = 8
"""A stretch that is too coarse is cut into so many."""
_MOST_ROUNDS = 25
_MOST_POINTS_FOR_CORNERS = 300
"""In `mbr` of a smooth curve each point makes a corner, which asks for more points."""


def on_fine_enough_grids(step: Step, answer: Callable[[Step], Answer]) -> Answer:
    if not step.refined:
        return answer(step)
    points: dict[int, list[fmpq]] = {}
    for _ in range(_MOST_ROUNDS):
        steps = [_with_points(step, points)]
        found = answer(_watching_reruns(steps, points))
        grids = (each for one in steps for each in one.model.beliefs.variables if isinstance(each, Grid))
        if not (coarse := [grid for grid in dict.fromkeys(grids) if grid.too_coarse]):
            return found
        for grid in coarse:
            points = points | {grid.id: [*points.get(grid.id, ()), *_more_points(grid)]}
        if isinstance(step.request, Mbr) and sum(map(len, points.values())) > _MOST_POINTS_FOR_CORNERS:
            message = "this risk curve is smooth, as a curve of a continuous variable goes into it, and has no corners to list"
            advice = "ask for `bounds ... at` a few levels, or assume that the variable is `even`"
            raise Problem(Code.NOT_LINEAR, step.span, message, advice)
    message = "the answer could not be verified: a curve of a continuous variable needs ever more points"
    raise Problem(Code.UNVERIFIED, step.span, message, "narrow the variable's limits, or assume that it is `even`")


def _with_points(step: Step, points: Mapping[int, list[fmpq]]) -> Step:
    return step.refined(points) if points and step.refined and not isinstance(step.request, Sweep) else step


def _watching_reruns(steps: list[Step], points: Mapping[int, list[fmpq]]) -> Step:
    """The first step. If it is a `sweep`, each model that it makes gets the points too, and joins the steps."""
    step = steps[0]
    if not isinstance(step.request, Sweep) or not (rerun := step.request.again):
        return step

    def again(numbers: Mapping[str, fmpq]) -> Step:
        steps.append(_with_points(rerun(numbers), points))
        return steps[-1]

    steps.clear()
    return step._replace(request=step.request._replace(again=again))


def _more_points(grid: Grid) -> Iterable[fmpq]:
    ends = (grid.numbers[at : at + 2] for at in sorted(grid.too_coarse))
    return (low + (high - low) * fmpq(part, _PARTS) for low, high in ends for part in range(1, _PARTS))
