"""Formulas of expectations, as goals for a search.

What can be subtracted is subtracted first: two plans that share a chain become one chain with the difference of their
rewards, whose bounds are far tighter than those of two.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cwplang.graph import build
from cwplang.model import nodes
from cwplang.model.model import Model
from cwplang.model.nodes import TERMS, TRUE, EventNode, Expectation, Node, Numeric, bottom_up, held_by
from cwplang.model.rational import ONE, ZERO, Floats, from_float
from cwplang.model.real import Real, as_float
from cwplang.network.arithmetic import TRIAL, Arithmetic
from cwplang.network.coordinates import Coordinates
from cwplang.network.elimination import Elimination, Product
from cwplang.network.gates import Gates
from cwplang.network.recipe import Recipe
from cwplang.network.summands import Summand, summands
from cwplang.search.circuit import Builder, Kind
from cwplang.search.goal import Goal


class Compiler:
    """The goals of one compiler share their coordinates, so a point of one is a point of all."""

    def __init__(self, model: Model, checkpoint: Callable[[], None]) -> None:
        self.coordinates, self._builder, self._checkpoint = Coordinates(), Builder(), checkpoint
        self._arithmetic = Arithmetic(self._builder, self.coordinates, self._conditional)
        self.recipe = Recipe(model, self._builder, self.coordinates, self._arithmetic)
        self._gates = Gates(self.recipe, self._builder, checkpoint)
        self._elimination = Elimination(self.recipe, self._builder, model.beliefs.possibility, checkpoint)
        self._totals: dict[tuple[Node, EventNode], int] = {}

    def goal(self, formulas: Sequence[Numeric], divisor: Numeric = ONE) -> Goal:
        """The least of some formulas, over a divisor that is above 0.

        A condition that they all share is not divided out, but joins the divisor.
        """
        parts = [merged(each) for each in (*formulas, divisor)]
        conditions = {each.operands[1] for each in parts if isinstance(each, Expectation)}
        is_plain = len(conditions) <= 1 and all(isinstance(e, Expectation) or not held_by(e) & TERMS for e in parts)
        given = conditions.pop() if is_plain and conditions else TRUE
        assert isinstance(given, EventNode)
        has_divisor = given is not TRUE or divisor is not ONE
        is_convex = is_plain or (all(map(_is_convex, parts)) and _is_linear(parts[-1]))
        if is_plain:
            parts = [build.as_numeric(each.operands[0]) if isinstance(each, Expectation) else each for each in parts]
        *above, below = parts
        parts = [*(build.minus(each, build.times(TRIAL, below)) for each in above), below] if has_divisor else above
        steps = [self._total(each, given) if is_plain else self._arithmetic.step(merged(each)) for each in parts]
        blend = partial(self._blend, tuple(formulas), divisor) if is_convex and len(formulas) > 1 else None
        return Goal(self._builder.circuit(steps), has_divisor, is_plain, is_convex, blend=blend)

    def _blend(self, formulas: Sequence[Numeric], divisor: Numeric, weights: Floats) -> Goal | None:
        """None if it needs coordinates that the formulas don't, which a region for them would lack."""
        known, shares = self.coordinates.count, [from_float(each) for each in weights]
        total = sum(shares, ZERO)
        goal = self.goal(
            [build.linear((share / total, each) for share, each in zip(shares, formulas) if share)], divisor
        )
        return goal if self.coordinates.count == known else None

    def _conditional(self, term: Expectation) -> int:
        quantity, given = term.operands
        assert isinstance(given, EventNode)
        total = self._total(build.as_numeric(quantity), given)
        if given is TRUE:
            return total
        return self._builder.product(total, self._builder.step(Kind.INVERSE, (self._total(ONE, given),)))

    def _total(self, quantity: Numeric, given: EventNode) -> int:
        """The expectation of a quantity where an event holds, and of 0 elsewhere."""
        if (key := (build.as_node(quantity), given)) not in self._totals:
            products = list(map(self._tabulated, summands(self.recipe.tables, quantity, given)))
            self._totals[key] = self._elimination.expectation(products)
        return self._totals[key]

    def _tabulated(self, summand: Summand) -> Product:
        self._checkpoint()
        recipe, events = self.recipe, [each for each in summand.others if isinstance(each, EventNode)]
        quantities = [build.as_node(summand.amount), *(each for each in summand.others if each not in events)]
        factors = list(map(recipe.steps, quantities))
        is_wide = any(recipe.tables.sizes(each) is None for each in events) or _are_tangled(recipe, events)
        if is_wide and (probability := self._gates.probability(build.all_of(events), factors)):
            return [*factors, probability]
        return [*factors, *map(recipe.steps, dict.fromkeys(events))]


def _is_linear(formula: Numeric | Node) -> bool:
    """In any one row."""
    return not held_by(formula) & TERMS or (isinstance(formula, Expectation) and formula.operands[1] is TRUE)


def _is_convex(formula: Numeric) -> bool:
    """In any one row: it is made of linear parts by adding, and by taking the greatest."""

    def keeps_it(node: Node) -> bool:
        if isinstance(node, nodes.Sum):
            return all(as_float(by) > 0 or _is_linear(each) for by, each in zip(node.coefficients, node.operands))
        return isinstance(node, nodes.Apply) and node.function == "max"

    return all(map(keeps_it, bottom_up(build.as_node(formula), lambda each: not _is_linear(each))))


def _are_tangled(recipe: Recipe, events: Sequence[EventNode]) -> bool:
    """Whether they are many gates, and not findings about one variable each."""
    return sum(len(recipe.tables.sizes(each) or ()) > 1 for each in events) > 3


def merged(formula: Numeric) -> Numeric:
    """The same formula, with terms of one condition made one term, and what multiplies a term moved inside it."""
    if not held_by(formula) & TERMS:
        return formula
    made: dict[Node, Any] = {}
    for node in bottom_up(
        build.as_node(formula), lambda each: each.holds & TERMS and not isinstance(each, Expectation)
    ):
        made[node] = _merged(build.rebuilt(node, [made.get(each, build.as_numeric(each)) for each in node.operands]))
    found: Numeric = made.get(build.as_node(formula), formula)
    return found


def _merged(node: Any) -> Any:
    terms = [each for each in node.operands if isinstance(each, Expectation)] if isinstance(node, Node) else []
    if isinstance(node, nodes.Apply) and node.function == "*" and len(terms) == 1:
        (factor,) = (build.as_numeric(each) for each in node.operands if each is not terms[0])
        if not held_by(factor) & TERMS:
            return _like(terms[0], build.times(factor, build.as_numeric(terms[0].operands[0])))
    if not isinstance(node, nodes.Sum) or not terms:
        return node
    inside: dict[Node, list[tuple[Real, Numeric]]] = defaultdict(list)
    outside: list[tuple[Real, Numeric]] = []
    inside[terms[0].operands[1]].append((ONE, node.constant))
    for factor, each in zip(node.coefficients, node.operands):
        if isinstance(each, Expectation):
            inside[each.operands[1]].append((factor, build.as_numeric(each.operands[0])))
        else:
            (outside if each.holds & TERMS else inside[terms[0].operands[1]]).append((factor, build.as_numeric(each)))
    by_condition = {term.operands[1]: term for term in terms}
    return build.linear(
        [*outside, *((ONE, _like(by_condition[e], build.linear(parts))) for e, parts in inside.items())]
    )


def _like(term: Expectation, quantity: Numeric) -> Any:
    """Another quantity's expectation, under the same condition."""
    return build.rebuilt(term, [quantity, term.operands[1]])
