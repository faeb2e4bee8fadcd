"""What each criterion of `choose` asks of a solver. Decisions that pay the same are one **entrant** here."""

from collections.abc import Callable, Sequence
from typing import Protocol

from flint import fmpq

from cwplang.model.plan import Choose
from cwplang.model.rational import ONE, ZERO


class ByRange(Protocol):
    """The criteria that need only each entrant's lowest and highest expectation."""

    def best(self, optimism: fmpq) -> Sequence[int]: ...

    def overlapping_the_best(self) -> Sequence[int]: ...


class ByRivals(Protocol):
    """The criteria that set entrants against one another."""

    @property
    def maximal(self) -> Sequence[int]: ...

    @property
    def admissible(self) -> Sequence[int]: ...

    @property
    def least_regret(self) -> tuple[Sequence[int], object]: ...


def chosen_by_each(
    request: Choose, ranges: ByRange | None, rivals: ByRivals, entrants: Sequence[int]
) -> dict[str, set[int]]:
    """The decisions that each criterion of the request picks. `entrants` has the entrant of each decision."""
    criteria: dict[str, Callable[[], Sequence[int]]] = {
        "maximal": lambda: rivals.maximal,
        "admissible": lambda: rivals.admissible,
        "regret": lambda: rivals.least_regret[0],
    }
    if ranges:
        criteria |= {
            "maximin": lambda: ranges.best(ZERO),
            "maximax": lambda: ranges.best(ONE),
            "hurwicz": lambda: ranges.best(request.optimism),
            "interval": ranges.overlapping_the_best,
        }
    picked = {name: set(criteria[name]()) for name in request.criteria}
    return {name: {at for at, each in enumerate(entrants) if each in own} for name, own in picked.items()}
