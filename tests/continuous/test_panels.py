"""The arithmetic that serves panels of quantiles, against the linear programs that serve any panel."""

import random

import pytest
from support import result, results

from cwplang.model.cumulative import Cumulative
from cwplang.queries import panel


def random_panel(seed):
    """The values and the probabilities are few, so that many tie, and an expert may contradict herself."""
    rng = random.Random(seed)

    def judgment(name):
        sign, confidence = rng.choice(["<=", ">=", "="]), rng.choice([0.3, 0.8, 1])
        if rng.random() < 0.3:
            return f"2 * P({name} > {rng.randint(1, 6)}) {sign} {rng.choice([0, 0.4, 1.9])} @ {confidence}"
        return f"quantile({name}, {rng.choice([1e-4, 0.1, 0.5, 0.9])}) {sign} {rng.randint(1, 6)} @ {confidence}"

    lines = [f"continuous {name} in [0.5, 9] {rng.choice(['', 'log'])}" for name in "xy"]
    lines += ["even x", f"stakes {rng.choice(['loss', 'range'])}", judgment("x"), "assume P(y < 1) <= 0.95"]
    for number in range(4):
        own = "; ".join(judgment(rng.choice("xxy")) for _ in range(rng.randint(1, 4)))
        lines.append(f"expert e{number} weight {rng.randint(1, 3)} {{ {own} }}")
    return "\n".join(lines) + "\n"


def numbers(found):
    summary, ranges = found
    members = [each[key] for each in summary["experts"] for key in ("incoherence", "without")]
    terms = [end for each in ranges["bounds"] for end in (each["lower"], each["upper"], *(each["envelope"] or ()))]
    return [summary["incoherence"], *members, *(gap for row in summary["disagreement"] for gap in row), *terms]


@pytest.mark.parametrize("seed", range(8))
def test_arithmetic_agrees_with_the_programs(seed, monkeypatch):
    print(text := random_panel(seed) + "panel\nbounds")
    quick = numbers(results(text))
    monkeypatch.setattr(Cumulative, "of", lambda *_: None)
    assert quick == pytest.approx(numbers(results(text)), rel=1e-6, abs=1e-9)


def test_a_panel_that_is_too_large_to_rank_keeps_its_measures(monkeypatch):
    text = "states a, b, c, d\ndecision go = [1, -1, 0, 2]\ndecision stay = 0\n"
    text += "expert p { P(a or b) >= 0.6 }\nexpert q { P(c or d) >= 0.7; P(b or c) <= 0.1 }\npanel"
    whole = result(text)
    monkeypatch.setattr(panel, "_MOST_POOLED", 1)
    short = result(text)
    assert (whole["too_large_to_rank"], bool(whole["best"])) == (False, True)
    assert (short["too_large_to_rank"], short["best"], short["disagreement"]) == (True, [], whole["disagreement"])


def test_each_variable_has_one_dispute_which_is_its_widest():
    text = "continuous x in [0, 99]\ncontinuous y in [0, 99]\n"
    text += "expert a { quantiles x [5%: 1, 50%: 2, 95%: 3]; median(y) = 9 }\n"
    text += "expert b { quantiles x [5%: 4, 50%: 5, 95%: 6]; quantile(y, 90%) = 8 }\npanel"
    assert [each["term"] for each in result(text)["disputes"]] == ["P(x <= 3)", "P(y <= 8)"]
