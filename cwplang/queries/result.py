"""What all results share. A field's name is its JSON key, unless it starts with an underscore or holds spans."""

from dataclasses import dataclass, field
from math import inf
from typing import ClassVar, NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.engine.verdict import Contradiction
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Bound
from cwplang.model.origin import Origin


class Interval(NamedTuple):
    lower: float
    upper: float


class Ref(NamedTuple):
    """Names a bound, or an assumption."""

    file: str
    line: int
    text: str
    expert: str | None
    where: str | None
    span: Span

    @staticmethod
    def to(bound: Bound) -> "Ref":
        """The bound as it was stated."""
        return Ref.at(bound.origin, (bound.revised_from or bound).text, bound.expert)

    @staticmethod
    def at(origin: Origin, text: str, expert: str | None = None) -> "Ref":
        return Ref(origin.span.source.name, origin.span.line, text, expert, origin.where or None, origin.span)


class Impossible(NamedTuple):
    """A condition of the query to which the judgments give probability 0, and the bounds that rule it out."""

    condition: str
    lines: tuple[int, ...]
    bounds: tuple[Ref, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    query: ClassVar[str]
    span: Span | None = field(default=None, repr=False)
    where: str | None = None
    title: str | None = None
    unit: str | None = None
    by: tuple[str, ...] | None = None
    contradictions: tuple[Contradiction, ...] = ()
    impossible: tuple[Impossible, ...] = ()
    settle: Settling = Settling.EVENLY
    pooled: bool = False
    """Whether the model averages the views of several experts."""
    over_settings: bool = False
    """Whether it compares decisions over settings of chances and unknowns, and not over distributions."""
    learned: bool = False
    """Whether it compares decisions that turn on probabilities learned from cases."""
    held: tuple[str, ...] = ()
    """For `bounds` and `infer`: the unknowns that bear on it and stay at their best estimates."""
    _declared: tuple[str, ...] = field(default=(), repr=False)
    """The names of the model's decisions, in order."""
    _change: Origin | None = field(default=None, repr=False)

    @property
    def change(self) -> Origin | None:
        """Where the model first changed since the answer before, if it did."""
        return self._change

    def place_of(self, decision: str) -> int:
        """How many of the model's decisions are declared before this one."""
        return self._declared.index(decision) if decision in self._declared else len(self._declared)

    @property
    def citations(self) -> list[Span]:
        """The judgments that its sentences name by line."""
        ruling_out = (ref.span for each in self.impossible for ref in each.bounds)
        return [*(span for each in self.contradictions for span in each.spans), *ruling_out]

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None


def real(value: fmpq) -> float:
    """A number for a result. One that a float would turn into 0 or infinity is refused."""
    if value and abs(value.p.bit_length() - value.q.bit_length()) > 1000:
        raise Problem(Code.LIMIT, None, "an answer lies outside the limits of 1e-300 and 1e300", "use other units")
    return float(value)


def interval(lower: fmpq, upper: fmpq) -> Interval:
    return Interval(real(lower), real(upper))


def bracketed(proved: fmpq, reached: fmpq | None) -> Interval:
    """A least level that a search did not settle. It has no upper end if nothing was reached."""
    return Interval(real(proved), inf if reached is None else real(reached))
