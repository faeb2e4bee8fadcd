"""How low and how high a decision's payoff can be."""

from flint import fmpq

from cwplang.graph.enclosure import enclosure
from cwplang.model.model import Decision, Model
from cwplang.model.nodes import PARAMETRIC, PICKS, held_by
from cwplang.model.rational import from_float

_FARTHEST = 1e200


def payoff_limits(model: Model, decision: Decision) -> tuple[fmpq, fmpq] | None:
    """Over the possible states. With chances or unknowns they are only limits, and may not be reached."""
    if not held_by(decision.formula) & (PARAMETRIC | PICKS):
        return model.beliefs.possibility.extremes(decision.payoff)
    low, high = enclosure(decision.formula)
    return from_float(max(low, -_FARTHEST)), from_float(min(high, _FARTHEST))
