"""Imported models compile, and answer as plain enumeration of the files does."""

import math
import random
from itertools import product
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from importing_support import bounds, define, events, imported, number, open_psa, parameter

DATA = Path(__file__).parent / "data"
NAMES = [
    "a",
    "b",
    "TRUE",
    "true",
    "false",
    "0",
    "1",
    "<5",
    ">=7.5",
    "x[1]",
    "P",
    "exp",
    "rest",
    "chance",
    "near",
    "é #;",
]
"""Variables and values draw on the same ones, so that they clash."""
CONNECTIVES = {
    "and": all,
    "or": any,
    "not": lambda truths: not truths[0],
    "xor": lambda truths: sum(truths) % 2 == 1,
    "nand": lambda truths: not all(truths),
    "nor": lambda truths: not any(truths),
}


def random_network(rng):
    """Each variable's values, its parents, and its row for each combination of their values."""
    network = {}
    for name in rng.sample(NAMES, 4):
        values = rng.sample(["true", "false"], 2) if rng.random() < 0.3 else rng.sample(NAMES, rng.randint(1, 4))
        parents, rows = rng.sample(list(network), min(len(network), rng.randint(0, 2))), {}
        for key in product(*(network[each][0] for each in parents)):
            cuts = sorted(rng.randint(0, 10) for _ in values[1:])
            rows[key] = [(high - low) / 10 for low, high in zip([0, *cuts], [*cuts, 10])]
        network[name] = values, parents, rows
    return network


def as_bif(network):
    def quoted(names):
        return " ".join(f'"{name}"' for name in names)

    blocks = []
    for name, (values, parents, rows) in network.items():
        table = " ".join(str(p) for column in zip(*rows.values()) for p in column)
        blocks.append(f'variable "{name}" {{ type discrete [{len(values)}] {{ {quoted(values)} }}; }}')
        blocks.append(f"probability ({quoted([name, *parents])}) {{ table {table}; }}")
    return "\n".join(reversed(blocks))


def as_xmlbif(network):
    def tagged(tag, texts):
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    blocks = []
    for name, (values, parents, rows) in network.items():
        table = tagged("TABLE", [" ".join(str(p) for row in rows.values() for p in row)])
        blocks.append(f"<VARIABLE>{tagged('NAME', [name])}{tagged('OUTCOME', values)}</VARIABLE>")
        blocks.append(f"<DEFINITION>{tagged('FOR', [name])}{tagged('GIVEN', parents)}{table}</DEFINITION>")
    return f"<BIF><NETWORK>{''.join(reversed(blocks))}</NETWORK></BIF>"


@pytest.mark.parametrize("seed", range(20))
def test_a_random_network(seed):
    network = random_network(random.Random(seed))
    marginals = {(name, value): 0 for name, (values, _, _) in network.items() for value in values}
    for combination in product(*(values for values, _, _ in network.values())):
        state = dict(zip(network, combination))
        chance = math.prod(
            rows[tuple(state[each] for each in parents)][values.index(state[name])]
            for name, (values, parents, rows) in network.items()
        )
        for event in state.items():
            marginals[event] += chance
    model = imported(as_bif(network))
    assert model == imported(as_xmlbif(network))
    found = bounds(model, *(f'P("{name}" = "{value}")' for name, value in marginals))
    assert found == pytest.approx([p for p in marginals.values() for _ in range(2)], abs=1e-6)


@pytest.mark.parametrize("row", [(0.1, 0.6, 0.3), (0.4, 0.4, 0.2), (0.5, 0, 0.5), (0, 0, 1)])
def test_each_probability_of_a_row_is_widened_whether_it_is_judged_or_implied(row):
    model = imported(as_bif({"x": (["a", "b", "c"], [], {(): row})}), "0.1")
    expected = [p + share * min(p, 1 - p) for p in row for share in (-0.1, 0.1)]
    assert bounds(model, "P(a)", "P(b)", "P(c)") == pytest.approx(expected)


def random_formula(rng, names, depth):
    """Its XML, and a function from the truth of each name to its own."""
    if not depth or rng.random() < 0.2:
        if rng.random() < 0.1:
            truth = rng.random() < 0.5
            return f'<constant value="{str(truth).lower()}"/>', lambda _: truth
        name = rng.choice(names)
        return events(name), lambda state: state[name]
    tag = rng.choice([*CONNECTIVES, "atleast"])
    texts, parts = zip(
        *(random_formula(rng, names, depth - 1) for _ in range(1 if tag == "not" else rng.randint(1, 4)))
    )
    least = rng.randint(0, len(parts))
    opening = f'atleast min="{least}"' if tag == "atleast" else tag
    combine = CONNECTIVES.get(tag, lambda truths: sum(truths) >= least)
    return f"<{opening}>{''.join(texts)}</{tag}>", lambda state: combine([part(state) for part in parts])


@pytest.mark.parametrize("seed", range(20))
def test_a_random_fault_tree(seed):
    rng = random.Random(seed)
    names = rng.sample(NAMES, 9)
    chances = {name: rng.randint(0, 10) / 10 for name in names[1:5]}
    gates = {name: random_formula(rng, names[:at], 2) for at, name in enumerate(names) if at >= 5}
    totals = dict.fromkeys(gates, 0)
    for truths in product([False, True], repeat=len(chances)):
        state = {names[0]: True, **dict(zip(chances, truths))}
        for name, (_, truth_in) in gates.items():
            state[name] = truth_in(state)
            totals[name] += state[name] * math.prod(p if state[each] else 1 - p for each, p in chances.items())
    text = open_psa(
        *(define("gate", name, formula) for name, (formula, _) in reversed(gates.items())),
        *(define("basic-event", name, number(p)) for name, p in chances.items()),
        define("house-event", names[0], '<constant value="true"/>'),
    )
    found = bounds(imported(text), *(f'P("{name}")' for name in gates))
    assert found == pytest.approx([p for p in totals.values() for _ in range(2)], abs=1e-6)


@pytest.mark.parametrize("within", [0, 0.25])
def test_a_tree_with_rates(within):
    def top(factor):
        a, c, valve = (factor * p for p in (-math.expm1(-0.0876), -math.expm1(-0.02), 0.001))
        return 1 - (1 - valve) * (1 - a * a - 2 * a * (1 - a) * c)

    model = imported((DATA / "plant.xml").read_text(), str(within))
    assert bounds(model, 'P("no-cooling")') == pytest.approx([top(1 - within), top(1 + within)], rel=1e-5)


@pytest.mark.parametrize("rate", [number(0.1), parameter("rate")])
def test_events_that_share_a_parameter_move_together(rate):
    """Apart, one could be at each end, and they would differ more often than half the time."""
    text = open_psa(
        define("gate", "top", f"<xor>{events('a', 'b')}</xor>"),
        define("basic-event", "a", parameter("p")),
        define("basic-event", "b", parameter("p")),
        define("parameter", "p", f"<exponential>{rate}{number(6)}</exponential>"),
        define("parameter", "rate", number(0.1)),
    )
    low = -math.expm1(-0.6) / 2
    assert bounds(imported(text, "0.5"), "P(top)") == pytest.approx([2 * low * (1 - low), 0.5], rel=1e-5)


def test_a_formula_deeper_than_brackets_may_nest():
    nest = f"<nand>{events('a')}" * 300 + events("b") + "</nand>" * 300
    inputs = define("basic-event", "a", number(0.5)), define("basic-event", "b", number(0.2))
    assert bounds(imported(open_psa(define("gate", "top", nest), *inputs)), "P(top)") == pytest.approx([0.6, 0.6])
