"""`value`: the most that it is worth paying to see something before deciding."""

from dataclasses import dataclass

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Value
from cwplang.queries.result import Interval, Result, interval, real
from cwplang.solvers import solver_for


@dataclass(frozen=True, kw_only=True)
class ValueResult(Result):
    query = "value"
    of: tuple[str, ...]
    given: str | None
    at: float | None
    level: float
    least_level: float
    lower: float | None = None
    upper: float | None = None
    gross: Interval | None = None
    """If a later choice can already see it: the price against only the decisions that never do."""
    reached: Interval | None = None
    """If a search ran out of effort: the price at two settings. `lower` and `upper` are then only what is proved."""


def answer(engine: Engine, model: Model, request: Value) -> ValueResult:
    found = solver_for(engine, model).prices(request)
    lower, upper = interval(*found.net) if found.net else (None, None)
    return ValueResult(
        of=request.seen,
        given=request.given.text or None,
        at=None if request.level is None else real(request.level),
        level=real(found.level),
        least_level=real(found.least_level),
        lower=lower,
        upper=upper,
        gross=found.gross and interval(*found.gross),
        reached=found.reached and interval(*found.reached),
        contradictions=found.contradictions,
    )
