"""Where the best decisions change as one number varies, from trials at single values of it.

Two neighbouring trials with different outcomes hold a change between them, and further trials narrow it to four digits.
Scores only suggest where to try next, so a poor score costs trials and never an answer.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby, pairwise
from math import isfinite
from typing import NamedTuple

from flint import fmpq

from cwplang.model.rational import ZERO, from_float, magnitude

_PRECISION = fmpq(1, 50_000)
"""Of a change's distance from the nearest landmark."""
_FINEST = fmpq(1, 10**15)
"""Of the whole span. A change that is closer to a landmark is at it."""
_MOST_GUESSES = 7
"""For one change. After them its bracket is halved."""
_MOST_BLANKS = 4
"""A bracket is left as it is after so many trials without an answer."""
_NEIGHBOURS = 4


class Trial(NamedTuple):
    at: fmpq
    best: tuple[str, ...]
    """Empty if there was no answer, or none that is proved."""
    scores: Mapping[str, float] = {}
    """For each decision, a number that tends to be highest for the best."""


class Stretch(NamedTuple):
    """Values that have the same best decisions. It has none if they were not worked out there."""

    start: fmpq
    end: fmpq
    best: tuple[str, ...]


def roundest(low: fmpq, high: fmpq) -> fmpq:
    """The decimal with the fewest digits from `low` to `high`; of several, the nearest to their middle."""
    if low == high or low <= 0 <= high:
        return low if low == high else ZERO
    middle, unit = (low + high) / 2, fmpq(10) ** (magnitude(high - low) + 1)
    while not low <= (found := round(middle / unit) * unit) <= high:
        unit /= 10
    return found


class Line:
    """The values from one limit to another."""

    def __init__(self, low: fmpq, high: fmpq, landmarks: Iterable[fmpq] = ()) -> None:
        """Digits are counted from the nearest of 0 and the `landmarks`: for a probability, 0.9999 has one."""
        self._span, self._landmarks = high - low, [ZERO, *landmarks]

    def stretches(self, trials: Iterable[Trial], attempt: Callable[[fmpq], Trial | None]) -> list[Stretch]:
        """From the first trial to the last, left to right. `attempt` makes a further trial, or None if no more may be made.

        An outcome that holds at one inner value only, as a tie does where two decisions cross, gets no stretch.
        """
        ordered = self._narrowed(sorted(trials, key=lambda trial: trial.at), attempt)
        runs = [list(run) for _, run in groupby(ordered, lambda trial: trial.best)]
        found = [Stretch(run[0].at, run[-1].at, run[0].best) for run in runs]
        found[1:-1] = [each for each in found[1:-1] if each.best and not self._is_crossing(each, found)]
        return self._joined(found)

    def between(self, low: fmpq, high: fmpq) -> fmpq:
        """A round number about halfway: by ratio, where one end is many times nearer to a landmark than the other.

        It is whole if there is room, since the number may be a count or an index.
        """
        if low < 0 < high:
            return ZERO
        landmark = self._landmark(low, high)
        near, far = sorted((abs(low - landmark), abs(high - landmark)))
        if not near:
            distance = far * min(4 * far / self._span, fmpq(1, 2))
        else:
            distance = (
                near * from_float(float(min(far / near, fmpq(10**30))) ** 0.5) if far > 4 * near else (near + far) / 2
            )
        middle = landmark + distance if landmark <= low else landmark - distance
        if low < (whole := fmpq(round(middle))) < high and high - low > 1:
            return whole
        slack = min(middle - low, high - middle) / 5
        return roundest(middle - slack, middle + slack)

    def is_point(self, low: fmpq, high: fmpq) -> bool:
        """Whether two values agree to four digits."""
        return high - low <= self._tolerance(low, high)

    def _landmark(self, low: fmpq, high: fmpq) -> fmpq:
        return min(self._landmarks, key=lambda each: max(low - each, each - high))

    def _tolerance(self, low: fmpq, high: fmpq) -> fmpq:
        landmark = self._landmark(low, high)
        return max(_PRECISION * min(max(low - landmark, landmark - high), self._span), _FINEST * self._span)

    def _narrowed(self, trials: list[Trial], attempt: Callable[[fmpq], Trial | None]) -> list[Trial]:
        """With the further trials among them. The changes take turns, so that all are roughly placed if trials run out."""
        waiting = deque((left, right, 0, 0) for left, right in pairwise(trials))
        while waiting:
            left, right, guesses, blanks = waiting.popleft()
            if left.best == right.best or self.is_point(left.at, right.at) or blanks >= _MOST_BLANKS:
                continue
            guess = self._guess(left, right, trials) if guesses < _MOST_GUESSES else None
            if not (trial := attempt(self.between(left.at, right.at) if guess is None else guess)):
                break
            trials.append(trial)
            guesses = guesses + (guess is not None) if trial.best in (left.best, right.best) else 0
            blanks += not trial.best
            waiting += (left, trial, guesses, blanks), (trial, right, guesses, blanks)
        return sorted(trials, key=lambda trial: trial.at)

    def _guess(self, left: Trial, right: Trial, trials: list[Trial]) -> fmpq | None:
        """Where the scores of the old best and the new one cross, on a line through two trials close by."""
        if not left.best or not right.best:
            return None
        old, new = (
            next((name for name in a.best if name not in b.best), a.best[0]) for a, b in ((left, right), (right, left))
        )
        close = sorted(trials, key=lambda trial: max(left.at - trial.at, trial.at - right.at))[:_NEIGHBOURS]
        leads = [(t.scores[old] - t.scores[new], t.at) for t in close if old in t.scores and new in t.scores]
        leads = sorted((each for each in leads if each[0] and isfinite(each[0])), key=lambda each: abs(each[0]))
        if len(leads) < 2 or leads[0][0] == leads[1][0]:
            return None
        (lead, at), (next_lead, next_at), *_ = leads
        root = at + (next_at - at) * from_float(lead / (lead - next_lead))
        step = self._tolerance(root, root) / 2
        if not left.at - step <= root <= right.at + step or right.at - left.at <= 2 * step:
            return None
        root = min(max(root, left.at + step), right.at - step)
        return roundest(root - step / 4, root + step / 4)

    def _is_crossing(self, stretch: Stretch, among: list[Stretch]) -> bool:
        before, _, after = among[(at := among.index(stretch)) - 1 : at + 2]
        gaps = (before.end, stretch.start), (stretch.start, stretch.end), (stretch.end, after.start)
        return all(self.is_point(*gap) for gap in gaps)

    def _joined(self, stretches: list[Stretch]) -> list[Stretch]:
        """Each is made to meet the next. A gap that is too wide for that is a stretch with no best."""
        found = stretches[:1]
        for each in stretches[1:]:
            last = found.pop()
            if last.best and each.best and self.is_point(last.end, last.end + (each.start - last.end) / 4):
                at = roundest(last.end, each.start)
                pair = [last._replace(end=at), each._replace(start=at)]
            else:
                pair = [last, Stretch(last.end, each.start, ()), each]
            for best, run in groupby(pair, lambda stretch: stretch.best):
                alike = list(run)
                found.append(Stretch(alike[0].start, alike[-1].end, best))
        return found
