"""A continuous variable, and the grid of points that stands for it in one query."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.model.bound import Bound, Term
from cwplang.model.names import spelled
from cwplang.model.origin import Origin
from cwplang.model.rational import ZERO, from_float, write_decimal
from cwplang.model.table import Codes, Event, Table
from cwplang.model.variable import Role, Variable

_MOST_STRETCHES_SHOWN = 10
_OFF_CENTRE = fmpq(4099, 8209)
"""The very centre is often a round number, where a curve may touch 0: `(x - 3) ^ 2 > 0` from 0 to 6."""
_RESOLUTION = fmpq(1, 10**8)


class Continuous(Variable):
    """As it is declared. No table can be made over it: each query puts a `Grid` with the same id in its place."""

    def __init__(self, id: int, name: str, low: fmpq, high: fmpq, *, is_log: bool) -> None:
        super().__init__(id, name, ("low", "high"), role=Role.CONTINUOUS)
        self.low, self.high, self.is_log = low, high, is_log

    def length(self, start: fmpq, end: fmpq) -> fmpq:
        """How far apart two values are on its scale."""
        return from_float(math.log1p((end - start) / start)) if self.is_log else end - start

    def between(self, start: fmpq, end: fmpq, share: fmpq) -> fmpq:
        """The value that lies a share of the way from one to another, on its scale."""
        if self.is_log and 0 < share < 1:
            return start + start * from_float(math.expm1(self.length(start, end) * share))
        return start + (end - start) * share


class Cell(NamedTuple):
    """The values between two neighbouring cuts. No event of the query changes inside it, and no quantity has a corner."""

    points: tuple[fmpq, ...]
    """Ascending. The first and the last are the cuts, and stand for the values just inside them."""
    shares: tuple[fmpq, ...]
    """Under `even`, each point's part of the cell's probability, chosen so that every quantity gets its true mean."""
    is_curved: bool


class Grid(Variable):
    """A continuous variable, as the linear engine sees it: its values are the points of its cells."""

    numbers: tuple[fmpq, ...]

    def __init__(
        self,
        of: Continuous,
        cells: Sequence[Cell],
        judged: Mapping[str | None, frozenset[int]],
        even: Origin | None,
        *,
        is_flat: bool,
    ) -> None:
        points = tuple(point for cell in cells for point in cell.points)
        super().__init__(of.id, of.name, list(map(str, range(len(points)))), points)
        self.of, self.cells = of, cells
        self.cuts = (of.low, *(cell.points[-1] for cell in cells))
        """With the limits. Cell k lies between cuts k and k + 1."""
        self.starts = tuple(accumulate((len(cell.points) for cell in cells), initial=0))
        """For each cut, how many points lie below it."""
        self.judged = judged
        """The positions of the cuts that each expert's judgments make. None has the shared ones and the assumptions'."""
        self.even = even
        """The statement that spreads it evenly, if there is one."""
        self.is_flat = is_flat
        """Whether the judgments are only about its events, so that none minds where in a cell the probability lies."""
        self.too_coarse: set[int] = set()
        """The points after which some answer found on this grid needs more. `queries.refinement` then asks again."""

    @property
    def needs_pricing(self) -> bool:
        """Whether an answer could improve with probability between its points."""
        return not self.even and any(cell.is_curved for cell in self.cells)

    @cached_property
    def cell_of(self) -> Codes:
        """For each point, the position of its cell."""
        return np.arange(len(self.cells), dtype=np.int32).repeat(np.diff(self.starts))

    @cached_property
    def middles(self) -> Table:
        """For each point, a value well inside its cell, at which the cell's events are decided."""
        return Table((self.id,), self.cell_of, [low + (high - low) * _OFF_CENTRE for low, high in pairwise(self.cuts)])

    @cached_property
    def places(self) -> tuple[fmpq, ...]:
        """How far each cut is from the lower limit, on the variable's scale."""
        return tuple(accumulate((self.of.length(*ends) for ends in pairwise(self.cuts)), initial=ZERO))

    @cached_property
    def weights(self) -> list[fmpq]:
        """Under `even`: how much of the variable's scale each point stands for."""
        lengths = (high - low for low, high in pairwise(self.places))
        return [share * length for cell, length in zip(self.cells, lengths) for share in cell.shares]

    def cell_at(self, place: fmpq) -> tuple[int, fmpq]:
        """The cell that holds a place on the scale, and the share of that cell below it."""
        cell = min(bisect_right(self.places, place), len(self.cells)) - 1
        low, high = self.places[cell : cell + 2]
        return cell, (place - low) / (high - low)

    def stretch_ends(self, bounds: Iterable[Bound] = ()) -> list[int]:
        """The limits, and the cuts of whoever stated these bounds on it. If no expert did, those of everyone."""
        on_it = [bound for bound in bounds if self.id in bound.variables]
        experts = {bound.origin.expert for bound in on_it} - {None}
        own = (self.judged.get(each, ()) for each in ({None, *experts} if experts else self.judged))
        # A query that sets an input makes a fact of one expert's term, whose cuts are then everyone's.
        assumed = (self._jumps(bound.term) for bound in on_it if bound.confidence is None)
        return sorted({0, len(self.cells)}.union(*own, *assumed))

    def _jumps(self, term: Term) -> Iterator[int]:
        """The cuts across which a term's quantity or its condition changes."""
        for table in (each for each in (*term.quantity.tables, term.given.table) if self.id in each.scope):
            codes = np.moveaxis(table.without_repeats().codes, table.scope.index(self.id), 0)
            yield from (cut for cut, at in enumerate(self.starts[1:-1], 1) if (codes[at - 1] != codes[at]).any())

    def ask_for_more(self, points: Iterable[int]) -> None:
        """Marks it as too coarse after each of these points, unless the next is as near as six digits could need."""
        whole = self.of.high - self.of.low
        for at in points:
            here, following = self.numbers[at : at + 2]
            if following - here > _RESOLUTION * max(min(abs(here), whole), _RESOLUTION * whole):
                self.too_coarse.add(at)

    def describe(self, index: int) -> str:
        cell = self.cell_of[index]
        where = (
            "just above" if index == self.starts[cell] else "just below" if index + 1 == self.starts[cell + 1] else "at"
        )
        return f"{spelled(self.name)} is {where} {write_decimal(self.numbers[index], 8)}"

    @property
    def outcomes(self) -> dict[str, Term]:
        """A few stretches that together cover it."""
        count = min(len(self.cells), _MOST_STRETCHES_SHOWN)
        found = {}
        for first, last in pairwise(at * len(self.cells) // count for at in range(count + 1)):
            low, high = (write_decimal(self.cuts[at], 12) for at in (first, last))
            event = Event((self.id,), (first <= self.cell_of) & (self.cell_of < last))
            found[f"{low} to {high}"] = Term.probability(f"{spelled(self.name)} in [{low}, {high}]", event)
        return found


def grids_among(variables: Sequence[Variable], ids: Iterable[int]) -> list[Grid]:
    """Those of some variables, given by id, that are continuous."""
    return [each for at in sorted(ids) if at < len(variables) and isinstance(each := variables[at], Grid)]
