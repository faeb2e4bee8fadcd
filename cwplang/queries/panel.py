"""`panel`: who disagrees with whom and about what, and whether leaving anyone out changes the decision."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.engine.verdict import Verdict
from cwplang.lp.cone import Cone
from cwplang.lp.problem import Sense
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS
from cwplang.queries.disputes import Dispute, disputes
from cwplang.queries.rank import best
from cwplang.queries.result import Result, real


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


def panel(engine: Engine, model: Model) -> PanelResult:
    beliefs, names = model.beliefs, list(model.beliefs.experts)
    pools, pairs = _Pools(engine, beliefs), list(combinations_with_replacement(names, 2))
    apart = {}
    for one, other in pairs:
        with engine.control.one_of(len(pairs) + len(names)):
            apart[one, other] = apart[other, one] = pools.incoherence({one: ONE, other: ONE})

    def best_for(experts: Mapping[str, fmpq]) -> tuple[str, ...]:
        return best(engine, model.pooling(experts), Condition()) if model.decisions else ()

    members = []
    for name in names:
        others = {other: weight for other, weight in beliefs.experts.items() if other != name}
        with engine.control.one_of(len(pairs) + len(names)):
            members.append(
                Member(name, real(beliefs.shares[name]), apart[name, name], pools.incoherence(others), best_for(others))
            )
    # A sure loss shows in the incoherences. One under a condition leaves them all 0.
    conditions = {variable for bound in beliefs.bounds for variable in bound.given.variables}
    clashes = (found for group in beliefs.groups_about(conditions) for found in engine.settled(group).contradictions)
    return PanelResult(
        contradictions=tuple(each for each in clashes if each.verdict is Verdict.PARTIAL_LOSS),
        incoherence=pools.incoherence(beliefs.experts),
        best=best_for(beliefs.experts),
        disputes=disputes(engine, beliefs),
        experts=tuple(members),
        disagreement=tuple(tuple(apart[one, other] for other in names) for one in names),
    )


class _Pools:
    """One warm program for each of the whole panel's groups. A smaller pool only switches bets off and changes the cost."""

    def __init__(self, engine: Engine, beliefs: Beliefs) -> None:
        self._beliefs = beliefs
        self._programs: dict[int, tuple[Cone, Program]] = {}
        for number, group in beliefs.groups.items():
            cone = engine.cone(group)
            self._programs[number] = cone, cone.program([cone.given(ALWAYS)])
        self._rows = {bet.bound: bet.row for cone, _ in self._programs.values() for bet in cone.bets}

    def incoherence(self, experts: Mapping[str, fmpq]) -> float:
        pool, worst = self._beliefs.pooling(experts), ZERO
        for number, group in pool.groups.items():
            cone, program = self._programs[self._beliefs.group_of[number]]
            if cone.bets:
                program.require(slice(cone.bets[0].row, cone.bets[-1].row + 1), Sense.OFF)
                program.require([self._rows[bound] for bound in group.bounds if bound in self._rows], Sense.AT_LEAST)
                worst = max(worst, program.minimum(cone.pooled_loss(pool.shares)).value)
        return real(worst)
