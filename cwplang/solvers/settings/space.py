"""One query's formulas and the settings that they range over."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np
from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem, listed
from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.graph.enclosure import enclosure
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.nodes import Apply, Expectation, Node, Numeric, bottom_up
from cwplang.model.rational import ONE, Floats
from cwplang.model.real import as_float
from cwplang.model.table import TooManyCells, declared
from cwplang.network.compiler import Compiler
from cwplang.network.settings import Grounding, Settings
from cwplang.search import extremes
from cwplang.search.budget import Budget
from cwplang.search.circuit import TooManySteps
from cwplang.search.goal import Goal
from cwplang.search.region import Region

Rest = ParamSpec("Rest")
Answer = TypeVar("Answer")


class Space:
    def __init__(self, engine: Engine, model: Model, grounding: Grounding) -> None:
        self._engine, self._model, self._grounding = engine, model, grounding
        self.compiler, self._goals = engine.independent_of_bounds(
            lambda: (Compiler(model, engine.control.checkpoint), dict[object, Goal]())
        )
        self._settings: Settings | None = None

    @staticmethod
    def for_level(engine: Engine, model: Model, level: fmpq | None) -> "Space":
        """For a query that takes `at`."""
        return Space(engine, model, partial(engine.at, level))

    @property
    def settings(self) -> Settings:
        """Of the inputs of all the goals so far."""
        if not self._settings or self._settings.known < self.compiler.coordinates.count:
            self._settings = Settings(self._engine, self._model, self.compiler.coordinates, self._grounding)
        return self._settings

    def on(self, grounding: Grounding) -> "Space":
        """The same formulas, compiled once, on other grounds."""
        twin = copy(self)
        twin._grounding, twin._settings = grounding, None
        return twin

    def region(self, level: fmpq | float | None) -> Region:
        """At the least level, if none is given."""
        return self.settings.at(float(level or 0))

    def is_empty(self, level: fmpq | None) -> bool:
        return level is not None and level < self.settings.least_level

    def goal(self, formulas: Sequence[Numeric], divisor: Numeric = ONE) -> Goal:
        if (key := tuple(map(build.as_node, (*formulas, divisor)))) not in self._goals:
            self._goals[key] = self.compiler.goal(formulas, divisor)
        return self._goals[key]

    def checked_goal(self, formula: Numeric, text: str, level: fmpq | float | None, budget: Budget) -> Goal:
        """The goal for a formula of terms. Raises Problem unless its arithmetic is defined throughout the level."""
        signs: dict[Node, int] = {}
        for node in bottom_up(build.as_node(formula), lambda each: not isinstance(each, Expectation)):
            if isinstance(node, Apply) and (need := _need(node)):
                signs[node.operands[0]] = sign = self._sign(build.as_numeric(node.operands[0]), need, level, budget)
                if not sign:
                    message = f"{text} has no value at some settings, or may have none: {_FAILURES[need]}"
                    advice = "bound its parts separately, ask at a lower level, or judge the inputs more narrowly"
                    raise Problem(Code.UNDEFINED_VALUE, None, message, advice)
        above, below = build.as_quotient(formula)
        if below is ONE:
            return self.goal([formula])
        side = fmpq(signs[build.as_node(below)])
        return self.goal([build.times(side, above)], build.times(side, below))

    def _sign(self, operand: Numeric, need: str, level: fmpq | float | None, budget: Budget) -> int:
        """The sign that an operand is proved to keep, if that meets the need, and otherwise 0."""
        low, _ = enclosure(operand)
        if low > 0 or (need == "nonnegative" and low == 0):
            return 1
        goal = self.goal([operand])
        region = self.region(level)
        for sign, side in (1, goal.opposite), *([(-1, goal)] if need == "nonzero" else []):
            start = extremes.local_best(side, region, None, budget)
            found = extremes.reaches_zero(side, region, start, budget.part(0.3), strictly=need == "nonnegative")
            # Where 0 is allowed and may be touched, only a setting that is found counts against it.
            if found.is_settled or (need == "nonnegative" and not extremes.is_met(found.best, strictly=True)):
                return sign
        return 0


_FAILURES = {
    "nonzero": "a denominator can be 0",
    "positive": "it takes the logarithm or a power of what can be 0 or less",
    "nonnegative": "it takes a root of what can be below 0",
}


def _need(node: Apply) -> str | None:
    """What a function asks of its first operand."""
    if node.function != "^":
        return {"inverse": "nonzero", "log": "positive", "sqrt": "nonnegative"}.get(str(node.function))
    if isinstance(exponent := build.as_numeric(node.operands[1]), Node):
        return "positive"
    if (power := as_float(exponent)).is_integer():
        return "nonzero" if power < 0 else None
    return "positive" if power < 0 else "nonnegative"


def fitting(guess: Floats | None, region: Region) -> Floats | None:
    """A point of an earlier region, unless inputs have been added since."""
    return guess if guess is not None and len(guess) == len(region.low) else None


def impossible_condition() -> Problem:
    advice = "change the condition, or ask with `at` for a level that gives it some probability"
    return Problem(Code.IMPOSSIBLE_CONDITION, None, "the condition has probability 0 at every setting allowed", advice)


def over_settings(
    answer: Callable[Concatenate[Engine, Model, Rest], Answer],
) -> Callable[Concatenate[Engine, Model, Rest], Answer]:
    """For each function through which this package is asked. The whole of it is `searching`."""

    @wraps(answer)
    def guarded(engine: Engine, model: Model, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Answer:
        with searching(model):
            return answer(engine, model, *args, **kwargs)

    return guarded


@contextmanager
def searching(model: Model) -> Iterator[None]:
    """Around any search. There, an infinity or a NaN only means that a box has no bound yet."""
    advice = "give those fewer parents or values, or ask about a part of it; any ordinary variables among them could be chances"
    try:
        with np.errstate(all="ignore"):
            yield
    except TooManyCells as error:
        variables = model.beliefs.variables
        names = listed(
            (spelled(variables[e].name) for e in sorted(declared(error.scope)) if e < len(variables)), most=24
        )
        message = (
            f"this network is too wide to work out: it ties {names} together in one table, past the limits on cells"
        )
        raise Problem(Code.LIMIT, None, message, advice) from None
    except TooManySteps:
        message = f"this network is too large to work out: it passes the limit of {limits.CIRCUIT_STEPS:,} steps"
        raise Problem(
            Code.LIMIT, None, message, "ask about a part of it, or share fewer events among its gates"
        ) from None
