"""With how much confidence bets follow from those of a cone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from flint import fmpq

from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.model.bound import Stakes, Term
from cwplang.model.rational import ONE

_FIRST_BATCH, _LARGEST_BATCH = 64, 512


def least_confidence(cone: Cone, bets: Iterable[LinearForm]) -> fmpq:
    """The confidence with which all the bets, each scaled for a confidence of 1, can be inferred. It stops at a 0."""
    least, size, waiting = ONE, _FIRST_BATCH, (bet for bet in bets if bet.entries or bet.pieces)
    while batch := list(islice(waiting, size)):
        for confidence in _confidences(cone, batch):
            if not (least := min(least, confidence)):
                return least
        size = min(2 * size, _LARGEST_BATCH)
    return least


def inferable(cone: Cone, term: Term, confidence: fmpq) -> fmpq:
    """The greatest p such that `term >= p` can be inferred with confidence c. Let m be the term's least possible value.

    The bound's own line must lie under the loss: `L >= c (p - x) / scale` wherever `x = E(term)`.
    """
    extremes = cone.beliefs.possibility.extremes(term.quantity, term.given)
    assert extremes
    least, greatest = extremes
    excess = cone.expect(term.quantity.shifted(-least), term.given, plainly=True)
    if cone.beliefs.stakes is Stakes.RANGE:
        # The scale is the range, so p is the least x + L · range / c.
        cost = excess + cone.loss * ((greatest - least) / confidence)
        return min(least + cone.program([cone.given(term.given)]).minimum(cost, exactly=bool(least)).value, greatest)
    # The scale is p - m, so p - m is the least (x - m) / (1 - L / c): a ratio, whose denominator is normalised to 1.
    # The spare column caps the answer at the greatest possible value, and keeps the program feasible.
    spare = LinearForm.column(cone.width)
    norm = Row(cone.mass(term.given) - cone.loss * (ONE / confidence) + spare, Sense.EQUAL, ONE)
    program, cost = cone.program([norm], columns=1), excess + spare * (greatest - least)
    return least + program.minimum(cost, exactly=bool(least)).value


def _confidences(cone: Cone, bets: Sequence[LinearForm]) -> Iterator[fmpq]:
    """The least `L(y)` with `-g·y = 1`. A spare column that costs 1 caps it at 1, and keeps the program feasible."""
    spare = LinearForm.column(cone.width)
    program = cone.program([Row(spare - bet, Sense.OFF, ONE, is_lazy=True) for bet in bets], columns=1)
    program.needs_prices = False
    for row in range(cone.height, cone.height + len(bets)):
        program.require(row, Sense.EQUAL)
        yield program.minimum(cone.loss + spare).value
        program.require(row, Sense.OFF)
