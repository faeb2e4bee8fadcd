"""`explain`: what keeps a decision from being the best, and how far it would have to move."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.bound import Side
from cwplang.model.model import Model
from cwplang.model.plan import Explain
from cwplang.model.utility import Points
from cwplang.queries.result import Interval, Ref, Result, bracketed, real
from cwplang.solvers import interface, solver_for


class Obstacle(NamedTuple):
    ref: Ref
    stake: float
    term: str
    side: Side
    stated: float
    needed: float | None
    """The term's value under the witness; None if its condition has no probability there."""
    is_fact: bool
    reconciled: str | None
    """What the bound has become, if a contradiction made it give."""
    said: str | None
    """What the analyst wrote, if the bound is only derived from that."""


class Move(NamedTuple):
    """An input's value in the setting, beside its stated range and its limits."""

    input: str
    value: float
    stated: Interval
    limits: Interval


@dataclass(frozen=True, kw_only=True)
class ExplainResult(Result):
    query = "explain"
    decision: str
    given: str | None
    rules: tuple[str, ...]
    holds_utility_fixed: bool
    """Whether the utility is a judged one, which `rank` would let give way too."""
    distance: float | None
    witness: dict[str, dict[str, float]] | None = None
    against: tuple[Obstacle, ...] = ()
    rivals: tuple[str, ...] = ()
    """The decisions that it has to catch up with."""
    mixture: dict[str, float] | None = None
    setting: dict[str, float] | None = None
    inputs: tuple[Move, ...] = ()
    range: Interval | None = None
    """If a search did not settle the distance: what is proved about it."""
    in_shares: bool = False


def answer(engine: Engine, model: Model, request: Explain) -> ExplainResult:
    decisions, found = model.decisions, solver_for(engine, model).witness(*request)
    marginals, mixture = found.marginals, found.mixture
    return ExplainResult(
        decision=decisions[request.decision].name,
        given=request.given.text or None,
        rules=decisions[request.decision].rules,
        holds_utility_fixed=isinstance(model.utility, Points) and model.utility.judged is not None,
        distance=None if found.distance is None else real(found.distance),
        witness=None if marginals is None else {name: _reals(chances) for name, chances in marginals.items()},
        against=tuple(map(_obstacle, found.obstacles)),
        rivals=tuple(decisions[rival].name for rival in found.rivals),
        mixture=None if mixture is None else _reals({decisions[at].name: weight for at, weight in mixture.items()}),
        setting=None if found.setting is None else {each.name: each.value for each in found.setting},
        inputs=tuple(
            Move(name, value, Interval(*ends), Interval(*limits)) for name, value, ends, limits in found.setting or ()
        ),
        range=found.bracket and bracketed(*found.bracket),
        in_shares=model.levels_are_shares,
        contradictions=found.contradictions,
    )


def _reals(numbers: dict[str, fmpq]) -> dict[str, float]:
    return {name: real(number) for name, number in numbers.items()}


def _obstacle(found: interface.Obstacle) -> Obstacle:
    bound, stake, needed = found
    return Obstacle(
        ref=Ref.to(bound),
        stake=real(stake),
        term=bound.term.text,
        side=bound.side,
        stated=real((bound.revised_from or bound).number),
        needed=None if needed is None else real(needed),
        is_fact=bound.confidence is None,
        reconciled=bound.text if bound.revised_from else None,
        said=bound.before or (bound.via.span.text if bound.via else None),
    )
