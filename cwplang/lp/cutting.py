"""A program with more rows than can be listed. They are added as its solutions break them."""

from collections.abc import Callable

from cwplang.control import Control
from cwplang.lp.constraints import Constraints, Row
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program

Separator = Callable[[Optimum], list[Row]]
"""Gives rows that an exact solution breaks, and none only if it breaks none."""


class CuttingProgram(Program):
    """The added rows come after all the others. Every solve is exact, since the last one must show that none is broken."""

    def __init__(self, constraints: Constraints, control: Control, start: Program | None, separate: Separator) -> None:
        super().__init__(constraints, control, start)
        self._separate = separate
        self._accepted: Optimum | None = None

    def fork(self) -> Program:
        return CuttingProgram(self.constraints.copy(), self._control, self, self._separate)

    def solve(self, cost: LinearForm, *, exactly: bool = False) -> Optimum | None:
        while (optimum := super().solve(cost, exactly=True)) and self._cuts_off(optimum):
            pass
        return optimum

    def attempt(self, cost: LinearForm, *, exactly: bool = False) -> Optimum | None:
        while (optimum := super().attempt(cost, exactly=True)) and self._cuts_off(optimum):
            pass
        return optimum

    @property
    def _is_whole(self) -> bool:
        return False

    def _cuts_off(self, optimum: Optimum) -> bool:
        if optimum is not self._accepted and (rows := self._separate(optimum)):
            self._take(self.constraints.extended(rows), self)
            return True
        self._accepted = optimum
        return False
