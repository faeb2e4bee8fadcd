"""What a model file asks: each query, checked, with the model that it sees."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.model import Model
from cwplang.model.nodes import EventNode, Numeric
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.table import Event
from cwplang.model.utility import Judged
from cwplang.model.variable import Variable
from cwplang.model.weighting import Weighting

CRITERIA = ("maximin", "maximax", "hurwicz", "interval", "maximal", "admissible", "regret")
MOST_STRATEGIES = 200
"""With more in all, `rank` gives a decision one row, and `choose` leaves out those that take a beaten option."""


class Asked(NamedTuple):
    """A term, and the beliefs that it is about: the model's, or those of its judged utility."""

    term: Term
    beliefs: Beliefs
    weighting: Weighting | None = None
    """For `W(...)`."""
    formula: Numeric | None = None
    """If it is to be searched over settings. The term then has only its text."""
    over: Term | None = None
    """The denominator, if it is a ratio of two terms. The term is the numerator, with the ratio's text."""
    quantile: fmpq | None = None
    """The probability, if it is a quantile. The term is then the variable's expectation, with the quantile's text."""


class Check(NamedTuple):
    utility: Judged | None = None


class Reconcile(NamedTuple):
    utility: Judged | None = None


class LaterChoice(NamedTuple):
    """One occasion of a pick, as a model whose decisions are its options: each is their `tree`, or else their name."""

    pick: str
    seen: dict[str, str]
    text: str
    """What the pick itself sees."""
    options: tuple[str, ...]
    model: Model
    given: Condition
    after: tuple[tuple[int | None, str], ...]
    """Each way to reach it: the position of an earlier choice and the option taken there, or None and a decision."""


class LaterChoices(NamedTuple):
    listed: Sequence[LaterChoice] = ()
    """The outermost first."""
    are_all: bool = True


class Rank(NamedTuple):
    given: Condition = Condition()
    lists_all: bool = False
    later: Callable[[], LaterChoices] | None = None
    """If there are picks. It raises Problem."""


class Bounds(NamedTuple):
    terms: tuple[Asked, ...]
    level: fmpq | None = None
    confidence: fmpq | None = None


class Mbr(NamedTuple):
    asked: Asked


class Margin(NamedTuple):
    """A formula of terms and unknowns that is claimed to be at least 0, or above it."""

    formula: Numeric
    is_strict: bool


class Infer(NamedTuple):
    text: str
    bounds: tuple[Bound, ...]
    beliefs: Beliefs
    margins: tuple[Margin, ...] = ()
    """In place of bounds, if it is to be searched over settings."""


class Posterior(NamedTuple):
    pass


class Show(NamedTuple):
    pass


class Explain(NamedTuple):
    decision: int
    given: Condition


class Choose(NamedTuple):
    criteria: tuple[str, ...]
    optimism: fmpq
    given: Condition
    level: fmpq | None
    needs_ranges: bool = True
    """If not, the criteria only set decisions against one another, and a solver may leave their expectations out."""


class Ask(NamedTuple):
    terms: tuple[Asked, ...]
    level: fmpq | None


class Signal(NamedTuple):
    """One thing that could be seen, and the payoffs worth choosing among after seeing it."""

    event: Event
    options: tuple[Quantity, ...]


class Value(NamedTuple):
    seen: tuple[str, ...]
    """The name or the text of each thing seen. None: the whole state."""
    variables: frozenset[int]
    """Those of them that are whole variables, and those in any event among them that a later choice sees too."""
    signals: tuple[Signal, ...]
    ceiling: Quantity | None
    """The best payoff in each state, if that fits in one table."""
    given: Condition
    level: fmpq | None
    cases: tuple[EventNode, ...] = ()
    """In place of signals, over settings: each thing that could be seen. There are none if the whole state is."""


class Sweep(NamedTuple):
    values: Mapping[str, tuple[fmpq, ...]]
    again: "Callable[[Mapping[str, fmpq]], Step] | None" = None
    """The `rank` that this query stands for when the numbers have other values. It raises Problem."""
    now: Mapping[str, fmpq] = {}
    """The values that the numbers have in the model."""


class Recommend(NamedTuple):
    given: Condition
    origin: Origin
    """The query's, which stands as that of what it supposes."""


class Tornado(NamedTuple):
    asked: Asked
    origin: Origin


class Panel(NamedTuple):
    pass


class Reply(NamedTuple):
    """An audited expert's probability of a value, after some cases. Values are positions in the variable."""

    cases: tuple[int, ...]
    value: int
    probability: fmpq
    origin: Origin


class Audit(NamedTuple):
    variable: Variable
    replies: tuple[Reply, ...]


Request = tuple[Any, ...]
"""One of the classes above. Its name, in lower case, is the query's keyword."""


class Step(NamedTuple):
    request: Request
    model: Model
    span: Span | None
    """None for the queries that a file without any gets."""
    where: str = ""
    conditions: tuple[Condition, ...] = ()
    """Every condition that the query names."""
    by: tuple[str, ...] = ()
    """The experts pooled, if the query names them."""
    compares_decisions: bool = False
    change: Origin | None = None
    """The first statement since the query before that could have changed an answer."""
    refined: "Callable[[Mapping[int, Collection[fmpq]]], Step] | None" = None
    """With continuous variables: the same step on grids that also have these points, by variable."""

    @property
    def keyword(self) -> str:
        return type(self.request).__name__.lower()


def editions(changes: Iterable[Origin | None]) -> list[int]:
    """From each step's `change`, how many times the model has changed before it."""
    return list(accumulate(int(change is not None) for change in changes))
