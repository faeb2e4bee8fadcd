"""`rank` over probabilities and a judged utility together, against a fine grid."""

import io
import random
from itertools import product

import numpy as np
import pytest
from random_models import seeds
from support import result

from cwplang.control import Control
from cwplang.diagnostics import Source
from cwplang.render.terminal import Terminal
from cwplang.session import Session

PRECISION = 1e-4


def simplex(size, steps):
    heads = np.array([head for head in product(range(steps + 1), repeat=size - 1) if sum(head) <= steps])
    return np.column_stack([heads, steps - heads.sum(axis=1)]) / steps


class Side:
    """Interval judgments on the expectations of 0/1 quantities, and their loss at each point of a grid."""

    def __init__(self, rng, terms, points):
        self.lines, self.loss, self.slope = [], np.zeros(len(points)), 0
        for text, (x, typical) in terms.items():
            lower = min(max(round(typical + rng.uniform(-0.15, 0.1), 2), 0.15), 0.75)
            upper, confidence = round(lower + rng.choice([0, 0.05, 0.1]), 2), rng.choice([0.3, 0.5, 1])
            self.lines.append(f"{text} in [{lower}, {upper}] @ {confidence}")
            below, above = (lower - points @ x) / lower, (points @ x - upper) / (1 - upper)
            self.loss = np.maximum(self.loss, confidence * np.maximum(below, above))
            self.slope = max(self.slope, confidence / lower, confidence / (1 - upper))


@pytest.mark.parametrize("seed", seeds(12))
def test_distances_lie_within_the_grids_error(seed):
    rng = random.Random(seed)
    states, outcomes, steps = [(2, [0, 30, 60, 100], (400, 100)), (3, [0, 40, 100], (100, 400))][seed % 2]
    chances = simplex(states, steps[0])
    floors = 0.001 * np.diff(outcomes) / 100
    rises = floors + 0.999 * simplex(len(floors), steps[1])

    def climbed(amount):
        return np.clip((amount - np.array(outcomes[:-1])) / np.diff(outcomes), 0, 1)

    belief = Side(rng, {f"P(s{s})": (np.eye(states)[s], 1 / states) for s in range(states)}, chances)
    taste = Side(rng, {f"U({x})": (climbed(x), (x / 100) ** 0.7) for x in outcomes[1:-1]}, rises)
    payoffs = [[rng.randrange(0, 101, 10) for _ in range(states)] for _ in range(3)] + [[45] * states]
    text = "\n".join(
        [
            "states " + ", ".join(f"s{s}" for s in range(states)),
            "utility on [0, 100] { " + "; ".join(taste.lines) + " }",
            *belief.lines,
            *(f"decision d{k} = {row}" for k, row in enumerate(payoffs)),
            "rank",
        ]
    )
    print(text)
    found = {each["name"]: each for each in result(text)["decisions"]}

    worth = np.array([chances @ np.array([climbed(x) for x in row]) @ rises.T for row in payoffs])
    behind, loss = worth.max(axis=0) - worth, np.maximum.outer(belief.loss, taste.loss)
    # Every point has a grid point that moves no expectation of a quantity in [0, 1] by more than a step on each side.
    blur, drift = 2 / steps[0] + 2 / steps[1], max(belief.slope / steps[0], taste.slope / steps[1])
    for k in range(len(payoffs)):
        each = found[f"d{k}"]
        at_most = loss[behind[k] <= 1e-12].min(initial=np.inf)
        at_least = loss[behind[k] <= blur].min(initial=np.inf) - drift
        assert each["mixture"] is None
        if each["status"] == "dominated":
            assert at_most == np.inf
        else:
            assert at_least <= each["distance"] <= at_most + PRECISION
            standing = each["distance"] if each["reconciled"] is None else each["reconciled"]
            assert standing <= each["distance"] + PRECISION
            assert each["status"] == ("qualified" if standing else "preferable")


GAMBLE = """
    states win, lose
    utility on [0, 100] { U(50) = 0.8 }
    P(win) = 0.5
    decision sure = 50; decision gamble = [100, 0]; decision less = [90, 0] * 0.5
    rank
"""


def test_both_sides_give_way_by_the_same_loss():
    # The gamble is best once P(win) = U(50) = t, and (t - 0.5) / 0.5 = (0.8 - t) / 0.8 at t = 8/13.
    sure, gamble, less = result(GAMBLE)["decisions"]
    assert (sure["distance"], sure["status"]) == (0, "preferable")
    assert gamble["distance"] == pytest.approx(3 / 13, abs=PRECISION)
    assert (less["distance"], less["status"]) == (None, "dominated")


def test_out_of_effort_gives_a_range_and_never_a_bare_number():
    rng = random.Random(1)
    text = "\n".join(
        [
            "states " + ", ".join(f"s{s}" for s in range(8)) + "; uniform state within 20%",
            "utility on [0, 100] {",
            *(f"U({x}) = {(x / 100) ** 0.6:.2f} +/- 0.03" for x in range(20, 100, 20)),
            "}",
            *(f"decision d{k} = {[rng.randrange(101) for _ in range(8)]}" for k in range(10)),
            "rank",
        ]
    )
    settled = {each["name"]: each["distance"] for each in result(text)["decisions"]}
    hasty = [each for each in result(text, control=Control(effort=1e-6))["decisions"] if each["status"] == "undecided"]
    assert hasty
    for each in hasty:
        assert (each["distance"], each["rank"]) == (None, None)
        assert each["range"][0] <= (settled[each["name"]] or 1) <= (each["range"][1] or 1) + PRECISION

    printed = io.StringIO()
    Terminal(printed).results(Session(control=Control(effort=1e-6)).run(Source("model.cwp", text)).results)
    assert "--effort" in printed.getvalue()


@pytest.mark.parametrize("more", ["", "P(c) in [0.1, 0.2]", "assume P(c) = 0.9"])
def test_given_a_condition_the_loss_is_naus(more):
    model = (
        f"states a, b, c; P(a | not c) = 0.5; P(a) <= 0.6; {more}; decision sure = 50; decision gamble = [100, 0, 7]"
    )
    # With a utility that is assumed, only the probabilities can give.
    judged = result(f"{model}; utility on [0, 100] {{ assume U(50) = 0.8 }}; rank given not c")["decisions"]
    known = result(f"{model}; utility [0: 0, 50: 0.8, 100: 1]; rank given not c")["decisions"]
    assert [each["distance"] for each in judged] == pytest.approx([each["distance"] for each in known], abs=PRECISION)


@pytest.mark.parametrize("more", ["", "decision poor = [0, 40]; P(b) in [0.45, 0.5] @ 0.3"])
def test_an_optimum_on_a_knife_edge_is_settled(more):
    # `sure` keeps up with `near` only from P(a) = 1/2. There it keeps up with `far` once U(30) / 3 + U(60) >= 1, and at
    # level Q those two reach 0.48 + 0.52 Q and 0.71 + 0.29 Q / 0.3.
    found = result(f"""
        states a, b
        utility on [0, 100] {{ U(30) in [0.38, 0.48]; U(60) in [0.61, 0.71] @ 0.3 }}
        P(a) in [0.44, 0.49] @ 0.5
        {more}
        decision near = [40, 50]; decision far = [100, 20]; decision sure = 45
        rank
    """)
    (sure,) = [each for each in found["decisions"] if each["name"] == "sure"]
    assert sure["status"] == "qualified"
    assert sure["distance"] == pytest.approx(13 / 114, abs=PRECISION)


def test_an_outcome_too_small_for_a_float_is_no_obstacle():
    found = result("""variable rain; P(rain) in [0.3, 0.4]
    utility on [-100, 100] { U(1e-600) in [0.1, 0.7] @ 0.8; U(0) = 0.9 }
    decision risk = if rain then 100 else -100; decision safe = 10; rank""")
    assert [each["name"] for each in found["decisions"]] == ["safe", "risk"]
