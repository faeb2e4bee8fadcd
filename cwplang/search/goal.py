"""What a search makes as great as it can: the least of some formulas, perhaps over a common divisor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search import points
from cwplang.search.budget import Budget
from cwplang.search.circuit import Circuit
from cwplang.search.region import TRIAL


class Found(NamedTuple):
    value: float
    """Minus infinity where the goal has none."""
    point: Floats
    noise: float = 0.0
    """A value this close to 0 may be a tie."""
    weights: Floats | None = None
    """With several formulas: the blend of them that has a local maximum here too."""


class Outcome(NamedTuple):
    """How a global search ended."""

    best: Found
    ceiling: float
    """No point of the region is higher."""
    is_settled: bool
    """Whether that is no more than the target."""


class Goal(NamedTuple):
    circuit: Circuit
    has_divisor: bool = False
    """If so, it is the last output and never negative, and the others have had `TRIAL` times it taken off."""
    is_linear_in_rows: bool = False
    """Whether each output is linear in any one row when all else is fixed."""
    is_convex_in_rows: bool = False
    """Whether each formula is at least convex in it, as an expectation with the best later choices is."""
    sign: int = 1
    """With -1, the formulas are negated."""
    blend: "Callable[[Floats], Goal | None] | None" = None
    """Compiles a weighted average of the formulas as one, in which what they pull opposite ways cancels."""

    @property
    def formula_count(self) -> int:
        """How many formulas there are."""
        return len(self.circuit.outputs) - self.has_divisor

    @property
    def is_best_at_corners(self) -> bool:
        """Whether each formula, taken alone, is greatest with every row at a corner."""
        return self.is_linear_in_rows or (self.is_convex_in_rows and self.sign > 0)

    @property
    def opposite(self) -> "Goal":
        return self._replace(sign=-self.sign, blend=None)

    def evaluate(self, batch: Floats, budget: Budget) -> tuple[Floats, Floats]:
        """Each formula's value at each point, and the circuit's slots."""
        circuit = self.circuit
        budget.spend(4 * len(circuit.layers) + 10, 4 * circuit.operand_count * batch.shape[1])
        slots = points.evaluate(circuit, batch)
        values = slots[circuit.outputs]
        if self.has_divisor:
            values = np.where(values[-1] > 0, batch[TRIAL] + values[:-1] / values[-1], np.nan)
        return np.where(np.isfinite(values), self.sign * values, -np.inf), slots

    def sensitivities(self, slots: Floats, weights: Floats, budget: Budget) -> Floats:
        """Of a weighted sum of the formulas, to each slot."""
        circuit, weights = self.circuit, self.sign * weights
        budget.spend(10 * len(circuit.layers) + 10, 12 * circuit.operand_count * weights.shape[1])
        if self.has_divisor:
            *above, below = slots[circuit.outputs]
            weights = np.nan_to_num(
                np.vstack([weights, -(weights * above).sum(axis=0) / below]) / below, posinf=0, neginf=0
            )
        return points.sensitivities(circuit, slots, weights)
