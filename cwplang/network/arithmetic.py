"""Steps for the arithmetic that is the same in every state: on numbers, unknowns and expectations."""

from collections.abc import Callable
from functools import reduce

from cwplang.graph import build
from cwplang.graph.enclosure import enclosure
from cwplang.model import nodes
from cwplang.model.nodes import Node, Numeric, Parameter, bottom_up
from cwplang.model.rational import ONE
from cwplang.model.real import as_float
from cwplang.network.coordinates import Coordinates
from cwplang.search import circuit, region
from cwplang.search.circuit import Builder, Kind

TRIAL, AMOUNT = Parameter(), Parameter()
"""In a formula, these stand for the coordinates of the same names."""


class Arithmetic:
    def __init__(self, builder: Builder, coordinates: Coordinates, expect: Callable[[nodes.Expectation], int]) -> None:
        self._builder, self._coordinates, self._expect = builder, coordinates, expect
        self._steps: dict[Node, int] = {
            TRIAL: builder.coordinate(region.TRIAL),
            AMOUNT: builder.coordinate(region.AMOUNT),
        }

    def step(self, quantity: Numeric) -> int:
        if not isinstance(quantity, Node):
            return self._builder.constant(as_float(quantity))
        if quantity not in self._steps:
            for node in bottom_up(quantity, self._is_new_arithmetic):
                self._steps[node] = self._one(node)
        return self._steps[quantity]

    def _is_new_arithmetic(self, node: Node) -> bool:
        if isinstance(node, nodes.Expectation) and node not in self._steps:
            self._steps[node] = self._expect(node)
        return node not in self._steps

    def _one(self, node: Node) -> int:
        builder, operands = self._builder, [self._steps[each] for each in node.operands]
        match node:
            case nodes.Unknown():
                return builder.coordinate(self._coordinates.of_unknown(node.limits.id))
            case nodes.Sum():
                return self._sum(node, operands) if operands else self.step(node.constant)
            case nodes.Apply(function="*"):
                return builder.product(*operands)
            case nodes.Apply(function="max"):
                return reduce(self._greater, operands)
            case nodes.Apply(function="min"):
                return self._negated(reduce(self._greater, map(self._negated, operands)))
            case nodes.Apply(function="abs"):
                return self._greater(operands[0], self._negated(operands[0]))
            case nodes.Apply(function="sqrt"):
                return builder.step(Kind.POWER, tuple(operands), (0.5,))
            case nodes.Apply(function="^"):
                return self._power(*map(build.as_numeric, node.operands))
            case nodes.Apply(function="log"):
                return self._log(build.as_numeric(node.operands[0]))
            case nodes.Apply(function="exp" | "inverse" as name):
                return builder.step(Kind.EXP if name == "exp" else Kind.INVERSE, tuple(operands))
        raise AssertionError(f"{type(node).__name__} is not the same in every state")

    def _sum(self, node: nodes.Sum, operands: list[int]) -> int:
        """`1 - exp(-x)` and `1 - (1 - p) ^ n` keep their digits however small they are."""
        parts = list(zip(map(as_float, node.coefficients), operands))
        for at, (factor, operand) in enumerate(zip(node.coefficients, node.operands)):
            left = node.constant + factor
            if (
                2 * abs(as_float(left)) < abs(as_float(node.constant))
                and (exponent := self._exponent(operand)) is not None
            ):
                parts[at] = as_float(factor), self._builder.step(Kind.EXPM1, (exponent,))
                return self._builder.sum([*parts, (as_float(left), circuit.ONE)])
        return self._builder.sum([*parts, (as_float(node.constant), circuit.ONE)])

    def _exponent(self, node: Node) -> int | None:
        """The logarithm of an exponential, or of a power of something positive."""
        operands = list(map(build.as_numeric, node.operands))
        if isinstance(node, nodes.Apply) and node.function == "^" and enclosure(operands[0])[0] > 0:
            return self._builder.product(self._log(operands[0]), self.step(operands[1]))
        return self.step(operands[0]) if isinstance(node, nodes.Apply) and node.function == "exp" else None

    def _log(self, operand: Numeric) -> int:
        if not isinstance(operand, Node):
            return self.step(build.apply("log", operand))
        if isinstance(operand, nodes.Sum) and operand.constant == ONE:
            return self._builder.step(Kind.LOG1P, (self.step(build.minus(operand, ONE)),))
        return self._builder.step(Kind.LOG, (self.step(operand),))

    def _power(self, base: Numeric, exponent: Numeric) -> int:
        builder = self._builder
        if isinstance(exponent, Node):
            logarithm = builder.product(self._log(base), self.step(exponent))
            return builder.step(Kind.EXP, (logarithm,)) if isinstance(base, Node) or base else circuit.ZERO
        power, step = as_float(exponent), self.step(base)
        if power in (0, 1):
            return step if power else circuit.ONE
        if not power.is_integer() or enclosure(base)[0] >= 0:
            return builder.step(Kind.POWER, (step,), (power,))
        if power < 0:
            return builder.step(Kind.INVERSE, (self._power(base, -exponent),))
        if power % 2:
            return builder.product(step, self._power(base, exponent - ONE))
        return builder.step(Kind.SQUARE, (step,), (power,))

    def _greater(self, one: int, other: int) -> int:
        return one if one == other else self._builder.step(Kind.MAX, (one, other))

    def _negated(self, step: int) -> int:
        return self._builder.sum([(-1.0, step)])
