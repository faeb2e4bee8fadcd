"""The price of seeing something: the gap between the tree of choosing with it and that of choosing without.

With a utility, it is the amount that closes the gap once it is taken off every payoff of the first.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build, lower
from cwplang.graph.stages import Tree, as_tree, choice_among
from cwplang.lp.form import LinearForm
from cwplang.model.model import Model
from cwplang.model.nodes import PARAMETRIC, TRUE, Numeric, variables_in
from cwplang.model.plan import Value
from cwplang.model.rational import ZERO, Floats, from_float
from cwplang.model.real import as_float
from cwplang.model.utility import Curve
from cwplang.search.budget import Budget
from cwplang.search.threshold import Attempt, threshold
from cwplang.solvers.interface import Ends, Prices
from cwplang.solvers.paying import PRECISION, after_paying, limits_of
from cwplang.solvers.trees.forest import Forest, Least

_MOST_FORKS = 400
"""With a utility, each price that is tried takes a forest of its own."""
_HALVINGS = 10


class _Sale(NamedTuple):
    forest: Forest
    informed: Tree
    without: Tree


def can_price(model: Model, request: Value, effort: float) -> bool:
    if any(each.holds & PARAMETRIC for each in request.cases):
        return False
    forks = (fork for each in model.decisions for fork in as_tree(each.formula).every_fork())
    return not model.utility or sum(1 for _ in forks) * (len(request.cases) + 1) <= _MOST_FORKS * effort


def prices(engine: Engine, model: Model, request: Value, uninformed: Sequence[int], budget: Budget) -> Prices:
    payoffs, curve = [each.formula for each in model.decisions], model.utility
    seen = {each.id for case in request.cases for each in variables_in(case)}
    grounds = engine.at(request.level, model.beliefs, model.compared(request.given) | seen)

    def utilities(price: float) -> Sequence[Numeric]:
        return after_paying(curve, payoffs, from_float(price)) if isinstance(curve, Curve) else payoffs

    def informed(price: float) -> Tree:
        if request.cases:
            return choice_among(utilities(price), request.cases)
        return Tree(build.apply("max", *(as_tree(each).foreseen() for each in utilities(price))), TRUE)

    free = utilities(0.0)
    without = choice_among([free[at] for at in uninformed], [TRUE])

    @lru_cache(maxsize=2)
    def sale(price: float) -> _Sale:
        forest = Forest(engine, grounds.beliefs, [bought := informed(price), without], request.given.event, budget)
        forest.confine(max(request.level or ZERO, forest.least.value))
        return _Sale(forest, bought, without)

    def least_fall(price: float, other: float) -> fmpq:
        """How much worse the higher of two prices is, wherever the informed choice ends."""
        ends = zip(*(_ends(informed(each)) for each in sorted((price, other))))
        falls = (lower.quantity(build.minus(before.fixed, after.fixed)) for before, after in ends)
        return min(found[0] for each in falls if (found := model.beliefs.possibility.extremes(each)))

    least = sale(0.0).forest.least.value
    result = Prices(least if request.level is None else request.level, least, grounds.contradictions)
    if result.level < least:
        return result
    if curve:
        lowest, highest = limits_of(payoffs)
        proved, reached = _breaking_even(partial(_Ahead, sale, least_fall), highest - lowest, budget)
    else:
        proved, reached = _gaps(*sale(0.0), budget)
    return result._replace(ends=proved, reached=None if proved == reached else reached)


def _gaps(forest: Forest, informed: Tree, without: Tree, budget: Budget) -> tuple[Ends, Ends]:
    """As proved, and as reached."""
    low = forest.greatest_lead(without, forest.value(informed), budget.part(0.5))
    high = forest.greatest_lead(informed, forest.value(without), budget)
    return _as_prices(low.proved, high.proved), _as_prices(low.reached, high.reached)


def _as_prices(least: fmpq | None, greatest_negated: fmpq | None) -> Ends:
    assert least is not None and greatest_negated is not None
    return max(min(least, -greatest_negated), ZERO), max(-greatest_negated, ZERO)


def _breaking_even(ahead: Callable[[bool], "_Ahead"], spread: float, budget: Budget) -> tuple[Ends, Ends]:
    """The same, with a utility."""
    ceiling, top = ahead(True).limit(spread, 0.0, PRECISION * spread, budget.part(0.6))
    floor, bottom = ahead(False).limit(0.0, ceiling + PRECISION * spread, PRECISION * spread, budget)
    return (from_float(min(floor, top)), from_float(ceiling)), (from_float(min(bottom, top)), from_float(top))


def _ends(tree: Tree) -> list[Tree]:
    """Under a utility, only these pay anything."""
    return [each for each in (tree, *(e for fork in tree.every_fork() for e in fork.options)) if not each.forks]


class _Ahead:
    """That under some distribution buying at a price, or else not buying, does at least as well as the other.

    Its points are strategies of that side: an option for each fork, in the tree's order.
    """

    def __init__(self, sale: Callable[[float], _Sale], least_fall: Callable[[float, float], fmpq], buys: bool) -> None:
        self._sale, self._least_fall, self._buys = sale, least_fall, buys
        self._proof: tuple[float, fmpq] | None = None
        """A price, and the most that the lead can be there."""
        self._was_cut_short = False
        """Once a search has been, that bound does better than further searches with less work."""

    def limit(self, hard: float, easy: float, precision: float, budget: Budget) -> tuple[float, float]:
        """The price nearest to `hard` at which it holds: as proved, and as reached."""
        found = threshold(self, hard, easy, precision, budget)
        reached = easy if found.reached is None else found.reached
        if found.is_settled or found.proved is None or not self._proof:
            return reached if found.is_settled else hard, reached
        # What is left of the lead is gone once every payoff's utility has moved by as much.
        (start, lead), proved = self._proof, found.proved
        short = start
        for _ in range(_HALVINGS):
            middle = (short + proved) / 2
            short, proved = (short, middle) if self._least_fall(start, middle) > lead else (middle, proved)
        return proved, reached

    def attempt(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        _, tree, _, found = self._near(at, guess)
        return _as_attempt(tree, found)

    def decide(self, at: float, guess: Floats | None, budget: Budget) -> Attempt:
        if self._was_cut_short or (self._proof and budget.left <= 0):
            return Attempt(False, 0.0, np.empty(0))
        forest, tree, rival, found = self._near(at, guess)
        if not _as_attempt(tree, found).is_met:
            found = forest.greatest_lead(tree, rival, budget, found)
            if found.proved is not None and found.proved <= 0:
                self._proof, self._was_cut_short = (at, -found.proved), not _as_attempt(tree, found).is_met
        return _as_attempt(tree, found)

    def _near(self, at: float, guess: Floats | None) -> tuple[Forest, Tree, LinearForm, Least]:
        forest, informed, without = self._sale(at)
        tree, other = (informed, without) if self._buys else (without, informed)
        options = zip(tree.every_fork(), () if guess is None else guess.tolist())
        taken, rival = {id(fork): int(option) for fork, option in options if option >= 0}, forest.value(other)
        return forest, tree, rival, forest.some_lead(tree, rival, taken)


def _as_attempt(tree: Tree, found: Least) -> Attempt:
    assert found.reached is not None and found.taken is not None
    point = np.array([found.taken.get(id(fork), -1) for fork in tree.every_fork()], float)
    return Attempt(found.reached <= 0, -as_float(found.reached), point, found.proved is not None and found.proved > 0)
