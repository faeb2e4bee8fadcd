"""Utility of money: known, as a formula or as points, or judged."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.beliefs import Beliefs
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, clamped, from_float, write_exactly
from cwplang.model.real import Real, rational
from cwplang.model.variable import Variable


class Curve(ABC):
    span: Span

    @abstractmethod
    def of(self, amount: Real) -> Real | None:
        """The utility of an amount, or None where it is not defined."""

    def at(self, amount: fmpq) -> fmpq | None:
        """The same, as a rational."""
        return _rational(self.of(amount))

    @abstractmethod
    def money(self, utility: fmpq, low: fmpq, high: fmpq) -> fmpq | None:
        """The amount, from `low` to `high`, that has this utility. None if that is not determined."""

    def extended(self, amount: fmpq) -> fmpq | None:
        """For a payoff from which a price has been taken."""
        return self.at(amount)


class Points(Curve):
    """Straight between points. A point whose utility is None is known to be a corner, but not where."""

    def __init__(
        self, amounts: Sequence[fmpq], utilities: Sequence[Real | None], span: Span, *, judged: "Judged | None" = None
    ) -> None:
        self.judged = judged
        """The judgments that pin the points down, if they were not stated."""
        self.amounts, self.utilities, self.span = amounts, utilities, span

    def of(self, amount: Real) -> Real | None:
        return self._on_line(amount) if amount >= self.amounts[0] else None

    def extended(self, amount: fmpq) -> fmpq | None:
        return _rational(self._on_line(amount))

    def _on_line(self, amount: Real) -> Real | None:
        right = bisect_left(self.amounts, amount)
        if right == len(self.amounts):
            return None
        if self.amounts[right] == amount:
            return self.utilities[right]
        right = max(right, 1)
        (x0, x1), (u0, u1) = self.amounts[right - 1 : right + 1], self.utilities[right - 1 : right + 1]
        return None if u0 is None or u1 is None else u0 + (u1 - u0) * (amount - x0) / (x1 - x0)

    def money(self, utility: fmpq, low: fmpq, high: fmpq) -> fmpq | None:
        amounts = [low, *(amount for amount in self.amounts if low < amount < high), high]
        known = [(at, value) for at, amount in enumerate(amounts) if (value := self.at(amount)) is not None]
        right = min(bisect_left(known, utility, key=lambda each: each[1]), len(known) - 1)
        (before, u0), (after, u1) = known[max(right - 1, 0)], known[right]
        if not u0 < utility < u1:
            return amounts[after]
        return (
            None
            if after > before + 1
            else amounts[before] + (amounts[after] - amounts[before]) * (utility - u0) / (u1 - u0)
        )


@dataclass(frozen=True, eq=False)
class Judged:
    """The rises between neighbouring outcomes sum to 1, so they are a distribution, over the values of one variable."""

    outcomes: tuple[fmpq, ...]
    beliefs: Beliefs
    span: Span

    @staticmethod
    def rises(outcomes: Sequence[fmpq]) -> Variable:
        names = [f"{write_exactly(low)} to {write_exactly(high)}" for low, high in zip(outcomes, outcomes[1:])]
        return Variable(0, "rise", names)

    def shares(self, amount: fmpq) -> list[fmpq]:
        """How much of each rise lies below an amount."""
        whole, count = bisect_right(self.outcomes, amount) - 1, len(self.outcomes) - 1
        if not 0 <= whole < count:
            return [ONE if whole > 0 else ZERO] * count
        low, high = self.outcomes[whole : whole + 2]
        return [*[ONE] * whole, (amount - low) / (high - low), *[ZERO] * (count - whole - 1)]

    def quantity(self, amount: fmpq) -> Quantity:
        """U(amount) is this quantity's expectation."""
        return Quantity.of(self.beliefs.variables[0].table(self.shares(amount)))


def _rational(number: Real | None) -> fmpq | None:
    return None if number is None else rational(number)


def last_nonnegative(falling: Callable[[fmpq], fmpq | None], low: fmpq, high: fmpq, digits: int = 15) -> fmpq | None:
    """Where a falling function crosses 0, by secants with bisection as a safeguard. None if it stops being defined first."""
    above, below = falling(low), falling(high)
    if above is None or above <= 0 or (below is not None and below >= 0):
        return None if above is None else low if above <= 0 else high
    latest: fmpq | None
    (before, earlier), (last, latest), moves = (high, below), (low, above), [2 * (high - low)] * 2
    for _ in range(400):
        if (high - low) * 10**digits <= abs(high):
            break
        way, share = (high if last == low else low) - last, 0.5
        if latest is not None and earlier is not None and latest != earlier:
            move = latest * (last - before) / (earlier - latest)
            if 0 < move / way < 1 and 2 * abs(move) < moves[-2]:
                # A step too small to matter is made just large enough to pass the crossing, and so close in on it.
                share = min(clamped(max(move / way, abs(last / way) / (2 * 10**digits))), 1 - 1e-9)
        middle = ZERO if low < 0 < high else last + way * from_float(share)
        moves.append(abs(middle - last))
        (before, earlier), (last, latest) = (last, latest), (middle, falling(middle))
        if latest is not None and not latest:
            return middle
        if latest is not None and latest > 0:
            low, above = middle, latest
        else:
            high, below = middle, latest
    return None if below is None else low + (high - low) * from_float(above / (above - below))
