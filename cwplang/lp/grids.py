"""What a program needs beyond a `Layout` when it has continuous variables.

Under `even`, all the points of a stretch share one column, each with a fixed part of it. Otherwise a curve is known
only at the grid's points, so each optimum is searched for a place between them that would have priced in.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.lp.clique import Clique
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.form import LinearForm
from cwplang.lp.layout import Layout
from cwplang.lp.matrix import spelled_out
from cwplang.lp.optimum import Optimum
from cwplang.lp.tolerances import CURVE_ACCURACY, CURVE_NOISE
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Term
from cwplang.model.continuous import Grid, grids_among
from cwplang.model.names import spelled
from cwplang.model.pool import Pool
from cwplang.model.rational import ZERO, Floats
from cwplang.model.table import Event, Hidden, Scope, Table, declared, spread
from cwplang.model.variable import Variable

_LARGEST_PRICE = 10**300


def layout_for(beliefs: Beliefs, terms: Sequence[Term], pools: Sequence[tuple[Pool, Variable]]) -> Layout:
    """`pools` are those whose views have bets, each with the variable for whose view it is."""
    mentioned = set[int]().union(*(term.variables for term in terms), *(bound.variables for bound in beliefs.bounds))
    mentioned.update(each for event in beliefs.possibility.constraints_on(mentioned) for each in event.variables)
    grids = grids_among(beliefs.variables, mentioned)
    return GridLayout(beliefs, terms, grids, pools) if grids else Layout(beliefs, terms)


class GridLayout(Layout):
    def __init__(
        self, beliefs: Beliefs, terms: Iterable[Term], grids: Sequence[Grid], pools: Sequence[tuple[Pool, Variable]]
    ) -> None:
        self.grids, self._bounds = grids, beliefs.bounds
        self._even = [grid for grid in grids if grid.even]
        self._curved = [grid for grid in grids if grid.needs_pricing]
        self._pools = {
            grid: (pool, whose)
            for pool, whose in pools
            for grid in self._even
            if any(grid.id in bound.variables for view in pool.views for bound in view.bounds)
        }
        self._shared: dict[Clique, tuple[list[int], list[fmpq]]] = {}
        """For each column of a clique with even variables: the column of its stretches, and its part of that."""
        super().__init__(beliefs, terms)
        for clique in self.cliques:
            if self._is_even(clique.scope):
                own = np.arange(clique.start, clique.stop)
                self.impossible[own] |= self._sharing(clique)[0] != own

    def _enlarged(self, scopes: set[Scope]) -> set[Scope]:
        """An expert's stretches go with her view. A curve's prices can be read only if its variable is in one clique."""
        in_chains = declared({each for scope in scopes for each in scope if isinstance(each, Hidden)})
        for name in (spelled(grid.name) for grid in self._even if grid.id in in_chains):
            # Given a partial result that it went into, a variable is no longer even.
            message = (
                f"{name} is even, so an expression with it needs one joint table, and this is past the limit on cells"
            )
            raise Problem(Code.LIMIT, None, message, f"mention fewer variables together with {name}")
        for grid, (_, whose) in self._pools.items():
            scopes = {tuple(sorted({*scope, whose.id})) if grid.id in scope else scope for scope in scopes}
        for grid in self._curved:
            scopes.add(tuple(sorted({each for scope in scopes if grid.id in scope for each in scope})))
        return scopes

    def _may_be_wide(self, scope: Scope) -> bool:
        return not self._is_even(scope)

    def _weigh(self, clique: Clique, table: Table, given: Event) -> LinearForm:
        return self._by_stretch(clique, super()._weigh(clique, table, given))

    def _marginals(self, clique: Clique, scope: Scope) -> list[LinearForm]:
        return [self._by_stretch(clique, form) for form in super()._marginals(clique, scope)]

    # Even variables

    def _is_even(self, scope: Scope) -> bool:
        return any(grid.id in scope for grid in self._even)

    def _by_stretch(self, clique: Clique, form: LinearForm) -> LinearForm:
        if not self._is_even(clique.scope):
            return form
        (columns, parts), entries = self._sharing(clique), dict[int, fmpq]()
        for column, value in form.entries.items():
            shared = columns[column - clique.start]
            entries[shared] = entries.get(shared, ZERO) + value * parts[column - clique.start]
        return LinearForm({column: value for column, value in entries.items() if value})

    def _sharing(self, clique: Clique) -> tuple[list[int], list[fmpq]]:
        if clique not in self._shared:
            columns, parts = np.arange(clique.start, clique.stop).reshape(clique.shape), []
            for grid in (each for each in self._even if each.id in clique.scope):
                scope: Scope
                pool, whose = self._pools.get(grid, (None, None))
                if pool and whose and whose.id in clique.scope:
                    scope, stated = (grid.id, whose.id), [view.bounds for view in pool.views]
                else:
                    scope, stated = (grid.id,), [self._bounds]
                back, part = (
                    spread(np.array(each).T.reshape(-1, *[len(stated)] * (len(scope) - 1)), scope, clique.scope)
                    for each in zip(*(_stretches(grid, bounds) for bounds in stated))
                )
                columns = columns - back * clique.cells_in(clique.scope[clique.scope.index(grid.id) + 1 :])
                parts.append(part)
            product = np.broadcast_to(reduce(np.multiply, parts), clique.shape)
            self._shared[clique] = columns.ravel().tolist(), product.ravel().tolist()
        return self._shared[clique]

    # Curves

    def inspect(self, constraints: Constraints, cost: LinearForm, optimum: Optimum) -> None:
        """Marks each grid as too coarse wherever a point between two of its own might improve an optimum."""
        if not self._curved:
            return
        matrix, prices = constraints.matrix, np.zeros(constraints.matrix.height)
        if any(abs(price) > _LARGEST_PRICE for price in optimum.prices.values()):
            raise Unverified("its numbers are too far apart in size to tell where a curve needs more points")
        prices[list(optimum.prices)] = list(map(float, optimum.prices.values()))
        costs, charges = spelled_out(cost, matrix.width), matrix.transposed_times(prices)
        reduced = np.where(constraints.allowed, costs.value - charges.value, np.nan)
        noise = CURVE_NOISE * (costs.size + charges.size)
        allowed = max(CURVE_ACCURACY * abs(float(optimum.value)), float(noise @ optimum.floats))
        allowed /= max(float(optimum.floats[0]), 1.0)
        for grid in self._curved:
            for clique in (each for each in self.cliques if grid.id in each.scope):
                along, floor = (
                    np.moveaxis(each[clique.start : clique.stop].reshape(clique.shape), clique.scope.index(grid.id), -1)
                    for each in (reduced, noise)
                )
                is_deep = _dips(grid, along) > np.maximum(allowed, np.maximum(floor[..., 1:], floor[..., :-1]))
                grid.ask_for_more(np.flatnonzero(is_deep.reshape(-1, is_deep.shape[-1]).any(axis=0)).tolist())


def _stretches(grid: Grid, bounds: Sequence[Bound]) -> tuple[list[int], list[fmpq]]:
    """For each point: how many points of its stretch come before it, and its part of the stretch's probability."""
    back: list[int] = []
    parts: list[fmpq] = []
    for first, last in pairwise(grid.stretch_ends(bounds)):
        weights, length = grid.weights[grid.starts[first] : grid.starts[last]], grid.places[last] - grid.places[first]
        back += range(len(weights))
        parts += [weight / length for weight in weights]
    return back, parts


def _dips(grid: Grid, reduced: Floats) -> Floats:
    """How far below 0 the reduced costs could fall between each point and the next, were they twice as bent as they look."""
    is_curved = np.array([cell.is_curved for cell in grid.cells])[grid.cell_of[1:]]
    widths = np.array([float(high - low) or np.nan for low, high in pairwise(grid.numbers)])
    widths[~is_curved] = np.nan
    with np.errstate(all="ignore"):
        rises = np.diff(reduced)
        bends = np.diff(rises / widths) / (widths[1:] + widths[:-1])
        edge = np.full((*bends.shape[:-1], 1), np.nan)
        sag = 2 * np.fmax(np.concatenate([edge, bends], -1), np.concatenate([bends, edge], -1)) * widths**2
        lowest = np.clip((sag - rises) / (2 * sag), 0, 1)
        dips = sag * lowest * (1 - lowest) - np.maximum(reduced[..., :-1] + rises * lowest, 0)
    return np.asarray(np.where(sag > 0, dips, 0))
