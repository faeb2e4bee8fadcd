"""The later choices in a ranking: at each, how far each option is from being the best."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from cwplang.diagnostics import Code, Problem
from cwplang.engine.assumptions import facts_allow
from cwplang.engine.groups import Engine
from cwplang.graph.stages import Strategy, Tree
from cwplang.model.plan import LaterChoice
from cwplang.queries.result import Interval, bracketed, real
from cwplang.search.budget import Budget
from cwplang.solvers import solver_for
from cwplang.solvers.interface import BestOptions, Standing


class After(NamedTuple):
    """A way to reach a choice: an option of an earlier one or, if there is none, a decision."""

    choice: int | None
    option: str


class Choice(NamedTuple):
    pick: str
    seen: dict[str, str]
    options: dict[str, float | None]
    """Each one's distance. None if it is never best, or undecided, or if nothing allowed leads here."""
    ranges: dict[str, Interval]
    """What is proved about the undecided."""
    sees: str
    """What the pick itself sees, in the language."""
    after: tuple[After, ...]

    @property
    def open(self) -> list[str]:
        """The closest options, and those that may be as close."""
        least = min((each for each in self.options.values() if each is not None), default=0.0)
        return [
            name for name, each in self.options.items() if each == least or self.ranges.get(name, (2.0,))[0] <= least
        ]


def choices(engine: Engine, later: Sequence[LaterChoice]) -> tuple[Choice, ...]:
    engine.control.begin(engine.control.task)
    found = []
    for each, budget in Budget(engine.control, queries=2).shared(later):
        with engine.control.one_of(len(later)):
            found.append(_choice(engine, each, budget))
    return tuple(found)


def closest_strategy(decision: str, best: BestOptions, later: Sequence[Choice]) -> Strategy:
    """Where options tie, it takes the one that is closest at that choice.

    They all tie at a fork to which the distribution gives no probability, though the judgments may well settle it.
    """
    behind: dict[tuple[After, str, tuple[str, ...]], list[int]] = {}
    for at, choice in enumerate(later):
        for after in choice.after:
            behind.setdefault((after, choice.sees, tuple(choice.options)), []).append(at)
    taken: dict[int, int] = {}
    waiting: list[tuple[Tree, After | None]] = [(best.tree, After(None, decision))]
    for tree, reached in waiting:
        for fork in tree.first_forks:
            names = fork.occasion.pick.names
            # Picks side by side that look alike come in the same order in both.
            alike = behind.get((reached, fork.occasion.observation.text, names)) if reached else None
            place = alike.pop(0) if alike else None
            distances = [] if place is None else [inf if e is None else e for e in later[place].options.values()]
            tied = best.at_forks[id(fork)]
            taken[id(fork)] = option = min(tied, key=distances.__getitem__) if distances else tied[0]
            waiting.append((fork.options[option], None if place is None else After(place, names[option])))
    return best.tree.strategy(taken)


def _choice(engine: Engine, choice: LaterChoice, budget: Budget) -> Choice:
    standings = _standings(engine, choice, budget)
    by_option: dict[str, list[Standing]] = {name: [] for name in choice.options}
    for decision, standing in zip(choice.model.decisions, standings):
        by_option[decision.declared_name].append(standing)
    distances: dict[str, float | None] = dict.fromkeys(by_option)
    ranges = {}
    for name, own in by_option.items():
        reached = min((each.order[0] for each in own if each.order), default=None)
        floors = [
            each.bracket
            for each in own
            if each.bracket and not each.order and (reached is None or each.bracket[0] < reached)
        ]
        if floors:
            ends = (end for end in (reached, *(high for _, high in floors)) if end is not None)
            ranges[name] = bracketed(min(low for low, _ in floors), min(ends, default=None))
        elif reached is not None:
            distances[name] = real(reached)
    return Choice(
        choice.pick, choice.seen, distances, ranges, choice.text, tuple(After(*each) for each in choice.after)
    )


def _standings(engine: Engine, choice: LaterChoice, budget: Budget) -> list[Standing]:
    """There are none if nothing allowed leads to the choice."""
    if not facts_allow(engine, choice.model.beliefs, choice.given.event):
        return []
    try:
        return solver_for(engine, choice.model, budget=budget).closest_strategies(choice.given)
    except Problem as problem:
        if problem.diagnostic.code is not Code.IMPOSSIBLE_CONDITION:
            raise
        return []
