"""`Solver`, by a search over settings. What is about the inputs alone, or ordinary variables, goes to the linear solver."""

from collections.abc import Sequence

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.nodes import PARAMETRIC
from cwplang.search.budget import Budget
from cwplang.solvers import interface
from cwplang.solvers.linear import trees
from cwplang.solvers.polygons import Simplex
from cwplang.solvers.settings import criteria, inference, parts, prices, ranges, standings, witness
from cwplang.solvers.settings.space import searching


class SettingsSolver:
    def __init__(self, engine: Engine, model: Model, linear: interface.Solver, budget: Budget) -> None:
        self._engine, self._model, self._linear, self._budget = engine, model, linear, budget

    @property
    def _has_only_trees(self) -> bool:
        """Whether later choices are all that there is to search, so that linear programs will do."""
        return bool(self._model.searched and self._model.searched.is_linear)

    def ranges(self, terms: Sequence[plan.Asked], level: fmpq | None, confidence: fmpq | None) -> list[interface.Range]:
        plain = iter(self._linear.ranges([each for each in terms if each.formula is None], level, confidence))
        with searching(self._model):
            found = iter(ranges.ranges(self._engine, self._model, terms, level, self._budget))
        return [next(plain if each.formula is None else found) for each in terms]

    def standings(self, given: Condition, *, with_confidence: bool) -> interface.Standings:
        if not self._model.searched:
            return self._linear.standings(given, with_confidence=with_confidence)
        if self._has_only_trees:
            return trees.standings(self._engine, self._model, given, self._budget)
        with searching(self._model):
            return standings.standings(self._engine, self._model, self._budget)

    def closest_strategies(self, given: Condition) -> list[interface.Standing]:
        if not self._model.searched or self._has_only_trees:
            return self.standings(given, with_confidence=False).decisions
        with searching(self._model):
            return standings.closest_strategies(self._engine, self._model, self._budget)

    def leaders(self, given: Condition) -> list[int]:
        if not self._model.searched:
            return self._linear.leaders(given)
        return interface.closest([each.order for each in self.standings(given, with_confidence=False).decisions])

    def witness(self, decision: int, given: Condition) -> interface.Witness:
        if not self._model.searched:
            return self._linear.witness(decision, given)
        if self._has_only_trees:
            return trees.witness(self._engine, self._model, decision, given, self._budget)
        with searching(self._model):
            return witness.witness(self._engine, self._model, decision, self._budget)

    def choices(self, request: plan.Choose) -> interface.Choices:
        if not self._model.searched:
            return self._linear.choices(request)
        with searching(self._model):
            return criteria.choices(self._engine, self._model, request, self._budget)

    def parts(self, request: plan.Ask) -> list[interface.Parts]:
        if not self._model.searched:
            return self._linear.parts(request)
        with searching(self._model):
            return parts.parts(self._engine, self._model, request, self._budget)

    def prices(self, request: plan.Value) -> interface.Prices:
        if not self._model.searched:
            return self._linear.prices(request)
        if self._has_only_trees and not self._model.utility and not any(e.holds & PARAMETRIC for e in request.cases):
            return trees.prices(self._engine, self._model, request, self._budget)
        with searching(self._model):
            return prices.prices(self._engine, self._model, request, self._budget)

    def risk_curve(self, asked: plan.Asked) -> tuple[list[interface.Corner], interface.Contradictions]:
        if asked.formula is None:
            return self._linear.risk_curve(asked)
        with searching(self._model):
            return ranges.risk_curve(self._engine, self._model, asked, self._budget)

    def inference(self, request: plan.Infer) -> interface.Inference | interface.Levels:
        if not request.margins:
            return self._linear.inference(request)
        with searching(self._model):
            return inference.levels(self._engine, self._model, request, self._budget)

    def simplex(self, given: Condition) -> Simplex | None:
        return None
