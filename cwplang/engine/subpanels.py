"""The incoherence of any part of a panel."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from flint import fmpq

from cwplang.engine.crossed_quantiles import CrossedQuantiles
from cwplang.engine.groups import Engine
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Sense
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS


class Subpanels:
    def __init__(self, engine: Engine, beliefs: Beliefs) -> None:
        self._shares = beliefs.shares
        self._groups = [_Group(engine, layer.cone.beliefs, layer.least.value) for layer in engine.sure_losses(beliefs)]
        """The worst first. Where the whole panel has no sure loss, no part of it has."""
        of_quantiles = [(each.beliefs, found) for each in self._groups if (found := each.beliefs.cumulative)]
        self._quantiles = CrossedQuantiles(of_quantiles, list(beliefs.experts))

    def incoherence(self, experts: Mapping[str, fmpq]) -> fmpq:
        """With only some experts, at the weights that they have in the panel."""
        share, worst = sum(map(self._shares.__getitem__, experts), ZERO), ZERO
        for group in self._groups:
            # At the whole panel's optimum they lose no more than the panel does, over their share of it.
            if not share or group.whole > worst * share:
                worst = max(worst, group.incoherence(experts))
        return worst

    def disagreement(self, one: str, other: str) -> fmpq:
        """The incoherence of two at equal weights, or of one alone."""
        solved = (each.incoherence({one: ONE, other: ONE}) for each in self._groups if not each.beliefs.cumulative)
        return max(self._quantiles.incoherence(one, other), max(solved, default=ZERO))


class _Group:
    """One warm program for one of the whole panel's groups. A smaller pool only switches bets off and changes the cost."""

    def __init__(self, engine: Engine, beliefs: Beliefs, whole: fmpq) -> None:
        self._engine, self.beliefs, self.whole = engine, beliefs, whole
        self._stated: dict[str | None, list[Bound]] = {}
        for bound in beliefs.bounds:
            self._stated.setdefault(bound.expert, []).append(bound)

    @cached_property
    def _solver(self) -> tuple[Cone, Program, dict[Bound, int]]:
        cone = self._engine.cone(self.beliefs)
        return cone, cone.program([cone.given(ALWAYS)]), {bet.bound: bet.row for bet in cone.bets}

    def incoherence(self, experts: Mapping[str, fmpq]) -> fmpq:
        cone, program, rows = self._solver
        bounds = (bound for expert in (None, *experts) for bound in self._stated.get(expert, ()))
        pool, worst = replace(self.beliefs, bounds=tuple(bounds), experts=experts), ZERO
        for part in pool.groups.values():
            program.require(slice(cone.bets[0].row, cone.bets[-1].row + 1), Sense.OFF)
            program.require([rows[bound] for bound in part.bounds if bound in rows], Sense.AT_LEAST)
            worst = max(worst, program.minimum(cone.pooled_loss(pool.shares)).value)
        return worst
