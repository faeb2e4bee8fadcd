"""What queries share: each group's verdict and reconciliation, worked out once."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.layer import Layer, losing_layer
from cwplang.engine.leximin import Leximin
from cwplang.engine.verdict import Contradiction, Verdict
from cwplang.lp.cone import Cone
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Term

_CONES_KEPT = 6
_GROUPS_KEPT = 4096


class Examination:
    """One group, examined."""

    def __init__(self, cone: Cone) -> None:
        self.group = cone.beliefs
        self.losing = losing_layer(cone)
        self.sure_loss = self.losing if self.losing and self.losing.is_first else None
        cone.is_coherent = not self.losing

    @property
    def verdict(self) -> Verdict:
        return Verdict.SURE_LOSS if self.sure_loss else Verdict.PARTIAL_LOSS if self.losing else Verdict.COHERENT

    @cached_property
    def revised(self) -> dict[Bound, Bound]:
        """Each bound that gives, and what it becomes."""
        found = {}
        layer = self.losing
        while layer:
            if layer.least.value:
                leximin = Leximin(layer)
                for bound, shortfall in leximin.shortfalls().items():
                    found[bound] = replace(bound, number=bound.number + bound.side.sign * shortfall)
                untested = leximin.untested()
            else:
                untested = layer.untested
            layer = layer.below(untested) if untested else None
        return found


class View(NamedTuple):
    """The bounds that one answer uses."""

    beliefs: Beliefs
    contradictions: tuple[Contradiction, ...]
    revised: frozenset[Bound]


class Engine:
    def __init__(self, control: Control) -> None:
        self.control = control
        self._cones: list[tuple[Hashable, Cone]] = []
        self._examinations: dict[Hashable, Examination] = {}

    def cone(self, beliefs: Beliefs, terms: Sequence[Term] = ()) -> Cone:
        key = _key(beliefs)
        for other, cone in self._cones:
            if other == key and cone.layout.covers(terms):
                return cone
        cone = Cone(beliefs, terms, self.control)
        self._cones = [(key, cone), *self._cones[: _CONES_KEPT - 1]]
        return cone

    def examine(self, group: Beliefs) -> Examination:
        key = _key(group)
        if key not in self._examinations:
            if len(self._examinations) >= _GROUPS_KEPT:
                self._examinations.clear()
            self._examinations[key] = Examination(self.cone(group))
        return self._examinations[key]

    def sure_losses(self, beliefs: Beliefs) -> list[Layer]:
        """Of the groups that have one, the worst first."""
        layers = (self.examine(group).sure_loss for group in beliefs.groups.values())
        return sorted(filter(None, layers), key=lambda layer: -layer.least.value)

    def at(self, level: fmpq | None, beliefs: Beliefs, variables: Iterable[int]) -> View:
        """What a query that takes `at` sees: the reconciled model, unless it names a level."""
        return (self.reconciled if level is None else self.stated)(beliefs, variables)

    def reconciled(self, beliefs: Beliefs, variables: Iterable[int]) -> View:
        """The groups about these variables, each as revised."""
        return self._view(beliefs, variables, {Verdict.SURE_LOSS, Verdict.PARTIAL_LOSS})

    def stated(self, beliefs: Beliefs, variables: Iterable[int]) -> View:
        """The groups about these variables as stated, but for those with a partial loss, which no level would expose."""
        return self._view(beliefs, variables, {Verdict.PARTIAL_LOSS})

    def _view(self, beliefs: Beliefs, variables: Iterable[int], revise: set[Verdict]) -> View:
        bounds: list[Bound] = []
        contradictions = []
        revised: dict[Bound, Bound] = {}
        for group in beliefs.groups_about(variables):
            bounds += group.bounds
            examination = self.examine(group)
            if examination.losing:
                spans = tuple(dict.fromkeys(bound.origin.span for bound in examination.losing.staked))
                lines = tuple(sorted({span.line for span in spans}))
                contradictions.append(Contradiction(examination.verdict, lines, examination.verdict in revise, spans))
                if examination.verdict in revise:
                    revised |= examination.revised
        used = [revised.get(bound, bound) for bound in bounds] if revised else bounds
        return View(beliefs.holding(used), tuple(contradictions), frozenset(revised.values()))


def _key(beliefs: Beliefs) -> Hashable:
    return beliefs.bounds, beliefs.possibility, beliefs.stakes, tuple(map(str, beliefs.experts.items()))
