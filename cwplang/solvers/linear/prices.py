"""The most that it is worth paying to see something before deciding.

At a price c, the *gain* under a distribution is the informed choice's expected utility, with c off every payoff, less the
best uninformed one's. The price under that distribution is where the gain is 0. Each end of the range is found by turns:
the distribution with the most extreme gain at the present price, then the price under it.
"""

from collections.abc import Callable, Sequence

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.engine.contest import terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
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
_SETTLED = fmpq(1, 10**11)

Menu = list[list[LinearForm]]
"""For each signal, the expected utility within it of each option."""


def prices(engine: Engine, model: Model, request: Value) -> Prices:
    payoffs = [request.ceiling, *(decision.payoff for decision in model.decisions)]
    quantities = [*filter(None, payoffs), *(decision.utility for decision in model.decisions)]
    terms = [*terms_of(quantities, request.given.event), *terms_of(quantities, request.signals[0].event)]
    variables = {variable for term in terms for variable in term.variables}
    grounds = engine.at(request.level, model.beliefs, variables)
    credal = CredalSet(engine.cone(grounds.beliefs, terms), request.given.event, request.level)
    result = Prices(credal.level, credal.least_level, grounds.contradictions)
    if credal.is_empty:
        return result
    net = _Market(credal, model, model.decisions, request, engine.control).prices()
    blind = [each for each in model.decisions if each.seen.isdisjoint(variable.id for variable in request.seen)]
    is_on_offer = 0 < len(blind) < len(model.decisions)
    gross = _Market(credal, model, blind, request, engine.control).prices() if is_on_offer else None
    return result._replace(net=net, gross=gross)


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
        self._uninformed = [self._form(each.utility, request.given.event) for each in uninformed]

    def prices(self) -> Ends:
        ends = self._settle(self.least_gain), self._settle(self.greatest_gain)
        return min(ends), max(ends)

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
        credal, menu, ceiling = self._credal, self._menu(price), self._request.ceiling
        shortfall = LinearForm.column(credal.cone.width)
        program = credal.program([Row(-form - shortfall) for form in self._uninformed], columns=1)
        hopes = [self._paid(ceiling, price, signal.event) if ceiling else None for signal in self._request.signals]
        open_signals = [at for at, options in enumerate(menu) if len(options) > 1]
        best: list[Optimum] = []

        def solve(chosen: Sequence[LinearForm]) -> Optimum:
            return program.minimum(-LinearForm.total([shortfall, *chosen]), exactly=credal.is_thin)

        def consider(optimum: Optimum) -> None:
            best[:] = [min([*best, optimum], key=lambda each: each.value)]

        def search(chosen: list[LinearForm], depth: int) -> None:
            optimum = solve(chosen)
            if depth == len(open_signals):
                consider(optimum)
                return
            if not best:
                consider(solve([max(options, key=optimum.of) for options in menu]))
            at = open_signals[depth]
            for option in sorted(menu[at], key=optimum.of, reverse=True):
                if optimum.value < best[0].value:
                    search([*chosen[:at], option, *chosen[at + 1 :]], depth + 1)

        # Without a ceiling, 0 bounds what a signal can bring.
        search([options[0] if len(options) == 1 else hope or LinearForm() for options, hope in zip(menu, hopes)], 0)
        return best[0]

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
        """An option that the price would take outside the utility can't be afforded."""
        self._control.checkpoint()
        signals = self._request.signals
        return [[form for option in s.options if (form := self._paid(option, price, s.event))] for s in signals]

    def _paid(self, payoff: Quantity, price: fmpq, event: Event) -> LinearForm | None:
        if not self._curve:
            return self._form(payoff.shifted(-price), event)
        table = payoff.shifted(-price).joined().map(self._utility)
        if any(each is None for each in table.values) and self._possibility.meets(
            event, table.where(lambda u: u is None)
        ):
            return None
        return self._form(Quantity.of(table.map(lambda utility: self._top if utility is None else utility)), event)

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
        return self._credal.cone.expect(utility.shifted(-self._top), event, plainly=True)
