"""A linear program whose every answer is proved: in floats where they suffice, and otherwise in rationals."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from flint import fmpq

from cwplang.control import Control
from cwplang.lp import exact, tolerances, verify
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.estimate import Slacks, in_floats
from cwplang.lp.factors import Vector
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Guess
from cwplang.lp.matrix import Product, spelled_out
from cwplang.lp.relaxation import Basis, Relaxation
from cwplang.model.rational import ZERO, Floats, from_float

ALWAYS_EXACT = 400
"""A program of so few entries is finished exactly every time, which takes about as long as checking it in floats."""


class Optimum:
    """`value` is right to `tolerances.ACCURACY` of itself. In particular its sign is right, and 0 means exactly 0."""

    def __init__(self, value: fmpq, proof: Guess | exact.Vertex, width: int) -> None:
        self.value = value
        self._proof = proof
        self._width = width

    @property
    def is_exact(self) -> bool:
        return not self.value or isinstance(self._proof, exact.Vertex)

    @property
    def vertex(self) -> exact.Vertex | None:
        return self._proof if isinstance(self._proof, exact.Vertex) else None

    @cached_property
    def floats(self) -> Floats:
        return self._proof.point if isinstance(self._proof, Guess) else in_floats(self._proof.point, self._width)

    @cached_property
    def prices(self) -> Vector:
        """The rows with a price other than 0."""
        if isinstance(self._proof, exact.Vertex):
            return self._proof.prices
        return {row: from_float(self._proof.prices[row]) for row in self._proof.prices.nonzero()[0].tolist()}

    def of(self, form: LinearForm) -> fmpq:
        """A form's value at the optimal point."""
        if isinstance(self._proof, exact.Vertex):
            return form.dot(self._proof.point)
        if len(form.entries) <= 4 and not form.pieces:
            return form.dot({column: from_float(self._proof.point[column]) for column in form.entries})
        value = spelled_out(form, self._width).value @ self._proof.point
        if np.isnan(value):
            return form.dot({column: from_float(self.floats[column]) for column in self.floats.nonzero()[0].tolist()})
        return from_float(value)


class Program:
    def __init__(self, constraints: Constraints, control: Control, start: "Program | None" = None) -> None:
        """`start` is a program that begins with the same rows and columns, and has found which of them matter."""
        self._control = control
        self.inspect: Callable[[Constraints, LinearForm, Optimum], None] | None = start.inspect if start else None
        """Is shown each optimum, with its cost."""
        self._take(constraints, start)

    def _take(self, constraints: Constraints, start: "Program | None") -> None:
        self.constraints, self._slacks = constraints, Slacks(constraints)
        self.require, self.allow = constraints.require, constraints.allow
        self._zeros, self._margins = 0, np.zeros(0)
        self._last_exact: Optimum | None = None
        self._allowance: Floats | None = None
        """Once the set has been so thin that rounding emptied it: by how much GLOP may then miss each row."""
        self._relaxation: Relaxation = Relaxation(constraints, self._control, start._relaxation if start else None)

    def fork(self) -> "Program":
        """A copy that can be changed and solved apart from this one, in another thread too."""
        twin = Program(self.constraints.copy(), self._control, self)
        twin._allowance = self._allowance
        return twin

    def load(self, rows: list[int]) -> None:
        """Shows the solver these lazy rows next time, because without them the cost would have no floor."""
        self._relaxation.load(rows)

    def warm_up(self, cost: LinearForm) -> None:
        """Takes the solver to this optimum, if there is one, as a start for the next solves. Nothing is proved."""
        self._relaxation.solve(
            spelled_out(cost, self.constraints.matrix.width), self.constraints.float_targets, attempts=1
        )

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
        if exactly or self.constraints.matrix.entries <= ALWAYS_EXACT:
            found: Optimum | Guess | None = self._relaxation.solve(
                floats, self.constraints.float_targets, self._allowance
            )
        else:
            found = self._floats_first(floats)
        if isinstance(found, Guess):
            return self._finish(cost, self._relaxation.basis())
        if found and self.inspect:
            self.inspect(self.constraints, cost, found)
        return found

    def _floats_first(self, cost: Product) -> Optimum | Guess | None:
        """The optimum if floats prove it. Otherwise GLOP's guess, at whose basis it is left."""
        constraints, targets = self.constraints, self.constraints.float_targets
        # After a run of zeros, going straight for the proof of another saves a solve.
        expects_zero = self._zeros > 1 and (cost.value == cost.size).all()
        if expects_zero and (inside := self._well_inside(cost, self._margins)):
            return inside
        if guess := self._relaxation.solve(cost, targets):
            if optimum := self._in_floats(cost, guess):
                return optimum
            if verify.costs_nothing(cost, point := verify.tidied(constraints, guess, tolerances.NOISE).point):
                if inside := self._well_inside(cost, tolerances.MARGIN * verify.row_sizes(constraints, point)):
                    return inside
                guess = self._relaxation.solve(cost, targets)
        if guess or self._allowance is None:
            return guess
        loose = self._relaxation.solve(cost, targets, self._allowance)
        return (self._in_floats(cost, loose, is_loose=True) or loose) if loose else None

    def _in_floats(self, cost: Product, guess: Guess, *, is_loose: bool = False) -> Optimum | None:
        """A loose guess was given leeway, so only its prices are of use."""
        # Without the noise first: a price of 1e-16 would be cited as evidence.
        for noise in (tolerances.NOISE, 0.0):
            tidy = verify.tidied(self.constraints, guess, noise)
            is_proved = not is_loose and verify.is_optimal(self.constraints, cost, tidy)
            if proof := tidy if is_proved else self._at_last_vertex(cost, tidy.prices):
                self._zeros = 0
                return Optimum(from_float(cost.value @ proof.point), proof, len(proof.point))
        return None

    def _at_last_vertex(self, cost: Product, prices: Floats) -> Guess | None:
        """In a thin set one vertex is the optimum of many costs. Floats can't show it feasible, but can show the rest."""
        if self._last_exact and (vertex := self._last_exact.vertex):
            known = Guess(self._last_exact.floats, prices)
            if verify.is_optimal(self.constraints, cost, known, is_rounded=True):
                return known if exact.is_feasible(self.constraints, vertex.point, self._slacks) else None
        return None

    def _well_inside(self, cost: Product, margins: Floats) -> Optimum | None:
        """Proves an optimum of 0 with a point that costs nothing and meets the inequalities with room to spare."""
        constraints = self.constraints
        for _ in range(3):
            targets = constraints.float_targets + np.where(constraints.is_equality, 0.0, margins)
            guess = self._relaxation.solve(cost, targets, attempts=1)
            if not guess or not verify.costs_nothing(cost, point := verify.tidied(constraints, guess).point):
                break
            if verify.is_well_inside(constraints, point):
                self._zeros, self._margins = self._zeros + 1, margins
                return Optimum(ZERO, Guess(point, np.zeros_like(guess.prices)), len(point))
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
        vertex = exact.finish(self.constraints, cost, start, self._slacks, self._control, suggest)
        self._last_exact = Optimum(cost.dot(vertex.point), vertex, self.constraints.matrix.width) if vertex else None
        if self._last_exact and self.inspect:
            self.inspect(self.constraints, cost, self._last_exact)
        return self._last_exact
