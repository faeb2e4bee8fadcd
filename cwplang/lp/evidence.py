"""Which rows an optimum rests on. A solver's prices may cite rows that are not needed, and so blame innocent lines."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from cwplang import limits
from cwplang.lp import exact, tolerances
from cwplang.lp.constraints import Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.model.rational import ZERO, from_float

Key = TypeVar("Key")

_FEW = 50
"""Of more rows than `limits.PRUNED_BOUNDS`, only so many are shown to be needed: each takes a program."""


def pruned(
    program: Program,
    cost: LinearForm,
    rows: Iterable[int],
    suffices: Callable[[Optimum], bool],
    best: Optimum | None = None,
) -> Optimum:
    """An optimum that suffices, with prices on so few of these inequalities that it would not without any one of them.

    The other rows among them are left switched off. `best` is the optimum with them all, if that is known.
    """
    best, untried, stride, needed = best or program.minimum(cost), sorted(rows), 1, 0
    while True:
        program.require([row for row in untried if row not in best.prices], Sense.OFF)
        untried = [row for row in untried if row in best.prices]
        if not untried or (needed >= _FEW and needed + len(untried) > limits.PRUNED_BOUNDS):
            return best
        # Where thousands can go, each success doubles the number tried at once.
        program.require(tried := untried[:stride], Sense.OFF)
        if suffices(without := program.minimum(cost)):
            best, untried, stride = without, untried[stride:], 2 * stride
        else:
            program.require(tried, Sense.AT_LEAST)
            if len(tried) == 1:
                untried, needed = untried[1:], needed + 1
            stride = 1


def with_fewest_prices(program: Program, cost: LinearForm, rows: Iterable[int]) -> Optimum:
    """The exact optimum, with a price on none of these inequalities that it could do without. Its point may break the rest."""
    best, kept = program.minimum(cost, exactly=True), set(rows)
    if _has_unique_prices(program, best, kept - best.prices.keys()):
        return best
    trial = program.fork()

    def is_as_high(optimum: Optimum) -> bool:
        return tolerances.are_close(optimum.value, best.value) and trial.minimum(cost, exactly=True).value == best.value

    pruned(trial, cost, kept, is_as_high, best)
    return trial.minimum(cost, exactly=True)


def never_positive(
    program: Program, forms: Mapping[Key, LinearForm], witness: Optimum | None = None, *, exactly: bool = False
) -> list[Key]:
    """Of some forms that can't be negative in a program's feasible set, those that are 0 throughout. `witness` is in it."""
    left = {key: form for key, form in forms.items() if not (witness and witness.of(form) > 0)}
    while left and (most := program.minimum(-LinearForm.total(left.values()), exactly=exactly)).value:
        floor = ZERO if most.vertex else -most.value * from_float(tolerances.MARGIN)
        left = {key: form for key, form in left.items() if not most.of(form) > floor}
    return list(left)


def _has_unique_prices(program: Program, optimum: Optimum, without: set[int]) -> bool:
    """Whether the tight rows, less these, are independent over the positive columns, whose costs then fix their prices."""
    constraints, vertex = program.constraints, optimum.vertex
    assert vertex
    point, tight = vertex.point, list(vertex.prices)
    for row in set(constraints.is_active.nonzero()[0].tolist()) - without - vertex.prices.keys():
        if any(constraints.forms[row].terms(point)) and constraints.forms[row].dot(point) == constraints.targets[row]:
            tight.append(row)
    return len(exact.factorise(constraints, tight, list(point)).rows) == len(tight)
