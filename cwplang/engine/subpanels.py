"""The incoherence of any part of a panel."""

from collections.abc import Mapping

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Sense
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS


class Subpanels:
    """One warm program for each of the whole panel's groups. A smaller pool only switches bets off and changes the cost."""

    def __init__(self, engine: Engine, beliefs: Beliefs) -> None:
        self._beliefs = beliefs
        self._programs: dict[int, tuple[Cone, Program]] = {}
        for number, group in beliefs.groups.items():
            cone = engine.cone(group)
            self._programs[number] = cone, cone.program([cone.given(ALWAYS)])
        self._rows = {bet.bound: bet.row for cone, _ in self._programs.values() for bet in cone.bets}

    def incoherence(self, experts: Mapping[str, fmpq]) -> fmpq:
        pool, worst = self._beliefs.pooling(experts), ZERO
        for number, group in pool.groups.items():
            cone, program = self._programs[self._beliefs.group_of[number]]
            if cone.bets:
                program.require(slice(cone.bets[0].row, cone.bets[-1].row + 1), Sense.OFF)
                program.require([self._rows[bound] for bound in group.bounds if bound in self._rows], Sense.AT_LEAST)
                worst = max(worst, program.minimum(cone.pooled_loss(pool.shares)).value)
        return worst
