"""The least and the most that seeing something is worth, over the settings at a level."""

from collections.abc import Sequence
from itertools import product
from math import inf

from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.graph.stages import as_tree
from cwplang.lp.constraints import Unverified
from cwplang.model.model import Model
from cwplang.model.nodes import PICKS, TRUE, EventNode, Numeric, held_by
from cwplang.model.plan import Value
from cwplang.model.rational import ONE, ZERO, from_float
from cwplang.model.utility import Curve
from cwplang.network.arithmetic import AMOUNT
from cwplang.search import extremes, region
from cwplang.search.budget import Budget
from cwplang.search.threshold import threshold
from cwplang.solvers.interface import Ends, Prices
from cwplang.solvers.paying import PRECISION, after_paying, limits_of
from cwplang.solvers.settings.demands import AtLeastZero, Contest
from cwplang.solvers.settings.space import Space, impossible_condition, over_settings

_MOST_SUBTRACTED = 8
"""Up to so many decisions, each is taken off every other before compiling. That is tighter, and grows as the square."""
_MOST_STRATEGIES = 100

_End = tuple[float, float, bool]
"""As proved, as reached, and whether they agree."""


@over_settings
def prices(engine: Engine, model: Model, request: Value, uninformed: Sequence[int], budget: Budget) -> Prices:
    assert model.searched
    contest = Contest(space := Space.for_level(engine, model, request.level), model.searched)
    least = space.settings.least_level
    result = Prices(least if request.level is None else request.level, least, space.settings.contradictions)
    if space.is_empty(request.level):
        return result
    if contest.typical(float(result.level), budget).max() == -inf:
        raise impossible_condition()
    market = _Market(model, contest, request, float(result.level))
    ends, reached = market.prices(sorted({contest.twin[at] for at in uninformed}), budget)
    return result._replace(ends=ends, reached=reached)


class _Market:
    def __init__(self, model: Model, contest: Contest, request: Value, level: float) -> None:
        assert model.searched
        self._space, self._level, self._cases = contest.space, level, request.cases
        self._utilities, self._given, *_ = model.searched
        self._curve = model.utility if isinstance(model.utility, Curve) else None
        payoffs = [model.decisions[at].formula for at in contest.distinct]
        lowest, highest = limits_of(payoffs)
        self._spread = highest - lowest
        self._paid = after_paying(self._curve, payoffs, AMOUNT) if self._curve else payoffs
        self._divisor = ONE if self._given is TRUE else self._within(ONE, TRUE)

    def prices(self, uninformed: Sequence[int], budget: Budget) -> tuple[Ends, Ends | None]:
        """Against the best of some decisions. If a search did not settle: as proved, and as reached."""
        gains = [self._gain(self._utilities[each]) for each in uninformed]
        if self._curve:
            high = self._break_even(gains, self._spread, 0.0, budget.part(0.6))
        else:
            high = self._highest(self._gains_by_strategy(uninformed) or [gains], budget.part(0.6))
        lows: list[_End] = []
        for gain, part in budget.shared(gains):
            if (floor := min((each[1] for each in lows), default=high[0])) > 0:
                lows.append(self._lowest(gain, floor, part))
        proved = min((each[0] for each in lows), default=0.0), high[0]
        reached = min([high[1], *(each[1] for each in lows)]), high[1]
        if not all(abs(each) < inf for each in (proved[1], *reached)):
            raise Unverified("the search found no bounds for the price; a higher --effort may")
        is_settled = high[2] and (reached[0] <= 0 or all(each[2] for each in lows))
        return (_as_prices(reached), None) if is_settled else (_as_prices(proved), _as_prices(reached))

    def _within(self, quantity: Numeric, case: EventNode) -> Numeric:
        """With the best later choices."""
        return as_tree(quantity).rolled_back(build.all_of((case, self._given)))

    def _gain(self, uninformed: Numeric) -> Numeric:
        """How far the informed choice is ahead of a decision, times the condition's probability."""
        options, cases = self._paid, self._cases or (TRUE,)
        if not self._cases:
            options = [build.apply("max", *(as_tree(each).foreseen() for each in options))]
        inside = uninformed if len(options) <= _MOST_SUBTRACTED and not held_by(uninformed) & PICKS else ZERO
        options = [build.minus(each, inside) for each in options]
        informed = [(ONE, build.apply("max", *(self._within(each, case) for each in options))) for case in cases]
        return build.linear(informed if inside is uninformed else [*informed, (-ONE, self._within(uninformed, TRUE))])

    def _gains_by_strategy(self, uninformed: Sequence[int]) -> list[list[Numeric]]:
        """The same for each way to choose after seeing, if there are few. Each gain is then one plain expectation."""
        has_trees = any(held_by(each) & PICKS for each in self._paid)
        if has_trees or not self._cases or len(self._paid) ** min(len(self._cases), 20) > _MOST_STRATEGIES:
            return []
        strategies = (
            build.select(zip(self._cases, taken), taken[-1])
            for taken in product(self._paid, repeat=len(self._cases))
            if len(uninformed) < len(self._paid) or len(set(map(build.as_node, taken))) > 1
        )
        return [[self._within(build.minus(each, self._utilities[d]), TRUE) for d in uninformed] for each in strategies]

    def _highest(self, alternatives: Sequence[Sequence[Numeric]], budget: Budget) -> _End:
        """The greatest that the least of some gains can be, for any of several sets of them."""
        goals = [self._space.goal(gains, self._divisor) for gains in alternatives]
        settings = self._space.region(self._level)
        starts = sorted(
            ((extremes.local_best(e, settings, None, budget), e) for e in goals), key=lambda pair: -pair[0].value
        )
        proved, reached, is_settled = 1e-12 * min(self._spread, 1e100), 0.0, True
        for (start, goal), part in budget.shared(starts):
            found = extremes.greatest(goal, settings, start, inf, part, floor=proved)
            proved, is_settled = max(proved, found.ceiling), is_settled and found.is_settled
            reached = max(reached, found.best.value) if extremes.is_met(found.best, strictly=True) else reached
        # Where the condition can have probability 0, an unfinished search may have no ceiling.
        return min(proved, max(self._spread, reached)), reached, is_settled

    def _lowest(self, gain: Numeric, at_most: float, budget: Budget) -> _End:
        if self._curve:
            return self._break_even([build.times(-ONE, gain)], 0.0, at_most, budget)
        goal, settings = self._space.goal([gain], self._divisor).opposite, self._space.region(self._level)
        start = extremes.local_best(goal, settings, None, budget)
        if extremes.is_met(start):
            return 0.0, 0.0, True
        found = extremes.greatest(goal, settings, start, inf, budget, floor=-at_most)
        return -found.ceiling, 0.0 if extremes.is_met(found.best) else -found.best.value, found.is_settled

    def _break_even(self, formulas: Sequence[Numeric], hard: float, easy: float, budget: Budget) -> _End:
        """The price, nearest to `hard`, at which some setting has all the formulas at least 0."""
        demand = AtLeastZero(
            self._space,
            formulas,
            lambda at: self._space.region(self._level).fixing(region.AMOUNT, at),
            divisor=self._divisor,
        )
        found = threshold(demand, hard, easy, PRECISION * self._spread, budget)
        reached = easy if found.reached is None else found.reached
        return easy if found.proved is None else found.proved, reached, found.is_settled


def _as_prices(ends: tuple[float, float]) -> Ends:
    return from_float(max(ends[0], 0.0)), from_float(max(ends[1], 0.0))
