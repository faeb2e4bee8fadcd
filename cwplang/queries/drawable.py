"""Results that can be drawn on the simplex of three states."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.queries.result import Result

if TYPE_CHECKING:
    from cwplang.solvers.linear.simplex import Simplex


@dataclass(frozen=True, kw_only=True)
class Drawable(Result):
    _simplex: Callable[[], Simplex | None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def simplex(self) -> Simplex | None:
        """The figure's polygons, if the model has three states. They cost more than the answer, so they wait to be asked for."""
        return self._simplex() if self._simplex else None


def simplex_of(model: Model, given: Condition) -> Callable[[], Simplex | None]:
    return partial(_traced, model, given)


def _traced(model: Model, given: Condition) -> Simplex | None:
    from cwplang.solvers.linear.simplex import simplex_if_verified

    variables = model.decision_variables if model.decisions else range(len(model.beliefs.variables))
    return simplex_if_verified(model.beliefs, variables, model.decisions, given)
