"""The expectation of a sum of products of tables: the chances are averaged out, and then the ordinary variables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import prod

import numpy as np

from cwplang import limits
from cwplang.model.possibility import Possibility
from cwplang.model.table import Hidden, Scope, TooManyCells, spread
from cwplang.network.factors import Factor, cellwise
from cwplang.network.ordering import children_first
from cwplang.network.recipe import Recipe
from cwplang.network.summands import nested
from cwplang.search.circuit import ONE, ZERO, Builder

Product = list[Factor]


class Elimination:
    def __init__(
        self, recipe: Recipe, builder: Builder, possibility: Possibility, checkpoint: Callable[[], None]
    ) -> None:
        self._recipe, self._builder, self._possibility, self._checkpoint = recipe, builder, possibility, checkpoint

    def expectation(self, products: Sequence[Product]) -> int:
        recipe, scopes = self._recipe, {factor.scope for product in products for factor in product}
        parents = recipe.ancestry(variable for scope in scopes for variable in scope)
        sizes = {each: recipe.size(each) for scope in (*scopes, parents, *parents.values()) for each in scope}
        # The order is of plain numbers, and a hidden variable is more than its number.
        as_given = {variable: variable for variable in parents}
        order = [as_given[each] for each in children_first(scopes, parents, sizes)]
        turn = {variable: at for at, variable in enumerate(order)}
        buckets: list[list[Product]] = [[] for _ in range(len(order) + 1)]

        def file(product: Product) -> None:
            buckets[min((turn[v] for factor in product for v in factor.scope if v in turn), default=-1)].append(product)

        for product in products:
            file(product)
        for variable, bucket in zip(order, buckets):
            for product in self._without(variable, parents[variable], bucket):
                file(product)
            bucket.clear()
        totals = self._added(map(self._multiplied, buckets[-1]), ())
        return self._builder.sum([(1.0, self._over_ordinary(each)) for each in totals])

    def _without(self, variable: int, parents: Scope, products: Iterable[Product]) -> Iterable[Product]:
        """The products with a chance averaged out. Those that differ only in what holds it are added up first."""
        alike: dict[tuple[int, ...], tuple[Product, list[Product]]] = {}
        for product in products:
            others = [factor for factor in product if variable not in factor.scope]
            own = [factor for factor in product if variable in factor.scope]
            alike.setdefault(tuple(sorted(map(id, others))), (others, []))[1].append(own)
        # The parts of a condition stand in every product, and must stay the same objects for that to show.
        averaged: dict[tuple[tuple[int, ...], ...], list[Factor]] = {}
        for others, owns in alike.values():
            self._checkpoint()
            if (key := tuple(tuple(map(id, own)) for own in owns)) not in averaged:
                totals = self._added(map(self._multiplied, owns), parents)
                averaged[key] = [self._averaged(variable, each) for each in totals]
            yield from ([*others, each] for each in averaged[key])

    def _multiplied(self, factors: Product) -> Factor:
        if not factors:
            return Factor.constant(ONE)
        return reduce(
            lambda a, b: cellwise(self._builder.product, [a, b]), sorted(factors, key=lambda each: each.cells.size)
        )

    def _added(self, factors: Iterable[Factor], free: Scope) -> list[Factor]:
        """The same sum in fewer tables, none larger than the largest but for some variables that come at no cost."""
        by_scope: dict[frozenset[int], list[Factor]] = defaultdict(list)
        for factor in factors:
            by_scope[frozenset((*factor.scope, *free))].append(factor)
        groups = ([each for scope in scopes for each in by_scope[scope]] for scopes in nested(list(by_scope)).values())
        return [each[0] if len(each) == 1 else cellwise(self._sum, each) for each in groups]

    def _sum(self, *steps: int) -> int:
        return self._builder.sum([(1.0, each) for each in steps])

    def _averaged(self, variable: int, factor: Factor) -> Factor:
        axis = factor.scope.index(variable)
        scope = factor.scope[:axis] + factor.scope[axis + 1 :]
        moved = np.moveaxis(factor.cells, axis, 0)
        by_value = [Factor(scope, moved[at, ...]) for at in range(len(moved))]
        if isinstance(variable, Hidden):
            return cellwise(lambda at, *values: values[at], [Factor(variable.sources, variable.positions), *by_value])
        mix = self._builder.mix
        return cellwise(lambda row, *values: mix(row, values), [self._recipe.probabilities(variable), *by_value])

    def _over_ordinary(self, factor: Factor) -> int:
        """Only the joint distribution of its own variables matters, so that is the row."""
        scope, shape = factor.scope, factor.cells.shape
        if len(scope) > 1 and prod(shape) > limits.JOINT_CELLS:
            raise TooManyCells(dict(zip(scope, shape)))
        allowed = self._possibility.within(scope)
        is_possible = np.broadcast_to(spread(allowed.mask, allowed.scope, scope), shape)
        if len(values := set(factor.cells[is_possible].tolist())) == 1:
            return int(values.pop())
        return self._builder.mix(self._recipe.row(scope), np.where(is_possible, factor.cells, ZERO).ravel().tolist())
