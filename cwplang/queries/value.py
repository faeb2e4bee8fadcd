"""`value`: the most that it is worth paying to see something before deciding."""

from dataclasses import dataclass

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Value
from cwplang.queries.result import Interval, Result, interval, real
from cwplang.search.budget import Budget
from cwplang.solvers import solver_for

_SHARE_OF_NET = 0.6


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
    gross_reached: Interval | None = None
    """The same for `gross`."""


def answer(engine: Engine, model: Model, request: Value) -> ValueResult:
    everyone, budget = range(len(model.decisions)), Budget(engine.control)
    blind = [at for at in everyone if model.decisions[at].seen.isdisjoint(request.variables)]
    is_on_offer = 0 < len(blind) < len(everyone)
    found = solver_for(engine, model, budget=budget.part(_SHARE_OF_NET if is_on_offer else 1)).prices(request, everyone)
    gross = solver_for(engine, model, budget=budget).prices(request, blind) if is_on_offer and found.ends else None
    lower, upper = interval(*found.ends) if found.ends else (None, None)
    return ValueResult(
        of=request.seen,
        given=request.given.text or None,
        at=None if request.level is None else real(request.level),
        level=real(found.level),
        least_level=real(found.least_level),
        lower=lower,
        upper=upper,
        gross=interval(*gross.ends) if gross and gross.ends else None,
        gross_reached=interval(*gross.reached) if gross and gross.reached else None,
        reached=found.reached and interval(*found.reached),
        contradictions=found.contradictions,
    )
