"""`tornado`: how far each input moves a term, when it is set to one of its ends and then to the other."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from cwplang.control import Allowance
from cwplang.engine.groups import Engine, EngineForVariants
from cwplang.model.model import Model
from cwplang.model.plan import Tornado
from cwplang.model.rational import ZERO
from cwplang.queries.inputs import Supposer, are_all_points, dials_about, ends_of
from cwplang.queries.result import Interval, Result, interval
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Range

_SEARCHES = 8
"""All the bars together may search as long as so many queries."""


class Swing(NamedTuple):
    input: str
    ends: Interval
    low: Interval | None
    """The term's range with the input at its lower end. None if it has none there."""
    high: Interval | None
    gap: float | None
    """Between the middles of those two."""
    proved: bool
    """If not, a search ran out of effort: each range holds the true one, and may be wider."""


@dataclass(frozen=True, kw_only=True)
class TornadoResult(Result):
    query = "tornado"
    term: str
    now: Interval | None
    """The term's range with no input set."""
    to_limits: bool
    """Whether every input is a point, so that the ends are the inputs' limits."""
    bars: tuple[Swing, ...]
    proved: bool


def answer(engine: Engine, model: Model, request: Tornado) -> TornadoResult:
    asked, term = request.asked, request.asked.term
    variables = term.variables if asked.formula is None else [each.id for each in model.inputs_of([asked.formula])]
    (now,) = solver_for(engine, model).ranges([asked], None, None)
    dials = dials_about(engine, model, variables)
    own = EngineForVariants(Allowance(engine.control, inf, min(_SEARCHES / (2 * len(dials) or 1), 1)))
    supposer = Supposer(own, model, term.condition, request.origin)

    def range_in(changed: Model) -> Range:
        return solver_for(own, changed).ranges([asked._replace(beliefs=changed.beliefs)], None, None)[0]

    bars = []
    engine.control.expect(len(dials))
    for dial, (lower, upper) in zip(dials, ends_of(dials)):
        first, low = supposer.at_end(dial, lower, upper, range_in)
        last, high = (first, low) if lower == upper else supposer.at_end(dial, upper, lower, range_in)
        bars.append(_swing(dial.name, interval(first, last), low, high))
        engine.control.advance()
    return TornadoResult(
        term=term.text,
        now=_shown(now),
        to_limits=bool(dials) and are_all_points(dials),
        bars=tuple(sorted(bars, key=lambda bar: inf if bar.gap is None else -float(f"{bar.gap:.7g}"))),
        proved=now.is_settled and all(bar.proved for bar in bars),
        contradictions=now.contradictions,
    )


def _swing(name: str, ends: Interval, *ranges: Range | None) -> Swing:
    low, high = map(_shown, ranges)
    gap = abs(sum(high) - sum(low)) / 2 if low and high else None
    return Swing(name, ends, low, high, gap, all(each.is_settled for each in ranges if each))


def _shown(found: Range | None) -> Interval | None:
    """What a search reached has none of its proof's slack, which could hide a small gap. An end that may be 0 is 0."""
    if not found or not found.ends:
        return None
    if not (found.is_settled and found.reached):
        return interval(*found.ends)
    return interval(*(end if end * proved > 0 else ZERO for end, proved in zip(found.reached, found.ends)))
