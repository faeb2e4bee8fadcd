"""The state of the pass, in parts that each have one job."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from enum import Enum
from itertools import product
from typing import NamedTuple, TypeVar

from flint import fmpq

from cwplang.diagnostics import MOST_ERRORS, Code, Diagnostic, Problem, Span
from cwplang.graph.grids import Grids
from cwplang.graph.shapes import Shape
from cwplang.model.bound import Bound
from cwplang.model.continuous import Continuous
from cwplang.model.model import Decision
from cwplang.model.origin import Origin
from cwplang.model.plan import Reply, Step
from cwplang.model.possibility import Possibility
from cwplang.model.real import Inexact
from cwplang.model.table import TooManyCells, check_size
from cwplang.model.variable import Row, Variable
from cwplang.semantics import refusals
from cwplang.semantics.budget import Budget
from cwplang.semantics.draft import Draft, Judgment
from cwplang.semantics.inputs import Inputs
from cwplang.semantics.names import Names, Silenced
from cwplang.semantics.reporter import Reporter
from cwplang.semantics.scope import Scope
from cwplang.semantics.symbols import SymbolTable
from cwplang.syntax import tree

_Part = TypeVar("_Part")


class Halt(Exception):
    """Nothing is gained by going on."""


class Place(Enum):
    """What kind of block a statement stands in. Loops and includes don't change it."""

    TOP = "the top of a model"
    EXPERT = "an `expert` block"
    CARNAP = "a `carnap` block"
    UTILITY = "a `utility` block"
    AUDIT = "an `audit` block"


class Audited(NamedTuple):
    variable: Variable
    replies: dict[tuple[tuple[int, ...], int], Reply]


class Frame(NamedTuple):
    """Where the statement being run stands."""

    place: Place = Place.TOP
    expert: str | None = None
    where: str = ""
    """The values of the enclosing loops."""
    including: tuple[str, ...] = ()
    """The files that are being read, the outermost first."""
    audited: Audited | None = None
    learned: Row | None = None
    """In a `carnap` block about a chance: the row that it learns."""
    outcomes: list[fmpq] | None = None
    """In a `utility` block, the amounts that it has named so far."""

    def round(self, text: str) -> Frame:
        """The frame one round or row further in."""
        return self._replace(where=f"{self.where}, {text}" if self.where else text)


@dataclass(eq=False, repr=False)
class Agenda:
    """The statements that have run, and the queries that they ask."""

    history: list[tree.Statement] = field(default_factory=list)
    """Those at the top level."""
    order: int = 0
    """How many have run, across loops and included files."""
    steps: list[Step] = field(default_factory=list)
    has_query: bool = False
    unasked: Origin | None = None
    """The first statement since the last query that could have changed an answer."""
    skips_queries: bool = False
    resweeping: tuple[Span, str] | None = None
    """When the statements are run again for a `sweep`: that query, and its loop round."""


class Use(NamedTuple):
    """What one statement needs of a continuous variable's grid."""

    shape: Shape
    expert: str | None
    is_judged: bool
    """Whether its cuts are ends of the stretches of `even`."""


class Pending(NamedTuple):
    """A bound that must be satisfiable, and perhaps have a possible condition, whatever is assumed later."""

    bound: Bound
    needs_condition: bool = True


@dataclass(eq=False, repr=False)
class Lowered:
    """What earlier queries have lowered of the draft. Each query sees the same objects, so the engine's caches hit."""

    bounds: list[Bound] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    judgments_done: int = 0
    alternatives_done: int = 0
    derived: dict[object, tuple[Bound, ...]] = field(default_factory=dict)
    """Bounds that follow from others, by Carnap's rule or by independence."""
    inexact_payoffs: dict[float, Inexact] = field(default_factory=dict)
    pending: list[Pending] = field(default_factory=list)
    checked: tuple[int, int] = (0, 0)
    """How many of the pending have been checked, and against how many assumptions."""
    possibility: Possibility = field(default_factory=Possibility)
    set_aside: list[tuple[Judgment, tuple[Continuous, ...]]] = field(default_factory=list)
    """The judgments that mention continuous variables, with those. They are lowered on each query's own grids."""
    uses: dict[Continuous, tuple[Use, ...]] = field(default_factory=dict)
    on_grids: dict[object, tuple[tuple[object, object], ...]] = field(default_factory=dict)
    """See `on_grids.kept`."""


class Context:
    """Statements change it in place. `Elaboration` copies it first, so that each earlier one stays as it was."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.symbols = SymbolTable(inputs.loader, inputs.checkpoint)
        self.names = Names()
        self.draft = Draft()
        self.lowered = Lowered()
        self.agenda = Agenda()
        self.budget = Budget()
        self.reporter = Reporter()
        self.frame = Frame()
        self.grids = Grids()
        """Only a twin that `on_grids` makes has any."""

    def copy(self) -> Context:
        """One that further statements can change without touching this, with nothing asked or reported yet."""
        twin = copy(self)
        twin.symbols, twin.names, twin.draft = self.symbols.copy(), _copied(self.names), _copied(self.draft)
        twin.lowered, twin.agenda, twin.budget = _copied(self.lowered), _copied(self.agenda), _copied(self.budget)
        twin.reporter, twin.agenda.steps = Reporter(), []
        return twin

    @contextmanager
    def inside(self, frame: Frame, loop: str | None = None) -> Iterator[None]:
        """Opens a block, or a round of a loop: the frame and the names declared in it last until it ends."""
        outer = self.frame, self.names.scope
        self.frame, self.names.scope = frame, Scope(self.names.scope, loop)
        try:
            yield
        finally:
            self.frame, self.names.scope = outer

    @property
    def possibility(self) -> Possibility:
        if len(self.lowered.possibility.assumptions) != len(self.draft.assumptions):
            self.lowered.possibility = Possibility(tuple(self.draft.assumptions))
        return self.lowered.possibility

    def possible_cells(self, variables: Sequence[Variable]) -> Iterator[tuple[int, ...]]:
        """The combinations of values that the assumptions allow, the first variable varying slowest."""
        check_size({variable.id: len(variable.values) for variable in variables})
        allowed = self.possibility.within(tuple(sorted(variable.id for variable in variables)))
        axes = [[variable.id for variable in variables].index(each) for each in allowed.scope]
        cells = product(*(range(len(variable.values)) for variable in variables))
        return (cell for cell in cells if allowed.mask[tuple(cell[axis] for axis in axes)])

    def origin(self, span: Span) -> Origin:
        return Origin(span, self.frame.where, self.agenda.order, self.frame.expert)

    def report(self, diagnostic: Diagnostic, origin: Origin | None = None) -> None:
        where, order = (origin.where, origin.order) if origin else (self.frame.where, self.agenda.order)
        self.reporter.report(diagnostic, where, order)

    def warn(self, code: Code, span: Span, message: str, help: str) -> None:
        self.reporter.warn(code, self.origin(span), message, help)

    def attempt(self, work: Callable[[], object], span: Span | None, origin: Origin | None = None) -> bool:
        """Whether the work on a statement succeeded. If not, its error is on record, or `Halt` is raised."""
        try:
            work()
        except Silenced:
            return False
        except (Problem, TooManyCells, OverflowError, RecursionError) as caught:
            diagnostic = refusals.as_problem(caught, self.names.variables, span).diagnostic
        else:
            return True
        self.report(diagnostic, origin)
        is_repeated = diagnostic.code is Code.LIMIT and (self.names.is_in_block or (origin and origin.where))
        if is_repeated or self.budget.is_spent or self.reporter.error_count >= MOST_ERRORS:
            raise Halt
        return False


def _copied(part: _Part) -> _Part:
    twin = copy(part)
    vars(twin).update((name, each.copy()) for name, each in vars(part).items() if isinstance(each, list | dict | set))
    return twin


RunBlock = Callable[[Context, tuple[tree.Statement, ...]], None]
"""Runs a block's statements. It is passed to those that need it, since it in turn runs them."""
