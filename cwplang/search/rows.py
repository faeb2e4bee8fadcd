"""The greatest average of some values, by probabilities that lie in intervals and sum to 1.

In each array the second axis runs along a row. A rare probability is never found by subtracting from 1.
"""

from functools import reduce
from itertools import permutations

import numpy as np

from cwplang.model.rational import Floats
from cwplang.search.circuit import ROUNDING

_SHORT = 3
"""For so few values, trying each is quicker than sorting."""


def greatest_average(low: Floats, high: Floats, values: Floats) -> Floats:
    """An upper bound, rounding included. Measuring from any number gives one, and from the marginal value the least."""
    count = values.shape[1]

    def gain(gaps: Floats, at: int | slice) -> Floats:
        found: Floats = np.where(gaps > 0, high[:, at], low[:, at]) * gaps
        return found

    def bound(origin: Floats, total: Floats, size: Floats) -> Floats:
        found: Floats = origin + total + (count + 2) * ROUNDING * (np.abs(origin) + size)
        return found

    if not 1 < count <= _SHORT:
        origin = best_row(*np.broadcast_arrays(low, high, values))[1]
        gains = gain(values - origin, slice(None))
        return np.fmin(np.inf, bound(origin[:, 0], gains.sum(axis=1), np.abs(gains).sum(axis=1)))
    least = np.array(np.inf)
    for own in range(count):
        # NumPy is slow to sum along a short axis.
        parts = [gain(values[:, at] - values[:, own], at) for at in range(count) if at != own]
        least = np.fmin(least, bound(values[:, own], reduce(np.add, parts), reduce(np.add, map(np.abs, parts))))
    return least


def best_row(low: Floats, high: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The probabilities that reach it, and the marginal value: the one that takes what the others leave."""
    order = np.argsort(-values, axis=1, kind="stable")
    low, high = np.take_along_axis(low, order, 1), np.take_along_axis(high, order, 1)
    left = 1 - _sums_before(high) - _sums_before(low[:, ::-1])[:, ::-1]
    miss = np.maximum(low - left, left - high)
    # Of those that could take it, the likeliest does, and loses the fewest digits.
    marginal = np.where(miss <= 2 * values.shape[1] * ROUNDING, high, -miss).argmax(axis=1)[:, None]
    places = np.arange(values.shape[1]).reshape(-1, *[1] * (values.ndim - 2))
    row = np.empty_like(low)
    ordered = np.where(places < marginal, high, np.where(places > marginal, low, np.clip(left, low, high)))
    np.put_along_axis(row, order, ordered, 1)
    return row, np.take_along_axis(values, np.take_along_axis(order, marginal, 1), 1)


def _sums_before(numbers: Floats) -> Floats:
    """Of each place in a row. Taking its own number off a running total would round, and a tiny remainder would show that."""
    sums = np.zeros(numbers.shape)
    np.cumsum(numbers[:, :-1], axis=1, out=sums[:, 1:])
    return sums


def narrowed(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The intervals without the parts that the sum rules out."""
    slack = 2 * low.shape[1] * ROUNDING
    least = 1 - (high.sum(axis=1, keepdims=True) - high) - slack
    most = 1 - (low.sum(axis=1, keepdims=True) - low) + slack
    return np.maximum(low, least), np.minimum(high, most)


def middle(low: Floats, high: Floats) -> Floats:
    """The row that goes equally far along each interval."""
    room = (high - low).sum(axis=1, keepdims=True)
    share = (1 - low.sum(axis=1, keepdims=True)) / np.where(room > 0, room, 1.0)
    found: Floats = low + np.clip(share, 0, 1) * (high - low)
    return found


def corners(low: Floats, high: Floats) -> Floats:
    """Every corner of one short row's set, each as a row of the result."""
    count = len(low)
    if count == 2:
        return np.array([[low[0], high[1]], [high[0], low[1]]])
    orders = np.array(list(permutations(range(count))), float)
    found = best_row(*np.broadcast_arrays(low, high, orders))[0]
    # The same corner, reached in two orders, may differ in its last digits.
    shares = (found - low) / np.where(high > low, high - low, 1.0)
    return found[np.unique(shares.round(12), axis=0, return_index=True)[1]]
