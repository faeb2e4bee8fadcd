"""`panel`: who disagrees with whom and about what, and whether leaving anyone out changes the decision."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from cwplang.engine import pooling
from cwplang.engine.groups import Engine
from cwplang.engine.subpanels import Subpanels
from cwplang.engine.verdict import Verdict
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.plan import Panel
from cwplang.queries.disputes import Dispute, disputes
from cwplang.queries.result import Result, real
from cwplang.solvers import solver_for

_MOST_POOLED = 80_000
"""Bounds, in all the pools that are built."""


class Member(NamedTuple):
    name: str
    weight: float
    incoherence: float
    without: float
    best_without: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class PanelResult(Result):
    query = "panel"
    incoherence: float
    best: tuple[str, ...]
    experts: tuple[Member, ...]
    disagreement: tuple[tuple[float, ...], ...]
    disputes: tuple[Dispute, ...]
    rounding: bool
    """Whether no two experts disagree, and all that contradicts is rounding."""
    too_large_to_rank: bool
    """Whether `best` and each `best_without` are left empty, since building the pool once for each expert would take minutes."""

    @property
    def quarrels(self) -> list[tuple[float, str, str]]:
        """The pairs who lose more together than each does alone, with their incoherence, the worst first."""
        pairs = combinations(enumerate(self.experts), 2)
        gaps = ((self.disagreement[i][j], one, other) for (i, one), (j, other) in pairs)
        found = [(gap, a.name, b.name) for gap, a, b in gaps if 2 * gap > (a.incoherence + b.incoherence) * (1 + 1e-6)]
        return sorted(found, key=lambda each: -each[0])


def _size_of_pools(engine: Engine, model: Model) -> int:
    """Of those that bear on the decisions, as a number of bounds."""
    groups = model.beliefs.groups_about(model.compared(Condition())) if model.decisions else ()
    return sum(found.size for found in map(engine.settled, groups) if isinstance(found, pooling.Panel))


def answer(engine: Engine, model: Model, _: Panel) -> PanelResult:
    beliefs, names = model.beliefs, list(model.beliefs.experts)
    pools, pairs = Subpanels(engine, beliefs), list(combinations_with_replacement(names, 2))
    is_too_large, apart = _size_of_pools(engine, model) * len(names) > _MOST_POOLED * max(engine.control.effort, 1), {}
    for one, other in pairs:
        with engine.control.one_of(len(pairs) + len(names)):
            apart[one, other] = apart[other, one] = real(pools.disagreement(one, other))

    def best_for(experts: Mapping[str, fmpq]) -> tuple[str, ...]:
        is_asked = model.decisions and not is_too_large
        leaders = solver_for(engine, model.pooling(experts)).leaders(Condition()) if is_asked else ()
        return tuple(model.decisions[at].name for at in leaders)

    members = []
    for name in names:
        others = {other: weight for other, weight in beliefs.experts.items() if other != name}
        with engine.control.one_of(len(pairs) + len(names)):
            members.append(
                Member(
                    name,
                    real(beliefs.shares[name]),
                    apart[name, name],
                    real(pools.incoherence(others)),
                    best_for(others),
                )
            )
    # A sure loss shows in the incoherences. One under a condition leaves them all 0.
    conditions = {variable for bound in beliefs.bounds for variable in bound.given.variables}
    clashes = (found for group in beliefs.groups_about(conditions) for found in engine.settled(group).contradictions)
    result = PanelResult(
        contradictions=tuple(each for each in clashes if each.verdict is Verdict.PARTIAL_LOSS),
        incoherence=real(pools.incoherence(beliefs.experts)),
        best=best_for(beliefs.experts),
        disputes=disputes(engine, beliefs),
        experts=tuple(members),
        disagreement=tuple(tuple(apart[one, other] for other in names) for one in names),
        rounding=False,
        too_large_to_rank=is_too_large,
    )
    failing = [] if result.quarrels else list(filter(engine.losing_layer, beliefs.groups.values()))
    return replace(result, rounding=bool(failing) and all(map(engine.is_only_rounding, failing)))
