"""A utility that is given by a formula, and any utility written out as nodes."""

from collections.abc import Mapping
from typing import cast

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.graph import build
from cwplang.graph.floats import in_floats
from cwplang.model import real
from cwplang.model.nodes import FALSE, TRUE, UNKNOWNS, EventNode, Node, Numeric, Parameter, Unknown, bottom_up
from cwplang.model.rational import ONE, ZERO, Floats
from cwplang.model.real import Real
from cwplang.model.utility import Curve, Judged, Points, last_nonnegative
from cwplang.model.variable import Variable


class Formula(Curve):
    def __init__(self, amount: Parameter, body: Node, undefined: EventNode, span: Span) -> None:
        self.amount, self.body, self.span = amount, body, span
        self._undefined = undefined
        self._orders = {root: list(bottom_up(root)) for root in (body, undefined)}
        self._known: dict[object, Real | None] = {}

        self.has_unknowns = bool((body.holds | undefined.holds) & UNKNOWNS)
        leaves = (each for order in self._orders.values() for each in order if isinstance(each, Unknown))
        self._middles: dict[Node, Numeric] = {each: (each.limits.low + each.limits.high) / 2 for each in leaves}

    def of(self, amount: Real) -> Real | None:
        """Any unknown in the formula is taken halfway between its limits."""
        if (key := real.key(amount)) not in self._known:
            utility, undefined = self.with_values({**self._middles, self.amount: amount})
            self._known[key] = None if undefined is TRUE else cast(Real, utility)
        return self._known[key]

    def roughly(self, amounts: Floats) -> Floats:
        """In floats, with NaN where it is undefined. It must hold no unknown."""
        return np.where(in_floats(self._undefined, amounts), np.nan, in_floats(self.body, amounts))

    def with_values(self, values: Mapping[Node, Numeric]) -> tuple[Numeric, EventNode]:
        """The formula with some of its leaves replaced, and the event in which it is then undefined."""
        undefined = build.replaced(self._undefined, values, self._orders[self._undefined])
        return ZERO if undefined is TRUE else build.replaced(self.body, values, self._orders[self.body]), undefined

    def money(self, utility: fmpq, low: fmpq, high: fmpq) -> fmpq | None:
        def excess(amount: fmpq) -> fmpq | None:
            value = self.at(amount)
            return None if value is None else utility - value

        return last_nonnegative(excess, low, high)


def has_unknowns(utility: Curve | Judged | None) -> bool:
    return isinstance(utility, Formula) and utility.has_unknowns


def written_out(curve: Curve, amount: Numeric) -> tuple[Numeric, EventNode]:
    """The utility of an amount in plain arithmetic, and the event in which it is undefined.

    Points go on along their first and last stretches, and must all have a utility.
    """
    if isinstance(curve, Formula):
        return curve.with_values({curve.amount: amount})
    assert isinstance(curve, Points)
    xs, ys = curve.amounts, [each or ZERO for each in curve.utilities]
    slopes = [(y1 - y0) / (x1 - x0) for x0, x1, y0, y1 in zip(xs, xs[1:], ys, ys[1:])]
    bends = [(after - before, _above(amount, x)) for x, before, after in zip(xs[1:], slopes, slopes[1:])]
    return build.linear([(ONE, ys[0]), (slopes[0], build.minus(amount, xs[0])), *bends]), FALSE


def in_rises(utility: Judged, rises: Variable, amount: Numeric) -> Numeric:
    """A quantity whose expectation is the judged utility of an amount, if the variable's probabilities are its rises."""
    shares = [
        build.times(ONE / (high - low), build.apply("min", _above(amount, low), high - low))
        for low, high in zip(utility.outcomes, utility.outcomes[1:])
    ]
    return build.select(((build.is_value(rises, at), share) for at, share in enumerate(shares[:-1])), shares[-1])


def _above(amount: Numeric, floor: fmpq) -> Numeric:
    return build.apply("max", build.minus(amount, floor), ZERO)
