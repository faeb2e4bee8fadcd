"""The ways round a pivot for each state, and round exact arithmetic in long fractions. Work is counted, not timed."""

import random
from fractions import Fraction
from math import prod

import pytest
from agreement import QUESTIONS, assert_agreement, check
from oracle import Oracle
from random_models import Sample, seeds
from support import calls_of, ends, result, results

from cwplang.lp import exact
from cwplang.lp.glop import Glop


@pytest.fixture
def exact_bases(monkeypatch):
    """Each basis that is factorised in rationals."""
    return calls_of(monkeypatch, exact, "factorise")


@pytest.fixture
def widths(monkeypatch):
    """The number of columns in each program that GLOP is given."""
    found, load = [], Glop.__init__
    monkeypatch.setattr(Glop, "__init__", lambda *given: found.append(given[2]) or load(*given))
    return found


@pytest.mark.parametrize("seed", seeds(6))
def test_bundles_agree_with_the_oracle(seed, monkeypatch, widths):
    monkeypatch.setattr("cwplang.lp.twins._FEWEST", 20)
    monkeypatch.setattr("cwplang.lp.bundles._LEAST_SHRINKING", 2)
    monkeypatch.setattr("cwplang.lp.bundles._RUNS", 3)
    monkeypatch.setattr("cwplang.lp.program.ALWAYS_EXACT", seed % 3 // 2 * 10**6)
    generator = Sample(seed)
    assert_agreement(generator, Oracle(generator.model), [check, *QUESTIONS[2:]], lambda text: [results(text)])
    assert min(widths) < 40


@pytest.mark.parametrize("spread", [0, 0.25])
def test_thousands_of_like_states_take_small_programs(spread, widths, exact_bases):
    rng, count = random.Random(3), 2000
    payoffs = [rng.randint(-50, 50) for _ in range(count)]
    text = f"variable s: 1..{count}; uniform s within {spread}; decision go = {payoffs}; decision stay = 30"
    checked, ranked, found, asked = results(f"{text}\ncheck; rank; bounds E(go), P(s = 7); ask P(go > 0)")
    low, high = sum(sorted(payoffs)[: count // 2]), sum(sorted(payoffs)[count // 2 :])
    assert [(each["lower"] * count, each["upper"] * count) for each in found["bounds"]] == [
        pytest.approx((low + high - spread * (high - low), low + high + spread * (high - low))),
        pytest.approx((1 - spread, 1 + spread)),
    ]
    assert checked["verdict"] == "coherent"
    assert [each["status"] for each in ranked["decisions"]] == ["preferred", "qualified"]
    assert len(asked["questions"]) == bool(spread)
    assert max(widths) < count / 2
    assert len(exact_bases) < 12


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("width", [0, 2])
def test_independent_rare_events_need_no_exact_pivots(seed, width, exact_bases):
    """For "any" and "all", the bounds are those of multiplying out."""
    rng, count = random.Random(seed), 7
    lows = [Fraction(rng.randint(1, 9), 10 ** rng.randint(2, 6)) for _ in range(count)]
    highs = [low * (10 + width) / 10 for low in lows]
    lines = [f"variable f[{i}]; P(f[{i}]) in [{low}, {high}]" for i, (low, high) in enumerate(zip(lows, highs))]
    lines.append("independent " + ", ".join(f"f[{i}]" for i in range(count)))
    some, every = results("\n".join([*lines, *(f"bounds P({each}(f[i] for i in 0..6))" for each in ("any", "all"))]))
    assert ends(some) == pytest.approx([1 - prod(1 - p for p in ps) for ps in (lows, highs)], rel=1e-8, abs=0)
    assert ends(every) == pytest.approx([prod(lows), prod(highs)], rel=1e-8, abs=0)
    assert len(exact_bases) <= 5


@pytest.mark.parametrize(("seed", "rate"), [(0, "e-5"), (1, "e-9"), (2, "e-12"), (3, "123456789e-9")])
def test_a_chain_of_rare_events_is_enclosed_in_floats(seed, rate, exact_bases):
    rng, lines, expected = random.Random(seed), ["variable x[0]; P(x[0]) in [0.2, 0.3]"], [0.2, 0.3]
    for i in range(1, 200):
        stays, starts = [f"0.{rng.randint(60, 69)}", f"0.{rng.randint(70, 79)}"], [f"1.1{rate}", f"{2 + i % 5}.1{rate}"]
        lines += [f"variable x[{i}]; P(x[{i}] | x[{i - 1}]) in [{', '.join(stays)}]"]
        lines += [f"P(x[{i}] | not x[{i - 1}]) in [{', '.join(starts)}]"]
        expected = [p * float(stay) + (1 - p) * float(start) for p, stay, start in zip(expected, stays, starts)]
    assert ends(result("\n".join([*lines, "bounds P(x[199])"]))) == pytest.approx(expected, rel=1e-8, abs=0)
    assert len(exact_bases) <= 1


def test_a_bound_on_each_of_many_states_takes_no_pivot_of_its_own(monkeypatch):
    rng, count, pivots, solve = random.Random(5), 1000, [], Glop.solve

    def counted(glop, *given):
        found = solve(glop, *given)
        pivots.append(glop._solver.iterations())
        return found

    monkeypatch.setattr(Glop, "solve", counted)
    limits = [(rng.randint(200, 900), rng.randint(1100, 1800)) for _ in range(count)]
    lines = [f"P(s = {at}) in [{low}e-6, {high}e-6]" for at, (low, high) in enumerate(limits)]
    text = "\n".join([f"variable s: 0..{count - 1}", *lines, "P(s < 2) <= 0.5", "bounds P(s = 0 | s < 2)"])
    (first_low, first_high), (second_low, second_high) = limits[:2]
    expected = first_low / (first_low + second_high), first_high / (first_high + second_low)
    assert ends(result(text)) == pytest.approx(expected)
    assert sum(pivots) < 3 * count
