"""From nodes to the exact tables that the linear engine works on. This is where an inexact number becomes a rational."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from flint import fmpq

from cwplang.graph import build
from cwplang.graph.chain import ChainTabulator
from cwplang.graph.tabulate import Summands, Tabulator
from cwplang.model import real
from cwplang.model.nodes import EventNode, Node, Numeric, variables_in
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.model.real import Inexact, Real
from cwplang.model.table import ALWAYS, Event, Table, TooManyCells, join

_Result = TypeVar("_Result")
Rounding = Callable[[Real], fmpq]

_JOINT = Tabulator()


def event(node: EventNode) -> Event:
    return _by_either(lambda tabulator: tabulator.event(node), node)


def quantity(node: Numeric, rounding: Rounding = real.rational) -> Quantity:
    root = build.as_node(node)
    return exactly(_by_either(lambda tabulator: tabulator.summands(root), root), rounding)


def table(node: Numeric) -> Table:
    """A quantity as one table, whose values may be inexact."""
    root = build.as_node(node)
    return _by_either(lambda tabulator: tabulator.joined(tabulator.summands(root)), root)


def conditional(node: Numeric, given: EventNode) -> tuple[Summands, Event]:
    """A quantity and a condition, such that each of the quantity's tables fits in one table with the condition."""
    root = build.as_node(node)

    def both(tabulator: Tabulator) -> tuple[Summands, Event]:
        summands, condition = tabulator.summands(root), tabulator.event(given)
        if isinstance(tabulator, ChainTabulator) and condition.scope:
            summands, condition = tuple(map(tabulator.named, summands)), tabulator.named(condition.table).where(bool)
        for each in summands if condition is not ALWAYS else ():
            join(each, condition)
        return summands, condition

    return _by_either(both, root, given)


def is_inexact(summands: Summands) -> bool:
    return any(Inexact in set(map(type, each.values)) for each in summands)


def exactly(summands: Summands, rounding: Rounding = real.rational) -> Quantity:
    if is_inexact(summands):
        summands = tuple(each.map(rounding) for each in _absorbed(summands))
    constant = next((each.values[int(each.codes)] for each in summands if not each.scope), ZERO)
    return Quantity(constant, tuple([each for each in summands if each.scope]))


def alike(known: dict[float, Inexact]) -> Rounding:
    """A rounding that gives one rational for a number, by whatever route it was reached: `exp(1) ^ 2`, or `exp(2)`."""
    return partial(_as_first_met, known)


def _as_first_met(known: dict[float, Inexact], number: Real) -> fmpq:
    if isinstance(number, Inexact) and abs(real.size(number)) < 1000:
        first = known.setdefault(float(number.value), number)
        if real.size(first.value - number.value) <= real.add_errors(first.error, number.error):
            number = first
    return real.rational(number)


def _absorbed(summands: Summands) -> Sequence[Table]:
    """One table, if it need be no larger than the largest, so that what cancels across them does so before rounding."""
    widest = set(max(summands, key=lambda each: len(each.scope)).scope)
    return [_JOINT.joined(summands)] if all(widest.issuperset(each.scope) for each in summands) else summands


def _by_either(work: Callable[[Tabulator], _Result], *roots: Node) -> _Result:
    """The work on joint tables or, if one would be too large, on chains."""
    try:
        return work(_JOINT)
    except TooManyCells:
        pass
    try:
        return work(ChainTabulator())
    except TooManyCells:
        raise TooManyCells({each.id: len(each.values) for root in roots for each in variables_in(root)}) from None
