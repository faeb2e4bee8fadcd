"""A linear program whose every answer is proved: in floats where they suffice, and otherwise in rationals."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cwplang.control import Control
from cwplang.lp import enclosure, exact, tolerances, verify
from cwplang.lp.bundles import relaxation_of
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.estimate import Slacks
from cwplang.lp.folding import Fixed
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Guess
from cwplang.lp.matrix import Product, spelled_out
from cwplang.lp.optimum import Optimum
from cwplang.lp.parametric import Walk
from cwplang.lp.relaxation import Basis, Relaxation
from cwplang.lp.units import ScaledRelaxation, likely_units, normalised, rescaled
from cwplang.model.rational import ZERO, Floats, from_float

ALWAYS_EXACT = 400
"""A program of so few entries is finished exactly every time, which takes a millisecond or two."""
COSTLY_EXACT = 2000
"""With more, it pays to try harder in floats first."""
_MOST_RESCALINGS = 3


class Program:
    def __init__(self, constraints: Constraints, control: Control, start: "Program | None" = None) -> None:
        """`start` is a program that begins with the same rows and columns, and has found which of them matter."""
        self._control = control
        self.inspect: Callable[[Constraints, LinearForm, Optimum], None] | None = start.inspect if start else None
        """Is shown each optimum, with its cost."""
        self.needs_prices = True
        """Whether its optima's prices may be cited. If not, a large program's need only prove the value."""
        self.always_exact = ALWAYS_EXACT
        """With no more entries than this, floats are not tried."""
        self._take(constraints, start)

    def _take(self, constraints: Constraints, start: "Program | None") -> None:
        self.constraints, self._slacks = constraints, Slacks(constraints)
        self.require, self.allow = constraints.require, constraints.allow
        self._zeros, self._margins = 0, np.zeros(constraints.matrix.height)
        self._last_exact: Optimum | None = None
        self._allowance: Floats | None = None
        """Once the set has been so thin that rounding emptied it: by how much GLOP may then miss each row."""
        before = start._relaxation if start else None
        self._relaxation: Relaxation = (
            ScaledRelaxation(constraints, self._control, before, normalised(constraints, before.units))
            if before and before.is_scaled and len(before.units) == constraints.matrix.width
            else relaxation_of(constraints, self._control, before)
        )

    def fork(self) -> "Program":
        """A copy that can be changed and solved apart from this one, in another thread too."""
        twin = Program(self.constraints.copy(), self._control, self)
        twin._allowance, twin.needs_prices = self._allowance, self.needs_prices
        return twin

    def load(self, rows: list[int]) -> None:
        """Shows the solver these lazy rows next time, because without them the cost would have no floor."""
        self._relaxation.load(rows)

    def foresee_units(self) -> None:
        """If the bounds show that a large program has rare states, saves the cold solve that would find that out."""
        solver = self._relaxation
        if not (self._is_large and solver.can_be_scaled) or solver.is_scaled or self.constraints.matrix.has_wide_part:
            return
        if (units := likely_units(self.constraints)) is not None:
            self._relaxation = ScaledRelaxation(self.constraints, self._control, solver, units)

    def warm_up(self, cost: LinearForm) -> int:
        """Takes the solver to this optimum, if there is one, and returns the `work` that it took. Nothing is proved."""
        before = self.work
        self._relaxation.warm_up(spelled_out(cost, self.constraints.matrix.width))
        return self.work - before

    def inner_point(self, toward: LinearForm) -> Floats | None:
        """Of a program that `folds`: a point beyond doubt feasible, near where a cost is least. None proves nothing."""
        return self._inside(spelled_out(toward, self.constraints.matrix.width), self._margins, lambda _: True)

    @property
    def can_walk(self) -> bool:
        return self._is_whole and self.constraints.matrix.entries > self.always_exact and Walk.suits(self.constraints)

    def walk_from(self, cost: LinearForm) -> Walk | None:
        """Starts at the optimum of this cost, if floats find one."""
        floats = spelled_out(cost, self.constraints.matrix.width)
        if not (self.can_walk and self._relaxation.solve(floats, self.constraints.float_targets, attempts=1)):
            return None
        return Walk.at(self.constraints, self._relaxation.basis(), floats.value, self._control)

    def stays_positive(self, form: LinearForm) -> bool:
        """Of a program that has solutions. Prices alone often show it, where finding the least would take fractions."""
        constraints, floats = self.constraints, spelled_out(form, self.constraints.matrix.width)
        if self._is_whole and self._is_large:
            guess = self._relaxation.solve(floats, constraints.float_targets, self._allowance, attempts=1)
            if guess and verify.floor(constraints, floats, verify.tidied(constraints, guess).prices) > 0:
                return True
        return self.minimum(form).value > 0

    def minimum(self, cost: LinearForm, *, exactly: bool = False) -> Optimum:
        """The optimum of a program that is known to have one."""
        if optimum := self.solve(cost, exactly=exactly):
            return optimum
        raise Unverified("a program that should have an optimum has no solution")

    def solve(self, cost: LinearForm, *, exactly: bool = False) -> Optimum | None:
        """The optimum, or None if there is provably no solution."""
        if optimum := self.attempt(cost, exactly=exactly):
            return optimum
        nearest, start = self._relaxation.least_infeasible(self.constraints.float_targets)
        before = self._allowance
        self._widen(nearest)
        if optimum := self.attempt(cost, exactly=True):
            return optimum
        self._allowance = before
        if optimum := self._finish(cost, start):
            self._widen(optimum.floats)
        return optimum

    def attempt(self, cost: LinearForm, *, exactly: bool = False) -> Optimum | None:
        """The optimum, or None if GLOP finds none, which proves nothing. For callers with a quicker proof of their own."""
        floats = spelled_out(cost, self.constraints.matrix.width)
        is_exact = exactly or self.constraints.matrix.entries <= self.always_exact
        found = self._in_suitable_units(floats, exactly=True) if is_exact else self._floats_first(floats)
        if isinstance(found, Guess):
            return self._finish(cost, self._relaxation.basis())
        if found and self.inspect:
            self.inspect(self.constraints, cost, found)
        return found

    @property
    def work(self) -> int:
        """A count that grows with the time spent in solving it, and is the same on any machine."""
        return self._relaxation.work

    @property
    def folds(self) -> bool:
        """Whether many of its rows, as they now stand, are mere limits. See `folding`."""
        return self._is_whole and Fixed.if_worth_folding(self.constraints, ~self.constraints.allowed) is not None

    @property
    def _is_whole(self) -> bool:
        """Whether its constraints are all that an optimum is tested against."""
        return not self.inspect

    @property
    def _is_large(self) -> bool:
        return self.constraints.matrix.entries > COSTLY_EXACT

    def _in_suitable_units(self, cost: Product, *, exactly: bool) -> Optimum | Guess | None:
        """GLOP's guess, or the optimum if that proves it. A guess that is out of scale is made again in other units."""
        constraints, allowance = self.constraints, self._allowance if exactly else None
        for rescalings_left in reversed(range(_MOST_RESCALINGS + 1)):
            solver = self._relaxation
            guess = solver.solve(cost, constraints.float_targets, allowance)
            if guess and not exactly and (optimum := self._in_floats(cost, guess)):
                return optimum
            if not guess and solver.is_scaled:
                self._relaxation = relaxation_of(constraints, self._control, solver)
                return self._relaxation.solve(cost, constraints.float_targets, allowance)
            if not (guess and rescalings_left and self._rescale(cost, guess, at_any_rate=solver.is_scaled)):
                break
        return guess

    def _rescale(self, cost: Product, guess: Guess, *, at_any_rate: bool) -> bool:
        """Starts the solver again in units that suit a guess, if that may help, and says whether it did."""
        before = self._relaxation
        if self._is_large:
            after = rescaled(self.constraints, before, cost, guess, self._control, at_any_rate=at_any_rate)
            self._relaxation = after or before
        return self._relaxation is not before

    def _floats_first(self, cost: Product) -> Optimum | Guess | None:
        """The optimum if it can be proved without exact prices. Otherwise GLOP's guess, at whose basis it is left."""
        # After a run of zeros, going straight for the proof of another saves a solve.
        expects_zero = self._zeros > 1 and (cost.value == cost.size).all()
        if expects_zero and (inside := self._well_inside(cost, self._margins)):
            return inside
        found = self._in_suitable_units(cost, exactly=False)
        if isinstance(found, Guess):
            if verify.costs_nothing(cost, point := self._relaxation.without_noise(found).point):
                found = self._zero(cost, point)
            elif self._is_large and not self.needs_prices and not verify.cancels(cost, point):
                found = self._enclosed(cost, found)
        if found or self._allowance is None:
            return found
        loose = self._relaxation.solve(cost, self.constraints.float_targets, self._allowance)
        return (self._in_floats(cost, loose, is_loose=True) or loose) if loose else None

    def _zero(self, cost: Product, near: Floats) -> Optimum | Guess | None:
        """Looks near a point that costs nothing for one that is beyond doubt feasible."""
        constraints, solver = self.constraints, self._relaxation
        if inside := self._well_inside(cost, tolerances.MARGIN * verify.row_sizes(constraints, near)):
            return inside
        if (guess := solver.solve(cost, constraints.float_targets)) and self._is_large:
            point = enclosure.feasible_point(constraints, solver, self._slacks)
            if point is not None and verify.costs_nothing(cost, point):
                return Optimum(ZERO, Guess(point, np.zeros_like(guess.prices)), len(point))
        return guess

    def _enclosed(self, cost: Product, guess: Guess) -> Optimum | Guess | None:
        """Tries for an enclosure in the present units, and then in better ones if it has had none."""
        proof = enclosure.enclosed(self.constraints, self._relaxation, self._slacks, cost, guess)
        if not proof and not self._relaxation.is_scaled and self._rescale(cost, guess, at_any_rate=True):
            found = self._in_suitable_units(cost, exactly=False)
            if not isinstance(found, Guess):
                return found
            proof = enclosure.enclosed(self.constraints, self._relaxation, self._slacks, cost, found)
        return self._proved_by(cost, proof) if proof else self._relaxation.solve(cost, self.constraints.float_targets)

    def _in_floats(self, cost: Product, guess: Guess, *, is_loose: bool = False) -> Optimum | None:
        """A loose guess was given leeway, so only its prices are of use."""
        # Without the noise first: a price of 1e-16 would be cited as evidence.
        for tidied in self._relaxation.without_noise, partial(verify.tidied, self.constraints):
            tidy = tidied(guess)
            is_proved = not is_loose and verify.is_optimal(self.constraints, cost, tidy)
            if proof := tidy if is_proved else self._at_last_vertex(cost, tidy.prices):
                return self._proved_by(cost, proof)
        return None

    def _proved_by(self, cost: Product, proof: Guess) -> Optimum:
        self._zeros = 0
        return Optimum(from_float(cost.value @ proof.point), proof, len(proof.point))

    def _at_last_vertex(self, cost: Product, prices: Floats) -> Guess | None:
        """In a thin set one vertex is the optimum of many costs. Floats can't show it feasible, but can show the rest."""
        if self._last_exact and (vertex := self._last_exact.vertex):
            known = Guess(self._last_exact.floats, prices)
            if verify.is_optimal(self.constraints, cost, known, is_rounded=True):
                return known if exact.is_feasible(self.constraints, vertex.point, self._slacks) else None
        return None

    def _well_inside(self, cost: Product, margins: Floats) -> Optimum | None:
        """Proves an optimum of 0 with a point that costs nothing and meets the inequalities with room to spare."""
        if (point := self._inside(cost, margins, partial(verify.costs_nothing, cost))) is None:
            return None
        self._zeros += 1
        return Optimum(ZERO, Guess(point, np.zeros(len(self._margins))), len(point))

    def _inside(self, cost: Product, margins: Floats, is_wanted: Callable[[Floats], bool]) -> Floats | None:
        """The optimum with each inequality met by a margin, if that leaves no doubt of it."""
        constraints = self.constraints
        for _ in range(3):
            guess = self._relaxation.solve(cost, constraints.targets_with(margins), attempts=1)
            if not guess or not is_wanted(point := verify.tidied(constraints, guess).point):
                break
            if verify.is_well_inside(constraints, point):
                self._margins = margins
                return point
            margins = np.maximum(margins, tolerances.MARGIN * verify.row_sizes(constraints, point))
        return None

    def _widen(self, point: Floats) -> None:
        widths = tolerances.RESIDUAL * np.nan_to_num(verify.row_sizes(self.constraints, point))
        self._allowance = widths if self._allowance is None else np.maximum(self._allowance, widths)

    def _finish(self, cost: LinearForm, start: Basis) -> Optimum | None:
        def suggest(finer: Product) -> Basis | None:
            found = self._relaxation.solve(finer, self.constraints.float_targets, self._allowance, attempts=1)
            return self._relaxation.basis() if found else None

        self._zeros = 0
        units = self._relaxation.units
        vertex = exact.finish(self.constraints, cost, start, self._slacks, self._control, suggest, units)
        self._last_exact = Optimum(cost.dot(vertex.point), vertex, self.constraints.matrix.width) if vertex else None
        if self._last_exact and self.inspect:
            self.inspect(self.constraints, cost, self._last_exact)
        return self._last_exact
