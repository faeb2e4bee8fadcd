"""A program as an LP or MPS file. Names are made of plain letters and digits, so none of a user's text is syntax."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product

import numpy as np

from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Constraints, Unverified
from cwplang.lp.matrix import Line, Matrix
from cwplang.lp.scaling import column_powers, scaled


def plain_names(names: Iterable[str]) -> list[str]:
    """Distinct, whatever the letter case, and safe as a row's or a file's name."""
    seen: Counter[str] = Counter()
    plain = []
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:80]
        seen[stem.lower()] += 1
        plain.append(stem if seen[stem.lower()] == 1 and stem else f"{stem}__{seen[stem.lower()]}")
    return plain


class Exporter:
    """Writes a program that minimises a cone's loss, scaled. The caller names its own rows and columns."""

    def __init__(
        self, cone: Cone, constraints: Constraints, own_rows: Mapping[int, str], own_columns: Sequence[str]
    ) -> None:
        self._constraints = constraints
        row_names = {index: row.name for index, row in enumerate(constraints.rows)} | dict(own_rows)
        row_names |= {bet.row: f"line{bet.bound.origin.span.line}_{bet.bound.side}" for bet in cone.bets}
        self._row_names = plain_names(row_names.values())
        names, columns = plain_names([*_column_names(cone), *own_columns]), constraints.allowed.nonzero()[0]
        self._column_names = [names[column] for column in columns.tolist()]
        (self._cost,) = Matrix([cone.loss], constraints.matrix.width).block(np.arange(1), columns)
        if np.isnan(constraints.matrix.times(constraints.allowed.astype(float)).size).any():
            raise Unverified("a coefficient is too large or too small for a float")
        every_power = column_powers(constraints, cone.loss, cone.control)
        self._column_powers = [every_power[column] for column in columns.tolist()]
        lines = constraints.matrix.block(np.arange(constraints.matrix.height), columns)
        self._lines, self._row_powers = zip(*(scaled(line, self._column_powers) for line in lines))

    def text(self, file_format: str) -> str:
        """With the rows' senses as they are now. OR-Tools' own writers keep only six digits of each coefficient."""
        rows = self._constraints.is_active.nonzero()[0].tolist()
        return "".join(f"{line}\n" for line in (self._lp if file_format == "lp" else self._mps)(rows))

    def _lp(self, rows: list[int]) -> Iterator[str]:
        yield from (f"\\ {remark}" for remark in self._remarks(rows))
        yield "Minimize"
        yield from self._sum("objective", self._cost)
        yield "Subject To"
        for row in rows:
            *lines, last = self._sum(self._row_names[row], self._lines[row])
            sign = "=" if self._constraints.is_equality[row] else ">="
            yield from [*lines, f"{last} {sign} {self._target(row)!r}"]
        yield "End"

    def _sum(self, name: str, line: Line) -> list[str]:
        terms = [f"{value:+} {self._column_names[at]}" for at, value in zip(*line)] or [f"0 {self._column_names[0]}"]
        return [f" {name}:", *("   " + " ".join(terms[at : at + 3]) for at in range(0, len(terms), 3))]

    def _mps(self, rows: list[int]) -> Iterator[str]:
        yield from (f"* {remark}" for remark in ("Free-format MPS", *self._remarks(rows)))
        yield from ("NAME cwp", "ROWS", " N objective")
        entries: list[list[str]] = [[] for _ in self._column_names]
        for name, line in [("objective", self._cost), *((self._row_names[row], self._lines[row]) for row in rows)]:
            for at, value in zip(*line):
                entries[at].append(f" {self._column_names[at]} {name} {value!r}")
        yield from (f" {'E' if self._constraints.is_equality[row] else 'G'} {self._row_names[row]}" for row in rows)
        yield from ("COLUMNS", *chain.from_iterable(entries), "RHS")
        yield from (f" RHS {self._row_names[row]} {target!r}" for row in rows if (target := self._target(row)))
        yield "ENDATA"

    def _target(self, row: int) -> float:
        return math.ldexp(self._constraints.float_targets[row], self._row_powers[row])

    def _remarks(self, rows: list[int]) -> Iterator[str]:
        for name, power in zip(self._column_names, self._column_powers):
            if power:
                yield f"Column {name} is counted in units of 2^{power}"
        for row in rows:
            if self._row_powers[row]:
                yield f"Row {self._row_names[row]} is multiplied by 2^{self._row_powers[row]}"


def _column_names(cone: Cone) -> list[str]:
    names = ["total"]
    for clique in cone.layout.cliques:
        variables = [cone.variables[variable] for variable in clique.scope]
        values = [[f"{variable.name} {value}" for value in variable.values] for variable in variables]
        names += [f"p {' '.join(cell)}" for cell in product(*values)]
    names += ["mass"] * (cone.layout.width - len(names))
    return names + [f"loss {expert or ''}" for expert in cone.loss_columns]
