"""`tornado`: how far each input moves a term, when it is set to one of its ends and then to the other."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil, inf
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Spent
from cwplang.engine.groups import Engine
from cwplang.engine.what_if import Input
from cwplang.model.model import Model
from cwplang.model.plan import Asked, Tornado
from cwplang.model.rational import ZERO
from cwplang.queries.inputs import (
    Dial,
    Supposer,
    allowance_for,
    are_all_points,
    at_end,
    dials_about,
    ends_of,
    find_all_stated,
)
from cwplang.queries.result import Interval, Result, interval
from cwplang.queries.tails import open_shapes
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Ends, Range
from cwplang.solvers.linear.variants import summands_of

_SEARCHES = 2
"""All the bars together may search as long as so many queries."""
_MOST_ONE_BY_ONE = 200
"""Among more inputs than this, the work allowed runs out before so many are tried. The rest then need no range."""
_MOST_SUMMED = 2_000

ShortCut = Callable[[Sequence[tuple[Input, fmpq]]], list[Range | None]]
"""The term's range with each of some inputs set to a value; None where the whole model must be asked."""


class Swing(NamedTuple):
    input: str
    ends: Interval
    low: Interval | None
    """The term's range with the input at its lower end. None if it has none there."""
    high: Interval | None
    gap: float | None
    """Between the middles of those two or, if they were searched for, of what the search reached."""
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
    singles: tuple[Swing, ...]
    """Otherwise, the inputs that are points again, each set to its limits: among the bars they have no gap."""
    open_shapes: tuple[str, ...]
    """The continuous variables that leave a range which is no input's."""
    untried: tuple[str, ...]
    """The inputs that the work allowed did not reach."""
    proved: bool


def answer(engine: Engine, model: Model, request: Tornado) -> TornadoResult:
    asked, term = request.asked, request.asked.term
    variables = term.variables if asked.formula is None else [each.id for each in model.inputs_of([asked.formula])]
    (now,) = solver_for(engine, model).ranges([asked], None, None)
    dials = dials_about(engine, model, variables)
    quickly, most = _short_cut(engine, model, request, now)
    within_reach = dials[:most]
    find_all_stated(engine, model, within_reach)
    ends = dict(zip(within_reach, ends_of(dials)))
    points = {dial: dial.limits for dial, (lower, upper) in ends.items() if lower == upper}
    swings_to = partial(_swings, engine, model, request, variables, quickly)
    swings = swings_to(ends)
    bars = _widest_first(swings[dial] for dial in dials if dial in swings)
    widened = swings_to({dial: points[dial] for dial in points if dial in swings})
    singles = _widest_first(widened[dial] for dial in points if dial in widened)
    return TornadoResult(
        term=term.text,
        now=_shown(now),
        to_limits=bool(dials) and are_all_points(dials),
        bars=bars,
        singles=singles,
        open_shapes=open_shapes(model.beliefs, variables),
        untried=tuple(dial.name for dial in dials if dial not in (widened if dial in points else swings)),
        proved=now.is_settled and all(bar.proved for bar in (*bars, *singles)),
        contradictions=now.contradictions,
    )


def _widest_first(bars: Iterable[Swing]) -> tuple[Swing, ...]:
    return tuple(sorted(bars, key=lambda bar: inf if bar.gap is None else -float(f"{bar.gap:.7g}")))


def _short_cut(engine: Engine, model: Model, request: Tornado, now: Range) -> tuple[ShortCut | None, int | None]:
    """A way round asking the whole model about each input, if the term has one; and how many inputs are within reach."""
    asked, origin = request.asked, request.origin
    if (formula := asked.formula) is not None:
        from cwplang.solvers.settings.variants import ranges_with_inputs_set

        return lambda each: ranges_with_inputs_set(engine, model, formula, now.ends, each, origin, _SEARCHES), None
    summed, singly = (ceil(each * max(engine.control.effort, 1)) for each in (_MOST_SUMMED, _MOST_ONE_BY_ONE))
    if not asked.over and (summands := summands_of(engine, asked.beliefs, asked.term, summed)):
        return lambda settings: [summands.with_set(*each, origin) for each in settings], summed
    return None, singly


def _swings(
    engine: Engine,
    model: Model,
    request: Tornado,
    variables: Collection[int],
    quickly: ShortCut | None,
    ends: dict[Dial, Ends],
) -> dict[Dial, Swing]:
    quick = _all_at_once(quickly, ends) if quickly and ends else {}
    others = {dial: each for dial, each in ends.items() if dial not in quick}
    allowance = allowance_for(engine, model, variables, min(_SEARCHES / (2 * len(others) or 1), 1))
    supposer = Supposer(allowance, model, request.asked.term.condition, request.origin)
    return quick | _one_by_one(engine, supposer, request.asked, others)


def _all_at_once(quickly: ShortCut, ends: dict[Dial, Ends]) -> dict[Dial, Swing]:
    """The bars that the short cut can give."""
    settings = [(dial, end) for dial, both in ends.items() for end in dict.fromkeys(both)]
    found = dict(zip(settings, quickly([(dial.input, end) for dial, end in settings])))
    return {
        dial: _swing(dial.name, interval(lower, upper), found[dial, lower], found[dial, upper])
        for dial, (lower, upper) in ends.items()
        if found[dial, lower] and found[dial, upper]
    }


def _one_by_one(engine: Engine, supposer: Supposer, asked: Asked, ends: dict[Dial, Ends]) -> dict[Dial, Swing]:
    """As many of the bars as the supposer has work for."""

    def range_in(changed: Model) -> Range:
        return solver_for(supposer.engine, changed).ranges([asked._replace(beliefs=changed.beliefs)], None, None)[0]

    found = {}
    engine.control.expect(len(ends))
    with suppress(Spent):
        for dial, (lower, upper) in ends.items():
            range_at = partial(supposer.at, dial, question=range_in)
            first, low = at_end(lower, upper, range_at)
            last, high = (first, low) if lower == upper else at_end(upper, lower, range_at)
            found[dial] = _swing(dial.name, interval(first, last), low, high)
            engine.control.advance()
    return found


def _swing(name: str, ends: Interval, *ranges: Range | None) -> Swing:
    low, high = map(_shown, ranges)
    gap = None
    if low and high:
        # The slack of an unfinished proof can be wider than the gap itself.
        first, last = (sum(interval(*e.reached) if e and e.reached else shown) for e, shown in zip(ranges, (low, high)))
        gap = abs(last - first) / 2
    return Swing(name, ends, low, high, gap, all(each.is_settled for each in ranges if each))


def _shown(found: Range | None) -> Interval | None:
    """What a search reached has none of its proof's slack, which could hide a small gap. An end that may be 0 is 0."""
    if not found or not found.ends:
        return None
    if not (found.is_settled and found.reached):
        return interval(*found.ends)
    return interval(*(end if end * proved > 0 else ZERO for end, proved in zip(found.reached, found.ends)))
