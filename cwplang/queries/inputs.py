"""What `recommend` and `tornado` share: a model's inputs, where each stands now, and the model with one of them set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from flint import fmpq

from cwplang.diagnostics import Problem
from cwplang.engine.assumptions import facts_against
from cwplang.engine.groups import Engine
from cwplang.engine.what_if import Input, inputs_about, limits_of, with_input_set
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.origin import Origin
from cwplang.model.plan import Asked
from cwplang.model.utility import Judged
from cwplang.queries.changes import roundest
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Ends, Unverified

Found = TypeVar("Found")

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
        (now,) = solver_for(self._engine, self._model).ranges([Asked(self.input.term, self.input.beliefs)], None, None)
        return _tidied(now.ends or self.limits, self.limits)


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


class Supposer(NamedTuple):
    """Answers a question about a model with one input set."""

    engine: Engine
    model: Model
    given: Condition
    """The question's condition."""
    origin: Origin

    def at(self, dial: Dial, value: fmpq, question: Callable[[Model], Found]) -> Found | None:
        """None if the question has no answer at this value, or none that can be verified."""
        model = self.model
        try:
            beliefs = with_input_set(self.engine, dial.input, value, self.origin)
            if isinstance(model.utility, Judged) and dial.input.beliefs is model.utility.beliefs:
                return question(replace(model, utility=replace(model.utility, beliefs=beliefs)))
            if value in dial.limits and facts_against(self.engine, beliefs, self.given):
                return None
            return question(replace(model, beliefs=beliefs))
        except (Problem, Unverified):
            return None

    def at_end(
        self, dial: Dial, end: fmpq, other: fmpq, question: Callable[[Model], Found]
    ) -> tuple[fmpq, Found | None]:
        """A value and its answer: the end itself or, if that rules out a condition, a value just towards the other end."""
        for value in dict.fromkeys(end + (other - end) * step for step in _STEPS_INWARD):
            if (found := self.at(dial, value, question)) is not None:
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
