"""A model as one query sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition
from cwplang.model.nodes import Numeric
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.utility import Curve, Judged
from cwplang.model.variable import Variable


class Decision(NamedTuple):
    name: str
    payoff: Quantity
    """In money."""
    utility: Quantity
    """What queries compare. It is the payoff until a query that compares decisions applies a curve."""
    formula: Numeric
    """The payoff before it was lowered to tables."""
    origin: Origin
    rules: tuple[str, ...] = ()
    """For a strategy made by `pick`, what it does in each case."""
    seen: frozenset[int] = frozenset()
    """The variables that its later choices see."""


class Update(NamedTuple):
    """A `carnap` block, before and after the cases observed so far."""

    variable: Variable
    given: Condition
    strength: fmpq
    """λ"""
    counts: tuple[fmpq, ...]
    skipped: fmpq
    prior: Beliefs
    posterior: Beliefs
    """The block alone, as `prior` is."""
    bounds: tuple[Bound, ...]
    """What it adds to the model."""
    origin: Origin
    expert: str | None


@dataclass(frozen=True, eq=False)
class Model:
    beliefs: Beliefs
    decisions: tuple[Decision, ...] = ()
    updates: tuple[Update, ...] = ()
    utility: Curve | Judged | None = None
    """None is U(x) = x."""

    @property
    def all_beliefs(self) -> tuple[Beliefs, ...]:
        """All that can contradict itself: the judgments about states, then any about the utility."""
        return (self.beliefs, self.utility.beliefs) if isinstance(self.utility, Judged) else (self.beliefs,)

    @property
    def decision_variables(self) -> set[int]:
        return {variable for decision in self.decisions for variable in decision.utility.variables}

    @property
    def decisions_rest_on_cases(self) -> bool:
        """Whether a `carnap` block that has counted cases bears on the decisions."""
        learned = {self.beliefs.group_of[update.variable.id] for update in self.updates if any(update.counts)}
        return bool(learned) and any(self.beliefs.group_of[each] in learned for each in self.decision_variables)

    def pooling(self, experts: Mapping[str, fmpq]) -> "Model":
        """The model with only these experts, at these weights."""
        updates = tuple(update for update in self.updates if update.expert is None or update.expert in experts)
        return replace(self, beliefs=self.beliefs.pooling(experts), updates=updates)

    def compared(self, given: Condition) -> set[int]:
        """The variables that a comparison of the decisions mentions."""
        return self.decision_variables | given.event.variables
