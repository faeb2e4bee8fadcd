"""What `check` and `reconcile` add when they are about a judged utility."""

from typing import NamedTuple

from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.model.bound import Term
from cwplang.model.rational import ZERO
from cwplang.model.table import ALWAYS
from cwplang.model.utility import Judged
from cwplang.queries.result import Interval, Ref, interval, real


class Band(NamedTuple):
    """The range of the utility at an outcome, in the reconciled model."""

    outcome: float
    lower: float
    upper: float


class Breach(NamedTuple):
    """A stretch that is forced to be flat, and the bounds that force it."""

    stretch: Interval
    lines: tuple[int, ...]
    bounds: tuple[Ref, ...]


def band(engine: Engine, utility: Judged) -> tuple[Band, ...]:
    credal = _reconciled(engine, utility)
    return tuple(Band(real(x), *interval(*credal.range(Term(utility.quantity(x))))) for x in utility.outcomes)


def breaches(engine: Engine, utility: Judged) -> tuple[Breach, ...]:
    credal, found = _reconciled(engine, utility), []
    program, bets = credal.program(), credal.cone.bets
    for at, stretch in enumerate(zip(utility.outcomes, utility.outcomes[1:])):
        fall = -credal.cone.expect(utility.beliefs.variables[0].chance(at).quantity, plainly=True)
        if not program.minimum(fall).value:
            proof = evidence.pruned(program.fork(), fall, (bet.row for bet in bets), lambda most: not most.value)
            needed = [Ref.to(bet.bound) for bet in bets if bet.row in proof.prices]
            found.append(Breach(interval(*stretch), tuple(sorted({ref.line for ref in needed})), tuple(needed)))
    return tuple(found)


def _reconciled(engine: Engine, utility: Judged) -> CredalSet:
    beliefs = engine.reconciled(utility.beliefs, [0]).beliefs
    return CredalSet(engine.cone(beliefs, [beliefs.variables[0].chance(0)]), ALWAYS, ZERO)
