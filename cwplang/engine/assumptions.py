"""The checks of a model that need a program: whether its facts can hold, and leave its queries' conditions possible."""

from dataclasses import replace

from cwplang.engine.conflicts import cut
from cwplang.engine.groups import Engine
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE
from cwplang.model.table import ALWAYS, Event


def clashing_facts(engine: Engine, beliefs: Beliefs) -> list[list[Bound]]:
    """For each group of facts that can't all hold, a smallest set of them that can't."""
    doubted = beliefs.facts.holding(replace(fact, confidence=ONE) for fact in beliefs.facts.bounds)
    examinations = map(engine.examine, doubted.groups.values())
    return [cut(each.group, each.losing.staked, engine.control) for each in examinations if each.losing]


def facts_against(engine: Engine, beliefs: Beliefs, condition: Event) -> list[Bound]:
    """The facts that together give a condition probability 0, or none if it can have more."""
    facts = beliefs.facts
    bounds = [bound for group in facts.groups_about(condition.scope) for bound in group.bounds]
    if not bounds:
        return []
    cone = engine.cone(facts.holding(bounds), [Term("", Quantity(), Condition("", condition))])
    most = cone.program([cone.given(ALWAYS)]).minimum(-cone.mass(condition))
    return [] if most.value else [bet.bound for bet in cone.bets if bet.row in most.prices] or bounds
