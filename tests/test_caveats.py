"""A right answer must not mislead: what it rests on is said with it."""

import pytest
from support import cwp, result

PANEL = """variable breach
decision insure = -6
decision bear = -1000 * breach
expert cautious { P(breach) >= 1% @ 0.3 }
expert calm weight 4 { P(breach) <= 0.2% }
"""


def text(model):
    return " ".join(cwp("run", "-", input=model).stdout.split())


@pytest.mark.parametrize("query", ["rank", "choose", "panel"])
def test_a_winner_that_hangs_on_a_stiff_bound_is_flagged(query):
    assert result(PANEL + query)["best_with_range_stakes"] == ["bear"]
    assert "with `stakes range`, bear comes first" in text(PANEL + query)


def test_even_stakes_are_not_tried_again():
    assert result(PANEL + "stakes range\nrank")["best_with_range_stakes"] is None


def test_advice_from_a_reconciled_model_is_called_a_compromise():
    said = text(PANEL + "choose\nvalue\nask")
    assert said.count("This is a compromise") == 2
    assert "a compromise pins P(breach)" in said


def test_value_says_that_strategies_took_no_part():
    model = "variable a, t; P(a) = 0.5; decision go = 2 * a - 1; decision stop = 0\n"
    model += "decision plan = pick(go, stop | t); value of a"
    assert "4 strategies made by `pick` took no part" in text(model)


def test_a_decision_on_learned_probabilities_mentions_sampling_error():
    model = "variable fails\ndecision run = -1000 * fails\ndecision fix = -30\ncarnap lambda = 2 { P(fails) <= 10% }\n"
    assert "sampling error" in text(model + "observe not fails: 10\nrank")
    assert "sampling error" not in text(model + "rank")


def test_an_included_files_lines_are_cited_by_its_name(tmp_path):
    (tmp_path / "part.cwp").write_text("variable a\nP(a) >= 0.6\n")
    (tmp_path / "main.cwp").write_text('include "part.cwp"\nP(a) <= 0.2\ncheck\nreconcile\n')
    said = " ".join(cwp("run", tmp_path / "main.cwp").stdout.split())
    assert "lines 2 and part.cwp:2" in said
    assert "# in place of line part.cwp:2" in said


@pytest.mark.parametrize(
    "model",
    [
        "variable a\ncarnap lambda = 2 { P(a) >= 0.6 }\nobserve a: 5\nP(a) <= 0.1\n",
        "variable a, b\nP(a) = 0.5\nP(b) = 0.5\nP(a, b) = 0.4\nindependent a, b\n",
    ],
)
def test_pasting_in_place_of_what_derived_a_bound_ends_the_contradiction(model):
    lines = model.split("\n")
    for each in result(model + "reconcile")["replacements"]:
        lines[each["line"] - 1] = "; ".join(each["judgments"])
    assert result(model + "check")["verdict"] == "sure_loss"
    assert result("\n".join(lines) + "check")["verdict"] == "coherent"


def test_a_decision_outside_the_utility_is_refused_where_it_stands():
    done = cwp("lint", "-", input="variable a\nutility [0: 0, 10: 1]\ndecision big = 11 * a\ncheck")
    assert "error[outside-utility]" in done.stderr
