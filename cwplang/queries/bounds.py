"""`bounds`: how low and how high a probability or an expectation can be."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import isclose
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.continuous import grids_among
from cwplang.model.model import Model
from cwplang.model.plan import Asked, Bounds
from cwplang.model.variable import Role
from cwplang.queries.bands import Band, bands, subjects
from cwplang.queries.result import Interval, Result, interval, real
from cwplang.queries.tails import DrivingLimit, driving_limits
from cwplang.solvers import solver_for, spreads
from cwplang.solvers.interface import Range


class TermBounds(NamedTuple):
    term: str
    lower: float | None
    upper: float | None
    level: float | None
    least_level: float | None = None
    compromise: bool = False
    """Under `settle least_loss`: whether judgments that pull against each other have squeezed the range."""
    envelope: Interval | None = None
    """The range that the experts' own answers span."""
    silent: tuple[str, ...] = ()
    """The experts who did not judge the term though others did or, if none did, who judged nothing that bears on it."""
    filled: bool = False
    """Whether the envelope counts, as an expert's own, bounds that her view took from the others."""
    reached: Interval | None = None
    """Its values at two settings or distributions that were found. `lower` and `upper` are what is proved."""
    proved: bool = True
    """Whether the two agree. If not, a search ran out of effort."""
    limits: tuple[DrivingLimit, ...] = ()
    """The limits of continuous variables that make the range wide or, under `even`, move it far."""
    says_nothing: bool = False
    """Whether it is a probability from 0 to 1, in a group of several ordinary variables."""


@dataclass(frozen=True, kw_only=True)
class BoundsResult(Result):
    query = "bounds"
    bounds: tuple[TermBounds, ...]
    at: float | None
    confidence: float | None
    _request: Bounds | None = field(default=None, repr=False, compare=False)

    @property
    def distributions(self) -> int:
        """How many continuous variables, each under a condition, the terms are about."""
        return len(subjects(self._request)) if self._request else 0

    @cached_property
    def bands(self) -> tuple[Band, ...]:
        """The figure's curves for the first few. They cost more than the answer, so they wait to be asked for."""
        return bands(self._request) if self._request else ()


def answer(engine: Engine, model: Model, request: Bounds) -> BoundsResult:
    def ranges_of(terms: tuple[Asked, ...]) -> list[Range]:
        return spreads.ranges(engine, solver_for(engine, model), request._replace(terms=terms))

    ranges, judges = ranges_of(request.terms), cache(_judges)
    limits = driving_limits(request.terms, ranges, ranges_of)
    return BoundsResult(
        bounds=tuple(
            _bounds(asked, found, _silent(asked, judges))._replace(limits=driving)
            for asked, found, driving in zip(request.terms, ranges, limits)
        ),
        _request=request,
        at=None if request.level is None else real(request.level),
        confidence=None if request.confidence is None else real(request.confidence),
        contradictions=tuple(dict.fromkeys(each for found in ranges for each in found.contradictions)),
    )


def _bounds(asked: Asked, found: Range, silent: tuple[str, ...]) -> TermBounds:
    weight = asked.weighting.weight if asked.weighting else fmpq
    lower, upper = interval(*map(weight, found.ends)) if found.ends else (None, None)
    level, least_level = (None if each is None else real(each) for each in (found.level, found.least_level))
    envelope = found.envelope and interval(*map(weight, found.envelope))
    reached = (ends := found.reached or found.ends) and interval(*map(weight, ends))
    text = asked.term.wording.text() if asked.over else asked.term.text
    return TermBounds(
        text,
        lower,
        upper,
        level,
        least_level,
        found.is_compromise,
        envelope,
        silent,
        found.is_filled,
        reached,
        found.is_settled,
        says_nothing=lower == 0
        and isclose(upper or 0, 1, rel_tol=1e-13)
        and found.level == 0
        and _could_multiply(asked),
    )


def _could_multiply(asked: Asked) -> bool:
    beliefs, summands = asked.beliefs, asked.term.wording.summands
    linked = {
        each
        for group in beliefs.groups_about(asked.term.variables)
        for bound in group.bounds
        for each in bound.variables
    }
    is_probability = len(summands) == 1 and summands[0].function == "P"
    return is_probability and len(linked) > 1 and all(beliefs.variables[each].role is Role.ORDINARY for each in linked)


def _silent(asked: Asked, judges: Callable[[Beliefs], dict[object, set[str]]]) -> tuple[str, ...]:
    """The experts who did not answer."""
    term, beliefs, *_ = asked
    if not beliefs.experts:
        return ()
    form, by_group = _question(beliefs, term), list(map(judges, beliefs.groups_about(term.variables)))
    on_it = set[str]().union(*(each.get(form, ()) for each in by_group))
    answered = (
        on_it or set[str]().union(*(experts for each in by_group for experts in each.values())) or beliefs.experts
    )
    return tuple(expert for expert in beliefs.experts if expert not in answered)


def _judges(group: Beliefs) -> dict[object, set[str]]:
    """The experts who judge each term of a group, by its `_question`."""
    found: dict[object, set[str]] = {}
    for bound in group.bounds:
        if bound.expert is not None and bound.confidence:
            found.setdefault(_question(group, bound.term), set()).add(bound.expert)
    return found


def _question(beliefs: Beliefs, term: Term) -> object:
    """Equal for terms that ask an expert the same. To judge a continuous variable anywhere is to answer about all of it."""
    if grids := grids_among(beliefs.variables, term.quantity.variables):
        return tuple(grids)
    return (form := beliefs.possibility.normal_form(term)) and form.key
