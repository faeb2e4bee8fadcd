"""`value of` an event, a quantity, or its bands."""

import random

import numpy as np
import pytest
from support import diagnostics, result

DIE = "variable n: 1..6; uniform n; decision bet = n - 3.5; decision pass = 0; "


@pytest.mark.parametrize(
    ("seen", "price"),
    [
        ("n > 3", 0.75),
        ("n = 6", 2.5 / 6),
        ("abs(n - 3.5)", 0),
        ("2 * n", 0.75),
        ("bands(n, 3)", 4 / 6),
        ("n = 6, n = 5", 4 / 6),
    ],
)
@pytest.mark.parametrize("kind", ["variable", "chance"])
def test_prices(seen, price, kind):
    found = result(DIE.replace("variable", kind) + f"value of {seen}")
    assert [found["lower"], found["upper"]] == pytest.approx([price, price], abs=1e-9)
    assert ", ".join(found["of"]) == seen


def test_twenty_bands_of_simulated_rows():
    rng = random.Random(1)
    effect = rng.sample(range(-500, 500), 400)
    gain = [each + rng.randint(-600, 600) for each in effect]
    found = result(f"""
        variable s: 1..400; uniform s; let effect = {effect} * 1
        decision new = {gain}; decision old = 0; value of bands(effect, 20)""")
    means = np.array(gain)[np.argsort(effect)].reshape(20, -1).mean(axis=1)
    assert [found["lower"], found["upper"]] == pytest.approx([means.clip(0).mean() - max(means.mean(), 0)] * 2)


def test_equal_values_stay_in_one_band():
    assert result(DIE + "value of bands(min(n, 2), 2)")["upper"] == pytest.approx(2.5 / 6)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("value of bands(n)", "wrong-arguments"),
        ("value of bands(n, 2.5)", "out-of-range"),
        ("bounds E(bands(n, 2))", "misplaced"),
        ("unknown x in [0, 1]; value of n * x", "wrong-kind"),
        ("value of nothing", "unknown-name"),
    ],
)
def test_errors(query, code):
    assert [each["code"] for each in diagnostics(DIE + query)] == [code]


def _draws(seed, within, rows=60, bands=6):
    rng = random.Random(seed)
    x, y, z = ([rng.randint(0, 1000) for _ in range(rows)] for _ in range(3))
    return f"""variable s: 1..{rows}; uniform s {within}; decision a = {x}; decision b = {y}; decision c = {z}
        value of bands(a, {bands})"""


NOT_ONLY_INTERVALS = "within 40%; P(s <= 30) <= 0.52"


@pytest.mark.parametrize("within", ["", "within 40%", "within 90%", NOT_ONLY_INTERVALS])
@pytest.mark.parametrize("seed", range(3))
def test_the_short_cuts_for_many_bands_change_no_price(seed, within, monkeypatch):
    text = _draws(seed, within) + (" at 0.1" if seed == 2 else "")
    quick = result(text)
    monkeypatch.setattr("cwplang.solvers.linear.prices._STRATEGIES_PER_OPTION", 10**9)
    whole = result(text)
    assert (quick["lower"], quick["upper"]) == pytest.approx((whole["lower"], whole["upper"]), rel=1e-9)


def test_many_bands_of_vague_rows_are_settled_with_few_programs(monkeypatch):
    monkeypatch.setattr("cwplang.solvers.linear.prices._MOST_TRIED", 40)
    assert result(_draws(1, "within 20%", 600, 20))["reached"] is None


def test_a_search_that_has_tried_its_most_programs_gives_what_it_has_proved(monkeypatch):
    text = f"""variable s: 1..16; for i in 1..8 {{ P(s = 2 * i - 1 or s = 2 * i) = 1 / 8 }}
        decision up = {[10, -10] * 8}; decision down = -up; E(up) = -0.6; value of bands(s, 8)"""
    whole = result(text)
    monkeypatch.setattr("cwplang.solvers.linear.prices._MOST_TRIED", 20)
    short = result(text)
    assert whole["reached"] is None
    assert short["reached"][1] <= whole["upper"] < short["upper"]


@pytest.mark.parametrize(
    "utility", ["log(w + 300)", "1 - exp(-w / 400)", "if w > 500 then (w - 500) ^ 0.8 else -2 * abs(w - 500) ^ 0.8"]
)
def test_a_utility_in_floats_changes_no_price(utility, monkeypatch):
    text = f"utility(w) = {utility}\n" + _draws(0, "within 20%", 24, 3)
    monkeypatch.setattr("cwplang.solvers.linear.paying._MANY_AMOUNTS", 0)
    quick = result(text)
    monkeypatch.setattr("cwplang.solvers.linear.paying._MANY_AMOUNTS", 10**9)
    exact = result(text)
    assert (quick["lower"], quick["upper"]) == pytest.approx((exact["lower"], exact["upper"]), rel=1e-10)


def test_a_utility_that_floats_cannot_hold_is_worked_out_exactly_or_refused(monkeypatch):
    plain, shifted = (f"utility(w) = {more} log(w + 300)\n" + _draws(0, "", 80, 3) for more in ("", "1e12 +"))
    assert result(shifted)["upper"] == pytest.approx(result(plain)["upper"], rel=1e-10)
    monkeypatch.setattr("cwplang.solvers.linear.paying._MOST_EXACT", 100)
    assert "needs many digits" in diagnostics(shifted)[0]["message"]


def test_a_price_with_a_utility_is_refused_if_its_search_is_cut_short(monkeypatch):
    monkeypatch.setattr("cwplang.solvers.linear.prices._WORK", 0)
    (error,) = diagnostics("utility(w) = log(w + 300)\n" + _draws(0, NOT_ONLY_INTERVALS))
    assert "too many programs" in error["message"]


@pytest.mark.parametrize("within", ["within 40%", NOT_ONLY_INTERVALS])
def test_a_price_whose_search_is_cut_short_gives_what_was_proved_and_reached(within, monkeypatch):
    whole = result(_draws(0, within))
    monkeypatch.setattr("cwplang.solvers.linear.prices._WORK", 0)
    short = result(_draws(0, within))
    assert short["reached"][1] <= whole["upper"] * (1 + 1e-9) < short["upper"]
