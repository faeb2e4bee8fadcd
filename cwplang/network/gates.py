"""Wide logic, such as a fault tree: the probability of an event, by a mix at each node of its decision diagram."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from cwplang.model.nodes import EventNode, variables_in
from cwplang.network.factors import Factor
from cwplang.network.recipe import Recipe
from cwplang.search.circuit import ONE, ZERO, Builder

if TYPE_CHECKING:
    from cwplang.network.diagrams import Diagram

_MOST_CASES = 256


class Gates:
    def __init__(self, recipe: Recipe, builder: Builder, checkpoint: Callable[[], None]) -> None:
        self._recipe, self._builder, self._checkpoint = recipe, builder, checkpoint
        self._diagrams: dict[EventNode, Diagram] = {}
        self._found: dict[object, Factor] = {}

    def probability(self, event: EventNode, beside: Sequence[Factor]) -> Factor | None:
        """The event's probability, given those of its variables that anything else depends on, and the others' parents.

        `beside` are the tables that it is multiplied by. None if there are too many cases of what is given.
        """
        recipe, own = self._recipe, [each.id for each in variables_in(event)]
        mentioned = {variable for factor in beside for variable in factor.scope}
        parents = recipe.ancestry([*own, *mentioned])
        needed = mentioned.union(*parents.values())
        leaves = {each for each in own if each in parents and each not in needed}
        scope = tuple(sorted({*own}.difference(leaves).union(*(parents[each] for each in leaves))))
        shape = list(map(recipe.size, scope))
        if prod(shape) > _MOST_CASES:
            return None
        if (event, scope) not in self._found:
            cells = np.empty(shape, object)
            for case in product(*map(range, shape)):
                cells[case] = self._in_case(self._diagram(event), dict(zip(scope, case)))
            self._found[event, scope] = Factor(scope, cells)
        return self._found[event, scope]

    def _diagram(self, event: EventNode) -> "Diagram":
        from cwplang.network.diagrams import diagram

        if event not in self._diagrams:
            self._diagrams[event] = diagram(event, self._checkpoint)
        return self._diagrams[event]

    def _in_case(self, diagram: "Diagram", case: dict[int, int]) -> int:
        steps = np.zeros(diagram.size, np.int64)
        steps[:2] = ZERO, ONE
        for variable, nodes, children in diagram.levels:
            self._checkpoint()
            if variable.id in case:
                steps[nodes] = steps[children[:, case[variable.id]]]
            else:
                scope, rows = self._recipe.probabilities(variable.id)
                steps[nodes] = self._builder.mixes(rows[tuple(case[each] for each in scope)], steps[children])
        return int(steps[diagram.root])
