"""A tree's best strategy at a setting, and the range of its expectation with the best later choices."""

import numpy as np

from cwplang.graph import build
from cwplang.graph.stages import as_tree
from cwplang.model.nodes import TRUE, EventNode, Numeric
from cwplang.model.rational import ONE, Floats
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.goal import Found, Outcome
from cwplang.solvers.interface import BestOptions
from cwplang.solvers.settings.space import Space

_MOST_SUBTRACTED = 40
"""In a tree with up to so many occasions, a rival is taken off each end. That is tighter, but is compiled anew."""
_MOST_STRATEGIES = 60


def within(quantity: Numeric, given: EventNode) -> Numeric:
    """A conditional expectation times its condition's probability."""
    return build.expectation(build.times(quantity, build.indicator(given)))


class Rollback:
    def __init__(self, space: Space, payoff: Numeric, given: EventNode) -> None:
        tree = as_tree(payoff)
        self._tree, self._given, self._forks = tree, given, list(tree.every_fork())
        self.value = tree.rolled_back(given)
        """With the best later choices, times the probability of the condition."""
        self._options = space.goal([each.rolled_back(given) for fork in self._forks for each in fork.options])

    def lead_on(self, rival: Numeric) -> Numeric:
        if len(self._forks) <= _MOST_SUBTRACTED:
            return self._tree.rolled_back(self._given, rival)
        return build.minus(self.value, within(rival, self._given))

    def best_options(self, point: Floats, budget: Budget) -> BestOptions:
        values = self._options.evaluate(point[:, None], budget)[0][:, 0]
        runs = np.split(values, np.cumsum([len(fork.options) for fork in self._forks]))
        best = {id(fork): np.flatnonzero(run == run.max()).tolist() for fork, run in zip(self._forks, runs)}
        return BestOptions(self._tree, best)

    def best_at(self, point: Floats, budget: Budget) -> Numeric:
        """What a strategy pays that is best at a point."""
        taken = {fork: best[0] for fork, best in self.best_options(point, budget).at_forks.items()}
        payoff: Numeric = self._tree.strategy(taken).value
        return payoff


def best_expectations(
    space: Space, payoff: Numeric, given: EventNode, level: float, budget: Budget
) -> extremes.Extremes:
    """The least is where no strategy does well. Each is searched against only once it has spoilt a point."""
    rollback, divisor = Rollback(space, payoff, given), ONE if given is TRUE else within(ONE, given)
    whole = space.goal([rollback.value], divisor)
    start = extremes.local_best(whole, space.region(level), None, budget)
    high = extremes.greatest(whole, space.region(level), start, np.inf, budget.part(0.5))
    losses: list[Numeric] = []
    low = Outcome(high.best, np.inf, False)
    while len(losses) < _MOST_STRATEGIES and low.best.value > -np.inf:
        loss = within(build.times(-ONE, rollback.best_at(low.best.point, budget)), given)
        if loss in losses:
            return extremes.Extremes(low, high)
        losses.append(loss)
        goal, region = space.goal(losses, divisor), space.region(level)
        low = extremes.greatest(goal, region, extremes.local_best(goal, region, None, budget), np.inf, budget.part(0.3))
    reached = -float(whole.evaluate(low.best.point[:, None], budget)[0].min())
    return extremes.Extremes(Outcome(Found(reached, low.best.point), low.ceiling, False) if losses else high, high)
