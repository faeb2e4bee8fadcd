"""Sharing many solves out among warm programs. The threads play no part, so the last digits don't depend on them."""

from collections.abc import Sequence

import numpy as np

from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import spelled_out

_FEWEST_SHARED = 24
_LONGEST_TOUR = 1024
_MOST_CELLS = 1_000_000


def batches(chosen: Sequence[int], forms: Sequence[LinearForm], width: int) -> list[Sequence[int]]:
    """Runs of the chosen forms' positions. Like forms follow one another, since their optima are fewer pivots apart."""
    if len(chosen) < _FEWEST_SHARED:
        return [chosen]
    if min(len(chosen), _LONGEST_TOUR) * width <= _MOST_CELLS:
        parts = [chosen[first : first + _LONGEST_TOUR] for first in range(0, len(chosen), _LONGEST_TOUR)]
        chosen = [part[at] for part in parts for at in _tour([forms[each] for each in part], width)]
    count = 2 if len(chosen) < 400 else 8
    return [chosen[len(chosen) * at // count : len(chosen) * (at + 1) // count] for at in range(count)]


def _tour(forms: Sequence[LinearForm], width: int) -> list[int]:
    """From the first form, always to the one left whose coefficients correlate best with its own."""
    values = np.nan_to_num([spelled_out(form, width).value for form in forms])
    values = values[:, values.any(axis=0)]
    values -= values.sum(axis=0) / len(forms)
    values -= values.sum(axis=1, keepdims=True) / max(values.shape[1], 1)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), np.finfo(float).tiny)
    likeness, order = values @ values.T, [0]
    while len(order) < len(forms):
        likeness[:, order[-1]] = -np.inf
        order.append(int(likeness[order[-1]].argmax()))
    return order
