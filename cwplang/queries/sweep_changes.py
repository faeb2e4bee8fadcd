"""Where the best decisions change between the values that a `sweep` of one number tries."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Allowance
from cwplang.diagnostics import Problem
from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Rank, Sweep
from cwplang.queries import rank
from cwplang.queries.changes import Line, Trial
from cwplang.queries.result import Interval, interval, real
from cwplang.solvers.interface import Unverified

_TRIALS, _TRIALS_PER_CELL = 200, 10
_SHARE_OF_SEARCH = 1 / 4
"""Of a query's budget for a search over settings: what one trial has."""


class Change(NamedTuple):
    at: float | None
    """None if it could not be narrowed to four digits, as when the model needs a whole number."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    between: Interval
    """The values that it lies between. Both are `at`, if that was found."""


def trial_of(value: fmpq, ranking: rank.RankResult) -> Trial:
    """It has no best if a decision whose search did not end could be as close as the closest."""
    scores = {each.name: -inf if each.standing is None else -each.standing for each in ranking.decisions}
    undecided = (each.range.lower for each in ranking.decisions if each.range and each.rank is None)
    is_proved = min(undecided, default=inf) > -max(scores.values(), default=-inf)
    return Trial(value, tuple(ranking.best) if is_proved else (), scores)


def changes_along(engine: Engine, model: Model, request: Sweep, cells: Sequence[Trial]) -> tuple[Change, ...]:
    """Only neighbouring cells that differ are looked between."""
    (name,), declared = request.values, {each.name for each in model.decisions}
    left = (_TRIALS + _TRIALS_PER_CELL * len(cells)) * engine.control.effort

    def attempt(value: fmpq) -> Trial | None:
        nonlocal left
        if (left := left - 1) < 0 or not request.again:
            return None
        try:
            step = request.again({name: value})
            assert isinstance(step.request, Rank)
            own = Engine(Allowance(engine.control, inf, _SHARE_OF_SEARCH))
            # A decision that is named after the number would be another at every value.
            if len(step.model.decisions) == len(declared) and {each.name for each in step.model.decisions} != declared:
                return Trial(value, ())
            return trial_of(value, rank.answer(own, step.model, step.request, in_full=False))
        except (Problem, Unverified):
            return Trial(value, ())

    values = [cell.at for cell in cells]
    if min(values) == max(values):
        return ()
    stretches = [each for each in Line(min(values), max(values)).stretches(cells, attempt) if each.best]
    return tuple(
        Change(real(old.end) if old.end == new.start else None, old.best, new.best, interval(old.end, new.start))
        for old, new in pairwise(stretches)
        if old.best != new.best
    )
