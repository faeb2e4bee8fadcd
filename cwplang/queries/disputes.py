"""The terms that divide a panel most, with each expert's own range for them."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from flint import fmpq

from cwplang.engine import silence
from cwplang.engine.credal import CredalSets
from cwplang.engine.groups import Engine
from cwplang.engine.pooling import shares_in
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Bound, Side, Term
from cwplang.model.rational import ONE, ZERO, clamped
from cwplang.queries.result import Interval, Ref, interval, real

MOST_DISPUTES = 3
_MOST_TRIED = 8


class Position(NamedTuple):
    range: Interval | None
    """What her own judgments and the shared ones allow. None if they leave the term wholly open."""
    bounds: tuple[Ref, ...]
    """Hers on the term itself."""
    share: float | None
    """Her part in the pool of the term's group."""


class Dispute(NamedTuple):
    term: str
    experts: dict[str, Position]
    lowest: str
    highest: str
    """The two whose ranges lie furthest apart."""


def disputes(engine: Engine, beliefs: Beliefs) -> tuple[Dispute, ...]:
    """The terms on which two experts' ranges don't meet, the widest gap first."""
    terms = _candidates(engine, beliefs)
    ranges: dict[Term, dict[str, tuple[fmpq, fmpq]]] = {term: {} for term in terms}
    for expert in beliefs.experts if terms else ():
        own, sets = beliefs.pooling({expert: ONE}), CredalSets(engine)
        for term in terms:
            ranges[term][expert] = sets.about(engine.reconciled(own, term.variables).beliefs, term).range(term)
    found = sorted(filter(None, (_dispute(beliefs, *each) for each in ranges.items())), key=lambda each: -each[0])
    return tuple(dispute for _, dispute in found[:MOST_DISPUTES])


def _candidates(engine: Engine, beliefs: Beliefs) -> list[Term]:
    """The terms whose stated numbers cross furthest, and then those of the worst Dutch books."""
    terms: dict[object, Term] = {}
    failing = [(group, layer) for group in beliefs.groups.values() if (layer := engine.losing_layer(group))]
    crossed = sorted((each for group, _ in failing for each in _crossed(group)), key=lambda each: -each[0])
    failing.sort(key=lambda each: -each[1].least.value)
    staked = (bound for group, layer in failing if not group.cumulative for bound in layer.staked)
    for bound in [*(bound for _, bound in crossed), *staked]:
        if len(terms) < _MOST_TRIED and (form := beliefs.possibility.normal_form(bound.term)):
            terms.setdefault(form.key, bound.term)
    return list(terms.values())


def _crossed(group: Beliefs) -> Iterator[tuple[float, Bound]]:
    """Quantiles seldom share a term, and their disputes are all alike, so a variable has one: where they cross furthest."""
    if group.cumulative and (worst := group.cumulative.excess()):
        yield _gap(worst[2].probability, worst[1].probability), worst[1].bound
        return
    tightest = silence.answers((bound for bound in group.bounds if bound.expert is not None), group.possibility)
    for (key, side), (bound, form) in tightest.items():
        if side is Side.LOWER and (key, Side.UPPER) in tightest:
            upper, its_form = tightest[key, Side.UPPER]
            if its_form.number(upper) < form.number(bound):
                yield _gap(its_form.number(upper), form.number(bound)), bound


def _gap(low: fmpq, high: fmpq) -> float:
    """How far apart two probabilities are, on the scale on which their sampling errors are equal: a rare event counts too."""
    return math.asin(math.sqrt(min(clamped(high), 1))) - math.asin(math.sqrt(min(clamped(low), 1)))


def _dispute(beliefs: Beliefs, term: Term, ranges: Mapping[str, tuple[fmpq, fmpq]]) -> tuple[float, Dispute] | None:
    lowest, highest = min(ranges, key=lambda each: ranges[each][1]), max(ranges, key=lambda each: ranges[each][0])
    low, high, possibility = ranges[lowest][1], ranges[highest][0], beliefs.possibility
    extremes, form = possibility.extremes(term.quantity, term.given), possibility.normal_form(term)
    if low >= high or are_close(low, high) or not extremes or not form:
        return None
    stated: dict[str | None, list[Ref]] = {}
    for bound in (bound for group in beliefs.groups_about(term.variables) for bound in group.bounds):
        if (other := possibility.normal_form(bound.term)) and other.key == form.key:
            stated.setdefault(bound.expert, []).append(Ref.to(bound))
    groups = beliefs.groups_about(term.variables)
    shares = shares_in(groups[0]) if len(groups) == 1 and beliefs.settling is Settling.EVENLY else {}
    positions = {
        expert: Position(
            None if all(map(are_close, ends, extremes)) else interval(*ends),
            tuple(stated.get(expert, ())),
            real(shares[expert]) if expert in shares else None,
        )
        for expert, ends in ranges.items()
    }
    least, greatest = extremes
    gap = _gap(*(max(end - least, ZERO) / (greatest - least) for end in (low, high)))
    return gap, Dispute(term.text, positions, lowest, highest)
