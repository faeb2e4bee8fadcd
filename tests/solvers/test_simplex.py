"""The simplex's polygons, against Nau's paper, the other queries, and the definition of the loss."""

import random

import pytest
from flint import fmpq
from support import ROOT

from cwplang.diagnostics import Source
from cwplang.session import Session
from cwplang.solvers.linear.simplex import MOST_BOUNDS, MOST_CONTOURS, MOST_DECISIONS, TRIANGLE, cut

NAU = (ROOT / "examples" / "nau.cwp").read_text()


def answers(text):
    results, diagnostics = Session().run(Source("model.cwp", text))
    assert [each for each in diagnostics if each.is_error] == []
    return results


def traced(ranking):
    return ranking.simplex


def shapes(text):
    return traced(answers(text + "\nrank" * ("rank" not in text))[-1])


def point(*numbers):
    return tuple(map(fmpq, numbers))


def area(polygon):
    """As a share of the triangle's; negative if the corners run clockwise."""
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(polygon, polygon[1:] + polygon[:1]))


def random_model(seed):
    """With some of: experts, a fact, a linked variable, a condition, a utility, a tie, range stakes."""
    choose = random.Random(seed)
    lines = ["variable s: a, b, c", "variable seen"]
    lines += ["stakes range"] * (choose.random() < 0.2) + ["utility(x) = 1 - exp(-x / 9)"] * (choose.random() < 0.2)
    lines += [choose.choice(["", "", "assume P(a) <= 0.6", "assume P(b) = 0.25", "assume not (a and seen)"])]
    terms = ["P(a)", "P(b)", "P(c)", "P(b | not a)", "P(seen | b)", "P(c | seen)", "P(seen)"]
    has_experts = choose.random() < 0.5
    for at in range(choose.randint(1, 6)):
        low = choose.randint(3, 10) * 5
        judgment = f"{choose.choice(terms)} in [{low}%, {low + choose.choice([0, 10, 30])}%] @ {choose.randint(1, 4)}/4"
        lines.append(f"expert e{at % 3} weight {at % 3 + 1} {{ {judgment} }}" if has_experts and at else judgment)
    payoffs = [[choose.randint(-3, 4) for _ in range(3)] for _ in range(choose.randint(2, 6))]
    lines += [f"decision D{at} = [a: {a}, b: {b}, c: {c}]" for at, (a, b, c) in enumerate([*payoffs, [5, -4, 0]])]
    return "\n".join(lines), choose.choice(["", "", " given not seen"])


def test_naus_partition_has_every_decision_but_the_sixth():
    found = traced(answers(NAU)[0])
    assert found.states == ("theta1", "theta2", "theta3")
    assert [region.names for region in found.regions] == [("D1",), ("D2",), ("D3",), ("D4",), ("D5",)]
    assert [contour.level for contour in found.contours] == [fmpq(tenths, 10) for tenths in range(10)]
    assert found.reconciled == found.contours[0]


def test_naus_incoherent_assessment_peaks_at_one_point():
    found = traced(answers("settle least_loss\n" + NAU)[-2])
    assert found.reconciled.polygon == found.contours[0].polygon == (point("10/51", "15/51", "26/51"),)
    assert found.contours[0].level == fmpq(1, 510)


def test_a_contour_is_where_the_pooled_loss_has_its_level():
    found = shapes("""
        settle least_loss; states a, b, c; decision x = [1, 0, 0]
        P(c) <= 0.8
        expert ann weight 3 { P(a) >= 0.5 @ 0.5 }
        expert bob { P(b | not a) in [0.25, 0.5] }
    """)

    def loss(a, b, c):
        shared = max(fmpq(0), 5 * c - 4)
        return 3 * max(shared, (1 - 2 * a) / 2) / 4 + max(shared, c - 3 * b, b - c) / 4

    assert len(found.contours) > 3
    grid = [(fmpq(a, 24), fmpq(b, 24), fmpq(24 - a - b, 24)) for a in range(25) for b in range(25 - a)]
    for level, polygon in found.contours:
        assert all(loss(*corner) == level for corner in polygon if corner not in TRIANGLE)
        for spot in grid:
            is_inside = all(area((a, b, spot)) >= 0 for a, b in zip(polygon, polygon[1:] + polygon[:1]))
            assert is_inside == (loss(*spot) <= level)


@pytest.mark.parametrize("seed", range(30))
def test_the_polygons_agree_with_rank_and_bounds(seed):
    model, given = random_model(seed)
    ranking = answers(f"{model}\nrank{given}")[0]
    found = traced(ranking)
    assert found.frame == TRIANGLE
    assert sum(area(region.polygon) for region in found.regions) == 1
    assert 1 <= len(found.contours) <= MOST_CONTOURS + 1
    assert float(found.contours[0].level) == pytest.approx(ranking.incoherence, rel=1e-9, abs=0)

    clauses = ["", *(f" at {contour.level}" for contour in found.contours)]
    asked = answers(model + "".join(f"\nbounds P(a), P(b), P(c), P(a) - P(b){given}{each}" for each in clauses))
    for (_, polygon), answer in zip((found.reconciled, *found.contours), asked, strict=True):
        for values, bounds in zip(zip(*((a, b, c, a - b) for a, b, c in polygon)), answer.bounds):
            assert [float(min(values)), float(max(values))] == pytest.approx([bounds.lower, bounds.upper], abs=1e-9)

    lowered = Session().compile(Source("model.cwp", model + "\nrank")).steps[-1].model
    possibility, state = lowered.beliefs.possibility, lowered.beliefs.variables[0]
    utilities = {
        each.name: [possibility.extremes(each.utility, state.equals(at))[0] for at in range(3)]
        for each in lowered.decisions
    }
    regions = {name: region.polygon for region in found.regions for name in region.names}
    for each in ranking.decisions:
        advantages = [[a - b for a, b in zip(utilities[each.name], rival)] for rival in utilities.values()]
        assert set(regions.get(each.name, ())) == set(cut(TRIANGLE, advantages))
        assert bool(cut(found.allowed, advantages)) == (each.distance is not None)
        for level, polygon in found.contours if each.distance is not None else ():
            assert bool(cut(polygon, advantages)) == (each.distance <= float(level) * (1 + 1e-9))


def test_a_sharp_fact_leaves_a_segment():
    found = shapes("states a, b, c; decision x = [1, 0, 0]; assume P(a) = 1/3; P(b) in [0.2, 0.4]")
    assert set(found.allowed) == {point("1/3", "2/3", 0), point("1/3", 0, "2/3")}
    assert set(found.reconciled.polygon) == {point("1/3", "1/5", "7/15"), point("1/3", "2/5", "4/15")}


def test_equal_decisions_share_a_region_and_a_blend_has_a_line():
    found = shapes("""
        states a, b, c
        decision x = [2, 0, 0]; decision twin = [2, 0, 0]; decision y = [0, 2, 0]; decision blend = [1, 1, 0]
    """)
    assert {region.names: len(region.polygon) for region in found.regions} == {
        ("x", "twin"): 3,
        ("y",): 3,
        ("blend",): 2,
    }


def test_a_rare_state_gets_an_exact_close_up():
    found = shapes("""
        states fine, leak, meltdown
        decision run = [0, 0, -1e9]; decision stop = -2
        P(meltdown) in [1e-9, 4e-9]; P(leak) <= 0.1
    """)
    assert found.close_up == {2: fmpq(12, 10**9), 1: fmpq(3, 10)}
    assert {corner[2] for corner in found.regions[0].polygon} == {0, fmpq(2, 10**9)}
    assert sum(area(region.polygon) for region in found.regions) == area(found.frame)


@pytest.mark.parametrize(
    ("model", "states"),
    [
        ("states a, b, c, d; decision x = [1, 2, 3, 4]; rank given not b", ("a", "c", "d")),
        ("states a, b, c, d; assume not a; decision x = [1, 2, 3, 4]", ("b", "c", "d")),
        ("variable n: 1, 2, 3; decision x = n", ("n = 1", "n = 2", "n = 3")),
        ("variable p, q; assume p implies q; decision x = p + q", ("not p, not q", "not p, q", "p, q")),
    ],
)
def test_the_three_states_are_the_possible_ones(model, states):
    assert shapes(model).states == states


@pytest.mark.parametrize(
    "model",
    [
        "states a, b; decision x = [1, 0]",
        "states a, b, c, d; decision x = [1, 2, 3, 4]",
        "states a, b, c; decision x = [1, 2, 3]; rank given not a",
        "states a, b, c; decision x = 1",
        f"states a, b, c; decision x = [1, 2, 3]; for k in 0..{MOST_BOUNDS} {{ P(a) >= k / 1000 }}",
        f"states a, b, c; for k in 0..{MOST_DECISIONS} {{ decision x[k] = [1, 2, 3] }}",
    ],
)
def test_other_models_have_no_simplex(model):
    assert shapes(model) is None
