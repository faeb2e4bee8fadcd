"""`audit`: Wakker's conditions, and the Carnap rule closest to an expert's answers."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from pytest import approx
from random_models import seeds
from scipy.optimize import minimize
from support import diagnostics, result

VALUES = "abc"
QUESTIONS = [(cases, value) for count in range(3) for cases in product(VALUES, repeat=count) for value in VALUES]


def carnap(strength, prior, cases, value):
    return (strength * prior[VALUES.index(value)] + cases.count(value)) / (strength + len(cases))


def audit(*answers, values=VALUES):
    """The first answer is on line 2."""
    return result("\n".join([f"states {', '.join(values)}; audit {{", *answers, "}"]))


def answer(cases, value, number):
    return f"after {', '.join(cases)}: " * bool(cases) + f"P({value}) = {number}"


def expert(rng):
    shares = [rng.randint(2, 9) for _ in VALUES]
    return Fraction(rng.randint(1, 40), 2), [Fraction(share, sum(shares)) for share in shares]


@pytest.mark.parametrize("seed", seeds(8))
def test_a_carnap_updater_passes_and_is_recovered(seed):
    strength, prior = expert(rng := random.Random(seed))
    asked = rng.sample(QUESTIONS, 25)
    found = audit(*(answer(*question, carnap(strength, prior, *question)) for question in asked))
    assert found["violations"] == []
    assert found["lambda"] == approx(strength)
    assert found["prior"] == approx(dict(zip(VALUES, prior)))
    assert found["residual"] == approx(0, abs=1e-8)


@pytest.mark.parametrize("seed", seeds(6))
def test_the_fit_is_the_least_squares_one(seed):
    strength, prior = expert(rng := random.Random(seed))
    said = {
        each: round(carnap(strength, prior, *each) + rng.uniform(-0.01, 0.01), 4) for each in rng.sample(QUESTIONS, 15)
    }

    def misses(strength, prior):
        return np.array([carnap(strength, prior, *question) - number for question, number in said.items()])

    best = minimize(
        lambda x: sum(misses(x[0], [x[1], x[2], 1 - x[1] - x[2]]) ** 2),
        np.array([strength, *prior[:2]], float),
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-16},
    )
    found = audit(*(answer(*question, number) for question, number in said.items()))
    own = misses(found["lambda"], list(found["prior"].values()))
    assert sum(own**2) == approx(best.fun, rel=1e-6)
    assert found["residual"] == approx(max(abs(own)))


@pytest.mark.parametrize(
    ("answers", "violations"),
    [
        (["P(a) = 0.3", "after a: P(a) = 0.25"], [("relatedness", [2, 3])]),
        (["after b: P(a) = 0.3", "after b, a: P(a) = 0.3"], [("relatedness", [2, 3])]),
        (["P(a) = 0.3", "after a: P(a) = 0.301"], []),
        (["after a, b: P(c) = 0.2", "after b, a: P(c) = 0.25"], [("exchangeability", [2, 3])]),
        (["after a, b: P(c) = 0.2", "after b, a: P(c) = 0.204"], []),
        (
            ["P(a) = 0.5", "P(b) = 0.3", "after a: P(b) = 0.1", "after b: P(a) = 0.4"],
            [("exchangeability", [2, 3, 4, 5])],
        ),
        (["after b: P(a) = 0.2", "after c: P(a) = 0.3"], [("causality", [2, 3])]),
        (["after b: P(a) = 0.2", "after c: P(a) = 0.205"], []),
        (["P(b) = 0.3", "P(c) = 0.3", "after a: P(a) = 0.2"], []),
    ],
)
def test_violations_compare_stated_answers(answers, violations):
    assert [(each["kind"], each["lines"]) for each in audit(*answers)["violations"]] == violations


def test_what_the_answers_leave_open_is_null():
    found = audit("P(a) = 0.2", "after a: P(a) = 0.36")
    assert found["lambda"] == approx(4)
    assert found["prior"] == {"a": approx(0.2), "b": None, "c": None}
    assert audit("P(a) = 0.2", "P(b) = 0.3")["lambda"] is None


def test_an_expert_who_ignores_the_cases_has_no_lambda():
    found = audit("P(a) = 0.2", "after a: P(a) = 0.2", "after b: P(a) = 0.2")
    assert (found["lambda"], found["never_learns"]) == (None, True)


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ("P(a) >= 0.2", "not-a-judgment"),
        ("P(a) = 20", "probability-range"),
        ("P(a or b) = 0.2", "wrong-kind"),
        ("after d: P(a) = 0.2", "unknown-name"),
        ("P(a) = 0.2; P(a) = 0.3", "declared-twice"),
    ],
)
def test_bad_input(answers, code):
    assert [each["code"] for each in diagnostics(f"states a, b, c; audit {{ {answers} }}")] == [code]


@pytest.mark.parametrize(("later", "kinds"), [(0.049, ["exchangeability"]), (0.014, [])])
def test_rare_values_must_be_exchangeable_too(later, kinds):
    found = audit("P(a) = 0.05", "P(b) = 0.05", "after a: P(b) = 0.01", f"after b: P(a) = {later}")
    assert [each["kind"] for each in found["violations"]] == kinds
