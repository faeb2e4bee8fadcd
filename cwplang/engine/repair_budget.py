"""The limit on the work of settling one group's conflicts. Work is counted in bounds that are tested exactly."""

from collections.abc import Callable
from math import ceil

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem

_MOST_WORK, _MOST_WHOLE_TESTS = 1_000_000, 20
"""A repair may test so many bounds in all, which takes about two minutes, or its whole group so many times."""
_SHARE_BEFORE_FORESEEING = 0.04
"""Of the budget. Any sooner, an estimate of the rest would not be worth its cost."""
_FEWEST_ROUNDS = 5
"""Of those in floats from which the rest are foreseen. The first is cold, and can be far slower."""
_BROKEN_PER_ROUND = 2
"""A round in floats settles between one and five of the bounds that must give."""


class RepairBudget:
    def __init__(self, bounds: int, control: Control) -> None:
        self._bounds, self._control = bounds, control
        self._usual = max(_MOST_WORK, _MOST_WHOLE_TESTS * bounds)
        self._spent = self._at_last_round = 0.0
        self._rounds: list[float] | None = []
        """The work of each, until the rest have been foreseen."""

    def charge(self, work: float) -> None:
        self._control.checkpoint()
        self._spent += work
        self._refuse_past(self._spent, "passes", "raise `--effort`")

    def end_round(self, fewest_broken: Callable[[], int], *, is_exact: bool) -> None:
        """Once some rounds have taken a while, refuses the repair if the rest would take too long at their rate.

        How many are left is judged by `fewest_broken`: how few of the bounds that are not yet settled would have to give.
        """
        if (rounds := self._rounds) is None:
            return
        rounds.append(self._spent - self._at_last_round)
        self._at_last_round = self._spent
        if self._spent > self._usual * _SHARE_BEFORE_FORESEEING and (is_exact or len(rounds) >= _FEWEST_ROUNDS):
            left = fewest_broken() / (1 if is_exact else _BROKEN_PER_ROUND)
            self._rounds, total = None, self._spent + left * sorted(rounds)[len(rounds) // 2]
            self._refuse_past(total, "would pass", f"allow it with `--effort {ceil(2 * total / self._usual)}`")

    def _refuse_past(self, total: float, verb: str, way_out: str) -> None:
        if total > self._usual * max(self._control.effort, 1):
            message = f"settling the many conflicts among {self._bounds:,} linked bounds {verb} the limit on work"
            raise Problem(Code.LIMIT, None, message, f"mend the conflicts that `check` lists, or {way_out}")
