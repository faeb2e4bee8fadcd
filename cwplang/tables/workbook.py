"""A sheet of an Excel or OpenDocument workbook."""

import datetime
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from cwplang import limits
from cwplang.diagnostics import Code, Problem, listed
from cwplang.model.rational import read_decimal
from cwplang.tables.cells import Cell, Spellings
from cwplang.tables.grid import Held, Remark
from cwplang.tables.layout import letters
from cwplang.tables.xlsx import Package, Survey

_MOST_CELLS = 20_000_000
"""The reader holds the whole rectangle that a sheet's cells span, and ends the process if memory runs out."""
_DAMAGE = (
    CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, LookupError, ValueError, SyntaxError, ExpatError
)  # fmt: skip


def read_workbook(path: Path, wanted: str | None) -> Held:
    """The sheet of that name, or else the first that can be seen and holds a table."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        _require_small_unpacked(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = [each.name for each in book.sheets_metadata if wanted or each.visible == SheetVisibleEnum.Visible]
            if wanted:
                names = [_named(path, names, wanted)]
            surveys = _surveys(path, names)
            sheets = (book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names)
            filled = [each for each in sheets if each.height or surveys[each.name].uncalculated]
            filled.sort(key=lambda sheet: _is_cover(sheet, surveys[sheet.name]))
            grid = Held(f"{path}#{names[0]}" if wanted else str(path), _rows(filled[0], has_merges) if filled else [])
    except PasswordError:
        raise Problem(Code.BAD_TABLE, None, f"{path} is locked with a password", "save a copy without one") from None
    except _DAMAGE as error:
        message = f"{path} is not a workbook that can be read: {error}"
        raise Problem(Code.BAD_TABLE, None, message, "open it, and save it again as xlsx or CSV") from None
    if filled:
        _require_calculated(grid.name, surveys[filled[0].name])
        grid.remarks = [*_other_sheets(path, filled), *_hidden_cells(grid.name, surveys[filled[0].name])]
    return grid


def _is_cover(sheet: CalamineSheet, survey: Survey) -> bool:
    """The reader gives a formula without a result no room, and a table may be made of those."""
    if survey.uncalculated:
        return min(len(survey.rows), len(survey.columns)) < 2
    return min(sheet.height, sheet.width) < 2


def _require_calculated(name: str, survey: Survey) -> None:
    if survey.uncalculated:
        (row, column), others = survey.uncalculated[0], len(survey.uncalculated) - 1
        message = f"{name}, row {row + 1}, column {letters(column)}: this formula was never calculated"
        message += f", nor {'was' if others == 1 else 'were'} {others:,} more" if others else ""
        advice = (
            "open the workbook in a spreadsheet, recalculate it (in LibreOffice, Ctrl+Shift+F9) and save it; "
            "or have the script that wrote it write numbers"
        )
        raise Problem(Code.BAD_TABLE, None, message, advice)


def _other_sheets(path: Path, filled: Sequence[CalamineSheet]) -> Iterator[Remark]:
    sheet, *others = (each.name for each in filled)
    if others:
        message = f"of the sheets in {path}, {sheet} is read, and not {listed(others, 'or')}"
        yield Remark(message, f'say which you mean, as in "{path.name}#{sheet}"')


def _hidden_cells(name: str, survey: Survey) -> Iterator[Remark]:
    rows = [str(row + 1) for row in sorted(survey.hidden_rows & survey.rows)]
    columns = [letters(at) for at in sorted(survey.columns) if any(at in run for run in survey.hidden_columns)]
    for noun, hidden in ("row", rows), ("column", columns):
        if len(hidden) == 1:
            message = f"{name}: {noun} {hidden[0]} is hidden, and is read like any other"
            yield Remark(message, "unhide it, or delete it if it should not count")
        elif hidden:
            message = f"{name}: {noun}s {listed(hidden)} are hidden, and are read like any others"
            yield Remark(message, "unhide them, or delete them if they should not count")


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


def _require_small_unpacked(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.TABLE_BYTES:
                message = f"unpacked, {path} is past the limit of {limits.TABLE_BYTES >> 20} MB for a table"
                raise Problem(Code.LIMIT, None, message, "save the sheet as CSV, which is far smaller")


def _surveys(path: Path, names: Sequence[str]) -> dict[str, Survey]:
    """One for each sheet, and empty unless the file is xlsx. A sheet that is too large to load is refused."""
    if not zipfile.is_zipfile(path):
        return dict.fromkeys(names, Survey())
    with zipfile.ZipFile(path) as archive:
        package = Package(archive)
        surveys = {name: package.survey(name) or Survey() for name in names}
    for survey in surveys.values():
        row, column = max(survey.rows, default=0), max(survey.columns, default=0)
        if (row + 1) * (column + 1) > _MOST_CELLS:
            corner = f"{letters(column)}{row + 1}"
            message = f"a sheet of {path} reaches to {corner}, past the limit of {_MOST_CELLS:,} cells"
            raise Problem(Code.LIMIT, None, message, "delete the stray cells far from the table")
    return surveys
