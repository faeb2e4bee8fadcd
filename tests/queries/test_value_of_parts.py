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


def _draws(seed, within):
    rng = random.Random(seed)
    x, y, z = ([rng.randint(0, 1000) for _ in range(60)] for _ in range(3))
    return f"""variable s: 1..60; uniform s {within}; decision a = {x}; decision b = {y}; decision c = {z}
        value of bands(a, 6)"""


@pytest.mark.parametrize("within", ["", "within 40%"])
@pytest.mark.parametrize("seed", range(3))
def test_narrowing_each_band_first_changes_no_price(seed, within, monkeypatch):
    narrowed = result(_draws(seed, within))
    monkeypatch.setattr("cwplang.solvers.linear.prices._STRATEGIES_PER_OPTION", 10**9)
    whole = result(_draws(seed, within))
    assert (narrowed["lower"], narrowed["upper"]) == pytest.approx((whole["lower"], whole["upper"]))


def test_a_price_whose_search_is_cut_short_gives_what_was_proved_and_reached(monkeypatch):
    whole = result(_draws(0, "within 40%"))
    monkeypatch.setattr("cwplang.solvers.linear.prices._LARGE", 0)
    monkeypatch.setattr("cwplang.solvers.linear.prices._WORK", 0)
    short = result(_draws(0, "within 40%"))
    assert short["reached"][1] <= whole["upper"] * (1 + 1e-9) < short["upper"]
