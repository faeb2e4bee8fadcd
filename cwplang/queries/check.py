"""`check`: can the judgments all hold, and if not, which of them clash?"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Span
from cwplang.engine import conflicts
from cwplang.engine.edges import met_only_with_equality
from cwplang.engine.groups import Engine
from cwplang.engine.layer import Layer
from cwplang.engine.verdict import Verdict
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.model import Model
from cwplang.model.plan import Check
from cwplang.queries.crossings import Crossing, crossing
from cwplang.queries.judged import Band, Breach, band, breaches
from cwplang.queries.result import Interval, Ref, Result, real

MOST_CONFLICTS = 20


class Stake(NamedTuple):
    ref: Ref
    stake: float
    is_fact: bool


class Conflict(NamedTuple):
    lines: tuple[int, ...]
    bounds: tuple[Ref, ...]
    kind: conflicts.Kind
    gap: float | None
    verdict: Verdict
    assumptions: tuple[Ref, ...]
    lopsided: bool
    """Whether `stakes range` would put its bets on one scale."""
    rounding: bool
    """Whether its group's contradictions are no more than rounding."""
    crossing: Crossing | None = None
    """If it is between two quantiles."""


@dataclass(frozen=True, kw_only=True)
class CheckResult(Result):
    query = "check"
    incoherence: float
    verdict: Verdict
    dutch_book: tuple[Stake, ...]
    conflicts: tuple[Conflict, ...]
    judgments: int
    """How many bounds were checked."""
    rounding: bool
    """Whether there are contradictions, and all are no more than rounding."""
    equalities: tuple[Ref, ...]
    """The bounds written with `<` or `>` that can hold only with equality."""
    flat: tuple[Interval, ...] | None = None
    """This and the rest are for `check utility`."""
    breaches: tuple[Breach, ...] | None = None
    band: tuple[Band, ...] | None = None

    @property
    def citations(self) -> list[Span]:
        clashing = [ref for conflict in self.conflicts for ref in conflict.bounds]
        clashing += (ref for breach in self.breaches or () for ref in breach.bounds)
        return [*super().citations, *(ref.span for ref in (*clashing, *self.equalities))]


def answer(engine: Engine, model: Model, request: Check) -> CheckResult:
    if not (utility := request.utility):
        return check(engine, model.beliefs)
    found = breaches(engine, utility)
    flat = tuple(breach.stretch for breach in found)
    return replace(check(engine, utility.beliefs), flat=flat, breaches=found, band=band(engine, utility))


def check(engine: Engine, beliefs: Beliefs) -> CheckResult:
    failing = list(filter(engine.losing_layer, beliefs.groups.values()))
    sure = engine.sure_losses(beliefs)
    worst = sure[0] if sure else None
    clashes = islice(_conflicts(sure, failing, engine.control), MOST_CONFLICTS)
    return CheckResult(
        incoherence=real(worst.least.value) if worst else 0.0,
        verdict=Verdict.SURE_LOSS if worst else Verdict.PARTIAL_LOSS if failing else Verdict.COHERENT,
        dutch_book=stakes(worst) if worst else (),
        conflicts=tuple(_describe(engine, *each) for each in clashes),
        rounding=bool(failing) and all(map(engine.is_only_rounding, failing)),
        equalities=tuple(
            Ref.to(bound) for group in beliefs.groups.values() for bound in met_only_with_equality(engine, group)
        ),
        judgments=len(beliefs.bounds),
    )


def stakes(layer: Layer) -> tuple[Stake, ...]:
    """The prices of the bets' rows are the opponent's best stakes."""
    prices = layer.book.prices
    staked = (bet for bet in layer.cone.bets if bet.row in prices)
    return tuple(Stake(Ref.to(bet.bound), real(prices[bet.row]), bet.bound.confidence is None) for bet in staked)


def _conflicts(
    sure: list[Layer], failing: list[Beliefs], control: Control
) -> Iterator[tuple[Beliefs, list[Bound], Verdict]]:
    """Sure losses, the worst first whatever its group, and then partial losses."""

    def sure_losses(layer: Layer) -> Iterator[tuple[fmpq, list[Bound], Beliefs]]:
        return ((loss, bounds, layer.cone.beliefs) for loss, bounds in conflicts.sure_losses(layer))

    listed: set[Bound] = set()
    for _, bounds, group in heapq.merge(*map(sure_losses, sure[:MOST_CONFLICTS]), key=lambda found: -found[0]):
        listed.update(bounds)
        yield group, bounds, Verdict.SURE_LOSS
    for group in failing:
        rest = group.holding(bound for bound in group.bounds if bound not in listed)
        for bounds in conflicts.partial_losses(rest, control):
            yield group, bounds, Verdict.PARTIAL_LOSS


def _describe(engine: Engine, group: Beliefs, bounds: list[Bound], verdict: Verdict) -> Conflict:
    refs = sorted(map(Ref.to, bounds), key=lambda ref: ref.line)
    kind, gap = conflicts.classify(bounds, group.possibility)
    assumed = conflicts.assumptions_behind(group, bounds, engine.control)
    return Conflict(
        lines=tuple(sorted({ref.line for ref in refs})),
        bounds=tuple(refs),
        kind=kind,
        gap=None if gap is None else real(gap),
        verdict=verdict,
        assumptions=tuple(Ref.at(origin, origin.span.text) for origin in assumed),
        lopsided=conflicts.has_lopsided_stakes(bounds, group),
        rounding=engine.is_only_rounding(group),
        crossing=crossing(group, bounds),
    )
