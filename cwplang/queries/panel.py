"""`panel`: who disagrees with whom and about what, and whether leaving anyone out changes the decision."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.engine.subpanels import Subpanels
from cwplang.engine.verdict import Verdict
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.plan import Panel
from cwplang.model.rational import ONE
from cwplang.queries.disputes import Dispute, disputes
from cwplang.queries.result import Result, real
from cwplang.solvers import solver_for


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

    @property
    def quarrels(self) -> list[tuple[float, str, str]]:
        """The pairs who lose more together than each does alone, with their incoherence, the worst first."""
        pairs = combinations(enumerate(self.experts), 2)
        gaps = ((self.disagreement[i][j], one, other) for (i, one), (j, other) in pairs)
        found = [(gap, a.name, b.name) for gap, a, b in gaps if 2 * gap > (a.incoherence + b.incoherence) * (1 + 1e-6)]
        return sorted(found, key=lambda each: -each[0])


def answer(engine: Engine, model: Model, _: Panel) -> PanelResult:
    beliefs, names = model.beliefs, list(model.beliefs.experts)
    pools, pairs = Subpanels(engine, beliefs), list(combinations_with_replacement(names, 2))
    apart = {}
    for one, other in pairs:
        with engine.control.one_of(len(pairs) + len(names)):
            apart[one, other] = apart[other, one] = real(pools.incoherence({one: ONE, other: ONE}))

    def best_for(experts: Mapping[str, fmpq]) -> tuple[str, ...]:
        leaders = solver_for(engine, model.pooling(experts)).leaders(Condition()) if model.decisions else ()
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
    )
    failing = [] if result.quarrels else list(filter(engine.losing_layer, beliefs.groups.values()))
    return replace(result, rounding=bool(failing) and all(map(engine.is_only_rounding, failing)))
