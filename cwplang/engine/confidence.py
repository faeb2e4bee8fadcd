"""With how much confidence bets follow from those of a cone."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from cwplang.lp.cone import Cone
from cwplang.lp.form import Form
from cwplang.lp.problem import Row, Sense
from cwplang.model.rational import ONE


def least_confidence(cone: Cone, bets: Sequence[Form]) -> fmpq:
    """The confidence with which all the bets, each scaled for a confidence of 1, can be inferred."""
    least = ONE
    for confidence in _confidences(cone, [bet for bet in bets if bet.entries or bet.pieces]):
        if not (least := min(least, confidence)):
            break
    return least


def _confidences(cone: Cone, bets: Sequence[Form]) -> Iterator[fmpq]:
    """The least `L(y)` with `-g·y = 1`. A spare column that costs 1 caps it at 1, and keeps the program feasible."""
    spare = Form.column(cone.width)
    program = cone.program([Row(spare - bet, Sense.OFF, ONE, is_lazy=True) for bet in bets], columns=1)
    for row in range(cone.height, cone.height + len(bets)):
        program.require(row, Sense.EQUAL)
        yield program.minimum(cone.loss + spare).value
        program.require(row, Sense.OFF)
