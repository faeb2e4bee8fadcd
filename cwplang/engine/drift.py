"""How the rounding in each round of a repair carries over to the later ones, to first order.

An error is a list with a signed part from each round's own rounding. A threshold that came out too high makes the next too low,
so the parts largely cancel. Adding up their sizes instead would make the estimate grow exponentially with the rounds.
"""

import numpy as np

from cwplang.lp.clique import Indices
from cwplang.model.rational import Floats


class Drift:
    def __init__(self, bets: int) -> None:
        self._errors: list[Floats] = []
        """Of each round's threshold."""
        self._rounds, self._slopes = np.zeros(bets, np.int64), np.zeros(bets)
        """The round that fixed each bet, and how fast the bet was sliding then."""

    def add_round(self, error: Floats, bets: Indices, slopes: Floats) -> None:
        """`error` has one more part than the last round's."""
        self._rounds[bets], self._slopes[bets] = len(self._errors), slopes
        self._errors.append(error)

    def weighted(self, bets: Indices, weights: Floats) -> Floats:
        """The error in a weighted sum of some bets' slides."""
        total, by_round = np.zeros(len(self._errors)), np.bincount(self._rounds[bets], weights * self._slopes[bets])
        for at in by_round.nonzero()[0].tolist():
            total[: at + 1] += by_round[at] * self._errors[at]
        return total
