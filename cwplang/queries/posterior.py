"""`posterior`: what each `carnap` block believes before and after its cases."""

from dataclasses import dataclass
from typing import NamedTuple

from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.model.model import Model, Update
from cwplang.model.plan import Posterior
from cwplang.model.rational import ZERO
from cwplang.model.variable import Row
from cwplang.queries.reconcile import marginal
from cwplang.queries.result import Interval, Result, real


class ValueUpdate(NamedTuple):
    name: str
    count: float  # type: ignore[assignment]
    prior: Interval
    posterior: Interval


class BlockUpdate(NamedTuple):
    variable: str
    given: str | None
    expert: str | None
    line: int
    lambda_: float
    count: float  # type: ignore[assignment]
    skipped: float
    values: tuple[ValueUpdate, ...]


@dataclass(frozen=True, kw_only=True)
class PosteriorResult(Result):
    query = "posterior"
    updates: tuple[BlockUpdate, ...]


def answer(engine: Engine, model: Model, _: Posterior) -> PosteriorResult:
    views = [engine.reconciled(update.prior, [update.variable.id]) for update in model.updates]
    return PosteriorResult(
        updates=tuple(_block(engine, update) for update in model.updates),
        contradictions=tuple(each for view in views for each in view.contradictions),
    )


def _block(engine: Engine, update: Update) -> BlockUpdate:
    before, after = (
        marginal(engine, CredalSets(engine), beliefs, update.variable, update.given.event)
        for beliefs in (update.prior, update.posterior)
    )
    counts = zip(update.variable.values, update.counts)
    row = update.variable if isinstance(update.variable, Row) else None
    return BlockUpdate(
        variable=(row.of if row else update.variable).name,
        given=(row.condition if row else update.given.text) or None,
        expert=update.expert,
        line=update.origin.span.line,
        lambda_=real(update.strength),
        count=real(sum(update.counts, ZERO)),
        skipped=real(update.skipped),
        values=tuple(ValueUpdate(name, real(count), before[name], after[name]) for name, count in counts),
    )
