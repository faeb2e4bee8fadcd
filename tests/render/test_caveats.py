"""A right answer must not mislead: what it rests on is said with it."""

import re

import pytest
from support import cwp, diagnostics, result, text

PANEL = """variable breach
decision insure = -6
decision bear = -1000 * breach
expert cautious { P(breach) >= 1% @ 0.3 }
expert calm weight 4 { P(breach) <= 0.2% }
"""


@pytest.mark.parametrize(
    "query", ["rank", "choose", "value", "ask", "explain bear", "bounds", "mbr P(breach)", "reconcile"]
)
def test_an_answer_from_experts_who_disagree_says_so(query):
    said = text(PANEL + query)
    assert "averages experts who disagree, most of all cautious and calm (lines 4 and 5)" in said
    assert "compromise" not in said


def test_advice_that_least_loss_has_squeezed_is_called_a_compromise():
    said = text(PANEL + "settle least_loss\nchoose\nvalue\nask")
    assert said.count("This is a compromise") == 2
    assert "a compromise pins P(breach)" in said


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


INSURANCE = """variable breach
decision bare = -3000 * breach
decision insure = -300 * breach - 40
decision dearer = insure - 5
P(breach) in [0.5%, 2%]
"""
HARVEST = """settle least_loss; variable storm, rot
let bulk = 0
decision pick_now = 10
decision wait = if rot then bulk else 20
expert forecaster weight 2 { P(storm) >= 45% }
expert grower { P(storm) <= 40% @ 0.5; P(rot | storm) in [40%, 60%] }
"""


def test_criteria_that_disagree_are_named_with_their_sides_and_never_with_a_dominated_decision():
    assert text(INSURANCE + "choose").startswith(
        "choose (line 6) The criteria disagree: maximin chooses insure; maximax, hurwicz and regret choose bare."
    )


def test_a_strategy_is_spelt_out_next_to_its_own_name():
    model = "variable a, t; P(a) in [1%, 6%]; P(t | a) >= 0.9; P(t | not a) <= 0.1\ndecision stop = 0\n"
    model += "decision go = if a then -5000 else 200\ndecision plan = pick(go, stop | t) - 15; choose"
    assert "by every criterion. That is: if not t: go; if t: stop. Also allowed by interval: go" in text(model)


def test_explain_does_not_blame_a_decision_for_a_contradiction():
    assert "No decision is closer than wait" in text(HARVEST + "explain wait")


def test_explain_names_only_the_lines_that_move():
    model = "settle least_loss; states a, b, c\nexpert firm weight 9 { P(a) >= 0.6 }\nexpert soft { P(b) >= 0.3 }\n"
    said = text(model + "decision x = c\ndecision y = 0.2\nexplain x")
    assert "For x to catch up with y, line 3 must give way" in said
    assert "P(a) >= 0.6 the same" in said


def test_a_sweep_says_why_one_of_two_equal_distances_is_best():
    assert "Equal distances are ordered" in text(HARVEST + "sweep bulk in [-39]")
    assert "Equal distances are ordered" not in text(HARVEST + "sweep bulk in [0]")


def test_a_reports_conclusion_carries_the_sampling_error():
    model = "variable a\ndecision x = a\ndecision y = 0.5\ncarnap lambda = 0 {}\nobserve a\nrank"
    page = cwp("report", "-", input=model).stdout
    assert "sampling error" in page[page.index('id="conclusion"') : page.index('id="answer-1"')]


def test_a_term_is_worth_asking_about_if_a_decision_is_best_only_at_its_end():
    model = "variable a; P(a) in [0.2, 0.4]; decision x = a; decision y = 0.2; ask"
    assert "Ask about P(a): y can be best at 0.2; x anywhere from 0.2 to 0.4." in text(model)


CLOSE = "states a, b, c; decision x = [1, 0, 0]; decision y = [0, 1, 0]; let k = 1; P(a) <= 0.2; P(b) <= 0.2 - {}; {}"


@pytest.mark.parametrize("gap", ["1e-13", "1e-30"])
def test_ranks_whose_distances_look_equal_are_explained(gap):
    said = text(CLOSE.format(gap, "decision z = 0.5; rank"))
    assert "differ beyond the digits shown" in said
    assert "reconciled" not in said


def test_a_sweep_tells_close_distances_apart():
    assert "z 0.37500 0.37502 0 " in text(CLOSE.format("3e-5", "decision z = 0.5; sweep k in [1]"))


def test_a_sweep_of_an_unordered_list_claims_no_values_between_its_ends():
    said = text("let k = 0; decision far = abs(k - 50); decision near = 10; sweep k in [0, 100, 50]")
    assert "far from 0 to 40; then near from 40 to 60; then far from 60 to 100" in said


def test_experts_who_clash_under_a_condition_do_not_agree():
    said = text("variable a, b; expert al { P(a | b) >= 0.7 }; expert bo { P(a | b) <= 0.3 }; panel")
    assert "The experts disagree under a condition" in said
    assert "P(a | b): at most 0.3 for bo, and at least 0.7 for al" in said


TORN = "settle least_loss; variable a; utility on [0, 100] {{ U(50) >= 0.6; U(50) <= {} }}; "
TORN += "decision x = 100 * a; decision y = 50; {}"


@pytest.mark.parametrize("query", ["choose", "value", "ask", "explain x"])
def test_a_comparison_says_that_its_utility_is_a_compromise(query):
    assert result(TORN.format(0.6, query))["contradictions"] == []
    (found,) = result(TORN.format(0.5, query))["contradictions"]
    assert (found["verdict"], found["reconciled"]) == ("sure_loss", True)


@pytest.mark.parametrize("use", ["bet 100 on a ~ 50; bounds", "prefer x to y; bounds", "bounds E(U(x))"])
def test_any_other_use_of_a_contradictory_utility_is_warned_of(use):
    assert diagnostics(TORN.format(0.6, use)) == []
    assert [each["code"] for each in diagnostics(TORN.format(0.5, use))] == ["revised-utility"]


@pytest.mark.parametrize(("between", "codes"), [("", ["no-effect"]), ("bounds U(50);", [])])
def test_a_judged_utility_is_not_replaced_unasked_without_a_word(between, codes):
    model = f"utility on [0, 100] {{ U(50) >= 0.7 }}; {between} utility on [0, 100] {{ U(20) >= 0.3 }}; bounds U(50)"
    assert [each["code"] for each in diagnostics(model)] == codes


def test_explain_keeps_what_was_written_apart_from_what_was_learned():
    model = "variable fails\ndecision run = -100 * fails\ndecision fix = -30\ncarnap lambda = 2 { P(fails) <= 10% }\n"
    assert "you said would be" in text(model + "explain fix")
    assert "P(fails) <= 0.1 P(fails) <= 0.02 " in text(model + "observe not fails: 8\nexplain fix")
    (against,) = result(model + "observe fails: 8\nexplain run")["against"]
    assert (against["said"], against["text"]) == ("carnap lambda = 2", "P(fails) >= 0.8")


def test_a_sweep_keeps_a_tie_apart_from_the_list_of_changes_and_marks_the_present_value():
    said = text("variable x\nlet k = 2\nfor n in 1..3 { decision d[n] = k }\ndecision e = 2.5\nsweep k in 1..4")
    assert "the best is e from 1 to 2.5; then d[1] or d[2] or d[3] from 2.5 to 4." in said
    assert re.findall(r"(\d) \(now\)", said) == ["2"]


def test_a_learned_number_is_not_called_stated():
    learned = text("states a, b; carnap state lambda = 2 { P(a) >= 0.6 }; observe a: 3, b: 1; P(a) <= 0.4; reconcile")
    assert "bound in effect revised" in learned
    assert "bound stated revised" in text("states a, b; P(a) >= 0.7; P(a) <= 0.4; reconcile")
