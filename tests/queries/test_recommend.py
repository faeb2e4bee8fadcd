"""`recommend`, `tornado`, a sweep's `changes`, `title` and `unit`, on models whose answers are known in closed form."""

import pytest
from pytest import approx
from support import diagnostics, result, results

import cwplang
from cwplang.control import Control
from cwplang.diagnostics import Source
from cwplang.render.document import document
from cwplang.render.terminal import printed
from cwplang.session import Session

PLANT = """
variable slump
P(slump) in [0.2, 0.4]
let cost = 60
decision large = (if slump then 0 else 200) - cost
decision small = if slump then 50 else 80
"""
BET = "decision bet = if a then 10 else 0\ndecision keep = 4\n"


def cuts(found):
    """For each input: the first choice, and then each change and the choice after it."""
    return {
        each["input"]: [word for part in each["parts"] for word in (part["from"], " or ".join(part["choice"]))][1:]
        for each in found["what_if"]
    }


def near(*items):
    return [each if isinstance(each, str) else approx(each, rel=1e-4) for each in items]


def said(model):
    return " ".join(repr(cwplang.run(model)).split())


def test_an_unsettled_choice_has_a_regret_and_a_question():
    model = f'title "Which plant?"\nunit "k€"\n{PLANT}recommend'
    found = result(model)
    assert (found["choice"], found["regret"], found["contenders"]) == (["large"], approx(8), ["large", "small"])
    assert cuts(found) == {"P(slump)": near("large", 6 / 17, "small")}
    assert (found["what_if"][0]["stated"], found["title"], found["unit"]) == ([0.2, 0.4], "Which plant?", "k€")
    text = said(model)
    assert 'Which plant? Choose "large".' in text
    assert "at most 8 k€" in text
    assert 'Find out P(slump). Choose "large" if it is below 0.3529; "small" if it is above 0.3529.' in text


def test_a_hedge_is_called_one():
    model = "variable a\nP(a) in [0.2, 0.8]\ndecision x = 10 * a\ndecision y = 10 - x\ndecision h = 4.5\nrecommend"
    found = result(model)
    assert (found["choice"], found["contenders"], found["regret"]) == (["h"], ["x", "y"], approx(3.5))
    assert "It is a hedge" in said(model)


def test_the_other_judgments_make_room():
    found = result(
        "states dry, wet, soaking\nP(dry) = 0.5; P(wet) = 0.25; P(soaking) = 0.25\n"
        "decision drill = [-70, 50, 200]\ndecision sell = 0\nrecommend"
    )
    assert found["regret"] == 0
    assert cuts(found)["P(dry)"] == near("drill", 125 / 195, "sell")


@pytest.mark.parametrize(
    "judgments",
    [
        "P(a) >= 0.5\nP(not a) >= 0.1",
        "expert ann { P(a) = 0.9 }\nexpert bob { P(not a) in [0.4, 0.6] }",
        "settle least_loss\nexpert ann { P(a) = 0.9 }\nexpert bob { P(a) = 0.5 }",
        "P(a) >= 0.7\nP(a) <= 0.6",
        "carnap a lambda = 2 { P(a) = 0.5 }\nobserve a: 7",
        "variable b\nP(a) in [0.5, 0.6] regardless of b",
        "variable b\nindependent a, b\nP(a) in [0.5, 0.6]",
    ],
)
def test_setting_an_input_drops_every_bound_on_it(judgments):
    found = result(f"variable a\n{judgments}\n{BET}recommend")
    assert found["choice"] == ["bet"]
    assert list(cuts(found).values()) == [near("keep", 0.4, "bet")]


def test_what_was_independent_of_an_input_stays_so():
    model = "variable a, b\nindependent a, b\nP(a) = 0.5\nP(b) = 0.8\ndecision x = 10 * (a and b)\ndecision y = 2\n"
    assert cuts(result(model + "recommend")) == {"P(a)": near("y", 0.25, "x"), "P(b)": near("y", 0.4, "x")}


def test_an_input_does_not_change_the_choice_by_way_of_a_contradiction_beside_it():
    model = "variable a, b\nP(a) >= 0.6\nP(a) <= 0.1\nP(b | a) = 0.5\ndecision x = a\ndecision y = 0.32\nrecommend"
    found = result(model)
    assert (found["choice"], cuts(found)["P(b | a)"]) == (["x"], ["x"])
    assert "rests on judgments that contradict each other" in said(model)


def test_what_is_not_an_input():
    model = "states p, q, r\nvariable far\nuniform state within 90%\nP(p) >= P(q)\nassume P(r) = 0.2\nP(far) = 0.5\n"
    assert result(model + "P(r) <= 0.5\ndecision x = p\ndecision y = 0.5\nrecommend")["what_if"] == []


def test_facts_limit_an_input():
    (only,) = result(f"variable a\nassume P(a) <= 2/3\nP(a) >= 0.5\n{BET}recommend")["what_if"]
    assert [(each["from"], each["to"]) for each in only["parts"]] == [(0, approx(0.4)), (approx(0.4), approx(2 / 3))]


def test_a_limit_that_rules_out_the_condition_is_no_change():
    found = result(f"variable a, b\nP(b) = 0.3\nP(a | b) = 0.7\n{BET}recommend given b")
    assert cuts(found) == {"P(b)": ["bet"], "P(a | b)": near("keep", 0.4, "bet")}


@pytest.mark.parametrize("loss", [1e3, 1e13])
def test_a_change_among_rare_events_has_four_digits_too(loss):
    model = f"variable a\nP(a) in [1e-9, 1e-8]\ndecision go = -{loss} * a\ndecision stop = -3\nrecommend"
    first, second = result(model)["what_if"][0]["parts"]
    assert (first["choice"], first["to"] * loss, second["choice"]) == (["go"], approx(3, rel=1e-4), ["stop"])


def test_a_strategy_is_spelt_out():
    model = "variable a, sign\nP(a) = 0.4\nP(sign | a) = 0.9\nP(sign | not a) = 0.1\n" + BET
    model += "decision look = pick(bet, keep | sign) - 1\nrecommend"
    assert result(model)["plans"]["look[keep, bet]"] == ["if not sign: keep", "if sign: bet"]
    assert 'Choose "look". Then, if not sign: keep; if sign: bet.' in said(model)


def test_under_a_utility_the_regret_is_also_given_in_money():
    found = result(f"variable a\nP(a) in [0.5, 0.9]\nutility(x) = sqrt(x)\n{BET}recommend")
    assert (found["choice"], found["regret"]) == (["bet"], approx(2 - 0.5 * 10**0.5))
    assert found["payoffs"] == {"bet": approx([5, 9]), "keep": approx([4, 4])}
    assert 4 - 2.5 <= found["regret_in_money"] <= 2.3
    assert cuts(found) == {"P(a)": near("keep", 0.4**0.5, "bet")}


def test_a_vague_utility_is_one_more_input():
    found = result(f"variable a\nP(a) = 0.55\nutility on [0, 10] {{ U(4) in [0.4, 0.6] }}\n{BET}recommend")
    assert (found["choice"], found["regret"], found["regret_in_money"]) == (["bet"], approx(0.05, rel=1e-5), None)
    assert [each["certain"] for each in found["expectations"]] == [None, None]
    assert cuts(found) == {"P(a)": near("keep", 0.5, "bet"), "U(4)": near("bet", 0.55, "keep")}


def test_unknowns_and_chances_are_inputs():
    found = result(
        "unknown cost in [0, 9] near 2\nunknown gain in [8, 12]\nchance a\nP(a) = 0.5\n"
        "decision go = gain * a - cost\ndecision stay = 0\nrecommend"
    )
    assert cuts(found) == {"cost": near("go", 5, "stay"), "gain": ["go"], "P(a)": near("stay", 0.2, "go")}


MANY = (
    "for i in 1..15 { variable a[i]; P(a[i]) in [0.4, 0.6] }\n"
    "decision x = sum(i * a[i] for i in 1..15)\ndecision y = 0\nrecommend"
)


def test_past_twelve_inputs_those_that_move_the_lead_least_are_left_out():
    found = result(MANY)
    assert list(cuts(found)) == [f"P(a[{i}])" for i in range(15, 3, -1)]
    assert (found["left_out"], found["untried"]) == (["P(a[3])", "P(a[2])", "P(a[1])"], [])


def test_when_the_work_allowed_runs_out_the_choice_stands_and_the_rest_is_named():
    def run(jobs):
        return document(*Session(control=Control(jobs, effort=0.02)).run(Source("model.cwp", MANY)))["results"][0]

    found = run(1)
    assert found["choice"] == ["x"]
    assert found["untried"]
    assert len({*cuts(found), *found["left_out"], *found["untried"]}) == 15
    assert run(2) == found


def test_a_search_that_runs_out_of_effort_is_not_passed_off_as_proved():
    model = (
        "unknown base in [0.1, 0.3]\nunknown rr in [0.5, 0.8]\nchance ill\nP(ill) in [0.4, 0.8]\n"
        "chance dies = if ill then rr * base else 0\nchance dies_untreated = if ill then base else 0\n"
        "decision treat = -300 * dies - 12\ndecision wait = -300 * dies_untreated\nrecommend\ntornado E(treat - wait)"
    )
    hurried = Session(control=Control(effort=1e-4)).run(Source("model.cwp", model)).results
    assert [each.proved for each in hurried] == [False, False]
    assert hurried[0].regret >= results(model)[0]["regret"] == approx(9.6)
    assert " ".join(printed(hurried).split()).count("The search ended before its proof did") == 2


def test_a_tornado_of_sharp_events_gives_birnbaums_importance():
    found = result("chance a, b, c\nP(a) = 0.1; P(b) = 0.2; P(c) = 0.01\ntornado P(a and b or c)")
    gaps = [(each["input"], each["gap"]) for each in found["bars"]]
    assert gaps == [("P(c)", approx(0.98)), ("P(a)", approx(0.198)), ("P(b)", approx(0.099))]
    assert found["to_limits"]


def test_a_tornado_of_vague_inputs_goes_to_the_ends_of_their_ranges():
    first, second = result("variable a, b\nP(a) in [0.2, 0.3]\nP(b | a) in [0.1, 0.9]\ntornado P(a and b)")["bars"]
    assert (first["input"], first["ends"]) == ("P(b | a)", [0.1, 0.9])
    assert (first["low"], first["high"]) == (approx([0.02, 0.03]), approx([0.18, 0.27]))
    assert second["gap"] == approx(0.05)


def test_a_tornados_end_moves_in_if_it_would_rule_out_the_condition():
    bars = result(
        "chance a\nchance b given a\nP(a) = 0.5; P(b | a) = 0.7; P(b | not a) = 0.1\ntornado P(b) / P(b or a)"
    )
    assert all(each["low"] and each["high"] for each in bars["bars"])
    bars = result("variable a, b\nP(a) = 0.5\nP(b | a) = 0.7\ntornado P(b) given a")["bars"]
    assert (bars[1]["input"], bars[1]["ends"][0] > 0, bars[1]["low"]) == ("P(a)", True, approx([0.7, 0.7]))


def changes(model):
    return [(each["at"], each["before"], each["after"]) for each in result(model)["changes"]]


@pytest.mark.parametrize("values", ["0..150 step 50", "[150, 0]", "[0, 52, 86, 150]"])
def test_a_sweep_finds_each_change_however_its_cells_lie(values):
    both = ["large", "small"]
    expected = [(approx(52, rel=1e-4), ["large"], both), (approx(86, rel=1e-4), both, ["small"])]
    assert changes(f"{PLANT}sweep cost in {values}") == expected


def test_a_tie_at_one_value_is_one_change():
    model = "variable a\nlet p = 0.5\nP(a) = p\n" + BET
    assert changes(model + "sweep p in 0..1 step 0.2") == [(0.4, ["keep"], ["bet"])]
    assert changes(model + "sweep p in [0.5]") == []
    assert result(model + "let q = 1\nsweep p in [0, 1], q in [1]")["changes"] is None


def test_a_change_that_needs_a_whole_number_is_left_between_two():
    model = "variable a\nP(a) = 0.5\nlet n = 1\nfor i in 1..9 { let pay[i] = i }\n"
    model += "decision x = pay[n]\ndecision y = 6.5 + 0 * a\nsweep n in [1, 9]"
    (only,) = result(model)["changes"]
    assert (only["at"], only["between"]) == (None, [6, 7])


def test_title_and_unit_may_be_names():
    model = 'unknown unit in [0, 5]\nunit = 3\nlet title = 2\nunit "k"\ndecision x = unit * title\nbounds E(x)\nchoose'
    bounds, choose = results(model)
    assert (bounds["bounds"][0]["lower"], choose["unit"]) == (approx(6), "k")
    assert "lowest expected payoff (k)" in said(model)


@pytest.mark.parametrize(
    ("model", "code", "word"),
    [
        ("title Which plant", "syntax", "double quotes"),
        ('unit ""', "syntax", "empty"),
        ('unit "k"\nunit "M"', "declared-twice", '"k"'),
        ("variable a\nrecommend", "nothing-to-answer", "decision"),
        ("variable a\ntornado P(a)", "nothing-to-answer", "input"),
        (PLANT + "recommend at 0.1", "misplaced", "`at`"),
    ],
)
def test_errors(model, code, word):
    (found,) = diagnostics(model)
    assert found["code"] == code
    assert word in found["message"]


def test_python_has_tables_and_figures_for_both():
    found = cwplang.run(PLANT + "recommend\ntornado E(large)")
    advice, tornado = found[cwplang.Recommend], found[cwplang.Tornado]
    assert advice.what_if[0].parts[1].from_ == approx(6 / 17, rel=1e-4)
    assert advice.to_frame()["choice"].tolist() == [["large"], ["small"]]
    assert tornado.to_frame()["gap"].tolist() == approx([40])
    written = [text.get_text() for text in advice.plot().axes[0].texts]
    assert {"P(slump)", "now 0.2 to 0.4", "large", "small", "0.3529"} <= set(written)
    assert tornado.plot().get_label() == "What moves E(large)"


def test_no_trial_is_begun_among_more_decisions_than_one_input_could_be_followed_for(monkeypatch):
    text = "variable a; P(a) in [0.2, 0.4]; decision x = a; decision y = 0.25; recommend"
    assert len(result(text)["what_if"]) == 1
    monkeypatch.setattr("cwplang.queries.what_if._LEAST_FOR_A_DECISION", 10**6)
    found = result(text)
    assert (found["choice"], found["what_if"], found["untried"]) == (["x"], [], ["P(a)"])
