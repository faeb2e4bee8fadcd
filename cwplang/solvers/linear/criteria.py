"""The decisions that each criterion picks, over the distributions at a level."""

from cwplang.engine.comparisons import Comparisons
from cwplang.engine.contest import Contest, terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.ranges import Ranges
from cwplang.model.model import Model
from cwplang.model.plan import Choose
from cwplang.model.rational import clamped
from cwplang.solvers.criteria import chosen_by_each
from cwplang.solvers.interface import Choices


def choices(engine: Engine, model: Model, request: Choose) -> Choices:
    given, utilities = request.given.event, [decision.utility for decision in model.decisions]
    grounds = engine.at(request.level, model.beliefs, model.compared(request.given))
    credal = CredalSet(engine.cone(grounds.beliefs, terms_of(utilities, given)), given, request.level)
    result = Choices(credal.level, credal.least_level, grounds.contradictions)
    if credal.is_empty:
        return result

    contest = Contest(credal.cone, utilities, given)
    payoffs = [contest.payoffs[first] for first in contest.first]
    ranges = Ranges(credal, payoffs, engine.control) if request.needs_ranges else None
    comparisons = Comparisons(credal, contest, ranges, engine.control)
    chosen = chosen_by_each(request, ranges, comparisons, contest.entrant)
    return result._replace(
        expectations=[ranges.ends[entrant] for entrant in contest.entrant] if ranges else (),
        chosen=chosen,
        worst_regret=comparisons.least_regret[1] if "regret" in chosen else None,
        regrets_seen=(comparisons.regrets_seen[contest.entrant] / clamped(contest.scale)).tolist(),
    )
