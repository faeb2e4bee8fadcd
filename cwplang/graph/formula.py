"""A utility that is given by a formula."""

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.graph import build
from cwplang.model import real
from cwplang.model.nodes import TRUE, EventNode, Node, Parameter, bottom_up
from cwplang.model.real import Real
from cwplang.model.utility import Curve, last_nonnegative


class Formula(Curve):
    def __init__(self, amount: Parameter, body: Node, undefined: EventNode, span: Span) -> None:
        self.amount, self.body, self.span = amount, body, span
        self._undefined = undefined
        self._orders = {root: list(bottom_up(root)) for root in (body, undefined)}
        self._known: dict[object, Real | None] = {}

    def of(self, amount: Real) -> Real | None:
        if (key := real.key(amount)) not in self._known:
            undefined, body = self._undefined, self.body
            is_undefined = build.replaced(undefined, {self.amount: amount}, self._orders[undefined]) is TRUE
            self._known[key] = None if is_undefined else build.replaced(body, {self.amount: amount}, self._orders[body])
        return self._known[key]

    def money(self, utility: fmpq, low: fmpq, high: fmpq) -> fmpq | None:
        def excess(amount: fmpq) -> fmpq | None:
            value = self.at(amount)
            return None if value is None else utility - value

        return last_nonnegative(excess, low, high)
