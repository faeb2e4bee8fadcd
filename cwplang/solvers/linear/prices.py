"""The most that it is worth paying to see something before deciding.

At a price c, the *gain* under a distribution is the informed choice's expected utility, with c off every payoff, less the
best uninformed one's. The price under that distribution is where the gain is 0. Each end of the range is found by turns:
the distribution with the most extreme gain at the present price, then the price under it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from math import prod

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.engine.contest import terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.screening import Screen
from cwplang.lp.constraints import Row, Unverified
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.model.model import Decision, Model
from cwplang.model.plan import Value
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, from_float
from cwplang.model.table import Event
from cwplang.solvers.interface import Ends, Prices
from cwplang.solvers.linear.bands import Bands
from cwplang.solvers.linear.paying import Menu, Offer, Payer

_MOST_TURNS = 60
_MOST_TRIED = 200_000
_LARGE, _WORK = 20_000, 10_000_000
"""A program with more entries than the first is solved only until its entries times its solves pass the second."""
_PATIENCE = 10
"""A smaller one is given so many times that work."""
_STRATEGIES_PER_OPTION = 10
"""With more strategies than this for each option, it pays to spend a program on each option first."""
_MARGIN = fmpq(1, 10**6)
_SETTLED = fmpq(1, 10**11)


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
    ends, reached = _Market(credal, model, [model.decisions[at] for at in uninformed], request).prices()
    return result._replace(ends=ends, reached=reached)


class _Market:
    def __init__(self, credal: CredalSet, model: Model, uninformed: Sequence[Decision], request: Value) -> None:
        self._credal, self._request, self._payer = credal, request, Payer(credal.cone, model, request.signals)
        self._fallbacks = [each.utility.shifted(-self._payer.top) for each in uninformed]
        self._uninformed = [credal.cone.expect(each, request.given.event, plainly=True) for each in self._fallbacks]
        self._open_gains: list[fmpq] = []
        """A ceiling on the gain of each set of strategies that there was no work left to try."""

    def prices(self) -> tuple[Ends, Ends | None]:
        """As proved and, if the search for the highest was cut short, as reached."""
        low, high = sorted((self._settle(self.least_gain), self._settle(self.greatest_gain)))
        ceiling = max([high, *(each * (1 + _MARGIN) for each in self._open_gains)])
        return (low, ceiling), (low, high) if ceiling > high else None

    def _settle(self, extreme: Callable[[Offer], Optimum]) -> fmpq:
        price = ZERO
        for _ in range(_MOST_TURNS):
            optimum = extreme(self._payer.at(price))
            before, price = price, self._payer.break_even(optimum, max(map(optimum.of, self._uninformed)))
            if not self._payer.curve or abs(price - before) <= _SETTLED * price:
                return price
        raise Unverified("the price did not settle")

    def least_gain(self, offer: Offer) -> Optimum:
        """The informed value is convex, so a column for each signal bounds it; the uninformed one takes a program each."""
        width, menu = self._credal.cone.width, offer.menu
        rows = [Row(-option - LinearForm.column(width + at)) for at, options in enumerate(menu) for option in options]
        program = self._credal.program(rows, columns=len(menu))
        informed = LinearForm(dict.fromkeys(range(width, width + len(menu)), -ONE))
        optima = (program.minimum(informed - form, exactly=self._credal.is_thin) for form in self._uninformed)
        return min(optima, key=lambda optimum: optimum.value)

    def greatest_gain(self, offer: Offer) -> Optimum:
        """Each strategy has a program for its greatest gain. They are searched, so that few are solved."""
        credal, results = self._credal, [signal.event for signal in self._request.signals]
        trials = _Trials(credal, self._uninformed)
        are_many = prod(map(len, offer.menu)) > _STRATEGIES_PER_OPTION * sum(map(len, offer.menu))
        if are_many and (bands := Bands.of(credal, results, offer.utilities, self._fallbacks)):
            open_gains = _by_bands(trials, offer.menu, bands, credal.cone.control)
        else:
            screen = None if credal.level else Screen.of(credal.cone, results, offer.utilities, self._fallbacks)
            menu, hopes = offer.menu, list(map(partial(self._hope, offer), offer.menu, results))
            if are_many and not screen:
                menu, hopes = self._narrowed(menu, hopes)
            open_gains = _by_branching(trials, menu, hopes, screen)
        # Without a utility the gain is the price, so a search that is cut short still bounds it.
        if open_gains and self._payer.curve:
            message = "with a utility, the highest price would take too many programs to find"
            raise Problem(Code.LIMIT, None, message, "see fewer things or fewer bands, or raise `--effort`")
        self._open_gains += open_gains
        return trials.best

    def _hope(self, offer: Offer, options: Sequence[LinearForm], event: Event) -> LinearForm:
        """The most that a signal can bring: as much as if the whole state were seen there or, without a ceiling, 0."""
        if len(options) == 1:
            return options[0]
        ceiling = self._request.ceiling and offer.utility_of(self._request.ceiling, event)
        return self._credal.cone.expect(ceiling or Quantity(), event, plainly=True)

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


class _Trials:
    """The programs of strategies. Each finds the greatest gain, negated."""

    best: Optimum
    """That of the best strategy so far."""

    def __init__(self, credal: CredalSet, uninformed: Sequence[LinearForm]) -> None:
        self._credal, self._shortfall = credal, LinearForm.column(credal.cone.width)
        self._program = credal.program([Row(-form - self._shortfall) for form in uninformed], columns=1)
        self._rows = range(credal.first_row, credal.first_row + len(uninformed))
        self._count, self.has_best, entries = 0, False, self._program.constraints.matrix.entries
        affordable = _WORK * (1 if entries > _LARGE else _PATIENCE) / max(entries, 1)
        self._most = credal.cone.control.effort * min(affordable, _MOST_TRIED)

    @property
    def are_spent(self) -> bool:
        return self._count >= self._most

    def bound(self, parts: Sequence[LinearForm]) -> Optimum:
        """With a form for each signal."""
        self._count += 1
        return self._program.minimum(-LinearForm.total([self._shortfall, *parts]), exactly=self._credal.is_thin)

    def attempt(self, menu: Menu, picks: Sequence[int]) -> list[fmpq]:
        """Solves a strategy. Returns the weights of the mixture of uninformed decisions that holds its gain down."""
        optimum = self.bound([options[pick] for options, pick in zip(menu, picks)])
        if not self.has_best or optimum.value < self.best.value:
            self.best, self.has_best = optimum, True
        return [optimum.prices.get(row, ZERO) for row in self._rows]


def _by_bands(trials: _Trials, menu: Menu, bands: Bands, control: Control) -> list[fmpq]:
    """Returns ceilings on the gains of the strategies that there was no work left to try."""
    for picks in bands.candidates(control):
        if trials.has_best and trials.are_spent:
            break
        bands.learn(picks, trials.attempt(menu, picks), -trials.best.value)
    return [] if (gain := bands.open_gain) is None else [from_float(gain)]


def _by_branching(trials: _Trials, menu: Menu, hopes: Sequence[LinearForm], screen: Screen | None) -> list[fmpq]:
    """The same, by branch and bound. A signal not yet decided counts as its hope."""
    open_gains = []

    def extended(picks: Sequence[int]) -> list[int]:
        """With the options that follow where there is no choice."""
        return [*picks, *(0 for _ in takewhile(lambda options: len(options) == 1, menu[len(picks) :]))]

    def attempt(picks: Sequence[int]) -> None:
        weights = trials.attempt(menu, picks)
        if screen:
            screen.tighten(weights, -trials.best.value)

    # Each is the beginning of some strategies, with the least that their programs can come to.
    waiting: list[tuple[list[int], fmpq | None]] = [([], None)]
    while waiting:
        picks, floor = waiting.pop()
        if floor is not None:
            if floor >= trials.best.value or (screen and screen.rules_out(picks, -trials.best.value)):
                continue
            if trials.are_spent:
                open_gains.append(-floor)
                continue
        if len(picks := extended(picks)) == len(menu):
            attempt(picks)
            continue
        optimum = trials.bound([*(options[pick] for options, pick in zip(menu, picks)), *hopes[len(picks) :]])
        if not trials.has_best:
            attempt([options.index(max(options, key=optimum.of)) for options in menu])
        options = menu[len(picks)]
        promise = [screen.ceiling([*picks, at]) if screen else optimum.of(each) for at, each in enumerate(options)]
        order = sorted(range(len(options)), key=promise.__getitem__, reverse=True)
        waiting += [([*picks, pick], optimum.value) for pick in reversed(order)]
    return open_gains
