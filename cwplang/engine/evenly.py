"""Settling one person's contradictions evenly: every number in a conflict gives by the same factor in odds.

Find the least easing that makes the bounds coherent. Those that can't do with less are revised by it. Repeat with the
others. The reconciled model then eases each revised bound twice as far, which leaves a range where they just met.
"""

import math
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.clash import Clash, exposure, find_clash
from cwplang.engine.descent import Descent
from cwplang.engine.layer import Layer
from cwplang.engine.threshold import FINE_DIGITS, USUAL_DIGITS, Threshold, Trials
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.easing import FOREVER, Easing
from cwplang.model.rational import ONE, ZERO, read_decimal, write_decimal
from cwplang.model.table import ALWAYS

_DIGITS = {USUAL_DIGITS: 10, FINE_DIGITS: 20}
"""Of a revised bound's odds, for those of its threshold."""
_DIGITS_OF_CHANGE = 7
_LESS = 1 - fmpq(1, 10**6)
"""A bound can do with less if it can do with this share of the easing."""
_FAR_APART, _MOST_FINE = 10**5, 100
_SOLVES_PER_TEST = 20
"""So many warm solves take about as long as one exact test."""
_FARTHER = 1000
"""A bound's share of a book is compared with itself at so many times the distance from the threshold."""


class EvenRepair:
    """Each mapping is from a bound as stated, and holds only those that give."""

    def __init__(self, group: Beliefs, clash: Clash, control: Control, firm: Collection[Bound] = ()) -> None:
        """`clash` is one in the group. The `firm` bounds are treated as facts."""
        self._group, self._control = group, control
        self._easings = {
            bound: Easing(bound, *reach)
            for bound in group.bounds
            if bound.confidence and bound not in firm and (reach := group.possibility.reach(bound)) and reach[0] < 0
        }
        trials = Trials(group, self._easings, USUAL_DIGITS, control)
        descent = Descent.of(trials, clash)
        if not descent and _has_far_apart_numbers(group):
            trials = Trials(group, self._easings, FINE_DIGITS, control)
        try:
            _repair(trials, clash, descent)
        except Unverified:
            if not descent:
                raise
            # The exact test has found fault with a round made in floats.
            _repair(trials := Trials(group, self._easings, USUAL_DIGITS, control), clash, None)
        self._amounts, self._digits = trials.amounts, _DIGITS[trials.digits]
        self._proved = trials.fixed
        """A hair past the least repair, where the group has been tested and is coherent."""

    @cached_property
    def revised(self) -> dict[Bound, Bound]:
        """The least repair, rounded."""
        return self._eased(1)

    @cached_property
    def reconciled(self) -> dict[Bound, Bound]:
        return self._eased(2)

    @cached_property
    def coherent(self) -> dict[Bound, Bound]:
        """The least repair with its last digits such that it is coherent, and stays so when rounded outward."""
        short = {old: new for old, new in self.revised.items() if read_decimal(write_decimal(new.figure)) == new.figure}
        tidy = self._proved | short
        if short and find_clash(self._group.holding(tidy.get(b, b) for b in self._group.bounds), self._control):
            return self._proved
        return tidy

    def _eased(self, times: int) -> dict[Bound, Bound]:
        return {b: self._easings[b].by(times * t, self._digits, _DIGITS_OF_CHANGE) for b, t in self._amounts.items()}


def _has_far_apart_numbers(group: Beliefs) -> bool:
    """Whether a small group has a bound on a rare event, or on payoffs of very different sizes."""
    for bound in group.bounds if len(group.bounds) <= _MOST_FINE else ():
        values = (value for table in bound.x().tables for value in table.values)
        sizes = [abs(value) for value in (*values, *(group.possibility.reach(bound) or ())) if value]
        if sizes and max(sizes) > _FAR_APART * min(sizes):
            return True
    return False


def _repair(trials: Trials, first: Clash, descent: Descent | None) -> None:
    """Makes all the rounds: in floats while those suffice, and otherwise exactly. The last test is always exact."""
    t = ZERO
    if _without_room(trials, first.pulls):
        for bound in _without_room(trials, trials.easings):
            trials.fix(bound, FOREVER)
    while True:
        if descent:
            descent.descend()
        if not (clash := trials.test(trials.eased(ZERO)) if trials.fixed else first):
            return
        threshold = trials.threshold(clash)
        giving, found = _must_give(trials, threshold), trials.without_surplus(threshold)
        if not giving:
            raise Unverified("no bound was found to give")
        # Conflicts that tie are found one after the other, and must not come out a last digit apart.
        t = t if abs(t - found) <= t * trials.width / 10 else found
        for bound in _with_twins(trials, giving):
            # A stated 0 that has only just stopped holding out gives by less than floats can tell from nothing.
            trials.fix(bound, t if trials.moves(bound, t) else threshold.above)
        if descent:
            trials.budget.end_round(descent.fewest_broken, is_exact=True)


def _without_room(trials: Trials, bounds: Iterable[Bound]) -> list[Bound]:
    """Those of the bounds that no finite easing lets hold beside the facts. Rounds would find them one at a time."""
    easings = {bound: easing for bound in bounds if (easing := trials.easings.get(bound)) and not bound.comparison}
    facts = trials.eased(ZERO, set(trials.group.bounds).difference(trials.easings))
    if not easings or not any(bound.confidence != 0 for bound in facts):
        return []
    cone = Cone(trials.group.holding(facts), [bound.term for bound in easings], trials.control)
    cramped = cone.always_zero(
        {b: cone.layout.bet(b, ONE).add(cone.mass(b.given), -e.least) for b, e in easings.items()}
    )

    # One with a condition may yet hold, where that condition is impossible.
    conditional = [bound for bound in cramped if bound.given is not ALWAYS]
    if not (conditional and trials.test(facts | trials.eased(ZERO, set(conditional)))):
        conditional = []
    return [bound for bound in cramped if bound.given is ALWAYS] + [
        bound for bound in conditional if trials.test(facts | trials.eased(easings[bound].last_t, [bound]))
    ]


def _must_give(trials: Trials, threshold: Threshold) -> list[Bound]:
    """Some of the bounds that can't do with less easing. If none is found, a minimal set that clashes just below."""
    staked = [bound for bound in threshold.clash.pulls if trials.moves(bound, threshold.above)]
    if threshold.t < FOREVER and (pinned := _pinned(trials, threshold, staked)):
        return pinned
    minimal, above = _minimal(trials, threshold), trials.eased(threshold.above, trials.in_play(threshold.above, staked))
    less = trials.eased(threshold.below * _LESS, minimal)
    return [bound for bound in minimal if trials.test(above | {bound: less[bound]})] or minimal


def _pinned(trials: Trials, threshold: Threshold, staked: list[Bound]) -> list[Bound]:
    """The staked bounds that are shown to be unable to do with less.

    At the threshold the book breaks even, so every bound with a stake in it is met with equality. That pins its figure,
    unless the stake fades away as the threshold nears, or some distribution there is not exposed to the bound.
    """
    if all(bound.given is ALWAYS and not bound.comparison for bound in threshold.clash.pulls):
        return staked
    if not (farther := trials.farther_back(threshold, _FARTHER)):
        return []
    shares = [clash.shares(trials.easings, threshold.t) for clash in (threshold.clash, farther)]
    # A stake can fade while its share lasts, if the other bounds' conditions fade as fast.
    measures = shares, [threshold.clash.stakes, farther.stakes]
    lasting = [
        bound
        for bound in staked
        if all(now.get(bound, 0) * math.sqrt(_FARTHER) > before.get(bound, math.inf) for now, before in measures)
    ]

    # Each of these sets holds all the distributions at the threshold. The first is wide, and its numbers are short.
    doubtful = [bound for bound in lasting if bound.given is not ALWAYS or bound.comparison]
    t = max(threshold.above, trials.without_surplus(threshold)) * (1 + _FARTHER * trials.width)
    doubtful = _avoidable(trials, doubtful, lambda: trials.eased(2 * t, trials.in_play(2 * t, ()), digits=3))
    doubtful = _avoidable(trials, doubtful, lambda: trials.eased(t, trials.in_play(t, threshold.clash.pulls)))
    doubtful = _avoidable(trials, doubtful, lambda: trials.eased(t, threshold.clash.pulls), is_first=False)
    return [bound for bound in lasting if bound not in doubtful]


def _avoidable(
    trials: Trials, bounds: list[Bound], eased: Callable[[], dict[Bound, Bound]], *, is_first: bool = True
) -> list[Bound]:
    """Those of the bounds to which some distribution is not exposed, in a first or a lower layer of coherent bounds."""
    if not bounds:
        return []
    layer = Layer(
        Cone(trials.group.holding(eased().values()), [bound.term for bound in bounds], trials.control), is_first
    )
    layer.cone.cap(layer.program, layer.least.value)
    alike = {bound: bound if bound.comparison else bound.given.key for bound in bounds}
    exposures = {key: exposure(layer.cone, bound) for bound, key in alike.items()}
    trials.budget.charge(len(layer.cone.bets) * (1 + len(exposures) / _SOLVES_PER_TEST))
    is_exposed = {key: layer.program.stays_positive(form) for key, form in exposures.items()}
    return [bound for bound in bounds if not is_exposed[alike[bound]]]


def _minimal(trials: Trials, threshold: Threshold) -> list[Bound]:
    """Bounds that clash just below the threshold, with none to spare. The order of the judgments plays no part in which."""
    eased, staked = (
        trials.eased(threshold.below, trials.in_play(threshold.below, threshold.working)),
        threshold.clash.pulls,
    )
    for bound in sorted(eased.keys() & trials.easings.keys(), key=lambda bound: (bound.text, bound.confidence)):
        without = eased.pop(bound)
        if bound in staked:
            if clash := trials.test(eased):
                staked = clash.pulls
            else:
                eased[bound] = without
    return [bound for bound in eased if trials.moves(bound, threshold.above)]


def _with_twins(trials: Trials, bounds: Iterable[Bound]) -> list[Bound]:
    """The bounds, and any others that say the same with the same confidence. A book stakes only one of them."""

    def meaning(bound: Bound) -> object:
        form = trials.group.possibility.normal_form(bound.term)
        return (
            (form.key, form.side(bound), str(form.number(bound)), str(bound.confidence), not bound.comparison)
            if form
            else bound
        )

    meanings = set(map(meaning, bounds))
    return [bound for bound in trials.easings if meaning(bound) in meanings]
