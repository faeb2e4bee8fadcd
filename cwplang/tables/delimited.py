"""CSV and TSV files, read as a stream so that their size costs no memory."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from cwplang.diagnostics import Code, Problem
from cwplang.tables.cells import Cell, tidy
from cwplang.tables.grid import Batch, Grid, Row, filled_rows
from cwplang.tables.numerals import is_numeral
from cwplang.tables.splitting import split

_SEPARATORS = "\t;,|"
"""In a tie the earlier wins: commas turn up inside cells far more often than tabs do."""
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
"""A table has too few letters to tell code pages apart: offered more of them, the library reads `£` as `Ł`."""
_SAMPLE_BYTES = 2**16
_SAMPLE_LINES = 200
_BLOCK = 2**15
"""Characters read at once: few enough for their cells to stay in the processor's cache."""
_LONGEST_LINE = 2**26


class Delimited(Grid):
    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        with path.open("rb") as stream:
            # A table is not prose. If the library judges how much it looks so, it takes UTF-8's `−800` for `âˆ’800`.
            match = from_bytes(
                _sample(stream),
                steps=1,
                chunk_size=1,
                threshold=inf,
                cp_isolation=_ENCODINGS,
                preemptive_behaviour=False,
            ).best()
        if match is None:
            message = f"{self.name} is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252"
            raise Problem(Code.BAD_TABLE, None, message, "save it as CSV UTF-8, or as xlsx")
        self._encoding = "utf_8_sig" if match.encoding in ("ascii", "utf_8") else match.encoding
        with self._opened() as stream:
            self.separator = _separator(list(islice(filter(str.strip, self._lines(stream)), _SAMPLE_LINES)))
        self._padding = re.compile(rf'" +(?=[{self.separator}\n]|$)')

    def raw_rows(self) -> Iterator[Sequence[Cell]]:
        with self._opened() as stream:
            number = 1
            while block := self._block(stream, _BLOCK):
                rows = self._parsed(block, stream, number)
                number += len(rows)
                yield from rows

    def batches(self, header: Row, columns: Sequence[int]) -> Iterator[Batch]:
        """As any grid's, but with no Python run for each row unless a block holds something odd."""
        with self._opened() as stream:
            number = 1
            while block := self._block(stream, _BLOCK if number > header.number else 0):
                if number > header.number and (found := split(block, self.separator, number, header, columns)):
                    batch, count = found
                else:
                    rows = self._parsed(block, stream, number)
                    below = (row for row in filled_rows(rows, number) if row.number > header.number)
                    batch, count = self.batch(below, header, columns), len(rows)
                yield batch
                number += count

    def _parsed(self, block: str, stream: TextIO, first: int) -> list[list[str]]:
        """The rows that start in a block. The last one reads on if a quoted cell holds a line end."""
        lines = StringIO(self._padding.sub('"', block) if '" ' in block else block).readlines()
        rest = (self._padding.sub('"', line) for line in self._lines(stream))
        reader = csv.reader(chain(lines, rest), delimiter=self.separator, skipinitialspace=True, strict=True)
        rows: list[list[str]] = []
        try:
            # A row takes one line or more, so this many rows use up the block.
            rows.extend(islice(reader, len(lines)))
        except csv.Error as error:
            cause = "is very long, or its quote is never closed" if "limit" in str(error) else "has an unmatched quote"
            message = f"{self.name}, row {first + len(rows)}: a cell {cause}"
            raise Problem(Code.BAD_TABLE, None, message, 'close the quote; inside quotes, write `"` as `""`') from None
        return rows

    def _block(self, stream: TextIO, size: int) -> str:
        """So many characters, and the rest of the line."""
        return stream.read(size) + next(self._lines(stream), "")

    def _lines(self, stream: TextIO) -> Iterator[str]:
        while line := stream.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                message = f"{self.name} has a row past the limit of {_LONGEST_LINE:,} characters"
                raise Problem(Code.LIMIT, None, message, "check that it is a table, with a line for each row")
            yield line

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        try:
            with self._path.open(encoding=self._encoding) as stream:
                yield stream
        except UnicodeError:
            message = (
                f"{self.name} starts in the encoding {self._encoding.removesuffix('_sig')}, but goes on in another"
            )
            raise Problem(Code.BAD_TABLE, None, message, "save it again as CSV UTF-8") from None
        except OSError as error:
            message = f"can't read {self.name}: {str(error.strerror).lower()}"
            raise Problem(Code.UNREADABLE_FILE, None, message, "check the path and its permissions") from None


def _sample(stream: BinaryIO) -> bytes:
    """The first stretch that is not ASCII, which says nothing of the encoding, or else the first of all."""
    first = b""
    while stretch := stream.read(_SAMPLE_BYTES):
        # An even length and a last byte below `0` end a character in every encoding.
        while stretch[-1] >= ord("0") and len(stretch) < _SAMPLE_BYTES + 4096 and (more := stream.read(2)):
            stretch += more
        if not stretch.isascii():
            return stretch
        first = first or stretch
    return first


def _separator(lines: Sequence[str]) -> str:
    """The one that cuts the most lines, and most evenly."""

    def score(separator: str) -> int:
        widths = Counter(width for width in _widths(lines, separator) if width > 1)
        return widths.total() + max(widths.values(), default=0)

    best = max(_SEPARATORS, key=score)
    if not score(best):
        return ","
    # One column of numbers with decimal commas: only its header is not cut.
    is_one_column = "," not in lines[0] and all(is_numeral(tidy(line)) for line in lines if "," in line)
    return ";" if best == "," and is_one_column else best


def _widths(lines: Iterable[str], separator: str) -> Iterator[int]:
    text = re.sub(rf'(?m)(?:^|(?<=[{_SEPARATORS}])) *"[^"]*(?:""[^"]*)*"', "", "".join(lines))
    return (line.count(separator) + 1 for line in text.split("\n"))
