"""Smooth formulas in one continuous variable: where they cross 0, where they turn, and which points describe them.

The search is in floats. It only places points: the tables over them are worked out exactly, as any others are.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.graph import build
from cwplang.graph.floats import in_floats
from cwplang.model import real
from cwplang.model.nodes import Amount, Apply, Node, Numeric, Sum, bottom_up
from cwplang.model.rational import ZERO, Floats, read_decimal

_ZOOM = np.linspace(0, 1, 33)
_TOWARD_AN_END = 0.5 ** np.arange(6, 46)
_NOISE = 1e-13
"""A share of a float that rounding may account for."""
_NEARLY_STRAIGHT = 0.03
"""How far a curve may lie from its chord, as a share of its rise, between the points that a search starts from."""
_DEEPEST_OUTLINE = 8


class Root(NamedTuple):
    value: fmpq
    is_exact: bool


class Smooth(NamedTuple):
    """A formula with no corner and no event in it, between two values of its variable."""

    formula: Numeric
    low: fmpq
    high: fmpq

    @property
    def is_curved(self) -> bool:
        return isinstance(self.formula, Node) and any(isinstance(each, Apply) for each in bottom_up(self.formula))

    def at(self, values: Floats) -> Floats:
        """NaN where it is undefined."""
        return in_floats(build.as_node(self.formula), values)

    def roots(self) -> list[Root]:
        """Where it changes sign, strictly between its ends."""
        found = self._crossings(self._samples(self.landmarks())) if self.is_curved else self._root_of_line()
        return [root for root in found if self.low < root.value < self.high]

    def landmarks(self) -> list[Root]:
        """Where it, or any part of it, turns or crosses 0. Between these it has no surprises that sampling would miss."""
        found: list[Root] = []
        for node in bottom_up(self.formula) if isinstance(self.formula, Node) else ():
            part = self._replace(formula=node)  # type: ignore[arg-type]
            if part.is_curved:
                found += part._turns(part._samples(found))
                found += part._crossings(part._samples(found))
            else:
                found += part._root_of_line()
            found = [root for root in dict.fromkeys(found) if self.low < root.value < self.high]
        return found

    def _root_of_line(self) -> list[Root]:
        if not isinstance(line := self.formula, Sum):
            return [Root(ZERO, True)] if isinstance(line, Amount) else []
        if not any(line.coefficients):
            return []
        root = -line.constant / line.coefficients[0]
        return [Root(root, True) if isinstance(root, fmpq) else _short(real.as_float(root), _NOISE)]

    def _samples(self, landmarks: Sequence[Root]) -> Floats:
        """Evenly spaced values, and more and more of them toward each end and each landmark."""
        ends = np.unique([float(each) for each in (self.low, self.high, *(root.value for root in landmarks))])
        shares = np.concatenate([_ZOOM, _TOWARD_AN_END, 1 - _TOWARD_AN_END])
        spread = [low + (high - low) * shares for low, high in pairwise(ends)]
        spread += [np.geomspace(low, high, len(_ZOOM)) for low, high in pairwise(ends) if low > 0]
        return np.unique(np.clip(np.concatenate([ends, *spread]), ends[0], ends[-1]))

    def _crossings(self, samples: Floats) -> list[Root]:
        found = []
        for low, high in _sign_changes(samples, self.at(samples)):
            while high - low > _NOISE / 100 * abs(high):
                closer = low + (high - low) * _ZOOM
                if (narrower := next(_sign_changes(closer, self.at(closer)), (low, high))) == (low, high):
                    break
                low, high = narrower
            found.append(Root(ZERO, False) if low <= 0 <= high else _short((low + high) / 2, _NOISE))
        return found

    def _turns(self, samples: Floats) -> list[Root]:
        heights = self.at(samples)
        with np.errstate(all="ignore"):
            rises = np.where(np.abs(np.diff(heights)) > _NOISE * np.abs(heights[1:]), np.diff(heights), 0)
        found = []
        for before, after in _sign_changes(np.arange(len(rises), dtype=float), rises):
            low, high, sign = samples[int(before)], samples[int(after) + 1], np.sign(rises[int(before)])
            for _ in range(8):
                closer = low + (high - low) * _ZOOM
                top = int(np.nan_to_num(sign * self.at(closer), nan=-np.inf).argmax())
                low, high = closer[max(top - 1, 0)], closer[min(top + 1, len(closer) - 1)]
            found.append(Root(ZERO, False) if low <= 0 <= high else _short((low + high) / 2, _NOISE**0.6))
        return found


def outline(curves: Sequence[Smooth], low: fmpq, high: fmpq, depth: int = 0) -> list[fmpq]:
    """Values strictly between two ends, at least one, between which each curve is nearly straight."""
    is_wide = low > 0 and high > 4 * low
    middle = _short(float(low) ** 0.5 * float(high) ** 0.5, 0.01).value if is_wide else (low + high) / 2
    values, share = np.array([float(low), float(middle), float(high)]), float((middle - low) / (high - low))
    with np.errstate(all="ignore"):
        first, between, last = np.array([curve.at(values) for curve in curves]).T
        sag = np.abs(first + share * (last - first) - between) - _NOISE * np.abs(between)
        is_bent = (sag > _NEARLY_STRAIGHT * np.abs(last - first)).any()
    if not is_bent or depth == _DEEPEST_OUTLINE:
        return [] if depth else [middle]
    return [*outline(curves, low, middle, depth + 1), middle, *outline(curves, middle, high, depth + 1)]


def _sign_changes(values: Floats, heights: Floats) -> Iterator[tuple[float, float]]:
    """Each two values whose heights have opposite signs, with only zeros and undefined heights between them."""
    signed = np.flatnonzero((heights > 0) | (heights < 0))
    for at in np.flatnonzero(np.diff(np.sign(heights[signed]))).tolist():
        yield float(values[signed[at]]), float(values[signed[at + 1]])


def _short(value: float, error: float) -> Root:
    """The shortest decimal within a share of a value."""
    spellings = (f"{value:.{digits}e}" for digits in range(17))
    return Root(read_decimal(next(each for each in spellings if abs(float(each) - value) <= error * abs(value))), False)
