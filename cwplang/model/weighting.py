"""Probability weighting: the families of w, and their inverses. Logarithms keep the digits near both 0 and 1."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.model.rational import ONE, from_float

_WIDEST = 650.0
"""Log-odds beyond which a float can't tell a probability from 0 or 1."""


def _softplus(x: float) -> float:
    return max(x, 0) + math.log1p(math.exp(-abs(x)))


def _tversky_kahneman(odds: float, gamma: float) -> float:
    log_p = -_softplus(-odds)
    return (gamma - 1) * log_p - _softplus(-gamma * odds) / gamma


def _prelec(odds: float, gamma: float, delta: float) -> float:
    return -delta * math.exp(min(gamma * math.log(_softplus(-odds)), 600))


def _goldstein_einhorn(odds: float, gamma: float, delta: float) -> float:
    return -_softplus(-math.log(delta) - gamma * odds)


class Family(NamedTuple):
    log_weight: Callable[..., float]
    """ln w, of the log-odds and the parameters."""
    parameters: tuple[str, ...]
    least_gamma: float = 0.0
    """Below this, w does not rise."""


FAMILIES = {
    "tversky_kahneman": Family(_tversky_kahneman, ("γ",), 0.28),
    "prelec": Family(_prelec, ("γ", "δ")),
    "goldstein_einhorn": Family(_goldstein_einhorn, ("γ", "δ")),
}


class Weighting(NamedTuple):
    family: str
    parameters: Sequence[float]

    def weight(self, probability: fmpq) -> fmpq:
        if not 0 < probability < 1:
            return probability
        return from_float(math.exp(self._log_weight(_log(probability) - _log(ONE - probability))))

    def probability(self, weight: fmpq) -> fmpq:
        """The inverse of `weight`."""
        if not 0 < weight < 1:
            return weight
        target, low, high = _log(weight), -_WIDEST, _WIDEST
        for _ in range(70):
            middle = (low + high) / 2
            low, high = (middle, high) if self._log_weight(middle) < target else (low, middle)
        smaller = from_float(math.exp(-_softplus(abs(low))))
        return smaller if low < 0 else ONE - smaller

    def _log_weight(self, odds: float) -> float:
        return FAMILIES[self.family].log_weight(min(max(odds, -_WIDEST), _WIDEST), *self.parameters)


def _log(value: fmpq) -> float:
    if 2 * value > 1:
        return math.log1p(float(value - ONE))
    return math.log(float(value)) if float(value) else -2 * _WIDEST
