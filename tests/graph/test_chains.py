"""An expression over too many variables for one table becomes a chain of hidden variables, with the same answers."""

import pytest
from support import diagnostics, ends, result, results

FLAGS = "for i in 1..100 { variable f[i]; P(f[i]) in [0.01, 0.02] }\nlet n = sum(f[i] for i in 1..100)\n"
TOP = FLAGS + "let top = any(f[i] and f[i + 1] for i in 1..99)\n"


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("P(all(f[i] for i in 1..100))", [0, 0.02]),
        ("P(any(f[i] for i in 1..100))", [0.01, 1]),
        ("P(n >= 5)", [0, 0.4]),
        ("E(min(n, 3))", [0.03, 2]),
        ("E(max(f[i] * i for i in 1..30))", [0.3, 9.3]),
        ("E(if n > 0 then 2 else 1)", [1.01, 2]),
        ("P(any(f[i] for i in 1..20) | all(f[i] for i in 20..40))", [1, 1]),
    ],
)
def test_a_term_over_a_hundred_variables(term, expected):
    assert ends(result(f"{FLAGS}bounds {term}")) == pytest.approx(expected)


def test_a_wide_event_can_be_judged_and_assumed():
    assert ends(result(TOP + "P(top) >= 0.1; bounds P(f[1] | top)")) == pytest.approx([0, 0.2])
    assert ends(result(TOP + "assume not top; bounds P(f[7] and f[8])")) == [0, 0]
    assert result(FLAGS + "P(n >= 5) >= 0.5; check")["verdict"] == "sure_loss"


def test_every_query_takes_a_wide_payoff():
    queries = "rank; explain wait; choose; value of f[1]; ask P(top); mbr P(top); reconcile; show"
    ranking, _, _, price, asked, *_ = results(f"{TOP}decision fix = -5; decision wait = -1000 * top; {queries}")
    assert [each["distance"] for each in ranking["decisions"]] == [0, 0]
    assert price["upper"] == pytest.approx(4.95)
    assert asked["questions"][0]["decisions"]["wait"] == pytest.approx([0, 0.005])


def test_an_undefined_value_in_a_wide_state_is_found():
    (error,) = diagnostics(FLAGS + "bounds E(1 / any(f[i] for i in 1..100))")
    assert error["code"] == "undefined-value"


def test_a_chain_of_too_many_values_is_refused():
    assert [each["code"] for each in diagnostics(FLAGS + "bounds E(n ^ 2)")] == ["limit"]
