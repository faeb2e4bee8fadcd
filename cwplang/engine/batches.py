"""Sharing many solves out among warm programs. The threads play no part, so the last digits don't depend on them."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import spelled_out

MOST_UNSAMPLED = 50_000_000
"""Up to so many decisions times entries of their program, the work is too little to be worth estimating."""
_FEWEST_SHARED = 24
_LONGEST_TOUR = 1024
_MOST_CELLS = 1_000_000
_MOST_WORK = 2_000_000_000
"""About two minutes on two cores. See `Program.work`."""
_SAMPLED = 10


def require_affordable(chosen: Sequence[int], work_on: Callable[[int], int], control: Control) -> None:
    """Refuses to solve for all of some decisions if a sample shows that it would take minutes. The first only warms up."""
    _, *sample = [work_on(each) for each in chosen[:: max(len(chosen) // _SAMPLED, 1)][:_SAMPLED]]
    if (effort := sum(sample) / max(len(sample), 1) * len(chosen) / _MOST_WORK) > max(control.effort, 1):
        message = f"comparing {len(chosen):,} decisions in a model of this size would pass the limit on work"
        raise Problem(Code.LIMIT, None, message, f"offer fewer, or allow it with `--effort {ceil(effort)}`")


def batch_count(solves: int) -> int:
    """More batches keep the threads busy to the end, but each starts cold."""
    return 2 if solves < 100 else 4 if solves < 240 else 8


def batches(chosen: Sequence[int], forms: Sequence[LinearForm], width: int) -> list[Sequence[int]]:
    """Runs of the chosen forms' positions. Like forms follow one another, since their optima are fewer pivots apart."""
    if len(chosen) < _FEWEST_SHARED:
        return [chosen]
    if min(len(chosen), _LONGEST_TOUR) * width <= _MOST_CELLS:
        parts = [chosen[first : first + _LONGEST_TOUR] for first in range(0, len(chosen), _LONGEST_TOUR)]
        chosen = [part[at] for part in parts for at in _tour([forms[each] for each in part], width)]
    count = batch_count(len(chosen))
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
