"""Where coherent judgments leave no room: conditions that they hold impossible, and `<` or `>` that only equality meets."""

from collections.abc import Iterator, Sequence

from cwplang.engine.groups import Engine
from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.quantity import Quantity
from cwplang.model.table import ALWAYS


def ruled_out(
    engine: Engine, beliefs: Beliefs, conditions: Sequence[Condition]
) -> Iterator[tuple[Condition, list[Bound]]]:
    """Each condition that has probability 0 under every distribution without loss, with the fewest bounds that see to it."""
    terms = [Term(Quantity(), condition) for condition in conditions]
    cone = engine.cone(beliefs, terms)
    program, witness = _without_loss(cone)
    masses = {condition: cone.mass(condition.event) for condition in conditions}
    for condition in evidence.never_positive(program, masses, witness):
        cited = engine.cone(beliefs.with_every_bet, terms) if beliefs.pools else cone
        rows, cost = [bet.row for bet in cited.bets], -cited.mass(condition.event)
        proof = evidence.pruned(_without_loss(cited)[0], cost, rows, lambda most: not most.value)
        yield condition, [bet.bound for bet in cited.bets if bet.row in proof.prices]


def met_only_with_equality(engine: Engine, group: Beliefs) -> list[Bound]:
    """The strict bounds of a coherent group that none of its distributions meets strictly, conditions allowing."""
    if not any(bound.is_strict for bound in group.bounds) or engine.losing_layer(group):
        return []
    cone = engine.cone(group)
    program, witness = _without_loss(cone)
    equal = evidence.never_positive(program, {bet.bound: bet.form for bet in cone.bets if bet.bound.is_strict})
    untested = evidence.never_positive(program, {bound: cone.mass(bound.given) for bound in equal}, witness)
    return [bound for bound in equal if bound not in untested]


def _without_loss(cone: Cone) -> tuple[Program, Optimum]:
    """A program over the distributions of least loss, and one of them."""
    program = cone.program([cone.given(ALWAYS)])
    witness = program.minimum(cone.loss)
    cone.cap(program, witness.value)
    return program, witness
