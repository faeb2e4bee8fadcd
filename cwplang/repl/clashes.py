"""Is the model coherent, and if not, what does its newest judgment clash with?"""

from typing import NamedTuple

from flint import fmpq

from cwplang.engine import conflicts
from cwplang.engine.groups import Engine
from cwplang.engine.layer import Layer, losing_layer
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.origin import Origin
from cwplang.model.rational import ZERO

_EFFORT = 600
_MOST_TRIES = 30
"""A search solves about `_EFFORT` bounds' worth of programs, so that it is thorough on a small model and quick on any."""
_MOST_OLD_CONFLICTS = 3
"""How many conflicts among the older judgments one search may stop to discover."""


class Conflict(NamedTuple):
    bounds: tuple[Bound, ...]
    """None can go without ending it."""
    is_sure: bool


class Standing(NamedTuple):
    beliefs: Beliefs | None = None
    incoherence: fmpq = ZERO
    known: tuple[Conflict, ...] = ()
    """The conflicts found so far, the most relevant first. Adding judgments ends none of them."""
    origins: tuple[Origin, ...] = ()
    """The statements behind the first, with the assumptions that it needs."""


def examine(engine: Engine, beliefs: Beliefs, before: Standing, fresh: frozenset[Bound]) -> Standing:
    """Unlike `check`, this looks for one conflict only, and prefers one with a bound that is `fresh`."""
    losing = [layer for group in beliefs.groups.values() if (layer := engine.losing_layer(group))]
    if not losing:
        return Standing(beliefs)
    worst = max(losing, key=lambda layer: (layer.is_first, layer.least.value))
    incoherence = worst.least.value if worst.is_first else ZERO
    known = _still_known(before, beliefs)
    if not known or _has_moved(before.incoherence, incoherence):
        known.insert(0, _cut(engine, worst))
    for layer in losing:
        if fresh.isdisjoint(known[0].bounds) and not fresh.isdisjoint(layer.cone.beliefs.bounds):
            _search(engine, layer, fresh, known)

    bounds = list(known[0].bounds)
    group = beliefs.groups_about(bounds[0].variables)[0]
    origins = {*(bound.origin for bound in bounds), *conflicts.assumptions_behind(group, bounds, engine.control)}
    return Standing(beliefs, incoherence, tuple(dict.fromkeys(known)), tuple(sorted(origins, key=lambda o: o.order)))


def _has_moved(old: fmpq, new: fmpq) -> bool:
    """Two solves of one optimum can differ in their last digits. Mistaking a tiny move only names a lesser conflict."""
    return abs(new - old) * 10**6 > old


def _still_known(before: Standing, beliefs: Beliefs) -> list[Conflict]:
    old = before.beliefs
    if not old or old.possibility is not beliefs.possibility or old.facts.bounds != beliefs.facts.bounds:
        return []
    present = set(beliefs.bounds)
    return sorted((each for each in before.known if present.issuperset(each.bounds)), key=lambda each: not each.is_sure)


def _search(engine: Engine, whole: Layer, fresh: frozenset[Bound], known: list[Conflict]) -> None:
    """Puts a conflict that has a fresh bound at the head of `known`, if it finds one.

    Such a conflict lacks at least one bound of each conflict among the older judgments, or it would not be minimal. So
    set one of each aside, in every way there is time for, and see whether the rest still clash.
    """
    group = whole.cone.beliefs
    members = set(group.bounds)
    tries, discoveries = min(max(_EFFORT // len(members), 1), _MOST_TRIES), _MOST_OLD_CONFLICTS
    waiting = [frozenset[Bound]()]
    while waiting and tries:
        aside = waiting.pop()
        conflict = next((each for each in known if each.bounds[0] in members and aside.isdisjoint(each.bounds)), None)
        if not conflict:
            rest = group.holding(bound for bound in group.bounds if bound not in aside)
            if not (layer := losing_layer(engine.cone(rest)) if aside else whole):
                tries -= 1
                continue
            conflict = _cut(engine, layer)
            if not fresh.isdisjoint(conflict.bounds):
                known.insert(0, conflict)
                return
            known.append(conflict)
            discoveries -= 1
            tries -= discoveries < 0
        waiting += [aside | {bound} for bound in conflict.bounds]


def _cut(engine: Engine, layer: Layer) -> Conflict:
    if layer.is_first:
        _, bounds = next(conflicts.sure_losses(layer))
        return Conflict(tuple(bounds), is_sure=True)
    return Conflict(tuple(conflicts.cut(layer.cone.beliefs, layer.staked, engine.control)), is_sure=False)
