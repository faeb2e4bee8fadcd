"""Each chance's parents, and its probabilities as tables of steps."""

from collections.abc import Iterable
from math import prod

import numpy as np

from cwplang.graph import build
from cwplang.model.model import Model
from cwplang.model.nodes import Node
from cwplang.model.table import Hidden, Scope
from cwplang.model.variable import Role, Variable
from cwplang.network.arithmetic import Arithmetic
from cwplang.network.coordinates import Coordinates
from cwplang.network.factors import Factor, Tables, cellwise
from cwplang.search.circuit import Builder


class Recipe:
    """Here a chance is any variable that is not ordinary. A hidden one is fixed by its parents, and a row has none."""

    def __init__(self, model: Model, builder: Builder, coordinates: Coordinates, arithmetic: Arithmetic) -> None:
        self._model, self._builder, self._coordinates, self._arithmetic = model, builder, coordinates, arithmetic
        rises = model.searched and model.searched.rises
        self.variables: tuple[Variable, ...] = (*model.beliefs.variables, *([rises] if rises else []))
        self.tables = Tables()
        self._steps: dict[Node, Factor] = {}
        self._probabilities: dict[int, Factor] = {}

    def size(self, variable: int) -> int:
        return variable.size if isinstance(variable, Hidden) else len(self.variables[variable].values)

    def is_chance(self, variable: int) -> bool:
        return isinstance(variable, Hidden) or self.variables[variable].role is not Role.ORDINARY

    def steps(self, node: Node) -> Factor:
        """The table of an event or a quantity."""
        if node not in self._steps:
            self._steps[node] = self.tables.of(node).map(self._arithmetic.step)
        return self._steps[node]

    def probabilities(self, variable: int) -> Factor:
        """Over a chance's parents: a tuple with the step of each value's probability."""
        if variable not in self._probabilities:
            self._probabilities[variable] = self._work_out(variable)
        return self._probabilities[variable]

    def row(self, scope: Scope) -> tuple[int, ...]:
        cells = self._coordinates.of_row(scope, prod(map(self.size, scope)))
        return tuple(map(self._builder.coordinate, cells))

    def ancestry(self, variables: Iterable[int]) -> dict[int, Scope]:
        """The parents of each chance among some variables, or above them."""
        found: dict[int, Scope] = {}
        waiting = list(variables)
        while waiting:
            if (variable := waiting.pop()) not in found and self.is_chance(variable):
                found[variable] = (
                    variable.sources if isinstance(variable, Hidden) else self.probabilities(variable).scope
                )
                waiting += found[variable]
        return found

    def _work_out(self, variable: int) -> Factor:
        chance = self._model.chances.get(variable)
        if chance and chance.probabilities:
            return cellwise(lambda *each: each, [self.steps(build.as_node(each)) for each in chance.probabilities])
        parents, rows = (chance.parents, [row.id for row in chance.rows]) if chance else ((), [variable])
        ids = np.array(rows, object).reshape([len(each.values) for each in parents])
        order = sorted(range(len(parents)), key=lambda axis: parents[axis].id)
        return cellwise(
            lambda row: self.row((row,)), [Factor(tuple(parents[at].id for at in order), ids.transpose(order))]
        )
