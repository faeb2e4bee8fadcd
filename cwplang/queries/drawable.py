"""Results that can be drawn on the simplex of three states."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from cwplang.control import Control
from cwplang.engine.groups import Engine
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.queries.result import Result
from cwplang.solvers import solver_for
from cwplang.solvers.polygons import Simplex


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
    # A result may be drawn on any thread, long after its session has gone on to other work.
    return solver_for(Engine(Control(jobs=1)), model).simplex(given)
