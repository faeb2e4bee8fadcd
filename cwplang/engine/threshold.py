"""The least t at which easing some bounds by t, and leaving the others as they are, makes them all coherent.

Each Dutch book predicts the t at which it will fail, so a few trials close in on it. Each trial is an exact test.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from cwplang.control import Control
from cwplang.engine.clash import Clash, find_clash
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.easing import Easing

WIDTH = 1e-11
"""Of the bracket around a threshold, relative to it."""

_ALL_SURPLUS = 7
"""If the surplus accounts for so many factors of e in a bound's odds, it was all the room that the bound had."""
_TRIAL_DIGITS = 15
_MOST_TRIALS = 400
_PATIENCE = 12
"""After so many trials the predictions are not closing in, and every other trial halves the bracket or seeks its end."""
_SPENT = 60
"""A bound whose odds have shrunk by the exponential of this is too faint to start a conflict, and too stiff for GLOP."""


class Threshold(NamedTuple):
    t: float
    """The best estimate. It is infinite if no finite easing is enough."""
    below: float
    """The bounds are proved to clash at this easing,"""
    above: float
    """and to be coherent at this."""
    clash: Clash
    """At `below`."""
    working: frozenset[Bound]
    """Bounds among which the threshold is the same."""


class Trials:
    """Tests a group with some of its bounds eased. Clashes name the bounds as stated."""

    def __init__(self, group: Beliefs, easings: Mapping[Bound, Easing], control: Control) -> None:
        self.group, self.control = group, control
        self.easings = dict(easings)
        """For the bounds that may still be eased."""
        self.amounts: dict[Bound, float] = {}
        """For each of the others, its threshold,"""
        self.fixed: dict[Bound, Bound] = {}
        """and what it has become."""
        self._hairs: dict[Bound, tuple[Easing, float]] = {}

    def fix(self, bound: Bound, t: float, accuracy: float = WIDTH) -> None:
        """From now on eases a bound by a hair more than t, which is its threshold to that accuracy."""
        easing, hair, self.amounts[bound] = self.easings.pop(bound), t * accuracy, t
        self.fixed[bound] = easing.by(t + hair, _TRIAL_DIGITS, _TRIAL_DIGITS)
        self._hairs[bound] = easing, hair

    def _surplus(self, bound: Bound) -> float:
        """How much less a fixed bound asks than it would at exactly its threshold."""
        t = self.amounts.get(bound, math.inf)
        return self._hairs[bound][0].relief(t, self._hairs[bound][1])[0] if t < math.inf else 0.0

    def farther_back(self, threshold: Threshold, times: int) -> Clash | None:
        """A threshold's book at so many times the distance below it, with so many times the surplus too."""
        pulls, t = threshold.clash.pulls, threshold.t
        eased = self.eased(max(t - times * (WIDTH * t + 2 * (self.without_surplus(threshold) - t)), t / 2), pulls)
        for bound in pulls.keys() & self.fixed.keys():
            easing, hair = self._hairs[bound]
            eased[bound] = easing.by(self.amounts[bound] + times * hair, _TRIAL_DIGITS, _TRIAL_DIGITS)
        return self.test(eased)

    def moves(self, bound: Bound, t: float) -> bool:
        return bound in self.easings and self.easings[bound].exponent(t) > 0

    def without_surplus(self, threshold: Threshold) -> float:
        """What a threshold would be if no fixed bound had been given a hair too much.

        Left uncorrected it would be a hair too low, and a later bound that only just holds would be blamed for that.
        """
        clash = threshold.clash
        if threshold.t == math.inf or not (surplus := sum(pull * self._surplus(b) for b, pull in clash.pulls.items())):
            return threshold.t
        t = clash._replace(gap=clash.gap + surplus).predicted_t(self.easings, threshold.below)
        # If the surplus was all the room that there was, this conflict is part of the one that fixed those bounds.
        earlier = (self.amounts.get(bound, 0) for bound in clash.pulls)
        latest = min((amount for amount in earlier if amount >= threshold.t), default=t)
        return max(latest if t > threshold.t + _ALL_SURPLUS * self._stride(clash) else min(t, latest), threshold.t)

    def eased(
        self, t: float, among: Collection[Bound] | None = None, digits: int = _TRIAL_DIGITS
    ) -> dict[Bound, Bound]:
        """The facts and these bounds, or all, each with what it becomes."""
        return {
            bound: easing.by(t, digits, digits) if t and easing else self.fixed.get(bound, bound)
            for bound in self.group.bounds
            if among is None or bound in among or bound.confidence is None
            for easing in [self.easings.get(bound)]
        }

    def test(self, eased: Mapping[Bound, Bound]) -> Clash | None:
        self.control.checkpoint()
        if not (clash := find_clash(self.group.holding(eased.values()), self.control)):
            return None
        stated = {new: old for old, new in eased.items()}
        pulls, stakes = ({stated[bound]: size for bound, size in each.items()} for each in (clash.pulls, clash.stakes))
        return clash._replace(pulls=pulls, stakes=stakes)

    def in_play(self, t: float, working: Iterable[Bound]) -> set[Bound]:
        """All the bounds, but for those outside the working set that t has all but eased away."""
        spent = {bound for bound, easing in self.easings.items() if easing.exponent(t) > _SPENT}
        return set(self.group.bounds).difference(spent).union(working)

    def threshold(self, clash: Clash) -> Threshold:
        """From a clash of the bounds as they stand. Only those that have been staked take part in most trials."""
        working, start = frozenset[Bound](), 0.0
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

    def _stride(self, clash: Clash) -> float:
        return max((self.easings[bound].confidence for bound in clash.pulls if bound in self.easings), default=0.0)

    def _narrowed(self, working: frozenset[Bound], below: float, clash: Clash) -> Threshold:
        """Aims just under each prediction until it stops moving, and then just over. Each surprise widens that margin."""
        last = max(easing.last_t for bound, easing in self.easings.items() if bound in working)
        above, under, over = math.inf, WIDTH / 4, WIDTH / 4
        for count in range(_MOST_TRIALS):
            predicted_t = clash.predicted_t(self.easings, below)
            if below >= last:
                return Threshold(math.inf, last, math.inf, clash, working)
            if below >= above * (1 - WIDTH):
                return Threshold(min(predicted_t, above), below, above, clash, working)
            target = min(predicted_t, 4 * below + 3 * self._stride(clash), above)
            is_closing = target * (1 - WIDTH / 2) <= below
            trial = min(target * (1 + over) if is_closing else target * (1 - under), last)
            if not below < trial < above or (target == above and 2 * trial < below + above):
                trial = (below + min(above, last)) / 2
            if count >= _PATIENCE and count % 2:
                trial = (below + above) / 2 if above < math.inf else min(max(trial, 4 * below), last)
            if found := self.test(self.eased(trial, working)):
                below, clash, under, over = trial, found, WIDTH / 4, over * (32 if is_closing else 1)
            else:
                # A prediction errs by about the square of its step.
                above, under = trial, min(max(32 * under, (1 - below / trial) ** 2 / 4), 0.5)
        raise Unverified("the least easing was not found")
