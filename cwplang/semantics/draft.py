"""What the statements so far have established, with its expressions still as graphs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Bound, Condition, Side, Stakes
from cwplang.model.continuous import Continuous
from cwplang.model.model import Captions
from cwplang.model.network import Chance, Requirement
from cwplang.model.nodes import EventNode, Numeric, Pick
from cwplang.model.origin import Origin
from cwplang.model.possibility import Assumption
from cwplang.model.real import Real
from cwplang.model.table import Event
from cwplang.model.utility import Curve, Judged
from cwplang.model.variable import Row, Variable
from cwplang.model.weighting import Weighting
from cwplang.model.wording import Wording
from cwplang.semantics.values import Linear


class Claim(NamedTuple):
    """A form against a number: a bound that has no confidence or origin yet."""

    form: Linear
    side: Side
    number: Real
    is_strict: bool = False
    sides: tuple[Wording, Wording] | None = None
    """If it compares two terms, and the form is their difference: those terms."""
    written: Span | None = None
    """The number in the source."""
    before: str = ""
    """What was said, if a correction has changed it."""
    is_uniform: bool = False
    """Whether `uniform` made it."""


class Judgment(NamedTuple):
    claims: list[Claim]
    confidence: fmpq | None
    """None for a fact."""
    origin: Origin
    regardless_of: tuple[Variable, ...] = ()


class Alternative(NamedTuple):
    """A decision, or one strategy of a decision that has later choices, or such a decision whole."""

    name: str
    payoff: Numeric
    origin: Origin
    rules: tuple[str, ...] = ()
    seen: frozenset[int] = frozenset()
    tree: str | None = None
    """The name of that decision."""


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
    row: Row | None = None
    """If the variable is a chance: the row that the block learns, which is what its bounds are about."""


@dataclass(frozen=True, eq=False)
class Independence:
    """An `independent` statement. It also covers the bounds below it, so it is applied for each query."""

    variables: tuple[Variable, ...]
    given: tuple[Variable, ...]
    origin: Origin


@dataclass(eq=False, repr=False)
class Draft:
    assumptions: list[Assumption] = field(default_factory=list)
    continuous_assumptions: dict[Origin, EventNode] = field(default_factory=dict)
    """Those that mention continuous variables, which have no tables yet."""
    even: dict[Continuous, Origin] = field(default_factory=dict)
    judgments: list[Judgment] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    trees: list[Alternative] = field(default_factory=list)
    """The decisions that have later choices, whole."""
    holders: dict[Pick, str] = field(default_factory=dict)
    """The `let` or decision in which each pick was written."""
    chances: dict[int, Chance] = field(default_factory=dict)
    requirements: list[Requirement] = field(default_factory=list)
    experts: dict[str, fmpq | None] = field(default_factory=dict)
    """Each one's weight, or None if it was never given."""
    blocks: list[CarnapBlock] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    independence: list[Independence] = field(default_factory=list)
    captions: Captions = field(default_factory=Captions)
    stakes: Stakes = Stakes.LOSS
    settling: Settling = Settling.EVENLY
    weighting: Weighting | None = None
    utility: Curve | Judged | None = None
    utility_used: Span | None = None
    """The first statement that would mean something else under another utility."""
    is_utility_asked: bool = False
    """Whether a query stands below the utility."""
