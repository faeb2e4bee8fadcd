"""The order in which to average the chances out: each after all that depend on it, and the tables kept small."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from math import log2
from typing import NamedTuple

from cwplang import limits
from cwplang.model.table import Scope, TooManyCells

_HOPELESS = 100
_SMALL = 2_000
"""An order whose tables have no more cells than this, or a few for each chance, is not worth improving."""

_Neighbours = Mapping[int, set[int]]
_Cost = Callable[[int, _Neighbours, Mapping[int, float]], float]


class _Order(NamedTuple):
    cells: float
    """In all its tables."""
    order: list[int]
    widest: list[int]
    """The variables of its widest table."""


def children_first(scopes: Iterable[Scope], parents: Mapping[int, Scope], sizes: Mapping[int, int]) -> list[int]:
    """`parents` has an entry for each chance that the tables with these scopes depend on.

    Raises TooManyCells, with the widest table, if the best order found would take too many steps.
    """
    cliques = {*scopes, *((variable, *each) for variable, each in parents.items())}
    bits, best = {variable: log2(size) for variable, size in sizes.items()}, None
    for cost in _growth, _new_links, _table_size, _latest:
        found = _greedily(cost, cliques, parents, bits)
        if (best := min(best or found, found)).cells <= _SMALL + 32 * len(parents):
            break
    assert best
    if best.cells > 2 * limits.CIRCUIT_STEPS:
        raise TooManyCells({each: sizes[each] for each in best.widest})
    return best.order


def _greedily(
    cost: _Cost, cliques: Iterable[tuple[int, ...]], parents: Mapping[int, Scope], bits: Mapping[int, float]
) -> _Order:
    """Always takes the cheapest chance that is free to go."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for clique in cliques:
        for variable in clique:
            neighbours[variable].update(each for each in clique if each != variable)
    children = Counter(parent for each in parents.values() for parent in each)
    costs = {variable: cost(variable, neighbours, bits) for variable in parents if not children[variable]}
    queue, order, cells = sorted((each, -variable) for variable, each in costs.items()), [], 0.0
    widest: set[int] = set()
    while queue:
        price, negated = heapq.heappop(queue)
        if costs.get(variable := -negated) != price:
            continue
        del costs[variable]
        order.append(variable)
        cells += 2 ** min(bits[variable] + _table_size(variable, neighbours, bits), 200)
        around = neighbours.pop(variable)
        widest = {variable, *around} if len(around) >= len(widest) else widest
        if cells > _HOPELESS * limits.CIRCUIT_STEPS:
            break
        children.subtract(parents[variable])
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {other, variable}
        for other in around:
            if other in parents and not children[other]:
                costs[other] = cost(other, neighbours, bits)
                heapq.heappush(queue, (costs[other], -other))
    return _Order(cells, order, sorted(widest))


def _table_size(variable: int, neighbours: _Neighbours, bits: Mapping[int, float]) -> float:
    return sum(bits[each] for each in neighbours[variable])


def _growth(variable: int, neighbours: _Neighbours, bits: Mapping[int, float]) -> float:
    return _table_size(variable, neighbours, bits) - bits[variable]


def _new_links(variable: int, neighbours: _Neighbours, bits: Mapping[int, float]) -> float:
    if len(around := neighbours[variable]) > 40:
        return len(around) ** 3
    return sum(bits[a] + bits[b] for a, b in combinations(around, 2) if b not in neighbours[a])


def _latest(variable: int, *_: object) -> float:
    return -variable
