"""Forms in floats. Each product comes with the sum of its terms' magnitudes, which is what bounds its rounding."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.lp import tolerances
from cwplang.lp.clique import Clique, Indices
from cwplang.lp.form import LinearForm
from cwplang.lp.wide import WideBlock
from cwplang.model.rational import Floats, approximate
from cwplang.model.table import Mask, Table

_DENSE = 8
"""A dense product is quicker than a sparse one until there are about so many cells for each entry."""
_FEW_ROWS = 3
"""Picking out some rows is quicker than using them all, if they hold so many times fewer entries."""
_MANY_ENTRIES = 20_000
_FAR = 10 * tolerances.MARGIN
"""A row that is met by this share of its size passes every test of feasibility."""


class Product(NamedTuple):
    value: Floats
    size: Floats

    @staticmethod
    def zeros(length: int) -> "Product":
        return Product(np.zeros(length), np.zeros(length))


Line = tuple[list[int], list[float]]
"""The positions and values of one row's or column's entries."""


class Matrix:
    def __init__(self, forms: Sequence[LinearForm], width: int) -> None:
        self.height, self.width, self._forms = len(forms), width, forms
        self.lengths = lengths = np.array([len(form.entries) for form in forms], np.int64)
        self._starts = np.concatenate([[0], lengths.cumsum()])
        self._filled = lengths.nonzero()[0]
        self._firsts = self._starts[self._filled]
        self._rows = np.arange(self.height).repeat(lengths)
        self._columns = np.fromiter(chain.from_iterable(form.entries for form in forms), np.int64, len(self._rows))
        self._values = approximate([value for form in forms for value in form.entries.values()])

        self._dense: Product | None = None
        if self.height * width <= _DENSE * len(self._rows):
            dense = np.zeros((self.height, width))
            dense[self._rows, self._columns] = self._values
            self._dense = Product(dense, np.abs(dense))

        pieces: dict[Clique, list[tuple[int, Table]]] = defaultdict(list)
        for row, form in enumerate(forms):
            for clique, table in form.pieces:
                pieces[clique].append((row, table))
        self._wide = [WideBlock(clique, owned) for clique, owned in pieces.items()]
        self.has_wide_part = bool(self._wide)
        self.entries = len(self._rows) + sum(block.clique.cells for block in self._wide)

    @property
    def spreads(self) -> Floats:
        """For each row, the size of its largest written entry over that of its least."""
        sizes, spreads = np.abs(self._values), np.ones(self.height)
        with np.errstate(all="ignore"):
            spreads[self._filled] = np.maximum.reduceat(sizes, self._firsts) / np.minimum.reduceat(sizes, self._firsts)
        return spreads

    @cached_property
    def is_uneven(self) -> Mask:
        """The rows whose written entries are far apart in size."""
        return ~(self.spreads <= tolerances.EVEN_SPREAD)

    @cached_property
    def is_ill_conditioned(self) -> Mask:
        """The rows whose numbers are long, or far apart in size."""
        ill_conditioned = self.is_uneven.copy()
        entries = chain.from_iterable(form.entries.values() for form in self._forms)
        bits = np.fromiter(map(fmpq.height_bits, entries), int, len(self._rows))
        ill_conditioned[self._rows[bits > tolerances.SHORT_BITS]] = True
        for row, form in enumerate(self._forms):
            if form.pieces:
                values = [
                    *form.entries.values(),
                    *(value for _, table in form.pieces for value in table.values if value),
                ]
                ill_conditioned[row] = (
                    Matrix([LinearForm(dict(enumerate(values)))], len(values)).is_ill_conditioned[0]
                    if values
                    else False
                )
        return ill_conditioned

    def scaled(self, row_factors: Floats, column_factors: Floats) -> "Matrix":
        """With each float multiplied by its row's factor and its column's. There must be no wide part."""
        twin = copy(self)
        twin._values, twin._dense = self._values * row_factors[self._rows] * column_factors[self._columns], None
        return twin

    def times(self, x: Floats) -> Product:
        if self._dense:
            value, size = self._dense.value @ x, self._dense.size @ np.abs(x)
        else:
            terms = self._values * x[self._columns]
            value, size = np.zeros((2, self.height))
            value[self._filled] = np.add.reduceat(terms, self._firsts)
            size[self._filled] = np.add.reduceat(np.abs(terms), self._firsts)
        for block in self._wide:
            columns = block.clique.own(x.nonzero()[0])
            cells = block.at(columns)
            value += np.bincount(block.rows, cells @ x[columns], self.height)
            size += np.bincount(block.rows, np.abs(cells) @ np.abs(x[columns]), self.height)
        return Product(value, size)

    def times_near(self, x: Floats, targets: Floats) -> Product:
        """As `times`, but a row that is far above its target may get a ceiling on its size, which is half the work."""
        if not self._dense or self._wide or self.entries < _MANY_ENTRIES:
            return self.times(x)
        value, size = self._dense.value @ x, self._largest * np.abs(x).sum()
        near = (~(value - targets > _FAR * (size + np.abs(targets)))).nonzero()[0]
        if _FEW_ROWS * len(near) > self.height:
            return Product(value, self._dense.size @ np.abs(x))
        size[near] = self._dense.size[near] @ np.abs(x)
        return Product(value, size)

    @cached_property
    def _largest(self) -> Floats:
        """The size of each row's largest entry."""
        assert self._dense
        return np.asarray(self._dense.size.max(axis=1))

    def transposed_times(self, y: Floats) -> Product:
        if self._dense:
            value, size = y @ self._dense.value, np.abs(y) @ self._dense.size
        else:
            if _FEW_ROWS * self.lengths[used := y.nonzero()[0]].sum() < len(self._rows):
                down, columns, values = self.entries_in(used)
                terms = values * y[used][down]
            else:
                columns, terms = self._columns, self._values * y[self._rows]
            value, size = (np.asarray(np.bincount(columns, each, self.width), float) for each in (terms, np.abs(terms)))
        for block in self._wide:
            own = slice(block.clique.start, block.clique.stop)
            block.add_weighted(y[block.rows], value[own], size[own])
        return Product(value, size)

    def entries_in(self, rows: Indices) -> tuple[Indices, Indices, Floats]:
        """For each entry that is written out in these rows: its row's position among them, its column and its value."""
        lengths = self.lengths[rows]
        entries = np.arange(lengths.sum()) + (self._starts[rows] - lengths.cumsum() + lengths).repeat(lengths)
        return np.arange(len(rows)).repeat(lengths), self._columns[entries], self._values[entries]

    def dense(self, rows: Indices) -> Floats:
        """Every entry of some rows, as `block` gives them."""
        dense = np.zeros((len(rows), self.width))
        for row, (positions, values) in zip(dense, self.block(rows, np.arange(self.width))):
            row[positions] = values
        return dense

    def block(self, rows: Indices, columns: Indices, *, by_column: bool = False) -> list[Line]:
        """Part of the matrix for the solver, with 0 for a number that no float holds."""
        position = np.full(self.width, -1)
        position[columns] = np.arange(len(columns))
        down, across, values = self.entries_in(rows)
        kept = position[across] >= 0
        down, across, values = down[kept], position[across[kept]], values[kept]
        if self._wide:
            cells, parts, depth = [down * len(columns) + across], [values], np.full(self.height, -1)
            depth[rows] = np.arange(len(rows))
            for block in self._wide:
                own, wanted = block.clique.own(columns), depth[block.rows] >= 0
                cells.append((depth[block.rows[wanted], None] * len(columns) + position[own]).ravel())
                parts.append(block.at(own)[wanted].ravel())
            distinct, which = np.unique(np.concatenate(cells), return_inverse=True)
            values = np.asarray(np.bincount(which, np.concatenate(parts)), float)
            (down, across), values = np.divmod(distinct[values != 0], len(columns)), values[values != 0]
        if by_column:
            order = across.argsort(kind="stable")
            down, across, values = across[order], down[order], values[order]
        values[np.isnan(values)] = 0
        return lines_of(down, across, values, len(columns if by_column else rows))


def lines_of(lines: Indices, positions: Indices, values: Floats, count: int) -> list[Line]:
    """So many lines, from entries that are sorted by their line."""
    cuts, places, numbers = lines.searchsorted(np.arange(count + 1)).tolist(), positions.tolist(), values.tolist()
    return [(places[start:stop], numbers[start:stop]) for start, stop in zip(cuts, cuts[1:])]


def spelled_out(form: LinearForm, width: int) -> Product:
    """One form's coefficient in every column."""
    if form.pieces:
        return Matrix([form], width).transposed_times(np.ones(1))
    value = np.zeros(width)
    value[list(form.entries)] = approximate(list(form.entries.values()))
    return Product(value, np.abs(value))
