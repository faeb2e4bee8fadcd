"""The utility of payoffs less a price, as formulas, for the solvers that search for the price."""

from collections.abc import Sequence
from math import isfinite

from flint import fmpq

from cwplang.graph import build
from cwplang.graph.enclosure import enclosure
from cwplang.graph.formula import written_out
from cwplang.lp.constraints import Unverified
from cwplang.model.nodes import Numeric
from cwplang.model.rational import ZERO, from_float
from cwplang.model.utility import Curve

PRECISION = 1e-7
"""Of such a price, as a share of the payoffs' range."""
_PENALTY = fmpq(10**7)


def limits_of(payoffs: Sequence[Numeric]) -> tuple[float, float]:
    return min(enclosure(each)[0] for each in payoffs), max(enclosure(each)[1] for each in payoffs)


def after_paying(curve: Curve, payoffs: Sequence[Numeric], price: Numeric) -> list[Numeric]:
    """The utility of each payoff less the price. What falls below the utility's lower end costs too much to be chosen."""
    left, (lowest, highest) = [build.minus(each, price) for each in payoffs], limits_of(payoffs)
    if not isfinite(highest - lowest):
        raise Unverified("the payoffs have no plain limits, within which to look for a price")
    top, spread = from_float(highest), from_float(highest - lowest)
    best, edge, beyond = curve.at(top), top, top - 2 * spread

    def holds(amount: fmpq) -> bool:
        """Past a pole a formula has values again, but no longer falls."""
        return (utility := curve.extended(amount)) is not None and best is not None and utility <= best

    if holds(beyond):
        return [written_out(curve, each)[0] for each in left]
    for _ in range(40):
        edge, beyond = (middle, beyond) if holds(middle := (edge + beyond) / 2) else (edge, middle)
    slope = _PENALTY * ((best or ZERO) - (curve.at(edge + spread / 1000) or ZERO)) / spread
    short = (build.times(slope, build.apply("max", build.minus(edge, each), ZERO)) for each in left)
    return [build.minus(written_out(curve, build.apply("max", each, edge))[0], cost) for each, cost in zip(left, short)]
