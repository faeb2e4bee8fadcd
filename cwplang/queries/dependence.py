"""What depends on what, in a model with chances or unknowns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from cwplang.model.model import Model
from cwplang.model.nodes import Node, Numeric, Unknown, bottom_up
from cwplang.model.variable import Limits


class Part(NamedTuple):
    name: str
    kind: Literal["unknown", "variable", "chance", "gate", "decision"]
    """A gate is a named event that holds chances."""
    parents: tuple[str, ...] = ()
    """What it depends on directly."""


def parts_of(model: Model) -> Iterator[Part]:
    names: dict[Node, str] = {event: name for name, event in reversed([*model.gates.items()])}

    def read_by(roots: Iterable[Numeric | Node]) -> tuple[str, ...]:
        found: list[str] = []

        def note(node: Node) -> bool:
            own = [node.limits] if isinstance(node, Unknown) else node.own_variables
            found.extend([names[node]] if node in names else [each.name for each in own])
            return node not in names

        for _ in bottom_up(Node(*(each for each in roots if isinstance(each, Node))), note):
            pass
        return tuple(dict.fromkeys(found))

    for variable in model.beliefs.variables:
        if chance := model.chances.get(variable.id):
            yield Part(variable.name, "chance", read_by(chance.probabilities) or tuple(e.name for e in chance.parents))
        elif isinstance(variable, Limits) or variable.is_declared:
            yield Part(variable.name, "variable" if variable.is_declared else "unknown")
    yield from (Part(name, "gate", read_by(event.operands)) for event, name in reversed(names.items()))
    payoffs: dict[str, list[Numeric]] = defaultdict(list)
    for decision in model.decisions:
        payoffs[decision.declared_name].append(decision.formula)
    yield from (Part(name, "decision", read_by(each)) for name, each in payoffs.items())
