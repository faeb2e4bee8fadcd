"""Junction trees: small overlapping cliques of variables that can stand in for their joint table.

Distributions on the cliques that agree wherever a clique meets its parent are the marginals of one joint distribution.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from math import inf, prod

from cwplang import limits
from cwplang.model.table import Hidden, Scope, TooManyCells, check_size

WIDE_CELLS = 1024
WIDEST_SEPARATOR = 512
_NARROW_SEPARATOR = 8
_FEW_CELLS = 16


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


def eliminate(
    scopes: Iterable[Scope], sizes: dict[int, int], keep: Scope = (), *, as_declared: bool = False
) -> Iterator[tuple[int, set[int]]]:
    """Each variable outside `keep`, with its neighbours when its turn comes: first the one that adds fewest links."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in set(scopes):
        for variable in scope:
            neighbours[variable].update(other for other in scope if other != variable)

    def cost(variable: int) -> tuple[float, float, int]:
        around = neighbours[variable]
        if as_declared:
            return 0, 0, variable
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


def _best_elimination(scopes: set[Scope], sizes: dict[int, int]) -> list[tuple[int, set[int]]]:
    """Choosing greedily does badly on a grid, where the order in which the variables were declared is often the best."""

    def cells(steps: list[tuple[int, set[int]]]) -> int:
        return sum(sizes[variable] * prod(sizes[other] for other in around) for variable, around in steps)

    orders, refusal = [], None
    for as_declared in False, True:
        try:
            orders.append(list(eliminate(scopes, sizes, as_declared=as_declared)))
        except TooManyCells as error:
            refusal = refusal or error
        if orders and cells(orders[0]) <= _FEW_CELLS * len(orders[0]):
            break
    if refusal and not orders:
        raise refusal
    return min(orders, key=cells)


def free_cells(clique: Collection[int], sizes: dict[int, int]) -> int:
    """A clique's cells, not counting the values of the hidden variables that its other variables fix."""
    return prod(
        sizes[each] for each in clique if not (isinstance(each, Hidden) and all(v in clique for v in each.sources))
    )


def _is_worth_merging(one: int, other: int, shared: int, widest: int) -> bool:
    """By the cliques' numbers of cells. Each shared cell costs a row in every program, and one that is slow to meet
    where a clique is so wide that its columns come in only as they price in."""
    together = one * other // shared
    if together <= one + other - shared:
        return True
    beside_wide = shared > _NARROW_SEPARATOR and widest > max(WIDE_CELLS, 16 * shared)
    return together <= limits.CELLS and (shared > WIDEST_SEPARATOR or beside_wide)


class JunctionTree:
    """A forest of cliques, in which every given scope lies within one clique. A parent comes after its children."""

    def __init__(self, scopes: Iterable[Scope], sizes: dict[int, int]) -> None:
        def cells(variables: set[int]) -> int:
            return prod(sizes[variable] for variable in variables)

        steps = _best_elimination(set(scopes), sizes)
        turn = {variable: index for index, (variable, _) in enumerate(steps)}
        cliques = [around | {variable} for variable, around in steps]
        parents = [min((turn[other] for other in around), default=None) for _, around in steps]

        merged_into: dict[int, int] = {}

        def holder(index: int) -> int:
            while index in merged_into:
                index = merged_into[index]
            return index

        # A merge makes a clique larger, which can make merging its neighbours worth it too.
        before, total = -1, sum(map(cells, cliques))
        while len(merged_into) > before:
            before = len(merged_into)
            for index, parent in enumerate(parents):
                if parent is not None and index not in merged_into:
                    child, above = cliques[index], cliques[holder(parent)]
                    growth = cells(child | above) - cells(child) - cells(above)
                    fits = growth <= 0 or total + growth <= 2 * limits.CELLS
                    widest = max(free_cells(child, sizes), free_cells(above, sizes))
                    if fits and _is_worth_merging(cells(child), cells(above), cells(child & above), widest):
                        above |= child
                        total += growth
                        merged_into[index] = holder(parent)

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
