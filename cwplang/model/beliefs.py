"""Everything that is believed about one set of variables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from flint import fmpq

from cwplang.model.bound import Bound, Stakes
from cwplang.model.cumulative import Cumulative
from cwplang.model.intervals import Intervals
from cwplang.model.junction import connected
from cwplang.model.pool import Pool
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO
from cwplang.model.table import Hidden
from cwplang.model.variable import Variable


class Settling(StrEnum):
    """How contradictions are settled, and experts combined."""

    EVENLY = "evenly"
    LEAST_LOSS = "least_loss"


@dataclass(frozen=True, eq=False)
class Beliefs:
    variables: tuple[Variable, ...]
    """In order of id."""
    possibility: Possibility
    bounds: tuple[Bound, ...]
    """In source order."""
    experts: Mapping[str, fmpq] = field(default_factory=dict)
    """Each expert's weight, as stated. The loss is then the average of theirs; without any, all bounds are one person's."""
    stakes: Stakes = Stakes.LOSS
    settling: Settling = Settling.EVENLY
    pools: tuple[Pool, ...] = ()
    """What stands in the place of the groups that several experts judge, once the engine has pooled them."""

    @cached_property
    def shares(self) -> dict[str, fmpq]:
        """The weights, scaled to sum to 1."""
        total = sum(self.experts.values(), ZERO)
        return {name: weight / total for name, weight in self.experts.items()}

    @cached_property
    def group_of(self) -> dict[int, int]:
        """Variables that a judgment or an assumption mentions together have the same number here."""
        links = [bound.variables for bound in self.bounds]
        links += [assumption.event.variables for assumption in self.possibility.assumptions]
        return {variable.id: variable.id for variable in self.variables} | connected(links)

    @cached_property
    def groups(self) -> dict[int, "Beliefs"]:
        """The groups that have bounds, by number, in order of their first bound."""
        members: dict[int, list[Bound]] = {}
        for bound in self.bounds:
            if bound.variables:
                members.setdefault(self.group_of[next(iter(bound.variables))], []).append(bound)
        return {number: self.holding(bounds) for number, bounds in members.items()}

    def size_of(self, variable: int) -> int:
        """How many values a variable has."""
        return variable.size if isinstance(variable, Hidden) else len(self.variables[variable].values)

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
    def as_one_person(self) -> "Beliefs":
        return replace(self, experts={}) if self.experts else self

    @property
    def with_every_bet(self) -> "Beliefs":
        """The same beliefs, for a program whose rows will be cited or copied."""
        return replace(self, pools=tuple(replace(pool, needs_bets=True) for pool in self.pools))

    @cached_property
    def intervals(self) -> Intervals | None:
        """The bounds as probability intervals on one variable, if that is all that they are."""
        return Intervals.of(self.bounds, self.variables, self.possibility, self.stakes)

    @cached_property
    def cumulative(self) -> Cumulative | None:
        """The bounds as limits on one continuous variable's distribution function, if that is all that they are."""
        return Cumulative.of(self.bounds, self.variables, self.possibility, self.stakes)

    @property
    def facts(self) -> "Beliefs":
        """Only what is assumed."""
        facts = tuple(bound for bound in self.bounds if bound.confidence is None)
        return replace(self, bounds=facts, experts={}, pools=())
