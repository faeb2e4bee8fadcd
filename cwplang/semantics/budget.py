"""How much of the limits on loop rounds, bounds, rows and cuts a model has spent."""

from collections import Counter

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph.shapes import Threshold
from cwplang.model.names import spelled
from cwplang.model.nodes import Node


class Budget:
    def __init__(self) -> None:
        self.rounds = self.bounds = self.rows = 0
        self._cuts: set[object] = set()
        self._cuts_by_variable = Counter[int]()

    @property
    def is_spent(self) -> bool:
        return self.rounds > limits.LOOP_ROUNDS

    def spend_rounds(self, count: int, span: Span) -> None:
        self.rounds += count
        self.require_rounds(0, span)

    def require_rounds(self, count: int, span: Span) -> None:
        if self.rounds + count > limits.LOOP_ROUNDS:
            message = f"the loops pass the limit of {limits.LOOP_ROUNDS:,} rounds in all"
            raise Problem(Code.LIMIT, span, message, "use a shorter range or a larger step")

    def spend_rows(self, count: int, span: Span) -> None:
        self.require_rows(count, span)
        self.rows += count

    def require_rows(self, count: int, span: Span) -> None:
        if self.rows + count > limits.ROWS:
            message = f"the chances and unknowns pass the limit of {limits.ROWS:,} rows"
            advice = "declare fewer; a chance has a row for each combination of its parents' values, or one if it has a formula"
            raise Problem(Code.LIMIT, span, message, advice)

    def spend_bounds(self, count: int, span: Span) -> None:
        self.require_bounds(count, span)
        self.bounds += count

    def require_bounds(self, count: int, span: Span) -> None:
        if self.bounds + count > limits.BOUNDS:
            message = f"the model passes the limit of {limits.BOUNDS:,} bounds"
            raise Problem(Code.LIMIT, span, message, "judge fewer values, or condition on fewer variables")

    def spend_cut(self, event: Node, span: Span) -> None:
        """Counts an event that compares a continuous variable with a new number."""
        if not (threshold := Threshold.of(event)) or (threshold.variable.id, threshold.number) in self._cuts:
            return
        variable = threshold.variable
        if self._cuts_by_variable[variable.id] >= limits.CUTS:
            message = (
                f"{spelled(variable.name)} is compared with more than the limit of {limits.CUTS:,} different numbers"
            )
            raise Problem(Code.LIMIT, span, message, "round the numbers, so that fewer differ")
        self._cuts.add((variable.id, threshold.number))
        self._cuts_by_variable[variable.id] += 1
