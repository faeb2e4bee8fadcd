"""The checks of a model that need a program: whether its facts can hold, and leave its queries' conditions possible."""

from dataclasses import replace

from cwplang.engine.conflicts import cut
from cwplang.engine.edges import ruled_out
from cwplang.engine.groups import Engine
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition
from cwplang.model.rational import ONE
from cwplang.model.table import Event


def clashing_facts(engine: Engine, beliefs: Beliefs) -> list[list[Bound]]:
    """For each group of facts that can't all hold, a smallest set of them that can't."""
    doubted = beliefs.facts.holding(replace(fact, confidence=ONE) for fact in beliefs.facts.bounds)
    layers = ((group, engine.losing_layer(group)) for group in doubted.groups.values())
    return [cut(group, layer.staked, engine.control) for group, layer in layers if layer]


def facts_against(engine: Engine, beliefs: Beliefs, condition: Condition) -> list[Bound]:
    """The facts that together give a condition probability 0, or none if it can have more."""
    facts = beliefs.facts
    bounds = [bound for group in facts.groups_about(condition.event.variables) for bound in group.bounds]
    found = ruled_out(engine, facts.holding(bounds), [condition]) if bounds else ()
    return [bound for _, against in found for bound in against]


def facts_allow(engine: Engine, beliefs: Beliefs, event: Event) -> bool:
    """Whether an event can have some probability, at any level."""
    return beliefs.possibility.meets(event) and not facts_against(engine, beliefs, Condition("", event))
