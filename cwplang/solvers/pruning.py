"""Which options of a tree's later choices are left, once those are out that another beats under every distribution."""

from collections.abc import Sequence
from typing import Protocol

from flint import fmpq

from cwplang.engine.assumptions import facts_allow
from cwplang.engine.groups import Engine
from cwplang.graph import build, lower
from cwplang.graph.stages import Fork, Tree, as_tree
from cwplang.model.bound import Condition
from cwplang.model.model import Model, OptionsLeft
from cwplang.model.nodes import CHANCES, TRUE
from cwplang.model.rational import ZERO
from cwplang.search.budget import Budget
from cwplang.solvers.settings.demands import BeingBest, Contest
from cwplang.solvers.settings.space import Space, searching
from cwplang.solvers.trees.forest import Forest

_SHARE_OF_A_FORK = 0.1


def options_left(engine: Engine, model: Model, given: Condition, level: fmpq | None) -> list[OptionsLeft]:
    """For each decision. An option counts with the best choices after it, and is left out only if that is proved."""
    assert model.searched
    kind = _OverDistributions if model.searched.is_linear else _OverSettings
    judge, budget = kind(engine, model, given, level), Budget(engine.control)
    found: list[OptionsLeft] = []
    for tree in map(as_tree, model.searched.utilities):
        left: dict[int, Sequence[int]] = {}
        reached = [tree]
        with searching(model):
            for fork in (fork for each in reached for fork in each.first_forks):
                left[id(fork)] = _unbeaten(judge, fork, budget.part(_SHARE_OF_A_FORK))
                reached += [fork.options[at] for at in left[id(fork)]]
        found.append([left.get(id(fork), ()) for fork in tree.every_fork()])
    return found


class _Judge(Protocol):
    def contenders(self, fork: Fork, options: Sequence[int], asked: int, budget: Budget) -> list[int] | None:
        """Of the first `asked` options, those that can be the best of them all. None if nothing leads to the fork."""


def _unbeaten(judge: _Judge, fork: Fork, budget: Budget) -> list[int]:
    every = range(len(fork.options))
    if (best := judge.contenders(fork, every, len(every), budget)) is None:
        return [0]
    # One that is never best may still be a hedge, which no single other beats throughout.
    rivals = [*best, *(each for each in every if each not in best)]

    def is_hedge(option: int) -> bool:
        return all(judge.contenders(fork, (option, rival), 1, budget) for rival in rivals if rival != option)

    return [each for each in every if each in best or (len(best) > 1 and is_hedge(each))]


class _OverDistributions:
    def __init__(self, engine: Engine, model: Model, given: Condition, level: fmpq | None) -> None:
        self._engine, self._given = engine, given.event
        self._beliefs = engine.at(level, model.beliefs, model.compared(given)).beliefs
        least = Forest(engine, self._beliefs, [Tree(ZERO, TRUE)], given.event, Budget(engine.control)).least.value
        self._level = max(level or ZERO, least)

    def contenders(self, fork: Fork, options: Sequence[int], asked: int, budget: Budget) -> list[int] | None:
        there = self._given & lower.event(fork.within)
        if not facts_allow(self._engine, self._beliefs, there):
            return None
        # A level above 0 bounds the loss under the query's condition, and would bound less under a narrower one.
        given = self._given if self._level else there
        forest = Forest(self._engine, self._beliefs, [fork.options[at] for at in options], given, budget)
        level, distances = max(self._level, forest.least.value), (forest.distance(at).proved for at in range(asked))
        return [each for each, distance in zip(options, distances) if distance is not None and distance <= level]


class _OverSettings:
    def __init__(self, engine: Engine, model: Model, given: Condition, level: fmpq | None) -> None:
        assert model.searched
        self._engine, self._model, self._searched, self._level = engine, model, model.searched, level

    def contenders(self, fork: Fork, options: Sequence[int], asked: int, budget: Budget) -> list[int] | None:
        there = build.all_of((self._searched.given, fork.within))
        if not there.holds & CHANCES and not self._model.beliefs.possibility.meets(lower.event(there)):
            return None
        space = Space.for_level(self._engine, self._model, self._level)
        contest = Contest(
            space, self._searched._replace(utilities=tuple(fork.payoffs[at] for at in options), given=there)
        )
        typical = contest.typical(level := float(self._level or 0), budget)
        if typical.max() == -float("inf"):
            return None
        demands = (BeingBest(contest, at, typical, space.region) for at in range(asked))
        return [each for each, demand in zip(options, demands) if not demand.decide(level, None, budget).is_impossible]
