"""Finding small sets of bounds that can't all hold, and saying what kind of slip each is."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.layer import Layer, losing_layer
from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Sense
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Side
from cwplang.model.continuous import grids_among
from cwplang.model.origin import Origin
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event, TooManyCells

_MOST_ASSUMPTIONS_TRIED = 40


class Kind(StrEnum):
    SUBADDITIVE = "subadditive"
    SUPERADDITIVE = "superadditive"
    OTHER = "other"


def sure_losses(layer: Layer) -> Iterator[tuple[fmpq, list[Bound]]]:
    """Disjoint conflicts in a group, each with the incoherence of the bounds that were left when it was cut."""
    cone, program, least = layer.cone, layer.program.fork(), layer.book
    while least.value:
        staked = [bet.bound for bet in cone.bets if bet.row in least.prices or bet.bound.confidence is None]
        conflict = _cut_sure_loss(Cone(cone.beliefs.holding(staked), (), cone.control))
        yield least.value, conflict
        listed = set(conflict)
        for bet in cone.bets:
            if bet.bound in listed:
                program.require(bet.row, Sense.OFF)
        least = program.minimum(cone.loss)


def partial_losses(group: Beliefs, control: Control) -> Iterator[list[Bound]]:
    """Disjoint conflicts among bounds that have no sure loss."""
    while layer := losing_layer(Cone(group, (), control)):
        conflict = cut(group, layer.staked, control)
        yield conflict
        group = group.holding(bound for bound in group.bounds if bound not in conflict)


def cut(group: Beliefs, staked: list[Bound], control: Control) -> list[Bound]:
    """Drops judgments from an incoherent set until none can go."""
    facts = group.facts.bounds
    for bound in list(staked):
        if bound in staked:
            others = [other for other in staked if other is not bound]
            if layer := losing_layer(Cone(group.holding([*facts, *others]), (), control)):
                staked = layer.staked
    return staked


def _cut_sure_loss(cone: Cone) -> list[Bound]:
    rows = (bet.row for bet in cone.bets if bet.bound.confidence is not None)
    least = evidence.pruned(cone.program([cone.given(ALWAYS)]), cone.loss, rows, lambda optimum: bool(optimum.value))
    return cone.judgments_priced_at(least)


def assumptions_behind(group: Beliefs, conflict: list[Bound], control: Control) -> list[Origin]:
    """The assumptions without which the conflict would be none, and any `even` that bears on it."""
    grids = grids_among(group.variables, {variable for bound in conflict for variable in bound.variables})
    # Judgments on a variable's events alone can always be met evenly, since the stretches end at their cuts.
    is_crossing = len(conflict) == 2 and group.holding(conflict).cumulative
    evens = [grid.even for grid in grids if grid.even and not grid.is_flat and not is_crossing]
    return [*_stated_behind(group, conflict, control), *evens]


def _stated_behind(group: Beliefs, conflict: list[Bound], control: Control) -> list[Origin]:
    parts = {group.group_of[variable] for bound in conflict for variable in bound.variables}
    logical = [
        each for each in group.possibility.assumptions if parts & {group.group_of[v] for v in each.event.variables}
    ]
    facts = group.facts.bounds
    needed = list(dict.fromkeys([*(each.origin for each in logical), *(fact.origin for fact in facts)]))

    def clashes(origins: list[Origin]) -> bool:
        possibility = Possibility(tuple(each for each in logical if each.origin in origins))
        bounds = (*(fact for fact in facts if fact.origin in origins), *conflict)
        return losing_layer(Cone(replace(group, possibility=possibility, bounds=bounds), (), control)) is not None

    if not needed or clashes([]):
        return []
    for origin in needed[:_MOST_ASSUMPTIONS_TRIED]:
        if clashes(fewer := [other for other in needed if other != origin]):
            needed = fewer
    return needed


def classify(conflict: list[Bound], possibility: Possibility) -> tuple[Kind, fmpq | None]:
    """Whether the bounds judge disjoint parts to add up to more than their whole, or to less, and by how much."""
    try:
        judged = [_as_probability(bound, possibility) for bound in conflict]
        for kind, side in (Kind.SUBADDITIVE, Side.LOWER), (Kind.SUPERADDITIVE, Side.UPPER):
            parts = [(event, b.number) for b, event in zip(conflict, judged) if event and b.side is side]
            wholes = [(event, b.number) for b, event in zip(conflict, judged) if event and b.side is not side]
            if all(judged) and len(parts) >= 2 and len(wholes) <= 1:
                whole, number = wholes[0] if wholes else (ALWAYS, ONE)
                gap = side.sign * (sum((part for _, part in parts), ZERO) - number)
                if gap > 0 and _are_parts([event for event, _ in parts], whole, side, possibility):
                    return kind, gap
    except TooManyCells:
        pass
    return Kind.OTHER, None


def _as_probability(bound: Bound, possibility: Possibility) -> Event | None:
    """The event, if the bound is on an event's probability and has no condition."""
    if not bound.is_plain or len(bound.term.quantity.tables) != 1 or possibility.meets(~bound.given):
        return None
    table = bound.term.quantity.joined()
    return None if possibility.meets(table.where(lambda value: value not in (ZERO, ONE))) else table.where(bool)


def _are_parts(parts: list[Event], whole: Event, side: Side, possibility: Possibility) -> bool:
    union = parts[0]
    for part in parts[1:]:
        if possibility.meets(union, part):
            return False
        union |= part
    return not possibility.meets(union, ~whole) and (side is Side.LOWER or not possibility.meets(whole, ~union))


def has_lopsided_stakes(conflict: list[Bound], beliefs: Beliefs) -> bool:
    """Whether one bound is a hundred times stiffer than another, which `stakes range` would even out."""
    reaches = [reach for bound in conflict if (reach := beliefs.possibility.reach(bound))]
    stiffness = [(high - low) / beliefs.stakes.scale(low, high) for low, high in reaches]
    return len(stiffness) > 1 and max(stiffness) >= 100 * min(stiffness)
