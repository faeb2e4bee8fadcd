"""What queries share: each group's verdict, settlement and pool, worked out once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from cwplang.control import Control
from cwplang.engine.clash import Clash, find_clash
from cwplang.engine.layer import Layer, losing_layer
from cwplang.engine.pooling import Panel, shares_in
from cwplang.engine.settlement import Settlement
from cwplang.engine.verdict import Contradiction, Verdict
from cwplang.lp.cone import Cone
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Bound, Term
from cwplang.model.pool import Pool

Kept = TypeVar("Kept")

_CONES_KEPT = 6
_GROUPS_KEPT = 4096


class Grounds(NamedTuple):
    """The bounds that one answer rests on."""

    beliefs: Beliefs
    contradictions: tuple[Contradiction, ...]
    has_sure_loss: bool
    """Whether some group is as stated although it has one."""

    @property
    def compromised(self) -> list[Bound]:
        """The bounds revised by least loss, which squeezes ranges where settling evenly would widen them."""
        is_squeezing = self.contradictions and self.beliefs.settling is Settling.LEAST_LOSS
        return [bound for bound in self.beliefs.bounds if bound.revised_from] if is_squeezing else []


class Engine:
    def __init__(self, control: Control) -> None:
        self.control = control
        self._cones: list[tuple[Hashable, Cone]] = []
        self._losing_layers: dict[Hashable, Layer | None] = {}
        self._settlements: dict[Hashable, Settlement] = {}
        self._panels: dict[Hashable, Panel] = {}

    def independent_of_bounds(self, work_out: Callable[[], Kept]) -> Kept:
        """Work on a model that its bounds play no part in. See `EngineForVariants`."""
        return work_out()

    def cone(self, beliefs: Beliefs, terms: Sequence[Term] = ()) -> Cone:
        key = _key(beliefs)
        for other, cone in self._cones:
            if other == key and cone.suits(terms) and cone.has_grids_of(beliefs):
                return cone
        cone = Cone(beliefs, terms, self.control)
        settlement = self._settlements.get((key, beliefs.settling))
        cone.is_coherent = bool(settlement and not settlement.clash)
        self._cones = [(key, cone), *self._cones[: _CONES_KEPT - 1]]
        return cone

    def losing_layer(self, group: Beliefs) -> Layer | None:
        """The first layer with a loss of a group as stated, with the experts' losses pooled. None if it is coherent."""

        def examine() -> Layer | None:
            cone = self.cone(group)
            layer = losing_layer(cone)
            cone.is_coherent = not layer
            return layer

        return _kept(self._losing_layers, _key(group), examine)

    def sure_losses(self, beliefs: Beliefs) -> list[Layer]:
        """The first layer of each group that has a sure loss, the worst first."""
        layers = (layer for layer in map(self.losing_layer, beliefs.groups.values()) if layer and layer.is_first)
        return sorted(layers, key=lambda layer: -layer.least.value)

    def settled(self, group: Beliefs) -> Settlement | Panel:
        """A group in the way that its beliefs say to settle it."""
        if group.settling is Settling.EVENLY:
            if len(shares_in(group)) > 1:
                return _kept(self._panels, _key(group), lambda: Panel(group, self._settlement, self.control))
            group = group.as_one_person
        return self._settlement(group)

    def is_only_rounding(self, group: Beliefs) -> bool:
        """Whether a group has contradictions, and all are no more than rounding."""
        found = self.settled(group).contradictions
        return bool(found) and all(each.rounding for each in found)

    def at(self, level: object, beliefs: Beliefs, variables: Iterable[int]) -> Grounds:
        """What a query that takes `at` rests on: the reconciled model if the level is None, and otherwise as stated."""
        return (self.reconciled if level is None else self.stated)(beliefs, variables)

    def reconciled(self, beliefs: Beliefs, variables: Iterable[int]) -> Grounds:
        """The groups about these variables, each reconciled or pooled."""
        return self._grounds(beliefs, variables, keep_sure_loss=False)

    def stated(self, beliefs: Beliefs, variables: Iterable[int]) -> Grounds:
        """The same for Nau's measures, which take a group with a sure loss as stated. No level would expose a partial one."""
        return self._grounds(beliefs, variables, keep_sure_loss=True)

    def ranked(self, beliefs: Beliefs, variables: Iterable[int]) -> Grounds:
        """What decides the order of the decisions."""
        return self._grounds(beliefs, variables, keep_sure_loss=beliefs.settling is Settling.LEAST_LOSS)

    def tie_breaking(self, beliefs: Beliefs, variables: Iterable[int]) -> Grounds:
        """What orders the decisions that `ranked` leaves tied under sure loss."""
        return self._grounds(beliefs, variables, keep_sure_loss=beliefs.settling is Settling.EVENLY)

    def _settlement(self, group: Beliefs) -> Settlement:
        def settle() -> Settlement:
            if group.settling is Settling.EVENLY and (group.intervals or group.cumulative):
                return Settlement(group, find_clash(group, self.control), self.control)
            layer = self.losing_layer(group)
            return Settlement(group, Clash.at(layer) if layer else None, self.control)

        return _kept(self._settlements, (_key(group), group.settling), settle)

    def _grounds(self, beliefs: Beliefs, variables: Iterable[int], *, keep_sure_loss: bool) -> Grounds:
        bounds: list[Bound] = []
        pools: list[Pool] = []
        contradictions: list[Contradiction] = []
        has_sure_loss = False
        for group in beliefs.groups_about(variables):
            settled = self.settled(group)
            found = settled.contradictions
            if isinstance(settled, Panel):
                bounds += group.facts.bounds
                pools.append(settled.pool)
            elif keep_sure_loss and found and found[0].verdict is Verdict.SURE_LOSS:
                bounds += group.bounds
                found, has_sure_loss = (found[0]._replace(reconciled=False),), True
            else:
                bounds += settled.reconciled
            contradictions += found
        used = replace(beliefs, bounds=tuple(bounds), pools=tuple(pools))
        used = used.as_one_person if beliefs.settling is Settling.EVENLY else used
        return Grounds(used, tuple(contradictions), has_sure_loss)


class EngineForVariants(Engine):
    """For asking one question of many models that differ only in their bounds, so that a recipe is compiled once."""

    def __init__(self, control: Control) -> None:
        super().__init__(control)
        self._shared: dict[Hashable, Any] = {}

    def independent_of_bounds(self, work_out: Callable[[], Kept]) -> Kept:
        """It is done once for each place in the code that asks."""
        found: Kept = _kept(self._shared, work_out.__code__, work_out)
        return found


def _key(beliefs: Beliefs) -> Hashable:
    return beliefs.bounds, beliefs.pools, beliefs.possibility, beliefs.stakes, tuple(map(str, beliefs.experts.items()))


def _kept(cache: dict[Hashable, Kept], key: Hashable, work_out: Callable[[], Kept]) -> Kept:
    if key not in cache:
        if len(cache) >= _GROUPS_KEPT:
            cache.clear()
        cache[key] = work_out()
    return cache[key]
