"""Under sure loss a decision has two distances, as stated and in the reconciled model. One orders, and one breaks ties."""

from collections import Counter
from collections.abc import Callable, Sequence

from cwplang.model.beliefs import Settling
from cwplang.model.rational import ZERO
from cwplang.solvers.interface import Standing, Standings


def with_ties_broken(first: Standings, settling: Settling, again: Callable[[Sequence[int]], Standings]) -> Standings:
    """`first` is on the engine's `ranked` grounds. `again` measures some decisions on its `tie_breaking` grounds.

    The distance that is reported is always Nau's own, as stated. Settled evenly, that is the second, so every decision needs it.
    """
    reports_both, counts = settling is Settling.EVENLY, Counter(each.order for each in first.decisions)
    wanted = [at for at, each in enumerate(first.decisions) if each.order and (reports_both or counts[each.order] > 1)]
    if not wanted and not reports_both:
        return first
    second, decisions = again(wanted), list(first.decisions)
    for at in wanted:
        decisions[at] = _joined(decisions[at], second.decisions[at], reports_both)
    return first._replace(decisions=decisions, incoherence=(second if reports_both else first).incoherence)


def _joined(first: Standing, second: Standing, reports_both: bool) -> Standing:
    assert first.distance is not None
    order = first.distance, second.distance or ZERO
    if not reports_both:
        return first._replace(order=order)
    as_stated = None if second.bracket else order[1]
    return first._replace(order=order, distance=as_stated, reconciled=first.distance, bracket=second.bracket)
