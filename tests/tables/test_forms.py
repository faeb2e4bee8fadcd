"""Tables as people and spreadsheets save them give the clean file's answer."""

import csv
import datetime
import io
import re
import tracemalloc
from collections import Counter
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import diagnostics, result

from cwplang.diagnostics import Problem
from cwplang.tables.cells import tidy
from cwplang.tables.delimited import Delimited
from cwplang.tables.layout import Layout
from cwplang.tables.numerals import numeral
from cwplang.tables.tally import tally

KINDS = {
    "decisions": (
        "option,boom,dépression\nexpand,1200.5,-800\ncafé,400,0.25\nsell,15000,-1300\n",
        'decisions from "{}"; P(boom) in [0.2, 0.4]; bounds E(expand), E(café), E(sell given dépression)',
    ),
    "states": (
        "scenario,coût,effect\nété,1200.5,0.25\nmid,-2400,0.5\nhigh,13000,0.8\n",
        'states from "{}"; P(été) = 0.5; bounds E(coût), E(effect)',
    ),
    "observe": (
        "well,oil,depth\nw1,séché,1200.5\nw2,wet,-25\nw3,séché,13000\nw4,,13000\n",
        "variable oil: séché, wet; variable depth: -25, 1200.5, 13000; carnap oil lambda = 1 {{}}\n"
        'carnap depth lambda = 1 {{}}; observe from "{}"; bounds',
    ),
    "rows": (
        "who,claim,lower,stake\nzoë,flood,0.1,1200.5\nbob,flood,0.25,-300\nzoë,fire,0.05,25000\n",
        'for r from "{}" {{ variable h[r.claim]; decision d[r.who, r.claim] = r.stake * h[r.claim]\n'
        "expert r.who {{ P(h[r.claim]) >= r.lower }} }}; bounds P(h[fire]), E(d[zoë, flood] + d[bob, flood])",
    ),
}


def written(rows, separator=",", end="\n", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return stream.getvalue()


def numbers(rows, spell):
    return [[spell(float(cell)) if re.fullmatch(r"[-.0-9]+", cell) else cell for cell in row] for row in rows]


def european(number, thousands="."):
    return f"{number:,.2f}".translate({ord(","): thousands, ord("."): ","})


def workbook(*sheets, change=lambda book: None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Other {at}") if at else book.active
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    change(book)
    book.save(stream)
    return stream.getvalue()


FORMS = {
    "crlf": lambda rows: written(rows, end="\r\n"),
    "cr": lambda rows: written(rows, end="\r"),
    "no last line end": lambda rows: written(rows).rstrip(),
    "tabs": lambda rows: written(rows, "\t"),
    "bars": lambda rows: written(rows, "|"),
    "all quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "spaces round quotes": lambda rows: written(rows, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "stray spaces": lambda rows: written([[f" {cell}\xa0" for cell in row] for row in rows]),
    "decimal commas": lambda rows: written(numbers(rows, lambda number: european(number, "")), ";"),
    "quoted decimal commas": lambda rows: written(numbers(rows, european)),
    "thousands points": lambda rows: written(numbers(rows, european), ";"),
    "thousands spaces": lambda rows: written(numbers(rows, lambda number: european(number, "\u202f")), "\t"),
    "thousands commas": lambda rows: written(numbers(rows, lambda number: f"{number:,g}")),
    "thousands apostrophes": lambda rows: written(numbers(rows, lambda n: f"{n:,g}".replace(",", "’")), ";"),
    "accounting": lambda rows: written(numbers(rows, lambda n: f" ${n:,.2f} " if n > 0 else f" $({-n:,.2f})")),
    "percentages": lambda rows: written(numbers(rows, lambda number: f"{number * 100:.0f}%")),
    "exponents": lambda rows: written(numbers(rows, lambda number: f"{number:E}")),
    "minus signs": lambda rows: written(rows).replace("-", "−"),
    "byte-order mark": lambda rows: written(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: written(rows, "\t", "\r\n").encode("utf-16"),
    "big-endian utf-16": lambda rows: ("\ufeff" + written(rows)).encode("utf-16-be"),
    "pounds": lambda rows: written(numbers(rows, lambda number: f"£{number}")),
    "euros": lambda rows: written(numbers(rows, lambda n: f"{european(n)} €"), ";"),
    "separate accents": lambda rows: written(rows).replace("é", "e\u0301"),
    "capitals": lambda rows: written(rows).upper(),
    "title": lambda rows: "Figures, in full; draft\n\n" + written([["Plan"], *rows], ";"),
    "padded title": lambda rows: written([["Oil", "", ""], ["", "", ""], *rows]),
    "export details": lambda rows: written([["Exported:", "2024-05-03"], ["Rows", "3"], [], *rows]),
    "sep line": lambda rows: "sep=;\n" + written(rows, ";"),
    "empty rows": lambda rows: written(rows).replace("\n", "\n\n , ,\n"),
    "empty columns": lambda rows: written([["", *row, "", ""] for row in rows]),
    "row numbers": lambda rows: written([[at - 1 if at else "", *row] for at, row in enumerate(rows)]),
    "notes": lambda rows: written([[*row, 'a "b",\nc' if at else "notes"] for at, row in enumerate(rows)]),
    "xlsx": lambda rows: workbook(numbers(rows, float)),
    "xlsx of text": lambda rows: workbook(rows),
    "xlsx with margins": lambda rows: workbook([["Title"], [], *(["", *row] for row in numbers(rows, float))]),
    "xlsx with a cover": lambda rows: workbook([["Read me"]], numbers(rows, float)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def ranges(model):
    return [(each["lower"], each["upper"]) for each in result(model)["bounds"]]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_form_gives_the_clean_answer(kind, form):
    clean, model = KINDS[kind]
    name = saved(FORMS[form](list(csv.reader(clean.splitlines()))), "t.xlsx" if "xlsx" in form else "t.csv")
    assert ranges(model.format(name)) == ranges(model.format(saved(clean, "clean.csv")))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,125", "1/8"), ("1,234,567", "1234567"), ("1.234.567,5", "1234567.5"), ("12,34,567", "1234567"),
        ("1234,567", "1234.567"), (".5", "1/2"), ("+3", "3"), ("300-", "-300"), ("(12.5%)", "-1/8"), ("12,5 %", "1/8"),
        ("-$5", "-5"), ("$-5", "-5"), ("($5)", "-5"), ("5 EUR", "5"), ("kr. 5", "5"), ("R$ 5,50", "5.5"),
        ("1,5E-03", "3/2000"), ("１２．５", "12.5"), ("1/3", "1/3"), ("007", "7"),
    ],
)  # fmt: skip
def test_a_number_is_exact(text, value):
    assert str(numeral(text).value) == str(Fraction(value))


@pytest.mark.parametrize(
    "text", ["", "-", "%", "1,2,3", "1.2.3", "1,23.4", "12 34", "--5", "(-5)", "(5", "5k", "10²", "1-2", "$5%", "2024/25",
             "01.02.2024", "2024-01-15", "12:30", "inf", "<5", "$5 €"],
)  # fmt: skip
def test_what_is_not_a_number(text):
    assert numeral(text) is None


@pytest.mark.parametrize(
    ("table", "value"),
    [
        ('d,a,b\nx,"1,200",3\n', None),
        ("d;a;b\nx;1,200;3\n", None),
        ("d;a;b\nx;1.200;3\n", None),
        ("d\ta\tb\nx\t1.200\t3\n", None),
        ("d;a;b;c\nx;1,200;3.5;4,5\n", None),
        ('d,a,b\nx,1.200,"3,5"\n', None),
        ("d,a,b\nx,1.200,3\n", 1.2),
        ('d,a,b\nx,"1,200",3.5\n', 1200),
        ('d,a,b\nx,"$1,200",3\n', 1200),
        ("d;a;b\nx;1,200;3,5\n", 1.2),
        ("d;a;b\nx;1.200;3,5\n", 1200),
        ("d;a;b\nx;1.200 €;3\n", 1200),
        ("d;a;b\nx;1,200;3.5\ny;0,5;1\n", 1.2),
    ],
)
def test_the_rest_of_the_table_settles_the_decimal_mark_or_the_cell_is_refused(table, value):
    model = f'decisions from "{saved(table)}"; bounds E(x | a)'
    if value is None:
        assert re.match(r"t.csv, row 2, column B \(a\): `1.200` could be 1200 or 1.2", diagnostics(model)[0]["message"])
    else:
        assert ranges(model) == [(value, value)]


def test_one_column_of_decimal_commas_is_not_cut_at_them():
    saved("cost\n1,5\n2,5\n3,25\n")
    assert ranges('states from "t.csv"; bounds E(cost)') == [(1.5, 3.25)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_first_accent_may_come_late(encoding):
    saved(("drink\n" + "tea\n" * 40_000 + "café\n" * 30_000).encode(encoding))
    (update,) = result('variable drink: tea, café; carnap lambda = 1 {}; observe from "t.csv"; posterior')["updates"]
    assert [value["count"] for value in update["values"]] == [40_000, 30_000]


@pytest.mark.parametrize("name", ["✅", "−800", "≥ 5", "Roë Sôvî", "拡張", "Буровая", "€"])
def test_utf_8_is_never_taken_for_a_code_page(name):
    assert next(Delimited(Path(saved(f"{name}\t1\n"))).rows()).cells == [name, "1"]


def test_files_joined_in_two_encodings_are_refused():
    saved(b"drink\n" + "café\n".encode() * 40_000 + "café\n".encode("cp1252"))
    (found,) = diagnostics('variable drink: tea, café; observe from "t.csv"')
    assert found["message"].endswith("nor text in UTF-8: line 40002 has a byte that can't be read, in `caf\ufffd`")


# Workbooks


def test_a_workbooks_numbers_are_never_ambiguous_and_lose_their_binary_noise():
    saved(workbook([["d", "a", "b"], ["x", 1.234, 0.1 + 0.2]]), "t.xlsx")
    assert ranges('decisions from "t.xlsx"; bounds E(x)') == [(0.3, 1.234)]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("#DIV/0!", "`#DIV/0!` is a spreadsheet's error"),
        (datetime.date(2024, 3, 1), "`2024-03-01` is not a number"),
        (True, "`true` is not a number"),
    ],
)
def test_a_workbooks_cell_that_is_no_number(cell, cause):
    saved(workbook([[], ["", "d", "a"], ["", "x", 1], ["", "y", cell]]), "t.xlsx")
    assert diagnostics('decisions from "t.xlsx"')[0]["message"] == f"t.xlsx, row 4, column C (a): {cause}"


def test_which_sheet_is_read():
    sheets = [[["d", "a"], ["x", number]] for number in (1, 2, 3)]
    saved(workbook(*sheets, change=lambda book: setattr(book.worksheets[0], "sheet_state", "hidden")), "t.xlsx")
    assert ranges('decisions from "t.xlsx"; bounds E(x)') == [(2, 2)]
    assert "Other 1 is read, and not Other 2" in diagnostics('decisions from "t.xlsx"; show')[0]["message"]
    assert ranges('decisions from "t.xlsx#other 2"; bounds E(x)') == [(3, 3)]
    assert diagnostics('decisions from "t.xlsx#Costs"')[0]["help"] == "its sheets are Sheet, Other 1 and Other 2"


def test_a_label_merged_down_stands_for_each_row():
    saved(
        workbook([["who", "p"], ["ann", 0.1], ["", 0.2]], change=lambda book: book.active.merge_cells("A2:A3")),
        "t.xlsx",
    )
    shown = result('variable x; for r from "t.xlsx" { expert r.who { P(x) >= r.p } }; show')
    assert [each["expert"] for each in shown["bounds"]] == ["ann", "ann"]


def test_a_stray_cell_far_away_is_refused_before_the_memory_is_spent():
    saved(workbook([["d", "a"], ["x", 1]], change=lambda book: book.active.cell(1_048_576, 16_384, "x")), "t.xlsx")
    assert "reaches to XFD1048576" in diagnostics('decisions from "t.xlsx"')[0]["message"]


def test_a_workbook_cut_short():
    saved(workbook([["d", "a"], ["x", 1]])[:900], "t.xlsx")
    assert diagnostics('decisions from "t.xlsx"')[0]["message"].startswith("t.xlsx is not a workbook that can be read")


# Counting

CELLS = st.sampled_from(
    [
        "a",
        "b",
        "",
        "",
        " ",
        " a",
        '"a"',
        '""""',
        '"""a"',
        '","',
        '"a,b"',
        '"a\nb"',
        '"a""b"',
        '""',
        ' "b" ',
        'a"',
        "é",
        "\xa0",
    ]
)


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3) | st.lists(CELLS, max_size=4), max_size=25), st.integers(1, 40))
@settings(max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
def test_counting_in_blocks_agrees_with_reading_row_by_row(monkeypatch, rows, block):
    for name in "delimited._BLOCK", "delimited._BATCH", "body._BATCH":
        monkeypatch.setattr(f"cwplang.tables.{name}", block)
    grid = Delimited(Path(saved("x,y,z\n" + "".join(",".join(row) + "\n" for row in rows))))
    layout = Layout(grid, ["x"])
    try:
        body = [grid.fitted(row, layout.header) for row in grid.rows()][1:]
    except Problem as problem:
        with pytest.raises(Problem, match=re.escape(str(problem))):
            tally(layout, [0, 2], lambda *_: None, lambda: None)
        return
    counts, firsts = Counter(), {}
    for cells, first, times in tally(layout, [0, 2], lambda *_: None, lambda: None):
        counts[tuple(map(tidy, cells))] += times
        firsts.setdefault(tuple(map(tidy, cells)), first)
    assert counts == Counter((row.cells[0], row.cells[2]) for row in body)
    assert firsts == {(row.cells[0], row.cells[2]): row.number for row in reversed(body)}


def test_counting_takes_no_more_memory_for_more_rows():
    peaks = []
    for rows in 10, 20_000, 120_000:
        saved("id,x\n" + "".join(f"{number},{number % 2}\n" for number in range(rows)))
        tracemalloc.start()
        count = result('variable x; carnap lambda = 1 {}; observe from "t.csv"; posterior')["updates"][0]["count"]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert count == rows
    assert peaks[2] < 1.5 * peaks[1]
