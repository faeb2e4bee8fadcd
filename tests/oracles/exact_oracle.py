"""A two-phase tableau simplex in fractions, for numbers that floats can't hold. It is short enough to trust."""

from fractions import Fraction

from flint import fmpq


def exactly(number):
    """An integer or a fraction, in a form that is quick to work with."""
    return fmpq(int(number.numerator), int(number.denominator))


def as_fraction(number):
    return Fraction(int(number.p), int(number.q))


class Exact:
    """A solver for `oracle.Oracle`."""

    tolerance = 0

    @staticmethod
    def minimum(cost, at_least, equal):
        """The least `cost·y` over `y >= 0`, or None if no y meets the rows. A row is (coefficients, target)."""
        width = len(cost) + len(at_least)
        tableau, basis = [], []
        for index, (coefficients, target) in enumerate([*at_least, *equal]):
            row = [exactly(each) for each in (*coefficients, *(-(k == index) for k in range(len(at_least))), target)]
            tableau.append([-each for each in row] if target <= 0 else row)
            # An artificial column never enters again once it has left, so it needs a number and no entries.
            basis.append(len(cost) + index if index < len(at_least) and target <= 0 else width + index)

        if _descend(tableau, basis, [0] * width + [1] * len(tableau)):
            return None
        for index, row in enumerate(tableau):
            if basis[index] >= width and any(row):
                _pivot(tableau, basis, index, next(column for column, entry in enumerate(row) if entry))
        return _descend(tableau, basis, [*map(exactly, cost), *[0] * (len(at_least) + len(tableau))])


def _descend(tableau, basis, cost):
    """Bland's rule, which can't cycle."""
    while True:
        priced = [(cost[column], row) for column, row in zip(basis, tableau) if cost[column]]
        columns = range(len(tableau[0]) - 1)
        entering = next((j for j in columns if cost[j] < sum(price * row[j] for price, row in priced if row[j])), None)
        if entering is None:
            return as_fraction(sum((price * row[-1] for price, row in priced), fmpq(0)))
        ratios = [(row[-1] / row[entering], basis[i], i) for i, row in enumerate(tableau) if row[entering] > 0]
        _pivot(tableau, basis, min(ratios)[2], entering)


def _pivot(tableau, basis, leaving, entering):
    pivot = tableau[leaving]
    pivot[:] = [entry and entry / pivot[entering] for entry in pivot]
    for row in tableau:
        if row is not pivot and (factor := row[entering]):
            row[:] = [entry - factor * other if other else entry for entry, other in zip(row, pivot)]
    basis[leaving] = entering
