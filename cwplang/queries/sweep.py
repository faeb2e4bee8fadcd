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
from cwplang.queries.sweep_changes import Change, changes_along, trial_of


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
    changes: tuple[Change, ...] | None = None
    """For one name, from its least value to its greatest."""


def answer(engine: Engine, model: Model, request: Sweep) -> SweepResult:
    assert request.again
    cells, trials, given = [], [], ""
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
            ranking = rank.answer(own, step.model, step.request, in_full=False)
            impossible = impossible or impossible_conditions(own, step)
        by_name, given = {each.name: each for each in ranking.decisions}, step.request.given.text
        distances = {decision.name: by_name[decision.name].distance for decision in step.model.decisions}
        ranges = {name: each.range for name, each in by_name.items() if each.range}
        reconciled = {name: d for name in distances if (d := by_name[name].reconciled) is not None}
        values = {name: real(number) for name, number in numbers.items()}
        cells.append(Cell(values, tuple(ranking.best), distances, ranking.incoherence, ranges, reconciled or None))
        trials.append(trial_of(combination[0], ranking))
        contradictions.update(dict.fromkeys(ranking.contradictions))
    return SweepResult(
        given=given or None,
        now={name: real(number) for name, number in request.now.items()},
        axes={name: tuple(map(real, values)) for name, values in request.values.items()},
        cells=tuple(cells),
        changes=changes_along(engine, model, request, trials) if len(request.values) == 1 else None,
        contradictions=tuple(contradictions),
        impossible=impossible,
    )
