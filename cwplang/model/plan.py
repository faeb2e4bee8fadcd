"""What a model file asks: each query, checked, with the model that it sees."""

from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.model import Model


class Check(NamedTuple):
    pass


class Reconcile(NamedTuple):
    pass


class Rank(NamedTuple):
    given: Condition = Condition()


class Bounds(NamedTuple):
    terms: tuple[Term, ...]
    level: fmpq | None = None
    confidence: fmpq | None = None


class Mbr(NamedTuple):
    term: Term


class Infer(NamedTuple):
    text: str
    bounds: tuple[Bound, ...]


class Posterior(NamedTuple):
    pass


class Show(NamedTuple):
    pass


Request = Check | Reconcile | Rank | Bounds | Mbr | Infer | Posterior | Show


class Step(NamedTuple):
    request: Request
    model: Model
    span: Span | None
    """None for the queries that a file without any gets."""
    where: str = ""
    conditions: tuple[Condition, ...] = ()
    """Every condition that the query names."""
