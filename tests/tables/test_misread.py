"""Files that look like a table of one thing and hold another are read as they were meant, or refused."""

import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from support import diagnostics, result, run

from cwplang.tables.delimited import Delimited

STATEMENTS = {
    "decisions": 'decisions from "{}"; show',
    "states": 'states from "{}"; decision d = p; show',
    "observe": 'variable who: ann, bob; carnap lambda = 1 {{}}; observe from "{}"; posterior',
    "rows": 'for r from "{}" {{ variable x[r.who]; P(x[r.who]) = r.p }}; bounds',
}
TABLE = "who,p\nann,0.25\nbob,0.5\n"
ROWS = [["who", "p"], ["ann", 0.25], ["bob", 0.5]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=STATEMENTS.values(), ids=STATEMENTS)
def model(request):
    return request.param


def saved(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save("t.xlsx")
    return "t.xlsx"


def rewrite(pattern, replacement):
    with zipfile.ZipFile("t.xlsx") as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(re.search(pattern, text) for text in parts.values())
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, text))


def warnings_beside_the_clean_answer(model, name):
    found = run(model.format(name))
    assert found["results"] == run(model.format(saved(TABLE, "clean.csv")))["results"]
    return [each["message"] for each in found["diagnostics"]]


# Formulas and hidden cells


def test_the_zero_that_a_script_leaves_for_a_formula_is_no_result(model):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([*ROWS[:2], ["bob", "=1/2"]]):
            sheet.write_row(at, 0, row)
    (found,) = diagnostics(model.format("t.xlsx"))
    assert found["message"] == "t.xlsx, row 3, column B: this formula was never calculated"
    assert "recalculate" in found["help"]


@pytest.mark.parametrize("empty_result", ["<v></v>", "<v/>", ""])
def test_a_row_of_formulas_without_results_does_not_vanish(model, empty_result):
    workbook([*ROWS[:2], ['="bob"', "=1/2"]])
    rewrite(' fullCalcOnLoad="1"', "")
    rewrite(r"<v ?/>|<v></v>", empty_result)
    (found,) = diagnostics(model.format("t.xlsx"))
    assert found["message"] == "t.xlsx, row 3, column A: this formula was never calculated, nor was 1 more"


def test_a_calculated_formula_gives_its_result_even_if_that_is_empty(model):
    workbook([*ROWS[:2], ["bob", "=1/2"], ['=""']])
    rewrite(' fullCalcOnLoad="1"', "")
    rewrite(r"<f>1/2</f>(<v ?/>|<v></v>)", "<f>1/2</f><v>0.5</v>")
    rewrite('<c r="A4"', '<c r="A4" t="str"')
    assert warnings_beside_the_clean_answer(model, "t.xlsx") == []


def test_a_sheet_of_formulas_is_not_passed_over_and_does_not_spoil_another():
    def add_data(sheet):
        other = sheet.parent.create_sheet("Data")
        for row in ROWS:
            other.append(row)

    workbook([["=Data!A1", "=Data!B1"], ["=Data!A2", "=2*Data!B2"]], add_data)
    assert "never calculated, nor were 3 more" in diagnostics('decisions from "t.xlsx"')[0]["message"]
    assert warnings_beside_the_clean_answer(STATEMENTS["decisions"], "t.xlsx#Data") == []


def test_hidden_rows_and_columns_are_read_with_a_warning(model):
    def hide(sheet):
        for row in 2, 3, 9:
            sheet.row_dimensions[row].hidden = True
        sheet.column_dimensions.group("B", "F", hidden=True)

    assert warnings_beside_the_clean_answer(model, workbook(ROWS, hide)) == [
        "t.xlsx: rows 2 and 3 are hidden, and are read like any others",
        "t.xlsx: column B is hidden, and is read like any other",
    ]


@pytest.mark.parametrize(
    ("pattern", "damage"), [("</sheetData>", ""), ('r="B2"', 'r="BBBBB2"'), ('<row r="2"', '<row r="x"')]
)
def test_a_damaged_sheet_is_refused(pattern, damage):
    workbook(ROWS)
    rewrite(pattern, damage)
    assert "is not a workbook that can be read" in diagnostics('decisions from "t.xlsx"')[0]["message"]


# A second table


@pytest.mark.parametrize(
    "below",
    [
        "\nthreat,level\ntheft,0.2\n",
        " , \n\nthreat,level\ntheft,0.2\n",
        "\nThreats,\nthreat,level\ntheft,0.2\n",
        "\nThreats\n\nthreat,level\ntheft,0.2\n",
        "\nthreat,level,cost,year\n" + "theft,0.2,5,2020\n" * 9,
        "\nwho,p\nann,0.75\n",
    ],
)
@pytest.mark.parametrize("batch", [1, 3, 512])
def test_the_first_table_ends_where_a_second_starts(model, below, batch, monkeypatch):
    monkeypatch.setattr("cwplang.tables.body._BATCH", batch)
    (found,) = warnings_beside_the_clean_answer(model, saved(TABLE + below))
    assert re.match("t.csv: what stands from row [56] on is left out, as a second table", found)


def test_a_second_table_in_a_workbook(model):
    (found,) = warnings_beside_the_clean_answer(model, workbook([*ROWS, [], ["threat", "level", 3], ["theft", 1, 2]]))
    assert found.endswith("row 5 has text in column B, which held only numbers")


@pytest.mark.parametrize("row", ["bob,NA,x", "bob,-,x", "bob,#REF!,x", "bob,,", "bob,2,a note"])
def test_other_empty_rows_are_skipped(row):
    saved(f"who,age,notes\nann,1,\n\n{row}\n\nann,3,\n\nbob,,\n")
    found = run(STATEMENTS["observe"].format("t.csv"))
    assert (found["results"][0]["updates"][0]["count"], found["diagnostics"]) == (4, [])


def test_a_column_that_has_held_text_starts_no_second_table():
    saved("who,age\n" + "ann,1\n" * 2000 + "ann,old\n\nbob,young\n")
    assert result(STATEMENTS["observe"].format("t.csv"))["updates"][0]["count"] == 2002


# Text


@pytest.mark.parametrize("padding", ["", "  "])
@pytest.mark.parametrize("cell", ['a" , b', 'a" \nb', " , b"])
def test_a_quoted_cell_keeps_its_spaces(cell, padding):
    quoted = cell.replace('"', '""')
    saved("x,y\n" + "1,2\n" * 600 + f'"{quoted}"{padding},"z"{padding}\n3,4\n')
    rows = [row.cells for row in Delimited(Path("t.csv")).rows()]
    assert rows[600:] == [["1", "2"], [" ".join(cell.split()), "z"], ["3", "4"]]


def test_an_unmatched_quote_is_found_below_padded_ones():
    saved('d,a\n"x" ,1\n"y,2\n"z,3\n')
    assert diagnostics('decisions from "t.csv"')[0]["message"] == "t.csv, row 3: a cell has an unmatched quote"


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("who,p\ncafé,0.25\n".encode() + b"bob\x92s,0.5\n", "line 3 has a byte that can't be read, in `bob\ufffds`"),
        ("who,p\r\nŁódź,0.25\r\n".encode("cp1250"), "line 2 has a byte that can't be read, in `\ufffd"),
        ("who,p\nann,£5\n".encode("cp1252"), "line 2 has a byte that can't be read, in `\ufffd5`"),
    ],
)
def test_text_that_is_not_unicode_is_refused_where_it_shows(model, content, place):
    (found,) = diagnostics(model.format(saved(content)))
    assert place in found["message"]
    assert "CSV UTF-8" in found["help"]
