"""`regardless of` and `independent`."""

import random
from itertools import product

import pytest
from support import diagnostics, result


def ranges(model):
    return [(each["lower"], each["upper"]) for each in result(model)["bounds"]]


def texts(model):
    return [each["text"] for each in result(model + "\nshow")["bounds"]]


def test_regardless_adds_a_bound_for_each_possible_combination():
    model = "variable a, b, c, ill; assume b implies c; P(a | ill) >= 0.9 @ 0.5 regardless of b, c"
    conditions = ["", ", not b, not c", ", not b, c", ", b, c"]
    assert texts(model) == [f"P(a | ill{condition}) >= 0.9" for condition in conditions]
    assert {each["confidence"] for each in result(model + "; show")["bounds"]} == {0.5}


def test_a_fact_stays_a_fact():
    shown = result("variable a, b; assume P(a) >= 0.5 regardless of b; show")
    assert [each["confidence"] for each in shown["bounds"]] == [None] * 3


def test_sharp_judgments_multiply_out_wherever_the_statement_stands():
    lines = ["P(a) = 0.5", "P(b) = 0.2", "P(c) = 0.1"]
    for at in range(4):
        model = "\n".join(["variable a, b, c", *lines[:at], "independent a, b, c", *lines[at:]])
        assert ranges(model + "\nbounds P(a, b, c), P(a or b)") == [(0.01, 0.01), (0.6, 0.6)]


def test_a_query_above_the_statement_does_not_see_it():
    model = "variable a, b; P(a) = 0.5; P(b) = 0.2; bounds P(a, b)"
    assert ranges(model + "; independent a, b") == [(0, 0.2)]


def test_sharp_tests_give_bayes_rule():
    model = """variable ill, t1, t2; P(ill) = 0.1; independent t1, t2 given ill
        P(t1 | ill) = 0.9; P(t1 | not ill) = 0.2; P(t2 | ill) = 0.8; P(t2 | not ill) = 0.1; bounds P(ill | t1, t2)"""
    assert ranges(model) == [(0.8, 0.8)]


@pytest.mark.parametrize("seed", range(8))
def test_it_is_never_narrower_than_multiplying_out(seed):
    chance = random.Random(seed)
    ends = {name: sorted(chance.sample(range(1, 100), 2)) for name in "abc"}
    pay = {state: chance.randint(-9, 9) for state in product((0, 1), repeat=3)}
    judgments = "; ".join(f"P({name}) in [{low}%, {high}%]" for name, (low, high) in ends.items())
    cases = ", ".join(" and ".join("not " * (not v) + n for n, v in zip("abc", s)) + f": {x}" for s, x in pay.items())
    model = f"variable a, b, c; {judgments}; {{}}bounds E([{cases}])"
    ((low, high),), ((free_low, free_high),) = ranges(model.format("independent a, b, c; ")), ranges(model.format(""))

    def expectation(corner):
        def mass(state):
            a, b, c = (percent / 100 if value else 1 - percent / 100 for percent, value in zip(corner, state))
            return a * b * c

        return sum(mass(state) * x for state, x in pay.items())

    products = list(map(expectation, product(*ends.values())))
    assert free_low <= low <= min(products) + 1e-9
    assert free_high >= high >= max(products) - 1e-9
    assert high - low < free_high - free_low


@pytest.mark.parametrize(
    ("judgment", "statement", "copies"),
    [
        ("P(a) >= 0.1", "a, b", 2),
        ("E(n) >= 1.5", "n, a, b", 4),
        ("P(a | c) >= 0.1", "a, b", 0),
        ("P(a or b) >= 0.1", "a, b", 0),
        ("P(c) >= 0.1", "a, b", 0),
        ("P(a) >= 0.1", "a, b given c", 0),
        ("P(a | not c) >= 0.1", "a, b given c", 2),
        ("P(a | n = 2) >= 0.1", "a, b given n", 2),
        ("P(a | n >= 2) >= 0.1", "a, b given n", 0),
        ("P(a | c) >= 0.1", "a, b given c, n", 0),
        ("P(a | n = 1, c) >= 0.1", "a, b given c, n", 2),
    ],
)
def test_which_bounds_it_covers(judgment, statement, copies):
    model = f"variable a, b, c; variable n: 1..3; {judgment}; independent {statement}"
    assert len(texts(model)) == 1 + copies
    assert [each["code"] for each in diagnostics(model)] == ["no-effect"] * (not copies)


def test_inside_an_expert_it_is_her_judgment_alone():
    model = "variable a, b; expert ann { P(a) >= 0.1; independent a, b }; expert bob { P(a) >= 0.2 }; show"
    assert [each["expert"] for each in result(model)["bounds"]] == ["ann"] * 3 + ["bob"]


def test_it_covers_what_was_learnt_from_cases():
    model = """variable a, b; carnap a lambda = 2 { P(a) = 0.5 }; P(b) = 0.5; independent a, b
        observe a: 2; bounds P(a, b); observe not a: 4; bounds P(a, b)"""
    assert ranges(model) == [(0.1875, 0.1875)]


def test_it_can_contradict_other_judgments():
    found = result("variable a, b\nP(a) = 0.5\nP(b) = 0.5\nP(a, b) >= 0.4\nindependent a, b\ncheck")
    assert (found["verdict"], found["conflicts"][0]["lines"]) == ("sure_loss", [2, 3, 4])


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("independent a", "wrong-arguments"),
        ("independent a, b given a", "wrong-arguments"),
        ("let x = 1; independent a, x", "wrong-kind"),
        ("assume a implies b; P(b) <= 0.5; independent a, b", "unsatisfiable-bound"),
        ("variable m: 1..2000; variable n: 1..2000; P(a) >= 0.1 regardless of m, n", "limit"),
    ],
)
def test_mistakes(statement, code):
    assert [each["code"] for each in diagnostics("variable a, b\n" + statement)] == [code]


def test_what_would_take_many_minutes_is_refused_at_once():
    names = ", ".join(f"f[{i}]" for i in range(13))
    found = diagnostics(f"for i in 0..12 {{ variable f[i]; P(f[i]) in [1%, 2%] }}\nindependent {names}\ncheck")
    (error,) = (each for each in found if each["code"] != "many-independent")
    assert (error["code"], error["line"]) == ("limit", 2)
    assert "106,496 bounds over 8,192 states" in error["message"]
    assert "regardless of" in error["help"]


def test_a_variable_whose_judgments_it_cannot_copy_is_pointed_out():
    model = "variable s, a, d, e; P(s) = 0.5; P(d) = 0.5; P(a | s) = 0.2; independent a, d, e; bounds P(a)"
    (warning,) = diagnostics(model)
    assert "known of a:" in warning["message"]
