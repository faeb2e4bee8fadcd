"""Solving a sparse square system in rationals: elimination while it is cheap, and FLINT for the dense rest."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce

from flint import fmpq, fmpz, fmpz_mat, nmod_mat

from cwplang.model.rational import ZERO

Vector = dict[int, fmpq]

_PRIME = 2**61 - 1


def common_denominator(values: Iterable[fmpq]) -> fmpz:
    return reduce(fmpz.lcm, (value.q for value in values), fmpz(1))


class Factors:
    """Factorises the largest invertible part of a matrix. `rows` and `columns` say which part that is."""

    def __init__(self, matrix: dict[int, Vector]) -> None:
        self._pivots: list[tuple[int, int, Vector]] = []
        self._subtractions: list[tuple[int, int, fmpq]] = []
        """Each is (row, pivot row, multiple)."""
        self._eliminate(matrix)
        self._prepare_core({row: entries for row, entries in matrix.items() if entries})
        self.rows = [row for row, _, _ in self._pivots] + self._core_rows
        self.columns = [column for _, column, _ in self._pivots] + self._core_columns

    def solve(self, targets: Mapping[int, fmpq]) -> Vector:
        """The nonzero entries of the x with B x = targets."""
        left = defaultdict(fmpq, targets)
        for row, pivot_row, multiple in self._subtractions:
            if left[pivot_row]:
                left[row] -= multiple * left[pivot_row]
        scaled = [left[row] * scale for row, scale in zip(self._core_rows, self._scales)]
        x = {column: value for column, value in zip(self._core_columns, _solve(self._core, scaled)) if value}
        for row, column, entries in reversed(self._pivots):
            if rest := left[row] - sum([value * x[other] for other, value in entries.items() if other in x], ZERO):
                x[column] = rest / entries[column]
        return x

    def solve_transposed(self, costs: Mapping[int, fmpq]) -> Vector:
        """The nonzero entries of the y with y B = costs."""
        left = defaultdict(fmpq, costs)
        y: Vector = defaultdict(fmpq)
        for row, column, entries in self._pivots:
            if left[column]:
                y[row] = price = left[column] / entries[column]
                for other, value in entries.items():
                    left[other] -= price * value
        solved = _solve(self._core.transpose(), [left[column] for column in self._core_columns])
        y.update((row, value * scale) for row, value, scale in zip(self._core_rows, solved, self._scales))
        for row, pivot_row, multiple in reversed(self._subtractions):
            if y[row]:
                y[pivot_row] -= multiple * y[row]
        return {row: value for row, value in y.items() if value}

    def _eliminate(self, rows: dict[int, Vector]) -> None:
        """Takes pivots out of `rows` by Markowitz's rule, for as long as they fill in little."""
        columns: dict[int, set[int]] = defaultdict(set)
        for row, entries in rows.items():
            for column in entries:
                columns[column].add(row)
        row_queue = sorted((len(entries), row) for row, entries in rows.items())
        column_queue = sorted((len(members), column) for column, members in columns.items())

        def shortest(queue: list[tuple[int, int]], lines: Mapping[int, Vector | set[int]]) -> int | None:
            while queue and (not queue[0][0] or len(lines.get(queue[0][1], ())) != queue[0][0]):
                heapq.heappop(queue)
            return queue[0][1] if queue else None

        def cheapest(row: int) -> tuple[int, int, int]:
            """The better pivot of the shortest row's and the shortest column's, after the number of entries it may fill."""
            if len(rows[row]) == 1:
                return 0, row, next(iter(rows[row]))
            column = shortest(column_queue, columns)
            assert column is not None
            candidates = [
                (row, min(rows[row], key=lambda other: len(columns[other]))),
                (min(columns[column], key=lambda other: len(rows[other])), column),
            ]
            return min(((len(rows[r]) - 1) * (len(columns[c]) - 1), r, c) for r, c in candidates)

        while (short_row := shortest(row_queue, rows)) is not None:
            fill, row, column = cheapest(short_row)
            if fill > max(16, len(rows) // 2):
                return
            entries = rows.pop(row)
            self._pivots.append((row, column, entries))
            others = [term for term in entries.items() if term[0] != column]
            for other, _ in others:
                columns[other].remove(row)
            for below in columns.pop(column) - {row}:
                changed = rows[below]
                multiple = changed.pop(column) / entries[column]
                self._subtractions.append((below, row, multiple))
                for other, value in others:
                    if result := changed.get(other, ZERO) - multiple * value:
                        changed[other] = result
                        columns[other].add(below)
                    else:
                        del changed[other]
                        columns[other].remove(below)
                heapq.heappush(row_queue, (len(changed), below))
            for other, _ in others:
                heapq.heappush(column_queue, (len(columns[other]), other))

    def _prepare_core(self, rows: dict[int, Vector]) -> None:
        """Scales what is left to integers. Rows and columns that are independent modulo a prime are independent."""
        names = list(rows)
        columns = sorted({column for entries in rows.values() for column in entries})
        position = {column: at for at, column in enumerate(columns)}
        scales = [common_denominator(entries.values()) for entries in rows.values()]
        core = fmpz_mat(len(names), len(columns))
        for at, (entries, scale) in enumerate(zip(rows.values(), scales)):
            for column, value in entries.items():
                core[at, position[column]] = (value * scale).p
        if names and not len(names) == len(columns) == (modular := nmod_mat(core, _PRIME)).rank():
            modular = nmod_mat(core, _PRIME)
            down, across = _independent_columns(modular.transpose()), _independent_columns(modular)
            core = fmpz_mat(len(down), len(across), [core[i, j] for i in down for j in across])
            names, scales, columns = [names[i] for i in down], [scales[i] for i in down], [columns[j] for j in across]
        self._core, self._core_rows, self._core_columns, self._scales = core, names, columns, scales


def _independent_columns(matrix: nmod_mat) -> list[int]:
    echelon, rank = matrix.rref()
    found: list[int] = []
    for column in range(matrix.ncols()):
        if len(found) < rank and int(echelon[len(found), column]):
            found.append(column)
    return found


def _solve(matrix: fmpz_mat, targets: list[fmpq]) -> list[fmpq]:
    if not any(targets):
        return targets
    scale = common_denominator(targets)
    solved = matrix.solve(fmpz_mat(len(targets), 1, [(target * scale).p for target in targets]))
    return [value / scale for value in solved.entries()]
