"""What would change a recommendation: the choice at every value of each input, within a bounded amount of work."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Allowance, Spent
from cwplang.engine.groups import Engine, EngineForVariants
from cwplang.model.model import Model
from cwplang.model.plan import Choose, Recommend
from cwplang.model.rational import ZERO
from cwplang.queries import choose
from cwplang.queries.changes import Line, Stretch, Trial, roundest
from cwplang.queries.inputs import Dial, Supposer, dials_about, ends_of
from cwplang.queries.result import Interval, interval, real

MOST_INPUTS = 12

_CHECKPOINTS = 70_000
"""The work allowed on a small model."""
_SMALL = 400
"""A model with so many bounds takes about twice as long from one checkpoint to the next."""
_SHARE_OF_SEARCH = 1 / 30
"""Of a query's budget for a search over settings: what one trial has."""
_FIRST_TRIALS = 5
"""The first trials of an input are no farther apart than its limits over this."""
_WIDEST_RATIO = 30


class Part(NamedTuple):
    from_: float
    to: float
    choice: tuple[str, ...]
    """Empty where it was not worked out."""


class WhatIf(NamedTuple):
    input: str
    stated: Interval
    parts: tuple[Part, ...]
    regret_left: float | None
    """The greatest regret found with the input set within `stated`: what knowing it would leave."""


class Findings(NamedTuple):
    what_if: list[WhatIf]
    left_out: list[str]
    """The inputs past the twelve whose ends move the choice's lead most."""
    untried: list[str]
    """The inputs that the work allowed did not reach."""
    rules: dict[str, tuple[str, ...]]
    """For each strategy that was the choice somewhere, what it does."""


def least_regret(request: Recommend, *others: str) -> Choose:
    return Choose(("regret", *others), ZERO, request.given, None)


def what_if(engine: Engine, model: Model, request: Recommend, choice: str) -> Findings:
    variables = model.compared(request.given)
    dials = dials_about(engine, model, variables, with_utility=True)
    size = sum(len(group.bounds) for group in model.beliefs.groups_about(variables))
    allowance = Allowance(engine.control, _CHECKPOINTS / (1 + size / _SMALL), _SHARE_OF_SEARCH)
    ranked = dials
    if len(dials) > MOST_INPUTS:
        kept = allowance.left = allowance.left / 2
        ranked = _Explorer(allowance, model, request).by_influence(dials, choice)
        allowance.left += kept
    explorer, found = _Explorer(allowance, model, request), []
    engine.control.expect(len(ranked[:MOST_INPUTS]))
    with suppress(Spent):
        for dial in ranked[:MOST_INPUTS]:
            found.append(explorer.along(dial))
            engine.control.advance()
    left_out = [dial.name for dial in ranked[MOST_INPUTS:]]
    tried = {*left_out, *(each.input for each in found)}
    return Findings(found, left_out, [dial.name for dial in dials if dial.name not in tried], explorer.rules)


class _Explorer:
    """Once its allowance has stopped it, perhaps halfway through compiling a recipe, it must not be used again."""

    def __init__(self, allowance: Allowance, model: Model, request: Recommend) -> None:
        self._supposer = Supposer(EngineForVariants(allowance), model, request.given, request.origin)
        self._request = least_regret(request)
        self.rules: dict[str, tuple[str, ...]] = {}

    def by_influence(self, dials: Sequence[Dial], choice: str) -> list[Dial]:
        """As many of the inputs as there is work for, first those whose ends move the choice's lead most."""
        moves = []
        with suppress(Spent):
            for dial, (low, high) in zip(dials, ends_of(dials)):
                ends = ((low, high), (high, low)) if low < high else ()
                answers = [self._supposer.at_end(dial, *each, self._choose)[1] for each in ends]
                leads = [_lead(each, choice) for each in answers if each]
                moves.append(max(leads, default=0) - min(leads, default=0))
        return [dial for _, dial in sorted(zip(moves, dials), key=lambda each: -each[0])]

    def along(self, dial: Dial) -> WhatIf:
        """Raises Spent if the work allowed ends before the first trials do. After them, changes are left roughly placed."""
        (low, high), regrets = dial.limits, list[float]()
        line = Line(low, high, dial.limits)

        def trial(at: fmpq, found: choose.ChooseResult | None) -> Trial:
            if not found or not (found.proved or len(found.chosen["regret"]) == 1):
                return Trial(at, ())
            best = found.chosen["regret"]
            self.rules |= {each.name: each.rules for each in found.expectations if each.rules and each.name in best}
            if dial.stated[0] <= at <= dial.stated[1]:
                regrets.append(found.worst_regret or 0)
            return Trial(at, best, found.scores)

        def attempt(at: fmpq) -> Trial | None:
            with suppress(Spent):
                return trial(at, self._supposer.at(dial, at, self._choose))
            return None

        first, last = (trial(*self._supposer.at_end(dial, *each, self._choose)) for each in ((low, high), (high, low)))
        inner = [at for at in _first_values(dial, line) if first.at < at < last.at]
        trials = [first, *(trial(at, self._supposer.at(dial, at, self._choose)) for at in inner), last]
        parts = _to_limits(line.stretches(trials, attempt), dial, line)
        return WhatIf(dial.name, interval(*dial.stated), parts, max(regrets, default=None))

    def _choose(self, model: Model) -> choose.ChooseResult:
        return choose.answer(self._supposer.engine, model, self._request)


def _first_values(dial: Dial, line: Line) -> list[fmpq]:
    """The limits, the ends of the stated range, even steps between those, and steps by ratio away from a rare event."""
    (low, high), found = dial.limits, [dial.limits[0]]
    for left, right in pairwise(sorted({*dial.limits, *dial.stated})):
        count = int((_FIRST_TRIALS * (right - left) / (high - low)).ceil())
        step = (right - left) / count
        found += [roundest(left + step * at - step / 8, left + step * at + step / 8) for at in range(1, count)]
        found.append(right)
    for left, right in list(pairwise(found)):
        if any(
            0 < _WIDEST_RATIO * near < far for near, far in ((left - low, right - low), (high - right, high - left))
        ):
            found.append(line.between(left, right))
    return found


def _to_limits(stretches: list[Stretch], dial: Dial, line: Line) -> tuple[Part, ...]:
    """Without a tie that holds at a limit alone, and from one limit to the other."""
    wide = [each for each in stretches if not line.is_point(each.start, each.end)] or stretches
    cuts = [dial.limits[0], *(each.start for each in wide[1:]), dial.limits[1]]
    return tuple(Part(real(start), real(end), each.best) for (start, end), each in zip(pairwise(cuts), wide))


def _lead(found: choose.ChooseResult, choice: str) -> float:
    """How far the middle of one decision's expectation is above that of every other."""
    middles = {each.name: ((each.lower or 0) + (each.upper or 0)) / 2 for each in found.expectations}
    return middles.pop(choice, 0) - max(middles.values(), default=0)
