"""What would change a recommendation: the choice at every value of each input, within a bounded amount of work."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf, isfinite
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Allowance, Spent
from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Choose, Recommend
from cwplang.model.rational import ZERO
from cwplang.queries import choose
from cwplang.queries.changes import Line, Stretch, Trial, roundest
from cwplang.queries.inputs import Dial, Supposer, allowance_for, at_end, dials_about, ends_of
from cwplang.queries.result import Interval, interval, real

MOST_INPUTS = 12

_LEAST_FOR_A_DECISION = 70
"""The checkpoints that following even one input would take. With less to spare, no trial is begun."""
_SHARE_OF_SEARCH = 1 / 30
"""Of a query's budget for a search over settings: what one trial has."""
_UNFINISHED_SEARCH = 6_000
"""What a trial that spends all of that counts for, in checkpoints."""
_FIRST_TRIALS = 4
"""The first trials of an input are no farther apart than its limits over this."""
_WIDEST_RATIO = 30
_MOST_TRIED_AT_ENDS = 24
"""With more inputs, a recipe's are ranked from estimates, since two trials of each would take all the work allowed."""

_Answers = dict[tuple[Dial, fmpq], choose.ChooseResult | None]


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
    allowance = allowance_for(engine, model, variables, _SHARE_OF_SEARCH)
    if _LEAST_FOR_A_DECISION * len(model.decisions) > allowance.left:
        return Findings([], [], [dial.name for dial in dials], {})
    ranked = dials
    answers: _Answers = {}
    if len(dials) > _MOST_TRIED_AT_ENDS and (moves := _estimated_moves(engine, model, request, dials, choice)):
        ranked = _most_first(dials, moves)
    elif len(dials) > MOST_INPUTS:
        kept = allowance.left = allowance.left / 2
        ranked = _Explorer(allowance, model, request, answers, needs_ranges=True).by_influence(dials, choice)
        allowance.left += kept
    explorer, found = _Explorer(allowance, model, request, answers, needs_ranges=False), []
    engine.control.expect(len(ranked[:MOST_INPUTS]))
    with suppress(Spent):
        for dial in ranked[:MOST_INPUTS]:
            found.append(explorer.along(dial))
            engine.control.advance()
    left_out = [dial.name for dial in ranked[MOST_INPUTS:]]
    tried = {*left_out, *(each.input for each in found)}
    return Findings(found, left_out, [dial.name for dial in dials if dial.name not in tried], explorer.rules)


class _Explorer:
    """Trials of the choice. They go into `answers`, which outlasts an explorer whose allowance has run out."""

    def __init__(
        self, allowance: Allowance, model: Model, request: Recommend, answers: _Answers, *, needs_ranges: bool
    ) -> None:
        self._supposer = Supposer(allowance, model, request.given, request.origin)
        self._request = least_regret(request)._replace(needs_ranges=needs_ranges)
        self._allowance, self._answers = allowance, answers
        self.rules: dict[str, tuple[str, ...]] = {}

    def by_influence(self, dials: Sequence[Dial], choice: str) -> list[Dial]:
        """As many of the inputs as there is work for, first those whose ends move the choice's lead most."""
        moves = []
        with suppress(Spent):
            for dial, (low, high) in zip(dials, ends_of(dials)):
                ends = ((low, high), (high, low)) if low < high else ()
                answers = [at_end(*each, partial(self._at, dial))[1] for each in ends]
                leads = [_lead(_middles(each), choice) for each in answers if each]
                moves.append(max(leads, default=0) - min(leads, default=0))
        return _most_first(dials, moves)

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
                return trial(at, self._at(dial, at))
            return None

        first, last = (trial(*at_end(*each, partial(self._at, dial))) for each in ((low, high), (high, low)))
        inner = [at for at in _first_values(dial, line) if first.at < at < last.at]
        trials = [first, *(trial(at, self._at(dial, at)) for at in inner), last]
        parts = _to_limits(line.stretches(trials, attempt), dial, line)
        return WhatIf(dial.name, interval(*dial.stated), parts, max(regrets, default=None))

    def _at(self, dial: Dial, value: fmpq) -> choose.ChooseResult | None:
        if (dial, value) not in self._answers:
            self._answers[dial, value] = self._supposer.at(dial, value, self._choose)
        return self._answers[dial, value]

    def _choose(self, model: Model) -> choose.ChooseResult:
        found = choose.answer(self._supposer.engine, model, self._request)
        self._allowance.left -= 0 if found.proved else _UNFINISHED_SEARCH
        return found


def _estimated_moves(engine: Engine, model: Model, request: Recommend, dials: list[Dial], choice: str) -> list[float]:
    """How far each input's ends move the choice's lead. Empty unless the model is a recipe that shows this quickly."""
    if not model.searched or model.listed:
        return []
    from cwplang.solvers.settings.variants import estimated_middles

    settings = [(dial.input, end) for dial, ends in zip(dials, ends_of(dials)) for end in ends]
    names = [decision.name for decision in model.decisions]
    leads = [
        _lead(dict(zip(names, each)), choice) for each in estimated_middles(engine, model, settings, request.origin)
    ]
    moves = (abs(low - high) for low, high in zip(leads[::2], leads[1::2]))
    return [move if isfinite(move) else inf for move in moves]


def _most_first(dials: Sequence[Dial], moves: Sequence[float]) -> list[Dial]:
    return [dial for _, dial in sorted(zip(moves, dials), key=lambda each: -each[0])]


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


def _middles(found: choose.ChooseResult) -> dict[str, float]:
    return {each.name: ((each.lower or 0) + (each.upper or 0)) / 2 for each in found.expectations}


def _lead(middles: dict[str, float], choice: str) -> float:
    """How far the middle of one decision's expectation is above that of every other."""
    return middles.pop(choice, 0) - max(middles.values(), default=0)
