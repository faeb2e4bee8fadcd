"""What can be asked about a model, and which method answers: `linear`, `trees` or `settings`.

A module is loaded when it is first asked: on a small model, loading is most of the time.
"""

from collections.abc import Sequence

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.nodes import PARAMETRIC, Expectation
from cwplang.search.budget import Budget
from cwplang.solvers import interface
from cwplang.solvers.polygons import Simplex


class Solver:
    """Where a level is None, the answer is about the reconciled model at its least level."""

    def __init__(self, engine: Engine, model: Model, budget: Budget) -> None:
        self._engine, self._model, self._budget = engine, model, budget
        self._has_only_trees = bool(model.searched and model.searched.is_linear)
        """Whether later choices are all that there is to search."""

    # About terms. The method goes by the term.

    def ranges(self, terms: Sequence[plan.Asked], level: fmpq | None, confidence: fmpq | None) -> list[interface.Range]:
        """Each term's least and greatest value at a level or, given a confidence, the bounds that follow with it."""
        from cwplang.solvers.linear.ranges import ranges

        plain = tuple(each for each in terms if each.formula is None and not each.over)
        others = [each for each in terms if each.formula is not None or each.over]
        found = dict(zip(map(id, plain), ranges(self._engine, plan.Bounds(plain, level, confidence))))
        if others:
            self._engine.control.expect(len(others))
        for asked, budget in self._budget.shared(others):
            found[id(asked)] = self._range(asked, level, budget)
            self._engine.control.advance()
        return [found[id(each)] for each in terms]

    def _range(self, asked: plan.Asked, level: fmpq | None, budget: Budget) -> interface.Range:
        """Of a ratio or a formula."""
        if (formula := asked.formula) is None:
            from cwplang.solvers.linear.ratios import ratio_range

            assert asked.over
            return ratio_range(self._engine, asked.beliefs, asked.term, asked.over, level)
        if isinstance(formula, Expectation) and formula.has_picks and not formula.holds & PARAMETRIC:
            from cwplang.solvers.trees.ranges import best_expectations

            return best_expectations(self._engine, self._model.beliefs, formula, level, budget)
        from cwplang.solvers.settings.ranges import with_envelope

        return with_envelope(self._engine, self._model, formula, asked.term.text, level, budget)

    def risk_curve(self, asked: plan.Asked) -> tuple[list[interface.Corner], interface.Contradictions]:
        """The least loss at each value of a term, from left to right."""
        if asked.formula is None:
            from cwplang.solvers.linear.risk_curve import risk_curve

            return risk_curve(self._engine, asked.beliefs, asked.term)
        from cwplang.solvers.settings import ranges

        return ranges.risk_curve(self._engine, self._model, asked, self._budget)

    def inference(self, request: plan.Infer) -> interface.Inference | interface.Levels:
        """How surely some bounds follow."""
        if not request.margins:
            from cwplang.solvers.linear.inference import inference

            return inference(self._engine, request)
        from cwplang.solvers.settings.inference import levels

        return levels(self._engine, self._model, request, self._budget)

    # About decisions. The method goes by their payoffs.

    def standings(self, given: Condition, *, with_confidence: bool) -> interface.Standings:
        """Each decision's distance."""
        if not self._model.searched:
            from cwplang.solvers.linear import standings as linear

            return linear.standings(self._engine, self._model, given, with_confidence=with_confidence)
        if self._has_only_trees:
            from cwplang.solvers.trees import standings as trees

            return trees.standings(self._engine, self._model, given, self._budget)
        from cwplang.solvers.settings import standings as settings

        return settings.standings(self._engine, self._model, self._budget)

    def closest_strategies(self, given: Condition) -> list[interface.Standing]:
        """The distances that order the decisions. A strategy may lack one, if another of the same decision is as close."""
        if not self._model.searched or self._has_only_trees:
            return self.standings(given, with_confidence=False).decisions
        from cwplang.solvers.settings.standings import closest_strategies

        return closest_strategies(self._engine, self._model, self._budget)

    def leaders(self, given: Condition) -> list[int]:
        """The closest decisions, which can be quicker to find than every distance."""
        if self._model.searched:
            return self.standings(given, with_confidence=False).closest
        from cwplang.solvers.linear.standings import leaders

        return leaders(self._engine, self._model, given)

    def witness(self, decision: int, given: Condition) -> interface.Witness:
        """What one decision's distance comes from."""
        if not self._model.searched:
            from cwplang.solvers.linear import witness as linear

            return linear.witness(self._engine, self._model, decision, given)
        if self._has_only_trees:
            from cwplang.solvers.trees import witness as trees

            return trees.witness(self._engine, self._model, decision, given, self._budget)
        from cwplang.solvers.settings import witness as settings

        return settings.witness(self._engine, self._model, decision, self._budget)

    def choices(self, request: plan.Choose) -> interface.Choices:
        """The decisions that each criterion picks."""
        if not self._model.searched:
            from cwplang.solvers.linear import criteria as linear

            return linear.choices(self._engine, self._model, request)
        from cwplang.solvers.settings import criteria as settings

        return settings.choices(self._engine, self._model, request, self._budget)

    def parts(self, request: plan.Ask) -> list[interface.Parts]:
        """Where along each term each decision can be best."""
        if not self._model.searched:
            from cwplang.solvers.linear import parts as linear

            return list(linear.parts(self._engine, self._model, [each.term for each in request.terms], request.level))
        from cwplang.solvers.settings import parts as settings

        return settings.parts(self._engine, self._model, request, self._budget)

    def prices(self, request: plan.Value, uninformed: Sequence[int]) -> interface.Prices:
        """The least and the most that it is worth paying to see something, against the best of some decisions without it."""
        model = self._model
        if not model.searched:
            from cwplang.solvers.linear import prices as linear

            return linear.prices(self._engine, model, request, uninformed)
        if self._has_only_trees:
            from cwplang.solvers.trees import prices as trees

            if trees.can_price(model, request, self._engine.control.effort):
                return trees.prices(self._engine, model, request, uninformed, self._budget)
        from cwplang.solvers.settings import prices as settings

        return settings.prices(self._engine, model, request, uninformed, self._budget)

    def simplex(self, given: Condition) -> Simplex | None:
        """Where each decision is best and what the judgments allow, if the model is small and has three states."""
        if (model := self._model).searched or model.has_recipe:
            return None
        from cwplang.solvers.linear.simplex import simplex

        variables = model.decision_variables if model.decisions else range(len(model.beliefs.variables))
        try:
            return simplex(self._engine, model.beliefs, variables, model.decisions, given)
        except interface.Unverified:
            # The answer stands, and no figure is better than a wrong one.
            return None
