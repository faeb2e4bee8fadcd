"""The Python interface."""

import json
import pickle
import subprocess
import sys
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, cwp

import cwplang
import cwplang.api
from cwplang.repl.shell import Shell

OIL = "variable oil: dry, wet\nP(wet) in [0.2, 0.4]\nlet cost = 70\ndecision drill = 200 * wet - cost\ndecision sell = 0\n"
EVERY_QUERY = f"""{OIL}carnap lambda = 1 {{}}
expert ann {{ P(wet) >= 0.3 }}; expert bob {{ P(wet) <= 0.25 }}
check; reconcile; rank; bounds; mbr P(wet); infer P(wet) >= 0.1; posterior; show; explain drill; choose
recommend; tornado P(wet)
ask at 0.2; value; sweep cost in [10, 90]; panel; audit {{ P(wet) = 0.5; after wet: P(wet) = 0.4 }}"""
EXAMPLES = ["diagnosis_two_tests", "wildcatter_tree", "fault_tree", "mitigation", "panel_from_csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def every_answer():
    return cwplang.run(EVERY_QUERY)


def ends(results):
    found = results[cwplang.Bounds].bounds[0]
    return found.lower, found.upper


def refusal(text, **options):
    with pytest.raises(cwplang.ModelError) as caught:
        cwplang.run(text, **options)
    return caught.value.diagnostics[0].message


def without_files(data):
    if isinstance(data, dict):
        return {key: without_files(value) for key, value in data.items() if key != "file"}
    return list(map(without_files, data)) if isinstance(data, list) else data


def test_importing_the_package_imports_nothing_else():
    code = (
        "import sys, cwplang; print([name for name in sys.modules if name.startswith(('cwplang.', 'numpy', 'flint'))])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_package_hands_out_all_of_the_interface():
    assert cwplang.__all__ == cwplang.api.__all__
    assert all(getattr(cwplang, name) is getattr(cwplang.api, name) for name in cwplang.__all__)
    assert not hasattr(cwplang, "solve")


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_command_the_repl_and_python_give_one_document(name, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    path = Path(f"{name}.cwp")
    document = json.loads(cwp("run", path, "--json").stdout)
    assert cwplang.load(path).to_dict() == document
    assert without_files(cwplang.run(path.read_text()).to_dict()) == without_files(document)
    assert without_files(cwplang.Session().add(path.read_text()).to_dict()) == without_files(document)
    shell = Shell()
    with redirect_stdout(StringIO()):
        shell.say(path.read_text())
    assert without_files(cwplang.Results(shell.results).to_dict()) == without_files(document)


def test_results_print_as_the_command_prints_them():
    path = ROOT / "examples" / "mitigation.cwp"
    assert f"{cwplang.load(path)}\n" == cwp("run", path).stdout


def test_an_error_carries_the_commands_document():
    Path("bad.cwp").write_text("variable x\nP(x) >= 30\nP(y) >= 0")
    with pytest.raises(cwplang.ModelError, match=r"did you mean 30%\?") as caught:
        cwplang.load("bad.cwp")
    assert caught.value.to_dict() == json.loads(cwp("run", "bad.cwp", "--json").stdout)
    assert [each.span.line for each in caught.value.diagnostics] == [2, 3]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(cwplang.ModelError, match=r"did you mean bad\.cwp"):
        cwplang.load("bda.cwp")
    assert "of type PosixPath" in refusal(Path("bad.cwp")).replace("Windows", "Posix")


def test_finding_an_answer():
    results = cwplang.run(OIL + "bounds; rank; P(wet) >= 0.38; rank")
    assert [type(answer) for answer in results] == [cwplang.Bounds, cwplang.Rank, cwplang.Rank]
    assert results[cwplang.Rank] is results["rank"] is results[-1]
    assert results[-1].headline.startswith("drill is best")
    assert len(results[1:].to_dict()["results"]) == 2
    with pytest.raises(KeyError, match="the model asks bounds and rank"):
        results[cwplang.Check]


def test_queries_replace_the_models_own():
    assert [answer.query for answer in cwplang.run(OIL + "rank", queries=["check", "value"])] == ["check", "value"]
    assert ends(cwplang.run(OIL + "rank", queries="bounds E(drill)")) == (-30, 10)


# Values


@pytest.mark.parametrize(
    "cost", [50, 50.0, np.int8(50), np.float32(50), np.array(50.0), Fraction(50), Decimal(50), "100/2"]
)
def test_a_value_overrides_a_let(cost):
    assert ends(cwplang.run(OIL + "bounds E(drill)", values={"cost": cost})) == (-10, 30)


@pytest.mark.parametrize(
    "kind", [list, tuple, np.array, np.float32, pd.Series, lambda p: pd.Series(p, dtype="float32")]
)
def test_a_float_means_the_decimal_that_it_prints_as(kind):
    model = "states a, b, c; P(a) = 0.1; P(b) = 0.2; P(c) = 0.7; E(p) = 0.54; check"
    assert cwplang.run(model, values={"p": kind([0.1, 0.2, 0.7])})[cwplang.Check].verdict == "coherent"


def test_an_array_is_an_interval_or_something_to_run_over_and_a_value_can_be_swept():
    values = {"belief": np.array([0.2, 0.4]), "sizes": range(1, 3), "fee": 0}
    model = "variable x; P(x) in belief; for s in sizes { decision d[s] = s * (x - fee) }; sweep fee in [0.1, 0.5]"
    assert [cell.best for cell in cwplang.run(model, values=values)["sweep"].cells] == [("d[2]",), ("d[1]",)]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (float("nan"), "values['cost'] is nan"),
        ([1, float("inf")], "values['cost'][1] is inf"),
        (None, "values['cost'] is None"),
        ("1; rank", "values['cost'] is '1; rank'"),
        (np.eye(2), "values['cost'][0] is of type ndarray"),
        (1j, "values['cost'] is of type complex"),
        ([], "values['cost'] is empty"),
        ({1, 2}, "values['cost'] is a set"),
        (pd.Series({"wet": 1, "dry": 2}), "values['cost'] is a Series with labels"),
        (pd.Series([100, 200, 200], name="demand").value_counts(), "values['cost'] is a Series with labels"),
    ],
)
def test_a_value_that_is_no_number(value, message):
    assert refusal(OIL, values={"cost": value}).startswith(message)


def test_what_the_model_never_uses_is_a_warning():
    with pytest.warns(cwplang.ModelWarning) as caught:
        results = cwplang.run(OIL + "# costs\nrank", values={"costs": 1}, tables={"t.csv": [{"a": 1}]})
    assert "did you mean 'cost'?" in str(caught[0].message)
    assert caught[0].filename == __file__
    assert [each.message for each in results.diagnostics] == [
        "the model never uses values['costs']",
        "the model never uses tables['t.csv']",
    ]


# Tables

ROWS = [{"option": "drill", "dry": -70, "wet": 1.234}, {"option": "sell", "dry": 0.1, "wet": 0}]


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).set_index("option"),
        pd.DataFrame(ROWS).set_index("option").rename_axis(None),
        pd.DataFrame(ROWS, index=[7, 3]).convert_dtypes(),
        pd.DataFrame(ROWS).to_dict("list"),
    ],
)
def test_a_table_stands_in_for_its_file(table):
    model = 'decisions from "data/t.csv"; P(wet) >= 0.9; rank; show'
    found = cwplang.run(model, tables={"data/t.csv": table}).to_dict()
    Path("data").mkdir()
    pd.DataFrame(ROWS).to_csv("data/t.csv", index=False)
    assert found == cwplang.run(model).to_dict()


def test_missing_cells_in_a_frame():
    frame = pd.DataFrame({"x": pd.array([True, None, False, True]), "n": [1.0, 2.0, np.nan, 1.0], "id": range(4)})
    model = 'variable x; variable n: 1, 2; carnap x lambda = 1 {}; carnap n lambda = 1 {}; observe from "t"; posterior'
    updates = cwplang.run(model, tables={"t": frame})[cwplang.Posterior].updates
    assert [([value.count for value in each.values], each.skipped) for each in updates] == [([1, 2], 1), ([2, 1], 1)]
    assert refusal('states from "t"', tables={"t": frame[["id", "n"]]}) == "t, row 4, column B (n): the cell is empty"


@pytest.mark.parametrize("table", ["t.csv", [[1, 2]], 3, {"a": [1], "b": [1, 2]}, [], pd.DataFrame({("a", "b"): [1]})])
def test_what_is_no_table(table):
    with pytest.raises(cwplang.ModelError) as caught:
        cwplang.run('states from "t"', tables={"t": table})
    assert [each.code for each in caught.value.diagnostics] == ["bad-table"]


# Answers


def test_every_query_has_a_class_a_frame_and_a_display(every_answer):
    assert {type(answer) for answer in every_answer} == set(cwplang.Answer.__subclasses__())
    assert [answer.to_dict() for answer in every_answer] == every_answer.to_dict()["results"]
    for answer in every_answer:
        assert len(answer.to_frame()) or answer.query == "explain"
        assert answer.query in answer._repr_html_()
    assert len(every_answer.to_frame()) == sum(len(answer.to_frame()) for answer in every_answer)


def test_what_the_frames_hold():
    results = cwplang.run(OIL + "check; rank; choose maximin; sweep cost in [10]")
    assert results["check"].to_frame().shape == (0, 6)
    assert results["rank"].to_frame()[["name", "rank"]].values.tolist() == [["drill", 1], ["sell", 1]]
    chosen = results["choose"].to_frame()[["name", "lower", "upper", "maximin"]]
    assert chosen.values.tolist() == [["drill", -30, 10, False], ["sell", 0, 0, True]]
    assert results["sweep"].to_frame().iloc[0].to_dict() == {
        "cost": 10,
        "decision": "drill",
        "distance": 0,
        "best": True,
    }


def test_a_plot_is_a_figure_that_a_notebook_can_show():
    results = cwplang.run(OIL + "mbr P(wet); infer P(wet) >= 0.1")
    assert results.plot()._repr_png_().startswith(b"\x89PNG")
    assert results[1:].plot() is None


def test_a_name_is_not_markup_in_a_notebook():
    html = cwplang.run('variable x; P(x) = 0.5; decision "<b onclick=1>" = x; decision e = 0; rank')._repr_html_()
    assert "<b onclick" not in html
    assert "&lt;b onclick" in html


# Sessions


def test_a_session_grows_and_replaces_as_the_repl_does():
    session = cwplang.Session(values={"prize": 200})
    assert len(session.add(OIL.replace("200", "prize"))) == 0
    assert ends(session.add("E(drill)")) == (-30, 10)
    assert ends(session.add("let cost = 50\nbounds E(drill)")) == (-10, 30)
    assert ends(cwplang.run(session.text, values={"prize": 200})) == (-10, 30)
    assert session.undo()
    assert ends(session.add("E(drill)")) == (-30, 10)
    session.reset()
    assert session.text == ""
    assert not cwplang.Session().undo()


def test_a_call_that_fails_leaves_the_session_as_it_was():
    session = cwplang.Session()
    session.add(OIL)
    with pytest.raises(cwplang.ModelError) as caught:
        session.add("P(wet) >= 0.3\nP(wte) >= 0.1")
    assert (caught.value.diagnostics[0].span.line, session.text) == (7, OIL)


def test_a_session_saves_and_loads_with_its_paths():
    Path("t.csv").write_text("d,a\nx,3\n")
    Path("models").mkdir()
    session = cwplang.Session()
    session.add('decisions from "t.csv"\nbounds E(x)')
    session.save("models/m.cwp")
    assert ends(cwplang.load("models/m.cwp")) == ends(cwplang.Session().load("models/m.cwp")) == (3, 3)


def test_a_path_given_to_run_is_sent_to_load():
    with pytest.raises(cwplang.ModelError, match="call `load`"):
        cwplang.run("examples/nau.cwp")


def test_a_judgment_among_the_queries_is_not_cited_as_a_line_of_the_model():
    (found,) = cwplang.run("variable a; P(a) >= 0.6", queries="P(a) <= 0.2; check")
    assert "lines 1 and <query>:1" in found.headline


def test_series_with_different_labels_are_not_joined_by_position():
    columns = {"cost": pd.Series({"dry": 1, "wet": 2}), "gain": pd.Series({"wet": 20, "dry": 10})}
    with pytest.raises(cwplang.ModelError, match="labelled differently"):
        cwplang.run('states from "t.csv"', tables={"t.csv": columns})


def test_a_session_keeps_its_tables_for_a_model_from_another_folder():
    Path("models").mkdir()
    Path("models/t.csv").write_text("d,a\nx,3\n")
    Path("models/m.cwp").write_text('decisions from "t.csv"\nbounds E(x)')
    session = cwplang.Session(tables={"t.csv": [{"d": "x", "a": 7}]})
    assert ends(session.load("models/m.cwp")) == (7, 7)
    with pytest.warns(cwplang.ModelWarning, match="never uses tables"):
        assert ends(cwplang.Session(tables={"u.csv": [{"d": "x", "a": 7}]}).load("models/m.cwp")) == (3, 3)


def test_a_session_refuses_a_new_let_that_a_value_would_override():
    session = cwplang.Session(values={"cost": 80})
    session.add("let cost = 70; let fee = 1")
    session.add("let fee = 2")
    with pytest.raises(cwplang.ModelError, match="set by `values`"):
        session.add("let cost = 30")
    assert session.text == "let cost = 70; let fee = 2\n"
