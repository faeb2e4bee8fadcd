"""The defaults that a client can act on: contradictions settled evenly, panels averaged, and nothing blamed in vain."""

import math
import random
import re
from random import Random

import pytest
from support import ROOT, calls_of, diagnostics, ends, result, results, text

from cwplang import limits
from cwplang.control import Control
from cwplang.diagnostics import Source
from cwplang.engine.descent import Descent
from cwplang.engine.threshold import Trials
from cwplang.lp import verify
from cwplang.render.terminal import printed
from cwplang.session import Session


def revised(model):
    return {each["text"]: each["revised"] for each in result(model + "\nreconcile")["revisions"]}


def odds(p):
    return p / (1 - p)


def test_a_clash_leaves_the_range_between_its_numbers():
    model = "variable a; P(a) = 0.2; P(a) = 0.6"
    middle = math.sqrt(odds(0.2) * odds(0.6))
    assert list(map(odds, revised(model).values())) == pytest.approx([middle, middle])
    assert ends(result(model + "; bounds")) == [0.2, 0.6]


def test_a_bound_gives_less_the_more_confident_it_is():
    firm, soft = revised("variable a; P(a) >= 0.6 @ 0.9; P(a) <= 0.2 @ 0.3").values()
    assert firm == soft
    assert (odds(0.6) / odds(firm)) ** 3 == pytest.approx(odds(soft) / odds(0.2))


WEATHER = """states quake, dry, mild, wet
P(quake) = 1e-9
P(dry) = 0.33; P(mild) = 0.33; P(wet) = 0.33
decision brace = -1; decision wait = -1e6 * quake
"""


def test_rounding_leaves_a_rare_event_rare():
    bounded, ranked = results(WEATHER + "bounds P(quake); rank")
    assert ends(bounded) == [1e-9, pytest.approx(1.03e-9, rel=0.01)]
    first, second = ranked["decisions"]
    assert (first["name"], first["status"], first["reconciled"]) == ("wait", "preferred", 0)
    assert first["distance"] > second["distance"]
    assert result(WEATHER + "settle least_loss; rank")["decisions"][0]["name"] == "brace"


def test_settle_holds_for_the_queries_below_it():
    found = results("variable a; P(a) = 0.2; P(a) = 0.6; bounds; settle least_loss; bounds; settle evenly; bounds")
    assert list(map(ends, found)) == [[0.2, 0.6], pytest.approx([3 / 7, 3 / 7]), [0.2, 0.6]]


def test_a_judgment_under_a_rare_condition_is_not_reversed():
    model = "variable a, b; P(a) = 0.3; P(b) = 0.001; P(a | b) = 0.01; P(a | not b) = 0.2; bounds P(a | b)"
    assert ends(result(model))[1] < 0.02


def test_a_bound_that_only_makes_a_clash_bite_is_not_revised():
    assert revised("variable a, b; P(b) >= 0.1; P(a | b) >= 0.7; P(a | b) <= 0.3") == {
        "P(a | b) >= 0.7": 0.5,
        "P(a | b) <= 0.3": 0.5,
    }


def test_a_bound_that_an_earlier_revision_only_just_meets_is_not_revised():
    model = "states a, b, c; P(a) >= 0.7; P(a) <= 0.3; P(b) >= 0.4 @ 0.5; P(b) <= 0.2; P(c) >= 0; P(a or b) <= 1"
    assert revised(model + "; P(b or c) >= 0.5").keys() == {"P(a) >= 0.7", "P(a) <= 0.3", "P(b) >= 0.4", "P(b) <= 0.2"}


def test_a_bound_that_is_said_twice_gives_twice():
    found = result(WEATHER + "P(not quake) >= 1 - 1e-9\nreconcile")["revisions"]
    assert [each["line"] for each in found] == [2, 3, 3, 3, 5]
    assert 1 - found[-1]["revised"] == pytest.approx(found[0]["revised"])


def test_a_stated_zero_outlasts_rounding_but_not_a_real_clash():
    assert "P(quake) <= 0" not in revised(WEATHER.replace("1e-9", "0"))
    assert 0 < revised("variable a; P(a) = 0; P(a) >= 0.5")["P(a) <= 0"] < 0.5


@pytest.mark.parametrize("comparison", ["P(a) >= 2 * P(b)", "P(a) / P(b) >= 2", "2 * P(b) - E(a) <= 0"])
def test_a_comparison_gives_by_a_factor_however_it_is_written(comparison):
    model = f"variable a, b\nassume P(a) = 0.001; assume P(b) = 0.002\n{comparison}\n"
    found = result(model + "reconcile")
    assert [(each["stated"], each["revised"]) for each in found["revisions"]] == [(1, 0.25)]
    (pasted,) = found["replacements"][0]["judgments"]
    assert result(model.replace(comparison, pasted) + "check")["verdict"] == "coherent"


def test_a_fact_can_leave_a_bound_no_room():
    assert revised("variable a, b; assume P(a | b) = 0; P(a | b) >= 0.4; P(b) >= 0.5") == {"P(a | b) >= 0.4": 0}


def test_a_revision_that_is_a_round_number_pastes_as_one():
    found = result("variable a\nP(a) >= 0.6\nP(a) <= 0.4\nreconcile")["replacements"]
    assert [each["judgments"] for each in found] == [["P(a) >= 0.5"], ["P(a) <= 0.5"]]


@pytest.mark.parametrize(
    ("numbers", "is_rounding"),
    [
        (("0.33", "0.33", "0.33"), True),
        (("33%", "33%", "33%"), True),
        (("0.330", "0.330", "0.330"), False),
        (("0.3", "0.3", "0.3"), False),
        (("1/3", "1/3", "0.33"), False),
        (("0.1", "0.2", "0.7000000000000001"), True),
    ],
)
def test_rounding_is_told_from_a_slip(numbers, is_rounding):
    model = "states a, b, c; P(a) = {}; P(b) = {}; P(c) = {}; decision x = a; decision y = b\n".format(*numbers)
    checked, *others = results(model + "check; rank; bounds; mbr P(a); reconcile")
    assert (checked["verdict"], checked["rounding"]) == ("sure_loss", is_rounding)
    assert [each["contradictions"][0]["rounding"] for each in others] == [is_rounding] * 4
    said = text(model + "check; rank")
    assert ("only rounding" in said, "ontradict" in said) == (is_rounding, not is_rounding)


def test_naus_example_prints_his_numbers_beside_ours():
    said = text((ROOT / "examples" / "nau.cwp").read_text("utf-8"))
    assert re.search(r"1 D2 [\d. to]*0\.0020 0 preferred 2 D3 [\d. to]*0\.0167", said)
    assert all(number in said for number in ("0.1961", "0.2941", "0.6341"))


@pytest.mark.parametrize(
    ("example", "distances"),
    [
        ("panel", {"reline": 0.0540873460, "run_on": 0.1087443157, "replace": 0.2931309172}),
        ("product_launch", {"launch": 0.048, "license": 0.048, "shelve": None}),
    ],
)
def test_least_loss_gives_the_examples_the_ranking_of_the_first_release(example, distances):
    model = (ROOT / "examples" / f"{example}.cwp").read_text("utf-8")
    found = result(f"settle least_loss\n{model}\nrank")["decisions"]
    assert [each["name"] for each in found] == list(distances)
    assert [each["distance"] for each in found] == [each and pytest.approx(each) for each in distances.values()]


def test_a_large_group_gets_a_pointer_in_place_of_naus_estimate():
    model = "variable s: 1..30; for v in s { P(v) = 0.03 }; reconcile"
    assert (result(model)["least_loss"], result(model)["too_large"]) == (None, True)
    assert "write `settle least_loss`" in text(model)


def test_conflicts_that_end_at_one_easing_do_not_drag_in_a_bound_that_could_do_with_less():
    # At the easing that mends the last two lines, the first two just stop forcing their condition.
    model = """states s0, s1, s2, s3; E([1, 0, -1, 0]) >= 0; P(s0) <= 0
        P(s3 | s1 or s3) <= 0; P(s1 | s1 or s3) <= 0.5; reconcile"""
    assert [each["line"] for each in result(model)["revisions"]] == [2, 2]


def test_a_rare_event_that_a_large_conflict_pins_down_keeps_its_digits():
    model = "states a, b, c; assume P(c) >= 6e-12; P(a) >= 1; P(b) >= 0.9; P(a or b) <= 1 - 6e-10 @ 0.3; P(c) = 8e-12 @ 1e-3"
    revised = {(each["term"], each["side"]): each["revised"] for each in result(f"{model}; reconcile")["revisions"]}
    assert revised["P(c)", "lower"] == pytest.approx(6e-12, rel=1e-6, abs=0)
    assert ("P(c)", "upper") not in revised


@pytest.fixture
def exact_rounds(monkeypatch):
    """Grows by one for each round of a repair that floats did not make."""
    return calls_of(monkeypatch, Trials, "threshold")


@pytest.mark.parametrize("size", [1e-7, 1e-11])
def test_conflicts_among_rare_events_are_settled_in_floats_as_they_are_exactly(monkeypatch, exact_rounds, size):
    rng = Random(1)
    events = [" or ".join(f"s = {value}" for value in rng.sample(range(1, 7), rng.randint(1, 3))) for _ in range(14)]
    model = "variable s: 0..6\n" + "".join(f"P({event}) = {rng.randint(10, 40)} * {size}\n" for event in events)
    quick = result(model + "reconcile")["revisions"]
    assert not exact_rounds
    monkeypatch.setattr("cwplang.engine.descent._FEWEST_BOUNDS", 100)
    exact = result(model + "reconcile")["revisions"]
    assert quick == [each | {"revised": pytest.approx(each["revised"], rel=1e-7, abs=0)} for each in exact] != []


def test_a_bound_that_is_only_just_broken_needs_no_round_of_its_own(exact_rounds):
    slightly = "for i in 1..20 { P(a or c) >= 0.55 + i * 1e-6 }"
    found = result(f"states a, b, c, d; assume P(c) = 0.1; P(a) >= 0.6; P(b) >= 0.6; {slightly}; reconcile")
    assert [each["revised"] for each in found["revisions"]] == pytest.approx([0.45] * 2 + [0.55] * 20, rel=1e-9)
    assert not exact_rounds


@pytest.mark.parametrize("given", ["", " | a"])
def test_the_bounds_that_a_fact_leaves_no_room_give_way_together(exact_rounds, given):
    judged = f"for i in 1..40 {{ P(s = i{given}) >= 0.01 }}"
    found = result(f"variable s: 1..40; variable a; assume P(s > 3{given}) = 0; {judged}; reconcile")
    assert [each["revised"] for each in found["revisions"]] == [0] * 37
    assert not exact_rounds


def test_a_repair_that_would_take_too_long_is_refused_and_more_effort_makes_it(monkeypatch):
    monkeypatch.setattr("cwplang.engine.repair_budget._MOST_WORK", 0)
    model = "variable s: 1..20; for i in 1..15 { P(s = i) >= 0.02 + i / 1000; P(s = i) <= 0.01 }; bounds P(s = 1)"
    (found,) = diagnostics(model)
    assert (found["code"], "`check`" in found["help"]) == ("limit", True)
    assert ends(result(model, control=Control(effort=100))) == pytest.approx([0.01, 0.021])


def separate_conflicts(count):
    lines = [
        f"P(s = {at}) >= {(2 + at / count) / (4 * count):.6f}; P(s = {at}) <= {1 / (4 * count):.6f}"
        for at in range(count)
    ]
    return "\n".join([f"variable s: 0..{count}", *lines, "P(s < 2 | s < 4) <= 0.9", "bounds P(s = 0)"])


def test_a_repair_that_is_foreseen_to_take_too_long_is_refused_after_a_few_rounds(monkeypatch):
    monkeypatch.setattr("cwplang.engine.repair_budget._MOST_WORK", 0)
    monkeypatch.setattr("cwplang.engine.descent._WORK_PER_BOUND", 100)
    rounds, expected = calls_of(monkeypatch, Descent, "_advance"), [1 / 320, 2 / 320]
    (found,) = diagnostics(separate_conflicts(80))
    assert (found["code"], "would pass" in found["message"]) == ("limit", True)
    assert len(rounds) < 8
    effort = int(found["help"].split("--effort ")[1].rstrip("`."))
    assert ends(result(separate_conflicts(80), control=Control(effort=2 * effort))) == pytest.approx(expected)


def test_the_rounding_of_many_linked_rounds_does_not_drive_a_repair_to_fractions(exact_rounds):
    rng = random.Random(4)
    lines = [
        f"P(s = {at}) in [{rng.uniform(0.85, 0.95) / 150:.6f}, {rng.uniform(1.05, 1.2) / 150:.6f}]" for at in range(150)
    ]
    lines += [f"P(s = {at}) >= {rng.uniform(1.5, 2) / 150:.6f} @ {rng.uniform(0.2, 1):.2f}" for at in range(100)]
    found = result("\n".join(["variable s: 0..149", *lines, "P(s < 2 | s < 4) <= 0.9", "reconcile"]))
    assert len(found["revisions"]) > 200
    assert not exact_rounds


def test_a_condition_that_is_never_impossible_is_shown_so_without_fractions(monkeypatch):
    links = "for i in 1..60 { P(x[i] | x[i - 1]) in [0.8, 0.85]; P(x[i] | not x[i - 1]) in [0.1, 0.15] }"
    text = f"for i in 0..60 {{ variable x[i] }}; {links}; P(x[10]) = 0.3; P(x[45]) = 0.9; reconcile"
    monkeypatch.setattr("cwplang.lp.program.COSTLY_EXACT", 0)
    floors, revised = calls_of(monkeypatch, verify, "floor"), result(text)["revisions"]
    assert len(floors) > 20
    monkeypatch.setattr(verify, "floor", lambda *_: 0.0)
    assert [each["revised"] for each in result(text)["revisions"]] == pytest.approx(
        [each["revised"] for each in revised]
    )


# Panels


def test_a_lone_alarm_counts_for_its_weight():
    model = "variable a; expert many weight 99 { P(a) = 0.001 }; expert one { P(a) = 0.101 }; bounds"
    assert ends(result(model)) == pytest.approx([0.002, 0.002])


def test_weights_are_not_a_switch():
    model = "variable a; expert x weight {} {{ P(a) = 0.1 }}; expert y weight {} {{ P(a) = 0.9 }}; bounds"
    assert [ends(result(model.format(w, 100 - w)))[0] for w in (51, 49)] == pytest.approx([0.492, 0.508])


def test_an_expert_of_weight_zero_is_left_out_with_her_prior():
    model = "variable a; expert x { P(a) = 0.1 }; expert y weight 0 { carnap lambda = 1 { P(a) = 0.9 } }\n"
    bounded, panel = results(model + "bounds; panel")
    assert ends(bounded) == bounded["bounds"][0]["envelope"] == [0.1, 0.1]
    assert [each["name"] for each in panel["experts"]] == ["x"]


SILENT = """variable a, b
expert ann { P(a) in [0.1, 0.2]; P(b | a) = 0.5 }
expert bo { P(not a) in [0.6, 0.7] }
expert cy { P(b | a) = 0.9 }
expert di {}
"""


def test_silence_is_not_a_vote_and_the_silent_are_named():
    (found,) = result(SILENT + "bounds P(a)")["bounds"]
    assert [found["lower"], found["upper"], *found["envelope"]] == pytest.approx([0.2, 0.3, 0.1, 0.4])
    assert found["silent"] == ["cy", "di"]
    assert "cy and di did not answer" in text(SILENT + "settle least_loss; bounds P(a)")


def test_experts_on_a_conditional_are_averaged():
    model = "variable a, b; expert x { P(a | b) = 0.2 }; expert y weight 3 { P(a | b) = 0.6 }; bounds P(a | b)"
    assert ends(result(model)) == pytest.approx([0.5, 0.5])


def test_a_panel_names_what_divides_it_most_with_each_experts_range():
    found = result(SILENT + "panel")["disputes"]
    assert [(each["term"], each["lowest"], each["highest"]) for each in found] == [
        ("P(b | a)", "ann", "cy"),
        ("P(a)", "ann", "bo"),
    ]
    assert {name: each["range"] for name, each in found[0]["experts"].items()} == {
        "ann": [0.5, 0.5],
        "bo": None,
        "cy": [0.9, 0.9],
        "di": None,
    }


def test_a_dispute_that_nobody_stated_is_found_too():
    model = "states a, b, c; expert x { P(a) >= 0.7 }; expert y { P(b) >= 0.6 }; panel"
    assert "P(b): at most 0.3 for x, and at least 0.6 for y" in text(model)


def test_filling_in_too_many_silences_is_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(limits, "BOUNDS", 200)
    (found,) = diagnostics("variable s: 1..20; for i in 1..20 { expert e[i] { P(s = i) <= 0.5 } }; bounds")
    assert (found["code"], "settle least_loss" in found["help"]) == ("limit", True)


# Evidence, and edges


def _rows_against_a_mean(count):
    payoffs = Random(1).choices(range(1000), k=count)
    return f"variable row: 1..{count}; decision d = {payoffs}\nuniform row within 20%\nE(d) >= 600\n"


def test_a_long_conflict_shows_a_bound_from_each_line_and_claims_only_what_was_proved():
    printed = text(_rows_against_a_mean(2000) + "check")
    assert re.search(r"these 1,\d\d\d bounds can't all hold.* 3 E\(d\) >= 600 1,\d\d\d more", printed)


def test_the_ranges_of_many_values_are_the_same_taken_together_or_one_by_one(monkeypatch):
    model = _rows_against_a_mean(40) + "P(row = 7 or row = 8) >= 0.058; reconcile"
    one_by_one = result(model)["distribution"]["row"]
    monkeypatch.setattr("cwplang.engine.credal._MANY_VALUES", 0)
    assert result(model)["distribution"]["row"] == {value: pytest.approx(ends) for value, ends in one_by_one.items()}


def test_a_dutch_book_blames_no_innocent_line(monkeypatch):
    monkeypatch.setattr("cwplang.lp.program.ALWAYS_EXACT", 0)
    model = """variable car: one, two, three; variable host: shows_two, shows_three
        P(car = one) = 0.33; P(car = two) = 0.33; P(car = three) = 0.33
        P(shows_two | one) = 0.5
        P(shows_two | two) = 0; P(shows_two | three) = 1
        check; bounds P(one | shows_two)"""
    checked, bounded = results(model)
    assert [each["line"] for each in checked["dutch_book"]] == [2, 2, 2]
    assert bounded["contradictions"][0]["lines"] == [2]


@pytest.mark.parametrize(
    ("judgment", "question", "confidence"),
    [
        ("P(a) = 0.5", "P(a) > 0.5", 0),
        ("P(a) = 0.5", "0.4 < P(a) < 0.5", 0),
        ("P(a) = 0.5", "0.4 < P(a) <= 0.5", 1),
        ("P(a) = P(b)", "P(a) < P(b)", 0),
        ("", "P(a) > 0", 0),
        ("P(a) >= 0.6 @ 0.5", "P(a) > 0.5", 0.5),
    ],
)
def test_a_strict_inequality_does_not_follow_where_equality_is_allowed(judgment, question, confidence):
    assert result(f"variable a, b; {judgment}\ninfer {question}")["confidence"] == pytest.approx(confidence)


@pytest.mark.parametrize(
    ("judgments", "lines"),
    [
        ("P(a) > 0.5\nP(a) < 0.5", [2, 3]),
        ("P(a) > P(b)\nP(b) >= P(a)\nP(c) < 0.9", [2]),
        ("P(a) > 0.5\nP(b) > 0.5", [2, 3]),
        ("P(a) > 0.4\nP(a) < 0.5", []),
        ("P(a or b) = 0\nP(a | a or b) > 0.5", []),
    ],
)
def test_strict_bounds_that_leave_only_equality_are_named(judgments, lines):
    model = f"states a, b, c\n{judgments}\ncheck"
    assert [each["line"] for each in result(model)["equalities"]] == lines
    assert [each["code"] for each in diagnostics(model)] == ["empty-strict-bound"] * bool(lines)
    assert ("only with equality" in text(model)) == bool(lines)


RULED_OUT = (
    "states a, b, c; let k = 1\nP(a) >= 0.5\nP(c) <= 0.9\nP(b) >= 0.5\nvariable d; decision x = d; decision y = k / 2\n"
)


@pytest.mark.parametrize(
    "query",
    ["bounds P(d | c)", "mbr P(d | c)", "infer P(d | c) >= 0.2", "ask P(d | c)"]
    + [f"{query} given c" for query in ("rank", "choose", "value", "explain x", "sweep k in [1]")],
)
def test_an_impossible_condition_opens_the_headline_with_the_lines_that_rule_it_out(query):
    assert [(each["condition"], each["lines"]) for each in result(RULED_OUT + query)["impossible"]] == [("c", [2, 4])]
    assert ") Your judgments rule out c (lines 2 and 4)" in text(RULED_OUT + query)
    assert result(RULED_OUT.replace("P(b) >= 0.5", "P(b) >= 0.4") + query)["impossible"] == []


def text_of(model):
    return printed(Session().run(Source("model.cwp", model)).results).replace("\n", " ")


@pytest.mark.parametrize(("sure", "expected"), [("0", [0, 0.001051]), ("1", [0.998949, 1])])
def test_a_stated_certainty_gives_to_a_faint_doubt(sure, expected):
    found = ends(result(f"variable a; P(a) = {sure}; P(a) = 0.3 @ 0.001; bounds P(a)"))
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_bound_eased_past_what_a_float_holds_is_still_reported():
    model = "variable a, b; P(a) >= 0.25; P(b | a) = 0.05 @ 0.001; P(b) >= 1000 * P(a); reconcile"
    assert len(result(model)["revisions"]) == 3


def test_rounding_in_a_prior_is_still_rounding_after_the_cases():
    prior = "carnap lambda = 4 { P(a) = 0.33; P(b) = 0.33; P(c) = 0.33 }"
    assert result(f"states a, b, c; {prior}; observe a: 20, b: 5; check")["rounding"]


def test_an_expert_who_rules_a_condition_out_does_not_widen_the_envelope():
    experts = "expert x { P(a) = 0 }; expert y { P(a) = 0.2; P(b | a) = 0.6 }; expert z { P(a) = 0.2; P(b | a) = 0.7 }"
    (found,) = result(f"variable a, b; {experts}; bounds P(b | a)")["bounds"]
    assert found["envelope"] == pytest.approx([0.6, 0.7])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("states a, b, c; for e in [x, y] { expert e { for v in state { P(v) = 0.33 } } }; panel", "but for rounding"),
        ("variable a; expert x { P(a) >= 0.6; P(a) <= 0.3 }; expert y { P(a) <= 0.7 }; panel", "judgments of x contra"),
        ("variable a; expert x { P(a) = 0.9 }; expert y { P(a) = 0.1 @ 0.1 }; panel", "0.909"),
        ("variable a; expert x { P(a) >= 0.9 }; expert y { P(a) <= 0.1 }; bounds P(a)", "takes the others' average"),
        ("variable a; expert x { P(a) = 0 }; expert y { P(a) = 1 }; mbr P(a)", "fits the pool"),
        (
            "variable a, b; expert x { P(a) = 0.9; P(b) = 0.1 @ 0.1 }; expert y { P(a) = 0.1 @ 0.1; P(b) = 0.9 }\n"
            "bounds E(a + b)",
            "beyond every expert",
        ),
        ("variable a; decision d = -30; decision e = -100 * a; P(a) = 0.2; P(a) = 0.6; explain e", "reconciled model"),
        ("variable s, l; P(s) = 0; P(l | s) = 0.9; P(l) >= 0.6; P(l) <= 0.3; mbr P(l | s)", "rule out s"),
        ("variable a; P(a) = 0.2; P(a) = 0.6; infer P(a) > 0.5", "follows with confidence"),
    ],
)
def test_an_answer_says_what_it_rests_on(model, words):
    assert words in " ".join(text_of(model).split())
