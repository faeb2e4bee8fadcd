"""Random models with a continuous variable, against a fine grid of listed values and against direct integration."""

import random
from itertools import pairwise

import numpy as np
import pytest
from support import results

QUANTITIES = {
    "x": lambda x: x,
    "4 * min(x, 33) - 15": lambda x: 4 * np.minimum(x, 33) - 15,
    "abs(x - 21)": lambda x: abs(x - 21),
    "if x > 27 then 50 - x else x / 2": lambda x: np.where(x > 27, 50 - x, x / 2),
    "(x - 17) ^ 2": lambda x: (x - 17) ** 2,
    "sqrt(x)": np.sqrt,
    "x * exp(-x / 9)": lambda x: x * np.exp(-x / 9),
    "max(x ^ 2 / 30, 25 - x)": lambda x: np.maximum(x**2 / 30, 25 - x),
}
LOW, HIGH = 1, 61


def ranges(text):
    return np.array([[each["lower"], each["upper"]] for each in results(text)[-1]["bounds"]])


def vague_judgments(draw):
    """Coherent ones, since an even distribution meets them all."""
    cuts = sorted(draw.sample(range(6, 56), 3))
    said = [f"P(x < {cut}) in [{(cut - 1) / 60 - 0.08:.2f}, {(cut - 1) / 60 + 0.08:.2f}] @ 0.8" for cut in cuts[:2]]
    extra = [f"P(x > {cuts[2]} | a) <= 0.9; P(a) >= 0.4", "E(x) in [29, 33]", "E((x - 31) ^ 2) <= 320 @ 0.5"]
    return "\n".join(said + draw.sample(extra, draw.randint(0, 2)))


@pytest.mark.parametrize("seed", range(10))
def test_a_fine_grids_answers_lie_inside_and_approach_them(seed):
    draw = random.Random(seed)
    terms = [f"E({each})" for each in draw.sample(sorted(QUANTITIES), 2)]
    terms += [f"P(x > {draw.randint(5, 55)})", f"quantile(x, {draw.choice([13, 47, 91])}%)", "E(x | a)"]
    rest = f"variable a\n{vague_judgments(draw)}\nbounds {', '.join(terms)}{draw.choice(['', ' at 0.03'])}"
    true = ranges(f"continuous x in [{LOW}, {HIGH}]\n{rest}")
    scale, gaps = np.abs(true).max(axis=1, keepdims=True), []
    for parts in 1, 9:
        # The middles of the parts of each unit, so that no value is at a cut. A grid's stakes come from its own ends.
        values = ", ".join(f"{2 * at + 1} / {2 * parts}" for at in range(LOW * parts, HIGH * parts))
        gaps.append((ranges(f"variable x: {LOW}, {values}, {HIGH}\n{rest}") - true) * [1, -1] / scale)
        assert gaps[-1].min() > -1e-4 if " at " in rest else gaps[-1].min() > -1e-7
    assert gaps[1].max() < min(0.02, gaps[0].max() / 3)


def mean_of(function, knots, probabilities, is_log):
    """By the midpoint rule, under the distribution that is straight between the knots on the scale."""
    to, back = (np.log, np.exp) if is_log else (np.array, np.array)
    total = 0
    for (low, high), mass in zip(pairwise(knots), np.diff(probabilities)):
        ends = to([low, *(each for each in (27, 40) if low < each < high), high])
        for start, end in pairwise(ends):
            places = start + (end - start) * (np.arange(20_000) + 0.5) / 20_000
            total += mass * (end - start) / (ends[-1] - ends[0]) * function(back(places)).mean()
    return total


@pytest.mark.parametrize("seed", range(10))
def test_even_agrees_with_direct_integration(seed):
    draw, is_log, probabilities = random.Random(seed), seed % 2, [0, 0.05, 0.5, 0.95, 1]
    panel = [(draw.randint(1, 3), [LOW, *sorted(draw.sample(range(2, 60), 3)), HIGH]) for _ in range(1 + seed % 4)]
    text = f"continuous x in [{LOW}, {HIGH}]{' log' * is_log}\neven x\n" + "".join(
        f"expert e{at} weight {weight} {{ quantiles x [5%: {knots[1]}, 50%: {knots[2]}, 95%: {knots[3]}] }}\n"
        for at, (weight, knots) in enumerate(panel)
    )
    whole = sum(weight for weight, _ in panel)

    def mean(function):
        return sum(weight / whole * mean_of(function, knots, probabilities, is_log) for weight, knots in panel)

    def below(value):
        to = np.log if is_log else np.array
        return sum(weight / whole * np.interp(to(value), to(knots), probabilities) for weight, knots in panel)

    terms = [f"E({each})" for each in QUANTITIES]
    found = ranges(f"{text}bounds {', '.join(terms)}, E(x | x > 40), quantile(x, 30%), median(x | x > 40)")
    assert found[:, 0] == pytest.approx(found[:, 1], rel=1e-9)
    *means, tail_mean, quantile, tail_median = found[:, 0]
    assert means == pytest.approx(list(map(mean, QUANTITIES.values())), rel=2e-7)
    assert tail_mean == pytest.approx(mean(lambda x: x * (x > 40)) / (1 - below(40)), rel=2e-7)
    assert [below(quantile), below(tail_median)] == pytest.approx([0.3, (1 + below(40)) / 2], rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_arithmetic_on_quantiles_agrees_with_the_linear_programs(seed):
    draw = random.Random(seed)

    def said():
        points = zip((10, 50, 90), sorted(draw.sample(range(5, 50), 3)) if seed % 3 else draw.sample(range(5, 50), 3))
        return "; ".join(
            f"quantile(x, {p}%) in [{at}, {at + draw.choice([0, 4])}] @ {draw.choice([1, 0.5])}" for p, at in points
        )

    text = f"continuous x in [{LOW}, {HIGH}] log\n{'even x' * (seed % 2)}\n{'stakes range' * (seed > 7)}\n"
    text += "".join(f"expert e{at} {{ {said()} }}\n" for at in range(1 + seed // 2 % 3))
    query = f"bounds quantile(x, 7%), median(x), quantile(x, 90%), E(-x), P(x > 20){draw.choice(['', ' at 0.6'])}"
    quick, solved = results(f"{text}{query}\n{query} given x > 0")
    for one, other in zip(quick["bounds"], solved["bounds"]):
        assert [one["lower"], one["upper"], *one["envelope"]] == pytest.approx(
            [other["lower"], other["upper"], *other["envelope"]], rel=1e-8
        )


@pytest.mark.parametrize("seed", range(8))
def test_crossed_quantiles_are_revised_as_the_same_bounds_on_listed_values_are(seed):
    draw = random.Random(seed)
    said = "\n".join(
        f"P(x < {draw.randint(1, 9)}) {draw.choice(['<=', '>=', '='])} {draw.randint(1, 9) / 10} @ {draw.choice([1, 0.4])}"
        for _ in range(6 + 4 * seed)
    )
    continuous, listed = (
        [
            (each["line"], each["side"], each["revised"])
            for each in results(f"{head}\n{said}\nreconcile")[0]["revisions"]
        ]
        for head in ("continuous x in [0, 10]", "variable x: 0.5..9.5")
    )
    assert continuous
    assert continuous == [(line, side, pytest.approx(revised, rel=1e-8)) for line, side, revised in listed]
