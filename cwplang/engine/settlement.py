"""What becomes of one group of bounds that may contradict each other."""

from functools import cached_property

from cwplang.control import Control
from cwplang.engine import rounding
from cwplang.engine.clash import Clash, find_clash
from cwplang.engine.evenly import EvenRepair
from cwplang.engine.leximin import least_loss_revisions
from cwplang.engine.verdict import Contradiction
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Bound


class LeastLossRepair:
    """Nau's. It has no room to spare, so the least repair is also the reconciled model. See `EvenRepair`."""

    def __init__(self, clash: Clash | None) -> None:
        self.revised = self.reconciled = self.coherent = least_loss_revisions(clash.layer if clash else None)


class Settlement:
    """Each part is worked out when it is first needed."""

    def __init__(self, group: Beliefs, clash: Clash | None, control: Control) -> None:
        """`clash` is the group's worst, or None if it is coherent."""
        self.group, self.clash, self._control = group, clash, control

    @cached_property
    def repair(self) -> EvenRepair | LeastLossRepair:
        if self.clash and self.group.settling is Settling.EVENLY:
            return EvenRepair(self.group, self.clash, self._control)
        return LeastLossRepair(self.clash)

    @property
    def revised(self) -> dict[Bound, Bound]:
        """Each bound that gives, and what the least repair makes of it."""
        return self.repair.revised

    @property
    def to_paste(self) -> dict[Bound, Bound]:
        """The same, with last digits that are sure to be coherent."""
        return self.repair.coherent

    @property
    def eased(self) -> dict[Bound, Bound]:
        """Each bound that gives, and what the reconciled model makes of it."""
        return self.repair.reconciled

    @cached_property
    def reconciled(self) -> tuple[Bound, ...]:
        """All the group's bounds, in the reconciled model."""
        eased = self.repair.reconciled
        return tuple(eased.get(bound, bound) for bound in self.group.bounds) if eased else self.group.bounds

    @cached_property
    def contradictions(self) -> tuple[Contradiction, ...]:
        """The worst, if there is any, as an answer that uses the reconciled model reports it."""
        if not self.clash:
            return ()
        cited = self.clash.cited
        # Most contradictions outlast any rounding of their worst clash, which shows without repairing the group.
        loosened = self.group.as_one_person.holding([*self.group.facts.bounds, *map(rounding.loosened, cited)])
        is_rounding = not find_clash(loosened, self._control) and rounding.is_only_rounding(self.revised)
        return (Contradiction.among(cited, self.clash.verdict, reconciled=True)._replace(rounding=is_rounding),)
