"""What `recommend` and `tornado` say where a right number alone would mislead."""

import pytest
from matplotlib.text import Text
from pytest import approx
from support import diagnostics, result

import cwplang
from cwplang.diagnostics import Source
from cwplang.render.terminal import printed
from cwplang.session import Session

BET = "decision go = 100 * a - 30\ndecision stay = 0\n"
QUANTILES = "continuous x in [0, 200]\nquantiles x [10%: 10, 50%: 35, 90%: 90]\n"
MIXED = "chance valve, operator\nP(valve) = 0.001\nP(operator) in [0.1, 0.3]\ntornado P(valve and operator)"


def laid_out(model):
    return printed(Session().run(Source("model.cwp", model)).results)


def said(model):
    return " ".join(laid_out(model).split())


def test_a_settled_choice_names_its_nearest_change():
    model = "variable a, b\nP(b) = 0.5\nP(a) in [0.35, 0.4]\ndecision go = 100 * a + 20 * b - 40\ndecision stay = 0\n"
    assert 'P(a) is 0.35 to 0.4 now. If it were below 0.3, the choice would be "stay".' in said(model + "recommend")


def test_an_average_does_not_hide_the_expert_who_would_choose_otherwise():
    panel = (
        "variable a\nexpert ann { P(a) = 0.6 }\nexpert bob { P(a) = 0.5 }\nexpert cy { P(a) = %s }\n"
        + BET
        + "recommend"
    )
    assert result(panel % 0.1)["views"] == {"ann": ["go"], "bob": ["go"], "cy": ["stay"]}
    assert 'ann and bob would choose "go"; cy would choose "stay".' in said(panel % 0.1)
    assert "Do the experts agree? On the choice, yes" in said(panel % 0.4)
    assert "the experts' averages are exactly right" in said(panel % 0.4)


def test_an_experts_own_choice_takes_the_others_word_where_she_is_silent():
    model = "chance a, b\nexpert ann { P(a) = 0.9; P(b) = 0.9 }\nexpert bob { P(a) = 0.4 }\nexpert cy { P(a) = 0.1 }\n"
    found = result(model + "decision go = 100 * (a and b) - 30\ndecision stay = 0\nrecommend")
    assert found["views"] == {"ann": ["go"], "bob": ["go"], "cy": ["stay"]}


def test_an_option_that_pays_more_and_is_passed_over_is_explained():
    model = "variable a\nP(a) in [0.4, 0.5]\nutility(x) = 1 - exp(-x / 40)\n" + BET + "recommend"
    assert '"go" pays more on average, but is worth less to you' in said(model)


def test_what_was_learned_from_few_cases_is_flagged_before_the_choice_is_called_best():
    found = said("variable a\ncarnap lambda = 2 { P(a) = 0.5 }\nobserve a: 1, not a: 2\n" + BET + "recommend")
    assert found.index("sampling error") < found.index("How sure?")
    assert "P(a) is 0.4 now." in found


@pytest.mark.parametrize("query", ["recommend", "tornado E(go)"])
def test_a_range_that_comes_from_between_the_quantiles_is_not_blamed_on_the_inputs(query):
    model = QUANTILES + "unknown u in [0.99, 1.01]\ndecision go = u * x - 45\ndecision stay = 0\n"
    assert "Where x lies between its quantiles is not an input" in said(model + query)
    assert "between its quantiles" not in said(model + "even x\n" + query)


def test_exact_numbers_are_not_asked_to_be_narrowed():
    model = "variable a, b\nP(a) = 0.5; P(b) = 0.5\ndecision go = 100 * (a and b) - 20\ndecision stay = 0\nrecommend"
    assert "each number given is exact already" in said(model)


def test_a_single_number_beside_a_range_is_set_to_its_limits_too():
    found = result(MIXED)
    assert [(each["input"], each["gap"]) for each in found["bars"]] == [("P(operator)", approx(2e-4)), ("P(valve)", 0)]
    assert [(each["ends"], each["gap"]) for each in found["singles"]] == [([0, 1], approx(0.2))]
    assert "Of the single numbers, P(valve) could move it most." in said(MIXED)


def test_a_wide_table_folds_its_ranges_before_it_breaks_a_name():
    model = "chance operator_misses, b\nP(operator_misses) in [0.05, 0.3]\nP(b) in [1.2345e-4, 2.3456e-3]\n"
    assert "  P(operator_misses)  " in laid_out(model + "tornado P(operator_misses and b)")


def test_a_currency_sign_stands_before_its_amount():
    assert "at most $10 a year in" in said('unit "$ a year"\nvariable a\nP(a) in [0.2, 0.6]\n' + BET + "recommend")


def test_no_pair_of_experts_is_singled_out_from_a_tie():
    model = "variable a\nexpert ann { P(a) = 0.1 }\nexpert bob { P(a) = 0.1 }\nexpert cy { P(a) = 0.9 }\npanel"
    assert "2 pairs disagree most, such as" in said(model)


def test_a_number_too_small_for_a_float_is_an_error_and_no_crash():
    model = "variable a, b\nP(a) in [0.1, 0.6]\nP(b) >= 1e-400\ndecision x = a + b\ndecision y = 0.3\nrecommend"
    assert [each["code"] for each in diagnostics(model)] == ["limit"]


def test_doubt_about_later_choices_alone_leaves_the_first_step_settled():
    model = "variable x: 1..4\nuniform x\nvariable a\nP(a) in [0.3, 0.7] regardless of x\ndecision quit = -9\n"
    found = said(model + "let risk = 10 * a\nlet safe = 4\ndecision look = pick(risk, safe | x)\nrecommend")
    assert "The first step is settled" in found
    assert ("look[" in found, "(plan 3)" in found, "(plan 4) 3" in found, " quit -9 " in found) == (
        False,
        True,
        False,
        True,
    )


def test_a_rule_that_holds_only_within_the_present_range_names_that_range():
    model = BET.replace("stay = 0", "stay = 0\ndecision all_in = 300 * a - 170")
    words = said(f"variable a\nP(a) in [0.2, 0.4]\n{model}recommend")
    assert 'Within its present range, 0.2 to 0.4, choose "stay" if it is below 0.3; "go" if it is above 0.3.' in words
    assert "all_in above 0.7" in words


@pytest.mark.parametrize(
    ("query", "held"),
    [
        ("bounds P(a or b)", ["q"]),
        ("infer P(a or b) <= 0.5", ["q"]),
        ("bounds q, r", ["q", "r"]),
        ("bounds P(b)", []),
        ("bounds P(a) at 0.5", []),
        ("q >= 0.25; bounds P(a)", []),
    ],
)
def test_a_range_says_which_unknowns_it_holds_at_their_best_estimates(query, held):
    model = "unknown q in [0.1, 0.9] near 0.2; unknown r in [0, 1] near 0.5; chance a = q; chance b; P(b) <= 0.1\n"
    assert result(model + query)["held"] == held
    assert ("best estimate" in said(model + query)) == bool(held)


def test_a_decision_with_later_choices_is_asked_for_by_a_strategy_of_its_own():
    model = f"variable a, sign\n{BET}decision look = pick(go, stay | sign)\nbounds P(look < 0)"
    assert "as in look[go, go];" in diagnostics(model)[0]["help"]
    assert result(model.replace("look <", "look[go, go] <"))["bounds"][0]["upper"] == 1


@pytest.mark.parametrize(("now", "is_logarithmic"), [("[0.75, 0.9]", False), ("[0.002, 0.003]", True)])
def test_a_strip_is_logarithmic_only_where_that_shows_the_present_range(now, is_logarithmic):
    model = f"variable a\nP(a) in {now}\ndecision go = 1000 * a - 1\ndecision stay = 0\nrecommend"
    figure = cwplang.run(model).plot()
    assert any("logarithmic" in text.get_text() for text in figure.findobj(Text)) == is_logarithmic
