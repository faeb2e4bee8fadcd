"""The λ and prior whose Carnap rule comes closest, by least squares, to an expert's answers.

For a given λ the answers are linear in the prior, which leaves a search along one line.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cwplang.model.plan import Reply
from cwplang.model.rational import Floats

_GRID = np.linspace(-21, 21, 337)
"""Values of ln λ. Beyond them a rule can't be told from λ = 0, or from one that never learns."""
_GOLDEN = (5**0.5 - 1) / 2
_UNSEEN = 1e-7


class Fit(NamedTuple):
    strength: float | None
    never_learns: bool
    prior: list[float | None]
    residual: float


def fit(replies: Sequence[Reply], size: int) -> Fit:
    values = np.array([reply.value for reply in replies])
    said = np.array([float(reply.probability) for reply in replies])
    total = np.array([len(reply.cases) for reply in replies], float)
    own = np.array([reply.cases.count(reply.value) for reply in replies], float)

    def at(log_strength: float) -> tuple[Floats, Floats]:
        strength = np.exp(log_strength)
        slope, base = strength / (strength + total), own / (strength + total)
        prior = _best_prior(
            *(np.bincount(values, each, size).astype(float) for each in (slope**2, slope * (said - base)))
        )
        return prior, slope * prior[values] + base - said

    def error(log_strength: float) -> float:
        return float(np.square(at(log_strength)[1]).sum())

    errors = np.array([error(each) for each in _GRID])
    # Of fits that are equally good, the most moderate: it shows best what the answers leave open.
    good = (errors <= errors.min() * (1 + 1e-12) + 1e-28).nonzero()[0]
    nearest = int(good[np.abs(_GRID[good]).argmin()])
    low, high = _GRID[max(nearest - 1, 0)], _GRID[min(nearest + 1, len(_GRID) - 1)]
    for _ in range(90):
        left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        low, high = (low, right) if error(left) <= error(right) else (left, high)
    (prior, misses), strength = at(low), float(np.exp(low))

    # A parameter is determined if no change of the parameters that leaves the answers alone can move it.
    slopes = np.zeros((len(replies) + 1, size + 1))
    slopes[np.arange(len(replies)), values] = strength / (strength + total)
    slopes[:-1, size] = (total * prior[values] - own) * strength / (strength + total) ** 2
    slopes[-1, :size] = 1
    _, sizes, directions = np.linalg.svd(np.linalg.qr(slopes, mode="r"))
    is_open = np.abs(directions[np.count_nonzero(sizes > _UNSEEN) :]).max(axis=0, initial=0) > 1e-6
    is_zero, never_learns = low < _GRID[1], low > _GRID[-2]
    return Fit(
        0.0 if is_zero else None if is_open[size] or never_learns else strength,
        bool(never_learns),
        [None if unknown else float(each) for each, unknown in zip(prior, is_open)],
        float(np.abs(misses).max()),
    )


def _best_prior(weights: Floats, pulls: Floats) -> Floats:
    """Minimises `Σ weight p² - 2 pull p` over distributions. Values that nobody asked about share what is left."""
    asked = weights > 0
    prior = np.zeros(len(weights))
    prior[asked] = np.maximum(pulls[asked] / weights[asked], 0)
    if not asked.all() and prior.sum() <= 1:
        prior[~asked] = (1 - prior.sum()) / np.count_nonzero(~asked)
        return prior
    while True:
        shift = ((pulls[asked] / weights[asked]).sum() - 1) / (1 / weights[asked]).sum()
        prior[:] = 0
        prior[asked] = (pulls[asked] - shift) / weights[asked]
        if (prior >= 0).all():
            return prior
        asked &= prior > 0
