"""On either side of each change that is reported, the choice is the one reported.

Nothing here uses the code that sets an input. The model is rewritten as an analyst would: her bounds on the input are
deleted, it is assumed, and the revisions that `reconcile` gives are typed in.
"""

import random
from itertools import pairwise
from typing import NamedTuple

import pytest
from support import result


class Said(NamedTuple):
    expert: str | None
    term: str
    sign: str
    number: float
    confidence: float

    def __str__(self):
        judgment = f"{self.term} {self.sign} {self.number!r} @ {self.confidence}"
        return f"expert {self.expert} {{ {judgment} }}" if self.expert else judgment


def around(rng, truth, experts=(None,)):
    """Bounds that all hold under some true values, so that only the input that is set can contradict them."""
    return [
        Said(expert, term, sign, round(min(max(value + side * rng.uniform(0.01, 0.08), 0), 1), 3), rng.choice([0.5, 1]))
        for expert in experts
        for term, value in truth.items()
        for sign, side in ((">=", -1), ("<=", 1))
    ]


def shares(rng):
    weights = [rng.uniform(1, 3) for _ in range(3)]
    return [weight / sum(weights) for weight in weights]


def decisions(rng, *events):
    payoffs = (" + ".join(f"{rng.randint(-50, 50)} * ({event})" for event in events) for _ in range(3))
    return "; ".join(f"decision d{at} = {payoff}" for at, payoff in enumerate(payoffs))


def partition(rng, experts=(None,)):
    truth = dict(zip(("P(p)", "P(q)", "P(r)"), shares(rng)))
    return f"states p, q, r; {decisions(rng, 'p', 'q', 'r')}", around(rng, truth, experts)


def panel(rng):
    return partition(rng, ("ann", "bob"))


def conditional(rng):
    p, q, r = shares(rng)
    truth = {"P(a)": p, "P(b | a)": q, "P(b)": p * q + (1 - p) * r}
    return f"variable a, b; utility(x) = sqrt(x + 200); {decisions(rng, 'a', 'b', 'a and b')}", around(rng, truth)


def network(rng):
    truth = dict(zip(("P(a)", "P(b | a)", "u"), shares(rng)))
    head = f"unknown u in [0, 1]; chance a; chance b given a; {decisions(rng, 'a', 'a and b', 'u * (not a)')}"
    return head, around(rng, truth)


def text(head, judgments, *more):
    return "\n".join([head, *map(str, judgments), *more])


def choice_with(head, judgments, term, value):
    rest, assumed = [each for each in judgments if each.term != term], f"assume {term} = {value!r}"
    for revision in result(text(head, rest, assumed, "reconcile"))["revisions"]:
        said = rest[at := revision["line"] - 2]
        rest[at] = said._replace(number=min(max(revision["revised"] + (1e-9 if said.sign == "<=" else -1e-9), 0), 1))
    return result(text(head, rest, assumed, "choose regret"))["chosen"]["regret"]


@pytest.mark.parametrize("make", [partition, panel, conditional, network])
def test_setting_an_input_on_either_side_of_a_change_gives_those_two_choices(make):
    checked = 0
    for seed in range(3):
        head, judgments = make(random.Random(seed))
        for each in result(text(head, judgments, "recommend"))["what_if"]:
            parts = each["parts"]
            assert (parts[0]["from"], parts[-1]["to"]) == (0, 1)
            for before, after in pairwise(parts):
                at = before["to"]
                assert at == after["from"]
                step = min(2e-4 * at, (at - before["from"]) / 2, (after["to"] - at) / 2)
                sides = [choice_with(head, judgments, each["input"], value) for value in (at - step, at + step)]
                assert sides == [before["choice"], after["choice"]], (seed, each["input"], at)
                checked += 1
    assert checked >= 3


@pytest.mark.parametrize("seed", range(4))
def test_setting_a_swept_number_on_either_side_of_a_change_gives_those_two_bests(seed):
    head, judgments = partition(random.Random(seed))

    def model(price, query):
        return text(head, judgments, f"let price = {price!r}", "decision sell = price + 5 * p", query)

    def best(price):
        return [each["name"] for each in result(model(price, "rank"))["decisions"] if each["rank"] == 1]

    changes = result(model(0, "sweep price in [-100, 100]"))["changes"]
    assert changes
    for each in changes:
        step = 2e-4 * abs(each["at"])
        assert (best(each["at"] - step), best(each["at"] + step)) == (each["before"], each["after"])
