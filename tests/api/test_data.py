"""Data from Python is read as it was meant or refused, and a session keeps to it."""

import os
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest

import cwplang
from cwplang.repl.shell import Shell

pytestmark = pytest.mark.filterwarnings("error::cwplang.ModelWarning")

ORDERS = {"low": [1, 2], "high": [5, 9]}
OIL = "variable oil: dry, wet\nP(wet) = 0.5\nlet cost = 70  # quoted\ndecision drill = 200 * wet - cost\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def payoffs(table, text='decisions from "t.csv"', **more):
    shown = cwplang.run(text + "\nshow", tables={"t.csv": table, **more})[cwplang.Show]
    return {each.name: list(each.payoffs) for each in shown.decisions}


def lower(results):
    return results[cwplang.Bounds].bounds[0].lower


# Indexes


@pytest.mark.parametrize("as_table", [lambda frame: frame, dict])
def test_an_index_that_may_name_the_decisions_is_refused_and_both_ways_out_work(as_table):
    frame = pd.DataFrame(ORDERS, index=[100, 200])
    with pytest.raises(cwplang.ModelError, match=r"(?s)could be named by the\s+index.*rename_axis.*reset_index"):
        payoffs(as_table(frame))
    assert payoffs(as_table(frame.rename_axis("order"))) == {"100": [1, 5], "200": [2, 9]}
    assert payoffs(as_table(frame.reset_index(drop=True))) == {"1": [5], "2": [9]}


def test_an_index_that_filtering_or_sorting_left_is_passed_over_where_it_cannot_matter():
    frame = pd.DataFrame({"order": [100, 200, 300], "low": [3, 2, 1]})
    assert payoffs(frame.sort_values("low")) == {"300": [1], "200": [2], "100": [3]}
    assert payoffs(frame[1:], 'states from "t.csv"; decision d = low') == {"d": [2, 1]}
    assert payoffs(frame[1:], 'variable x; for r from "t.csv" { decision d[r.order] = r.low * x }')["d[300]"] == [0, 1]


def test_rows_with_different_indexes_are_not_joined_by_position():
    cost, gain = pd.Series([1, 2], index=[0, 1]), pd.Series([20, 10], index=[1, 0])
    text = 'states from "t.csv"{}; decision d = gain - cost'
    with pytest.raises(cwplang.ModelError, match="labelled differently"):
        payoffs({"cost": cost, "gain": gain}, text.format(""))
    with pytest.raises(cwplang.ModelError, match="is not that of"):
        payoffs(cost.to_frame("cost"), text.format(', "u.csv"'), **{"u.csv": gain.to_frame("gain")})
    assert payoffs(cost.to_frame("cost").join(gain.rename("gain")), text.format("")) == {"d": [9, 18]}
    with pytest.raises(cwplang.ModelError, match="a Series with labels"):
        cwplang.run("states a, b; decision d = gain", values={"gain": gain})


def test_series_keep_their_labels():
    assert payoffs({"low": pd.Series({"x": 1, "y": 2}), "high": pd.Series({"x": 5, "y": 9})}) == {
        "x": [1, 5],
        "y": [2, 9],
    }


# Frames


def test_a_polars_frame_and_series():
    frame = pl.DataFrame({"option": ["x", "y"], "low": pl.Series([0.1, 2], dtype=pl.Float32), "high": [5, 9]})
    assert payoffs(frame) == {"x": [0.1, 5], "y": [2, 9]}
    assert lower(cwplang.run("states a, b; bounds E(p)", values={"p": frame["low"]})) == 0.1
    with pytest.raises(cwplang.ModelError, match="the cell is empty"):
        payoffs(frame.with_columns(high=pl.Series([5, None])))
    with pytest.raises(cwplang.ModelError, match="collect"):
        payoffs(frame.lazy())


def test_reconcile_gives_each_judgment_as_stated_and_as_revised():
    text = "variable a, b\nP(a) >= 0.6\nP(a) <= 0.2\nP(b) in [0.1, 0.5] @ 0.5\nreconcile"
    frame = cwplang.run(text)[cwplang.Reconcile].judgments_frame()
    assert frame[["line", "term", "side", "confidence", "stated"]].values.tolist() == [
        [2, "P(a)", "lower", 1, 0.6],
        [3, "P(a)", "upper", 1, 0.2],
        [4, "P(b)", "lower", 0.5, 0.1],
        [4, "P(b)", "upper", 0.5, 0.5],
    ]
    met = 1 / (1 + (8 / 3) ** 0.5)
    assert frame["revised"].tolist() == pytest.approx([met, met, 0.1, 0.5], rel=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "states a, b; P(a) >= 2 * P(b); P(b) >= 0.6; reconcile",
        "variable a; expert x { P(a) >= 0.6; P(a) <= 0.2 }; expert y { P(a) = 0.5 }; reconcile by x",
        "variable a; utility on [0, 9] { U(3) >= 0.6; U(4) <= 0.2 }; reconcile utility",
    ],
)
def test_the_judgments_frame_holds_every_revision(text):
    answer = cwplang.run(text)[cwplang.Reconcile]
    changed = answer.judgments_frame().query("stated != revised")
    assert changed["revised"].tolist() == [each.revised for each in answer.revisions] != []


# Values


@pytest.mark.parametrize("block", ["for i in 1..2 {}", "expert ann {}"])
@pytest.mark.parametrize("inside", ["let p = 0.1; P(a) >= p", 'include "more.cwp"; P(a) >= p'])
def test_a_value_for_a_let_inside_a_block_is_an_error(block, inside):
    Path("more.cwp").write_text("let p = 0.1")
    text = "variable a\n" + block.format(f"{{ {inside} }}") + "\nbounds"
    for run in lambda: cwplang.run(text, values={"p": 0.3}), lambda: cwplang.Session(values={"p": 0.3}).add(text):
        with pytest.raises(cwplang.ModelError) as caught:
            run()
        assert (caught.value.diagnostics[0].code, caught.value.diagnostics[0].span.text) == ("bad-override", "p")


@pytest.mark.parametrize(
    "rest", ["for i in 1..2 { let p = p / 3 }; P(a) >= p", "for i in 1..2 { let q = p; P(a) >= q }"]
)
def test_a_value_that_is_used_may_be_hidden_elsewhere(rest):
    assert lower(cwplang.run(f"variable a; {rest}; bounds", values={"p": 0.3})) == 0.3


def test_a_session_tells_of_a_misspelt_name_when_it_answers():
    session = cwplang.Session(values={"cots": 10})
    session.add(OIL)
    with pytest.warns(cwplang.ModelWarning, match="did you mean 'cost'"):
        session.add("E(drill)")


def test_a_name_that_only_the_query_uses_is_used():
    session = cwplang.Session(values={"fee": 10})
    session.add(OIL)
    assert lower(session.add("E(drill - fee)")) == 20


def test_a_saved_session_answers_as_the_session_does():
    session = cwplang.Session(values={"cost": "1/3", "the fee": -2, "bonus": [0.1, 4], "k[2]": 3})
    answered = session.add(OIL + 'bounds E(drill + "the fee"^2 + bonus + k[2])')
    session.save("m.cwp")
    assert lower(cwplang.load("m.cwp")) == lower(answered) == pytest.approx(100 - 1 / 3 + 4 + 2.05 + 3)
    assert "let cost = 1/3  # quoted\n" in Path("m.cwp").read_text()


def test_a_value_that_cannot_be_saved_is_refused_and_a_table_is_told_of():
    Path("oil.cwp").write_text(OIL)
    session = cwplang.Session(values={"cost": 10})
    session.add('include "oil.cwp"')
    with pytest.raises(cwplang.ModelError, match="hold the value of cost"):
        session.save("m.cwp")
    assert not Path("m.cwp").exists()
    session = cwplang.Session(tables={"t.csv": ORDERS})
    session.add('states from "t.csv"')
    with pytest.warns(cwplang.ModelWarning, match="is not saved with the model"):
        session.save("m.cwp")


# Sessions and their files


def test_a_dropped_query_is_told_of():
    session = cwplang.Session()
    session.add("variable a, b; let e = a\nbounds P(b | e)")
    with pytest.warns(cwplang.ModelWarning, match=r"dropped a query that no longer applies: bounds\s+P\(b \| e\)"):
        session.add("let e = 5")
    assert "bounds" not in session.text


@pytest.mark.parametrize("is_old", [False, True])
def test_a_session_answers_from_its_files_as_they_are_now(is_old):
    def write(name, text):
        Path(name).write_text(text)
        if is_old:
            os.utime(name, (1, 1))

    write("t.csv", "d,a\nx,1\n")
    write("more.cwp", "let more = 10")
    session = cwplang.Session()
    session.add('decisions from "t.csv"; include "more.cwp"')
    session.add("let other = 0")
    assert lower(session.add("bounds E(x + more)")) == 11
    write("t.csv", "d,a\nx,22\n")
    assert lower(session.add("bounds E(x + more)")) == 32
    write("more.cwp", "let more = 100")
    assert lower(session.add("E(x + more)")) == 122
    assert session.undo()
    assert "other" not in session.text
    assert lower(session.add("E(x + more)")) == 122
    write("t.csv", "d,a\nx,tbd\ny,3\n")
    with pytest.raises(cwplang.ModelError, match="`tbd` is not a number"):
        session.add("E(x)")
    write("t.csv", "d,a\nx,4\ny,3\nTotal,7\n")
    with pytest.warns(cwplang.ModelWarning, match="is left out"):
        assert lower(session.add("E(x)")) == 4
    Path("t.csv").unlink()
    assert lower(session.add("E(x)")) == 4


def test_so_does_the_repl():
    shell = Shell()
    Path("t.csv").write_text("d,a\nx,1\n")
    shell.say('decisions from "t.csv"')
    Path("t.csv").write_text("d,a\nx,2\n")
    shell.say("E(x)")
    assert shell.results[0].bounds[0].lower == 2


@pytest.mark.parametrize(
    ("typed", "path"), [(r"data\t.csv", None), (r'"C:\my data\t.csv"', r"C:\my data\t.csv"), ("b.xlsx#Costs", None)]
)
def test_the_cell_magic_keeps_a_path_whole(typed, path):
    magics = []
    namespace = {"frame": [{"d": "x", "a": 7}]}
    cwplang.load_ipython_extension(
        SimpleNamespace(user_ns=namespace, register_magic_function=lambda magic, *_: magics.append(magic))
    )
    assert lower(magics[0](f"{typed}=frame  # it's made up", f'decisions from "{path or typed}"; bounds E(x)')) == 7
