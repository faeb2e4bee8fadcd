"""What `check` and `reconcile` add when they are about a judged utility."""

from typing import NamedTuple

from cwplang.engine.flatness import flat_stretches, reconciled_utilities
from cwplang.engine.groups import Engine
from cwplang.model.bound import Term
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
    credal = reconciled_utilities(engine, utility)
    return tuple(Band(real(x), *interval(*credal.range(Term(utility.quantity(x))))) for x in utility.outcomes)


def breaches(engine: Engine, utility: Judged) -> tuple[Breach, ...]:
    found = []
    for at, bounds in flat_stretches(engine, utility):
        refs = tuple(map(Ref.to, bounds))
        found.append(Breach(interval(*utility.outcomes[at : at + 2]), tuple(sorted({ref.line for ref in refs})), refs))
    return tuple(found)
