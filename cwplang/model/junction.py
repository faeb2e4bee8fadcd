"""Junction trees: small overlapping cliques of variables that can stand in for their joint table.

Distributions on the cliques that agree wherever a clique meets its parent are the marginals of one joint distribution.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import inf, prod

from cwplang import limits
from cwplang.model.table import Scope, check_size

WIDEST_SEPARATOR = 256
"""Cliques that share more cells than this are merged where they fit: each shared cell costs a row in every program."""


def connected(scopes: Iterable[Iterable[int]]) -> dict[int, int]:
    """Maps each variable to one variable of its connected part."""
    leader: dict[int, int] = {}

    def find(variable: int) -> int:
        while leader.setdefault(variable, variable) != variable:
            leader[variable] = leader[leader[variable]]
            variable = leader[variable]
        return variable

    for scope in scopes:
        roots = [find(variable) for variable in scope]
        for root in roots[1:]:
            leader[root] = roots[0]
    return {variable: find(variable) for variable in list(leader)}


def eliminate(scopes: Iterable[Scope], sizes: dict[int, int], keep: Scope = ()) -> Iterator[tuple[int, set[int]]]:
    """Each variable outside `keep`, with its neighbours when its turn comes: first the one that adds fewest links."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in set(scopes):
        for variable in scope:
            neighbours[variable].update(other for other in scope if other != variable)

    def cost(variable: int) -> tuple[float, float, int]:
        around = neighbours[variable]
        if len(around) > 32:
            return inf, len(around), variable
        links = sum(b not in neighbours[a] for a, b in combinations(around, 2))
        return links, sizes[variable] * prod(sizes[other] for other in around), variable

    costs = {variable: cost(variable) for variable in neighbours if variable not in keep}
    queue = sorted(costs.values())
    while queue:
        entry = heapq.heappop(queue)
        variable = entry[2]
        if costs.get(variable) != entry:
            continue
        del costs[variable]
        around = neighbours.pop(variable)
        check_size({member: sizes[member] for member in (variable, *around)})
        yield variable, around
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {other, variable}
        for other in around & costs.keys():
            costs[other] = cost(other)
            heapq.heappush(queue, costs[other])


class JunctionTree:
    """A forest of cliques, in which every given scope lies within one clique. A parent comes after its children."""

    def __init__(self, scopes: Iterable[Scope], sizes: dict[int, int]) -> None:
        def cells(variables: set[int]) -> int:
            return prod(sizes[variable] for variable in variables)

        steps = list(eliminate(scopes, sizes))
        turn = {variable: index for index, (variable, _) in enumerate(steps)}
        cliques = [around | {variable} for variable, around in steps]
        parents = [min((turn[other] for other in around), default=None) for _, around in steps]

        merged_into: dict[int, int] = {}
        for index, parent in enumerate(parents):
            if parent is not None:
                child, above = cliques[index], cliques[parent]
                shared, together = cells(child & above), cells(child | above)
                if together <= cells(child) + cells(above) - shared or (
                    shared > WIDEST_SEPARATOR and together <= limits.CELLS
                ):
                    above |= child
                    merged_into[index] = parent

        kept = [index for index in range(len(steps)) if index not in merged_into]
        position = {index: at for at, index in enumerate(kept)}
        for index in sorted(merged_into, reverse=True):
            position[index] = position[merged_into[index]]
        self.cliques: list[Scope] = [tuple(sorted(cliques[index])) for index in kept]
        self.parents = [None if (parent := parents[index]) is None else position[parent] for index in kept]
        self._turn = turn
        self._position = position

    def __contains__(self, variable: int) -> bool:
        return variable in self._turn

    def home(self, scope: Iterable[int]) -> int:
        """The clique of the scope's variable that was eliminated first. If any clique holds the scope, this one does."""
        return self._position[min(self._turn[variable] for variable in scope)]

    def covers(self, scope: Scope) -> bool:
        return not scope or (all(v in self for v in scope) and set(scope) <= set(self.cliques[self.home(scope)]))

    def separator(self, child: int, parent: int) -> Scope:
        return tuple(variable for variable in self.cliques[child] if variable in self.cliques[parent])
