"""A model as one query sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Stakes
from cwplang.model.network import Chance, Requirement, Searched
from cwplang.model.nodes import PARAMETRIC, PICKS, EventNode, Node, Numeric, Unknown, bottom_up, held_by
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.utility import Curve, Judged
from cwplang.model.variable import Role, Variable


class Decision(NamedTuple):
    name: str
    payoff: Quantity
    """In money. With chances, unknowns or picks it has no tables: only `formula` is used."""
    utility: Quantity
    """What queries compare. It is the payoff until a query that compares decisions applies a curve."""
    formula: Numeric
    """The payoff before it was lowered to tables."""
    origin: Origin
    rules: tuple[str, ...] = ()
    """For a strategy made by `pick`, what it does in each case."""
    seen: frozenset[int] = frozenset()
    """The variables that its later choices see."""
    tree: str | None = None
    """If it has later choices: the name of the decision, of which it is one strategy or else the whole."""
    stated: Numeric | None = None
    """If it mentions continuous variables: the formula before they were put on grids."""

    @property
    def declared_name(self) -> str:
        """Its name or, for a strategy, that of the decision that it belongs to."""
        return self.tree or self.name


OptionsLeft = Sequence[Sequence[int]]
"""For each fork of a decision's tree, the outermost first, the positions of some options."""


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


class Captions(NamedTuple):
    title: str | None = None
    """The question that the model is to answer."""
    unit: str | None = None
    """What payoffs are counted in."""


@dataclass(frozen=True, eq=False)
class Model:
    beliefs: Beliefs
    decisions: tuple[Decision, ...] = ()
    updates: tuple[Update, ...] = ()
    utility: Curve | Judged | None = None
    """None is U(x) = x."""
    chances: Mapping[int, Chance] = field(default_factory=dict)
    """By their variables' ids."""
    requirements: tuple[Requirement, ...] = ()
    gates: Mapping[str, EventNode] = field(default_factory=dict)
    """The named events that are made of chances."""
    searched: Searched | None = None
    captions: Captions = field(default_factory=Captions)
    listed: "Callable[[Sequence[OptionsLeft]], Model] | None" = None
    """If trees stand whole for a query that weighs strategies: the model with those that take only the options left.

    It takes an entry for each decision, and raises Problem.
    """

    @cached_property
    def has_parametric_decisions(self) -> bool:
        """Whether the payoffs hold chances, unknowns or picks, and so must be searched."""
        return any(held_by(decision.formula) & (PARAMETRIC | PICKS) for decision in self.decisions)

    @property
    def has_recipe(self) -> bool:
        """Whether it has any chance or unknown."""
        return any(variable.role is not Role.ORDINARY for variable in self.beliefs.variables)

    def inputs_of(self, roots: Iterable[Numeric | EventNode]) -> list[Variable]:
        """The unknowns, rows and ordinary variables on which the expectations of some nodes depend, as declared."""
        found: set[Variable] = set()
        seen: set[Node] = set()
        waiting = [root for root in roots if isinstance(root, Node)]
        variables: list[Variable] = []
        while waiting or variables:
            if waiting:
                for node in bottom_up(waiting.pop(), lambda each: each not in seen):
                    seen.add(node)
                    variables += [node.limits] if isinstance(node, Unknown) else node.own_variables
            elif (variable := variables.pop()) not in found:
                found.add(variable)
                if chance := self.chances.get(variable.id):
                    variables += [*chance.parents, *chance.rows]
                    waiting += [each for each in chance.probabilities if isinstance(each, Node)]
        return sorted((each for each in found if each.role is not Role.CHANCE), key=lambda each: each.id)

    @property
    def all_beliefs(self) -> tuple[Beliefs, ...]:
        """All that can contradict itself: the judgments about states, then any about the utility."""
        return (self.beliefs, self.utility.beliefs) if isinstance(self.utility, Judged) else (self.beliefs,)

    @property
    def decision_variables(self) -> set[int]:
        if self.searched or self.has_parametric_decisions:
            roots = self.searched.utilities if self.searched else [each.formula for each in self.decisions]
            return {each.id for each in self.inputs_of(roots) if not self.searched or each is not self.searched.rises}
        return {variable for decision in self.decisions for variable in decision.utility.variables}

    @property
    def decisions_rest_on_cases(self) -> bool:
        """Whether a `carnap` block that has counted cases bears on the decisions."""
        learned = {self.beliefs.group_of[update.variable.id] for update in self.updates if any(update.counts)}
        return bool(learned) and any(self.beliefs.group_of[each] in learned for each in self.decision_variables)

    @property
    def levels_are_shares(self) -> bool:
        """Whether level Q moves each input of the decisions the share Q of the way to its limits, and one is an unknown."""
        beliefs, variables = self.beliefs, self.decision_variables if self.searched else set()
        groups = beliefs.groups_about(variables)
        is_plain = beliefs.stakes is Stakes.LOSS and not beliefs.experts and not isinstance(self.utility, Judged)
        return (
            is_plain
            and any(
                beliefs.variables[each].role is Role.UNKNOWN for group in groups for each in group.bounds[0].variables
            )
            and all(group.intervals and not group.intervals.excess() for group in groups)
            and all(bound.confidence == 1 for group in groups for bound in group.bounds)
        )

    def pooling(self, experts: Mapping[str, fmpq]) -> "Model":
        """The model with only these experts, at these weights."""
        updates = tuple(update for update in self.updates if update.expert is None or update.expert in experts)
        return replace(self, beliefs=self.beliefs.pooling(experts), updates=updates)

    def compared(self, given: Condition) -> set[int]:
        """The variables that a comparison of the decisions mentions."""
        return self.decision_variables | given.event.variables
