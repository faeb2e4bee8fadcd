"""The stretches over which the judgments force a utility to be flat."""

from collections.abc import Iterator

from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.model.bound import Bound
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS
from cwplang.model.utility import Judged


def reconciled_utilities(engine: Engine, utility: Judged) -> CredalSet:
    """The rises that the reconciled judgments allow."""
    beliefs = engine.reconciled(utility.beliefs, [0]).beliefs
    return CredalSet(engine.cone(beliefs, [beliefs.variables[0].chance(0)]), ALWAYS, ZERO)


def flat_stretches(engine: Engine, utility: Judged) -> Iterator[tuple[int, list[Bound]]]:
    """The position of each stretch that can have no rise, with the fewest bounds that see to it."""
    credal, rises = reconciled_utilities(engine, utility), utility.beliefs.variables[0]
    # The set's own program joins the two sides of a sharp judgment, and so could not say which of them to blame.
    program, bets = credal.cone.program([credal.cone.given(ALWAYS)]), credal.cone.bets
    credal.cone.cap(program, ZERO)
    for at in range(len(rises.values)):
        fall = -credal.cone.expect(rises.chance(at).quantity, plainly=True)
        if not program.minimum(fall).value:
            proof = evidence.pruned(program.fork(), fall, (bet.row for bet in bets), lambda most: not most.value)
            yield at, [bet.bound for bet in bets if bet.row in proof.prices]
