"""Exact linear forms over a program's columns."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Self

import numpy as np
from flint import fmpq

from cwplang.lp.clique import Clique
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import Table

Piece = tuple[Clique, Table]
"""A table standing for its value in each column of a clique too wide to write out."""


class LinearForm:
    """Coefficients by column, plus pieces."""

    __slots__ = ("entries", "pieces")

    def __init__(self, entries: dict[int, fmpq] | None = None, pieces: Iterable[Piece] = ()) -> None:
        self.entries = entries or {}
        self.pieces = list(pieces)

    @staticmethod
    def column(index: int) -> "LinearForm":
        return LinearForm({index: ONE})

    @staticmethod
    def total(forms: Iterable["LinearForm"]) -> "LinearForm":
        return reduce(LinearForm.add, forms, LinearForm())

    def add(self, other: "LinearForm", factor: fmpq = ONE) -> Self:
        """Adds a multiple of another form, in place."""
        if not factor:
            return self
        entries = self.entries
        if not entries:
            entries.update(other.entries if factor == ONE else {c: factor * v for c, v in other.entries.items() if v})
        else:
            for column, value in other.entries.items():
                if total := (entries[column] + factor * value if column in entries else factor * value):
                    entries[column] = total
                else:
                    entries.pop(column, None)
        self.pieces += [(clique, table.map(factor.__mul__)) for clique, table in other.pieces]
        return self

    def __add__(self, other: "LinearForm") -> "LinearForm":
        return LinearForm(dict(self.entries), self.pieces).add(other)

    def __sub__(self, other: "LinearForm") -> "LinearForm":
        return LinearForm(dict(self.entries), self.pieces).add(other, -ONE)

    def __mul__(self, factor: fmpq) -> "LinearForm":
        return LinearForm().add(self, factor)

    def __neg__(self) -> "LinearForm":
        return self * -ONE

    def terms(self, columns: Mapping[int, object]) -> Iterator[tuple[int, fmpq]]:
        """The coefficients in these columns. A column may come more than once, to be added up."""
        entries = self.entries
        if len(columns) < len(entries):
            yield from [(column, entries[column]) for column in columns if column in entries]
        else:
            yield from [term for term in entries.items() if term[0] in columns]
        for clique, table in self.pieces:
            inside = clique.own(np.fromiter(columns, np.int64, len(columns)))
            codes = table.codes.ravel()[clique.project(inside, table.scope)]
            for column, code in zip(inside.tolist(), codes.tolist()):
                if value := table.values[code]:
                    yield column, value

    def dot(self, point: Mapping[int, fmpq]) -> fmpq:
        return sum([value * point[column] for column, value in self.terms(point)], ZERO)
