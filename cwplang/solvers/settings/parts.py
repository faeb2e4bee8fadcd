"""The part of each term's range in which each decision can be best."""

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.model.model import Model
from cwplang.model.nodes import Numeric
from cwplang.model.plan import Ask
from cwplang.model.rational import ZERO, Floats, from_float
from cwplang.network.arithmetic import AMOUNT
from cwplang.search import region
from cwplang.search.budget import Budget
from cwplang.search.threshold import Threshold, threshold
from cwplang.solvers.interface import Ends, Parts, Range
from cwplang.solvers.settings.criteria import Comparisons
from cwplang.solvers.settings.demands import BeingBest, Contest
from cwplang.solvers.settings.ranges import range_of
from cwplang.solvers.settings.space import Space, over_settings

_PRECISION = 1e-5
"""As a share of the range."""
_NO_WIDTH = 1e-10


@over_settings
def parts(engine: Engine, model: Model, request: Ask, budget: Budget) -> list[Parts]:
    assert model.searched
    contest = Contest(space := Space.for_level(engine, model, request.level), model.searched)
    formulas = [(each.formula or ZERO, each.term.text) for each in request.terms]
    wholes = [range_of(space, *each, request.level, part) for each, part in budget.part(0.3).shared(formulas)]
    level = space.settings.least_level if request.level is None else request.level
    if space.is_empty(level) or not any(map(_has_width, wholes)):
        return [Parts(each, {}) for each in wholes]
    field = Comparisons(contest, level, budget)
    contenders, typical = field.admissible, contest.typical(float(level), budget)

    found = []
    engine.control.expect(len(wholes))
    for ((formula, _), whole), part in budget.shared(list(zip(formulas, wholes))):
        ends = whole.reached if whole.is_settled else whole.ends
        best_in, is_proved = {}, field.is_proved and whole.is_settled
        for decision, share in part.shared(contenders if _has_width(whole) else []):
            assert ends
            if len(contenders) == 1:
                best_in[decision] = ends
                continue
            edges = [
                _edge(contest, decision, typical, formula, level, side, ends, own) for side, own in share.shared((0, 1))
            ]
            is_proved &= all(each.is_settled for each in edges)
            low, high = (each.reached if each.is_settled else each.proved for each in edges)
            if low is not None and high is not None:
                best_in[decision] = from_float(min(low, high)), from_float(max(low, high))
        by_decision = {at: best_in[twin] for at, twin in enumerate(contest.twin) if twin in best_in}
        found.append(Parts(whole._replace(ends=ends), by_decision, is_proved))
        engine.control.advance()
    return found


def _has_width(whole: Range) -> bool:
    low, high = map(float, whole.reached or (0, 0))
    return high - low > _NO_WIDTH * abs(high) or not whole.is_settled


def _edge(
    contest: Contest,
    decision: int,
    typical: Floats,
    formula: Numeric,
    level: fmpq,
    side: int,
    ends: Ends,
    budget: Budget,
) -> Threshold:
    """The least (side 0) or the greatest (1) that a formula can be where a decision is best."""
    hard, easy = float(ends[side]), float(ends[1 - side])
    # In the units of the payoffs, so that neither dwarfs the other in the search.
    scale = from_float(max(typical.max() - typical.min(), abs(typical).max() / 100) or 1.0) / (
        ends[side] - ends[1 - side]
    )
    beyond = build.times(scale, build.minus(formula, AMOUNT))
    demand = BeingBest(
        contest, decision, typical, lambda at: contest.space.region(level).fixing(region.AMOUNT, at), [beyond]
    )
    return threshold(demand, hard, easy, _PRECISION * abs(hard - easy), budget)
