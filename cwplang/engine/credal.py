"""The distributions at a level, and the range of an expectation over them."""

import time
from collections.abc import Sequence
from copy import copy
from functools import cached_property

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.program import Optimum, Program
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event, Scope

_LARGE = 4000
"""In entries."""
_WORTH_A_THREAD = 0.02
"""In seconds. Threads that take turns at the interpreter's lock are slower than one."""


class CredalSet:
    """With `level` None, at the least level that has any distribution."""

    def __init__(self, cone: Cone, given: Event, level: fmpq | None) -> None:
        self.cone, self.given = cone, given
        self._program = cone.program([cone.given(given)])
        least = ZERO if cone.is_coherent and given is ALWAYS else self._program.minimum(cone.loss).value
        self.is_thin = bool(least) and (level is None or are_close(level, least))
        """At the least level the set is a face, which rounding would empty or widen: every solve is exact."""
        self.least_level = self._program.minimum(cone.loss, exactly=True).value if self.is_thin else least
        self.level = self.least_level if level is None else level
        self.is_empty = self.level < self.least_level
        self._confine(self._program)
        self._twin: CredalSet | None = None
        self._is_slow = False

    def program(self, rows: Sequence[Row] = (), columns: int = 0) -> Program:
        """A program over the set. The caller's own rows start at `first_row`."""
        program = self.cone.program([self.cone.given(self.given), *rows], columns)
        self._confine(program)
        return program

    def _confine(self, program: Program) -> None:
        self.cone.cap(program, self.level)
        program.needs_prices = False
        if not self.level:
            self.cone.join_sharp_bounds(program)

    def fork(self) -> "CredalSet":
        """The same set, with a program of its own for another thread."""
        twin = copy(self)
        twin._program, twin._twin, twin._is_slow = self._program.fork(), None, False
        return twin

    @property
    def first_row(self) -> int:
        return self.cone.height + 1

    def lowest(self, form: LinearForm, *, exactly: bool = False) -> Optimum:
        return self._program.minimum(form, exactly=exactly or self.is_thin)

    def range(self, term: Term, *, exactly: bool = False) -> tuple[fmpq, fmpq]:
        if known := self._by_arithmetic(term):
            return known
        form = self.cone.expect(term.quantity, self.given, plainly=True)
        # The two ends lie as far apart as any two optima, so in a large program each has a warm solver of its own.
        if not self._twin and self._program.constraints.matrix.entries > _LARGE:
            self._twin, self._is_slow = self.fork(), True
        ends, began = [(self, form), (self._twin or self, -form)], time.monotonic()
        each = self.cone.control.map if self._is_slow else map
        low, high = each(lambda end: end[0].lowest(end[1], exactly=exactly), ends)
        self._is_slow = bool(self._twin) and time.monotonic() - began > _WORTH_A_THREAD
        return min(low.value, -high.value), max(low.value, -high.value)

    def _by_arithmetic(self, term: Term) -> tuple[fmpq, fmpq] | None:
        """The range of one value's probability, if the set is only intervals on the values of that variable."""
        tables = term.quantity.tables
        if self.given is not ALWAYS or len(tables) != 1 or tables[0].cell is None:
            return None
        if not (chances := self._chances.get(tables[0].scope)):
            return None
        outside, inside = tables[0].values
        ends = [term.quantity.constant + outside + (inside - outside) * each for each in chances[tables[0].cell]]
        return min(ends), max(ends)

    @cached_property
    def _chances(self) -> dict[Scope, list[tuple[fmpq, fmpq]]]:
        beliefs = self.cone.beliefs
        intervals = None if beliefs.pools or beliefs.experts or self.least_level else beliefs.intervals
        return {(intervals.variable.id,): intervals.chances(self.level)} if intervals else {}


class CredalSets:
    """The sets for a run of terms. Terms that see the same bounds and condition share one warm program."""

    def __init__(self, engine: Engine, level: fmpq | None = None) -> None:
        self._engine, self._level = engine, level
        self._sets: dict[object, CredalSet] = {}

    def about(self, beliefs: Beliefs, term: Term) -> CredalSet:
        cone = self._engine.cone(beliefs, [term])
        key = cone, term.given.key
        if key not in self._sets:
            if len(self._sets) > 16:
                del self._sets[next(iter(self._sets))]
            self._sets[key] = CredalSet(cone, term.given, self._level)
        return self._sets[key]


def exact_ratios(
    engine: Engine, beliefs: Beliefs, parts: Sequence[Quantity], whole: Quantity
) -> list[tuple[fmpq, fmpq] | None]:
    """The range of each `E(part) / E(whole)` in the reconciled model, for a model that is to be built on it."""
    terms = [Term(quantity) for quantity in (*parts, whole)]
    cone = engine.cone(engine.reconciled(beliefs, range(len(beliefs.variables))).beliefs, terms)
    program = cone.program([Row(cone.expect(whole, plainly=True), Sense.EQUAL, ONE)])
    cone.cap(program, ZERO)
    ranges: list[tuple[fmpq, fmpq] | None] = []
    for form in (cone.expect(part, plainly=True) for part in parts):
        least = program.solve(form, exactly=True)
        ranges.append((least.value, -program.minimum(-form, exactly=True).value) if least else None)
    return ranges
