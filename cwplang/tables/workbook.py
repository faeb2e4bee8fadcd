"""A sheet of an Excel or OpenDocument workbook."""

import datetime
import math
import re
import zipfile
import zlib
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from cwplang import limits
from cwplang.diagnostics import Code, Problem, listed
from cwplang.model.rational import read_decimal
from cwplang.tables.cells import Cell, Spellings
from cwplang.tables.grid import Held, Remark

_MOST_CELLS = 20_000_000
"""The reader holds the whole rectangle that a sheet's cells span, and ends the process if memory runs out."""
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>')


def read_workbook(path: Path, wanted: str | None) -> Held:
    """The sheet of that name, or else the first that can be seen and holds a table."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        _require_small(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = [each.name for each in book.sheets_metadata if wanted or each.visible == SheetVisibleEnum.Visible]
            if wanted:
                names = [_named(path, names, wanted)]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names)
            filled = sorted((each for each in sheets if each.height), key=_is_cover)
            grid = Held(f"{path}#{names[0]}" if wanted else str(path), _rows(filled[0], has_merges) if filled else [])
    except PasswordError:
        raise Problem(Code.BAD_TABLE, None, f"{path} is locked with a password", "save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        message = f"{path} is not a workbook that can be read: {error}"
        raise Problem(Code.BAD_TABLE, None, message, "open it, and save it again as xlsx or CSV") from None
    if len(filled) > 1:
        sheet, *others = filled
        message = (
            f"of the sheets in {path}, {sheet.name} is read, and not {listed((each.name for each in others), 'or')}"
        )
        grid.remarks = [Remark(message, f'say which you mean, as in "{path.name}#{sheet.name}"')]
    return grid


def _is_cover(sheet: CalamineSheet) -> bool:
    return min(sheet.height, sheet.width) < 2


def _named(path: Path, names: list[str], wanted: str) -> str:
    if found := Spellings(names).find(wanted):
        return names[found[0]]
    raise Problem(Code.BAD_TABLE, None, f"{path} has no sheet {wanted}", f"its sheets are {listed(names)}")


def _rows(sheet: CalamineSheet, has_merges: bool) -> list[list[Cell]]:
    # One stray cell far from the table makes a million empty rows.
    found = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows: list[list[Cell]] = [[""] * len(row) if row.count("") == len(row) else list(map(_cell, row)) for row in found]
    # A label merged down several rows stands for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell(value: object) -> Cell:
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case int() | float() if math.isfinite(value):
            # Spreadsheets show 15 digits; beyond those lies only the noise of binary arithmetic.
            return read_decimal(f"{value:.0f}" if value == int(value) and abs(value) < 2**53 else f"{value:.15g}")
        case CellError():
            return value.value
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
    return str(value)


def _require_small(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.TABLE_BYTES:
            message = f"unpacked, {path} is past the limit of {limits.TABLE_BYTES >> 20} MB for a table"
            raise Problem(Code.LIMIT, None, message, "save the sheet as CSV, which is far smaller")
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                column, row = _far_corner(archive, name)
                width = sum(26**at * (ord(letter) - ord("@")) for at, letter in enumerate(reversed(column)))
                if width * row > _MOST_CELLS:
                    message = f"a sheet of {path} reaches to {column}{row}, past the limit of {_MOST_CELLS:,} cells"
                    raise Problem(Code.LIMIT, None, message, "delete the stray cells far from the table")


def _far_corner(archive: zipfile.ZipFile, name: str) -> tuple[str, int]:
    """The last column and the last row that hold anything. A sheet's own record of them counts formats too."""
    columns, row, text = {b""}, 0, b""
    with archive.open(name) as stream:
        while more := stream.read(2**20):
            text = text[-200:] + more
            if found := _FILLED_CELL.findall(text):
                letters, numbers = zip(*found)
                columns.update(letters)
                row = max(row, *(int(number[:12]) for number in set(numbers)))
    return max(columns, key=lambda letters: (len(letters), letters)).decode()[:8], row
