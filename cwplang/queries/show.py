"""`show`: the model as it was understood."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from cwplang.engine.groups import Engine
from cwplang.model.bound import Bound, Side, Stakes
from cwplang.model.continuous import Grid
from cwplang.model.model import Model
from cwplang.model.plan import Show
from cwplang.model.table import spread
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits
from cwplang.queries.dependence import Part, parts_of
from cwplang.queries.payoffs import payoff_limits
from cwplang.queries.result import Interval, Ref, Result, interval, real

MOST_PAYOFFS = 1_000_000
"""A larger payoff table is left out, and only each decision's range is given."""


class ShownBound(NamedTuple):
    ref: Ref
    term: str
    side: Side
    number: float
    confidence: float | None
    """None for a fact."""
    before: str | None
    """What was said, if a correction or an update has changed it."""


class ShownContinuous(NamedTuple):
    limits: Interval
    log: bool
    even: bool


class ShownDecision(NamedTuple):
    name: str
    range: Interval
    payoffs: tuple[float, ...] | None


@dataclass(frozen=True, kw_only=True)
class ShowResult(Result):
    query = "show"
    variables: dict[str, tuple[str, ...]]
    network: tuple[Part, ...]
    """Empty without chances or unknowns."""
    unknowns: dict[str, Interval]
    continuous: dict[str, ShownContinuous]
    assumptions: tuple[Ref, ...]
    stakes: Stakes
    experts: dict[str, float]
    bounds: tuple[ShownBound, ...]
    utility: str | None
    """The statement that declares it."""
    utility_bounds: tuple[ShownBound, ...]
    states: tuple[str, ...] | None
    """The possible values of the variables that payoffs depend on."""
    decisions: tuple[ShownDecision, ...]


def answer(_: Engine, model: Model, __: Show) -> ShowResult:
    beliefs = model.beliefs
    grids = dict.fromkeys(each for each in beliefs.variables if isinstance(each, Grid))
    states, payoffs = _payoff_table(model)
    ranges = [payoff_limits(model, decision) for decision in model.decisions]
    return ShowResult(
        variables={each.name: each.values for each in beliefs.variables if each.is_declared and each not in grids},
        continuous={g.name: ShownContinuous(interval(g.of.low, g.of.high), g.of.is_log, bool(g.even)) for g in grids},
        network=tuple(parts_of(model)) if model.has_recipe else (),
        unknowns={each.name: interval(each.low, each.high) for each in beliefs.variables if isinstance(each, Limits)},
        assumptions=tuple(Ref.at(origin, origin.span.text) for _, origin in beliefs.possibility.assumptions),
        stakes=beliefs.stakes,
        experts={name: real(share) for name, share in beliefs.shares.items()},
        bounds=tuple(map(_shown, beliefs.bounds)),
        utility=model.utility.span.text if model.utility else None,
        utility_bounds=tuple(map(_shown, model.utility.beliefs.bounds)) if isinstance(model.utility, Judged) else (),
        states=states,
        decisions=tuple(
            ShownDecision(decision.name, interval(*ends), row)
            for decision, ends, row in zip(model.decisions, ranges, payoffs)
            if ends
        ),
    )


def _shown(bound: Bound) -> ShownBound:
    confidence = None if bound.confidence is None else real(bound.confidence)
    return ShownBound(Ref.to(bound), bound.term.text, bound.side, real(bound.number), confidence, bound.before or None)


def _payoff_table(model: Model) -> tuple[tuple[str, ...] | None, list[tuple[float, ...] | None]]:
    scope = tuple(sorted({variable for decision in model.decisions for variable in decision.payoff.variables}))
    variables = [model.beliefs.variables[variable] for variable in scope]
    shape = tuple(len(variable.values) for variable in variables)
    has_no_table = model.has_parametric_decisions or any(isinstance(each, Grid) for each in variables)
    if not 0 < prod(shape) * len(model.decisions) <= MOST_PAYOFFS or len(scope) > 20 or has_no_table:
        return None, [None] * len(model.decisions)
    allowed = model.beliefs.possibility.within(scope)
    possible = np.broadcast_to(spread(allowed.mask, allowed.scope, scope), shape)
    states = tuple(
        ", ".join(v.describe(at) if v.is_flag or len(scope) > 1 else v.values[at] for v, at in zip(variables, cell))
        or "always"
        for cell in np.argwhere(possible).tolist()
    )
    rows: list[tuple[float, ...] | None] = []
    for table in (decision.payoff.joined() for decision in model.decisions):
        codes = np.broadcast_to(spread(table.codes, table.scope, scope), shape)[possible]
        rows.append(tuple(real(table.values[code]) for code in codes.tolist()))
    return states, rows
