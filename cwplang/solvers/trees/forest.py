"""One linear program for decision trees over ordinary variables, without listing their strategies.

Each occasion of choice has a column, which is at least the value of each option there. So "no strategy does better" is
linear. That a tree does as well as its columns say is a search: a strategy makes the rows of its options tight.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import NamedTuple

from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.engine.groups import Engine
from cwplang.graph import lower
from cwplang.graph.stages import Fork, Tree
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Condition, Term
from cwplang.model.nodes import EventNode, Numeric
from cwplang.model.rational import ZERO
from cwplang.model.table import Event
from cwplang.search.budget import Budget
from cwplang.solvers.interface import BestOptions

_CALLS = 2_700
"""The work of solving one program, as so many calls to NumPy."""
_MOST_WORK = 10_000_000
"""The forks, each of which takes some programs, times the entries in one."""
_SETTLED = fmpq(1, 10**8)


class Least(NamedTuple):
    """Of an objective, over a tree's strategies."""

    proved: fmpq | None
    """None if no strategy meets the rows."""
    reached: fmpq | None = None
    taken: Mapping[int, int] | None = None
    """The strategy that reached it: an option for each fork on its way, by the fork's `id`."""
    point: Optimum | None = None
    """And where."""

    @property
    def is_settled(self) -> bool:
        return self.proved == self.reached

    @property
    def bracket(self) -> tuple[fmpq, fmpq | None] | None:
        """What was proved and what was reached, if they don't agree."""
        return None if self.proved is None or self.is_settled else (self.proved, self.reached)


class Forest:
    """One program for some trees. A plain decision is a tree with no forks."""

    def __init__(
        self,
        engine: Engine,
        beliefs: Beliefs,
        trees: Sequence[Tree],
        given: Event,
        budget: Budget,
        also: Sequence[Term] = (),
    ) -> None:
        """`also` are further terms that the cone must serve."""
        self._trees, self._budget, self._is_capped = trees, budget, False
        forks = [fork for tree in trees for fork in tree.every_fork()]
        parts = [*trees, *(option for fork in forks for option in fork.options)]
        ends = {id(each): _term(each.fixed, each.within, given) for each in parts}
        ceilings = [_term(fork.foreseen(), fork.within, given) for fork in forks]
        self.cone = cone = engine.cone(beliefs.with_every_bet, [*ends.values(), *ceilings, *also])
        self._fixed = {key: cone.expect(each.quantity, each.given, plainly=True) for key, each in ends.items()}
        # Columns can't be negative, so each is measured from below any value.
        largest = max(
            (abs(end) for e in ends.values() for end in beliefs.possibility.extremes(e.quantity) or ()), default=ZERO
        )
        depth = cone.mass(given) * (largest * (1 + sum(len(each.forks) for each in parts if each.forks[1:])))
        best, *columns = (LinearForm.column(cone.width + at) - depth for at in range(len(forks) + 1))
        self._columns = dict(zip(map(id, forks), columns))
        rows = [cone.given(given), *(Row(best - self.value(each)) for each in trees)]
        self.tree_rows = range(cone.height + 1, cone.height + len(rows))
        """For each tree, the row that holds its value at or below the best."""
        self._floors: dict[int, range] = {}
        """For each option of a fork, the row that holds the fork's column at or above its value."""
        self._regrets: dict[int, range] = {}
        """And the row that says by how much at most. It is off until that has been worked out."""

        def add(new: Sequence[Row]) -> range:
            rows.extend(new)
            return range(cone.height + len(rows) - len(new), cone.height + len(rows))

        for fork, column, ceiling in zip(forks, columns, ceilings):
            self._floors[id(fork)] = add([Row(column - self.value(each)) for each in fork.options])
            self._regrets[id(fork)] = add([Row(self.value(each) - column, Sense.OFF) for each in fork.options])
            add([Row(cone.expect(ceiling.quantity, ceiling.given, plainly=True) - column)])
        self.program = cone.program(rows, len(forks) + 1)
        _require_small(len(forks), self.program.constraints.matrix.entries, engine.control.effort)
        self.least = self.program.minimum(cone.loss, exactly=True)

    def value(self, tree: Tree) -> LinearForm:
        return LinearForm.total([self._fixed[id(tree)], *(self._columns[id(fork)] for fork in tree.first_forks)])

    def distance(self, decision: int) -> Least:
        """The least loss at which no strategy of any tree does better than this one's best."""
        with self.as_best(decision):
            tree = self._trees[decision]
            every = {id(fork): range(len(fork.options)) for fork in tree.every_fork()}
            return self._lowest(tree, every, self.cone.loss, self.least.value)

    def best_options(self, decision: int, least: Least) -> BestOptions | None:
        """Where its distance was reached. None if it never was, or if the decision has no later choices."""
        tree, found = self._trees[decision], dict[int, list[int]]()
        if not least.point or not tree.forks:
            return None
        self._rolled_back(tree, least.point, found)
        return BestOptions(tree, found)

    @contextmanager
    def as_best(self, decision: int) -> Iterator[None]:
        self.program.require(row := self.tree_rows[decision], Sense.EQUAL)
        yield
        self.program.require(row, Sense.AT_LEAST)

    @contextmanager
    def taking(self, taken: Mapping[int, int]) -> Iterator[None]:
        """Makes each of these forks worth what the option taken there is."""
        own = [self._floors[fork][at] for fork, at in taken.items()]
        # At a capped level an option is often best nowhere, and to prove that takes far longer than to bound it.
        others = [row for fork in taken for row in self._floors[fork]] if self._is_capped else []
        self.program.require(others, Sense.OFF)
        self.program.require(own, Sense.EQUAL)
        yield
        self.program.require([*own, *others], Sense.AT_LEAST)

    def confine(self, level: fmpq) -> None:
        """To the distributions at a level, for `greatest_lead`."""
        self.cone.cap(self.program, level)
        self._is_capped = True

    def some_lead(self, tree: Tree, rival: LinearForm, taken: dict[int, int] | None = None) -> Least:
        """As `greatest_lead`, with no proof: from a strategy, or from none, for as long as another does better."""
        objective = rival - self.value(tree)
        optimum = self._solve(objective, taken) if taken else None
        return self._climbed(tree, objective, Least(None, optimum.value, taken, optimum) if optimum else Least(None))

    def greatest_lead(self, tree: Tree, rival: LinearForm, budget: Budget, start: Least | None = None) -> Least:
        """Of a tree, with its best choices, on the value of another or on 0, negated. `budget` is a part of the forest's."""
        forks = list(tree.every_fork())
        whole, self._budget = self._budget, budget
        options = {id(fork): self._bound_regrets(fork) for fork in reversed(forks)}
        found = self._lowest(tree, options, rival - self.value(tree), None, start)
        self.program.require([row for fork in forks for row in self._regrets[id(fork)]], Sense.OFF)
        self._budget = whole
        return found

    def _bound_regrets(self, fork: Fork) -> list[int]:
        """Turns its `_regrets` on, after those of the forks behind it. Returns the options that it may need to take."""
        values, left = list(map(self.value, fork.options)), list(range(len(fork.options)))

        @cache
        def lead(option: int, other: int) -> fmpq:
            self._budget.spend(_CALLS, 0)
            return -self.program.minimum(values[other] - values[option]).value

        for option in reversed(left.copy()):
            if any(lead(option, other) <= 0 for other in left if other != option):
                left.remove(option)
        for option in left:
            regret = max((lead(other, option) for other in left if other != option), default=ZERO)
            self.program.require(self._regrets[id(fork)][option], Sense.AT_LEAST, -regret * (1 + _SETTLED))
        return left

    def _lowest(
        self,
        tree: Tree,
        options: Mapping[int, Sequence[int]],
        objective: LinearForm,
        floor: fmpq | None,
        start: Least | None = None,
    ) -> Least:
        """By branch and bound on which of its `options` each fork takes, until the budget is spent."""
        best, unfinished = self._climbed(tree, objective, start or Least(None)), list[fmpq]()
        if not tree.forks or (floor is not None and best.reached == floor):
            return best._replace(proved=best.reached)
        forced = {fork: own[0] for fork, own in options.items() if len(own) == 1}
        waiting: list[tuple[fmpq | None, dict[int, int]]] = [(floor, forced)]
        while waiting:
            above, taken = waiting.pop()
            if taken is not forced and self._budget.left <= 0 and above is not None:
                unfinished.append(above)
            elif (optimum := self._solve(objective, taken)) and _is_below(optimum.value, best.reached):
                best = self._improved(tree, objective, optimum, best) or best
                fork = max(self._undecided(tree, taken), key=lambda each: self._overstated(each, optimum), default=None)
                if fork and _is_below(optimum.value, best.reached):
                    waiting += [(optimum.value, taken | {id(fork): at}) for at in options[id(fork)]]
        return best._replace(
            proved=min((each for each in unfinished if _is_below(each, best.reached)), default=best.reached)
        )

    def _climbed(self, tree: Tree, objective: LinearForm, best: Least) -> Least:
        while better := self._improved(tree, objective, best.point or self.least, best):
            best = better
        return best

    def _improved(self, tree: Tree, objective: LinearForm, point: Optimum, best: Least) -> Least | None:
        """The optimum under the strategy that is best at a point, if that beats the best so far."""
        best_options: dict[int, list[int]] = {}
        self._rolled_back(tree, point, best_options)
        taken = dict(_first_of(best_options, tree))
        optimum = self._solve(objective, taken)
        if not optimum or not _is_below(optimum.value, best.reached):
            return None
        return Least(None, optimum.value, taken, optimum)

    def _rolled_back(self, tree: Tree, point: Optimum, best_options: dict[int, list[int]]) -> fmpq:
        """Its value with the best choices at a point. Those of every fork are added to `best_options`."""
        total = point.of(self._fixed[id(tree)])
        for fork in tree.first_forks:
            best = max(values := [self._rolled_back(each, point, best_options) for each in fork.options])
            best_options[id(fork)] = [at for at, each in enumerate(values) if each == best]
            total += best
        return total

    def _overstated(self, fork: Fork, point: Optimum) -> fmpq:
        return point.of(self._columns[id(fork)]) - max(self._rolled_back(each, point, {}) for each in fork.options)

    def _undecided(self, tree: Tree, taken: dict[int, int]) -> Iterator[Fork]:
        for fork in tree.first_forks:
            yield from self._undecided(fork.options[taken[id(fork)]], taken) if id(fork) in taken else [fork]

    def _solve(self, objective: LinearForm, taken: dict[int, int]) -> Optimum | None:
        self._budget.spend(_CALLS, 0)
        with self.taking(taken):
            optimum = self.program.attempt(objective)
        if optimum or (not self._is_capped and self._is_never_best(taken)):
            return optimum
        with self.taking(taken):
            return self.program.solve(objective)

    def _is_never_best(self, taken: Mapping[int, int]) -> bool:
        """By the least that a strategy falls short, which is a far quicker proof than that its rows have no solution."""
        constraints = self.program.constraints
        own = [row for row in self.tree_rows if constraints.is_equality[row]]
        rows = [*own, *(self._floors[fork][at] for fork, at in taken.items())]
        self.program.require(own, Sense.AT_LEAST)
        shortfall = self.program.minimum(LinearForm.total([constraints.forms[row] for row in rows]))
        self.program.require(own, Sense.EQUAL)
        return shortfall.value > 0


def _require_small(forks: int, entries: int, effort: float) -> None:
    if (needed := forks * entries / _MOST_WORK) > max(effort, 1):
        message = f"a tree with {forks:,} occasions of choice is past the limit for variables with so many combinations"
        advice = (
            "declare the variables by `chance`, if you can say what each depends on; "
            f"`--effort {ceil(needed)}` allows it as it is"
        )
        raise Problem(Code.LIMIT, None, message, advice)


def _first_of(options: Mapping[int, Sequence[int]], tree: Tree) -> Iterator[tuple[int, int]]:
    """Each fork on the way of the strategy that always takes the first of its `options`, and that option."""
    for fork in tree.first_forks:
        yield id(fork), (at := options[id(fork)][0])
        yield from _first_of(options, fork.options[at])


def _term(quantity: Numeric, within: EventNode, given: Event) -> Term:
    return Term(lower.quantity(quantity), Condition("", lower.event(within) & given))


def _is_below(value: fmpq, best: fmpq | None) -> bool:
    return best is None or value < best - _SETTLED * abs(best)
