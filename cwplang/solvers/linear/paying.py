"""What the informed choice is worth once a price has been taken off every payoff."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.graph.formula import Formula
from cwplang.lp.cone import Cone
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.model.model import Model
from cwplang.model.plan import Signal
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO, Floats, approximate, from_float
from cwplang.model.table import Event, Table
from cwplang.model.utility import Curve, Points, last_nonnegative

_DIGITS = 12
_PRICES_KEPT = 6
_MANY_AMOUNTS = 200
"""With more, a formula is worked out in floats at each price, if they are accurate enough at the payoffs themselves."""
_ACCURACY = 1e-13
"""As a share of the utility's rise over the payoffs."""
_MOST_EXACT = 10_000

Menu = list[list[LinearForm]]
"""For each signal, the expected utility within it of each option."""


class Payer:
    """Every utility is measured from the best one's. That drops any large common part, and leaves no expectation above 0."""

    def __init__(self, cone: Cone, model: Model, signals: Sequence[Signal]) -> None:
        self.cone, self.signals = cone, signals
        self.curve = model.utility if isinstance(model.utility, Curve) else None
        possibility = model.beliefs.possibility
        paid = [end for each in model.decisions for end in possibility.extremes(each.payoff) or ()]
        self._lowest, self._spread = min(paid), max(paid) - min(paid)
        self.top = max(end for each in model.decisions for end in possibility.extremes(each.utility) or ())
        self._rise = self.top - min(end for each in model.decisions for end in possibility.extremes(each.utility) or ())
        self._amounts = self._as_floats({option for signal in signals for option in signal.options})
        self._free = Offer(self, ZERO)
        self._offers: dict[fmpq, Offer] = {}
        """The latest. With many payoffs, each takes longer than a program."""

    def at(self, price: fmpq) -> "Offer":
        if not price:
            return self._free
        self.cone.control.checkpoint()
        self._offers[price] = offer = self._offers.pop(price, None) or Offer(self, price)
        if len(self._offers) > _PRICES_KEPT:
            del self._offers[next(iter(self._offers))]
        return offer

    def break_even(self, optimum: Optimum, uninformed: fmpq) -> fmpq:
        """The price at which, under one distribution, the informed choice is worth only so much."""

        def gain(price: fmpq) -> fmpq | None:
            menu = self.at(price).menu
            return sum((max(map(optimum.of, options)) for options in menu), -uninformed) if all(menu) else None

        def is_cornered() -> bool:
            """Whether the gain needs a payoff at the very end of the utility, as 0 is for `sqrt(x)`."""
            least = self._spread / 2**100
            if self._utility(self._lowest - least) is not None:
                return False
            free, paid = gain(ZERO) or ZERO, gain(least)
            return free > 0 and (paid is None or (free - paid) * 10**9 > free)

        if not self.curve:
            return max(gain(ZERO) or ZERO, ZERO) if optimum.value else ZERO
        known = {price: gain(price) for price in list(self._offers)}
        high = min((price for price, each in known.items() if each is None or each < 0), default=self._spread)
        low = max((price for price in known if price < high), default=ZERO)
        if high == self._spread and self._rise and (free := gain(ZERO) or ZERO) > 0:
            # A price that takes most payoffs below the lowest is slow to work out, and is seldom needed.
            trial = 2 * low or from_float(free / self._rise) * self._spread
            while 0 < trial < high:
                low, high, trial = (trial, high, 4 * trial) if (gain(trial) or ZERO) > 0 else (low, trial, trial)
        price = None if is_cornered() else last_nonnegative(gain, low, high, _DIGITS)
        if price is None:
            message = "the utility is undefined, or does not rise, for what is left after paying for the information"
            raise Problem(Code.OUTSIDE_UTILITY, self.curve.span, message, "extend the formula below the lowest payoff")
        return max(price, ZERO)

    def utilities(self, payoff: Quantity, price: fmpq) -> Table:
        """Of what is left of a payoff. None where that has none."""
        table = payoff.joined()
        if not price or payoff not in self._amounts:
            return table.map(lambda amount: self._utility(amount - price))
        assert isinstance(self.curve, Formula)
        left = self._amounts[payoff] - float(price)
        rough = np.minimum(self.curve.roughly(left) - float(self.top), 0)
        is_usual = np.isfinite(rough) & (left > float(self._lowest))
        values = zip(table.values, rough.tolist(), is_usual.tolist())
        return Table(
            table.scope, table.codes, [from_float(u) if ok else self._utility(x - price) for x, u, ok in values]
        )

    def _as_floats(self, payoffs: Iterable[Quantity]) -> dict[Quantity, Floats]:
        """The amounts of each, if their utilities are to be worked out in floats."""
        if not isinstance(curve := self.curve, Formula):
            return {}
        tables = {each: each.joined() for each in payoffs}
        amounts = [amount for table in tables.values() for amount in table.values]
        if len(amounts) <= _MANY_AMOUNTS:
            return {}
        exact = approximate([self._utility(amount) or ZERO for amount in amounts])
        lowest, rise, top = approximate([self._lowest, self._rise, self.top])
        errors = np.abs(curve.roughly(floats := approximate(amounts)) - top - exact)
        if not np.isnan(lowest) and (errors[~(floats < lowest)] <= _ACCURACY * rise).all():
            return {payoff: approximate(table.values) for payoff, table in tables.items()}
        if len(amounts) > (most := int(_MOST_EXACT * self.cone.control.effort)):
            message = f"this utility needs many digits, and a price takes it at {len(amounts):,} payoffs: the limit is {most:,}"
            advice = "leave out any constant that is added to it, use fewer rows, or raise `--effort`"
            raise Problem(Code.LIMIT, curve.span, message, advice)
        return {}

    def _utility(self, amount: fmpq) -> fmpq | None:
        """Below the payoffs, a formula holds only while it falls: `-1 / x` means nothing past its pole."""
        curve = self.curve
        assert curve
        if (utility := curve.extended(amount)) is None:
            return None
        if amount < self._lowest and not isinstance(curve, Points):
            above = curve.at(amount + (self._lowest - amount) / 1024), curve.at(self._lowest)
            if any(each is None or utility > each for each in above):
                return None
        return utility - self.top


class Offer:
    """The information at one price. An option that the price would take outside the utility can't be afforded."""

    def __init__(self, payer: Payer, price: fmpq) -> None:
        self._payer, self._price = payer, price
        self._paid: dict[Quantity, tuple[Quantity, Event | None]] = {}
        """Each payoff's utility, and the event in which it has none."""

    @cached_property
    def utilities(self) -> list[list[Quantity]]:
        """For each signal, that of each option."""
        signals = self._payer.signals
        return [[paid for option in s.options if (paid := self.utility_of(option, s.event))] for s in signals]

    @cached_property
    def menu(self) -> Menu:
        cone, pairs = self._payer.cone, zip(self.utilities, self._payer.signals)
        return [[cone.expect(option, signal.event, plainly=True) for option in options] for options, signal in pairs]

    def utility_of(self, payoff: Quantity, event: Event) -> Quantity | None:
        """None if it can't be afforded in the event."""
        payer = self._payer
        if not payer.curve:
            return payoff.shifted(-self._price - payer.top)
        if payoff not in self._paid:
            table = payer.utilities(payoff, self._price)
            outside = table.where(lambda each: each is None) if any(each is None for each in table.values) else None
            self._paid[payoff] = Quantity.of(table.map(lambda each: each or ZERO)), outside
        utility, outside = self._paid[payoff]
        return None if outside and payer.cone.beliefs.possibility.meets(event, outside) else utility
