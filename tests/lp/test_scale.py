"""Many variables, and many threads: neither may change an answer."""

import random
import re

import numpy as np
import pytest
from flint import fmpq
from random_models import seeds
from support import calls_of, diagnostics, result, results

from cwplang.control import Control
from cwplang.diagnostics import Source
from cwplang.lp import exact
from cwplang.lp.form import LinearForm
from cwplang.lp.glop import Glop
from cwplang.lp.layout import Layout
from cwplang.lp.matrix import Matrix
from cwplang.session import Session

# Keys whose values are one optimum or one proof out of several.
NOT_UNIQUE = {"dutch_book", "conflicts", "mixture", "witness", "against", "rivals", "contradictions", "judgment"}


def linked_model(seed):
    """A tree of six variables with a few extra links, and every query that takes a program."""
    rng = random.Random(seed)
    lines = ["variable " + ", ".join(f"x{k}" for k in range(5)), "variable x5: 0, 1, 2", "let fee = 1"]

    def event(k):
        return f"x5 = {rng.randint(0, 2)}" if k == 5 else rng.choice(["", "not "]) + f"x{k}"

    def interval():
        low = rng.randint(1, 7) / 10
        return f"in [{low}, {low + rng.randint(0, 2) / 10:.1f}] @ {rng.randint(2, 10) / 10}"

    judged = [f"P({event(k)} | {event(rng.randrange(max(k - 2, 0), k))}) {interval()}" for k in [*range(1, 6)] * 2]
    judged += [f"P({event(rng.randrange(6))}) {interval()}" for _ in range(rng.randint(1, 3))]
    judged += [f"E(x0 + x3 + x5) >= {rng.randint(5, 20) / 10} @ 0.5"]
    if seed % 2:
        judged = [f"expert e{rng.randint(1, 3)} {{ {line} }}" if rng.random() < 0.8 else line for line in judged]
    lines += [*judged, f"assume {event(0)} or {event(4)}", f"assume P({event(2)}) >= 0.1"]
    for name in "abc":
        lines.append(
            f"decision {name} = " + " + ".join(f"{rng.randint(-5, 5)} * x{k}" for k in rng.sample(range(6), 3))
        )
    given = f"given {event(rng.randrange(1, 4))}"
    lines += [
        "decision d = fee",
        "check",
        "reconcile",
        "rank",
        f"rank {given}",
        "bounds",
        f"bounds P(x1 and x5 = 1) {given}",
    ]
    lines += [
        "bounds E(x0 + x5) at 0.6",
        "bounds E(x1 - x4) @ 0.7",
        f"mbr E(x0 + x4) {given}",
        "infer E(x1 + x3) >= 0.3",
    ]
    lines += ["explain a", "choose", f"choose {given}", "ask P(x2), P(x4 | x1)", "value of x3", "sweep fee in [0, 2]"]
    lines += ["panel"] * (seed % 2)
    lines += [f"carnap x3 given x2 lambda = 2 {{ P(x3) {interval()} }}", "observe x2 and x3: 3, x2 and not x3"]
    return "\n".join([*lines, "posterior", "bounds P(x3), P(x4)"])


def comparable(data):
    if isinstance(data, dict):
        return {key: comparable(value) for key, value in data.items() if key not in NOT_UNIQUE}
    return [comparable(item) for item in data] if isinstance(data, list) else data


def assert_alike(one, other, path=""):
    if isinstance(one, dict):
        assert one.keys() == other.keys(), path
        for key in one:
            assert_alike(one[key], other[key], f"{path}.{key}")
    elif isinstance(one, list):
        assert len(one) == len(other), path
        for at, pair in enumerate(zip(one, other)):
            assert_alike(*pair, f"{path}[{at}]")
    else:
        assert one == (pytest.approx(other, rel=1e-7) if isinstance(other, float) else other), path


def cliques(text):
    return Layout(Session().compile(Source("model.cwp", text)).model.beliefs, []).cliques


@pytest.mark.parametrize("seed", seeds(10))
def test_a_junction_tree_answers_as_one_table_does(seed, monkeypatch):
    text = linked_model(seed)
    print(text)
    assert len(cliques(text)) > 1
    by_tree = results(text)
    monkeypatch.setattr("cwplang.model.junction.WIDEST_SEPARATOR", 0)
    assert len(cliques(text)) == 1
    assert_alike(comparable(by_tree), comparable(results(text)))


def test_a_long_chain_follows_its_recurrence():
    text = """for i in 0..120 { variable x[i] }
    P(x[0]) = 0.9
    for i in 1..120 { P(x[i] | x[i - 1]) = 0.99; P(x[i] | not x[i - 1]) in [0, 0.01] }
    bounds P(x[120])"""
    (found,) = result(text)["bounds"]
    assert (found["lower"], found["upper"]) == pytest.approx((0.9 * 0.99**120, 0.5 + 0.4 * 0.98**120))


def test_gains_below_rounding_are_taken_together(monkeypatch):
    """Far up the chain, each of a hundred links moves the answer by less than GLOP can see."""
    text = """for i in 0..150 { variable x[i] }
    P(x[0]) = 1e-9
    for i in 1..150 { P(x[i] | x[i - 1]) in [0.4, 0.5]; P(x[i] | not x[i - 1]) in [1e-9, 2e-9] }
    bounds P(x[150])"""
    monkeypatch.setattr("cwplang.lp.program.COSTLY_EXACT", 10**9)
    bases = calls_of(monkeypatch, exact, "factorise")
    (found,) = result(text)["bounds"]
    assert (found["lower"], found["upper"]) == pytest.approx((1e-9 / 0.6, 2e-9 / 0.5), rel=1e-7, abs=0)
    assert 0 < len(bases) < 30


def test_a_wide_clique_is_priced_in():
    """Every pair of 14 variables is linked. The links are too weak to move Fréchet's bounds."""
    text = """for i in 1..14 { variable x[i]; P(x[i]) = 0.99 }
    for i in 1..14 { for j in 1..14 if j > i { P(x[i] or x[j]) >= 0.5 } }
    bounds P(all(x[i] for i in 1..14))"""
    assert [clique.is_wide for clique in cliques(text)] == [True]
    (found,) = result(text)["bounds"]
    assert (found["lower"], found["upper"]) == pytest.approx((1 - 14 * 0.01, 0.99))


def test_a_table_past_the_limit_names_its_variables_and_links():
    text = "for i in 1..30 { variable x[i] }\nfor i in 1..30 { for j in 1..30 if j > i {\nP(x[i] or x[j]) >= 0.5 } }\ncheck"
    (error,) = diagnostics(text)
    assert (error["code"], error["line"]) == ("limit", 4)
    assert "x[1]" in error["message"]
    assert "line 3" in error["message"]


def test_strategies_rank_the_same_with_a_row_each(monkeypatch):
    text = """states low, mid, high
    let bold = [low: -8, mid: 3, high: 14]; let safe = 2; let poor = [low: -9, else: 1]
    variable test: 1..4
    uniform state within 30% @ 0.6
    P(test = 1 | low) in [0.5, 0.7]; P(test = 4 | high) in [0.4, 0.6] @ 0.5; P(test = 2 | mid) >= 0.3
    decision skip = bold
    decision plan = pick(bold, safe, poor | test) - 0.5
    rank"""
    factored = result(text)
    payoffs = {each["name"]: each["payoffs"] for each in result(text + "\nshow")["decisions"]}
    beaten = [each for each in factored["decisions"] if each["mixture"]]
    assert beaten
    for each in beaten:
        mixed = [sum(w * payoffs[name][at] for name, w in each["mixture"].items()) for at in range(12)]
        assert all(more > less for more, less in zip(mixed, payoffs[each["name"]]))
    monkeypatch.setattr("cwplang.engine.rivals._SMALLEST_FAMILY", 10**6)
    assert_alike(comparable(factored), comparable(result(text)))


def test_the_number_of_threads_changes_no_digit():
    rng = random.Random(1)
    lines = ["states " + ", ".join(f"s{k}" for k in range(20)), "uniform state within 30% @ 0.5"]
    lines += [f"decision d{k} = {[rng.randint(-99, 99) for _ in range(20)]}" for k in range(60)]
    text = "\n".join([*lines, "rank", "choose", "mbr E(d0)"])
    assert results(text, control=Control(1)) == results(text, control=Control(3))


@pytest.mark.parametrize("query", ["rank", "choose maximin"])
def test_too_many_decisions_are_refused_after_a_sample_with_the_effort_that_would_do(monkeypatch, query):
    rng = random.Random(1)
    lines = [f"decision d{at} = {[rng.randint(0, 99) for _ in range(6)]}" for at in range(40)]
    text = "\n".join(["variable s: 1..6", "uniform s within 30%", *lines, query])
    expected, solves = results(text), calls_of(monkeypatch, Glop, "solve")
    monkeypatch.setattr("cwplang.engine.batches._MOST_WORK", 5_000)
    for module in "distances", "ranges":
        monkeypatch.setattr(f"cwplang.engine.{module}.MOST_UNSAMPLED", 0)
    (refusal,) = Session().run(Source("model", text)).diagnostics
    assert refusal.code == "limit" and "40 decisions" in refusal.message
    assert len(solves) < 40
    effort = int(re.search(r"--effort (\d+)", refusal.help)[1])
    assert Session(control=Control(effort=effort - 1)).run(Source("model", text)).diagnostics
    assert results(text, control=Control(effort=effort)) == expected


def test_a_row_near_its_target_has_its_own_size_and_no_row_has_less():
    rng = np.random.default_rng(0)
    cells, point = rng.integers(-99, 99, (700, 40)), rng.random(40) ** 9
    matrix = Matrix([LinearForm({at: fmpq(v) for at, v in enumerate(row) if v}) for row in cells.tolist()], 40)
    targets = cells @ point - np.where(np.arange(700) < 50, rng.normal(0, 1e-6, 700), 1)
    (value, size), true = matrix.times_near(point, targets), abs(cells) @ point
    assert value == pytest.approx(cells @ point)
    assert size[:50] == pytest.approx(true[:50])
    assert (size[50:] > true[50:]).all()
