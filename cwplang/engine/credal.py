"""The distributions at a level, and the range of an expectation over them."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from copy import copy

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import ALWAYS, Event

_LARGE = 4000
"""In entries."""
_FEW_VALUES, _MANY_VALUES = 5, 200
"""Once more than a few of a variable's many values have been asked for, the rest are taken together."""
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
        self._asked = Counter[int]()
        self._known: dict[int, dict[int, tuple[fmpq, fmpq]]] = {}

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
        if known := self._without_a_program(term):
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

    def _without_a_program(self, term: Term) -> tuple[fmpq, fmpq] | None:
        """The range of one value's probability, if it is known from what is known of all that variable's values."""
        tables = term.quantity.tables
        if self.given is not ALWAYS or len(tables) != 1 or len(tables[0].scope) != 1 or tables[0].cell is None:
            return None
        if not (chance := self._chances(tables[0].scope[0]).get(tables[0].cell)):
            return None
        outside, inside = tables[0].values
        ends = [term.quantity.constant + outside + (inside - outside) * each for each in chance]
        return min(ends), max(ends)

    def _chances(self, variable: int) -> dict[int, tuple[fmpq, fmpq]]:
        """The ranges that need no program of their own, by the position of the value."""
        beliefs = self.cone.beliefs
        self._asked[variable] += 1
        if variable not in self._known and not (beliefs.pools or beliefs.experts or self.least_level):
            if (intervals := beliefs.intervals) and intervals.variable.id == variable:
                self._known[variable] = dict(enumerate(intervals.chances(self.level)))
            elif self._asked[variable] > _FEW_VALUES and beliefs.size_of(variable) >= _MANY_VALUES:
                self._known[variable] = self._reached_limits(variable)
        return self._known.get(variable, {})

    def _reached_limits(self, variable: int) -> dict[int, tuple[fmpq, fmpq]]:
        """The values whose own intervals the other bounds don't narrow. One corner of the set shows that for many."""
        beliefs = self.cone.beliefs
        forms = ((bound, beliefs.possibility.normal_form(bound.term)) for bound in beliefs.bounds)
        own = (b for b, form in forms if form and form.cell and form.cell[0] == variable and not b.comparison)
        if not (intervals := beliefs.holding(own).intervals):
            return {}
        limits = dict(enumerate(intervals.chances(self.level)))
        masses = [self.cone.expect(intervals.variable.chance(at).quantity, plainly=True) for at in limits]
        for side, sign in (0, ONE), (1, -ONE):
            unreached, before = list(limits), math.inf
            while unreached and len(unreached) < before - _FEW_VALUES:
                corner = self.lowest(LinearForm.total(masses[at] for at in unreached) * sign, exactly=True)
                before, unreached = (
                    len(unreached),
                    [at for at in unreached if corner.of(masses[at]) != limits[at][side]],
                )
            for at in unreached:
                del limits[at]
        return limits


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
