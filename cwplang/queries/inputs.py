"""What `recommend` and `tornado` share: a model's inputs, where each stands now, and the model with one of them set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from flint import fmpq

from cwplang.control import Allowance
from cwplang.diagnostics import Problem
from cwplang.engine.assumptions import facts_against
from cwplang.engine.groups import Engine, EngineForVariants
from cwplang.engine.what_if import Input, inputs_about, limits_of, with_input_set
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.origin import Origin
from cwplang.model.plan import Asked
from cwplang.model.utility import Judged
from cwplang.queries.changes import roundest
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Ends, Unverified

Found = TypeVar("Found")

_CHECKPOINTS = 70_000
"""The work allowed on a small model."""
_SMALL = 400
"""A model with so many bounds takes about twice as long from one checkpoint to the next."""
_SLOWEST = 2.5
"""No model takes much more than so many times as long, except in a repair of intervals."""
_FEW_INTERVALS = 60
"""That goes through them all between two checkpoints, and with so many takes twice as long."""
_NOISE = fmpq(1, 10**9)
"""Of a number's distance from the nearer limit: a range that is no wider is a point."""
_STEPS_INWARD = fmpq(0), fmpq(1, 10**9), fmpq(1, 10**3)
"""As shares of the way to the other end."""


class Dial:
    """An input that can be set. A model may have thousands, so its range is worked out only when it is needed."""

    def __init__(self, engine: Engine, model: Model, input: Input, limits: Ends) -> None:
        self._engine, self._model, self.input, self.name = engine, model, input, input.term.text
        self.limits = limits
        """All that it could be set to."""

    @cached_property
    def stated(self) -> Ends:
        """Its range in the reconciled model or pool."""
        return _stated(self._engine, self._model, [self])[0]


def find_all_stated(engine: Engine, model: Model, dials: Sequence[Dial]) -> None:
    """Together they take far less time than one by one."""
    for dial, ends in zip(dials, _stated(engine, model, dials)):
        dial.stated = ends


def _stated(engine: Engine, model: Model, dials: Sequence[Dial]) -> list[Ends]:
    found = solver_for(engine, model).ranges([Asked(each.input.term, each.input.beliefs) for each in dials], None, None)
    return [_tidied(now.ends or dial.limits, dial.limits) for dial, now in zip(dials, found)]


def dials_about(engine: Engine, model: Model, variables: Iterable[int], *, with_utility: bool = False) -> list[Dial]:
    """The inputs that bear on some variables, but for those that the facts pin down."""
    inputs = inputs_about(model.beliefs, variables)
    if with_utility and isinstance(model.utility, Judged):
        inputs += inputs_about(model.utility.beliefs, [0])
    return [Dial(engine, model, each, limits) for each in inputs if (limits := limits_of(engine, each))]


def are_all_points(dials: Sequence[Dial]) -> bool:
    return all(dial.stated[0] == dial.stated[1] for dial in dials)


def ends_of(dials: Sequence[Dial]) -> Iterator[Ends]:
    """Those of each input's range or, when every input is a point, its limits."""
    to_limits = are_all_points(dials)
    return (dial.limits if to_limits else dial.stated for dial in dials)


def allowance_for(engine: Engine, model: Model, variables: Iterable[int], share_of_search: float) -> Allowance:
    """The work that may go into setting the inputs that bear on some variables."""
    size = sum(len(group.bounds) for group in model.beliefs.groups_about(variables))
    return Allowance(engine.control, _CHECKPOINTS / min(1 + size / _SMALL, _SLOWEST), share_of_search)


class Supposer:
    """Answers a question about a model with one input set. Once its allowance has raised Spent, it must not be used."""

    def __init__(self, allowance: Allowance, model: Model, given: Condition, origin: Origin) -> None:
        """`given` is the question's condition."""
        self.engine = EngineForVariants(allowance)
        self._allowance, self._model, self._given, self._origin = allowance, model, given, origin

    def at(self, dial: Dial, value: fmpq, question: Callable[[Model], Found]) -> Found | None:
        """None if the question has no answer at this value, or none that can be verified."""
        model = self._model
        try:
            beliefs = self._with_set(dial.input, value)
            if isinstance(model.utility, Judged) and dial.input.beliefs is model.utility.beliefs:
                return question(replace(model, utility=replace(model.utility, beliefs=beliefs)))
            if value in dial.limits and facts_against(self.engine, beliefs, self._given):
                return None
            return question(replace(model, beliefs=beliefs))
        except (Problem, Unverified):
            return None

    def _with_set(self, input: Input, value: fmpq) -> Beliefs:
        groups = input.beliefs.groups_about(input.variables)
        self._allowance.weight = 1 + sum(len(g.bounds) for g in groups if g.intervals or g.cumulative) / _FEW_INTERVALS
        try:
            return with_input_set(self.engine, input, value, self._origin)
        finally:
            self._allowance.weight = 1


def at_end(end: fmpq, other: fmpq, answer_at: Callable[[fmpq], Found | None]) -> tuple[fmpq, Found | None]:
    """A value and its answer: the end itself or, if that rules out a condition, a value just towards the other end."""
    for value in dict.fromkeys(end + (other - end) * step for step in _STEPS_INWARD):
        if (found := answer_at(value)) is not None:
            return value, found
    return end, None


def _tidied(ends: Ends, limits: Ends) -> Ends:
    """A range without a solver's last digits, which would put an input that is set to its end a hair outside it."""
    least, greatest = limits
    low, high = (min(max(end, least), greatest) for end in ends)
    below, above = (_NOISE * min(end - least, greatest - end) for end in (low, high))
    if high - low <= below + above:
        return (roundest(low - below, high + above),) * 2
    return roundest(low - below / 1000, low + below / 1000), roundest(high - above / 1000, high + above / 1000)
