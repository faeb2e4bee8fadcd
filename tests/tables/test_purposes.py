"""What a row or a column is for: payoffs, probabilities, a summary, a label or a count."""

from pathlib import Path

import pandas as pd
import pytest
from support import diagnostics, ends, result, run

import cwplang


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**tables):
    for name, rows in tables.items():
        Path(f"{name}.csv").write_text(rows.replace(" / ", "\n") + "\n")


def payoffs(table, before="", after=""):
    """The states, each decision's payoffs, and how many warnings there were."""
    write(t=table)
    found = run(f'{before}\ndecisions from "t.csv" {after}\nshow')
    (shown,) = found["results"]
    return shown["states"], {each["name"]: each["payoffs"] for each in shown["decisions"]}, len(found["diagnostics"])


def refusal(model, **tables):
    write(**tables)
    (error,) = diagnostics(model)
    assert error["severity"] == "error"
    return f"{error['message']}; {error['help']}"


CLEAN = ["dry", "wet"], {"a": [-70, 130], "b": [10, 20]}


@pytest.mark.parametrize(
    ("table", "warnings"),
    [
        ("plan,dry,wet,Total / a,-70,130,60 / b,10,20,30", 1),
        ("plan,dry,wet,AVERAGE / a,-70,130,30 / b,10,20,15", 1),
        ("plan,dry,wet,EMV ($) / a,-70,130,-3.3 / b,10,20,13.3", 1),
        ("plan,EV,dry,wet / a,-10,-70,130 / b,13,10,20", 1),
        ("plan,dry,wet,Sum,Mean / a,-70,130,60,30 / b,10,20,30,15", 2),
        ("plan,dry,wet,Expected value / a,-70,130,-10 / b,10,20,13 / Probability,0.7,0.3,", 1),
        ("plan,dry,wet / P(state),70%,30% / a,-70,130 / b,10,20", 0),
        ("plan,dry,wet / Probability (%),70,30 / a,-70,130 / b,10,20", 0),
        ("plan,dry,wet / a,-70,130 / b,10,20 / Max,10,130", 1),
        ("id,plan,dry,wet / 7,a,-70,130 / 3,b,10,20", 0),
        ("No.,Crop,dry,wet / 1,a,-70,130 / 2,b,10,20", 0),
        ("dry,wet,option / -70,130,a / 10,20,b", 0),
    ],
)
def test_what_stands_around_the_payoffs_is_no_payoff(table, warnings):
    assert payoffs(table) == (*CLEAN, warnings)


def test_the_names_of_summary_rows_do_not_make_numbered_decisions_text():
    _, decisions, warnings = payoffs("Order,10,20 / 100,5,1 / 200,2,7 / Probability,0.4,0.6 / Max,5,7 / Min,2,1")
    assert (decisions, warnings) == ({"100": [5, 1], "200": [2, 7]}, 2)


@pytest.mark.parametrize(
    ("table", "way_out"),
    [
        ("plan,dry,wet,Total / a,-70,130,61 / b,10,20,30", 'ignore "Total"'),
        ("plan,dry,wet,Average / a,-70,130,-10 / b,10,20,13", "declare the `states`"),
        ("plan,dry,wet,EV / a,-70,130,-10 / b,10,20,19", 'ignore "EV"'),
        ("plan,dry,wet,EV / Probability,0.50,0.50, / a,-70,130,-10 / b,10,20,13", 'ignore "EV"'),
        ("plan,dry,wet / Probability,0.7,0.7 / a,-70,130", "rename it"),
        ("plan,Outlay,dry,wet / a,90,-70,130 / b,5,10,20", 'ignore "Outlay"'),
        ("a,-70,130 / b,10,20", "put a row of names above it"),
        ("dry,wet,Crop / -70,130,a / 10,20,b", "head the names `decision`"),
    ],
)
def test_a_name_that_its_numbers_do_not_fit_is_refused_with_the_way_out(table, way_out):
    assert way_out in refusal('decisions from "t.csv"', t=table)


def test_a_declared_value_is_always_that_value():
    found = payoffs("plan,none,partial,total / a,0,-5,-5 / b,-1,-1,-2", "states none, partial, total")
    assert found == (["none", "partial", "total"], {"a": [0, -5, -5], "b": [-1, -1, -2]}, 0)
    assert payoffs("plan,Good,Average,Poor / a,100,50,0")[0] == ["Good", "Average", "Poor"]
    assert payoffs("plan,10,20 / a,1,2", "states 10, 20")[1] == payoffs(",10,20 / a,1,2")[1] == {"a": [1, 2]}
    assert list(payoffs("plan,dry,wet / P,3,4 / Q,5,1")[1]) == ["P", "Q"]


@pytest.mark.parametrize("declared", ["", "variable oil: dry, wet, soaking"])
def test_probabilities_are_sharp_judgments_that_cite_their_row(declared):
    write(t=f"plan,dry,{'else' if declared else 'wet'} / a,-70,130 / Probability,70%,30%")
    model = f'{declared}\ndecisions from "t.csv"\n'
    assert ends(result(model + "bounds E(a)")) == pytest.approx([-10, -10])
    (conflict,) = result(model + "P(dry) <= 0.5; check")["conflicts"]
    assert conflict["bounds"][0]["where"] == "t.csv row 3"


def test_rounded_probabilities_are_only_rounding():
    write(t="plan,x,y,z / Probability,0.33,0.33,0.33 / a,1,2,3")
    assert result('decisions from "t.csv"; check')["rounding"]


def test_ignore_leaves_columns_out_of_any_table():
    assert payoffs("plan,Outlay,dry,wet,Rank / a,9,-70,130,2 / b,1,10,20,1", after="ignore outlay, Rank") == (*CLEAN, 0)
    write(s="name,x,y / p,1,oops / q,2,3", c="a,b / yes,junk / no,junk")
    assert ends(result('states from "s.csv" ignore y; bounds E(x)')) == [1, 2]
    learning = 'variable a, b; carnap a lambda = 0 {}; observe from "c.csv" ignore b; bounds P(a)'
    assert ends(result(learning)) == [0.5, 0.5]
    assert "no column" in refusal('for row from "s.csv" ignore y { let z = row.y }')
    assert "did you mean `Outlay`" in refusal('decisions from "t.csv" ignore "Outly"')


@pytest.mark.parametrize(
    ("before", "costs", "effects"),
    [
        ("", "cost,scenario / 10,mild / 90,harsh", "effect,scenario / 9,harsh / 1,mild"),
        ("", "cost,scenario / 10,mild / 90,harsh", "case,effect / Harsh,9 / Mild,1"),
        ("", "year,cost / 2030,10 / 2040,90", "effect,year / 9,2040 / 1,2030"),
        ("", ",cost / 1,10 / 2,90", ",effect / 2,9 / 1,1"),
        ("", "name,sim,cost / mild,1,10 / harsh,2,90", "sim,effect / 2,9 / 1,1"),
        ("states 2030, 2040", "year,cost / 2040,90 / 2030,10", "when,effect / 2030,1 / 2040,9"),
        ("", "cost / 10 / 90", "effect / 1 / 9"),
    ],
)
def test_rows_are_matched_by_their_labels_wherever_these_stand(before, costs, effects):
    write(c=costs, e=effects)
    assert ends(result(f'{before}\nstates from "c.csv", "e.csv"\nbounds E(cost - 10 * effect)')) == [0, 0]


@pytest.mark.parametrize(
    ("costs", "effects", "third", "cause"),
    [
        ("cost,scenario / 10,mild / 90,harsh", "effect,scenario / 9,hrash / 1,mild", "x / 1 / 2", "not a state"),
        ("year,cost / 2030,10 / 2040,90", "year,effect / 2050,9 / 2030,1", "x / 1 / 2", "not a state"),
        ("name,cost / p,10 / q,90", "name,effect / q,9 / p,1", "x / 1 / 2", "has no labels"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(costs, effects, third, cause):
    assert cause in refusal('states from "c.csv" as c, "e.csv" as e, "x.csv"', c=costs, e=effects, x=third)


def test_a_frames_index_labels_declared_states():
    frame = pd.DataFrame({"cost": [90, 10]}, index=[2040, 2030])
    model = 'states 2030, 2040; states from "t"; bounds E(cost | state = 2030)'
    assert cwplang.run(model, tables={"t": frame})[0].bounds[0].lower == 10


def test_as_parts_tables_with_the_same_headings():
    write(c="old,new / 10,30 / 20,50", e="old,new / 0.5,0.6 / 0.4,0.7")
    model = 'states from "c.csv" as cost, "e.csv" as effect; uniform state; bounds E(100 * effect[new] - cost[new])'
    assert ends(result(model)) == [25, 25]
    assert "`as cost`" in refusal('states from "c.csv", "e.csv"')


@pytest.mark.parametrize("heading", ["count", "Number", "weight", "n", "No. of wells"])
def test_a_column_of_counts_is_read_or_refused(heading):
    model = 'variable x; carnap lambda = 0 {}; observe from "t.csv"'
    assert "`count " in refusal(model, t=f"x,{heading} / yes,30 / no,10")
    assert ends(result(f'{model} count "{heading}"; bounds')) == [0.75, 0.75]
    assert ends(result(f'{model} ignore "{heading}"; bounds')) == [0.5, 0.5]


def test_counts_add_up_and_their_total_is_not_one():
    write(t="x,n / yes,1.5 / no,1 / yes,1.5 / Total,4")
    assert ends(result('variable x; carnap lambda = 0 {}; observe from "t.csv" count n; bounds')) == [0.75, 0.75]
    assert "negative" in refusal('variable x; observe from "t.csv" count n', t="x,n / yes,-1")


def test_a_row_has_a_number_but_no_name():
    write(t="p / 60% /  / 70% / 95%")
    shown = result('variable a; for r from "t.csv" { expert who[index(r)] { P(a) >= r.p - index(r) / 10 } }; show')
    assert list(shown["experts"]) == ["who[1]", "who[2]", "who[3]"]
    for use in "expert r { P(a) = r.p }", "variable v[r]", "decision r = 1":
        found = diagnostics(f'variable a; for r from "t.csv" {{ {use} }}')
        assert "index(r)" in found[0]["help"]
