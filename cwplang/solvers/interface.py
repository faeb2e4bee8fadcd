"""The answers of a `Solver`: exact or proved numbers, with no wording.

Decisions go by their positions in the model. Each answer says which contradictions it rests on.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.verdict import Contradiction
from cwplang.graph.stages import Tree
from cwplang.lp.constraints import Unverified as Unverified
from cwplang.model.bound import Bound
from cwplang.model.rational import ZERO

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


class BestOptions(NamedTuple):
    """A tree under one distribution. Where that gives a fork no probability, all its options tie."""

    tree: Tree
    at_forks: Mapping[int, Sequence[int]]
    """The positions of those that tie for best, by the fork's `id`."""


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
    """If it was searched for: whether it alone is proved to be at distance 0."""
    best_options: BestOptions | None = None
    """For a tree whose strategies are not listed: under a closest distribution."""

    @staticmethod
    def at(distance: fmpq | None) -> "Standing":
        """With its ties not yet broken."""
        return Standing() if distance is None else Standing((distance, ZERO), distance)


class Standings(NamedTuple):
    decisions: list[Standing]
    incoherence: fmpq
    contradictions: Contradictions

    @property
    def closest(self) -> list[int]:
        least = min((each.order for each in self.decisions if each.order), default=None)
        return [at for at, each in enumerate(self.decisions) if least and each.order == least]

    def marking_any_alone(self) -> "Standings":
        """With `is_alone` set. Ties must not have been broken yet."""
        able = [each for each in self.decisions if each.distance == 0 or (each.bracket and not each.bracket[0])]
        marked = [each._replace(is_alone=len(able) == 1 and each.distance == 0) for each in self.decisions]
        return self._replace(decisions=marked)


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
    ends: Ends | None = None
    """None if the level is too low."""
    reached: Ends | None = None
    """If a search did not settle it: its values at two settings."""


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
