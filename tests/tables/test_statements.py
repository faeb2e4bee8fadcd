"""The four statements that read a table."""

import os
from pathlib import Path

import pytest
from support import diagnostics, result, results, run

from cwplang import limits
from cwplang.diagnostics import Source
from cwplang.session import Session

OIL = "variable oil: dry, wet\nvariable strike\n"
LEARNING = OIL + 'carnap oil lambda = 1 {}\ncarnap strike lambda = 1 {}\nobserve from "t.csv"\nposterior'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(text, name="t.csv"):
    Path(name).write_bytes(text.encode())


def payoffs(model):
    shown = result(model + "\nshow")
    return {each["name"]: each["payoffs"] for each in shown["decisions"]}


def error(model):
    return next(each for each in diagnostics(model) if each["severity"] == "error")


def warnings(model):
    found = diagnostics(model)
    assert {each["severity"] for each in found} <= {"warning"}
    return [each["message"] for each in found]


def counts(model=LEARNING):
    return [([value["count"] for value in each["values"]], each["skipped"]) for each in result(model)["updates"]]


# decisions from


def test_a_payoff_table_is_the_same_as_typing_it():
    save("option,boom,deep slump\nexpand,900,-800\nhold,400,-100\n")
    typed = 'states boom, "deep slump"; decision expand = [900, -800]; decision hold = [400, -100]'
    rest = "\nP(boom) in [0.2, 0.4]\nrank\nchoose"
    assert results('decisions from "t.csv"' + rest) == results(typed + rest)


def test_headings_are_any_events_in_any_order():
    save("option,else,DRY,oil = wet and strike,notes\ndrill,50,-70,20,risky\n")
    assert payoffs(OIL + 'decisions from "t.csv"') == {"drill": [-70, -70, 50, 20]}


def test_a_heading_may_be_a_named_event_and_need_not_cover_the_impossible():
    save("option,bad,good\nd,1,2\n")
    model = 'states a, b, c; assume not c; let bad = a; let good = b; decisions from "t.csv"; bounds E(d)'
    assert [result(model)["bounds"][0][end] for end in ("lower", "upper")] == [1, 2]


def test_numbers_as_headings_and_as_names():
    save(',Demand,\n,"1,000",2500.5\n100,5,6\n200,1,9\n')
    assert payoffs('decisions from "t.csv"; E(state) >= 1500') == {"100": [5, 6], "200": [1, 9]}
    assert payoffs('variable demand: 2500.5, 1000; decisions from "t.csv"') == {"100": [6, 5], "200": [9, 1]}


def test_names_may_come_last_if_the_model_shows_that_the_first_column_is_an_event():
    save("wet,dry,crop\n5,-7,drill\n")
    assert payoffs('variable oil: dry, wet; decisions from "t.csv"') == {"drill": [-7, 5]}
    assert "could be named by these numbers, or by `crop`" in error('decisions from "t.csv"')["message"]


def test_what_a_table_declares_answers_to_any_letter_case():
    save("OPTION,BOOM,BUST\nEXPAND,9,-8\n")
    found = result('decisions from "t.csv"; P(boom) >= 0.5; P(state = bust) >= 0.25; bounds E(expand)')["bounds"][0]
    assert (found["lower"], found["upper"]) == (0.5, 4.75)


@pytest.mark.parametrize(
    ("before", "table", "message"),
    [
        ("", "d,a,b\nx,1,\n", "t.csv, row 2, column C (b): the cell is empty"),
        ("", "d,a,b\nx,1,2\ny,3\n", "t.csv, row 3, column C (b): the cell is empty"),
        ("", "d,a,b\nx,1,2\n\ny,NA,4\n", "t.csv, row 4, column B (a): `NA` is a missing value"),
        ("", "d,a,b\nx,1,2\ny,about 3,4\n", "t.csv, row 3, column B (a): `about 3` is not a number"),
        ("", "d,a,b\nx,1,2\ny,$ -,4\n", "t.csv, row 3, column B (a): `$ -` is not a number"),
        ("", "d,a,b\nx,1,#REF!\n", "t.csv, row 2, column C (b): `#REF!` is a spreadsheet's error"),
        ("", "d,a,b\nx,1,1e99999\n", "t.csv, row 2, column C (b): this number is past the limit"),
        ("", "d,a,b\nx,$1,€2\n", "t.csv, row 2, column C (b): `€2` is in €, and the cells before it are in $"),
        ("", "d,a,b\nx,1,200,3\n", "t.csv, row 2 has 4 cells, but the header has 3"),
        ("", "d,a,b,\nx,1,200,3,\n", "t.csv, row 2 has 5 cells, but the header has 4"),
        ("", "d,a,b\nx,1,2\nx,3,4\n", "t.csv, row 3, column A (d): `x` is already the decision of row 2"),
        ("", "d,a,b\nx,1,2\n,3,4\n", "t.csv, row 3, column A (d): this decision has no name"),
        ("", "d,a,a\nx,1,2\n", "t.csv, row 1: columns B and C are each called `a`"),
        ("", "d,,,b\nx,1,2,3\ny,1,2,3\n", "t.csv, row 1, column B: this column has no heading"),
        ("", 'd,a\n"x,1\ny,2\n', "t.csv, row 2: a cell has an unmatched quote"),
        ("", 'd,a\n"x,1\ny,2\n"z,3\n', "t.csv, row 2: a cell has an unmatched quote"),
        ("", "d,a,b\n", "t.csv has a header, in row 1, and no rows below it"),
        ("", "\n,,\n", "t.csv is empty"),
        ("", "d\nx\n", "t.csv has no column of payoffs"),
        ("let x = 1\n", "d,a\nx,1\n", "t.csv, row 2, column A (d): `x` is already a number"),
        (OIL, "d,dry,wte\nx,1,2\n", "t.csv, row 1, column C: a heading must be an event"),
        (OIL, "d,dry,wet\nx,1,tbd\n", "t.csv, row 2, column C (wet): `tbd` is not a number"),
        (OIL, "d,dry\nx,1\n", "t.csv, row 1: no column applies when oil = wet"),
        (OIL, "d,dry,strike\nx,1,2\n", "t.csv, row 1, column C: this and `dry` both apply when oil = dry and strike"),
        (OIL, "d,else,else\nx,1,2\n", "t.csv, row 1, column C: `else` is there twice"),
    ],
)
def test_a_bad_payoff_table_is_named_by_row_and_column(before, table, message):
    save(table)
    (found,) = diagnostics(before + 'decisions from "t.csv"\nP(a) >= 0.1\nrank')
    assert found["message"].startswith(message)
    assert (found["line"], found["column"]) == (before.count("\n") + 1, 16)


@pytest.mark.parametrize(
    ("table", "names", "warning"),
    [
        ("d,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", "x y", "t.csv, row 4 is left out"),
        ("d,a,b\nx,1,2\ny,3,4\nTotal,9,9\n", "x y Total", "t.csv, row 4 is called `Total`, and is read"),
        ("d,a\nx,1\ny,3\nz,5\nall,9\n", "x y z all", "t.csv, row 5 is the sum of the rows above, and is read"),
        ("d,a\nx,1\n\nSource: made up\nIn thousands\n", "x", "t.csv: what stands from row 4 on is left out"),
        ("d,a,\nx,1,\ny,2,odd\nz,3,odd\n", "x y z", "t.csv, row 1, column C: this column holds no numbers"),
        ("d,a,b\nx,1,tbd\n", "x", "t.csv, row 1, column C: this column holds no numbers"),
    ],
)
def test_nothing_is_left_out_or_taken_for_data_in_silence(table, names, warning):
    save(table)
    assert list(payoffs('decisions from "t.csv"')) == names.split()
    (found,) = warnings('decisions from "t.csv"; show')
    assert found.startswith(warning)


# states from


def test_rows_without_names_are_numbered_and_files_are_joined():
    save("run,cost\n1,10\n2,20\n")
    save("run,effect,remark\n1,3,fine\n2,5,odd\n", "u.csv")
    shown = result('states from "t.csv", "u.csv"; decision d = cost * effect; show')
    assert (shown["variables"], shown["decisions"][0]["payoffs"]) == ({"state": ["s1", "s2"]}, [30, 100])


def test_named_rows_are_matched_by_name_past_the_row_numbers_that_r_writes():
    save('"","name","cost"\n"1","low",10\n"2","high",20\n')
    save("Name,Effect\nHIGH,5\nLow,3\n", "u.csv")
    assert payoffs('states from "t.csv", "u.csv"; decision d = cost * effect') == {"d": [30, 100]}
    assert payoffs('states high, low; states from "t.csv"; decision d = cost') == {"d": [20, 10]}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("e\n1\n", "u.csv has 1 row, but t.csv has 2 states"),
        ("n,e\na,1\nz,2\n", "u.csv, row 3, column A (n): `z` is not a state of t.csv"),
        ("c\n7\n8\n", "u.csv, row 1, column A: `c` is already a quantity"),
        ("n,e\na,1\nb,?\n", "u.csv, row 3, column B (e): `?` is not a number"),
        ("e,f\n1,1\nsome,2\n", "u.csv, row 3, column A (e): `some` is not a number"),
        ("n,e\na,#NAME?\nb,#NAME?\n", "u.csv, row 2, column B (e): `#NAME?` is a spreadsheet's error"),
        ("n,e,\na,1,2\nb,1,2\n", "u.csv, row 1, column C: this column of numbers has no heading"),
    ],
)
def test_a_bad_table_of_states(second, message):
    save("n,c\na,1\nb,2\n")
    save(second, "u.csv")
    found = error('states from "t.csv", "u.csv"')
    assert (found["message"], found["column"]) == (message, 22)


# observe from


def test_an_empty_or_na_cell_leaves_its_variable_open_and_an_empty_row_is_no_case():
    save("id,Strike,OIL\n1,yes,dry\n2,NA,Dry\n,,\n3,FALSE,\n4,,\n5,1, wet \n")
    assert counts() == [([2, 1], 2), ([1, 2], 2)]


def test_a_table_of_cases_is_the_same_as_typing_them():
    save("oil,strike\ndry,true\nwet,false\ndry,true\ndry,\n")
    blocks = OIL + "carnap oil lambda = 2 { P(dry) = 0.5 }; carnap strike given dry lambda = 1 {}\n"
    typed = "observe dry and strike: 2, wet and not strike: 1, dry: 1"
    assert results(blocks + 'observe from "t.csv"\nposterior') == results(blocks + typed + "\nposterior")


def test_a_variables_own_values_settle_what_a_cell_means():
    save("region;size\nNA;1.200\nEU;50,0\n")
    model = "variable region: NA, EU; variable size: 50, 1200; carnap region lambda = 1 {}; carnap size lambda = 1 {}\n"
    assert counts(model + 'observe from "t.csv"; posterior') == [([1, 1], 0), ([1, 1], 0)]
    assert "could be 1.2 or 1200" in error('variable size: 1.2, 50, 1200; observe from "t.csv"')["message"]


def test_an_assumption_settles_a_variable_that_a_case_leaves_open():
    save("oil,strike\n,true\nwet,false\n")
    assert counts(LEARNING.replace("carnap", "assume strike implies dry\ncarnap", 1))[0] == ([1, 1], 0)


def test_an_impossible_case_names_its_first_row():
    save("oil,strike\nwet,no\ndry,yes\ndry,yes\n")
    found = error(OIL + 'assume not (dry and strike)\nobserve from "t.csv"')
    assert (found["code"], found["where"]) == ("impossible-condition", "t.csv row 3")


def test_a_wrong_case_far_down_is_named_by_its_row():
    save("oil,note\n" + 'dry,"two\nlines"\n\n' * 10 + "wet,x\n" * 30_000 + "wett,x\n")
    found = error(LEARNING)
    assert found["message"] == "t.csv, row 30022, column A (oil): `wett` is not a value of oil"
    assert found["help"] == "did you mean wet?"


def test_columns_that_seem_meant_to_be_read_are_pointed_out():
    save("oil,strikes,count\ndry,no,30\ndry,no,2\n")
    assert warnings(LEARNING) == [
        "t.csv, row 1, column C: `count` is not read, and each row counts as one case",
        "t.csv, row 1, column B: `strikes` names no variable, and is not read",
    ]
    save("a,b\n1,2\n")
    assert error(LEARNING)["message"].startswith("no column of t.csv is named after a variable")


# for row from

PANEL = "Round,Who,Lower bound,upper\nfirst,ann,5%,\nFinal,ann,10%,20%\nFINAL,Bob,30%,NA\nfinal,bob,30%,40%\n"


def test_a_conflict_names_the_rows():
    save(PANEL)
    found = result("""variable x
        for row from "t.csv" if row.round = final and not missing(row.upper) {
            expert row.who { P(x) in [row."Lower bound", row.upper] }
        }
        check""")
    assert [(ref["text"], ref["where"]) for ref in found["conflicts"][0]["bounds"]] == [
        ("P(x) <= 0.2", "t.csv row 3"),
        ("P(x) >= 0.3", "t.csv row 5"),
    ]


@pytest.mark.parametrize("shape", ["{weights}\n{loop}", "{loop}\n{weights}"])
def test_an_expert_is_one_person_in_any_letter_case(shape):
    save(PANEL)
    loop = 'for row from "t.csv" { expert row.who { P(x) >= row.lower_bound } }'
    shown = result("variable x\n" + shape.format(loop=loop, weights="expert ANN weight 3 {}") + "\nshow")
    assert {name.lower(): weight for name, weight in shown["experts"].items()} == {"ann": 0.75, "bob": 0.25}


def test_cells_are_events_values_and_counts():
    save("kind,hit,n\nDRY,TRUE,3\nwet,FALSE,4\n")
    loop = 'for r from "t.csv" { observe r.kind and strike = r.hit: r.n }'
    assert counts(LEARNING.replace('observe from "t.csv"', loop)) == [([3, 4], 0), ([4, 3], 0)]


def test_a_cell_may_name_a_number_or_a_truth():
    save("phrase,counts\nLikely,TRUE\ncertain,FALSE\n")
    model = 'variable x; let likely = 0.7; for r from "t.csv" if r.counts { P(x) >= r.phrase }; bounds'
    assert result(model)["bounds"][0]["lower"] == 0.7


def test_a_missing_cell_is_an_error_unless_the_model_says_what_to_do():
    save(PANEL)
    found = error('variable x; for r from "t.csv" { P(x) <= r.upper }')
    assert found["message"].startswith("t.csv, row 2, column D (upper): the cell is empty")
    assert "if not missing(r.upper)" in found["help"]
    shown = result('variable x; for r from "t.csv" { E(x * (if missing(r.upper) then 1 else r.upper)) <= 0.1 }; show')
    assert shown["bounds"][1]["term"] == "E(x * (if false then 1 else 0.2))"


def test_a_missing_column_is_one_error():
    save(PANEL)
    (found,) = diagnostics('variable x; for r from "t.csv" { P(x) <= r.uper }')
    assert (found["message"], found["help"]) == ("t.csv has no column `uper`", "did you mean `upper`?")


def test_an_error_in_the_filter_names_the_row_and_a_filter_that_keeps_nothing_is_pointed_out():
    save(PANEL)
    assert error('variable x; for r from "t.csv" if r.who > 1 { P(x) >= 0 }')["where"] == "t.csv row 2"
    assert warnings('variable x; for r from "t.csv" if r.round = last { P(x) >= 0 }') == [
        "no row of t.csv meets this condition"
    ]


# Files


def test_a_path_leads_from_the_file_that_names_it():
    Path("parts").mkdir()
    save("d,a\nx,1\n", "parts/t.csv")
    save('decisions from "t.csv"', "parts/options.cwp")
    assert payoffs('include "parts/options.cwp"') == {"x": [1]}


@pytest.mark.parametrize("is_old", [False, True])
def test_a_session_sees_a_file_change_even_if_its_size_does_not(is_old):
    session, seen = Session(), []
    for number in 1, 2:
        save(f"d;a\nx;{number}\n" if number == 1 else f"d,a\nx,{number}\n")
        save(f"let more = {number}0", "more.cwp")
        if is_old:
            os.utime("t.csv", (number, number))
        (found,), _ = session.run(Source("m.cwp", 'include "more.cwp"; decisions from "t.csv"; bounds E(x + more)'))
        seen.append(found.bounds[0].lower)
    assert seen == [11, 22]


@pytest.mark.parametrize(
    ("path", "code"), [("gone.csv", "unreadable-file"), (".", "unreadable-file"), ("t.csv", "bad-table")]
)
def test_what_is_no_table(path, code):
    Path("t.csv").write_bytes(bytes(range(256)) * 9)
    assert [each["code"] for each in diagnostics(f'decisions from "{path}"; rank')] == [code]


def test_a_table_past_a_limit_is_refused(monkeypatch):
    with open("big.csv", "wb") as stream:
        stream.truncate(limits.TABLE_BYTES + 1)
    assert error('variable x; observe from "big.csv"')["code"] == "limit"
    monkeypatch.setattr(limits, "DECISIONS", 2)
    save("d,a\nx,1\ny,2\n")
    assert run('decisions from "t.csv"; show')["diagnostics"] == []
    save("d,a\nx,1\ny,2\nz,3\n")
    assert error('decisions from "t.csv"')["message"] == "t.csv has more rows than the limit of 2 decisions"


@pytest.mark.parametrize(
    ("table", "declared", "body", "expected"),
    [
        ("g,p\nAA,0.1\nAa,0.2\naa,0.3\n", "variable x: AA, Aa, aa", "P(x = r.g) >= r.p", [0.1, 0.2, 0.3]),
        ("g,p\nAa,0.2\naa,0.3\n", "variable x: Aa, aa", "P(r.g) >= r.p * (r.g = aa)", [0, 0.3]),
        ("k,p\ncost,0.3\nprice,0.4\n", "variable x; let cost = 5; let price = 5", "P(x) >= r.p * (r.k = cost)", [0.3]),
        ("k,p\ncost,0.3\nprice,0.4\n", "variable x; let cost = 5; let price = 7", "P(x) >= r.p * (r.k = 5)", [0.3]),
        ("k,p\nLast round,0.3\nfirst,0.4\n", "variable x", "P(x) >= r.p * (r.k = last_round)", [0.3]),
        (
            "k,v\nx,Dry\ny,TRUE\nz,0\n",
            "variable x: dry, wet; variable y, z",
            "P(r.k = r.v) <= 0.25",
            [0, 0.75, 0, 0.75],
        ),
    ],
)
def test_a_cell_is_compared_as_what_it_names(table, declared, body, expected):
    save(table)
    found = result(f'{declared}; for r from "t.csv" {{ {body} }}; bounds')
    assert [each["lower"] for each in found["bounds"]] == pytest.approx(expected)


def test_rows_are_matched_by_the_states_names_in_whichever_column():
    save("cost,scenario\n9,Harsh\n1,mild\n")
    assert payoffs('states mild, harsh; states from "t.csv"; decision d = cost') == {"d": [1, 9]}


TWO_CELLS = 'variable oil: dry, wet; variable rain, snow; variable n: 1..3; for r from "t.csv" {}; bounds'


@pytest.mark.parametrize(
    ("cells", "statement", "culprit"),
    [
        ("oil,dyr", "P(r.k = r.v) <= 0.2", "r.v"),
        ("oil,dyr", "P(rain or r.v != r.k) >= 0.2", "r.v"),
        ("oil,dyr", "decision d = if r.k = r.v then 1 else 0", "r.v"),
        ("oil,7", "P(r.k = r.v) <= 0.2", "r.v"),
        ("rain,ture", "P(r.k = r.v) <= 0.2", "r.v"),
        ("n,two", "P(r.k = r.v) <= 0.2", "r.v"),
        ("oil,dry", "P(r.k = dyr) <= 0.2", "dyr"),
        ("oill,dry", "P(r.k = r.v) <= 0.2", "r.k"),
        ("nn,2", "P(r.k = r.v) <= 0.2", "r.k"),
    ],
)
def test_a_misspelt_cell_is_no_event(cells, statement, culprit):
    save(f"k,v\n{cells}\n")
    model = TWO_CELLS.format(f"{{ {statement} }}")
    assert model[error(model)["column"] - 1 :].startswith(culprit)


@pytest.mark.parametrize("event", ["r.k = r.v", "n = r.v"])
def test_a_cell_that_a_numeric_variable_never_equals_is_warned_of(event):
    save("k,v\nn,7\n")
    found = run(TWO_CELLS.format(f"{{ P({event}) <= 0.2 }}"))["diagnostics"]
    assert [each["message"] for each in found] == ["n is never 7 (t.csv row 2)"]


def test_two_cells_that_name_variables_compare_them():
    save("k,v\nrain,snow\n")
    found = result(TWO_CELLS.format("{ P(r.k = r.v) <= 0.2 }") + " P(rain = snow)")
    assert found["bounds"][0]["upper"] == pytest.approx(0.2)


@pytest.mark.parametrize("test", ["r.k = r.v", "r.k = final", "r.k != oil"])
def test_a_filter_compares_cells_as_text(test):
    save("k,v,p\noil,dyr,0.9\noil,dry,0.8\nfinal,final,0.3\n")
    found = result(TWO_CELLS.format(f"if {test} {{ P(rain) >= r.p }}") + " P(rain)")
    assert found["bounds"][0]["lower"] == pytest.approx(0.3)
