"""Where something stops being possible, as one number goes from its easy end to its hard end.

Local search finds the place. One proof, just beyond it, then does for all that is harder.
"""

from typing import NamedTuple, Protocol

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.budget import Budget

_DIGITS = 1e-8
_MOST_STEPS = 60
_MOST_ROUNDS = 20
_RETREATS = 0.001, 0.5, 0.8, 0.95, 0.99
"""If the proof runs out of budget: the shares of the way from the hard end at which easier ones are tried."""


class Attempt(NamedTuple):
    is_met: bool
    margin: float
    """By how much, or below 0 by how much it fails. It only guides the search."""
    point: Floats
    is_impossible: bool = False
    """Whether it was proved that no point meets it."""


class Demand(Protocol):
    """Something that a point may meet. If it can be met at some number, it can at any easier one."""

    def attempt(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        """By local search."""

    def decide(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        """By global search."""


class Threshold(NamedTuple):
    proved: float | None
    """It can't be met at any harder number. None if it can't at any."""
    reached: float | None = None
    """The hardest at which it was met."""
    point: Floats | None = None
    is_settled: bool = True


def threshold(demand: Demand, hard: float, easy: float, precision: float, budget: Budget) -> Threshold:
    """When it is settled, what was proved is within `precision` of what was reached."""
    missed = demand.attempt(hard, None, budget)
    if missed.is_met:
        return Threshold(hard, hard, missed.point)
    met = demand.attempt(easy, missed.point, budget)
    if not met.is_met and not (met := demand.decide(easy, met.point, budget.part(0.7))).is_met:
        return (
            Threshold(None) if met.is_impossible else Threshold(_retreat(demand, hard, easy, budget), is_settled=False)
        )
    reached = easy
    for _ in range(_MOST_ROUNDS):
        if reached == hard or (again := demand.attempt(hard, met.point, budget)).is_met:
            return Threshold(hard, hard, met.point if reached == hard else again.point)
        reached, met = _crossing(demand, hard, max(missed.margin, again.margin), reached, met, budget)
        gap = abs(reached - hard)
        beyond = hard if gap <= precision / 1000 else reached + np.sign(hard - easy) * min(0.9 * precision, gap / 10)
        found = demand.decide(beyond, met.point, budget.part(0.85))
        if found.is_impossible:
            return Threshold(beyond, reached, met.point)
        if not found.is_met:
            break
        reached, met = beyond, found
    return Threshold(_retreat(demand, hard, reached, budget), reached, met.point, is_settled=False)


def _crossing(
    demand: Demand, hard: float, margin: float, easy: float, met: Attempt, budget: Budget
) -> tuple[float, Attempt]:
    """The hardest number at which local search meets it, by false position with bisection as a safeguard."""
    origin, least_step = hard, 1e-14 * abs(easy - hard)
    below, above, was_met, widths = margin, met.margin, None, [np.inf] * 3
    for _ in range(_MOST_STEPS):
        width, step = abs(easy - hard), max(_DIGITS * abs(easy - origin), least_step)
        if width <= 2 * step:
            break
        share = below / (below - above) if -np.inf < below < above and width < widths[-3] / 2 else 0.5
        at = hard + (easy - hard) * float(np.clip(share, step / width, 1 - step / width))
        widths.append(width)
        found = demand.attempt(at, met.point, budget)
        # An end that has stood still twice has its margin scaled down, or the other would creep up on the crossing.
        if found.is_met:
            below *= _damping(found.margin, above) if was_met else 1
            easy, met, above = at, found, found.margin
        else:
            above *= _damping(found.margin, below) if was_met is False else 1
            hard, below = at, found.margin
        was_met = found.is_met
    return easy, met


def _damping(margin: float, before: float) -> float:
    """Anderson and Björck's factor, from two margins on the same side."""
    return 1 - margin / before if before and 0 <= margin / before < 1 else 0.5


def _retreat(demand: Demand, hard: float, easy: float, budget: Budget) -> float:
    proved = hard
    for share in _RETREATS:
        if not demand.decide(at := hard + share * (easy - hard), None, budget.part(0.6)).is_impossible:
            break
        proved = at
    return proved
