"""Everything that is believed about one set of variables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from flint import fmpq

from cwplang.model.bound import Bound
from cwplang.model.junction import connected
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO
from cwplang.model.variable import Variable


class Stakes(StrEnum):
    LOSS = "loss"
    RANGE = "range"

    def scale(self, least: fmpq, greatest: fmpq) -> fmpq:
        """What a bet on a quantity with these extremes is divided by. A sure loss has no range, and is its own scale."""
        return greatest - least if self is Stakes.RANGE and least < greatest else -least


@dataclass(frozen=True, eq=False)
class Beliefs:
    variables: tuple[Variable, ...]
    """In order of id."""
    possibility: Possibility
    bounds: tuple[Bound, ...]
    """In source order."""
    experts: Mapping[str, fmpq] = field(default_factory=dict)
    """Each expert's weight, as stated."""
    stakes: Stakes = Stakes.LOSS

    @cached_property
    def shares(self) -> dict[str, fmpq]:
        """The weights, scaled to sum to 1."""
        total = sum(self.experts.values(), ZERO)
        return {name: weight / total for name, weight in self.experts.items()}

    @cached_property
    def group_of(self) -> dict[int, int]:
        """Variables that a judgment or an assumption mentions together have the same number here."""
        links: list[Iterable[int]] = [(variable.id,) for variable in self.variables]
        links += [bound.variables for bound in self.bounds]
        links += [assumption.event.scope for assumption in self.possibility.assumptions]
        return connected(links)

    @cached_property
    def groups(self) -> dict[int, "Beliefs"]:
        """The groups that have bounds, by number, in order of their first bound."""
        members: dict[int, list[Bound]] = {}
        for bound in self.bounds:
            if bound.variables:
                members.setdefault(self.group_of[next(iter(bound.variables))], []).append(bound)
        return {number: self.holding(bounds) for number, bounds in members.items()}

    def groups_about(self, variables: Iterable[int]) -> list["Beliefs"]:
        numbers = sorted({self.group_of[variable] for variable in variables})
        return [self.groups[number] for number in numbers if number in self.groups]

    def holding(self, bounds: Iterable[Bound]) -> "Beliefs":
        return replace(self, bounds=tuple(bounds))

    def pooling(self, experts: Mapping[str, fmpq]) -> "Beliefs":
        """With only these experts, at these weights. Bounds outside any expert stay."""
        kept = tuple(bound for bound in self.bounds if bound.expert is None or bound.expert in experts)
        return replace(self, bounds=kept, experts=experts)

    @property
    def facts(self) -> "Beliefs":
        """Only what is assumed."""
        return replace(self, bounds=tuple(bound for bound in self.bounds if bound.confidence is None), experts={})
