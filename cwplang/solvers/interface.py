"""What a solver can be asked about a model, and its answers: exact or proved numbers, with no wording.

Decisions go by their positions in the model. Each answer says which contradictions it rests on.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Protocol

from flint import fmpq

from cwplang.engine.verdict import Contradiction
from cwplang.graph.stages import Strategy
from cwplang.lp.constraints import Unverified as Unverified
from cwplang.model import plan
from cwplang.model.bound import Bound, Condition
from cwplang.solvers.polygons import Simplex

Ends = tuple[fmpq, fmpq]
Contradictions = tuple[Contradiction, ...]
Order = tuple[fmpq, fmpq]
"""The distance that orders the decisions, and the one that breaks its ties."""


class Range(NamedTuple):
    ends: Ends | None
    """None if the level is too low."""
    level: fmpq | None
    least_level: fmpq | None
    envelope: Ends | None = None
    """What the experts' own answers span."""
    is_compromise: bool = False
    """Whether least loss has squeezed it."""
    contradictions: Contradictions = ()
    is_filled: bool = False
    """Whether some expert's answer in the envelope rests on bounds that her view took from the others."""
    reached: Ends | None = None
    """If it was searched for: its values at two settings. The ends are then what was proved."""
    is_settled: bool = True
    """Whether those agree."""


class Standing(NamedTuple):
    """How close one decision is to being the best. With no `order` and no `bracket`, it never is."""

    order: Order | None = None
    distance: fmpq | None = None
    reconciled: fmpq | None = None
    """Under sure loss, its distance in the reconciled model."""
    confidence: fmpq | None = None
    """With which preferring it to every other follows."""
    mixture: dict[int, fmpq] | None = None
    """Weights on decisions that always beat it."""
    bracket: tuple[fmpq, fmpq | None] | None = None
    """If a search did not settle its distance: the least that was proved, and the least that was reached."""
    is_alone: bool = False
    """Over settings: whether it alone is proved to be at distance 0."""
    strategy: Strategy | None = None
    """For a tree whose strategies are not listed: a closest one."""


class Standings(NamedTuple):
    decisions: list[Standing]
    incoherence: fmpq
    contradictions: Contradictions


class Obstacle(NamedTuple):
    """A bound that keeps a decision from being the best."""

    bound: Bound
    stake: fmpq
    needed: fmpq | None
    """Its term's value at the witness; None if its condition has no probability there."""


class Placed(NamedTuple):
    """An input's value in a setting."""

    name: str
    value: float
    stated: tuple[float, float]
    """Its range at the least level."""
    limits: tuple[float, float]


class Witness(NamedTuple):
    """A closest distribution under which a decision is best, or else a mixture that always beats it."""

    contradictions: Contradictions
    distance: fmpq | None = None
    marginals: dict[str, dict[str, fmpq]] | None = None
    obstacles: Sequence[Obstacle] = ()
    rivals: Sequence[int] = ()
    mixture: dict[int, fmpq] | None = None
    setting: Sequence[Placed] | None = None
    """Over settings, in place of the marginals and the obstacles."""
    bracket: tuple[fmpq, fmpq | None] | None = None


class Choices(NamedTuple):
    level: fmpq
    least_level: fmpq
    contradictions: Contradictions
    expectations: Sequence[Ends] = ()
    """Each decision's. There are none if the level is too low."""
    chosen: dict[str, set[int]] | None = None
    worst_regret: fmpq | None = None
    is_proved: bool = True
    """If not, the ranges may be too wide, and the criteria keep each decision that could not be ruled out."""
    regrets_seen: Sequence[float] = ()
    """A rough floor under each decision's worst regret, for a search to steer by."""


class Parts(NamedTuple):
    """A term's range, and the part of it in which each decision can be best. A range of no width has no parts."""

    range: Range
    best_in: dict[int, Ends]
    is_proved: bool = True


class Prices(NamedTuple):
    level: fmpq
    least_level: fmpq
    contradictions: Contradictions
    net: Ends | None = None
    """None if the level is too low."""
    gross: Ends | None = None
    """If a later choice can already see the same: the price against only the decisions that never do."""
    reached: Ends | None = None
    """If a search did not settle the net price: its values at two settings."""


class Corner(NamedTuple):
    """A point of the least loss as a function of a term's value."""

    x: fmpq
    loss: fmpq
    is_exact: bool


class Inference(NamedTuple):
    confidence: fmpq
    allows_equality: bool
    """Whether a strict bound would follow, were it not strict."""
    contradictions: Contradictions


class Levels(NamedTuple):
    """How a claim fares over settings. Each pair is a least level, as proved and as reached; None is beyond every level."""

    broken_at: tuple[fmpq | None, fmpq | None]
    met_at: tuple[fmpq | None, fmpq | None]
    fails_at_once: bool
    """Whether a setting of the least level breaks it."""
    is_settled: bool
    contradictions: Contradictions


class Solver(Protocol):
    """Where a level is None, the answer is about the reconciled model at its least level."""

    def ranges(self, terms: Sequence[plan.Asked], level: fmpq | None, confidence: fmpq | None) -> list[Range]:
        """Each term's least and greatest value at a level or, given a confidence, the bounds that follow with it."""

    def standings(self, given: Condition, *, with_confidence: bool) -> Standings:
        """Each decision's distance."""

    def closest_strategies(self, given: Condition) -> list[Standing]:
        """The distances that order the decisions. A strategy may lack one, if another of the same decision is as close."""

    def leaders(self, given: Condition) -> list[int]:
        """The closest decisions, which can be quicker to find than every distance."""

    def witness(self, decision: int, given: Condition) -> Witness:
        """What one decision's distance comes from."""

    def choices(self, request: plan.Choose) -> Choices:
        """The decisions that each criterion picks."""

    def parts(self, request: plan.Ask) -> list[Parts]:
        """Where along each term each decision can be best."""

    def prices(self, request: plan.Value) -> Prices:
        """The least and the most that it is worth paying to see something before deciding."""

    def risk_curve(self, asked: plan.Asked) -> tuple[list[Corner], Contradictions]:
        """The least loss at each value of a term, from left to right."""

    def inference(self, request: plan.Infer) -> Inference | Levels:
        """How surely some bounds follow."""

    def simplex(self, given: Condition) -> Simplex | None:
        """Where each decision is best and what the judgments allow, if the model is small and has three states."""


def tied(orders: dict[int, Order]) -> list[int]:
    """Those whose order is another's too."""
    runs = [list(run) for _, run in groupby(sorted(orders, key=orders.__getitem__), orders.__getitem__)]
    return [each for run in runs if len(run) > 1 for each in run]


def closest(orders: Sequence[Order | None]) -> list[int]:
    """Those whose order is the least."""
    least = min(filter(None, orders), default=None)
    return [at for at, order in enumerate(orders) if order and order == least]
