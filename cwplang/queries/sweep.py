"""`sweep`: the ranking again, for each value of one or two numbers."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from cwplang.diagnostics import Problem
from cwplang.engine.groups import Engine
from cwplang.engine.verdict import Contradiction
from cwplang.model.model import Model
from cwplang.model.plan import Rank, Sweep
from cwplang.model.rational import write_decimal
from cwplang.queries import rank
from cwplang.queries.conditions import impossible_conditions
from cwplang.queries.result import Impossible, Interval, Result, real


class Cell(NamedTuple):
    values: dict[str, float]
    best: tuple[str, ...]
    distances: dict[str, float | None]
    incoherence: float
    ranges: dict[str, Interval]
    """For distances that a search could only bracket."""
    reconciled: dict[str, float] | None
    """Under sure loss, the distances in the reconciled model, which decide what is best."""


@dataclass(frozen=True, kw_only=True)
class SweepResult(Result):
    query = "sweep"
    given: str | None
    now: dict[str, float]
    """The values that the swept numbers have in the model."""
    axes: dict[str, tuple[float, ...]]
    cells: tuple[Cell, ...]


def answer(engine: Engine, _: Model, request: Sweep) -> SweepResult:
    assert request.again
    cells, given = [], ""
    contradictions: dict[Contradiction, None] = {}
    impossible: tuple[Impossible, ...] = ()
    for combination in product(*request.values.values()):
        numbers = dict(zip(request.values, combination))
        try:
            step = request.again(numbers)
        except Problem as problem:
            where = ", ".join(f"{name} = {write_decimal(number)}" for name, number in numbers.items())
            raise Problem.about(problem.diagnostic, where) from None
        assert isinstance(step.request, Rank)
        with engine.control.one_of(prod(map(len, request.values.values()))):
            own = Engine(engine.control)
            ranking = rank.answer(own, step.model, step.request, with_confidence=False)
            impossible = impossible or impossible_conditions(own, step)
        by_name, given = {each.name: each for each in ranking.decisions}, step.request.given.text
        distances = {decision.name: by_name[decision.name].distance for decision in step.model.decisions}
        ranges = {name: each.range for name, each in by_name.items() if each.range}
        reconciled = {name: d for name in distances if (d := by_name[name].reconciled) is not None}
        values = {name: real(number) for name, number in numbers.items()}
        cells.append(Cell(values, tuple(ranking.best), distances, ranking.incoherence, ranges, reconciled or None))
        contradictions.update(dict.fromkeys(ranking.contradictions))
    return SweepResult(
        given=given or None,
        now={name: real(number) for name, number in request.now.items()},
        axes={name: tuple(map(real, values)) for name, values in request.values.items()},
        cells=tuple(cells),
        contradictions=tuple(contradictions),
        impossible=impossible,
    )
