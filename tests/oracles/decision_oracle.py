"""`choose`, `ask` and `value` by brute force: a program for every pair of decisions and every strategy."""

from fractions import Fraction
from itertools import product

import numpy as np
from oracle import Oracle


class Level:
    """The distributions that a query sees, scaled so that its condition has probability 1."""

    def __init__(self, oracle: Oracle, variables, given, at):
        self.oracle, self.given = oracle, given
        bounds = oracle.reconciled(variables) if at is None else oracle.stated(variables)
        least = oracle.least_loss(bounds, given)
        self.level = least if at is None else at
        self.is_empty = self.level < least - oracle.solver.tolerance
        self.rows = [*oracle.cone(bounds), (-oracle.loss, -self.level)]

    def lowest(self, x, nonnegative=()):
        """The least E(x), where each of `nonnegative` has an expectation of 0 or more. None if that is nowhere."""
        row = self.oracle.row
        rows = [*self.rows, *((row(each), 0) for each in nonnegative)]
        return self.oracle.solver.minimum(row(x * self.given), rows, [(row(self.given), 1)])

    def highest(self, x, nonnegative=()):
        found = self.lowest(-x, nonnegative)
        return None if found is None else -found

    def lowest_with_maxima(self, x, groups):
        """The least of E(x) plus, for each group, the largest expectation in it. Those must not be negative."""
        row, spare = self.oracle.row, np.eye(len(groups), dtype=int).tolist()
        none = [0] * len(groups)
        rows = [([*each, *none], target) for each, target in self.rows]
        rows += [([*row(-y * self.given), *own], 0) for own, group in zip(spare, groups) for y in group]
        cost = [*row(x * self.given), *[1] * len(groups)]
        return self.oracle.solver.minimum(cost, rows, [([*row(self.given), *none], 1)])


def choose(level, payoffs, optimism):
    """Each decision's range, each criterion's choice, and the least worst regret."""
    slack = level.oracle.solver.tolerance
    ranges = {name: (level.lowest(x), level.highest(x)) for name, x in payoffs.items()}
    least_lead = {(a, b): 0 if a == b else level.lowest(payoffs[a] - payoffs[b]) for a, b in product(payoffs, repeat=2)}
    regrets = {name: max(-least_lead[name, other] for other in payoffs) for name in payoffs}

    def best(scores):
        return [name for name, score in scores.items() if score >= max(scores.values()) - slack]

    def blend(share):
        return best({name: share * upper + (1 - share) * lower for name, (lower, upper) in ranges.items()})

    def can_be_best(x):
        return level.lowest(0 * x, [(x - other) * level.given for other in payoffs.values()]) is not None

    chosen = {
        "maximin": blend(0),
        "maximax": blend(1),
        "hurwicz": blend(optimism),
        "interval": [name for name in payoffs if all(low <= ranges[name][1] + slack for low, _ in ranges.values())],
        "maximal": [name for name in payoffs if all(least_lead[other, name] <= slack for other in payoffs)],
        "admissible": [name for name, x in payoffs.items() if can_be_best(x)],
        "regret": best({name: -regret for name, regret in regrets.items()}),
    }
    return ranges, chosen, min(regrets.values())


def parts(level, x, payoffs):
    """The stretch of E(x) in which each decision can be best. A term's condition is no condition of the decision."""
    found = {}
    for name, payoff in payoffs.items():
        leads = [payoff - other for other in payoffs.values()]
        if (low := level.lowest(x, leads)) is not None:
            found[name] = low, level.highest(x, leads)
    return found


def gains(level, payoffs, sights, price=0, utility=lambda money: money):
    """The least and the most by which looking first, at that price, beats deciding blind."""
    blind = [np.array([Fraction(utility(money)) for money in x]) for x in payoffs]
    paid = [np.array([Fraction(utility(money - price)) for money in x]) for x in payoffs]
    floor = min(min(x) for x in (*blind, *paid))
    blind, paid = [x - floor for x in blind], [x - floor for x in paid]
    least = min(level.lowest_with_maxima(-x, [[y * sight for y in paid] for sight in sights]) for x in blind)
    strategies = (sum(x * sight for x, sight in zip(picks, sights)) for picks in product(paid, repeat=len(sights)))
    return least, max(-level.lowest_with_maxima(-strategy, [blind]) for strategy in strategies)
