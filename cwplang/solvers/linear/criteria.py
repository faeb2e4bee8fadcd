"""The decisions that each criterion picks, over the distributions at a level."""

from collections.abc import Callable, Sequence

from cwplang.engine.comparisons import Comparisons
from cwplang.engine.contest import Contest, terms_of
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.engine.ranges import Ranges
from cwplang.model.model import Model
from cwplang.model.plan import Choose
from cwplang.model.rational import ONE, ZERO, clamped
from cwplang.solvers.interface import Choices


def choices(engine: Engine, model: Model, request: Choose) -> Choices:
    given, utilities = request.given.event, [decision.utility for decision in model.decisions]
    grounds = engine.at(request.level, model.beliefs, model.compared(request.given))
    credal = CredalSet(engine.cone(grounds.beliefs, terms_of(utilities, given)), given, request.level)
    result = Choices(credal.level, credal.least_level, grounds.contradictions)
    if credal.is_empty:
        return result

    contest = Contest(credal.cone, utilities, given)
    ranges = Ranges(credal, [contest.payoffs[first] for first in contest.first], engine.control)
    comparisons = Comparisons(credal, contest, ranges, engine.control)
    criteria: dict[str, Callable[[], Sequence[int]]] = {
        "maximin": lambda: ranges.best(ZERO),
        "maximax": lambda: ranges.best(ONE),
        "hurwicz": lambda: ranges.best(request.optimism),
        "interval": ranges.overlapping_the_best,
        "maximal": lambda: comparisons.maximal,
        "admissible": lambda: comparisons.admissible,
        "regret": lambda: comparisons.least_regret[0],
    }
    chosen = {criterion: set(criteria[criterion]()) for criterion in request.criteria}
    return result._replace(
        expectations=[ranges.ends[entrant] for entrant in contest.entrant],
        chosen={
            name: {at for at, each in enumerate(contest.entrant) if each in picked} for name, picked in chosen.items()
        },
        worst_regret=comparisons.least_regret[1] if "regret" in chosen else None,
        regrets_seen=(comparisons.regrets_seen[contest.entrant] / clamped(contest.scale)).tolist(),
    )
