"""The constraints of a linear program, exactly and in floats."""

from collections.abc import Iterable, Sequence
from copy import copy
from enum import Enum
from typing import NamedTuple, Self

import numpy as np
from flint import fmpq

from cwplang.lp.form import LinearForm
from cwplang.lp.matrix import Matrix
from cwplang.model.rational import ZERO, Floats, approximate
from cwplang.model.table import Mask


class Unverified(Exception):
    """No answer could be proved."""


class Sense(Enum):
    OFF = 0
    AT_LEAST = 1
    EQUAL = 2


class Row(NamedTuple):
    form: LinearForm
    sense: Sense = Sense.AT_LEAST
    target: fmpq = ZERO
    is_lazy: bool = False
    """Kept from the solver until a solution breaks it."""
    name: str = ""


class Constraints:
    """The coefficients are fixed. Each row's sense and target, and which columns may be positive, can change."""

    def __init__(self, rows: Sequence[Row], allowed: Mask, lazy_columns: Mask, masses: int) -> None:
        """The first `masses` columns are parts of the total mass, which is column 0."""
        self.masses = masses
        self.rows = rows
        self.forms = [row.form for row in rows]
        self.matrix = Matrix(self.forms, len(allowed))
        self.is_active = np.array([row.sense is not Sense.OFF for row in rows], bool)
        self.is_equality = np.array([row.sense is Sense.EQUAL for row in rows], bool)
        self.targets = [row.target for row in rows]
        self.float_targets = approximate(self.targets)
        self.allowed = allowed
        self.lazy_rows = np.array([row.is_lazy for row in rows], bool)
        self.lazy_columns = lazy_columns
        self.has_fixed_mass = any(
            row.sense is Sense.EQUAL and row.form.entries.keys() == {0} and not row.form.pieces for row in rows
        )

    def require(self, row: int | slice | list[int], sense: Sense, target: fmpq | None = None) -> None:
        """Changes the sense of some rows, or the sense and target of one."""
        self.is_active[row], self.is_equality[row] = sense is not Sense.OFF, sense is Sense.EQUAL
        if target is not None and isinstance(row, int):
            self.targets[row] = target
            self.float_targets[row] = approximate([target])[0]

    def allow(self, columns: Iterable[int], allowed: bool) -> None:
        self.allowed[list(columns)] = allowed

    def targets_with(self, margins: Floats) -> Floats:
        """In floats, with each inequality to be met by a margin."""
        return self.float_targets + np.where(self.is_equality, 0.0, margins)

    def extended(self, rows: Sequence[Row]) -> "Constraints":
        """The problem as it now stands, with more rows."""
        wider = Constraints([*self.rows, *rows], self.allowed, self.lazy_columns, self.masses)
        own = slice(len(self.rows))
        wider.is_active[own], wider.is_equality[own] = self.is_active, self.is_equality
        wider.targets[own], wider.float_targets[own] = self.targets, self.float_targets
        return wider

    def scaled(self, row_factors: Floats, column_factors: Floats) -> Self:
        """A view for a solver, with another matrix of floats. It follows every change to the original."""
        view = copy(self)
        view.matrix = self.matrix.scaled(row_factors, column_factors)
        return view

    def copy(self) -> Self:
        twin = copy(self)
        twin.is_active, twin.is_equality, twin.targets = (
            self.is_active.copy(),
            self.is_equality.copy(),
            self.targets.copy(),
        )
        twin.float_targets, twin.allowed = self.float_targets.copy(), self.allowed.copy()
        return twin
