"""The most that it is worth paying to see something before deciding.

At a price c, the *gain* under a distribution is the informed choice's expected utility, with c off every payoff, less the
best uninformed one's. The price under that distribution is where the gain is 0. Each end of the range is found by turns:
the distribution with the most extreme gain at the present price, then the price under it.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile
from math import inf, prod

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.engine.contest import terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.screening import Screen
from cwplang.lp.constraints import Row, Unverified
from cwplang.lp.form import LinearForm
from cwplang.lp.program import Optimum
from cwplang.model.model import Decision, Model
from cwplang.model.plan import Value
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import Event
from cwplang.model.utility import Curve, Points, last_nonnegative
from cwplang.solvers.interface import Ends, Prices

_MOST_TURNS = 60
_MOST_TRIED = 200_000
_LARGE, _WORK = 20_000, 10_000_000
"""A program with more entries than the first is solved only until its entries times its solves pass the second."""
_STRATEGIES_PER_OPTION = 10
"""With more strategies than this for each option, it pays to spend a program on each option first."""
_MARGIN = fmpq(1, 10**6)
_SETTLED = fmpq(1, 10**11)

Menu = list[list[LinearForm]]
"""For each signal, the expected utility within it of each option."""


def prices(engine: Engine, model: Model, request: Value, uninformed: Sequence[int]) -> Prices:
    payoffs = [request.ceiling, *(decision.payoff for decision in model.decisions)]
    quantities = [*filter(None, payoffs), *(decision.utility for decision in model.decisions)]
    terms = [*terms_of(quantities, request.given.event), *terms_of(quantities, request.signals[0].event)]
    variables = {variable for term in terms for variable in term.variables}
    grounds = engine.at(request.level, model.beliefs, variables)
    credal = CredalSet(engine.cone(grounds.beliefs, terms), request.given.event, request.level)
    result = Prices(credal.level, credal.least_level, grounds.contradictions)
    if credal.is_empty:
        return result
    ends, reached = _Market(credal, model, [model.decisions[at] for at in uninformed], request, engine.control).prices()
    return result._replace(ends=ends, reached=reached)


class _Market:
    def __init__(
        self, credal: CredalSet, model: Model, uninformed: Sequence[Decision], request: Value, control: Control
    ) -> None:
        self._credal, self._request, self._control = credal, request, control
        self._curve = model.utility if isinstance(model.utility, Curve) else None
        self._possibility = possibility = model.beliefs.possibility
        paid = [end for each in model.decisions for end in possibility.extremes(each.payoff) or ()]
        self._lowest, self._spread = min(paid), max(paid) - min(paid)
        # Measuring every utility from the best one's drops any large common part, and leaves no expectation above 0.
        self._top = max(end for each in model.decisions for end in possibility.extremes(each.utility) or ())
        self._fallbacks = [each.utility.shifted(-self._top) for each in uninformed]
        self._uninformed = [self._form(utility, request.given.event) for utility in self._fallbacks]
        self._open_gains: list[fmpq] = []
        """A ceiling on the gain of each set of strategies that there was no work left to try."""

    def prices(self) -> tuple[Ends, Ends | None]:
        """As proved and, if the search for the highest was cut short, as reached."""
        low, high = sorted((self._settle(self.least_gain), self._settle(self.greatest_gain)))
        ceiling = max([high, *(each * (1 + _MARGIN) for each in self._open_gains)])
        return (low, ceiling), (low, high) if ceiling > high else None

    def _settle(self, extreme: Callable[[fmpq], Optimum]) -> fmpq:
        price = ZERO
        for _ in range(_MOST_TURNS):
            before, price = price, self._price_at(extreme(price))
            if not self._curve or abs(price - before) <= _SETTLED * price:
                return price
        raise Unverified("the price did not settle")

    def least_gain(self, price: fmpq) -> Optimum:
        """The informed value is convex, so a column for each signal bounds it; the uninformed one takes a program each."""
        width, menu = self._credal.cone.width, self._menu(price)
        rows = [Row(-option - LinearForm.column(width + at)) for at, options in enumerate(menu) for option in options]
        program = self._credal.program(rows, columns=len(menu))
        informed = LinearForm(dict.fromkeys(range(width, width + len(menu)), -ONE))
        optima = (program.minimum(informed - form, exactly=self._credal.is_thin) for form in self._uninformed)
        return min(optima, key=lambda optimum: optimum.value)

    def greatest_gain(self, price: fmpq) -> Optimum:
        """Branch and bound over strategies. A signal not yet decided counts as if the whole state were seen there."""
        credal, signals, ceiling = self._credal, self._request.signals, self._request.ceiling
        utilities = self._utilities(price)
        menu, shortfall = self._forms(utilities), LinearForm.column(credal.cone.width)
        program = credal.program([Row(-form - shortfall) for form in self._uninformed], columns=1)
        results = [signal.event for signal in signals]
        screen = None if credal.level else Screen.of(credal.cone, results, utilities, self._fallbacks)
        # Without a ceiling, 0 bounds what a signal can bring.
        hopes = [
            options[0]
            if len(options) == 1
            else self._form((ceiling and self._paid(ceiling, price, event)) or Quantity(), event)
            for options, event in zip(menu, results)
        ]
        if not screen and prod(map(len, menu)) > _STRATEGIES_PER_OPTION * sum(map(len, menu)):
            menu, hopes = self._narrowed(menu, hopes)
        best: list[Optimum] = []
        tried, entries = 0, program.constraints.matrix.entries
        # Without a utility the gain is the price, so a search that is cut short still bounds it.
        most = self._control.effort * _WORK / entries if entries > _LARGE and not self._curve else inf

        def extended(picks: Sequence[int]) -> list[int]:
            """With the options that follow where there is no choice."""
            return [*picks, *(0 for _ in takewhile(lambda options: len(options) == 1, menu[len(picks) :]))]

        def solve(picks: Sequence[int]) -> Optimum:
            nonlocal tried
            if (tried := tried + 1) > _MOST_TRIED:
                message = f"the highest price would take more than the limit of {_MOST_TRIED:,} programs to find"
                raise Problem(Code.LIMIT, None, message, "see fewer things, or fewer bands")
            parts = [shortfall, *(options[pick] for options, pick in zip(menu, picks)), *hopes[len(picks) :]]
            optimum = program.minimum(-LinearForm.total(parts), exactly=credal.is_thin)
            if len(picks) == len(menu):
                best[:] = [min([*best, optimum], key=lambda each: each.value)]
                if screen:
                    rows = range(credal.first_row, credal.first_row + len(self._uninformed))
                    screen.tighten([optimum.prices.get(row, ZERO) for row in rows], -best[0].value)
            return optimum

        def search(picks: list[int]) -> None:
            """Among the strategies that begin with these options."""
            optimum = solve(picks)
            if len(picks) == len(menu):
                return
            if not best:
                solve([options.index(max(options, key=optimum.of)) for options in menu])
            options = menu[len(picks)]
            promise = [screen.ceiling([*picks, at]) if screen else optimum.of(each) for at, each in enumerate(options)]
            for pick in sorted(range(len(options)), key=promise.__getitem__, reverse=True):
                if optimum.value < best[0].value and not (screen and screen.rules_out([*picks, pick], -best[0].value)):
                    if tried < most:
                        search(extended([*picks, pick]))
                    else:
                        self._open_gains.append(-optimum.value)

        search(extended([]))
        return best[0]

    def _narrowed(self, menu: Menu, hopes: Sequence[LinearForm]) -> tuple[Menu, list[LinearForm]]:
        """Without the options that never beat a signal's likely best, and with lower hopes where those can be had.

        What an option adds to the likely best lies under the chord between its least lead and its greatest. The signals
        whose hopes are then farthest out come first.
        """
        credal = self._credal
        typical, mass = credal.lowest(-LinearForm.total(hopes)), credal.cone.mass(credal.given)
        narrowed, lower = [], []
        for options, hope in zip(menu, hopes):
            likely = max(options, key=typical.of)
            kept, chords = [likely], [likely]
            for option in (each for each in options if each is not likely):
                if (ahead := -credal.lowest(likely - option).value * (1 + _MARGIN)) > 0:
                    behind = max(-credal.lowest(option - likely).value * (1 + _MARGIN), ZERO)
                    kept.append(option)
                    chords.append((option - likely + mass * behind) * (ahead / (ahead + behind)))
            narrowed.append(kept)
            lower.append(min(hope, LinearForm.total(chords), key=typical.of) if kept[1:] else likely)
        typical = credal.lowest(-LinearForm.total(lower))
        order = sorted(range(len(menu)), key=lambda at: max(map(typical.of, narrowed[at])) - typical.of(lower[at]))
        return [narrowed[at] for at in order], [lower[at] for at in order]

    def _price_at(self, optimum: Optimum) -> fmpq:
        uninformed = max(map(optimum.of, self._uninformed))

        def gain(price: fmpq) -> fmpq | None:
            menu = self._menu(price)
            return sum((max(map(optimum.of, options)) for options in menu), -uninformed) if all(menu) else None

        def is_cornered() -> bool:
            """Whether the gain needs a payoff at the very end of the utility, as 0 is for `sqrt(x)`."""
            least = self._spread / 2**100
            if self._utility(self._lowest - least) is not None:
                return False
            free, paid = gain(ZERO) or ZERO, gain(least)
            return free > 0 and (paid is None or (free - paid) * 10**9 > free)

        if not self._curve:
            return max(gain(ZERO) or ZERO, ZERO) if optimum.value else ZERO
        price = None if is_cornered() else last_nonnegative(gain, ZERO, self._spread)
        if price is None:
            message = "the utility is undefined, or does not rise, for what is left after paying for the information"
            raise Problem(Code.OUTSIDE_UTILITY, self._curve.span, message, "extend the formula below the lowest payoff")
        return max(price, ZERO)

    def _menu(self, price: fmpq) -> Menu:
        return self._forms(self._utilities(price))

    def _forms(self, utilities: Sequence[Sequence[Quantity]]) -> Menu:
        pairs = zip(utilities, self._request.signals)
        return [[self._form(option, signal.event) for option in options] for options, signal in pairs]

    def _utilities(self, price: fmpq) -> list[list[Quantity]]:
        """For each signal, that of each option. One that the price would take outside the utility can't be afforded."""
        self._control.checkpoint()
        signals = self._request.signals
        return [[paid for option in s.options if (paid := self._paid(option, price, s.event))] for s in signals]

    def _paid(self, payoff: Quantity, price: fmpq, event: Event) -> Quantity | None:
        if not self._curve:
            return payoff.shifted(-price - self._top)
        table = payoff.shifted(-price).joined().map(self._utility)
        if any(each is None for each in table.values) and self._possibility.meets(
            event, table.where(lambda u: u is None)
        ):
            return None
        return Quantity.of(table.map(lambda utility: ZERO if utility is None else utility - self._top))

    def _utility(self, amount: fmpq) -> fmpq | None:
        """Below the payoffs, a formula holds only while it falls: `-1 / x` means nothing past its pole."""
        curve = self._curve
        assert curve
        utility = curve.extended(amount)
        if utility is None or amount >= self._lowest or isinstance(curve, Points):
            return utility
        above = curve.at(amount + (self._lowest - amount) / 1024), curve.at(self._lowest)
        return utility if all(each is not None and utility <= each for each in above) else None

    def _form(self, utility: Quantity, event: Event) -> LinearForm:
        return self._credal.cone.expect(utility, event, plainly=True)
