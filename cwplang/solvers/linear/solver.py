"""`Solver`, by linear programs. Each method loads its module when first asked: on a small model, loading is most of the time."""

from collections.abc import Sequence

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.lp.constraints import Unverified
from cwplang.model import plan
from cwplang.model.bound import Condition, Term
from cwplang.model.model import Model
from cwplang.solvers import interface
from cwplang.solvers.polygons import Simplex


class LinearSolver:
    def __init__(self, engine: Engine, model: Model) -> None:
        self._engine, self._model = engine, model

    def ranges(self, terms: Sequence[plan.Asked], level: fmpq | None, confidence: fmpq | None) -> list[interface.Range]:
        from cwplang.solvers.linear.ranges import ranges

        plain = iter(
            ranges(self._engine, plan.Bounds(tuple(each for each in terms if not each.over), level, confidence))
        )
        return [self._ratio(each, each.over, level) if each.over else next(plain) for each in terms]

    def _ratio(self, asked: plan.Asked, over: Term, level: fmpq | None) -> interface.Range:
        from cwplang.solvers.linear.ratios import ratio_range

        return ratio_range(self._engine, asked.beliefs, asked.term, over, level)

    def standings(self, given: Condition, *, with_confidence: bool) -> interface.Standings:
        from cwplang.solvers.linear.standings import standings

        return standings(self._engine, self._model, given, with_confidence=with_confidence)

    def closest_strategies(self, given: Condition) -> list[interface.Standing]:
        return self.standings(given, with_confidence=False).decisions

    def leaders(self, given: Condition) -> list[int]:
        from cwplang.solvers.linear.standings import leading_orders

        return interface.closest(leading_orders(self._engine, self._model, given))

    def witness(self, decision: int, given: Condition) -> interface.Witness:
        from cwplang.solvers.linear.witness import witness

        return witness(self._engine, self._model, decision, given)

    def choices(self, request: plan.Choose) -> interface.Choices:
        from cwplang.solvers.linear.criteria import choices

        return choices(self._engine, self._model, request)

    def parts(self, request: plan.Ask) -> list[interface.Parts]:
        from cwplang.solvers.linear.parts import parts

        return list(parts(self._engine, self._model, [each.term for each in request.terms], request.level))

    def prices(self, request: plan.Value) -> interface.Prices:
        from cwplang.solvers.linear.prices import prices

        return prices(self._engine, self._model, request)

    def risk_curve(self, asked: plan.Asked) -> tuple[list[interface.Corner], interface.Contradictions]:
        from cwplang.solvers.linear.risk_curve import risk_curve

        return risk_curve(self._engine, asked.beliefs, asked.term)

    def inference(self, request: plan.Infer) -> interface.Inference:
        from cwplang.solvers.linear.inference import inference

        return inference(self._engine, request)

    def simplex(self, given: Condition) -> Simplex | None:
        from cwplang.solvers.linear.simplex import simplex

        model = self._model
        variables = model.decision_variables if model.decisions else range(len(model.beliefs.variables))
        try:
            return simplex(self._engine, model.beliefs, variables, model.decisions, given)
        except Unverified:
            # The answer stands, and no figure is better than a wrong one.
            return None
