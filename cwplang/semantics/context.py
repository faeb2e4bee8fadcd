"""Everything that the statements so far have established."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Diagnostic, Problem, Severity, Source, Span
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Bound, Condition, Stakes
from cwplang.model.model import Decision
from cwplang.model.origin import Origin
from cwplang.model.plan import Reply, Step
from cwplang.model.possibility import Assumption, Possibility
from cwplang.model.table import Event, check_size
from cwplang.model.utility import Curve, Judged
from cwplang.model.variable import Variable
from cwplang.model.weighting import Weighting
from cwplang.semantics.names import Definition, Names
from cwplang.syntax import tree
from cwplang.syntax.parser import Parsed, parse

if TYPE_CHECKING:
    from cwplang.semantics.inputs import Inputs


class Place(Enum):
    """What kind of block a statement stands in. Loops and includes don't change it."""

    TOP = "the top of a model"
    EXPERT = "an `expert` block"
    CARNAP = "a `carnap` block"
    UTILITY = "a `utility` block"
    AUDIT = "an `audit` block"


class Case(NamedTuple):
    """So many observations of all the events together."""

    events: tuple[Event, ...]
    times: fmpq
    origin: Origin


@dataclass(frozen=True, eq=False)
class CarnapBlock:
    """A `carnap` block as it was stated. Its bounds are derived for each query, from the cases so far."""

    variable: Variable
    given: Condition
    strength: fmpq
    prior: tuple[Bound, ...]
    origin: Origin


@dataclass(frozen=True, eq=False)
class Independence:
    """An `independent` statement. It also covers the bounds below it, so it is applied for each query."""

    variables: tuple[Variable, ...]
    given: tuple[Variable, ...]
    origin: Origin


class Doubt(NamedTuple):
    """A bound that must have a possible condition and be satisfiable, whatever is assumed later."""

    bound: Bound
    needs_condition: bool = True


@dataclass(eq=False, repr=False)
class Context:
    """Statements change it in place. `Elaboration` copies it first, so that each earlier one stays as it was."""

    inputs: Inputs
    names: Names = field(default_factory=Names)
    variables: list[Variable] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    rounded_payoffs: dict[float, fmpq] | None = None
    """The first rounding of each irrational payoff, by its nearest float. None until one could have a second."""
    experts: dict[str, fmpq | None] = field(default_factory=dict)
    """None for a weight that was never given."""
    stakes: Stakes = Stakes.LOSS
    settling: Settling = Settling.EVENLY
    blocks: list[CarnapBlock] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    independence: list[Independence] = field(default_factory=list)
    utility: Curve | Judged | None = None
    utility_used: Span | None = None
    """The first statement that another utility would have lowered differently."""
    is_utility_asked: bool = False
    """Whether a query stands below the utility."""
    weighting: Weighting | None = None

    steps: list[Step] = field(default_factory=list)
    has_query: bool = False
    unasked: Origin | None = None
    """The first statement since the last query that could have changed an answer."""
    skips_queries: bool = False
    resweeping: tuple[Span, str] | None = None
    """When the statements are run again for a `sweep`: that query, and its loop round."""
    error_count: int = 0
    reports: list[tuple[int, Diagnostic]] = field(default_factory=list)
    """Each with the order of its statement, since some are found late."""
    history: list[tree.Statement] = field(default_factory=list)
    """The top-level statements so far."""
    overridden: set[str] = field(default_factory=set)

    doubts: list[Doubt] = field(default_factory=list)
    cleared: tuple[int, int] = (0, 0)
    """How many doubts have been cleared, and against how many assumptions."""
    derived: dict[object, tuple[Bound, ...]] = field(default_factory=dict)
    """Bounds that follow from others, kept so that each query sees the same objects and the engine's caches hit."""

    # Where the statement being run stands
    place: Place = Place.TOP
    expert: str | None = None
    rounds: tuple[str, ...] = ()
    outcomes: list[fmpq] = field(default_factory=list)
    """Those named in the `utility` block."""
    audited: Variable | None = None
    replies: dict[tuple[tuple[int, ...], int], Reply] = field(default_factory=dict)
    depth: int = 0
    """How many blocks are open."""
    including: tuple[str, ...] = ()
    order: int = 0
    rounds_spent: int = 0
    bounds_made: int = 0

    _possibility: Possibility = field(default_factory=Possibility)
    _included: dict[Source, Parsed] = field(default_factory=dict)

    def copy(self) -> Context:
        """One that further statements can change without touching this."""
        twin = copy(self)
        vars(twin).update((k, v.copy()) for k, v in vars(self).items() if isinstance(v, list | dict | set | Names))
        return twin

    @property
    def possibility(self) -> Possibility:
        if len(self._possibility.assumptions) != len(self.assumptions):
            self._possibility = Possibility(tuple(self.assumptions))
        return self._possibility

    def withdraw(self, origin: Origin) -> None:
        """Takes back an assumption that was in error, so that it causes no others."""
        self.assumptions = [each for each in self.assumptions if each.origin is not origin]
        self._possibility = Possibility(tuple(self.assumptions))

    @property
    def where(self) -> str:
        return ", ".join(self.rounds)

    def origin(self, span: Span) -> Origin:
        return Origin(span, self.where, self.order, self.expert)

    def report(self, diagnostic: Diagnostic, origin: Origin | None = None) -> None:
        where, order = (origin.where, origin.order) if origin else (self.where, self.order)
        self.error_count += diagnostic.is_error
        self.reports.append((order, replace(diagnostic, where=diagnostic.where or where)))

    def warn(self, code: Code, origin: Origin, message: str, help: str) -> None:
        self.report(Diagnostic(code, origin.span, message, help, severity=Severity.WARNING), origin)

    def possible_cells(self, variables: Sequence[Variable]) -> Iterator[tuple[int, ...]]:
        """The combinations of values that the assumptions allow, the first variable varying slowest."""
        check_size({variable.id: len(variable.values) for variable in variables})
        allowed = self.possibility.within(tuple(sorted(variable.id for variable in variables)))
        axes = [[variable.id for variable in variables].index(each) for each in allowed.scope]
        cells = product(*(range(len(variable.values)) for variable in variables))
        return (cell for cell in cells if allowed.mask[tuple(cell[axis] for axis in axes)])

    def describe(self, state: Mapping[int, int]) -> str:
        return " and ".join(self.variables[variable].describe(value) for variable, value in state.items())

    def parsed(self, included: Source) -> Parsed:
        if included not in self._included:
            self._included[included] = parse(included, self.inputs.checkpoint)
        return self._included[included]

    def spend_rounds(self, count: int, span: Span) -> None:
        self.rounds_spent += count
        self.require_rounds(0, span)

    def require_rounds(self, count: int, span: Span) -> None:
        if self.rounds_spent + count > limits.LOOP_ROUNDS:
            message = f"the loops pass the limit of {limits.LOOP_ROUNDS:,} rounds in all"
            raise Problem(Code.LIMIT, span, message, "use a shorter range or a larger step")

    def spend_bounds(self, count: int, span: Span) -> None:
        self.require_room(count, span)
        self.bounds_made += count

    def require_room(self, bounds: int, span: Span) -> None:
        if self.bounds_made + bounds > limits.BOUNDS:
            message = f"the model passes the limit of {limits.BOUNDS:,} bounds"
            raise Problem(Code.LIMIT, span, message, "judge fewer values, or condition on fewer variables")

    @contextmanager
    def inside(self, local: Mapping[str, Definition] | None = None, **changes: object) -> Iterator[None]:
        """Opens a block: its local names, and these changes to the context, last until it ends."""
        saved = {name: getattr(self, name) for name in changes} | {"depth": self.depth}
        outer = self.names.local
        self.names.local = {**outer, **(local or {})}
        vars(self).update(changes, depth=self.depth + 1)
        try:
            yield
        finally:
            self.names.local = outer
            vars(self).update(saved)


RunBlock = Callable[[Context, tuple[tree.Statement, ...]], None]
"""Runs a block's statements. It is passed to those that need it, since it in turn runs them."""
