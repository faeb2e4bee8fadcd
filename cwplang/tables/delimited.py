"""CSV and TSV files, read as a stream so that their size costs no memory."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice, repeat, tee
from operator import itemgetter
from pathlib import Path
from typing import Any

from cwplang.diagnostics import Code, Problem, excerpt
from cwplang.tables.cells import BLANKS, Cell, tidy
from cwplang.tables.grid import Grid
from cwplang.tables.numerals import is_numeral

_SEPARATORS = "\t;,|"
"""In a tie the earlier wins: commas turn up inside cells far more often than tabs do."""
_SAMPLE_LINES = 200
_BLOCK = 2**15
"""Characters read at once."""
_BATCH = 512
_LONGEST_LINE = 2**26
_BLANK_START = re.compile(f"\n[{BLANKS}]")


class Delimited(Grid):
    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        with path.open("rb") as stream:
            # UTF-8, or the form of Unicode that a byte-order mark names. No code page can be told from damaged UTF-8.
            self._encoding = json.detect_encoding(stream.read(4))
        self.separator = _separator(list(islice(filter(str.strip, self._lines()), _SAMPLE_LINES)))

    def raw_rows(self) -> Iterator[Sequence[Cell]]:
        return chain.from_iterable(self._batches())

    def are_filled(self, rows: Sequence[Any]) -> Sequence[object]:
        # Most often the first cells settle it, and they can be looked at all at once.
        if all(rows) and not _BLANK_START.search("\n".join(["", *map(itemgetter(0), rows), ""])):
            return rows
        return list(map(str.lstrip, map("".join, rows), repeat(BLANKS)))

    def _batches(self) -> Iterator[list[list[str]]]:
        """The rows, a few at a time. The slower reader takes over where the strict one gives up."""
        done = 0
        for reader in self._reader(self._lines(), is_strict=True), self._padded_rows():
            remaining = islice(reader, done, None)
            try:
                while True:
                    rows: list[list[str]] = []
                    rows.extend(islice(remaining, _BATCH))
                    if not rows:
                        return
                    done += len(rows)
                    yield rows
            except csv.Error as error:
                cause = (
                    "is very long, or its quote is never closed" if "limit" in str(error) else "has an unmatched quote"
                )
                done += len(rows)
                yield rows
        message = f"{self.name}, row {done + 1}: a cell {cause}"
        raise Problem(Code.BAD_TABLE, None, message, 'close the quote; inside quotes, write `"` as `""`')

    def _padded_rows(self) -> Iterator[list[str]]:
        """Allows spaces after a closing quote. The lax reader gives the cells, and the strict one checks the quotes."""
        padding = re.compile(rf'" +(?=[{self.separator}\n]|$)')
        lines, copies = tee(self._lines())
        checked = self._reader(map(padding.sub, repeat('"'), copies), is_strict=True)
        return map(itemgetter(1), zip(checked, self._reader(lines, is_strict=False)))

    def _reader(self, lines: Iterable[str], *, is_strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=is_strict)

    def _lines(self) -> Iterator[str]:
        return chain.from_iterable(map(StringIO, self._blocks("strict")))

    def _blocks(self, errors: str) -> Iterator[str]:
        """The text, some whole lines at a time."""
        try:
            with self._path.open(encoding=self._encoding, errors=errors) as stream:
                while block := stream.read(_BLOCK):
                    if len(rest := stream.readline(_LONGEST_LINE)) == _LONGEST_LINE:
                        message = f"{self.name} has a row past the limit of {_LONGEST_LINE:,} characters"
                        raise Problem(Code.LIMIT, None, message, "check that it is a table, with a line for each row")
                    yield block + rest
        except UnicodeError:
            raise self._undecodable() from None
        except OSError as error:
            message = f"can't read {self.name}: {str(error.strerror).lower()}"
            raise Problem(Code.UNREADABLE_FILE, None, message, "check the path and its permissions") from None

    def _undecodable(self) -> Problem:
        """The error for text in another encoding, which shows the first line and word that are affected."""
        message, line = f"{self.name} is not a workbook, nor text in UTF-8", 1
        for block in self._blocks("replace"):
            before, mark, after = block.partition("\ufffd")
            line += before.count("\n")
            if mark:
                word = re.split(r"\W", before[-15:])[-1] + mark + re.split(r"\W", after[:15])[0]
                message += f": line {line} has a byte that can't be read, in {excerpt(word)}"
                break
        return Problem(Code.BAD_TABLE, None, message, 'open it in a spreadsheet, and save it as "CSV UTF-8" or as xlsx')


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
