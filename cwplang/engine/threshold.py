"""The least t at which easing some bounds by t, and leaving the others as they are, makes them all coherent.

Each Dutch book predicts the t at which it will fail, so a few trials close in on it. Each trial is an exact test.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.clash import Clash, find_clash
from cwplang.engine.repair_budget import RepairBudget
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.easing import FOREVER, Easing
from cwplang.model.rational import ZERO, from_float

USUAL_DIGITS, FINE_DIGITS = 11, 30
"""Of a threshold. With numbers far apart in size, a later conflict can turn on an earlier threshold's twentieth digit."""

_ALL_SURPLUS = 7
"""If the surplus accounts for so many factors of e in a bound's odds, it was all the room that the bound had."""
_SPARE_DIGITS = 4
"""A bound on trial has so many more than the threshold."""
_FLOAT_ERROR = fmpq(1, 10**12)
_MOST_TRIALS = 400
_PATIENCE = 12
"""After so many trials the predictions are not closing in, and every other trial halves the bracket or seeks its end."""
_SPENT = 60
"""A bound whose odds have shrunk by the exponential of this is too faint to start a conflict, and too stiff for GLOP."""


class Threshold(NamedTuple):
    t: fmpq
    """The best estimate. It is `FOREVER` if no finite easing is enough."""
    below: fmpq
    """The bounds are proved to clash at this easing,"""
    above: fmpq
    """and to be coherent at this."""
    clash: Clash
    """At `below`."""
    working: frozenset[Bound]
    """Bounds among which the threshold is the same."""


class Trials:
    """Tests a group with some of its bounds eased. Clashes name the bounds as stated."""

    def __init__(self, group: Beliefs, easings: Mapping[Bound, Easing], digits: int, control: Control) -> None:
        self.group, self.digits, self.control = group, digits, control
        self._places = digits + _SPARE_DIGITS
        self.width = fmpq(1, 10**digits)
        """Of the bracket around a threshold, relative to it."""
        self.easings = dict(easings)
        """For the bounds that may still be eased."""
        self.amounts: dict[Bound, fmpq] = {}
        """For each of the others, its threshold,"""
        self.fixed: dict[Bound, Bound] = {}
        """and what it has become."""
        self._hairs: dict[Bound, tuple[Easing, fmpq]] = {}
        self.budget = RepairBudget(len(group.bounds), control)

    def fix(self, bound: Bound, t: fmpq, hair: fmpq | None = None) -> None:
        """From now on eases a bound by a hair more than t, which is its threshold to within that hair."""
        easing, hair, self.amounts[bound] = self.easings.pop(bound), hair or t * self.width, t
        self.fixed[bound] = easing.by(t + hair, self._places, self._places)
        self._hairs[bound] = easing, hair

    def _surplus(self, bound: Bound) -> float:
        """How much less a fixed bound asks than it would at exactly its threshold."""
        if (t := self.amounts.get(bound, FOREVER)) >= FOREVER:
            return 0.0
        easing, hair = self._hairs[bound]
        return easing.relief_from(t)(float(hair))[0]

    def farther_back(self, threshold: Threshold, times: int) -> Clash | None:
        """A threshold's book at so many times the distance below it, with so many times the surplus too."""
        pulls, t = threshold.clash.pulls, threshold.t
        eased = self.eased(max(t - times * (self.width * t + 2 * (self.without_surplus(threshold) - t)), t / 2), pulls)
        for bound in pulls.keys() & self.fixed.keys():
            easing, hair = self._hairs[bound]
            eased[bound] = easing.by(self.amounts[bound] + times * hair, self._places, self._places)
        return self.test(eased)

    def moves(self, bound: Bound, t: fmpq) -> bool:
        return bound in self.easings and self.easings[bound].exponent(t) > 0

    def without_surplus(self, threshold: Threshold) -> fmpq:
        """What a threshold would be if no fixed bound had been given a hair too much.

        Left uncorrected it would be a hair too low, and a later bound that only just holds would be blamed for that.
        """
        clash = threshold.clash
        if threshold.t >= FOREVER or not (surplus := sum(pull * self._surplus(b) for b, pull in clash.pulls.items())):
            return threshold.t
        t = clash._replace(gap=clash.gap + surplus).predicted_t(self.easings, threshold.below, self.width)
        # If the surplus was all the room that there was, this conflict is part of the one that fixed those bounds.
        earlier = (self.amounts.get(bound, ZERO) for bound in clash.pulls)
        latest = min((amount for amount in earlier if amount >= threshold.t), default=t)
        return max(latest if t > threshold.t + _ALL_SURPLUS * self._stride(clash) else min(t, latest), threshold.t)

    def eased(self, t: fmpq, among: Collection[Bound] | None = None, digits: int = 0) -> dict[Bound, Bound]:
        """The facts and these bounds, or all, each with what it becomes. They may be given fewer digits than usual."""
        digits = digits or self._places
        return {
            bound: easing.by(t, digits, digits) if t and easing else self.fixed.get(bound, bound)
            for bound in self.group.bounds
            if among is None or bound in among or bound.confidence is None
            for easing in [self.easings.get(bound)]
        }

    def test(self, eased: Mapping[Bound, Bound]) -> Clash | None:
        self.budget.charge(len(eased))
        if not (clash := find_clash(self.group.holding(eased.values()), self.control)):
            return None
        stated = {new: old for old, new in eased.items()}
        pulls, stakes = ({stated[bound]: size for bound, size in each.items()} for each in (clash.pulls, clash.stakes))
        return clash._replace(pulls=pulls, stakes=stakes)

    def in_play(self, t: fmpq, working: Iterable[Bound]) -> set[Bound]:
        """All the bounds, but for those outside the working set that t has all but eased away."""
        spent = {bound for bound, easing in self.easings.items() if easing.exponent(t) > _SPENT}
        return set(self.group.bounds).difference(spent).union(working)

    def threshold(self, clash: Clash) -> Threshold:
        """From a clash of the bounds as they stand. Only those that have been staked take part in most trials."""
        working, start = frozenset[Bound](), ZERO
        while True:
            if self.easings.keys().isdisjoint(clash.pulls):
                raise Unverified("bounds that can give no further contradict one another")
            working |= clash.pulls.keys()
            if self.group.intervals or 3 * len(working) > len(self.group.bounds):
                working = frozenset(self.in_play(start + 4 * self._stride(clash), working))
            found = self._narrowed(working, start, clash)
            everything = self.in_play(found.above, working)
            if everything == working or not (more := self.test(self.eased(found.above, everything))):
                return found
            start, clash = found.above, more

    def _stride(self, clash: Clash) -> fmpq:
        return max((self.easings[bound].confidence for bound in clash.pulls if bound in self.easings), default=ZERO)

    def _narrowed(self, working: frozenset[Bound], below: fmpq, clash: Clash) -> Threshold:
        """Aims just under each prediction until it stops moving, and then just over. Each surprise widens that margin."""
        last, width = max(easing.last_t for bound, easing in self.easings.items() if bound in working), self.width
        above, under, over = FOREVER, width / 4, width / 4
        for count in range(_MOST_TRIALS):
            predicted_t = clash.predicted_t(self.easings, below, width)
            if below >= last:
                return Threshold(FOREVER, last, FOREVER, clash, working)
            if below >= above * (1 - width):
                return Threshold(min(predicted_t, above), below, above, clash, working)
            target = min(predicted_t, 4 * below + 3 * self._stride(clash), above)
            is_closing = target * (1 - width / 2) <= below
            short = max(under * target, _FLOAT_ERROR * (target - below))
            trial = min(target * (1 + over) if is_closing else target - short, last)
            if not below < trial < above or (target == above and 2 * trial < below + above):
                trial = (below + min(above, last)) / 2
            if count >= _PATIENCE and count % 2:
                trial = (below + above) / 2 if above < FOREVER else min(max(trial, 4 * below), last)
            if found := self.test(self.eased(trial, working)):
                below, clash, under, over = trial, found, width / 4, over * (32 if is_closing else 1)
            else:
                # A prediction errs by about the square of its step.
                above, under = trial, from_float(min(max(32 * under, (1 - below / trial) ** 2 / 4), fmpq(1, 2)))
        raise Unverified("the least easing was not found")
