"""Decision trees over ordinary variables, without listing their strategies.

Each occasion of choice has a column, which is at least the value of each option there. So "no strategy does better" is
linear. That a tree does as well as its columns say is a search: a strategy makes the rows of its options tight.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build, lower
from cwplang.graph.stages import Fork, Strategy, Tree, tree_of
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.program import Optimum
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition, Term
from cwplang.model.model import Model
from cwplang.model.nodes import EventNode, Numeric, variables_in
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import Event
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Range, Standing, Standings

_CALLS = 2_700
"""The work of solving one program, as so many calls to NumPy."""
_SETTLED = fmpq(1, 10**8)


class Least(NamedTuple):
    """Of an objective, over a tree's strategies."""

    proved: fmpq | None
    """None if no strategy meets the rows."""
    reached: fmpq | None = None
    strategy: Strategy | None = None

    @property
    def is_settled(self) -> bool:
        return self.proved == self.reached


class Forest:
    """One program for some trees. A plain decision is a tree with no forks."""

    def __init__(self, engine: Engine, beliefs: Beliefs, trees: Sequence[Tree], given: Event, budget: Budget) -> None:
        self._trees, self._budget = trees, budget
        forks = [fork for tree in trees for fork in tree.every_fork()]
        parts = [*trees, *(option for fork in forks for option in fork.options)]
        ends = {id(each): _term(each.fixed, each.within, given) for each in parts}
        ceilings = [_term(_ceiling(fork), fork.within, given) for fork in forks]
        self.cone = cone = engine.cone(beliefs.with_every_bet, [*ends.values(), *ceilings])
        self._fixed = {key: cone.expect(each.quantity, each.given, plainly=True) for key, each in ends.items()}
        # Columns can't be negative, so each is measured from below any value.
        largest = max(
            (abs(end) for e in ends.values() for end in beliefs.possibility.extremes(e.quantity) or ()), default=ZERO
        )
        depth = cone.mass(given) * (largest * (1 + sum(len(each.forks) for each in parts if each.forks[1:])))
        best, *columns = (LinearForm.column(cone.width + at) - depth for at in range(len(forks) + 1))
        self._columns = dict(zip(map(id, forks), columns))
        rows = [cone.given(given), *(Row(best - self.value(each)) for each in trees)]
        self._rows: dict[int, int] = {}
        """Each fork's first row. Those of its options come first, and then its two ceilings."""
        for fork, column, ceiling in zip(forks, columns, ceilings):
            self._rows[id(fork)] = cone.height + len(rows)
            rows += [Row(column - self.value(each)) for each in fork.options]
            rows += [Row(cone.expect(ceiling.quantity, ceiling.given, plainly=True) - column), Row(-column, Sense.OFF)]
        self.program = cone.program(rows, len(forks) + 1)
        self.least = self.program.minimum(cone.loss, exactly=True)

    def value(self, tree: Tree) -> LinearForm:
        return LinearForm.total(
            [self._fixed[id(tree)], *(self._columns[id(fork)] for own in tree.forks for fork in own)]
        )

    def distance(self, decision: int) -> Least:
        self.program.require(row := self.cone.height + 1 + decision, Sense.EQUAL)
        found = self.lowest(self._trees[decision], self.cone.loss, self.least.value)
        self.program.require(row, Sense.AT_LEAST)
        return found

    def lowest(self, tree: Tree, objective: LinearForm, floor: fmpq | None = None) -> Least:
        """By branch and bound on the option taken at one fork after another. With no `floor`, the level must be capped."""
        best, point, unfinished = Least(None), self.least, list[fmpq]()
        while (better := self._improved(tree, objective, point, best)) is not None:
            best, point = better
        if not tree.forks or (floor is not None and best.reached == floor):
            return best._replace(proved=best.reached)
        if floor is None:
            self._cap(tree)
        waiting: list[tuple[fmpq | None, dict[int, int]]] = [(floor, {})]
        while waiting:
            above, taken = waiting.pop()
            if taken and self._budget.left <= 0 and above is not None:
                unfinished.append(above)
            elif (optimum := self._solve(objective, taken)) and _is_below(optimum.value, best.reached):
                best = (self._improved(tree, objective, optimum, best) or (best,))[0]
                fork = max(self._undecided(tree, taken), key=lambda each: self._overstated(each, optimum), default=None)
                if fork and _is_below(optimum.value, best.reached):
                    waiting += [(optimum.value, taken | {id(fork): at}) for at in range(len(fork.options))]
        for fork in tree.every_fork():
            self.program.require(self._rows[id(fork)] + len(fork.options) + 1, Sense.OFF)
        return best._replace(
            proved=min((each for each in unfinished if _is_below(each, best.reached)), default=best.reached)
        )

    def _improved(self, tree: Tree, objective: LinearForm, point: Optimum, best: Least) -> tuple[Least, Optimum] | None:
        """The optimum under the strategy that is best at a point, if that beats the best so far."""
        taken: dict[int, int] = {}
        self._rolled_back(tree, point, taken)
        optimum = self._solve(objective, taken)
        if not optimum or not _is_below(optimum.value, best.reached):
            return None
        return Least(None, optimum.value, tree.strategy(lambda fork: taken[id(fork)]) if tree.forks else None), optimum

    def _rolled_back(self, tree: Tree, point: Optimum, taken: dict[int, int]) -> fmpq:
        """Its value with the best choices at a point. Those that it reaches are added to `taken`."""
        total = point.of(self._fixed[id(tree)])
        for fork in (each for own in tree.forks for each in own):
            later: list[dict[int, int]] = [{} for _ in fork.options]
            values = list(map(self._rolled_back, fork.options, [point] * len(later), later))
            taken[id(fork)] = at = values.index(max(values))
            taken |= later[at]
            total += values[at]
        return total

    def _overstated(self, fork: Fork, point: Optimum) -> fmpq:
        return point.of(self._columns[id(fork)]) - max(self._rolled_back(each, point, {}) for each in fork.options)

    def _undecided(self, tree: Tree, taken: dict[int, int]) -> Iterator[Fork]:
        for fork in (each for own in tree.forks for each in own):
            yield from self._undecided(fork.options[taken[id(fork)]], taken) if id(fork) in taken else [fork]

    def _solve(self, objective: LinearForm, taken: dict[int, int]) -> Optimum | None:
        self._budget.spend(_CALLS, 0)
        self.program.require(rows := [self._rows[fork] + at for fork, at in taken.items()], Sense.EQUAL)
        optimum = self.program.solve(objective)
        self.program.require(rows, Sense.AT_LEAST)
        return optimum

    def _cap(self, tree: Tree) -> None:
        """Holds each fork's column to the most that any option there can be worth, from the ends of the tree back."""
        for fork in reversed(list(tree.every_fork())):
            most = max(-self.program.minimum(-self.value(each)).value for each in fork.options)
            self.program.require(
                self._rows[id(fork)] + len(fork.options) + 1, Sense.AT_LEAST, -most - abs(most) * _SETTLED / 1000
            )


def standings(engine: Engine, model: Model, given: Condition, budget: Budget) -> Standings:
    assert model.searched
    trees, variables = [_tree(each) for each in model.searched.utilities], model.compared(given)

    def distances(beliefs: Beliefs, part: Budget) -> tuple[list[Least], fmpq]:
        forest = Forest(engine, beliefs, trees, given.event, part)
        return list(map(forest.distance, range(len(trees)))), forest.least.value

    grounds = engine.ranked(model.beliefs, variables)
    has_sure_loss = engine.stated(model.beliefs, variables).has_sure_loss
    first, least = second, incoherence = distances(grounds.beliefs, budget.part(0.6 if has_sure_loss else 1))
    is_reconciled = has_sure_loss and model.beliefs.settling is Settling.EVENLY
    if has_sure_loss:
        second, other = distances(engine.tie_breaking(model.beliefs, variables).beliefs, budget)
        incoherence = other if is_reconciled else least
    is_alone = sum(each.proved == 0 for each in first) == 1
    found = []
    for own, again in zip(first, second):
        if own.proved is None or not own.is_settled:
            found.append(
                Standing(bracket=None if own.proved is None else (own.proved, own.reached), strategy=own.strategy)
            )
        else:
            order = own.proved, (again.reached or ZERO) if has_sure_loss else ZERO
            standing = Standing(
                order, order[is_reconciled], own.proved if is_reconciled else None, strategy=own.strategy
            )
            found.append(standing._replace(is_alone=is_alone and not own.proved))
    return Standings(found, incoherence, grounds.contradictions)


def best_expectations(engine: Engine, beliefs: Beliefs, payoff: Numeric, given: EventNode, level: fmpq | None) -> Range:
    """The range of a tree's expectation with the best later choices."""
    tree, event = _tree(payoff), lower.event(given)
    grounds = engine.at(level, beliefs, {each.id for each in variables_in(build.as_node(payoff))} | event.variables)
    forest = Forest(engine, grounds.beliefs, [tree], event, Budget(engine.control))
    least = forest.least.value
    found = Range(None, least if level is None else level, least, contradictions=grounds.contradictions)
    if level is not None and level < least:
        return found
    forest.cone.cap(forest.program, least if level is None else level)
    low, high = forest.program.minimum(forest.value(tree)).value, forest.lowest(tree, -forest.value(tree))
    assert high.proved is not None and high.reached is not None
    low = min(low, -high.reached)
    return found._replace(ends=(low, -high.proved), reached=(low, -high.reached), is_settled=high.is_settled)


def _tree(payoff: Numeric) -> Tree:
    tree = tree_of(payoff)
    assert tree
    return tree


def _term(quantity: Numeric, within: EventNode, given: Event) -> Term:
    return Term(lower.quantity(quantity), Condition("", lower.event(within) & given))


def _ceiling(fork: Fork) -> Numeric:
    """What a fork would pay if the whole state were seen."""

    def of_tree(tree: Tree) -> Numeric:
        cases = ([(each.occasion.event, _ceiling(each)) for each in own] for own in tree.forks)
        return build.linear([(ONE, tree.fixed), *((ONE, build.select(each, ZERO)) for each in cases)])

    return build.apply("max", *map(of_tree, fork.options))


def _is_below(value: fmpq, best: fmpq | None) -> bool:
    return best is None or value < best - _SETTLED * abs(best)
