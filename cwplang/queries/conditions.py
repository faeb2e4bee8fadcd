"""Finding the conditions that a query supposes although the judgments rule them out."""

from cwplang.engine.edges import ruled_out
from cwplang.engine.groups import Engine
from cwplang.model.bound import Condition
from cwplang.model.plan import Ask, Step, Sweep
from cwplang.queries.result import Impossible, Ref


def impossible_conditions(engine: Engine, step: Step) -> tuple[Impossible, ...]:
    """The conditions of a query that have probability 0 in the reconciled model. A `sweep` finds its own."""
    if isinstance(step.request, Sweep):
        return ()
    beliefs = step.model.beliefs
    named = [each.term.condition for each in step.request.terms] if isinstance(step.request, Ask) else step.conditions
    by_groups: dict[frozenset[int], dict[object, Condition]] = {}
    for condition in named:
        groups = frozenset(beliefs.group_of[variable] for variable in condition.event.variables)
        if groups & beliefs.groups.keys():
            by_groups.setdefault(groups, {}).setdefault(condition.event.key, condition)
    found = []
    for conditions in (list(each.values()) for each in by_groups.values()):
        grounds = engine.reconciled(beliefs, conditions[0].event.variables)
        for condition, bounds in ruled_out(engine, grounds.beliefs, conditions):
            refs = sorted(map(Ref.to, bounds), key=lambda ref: ref.line)
            found.append(Impossible(condition.text, tuple(sorted({ref.line for ref in refs})), tuple(refs)))
    return tuple(found)
