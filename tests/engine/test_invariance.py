"""Changes to a model that must change no answer."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest
from oracle import Oracle
from random_models import Extreme, Generator, LargeExtreme, Term, declaration, judgment, seeds
from support import result, results


def essence(answers):
    """What is unique in the answers to `queries`: no Dutch book, conflict or mixture, and no order among equals."""
    check, rank, *ranges, mbr = answers
    found = {"verdict": check["verdict"], "incoherence": check["incoherence"]}
    found |= {
        (row["name"], key): row[key]
        for row in rank["decisions"]
        for key in ("distance", "rank", "status", "confidence")
    }
    rows = (row for each in ranges for row in each["bounds"])
    found |= {(at, end): row[end] for at, row in enumerate(rows) for end in ("lower", "upper")}
    return found | {("corner", at, axis): point[axis] for at, point in enumerate(mbr["points"]) for axis in (0, 1)}


def queries(term):
    return (
        "check",
        "rank",
        f"bounds {term.text}",
        f"bounds {term.text} at 0.3",
        f"bounds {term.text} @ 0.4",
        f"mbr {term.text}",
    )


def to_six_digits(answers):
    return {
        key: pytest.approx(value, rel=1e-6, abs=0) if isinstance(value, float) else value
        for key, value in essence(answers).items()
    }


def assert_same(one, other):
    print(one, other, sep="\n\n")
    assert essence(results(other)) == to_six_digits(results(one))


# In the later seeds the reconciled model is so thin that missing a row by rounding moves a bound in its first digit.
@pytest.mark.parametrize("seed", sorted({*seeds(4), 187, 223}))
def test_finishing_every_program_exactly(seed, monkeypatch):
    generator = LargeExtreme(seed, coherent=seed % 2 == 0)
    check, rank, *others = queries(generator.term())
    print(text := generator.model.text(check, rank, "bounds", *others))
    as_shipped = results(text)
    monkeypatch.setattr("cwplang.lp.program.ALWAYS_EXACT", 10**9)
    assert essence(as_shipped) == to_six_digits(results(text))


@pytest.mark.parametrize("kind", [Generator, Extreme])
@pytest.mark.parametrize("seed", seeds(9))
def test_order_of_values_variables_decisions_and_judgments(kind, seed):
    generator = kind(seed, shape=("variables", "chain")[seed % 2])
    model, asked = generator.model, queries(generator.term())

    def shuffled(items):
        return random.Random(seed).sample(list(items), len(items))

    variables = {
        name: values if True in values else shuffled(values) for name, values in shuffled(model.variables.items())
    }
    other = replace(
        model,
        variables=variables,
        judgments=shuffled(model.judgments),
        decisions=dict(shuffled(model.decisions.items())),
    )
    assert_same(model.text(*asked), other.text(*asked))


@pytest.mark.parametrize(("factor", "shift"), [("1e-9", "0"), ("1e14", "-3"), ("1/3", "1e15"), ("1e-9", "1e15")])
@pytest.mark.parametrize("seed", seeds(5))
def test_scale_and_origin_of_payoffs(seed, factor, shift):
    generator = Generator(seed)
    model, asked = generator.model, queries(generator.term())
    moved = {name: replace(each, text=f"({each.text}) * {factor} + {shift}") for name, each in model.decisions.items()}
    assert_same(model.text(*asked), replace(model, decisions=moved).text(*asked))


@pytest.mark.parametrize("seed", seeds(6))
def test_saying_everything_twice(seed):
    generator = Generator(seed)
    model, asked = generator.model, queries(generator.term())
    assert_same(model.text(*asked), replace(model, judgments=model.judgments * 2).text(*asked))


def written_with_states(model, term):
    """The same model and term, with one state for each possible combination of values."""
    names = [f"s{index}" for index in range(len(model.states))]

    def listed(x):
        return f"[{', '.join(map(str, x))}]"

    def flat(x, given):
        condition = " or ".join(name for name, holds in zip(names, given) if holds)
        return Term(f"E({listed(x)} | {condition})", x, given, frozenset())

    lines = [declaration("state", names), f"stakes {model.stakes}; settle {model.settling}"]
    lines += [f"decision {name} = {listed(payoff.x)}" for name, payoff in model.decisions.items()]
    for bound in (bound for each in model.judgments for bound in each.bounds):
        lines.append(judgment(flat(bound.x, bound.given), Fraction(0), None, bound.confidence).text)
    return "\n".join([*lines, *queries(flat(term.x, term.given))])


@pytest.mark.parametrize("coherent", [True, False])
@pytest.mark.parametrize("seed", seeds(8))
def test_states_in_place_of_variables(seed, coherent):
    generators = (
        Generator(1000 * seed + attempt, shape=("variables", "chain")[seed % 2], coherent=coherent)
        for attempt in range(1000)
    )
    generator = next(each for each in generators if coherent or len(Oracle(each.model).groups()) == 1)
    term = generator.term()
    assert_same(generator.model.text(*queries(term)), written_with_states(generator.model, term))


def test_a_slip_in_another_group_changes_nothing():
    model = "variable flood\nP(flood) in [0.01, 0.02]\n"
    model += "decision barrier = -1\ndecision move = -500\ndecision wait = -1000 * flood\n"
    slip = "variable rain\nP(rain) >= 0.9\nP(rain) <= 0.1\n"
    clean, slipped = (result(text + "rank") for text in (model, model + slip))
    assert (slipped["decisions"], slipped["incoherence"]) == (clean["decisions"], 0)
    assert result(model + slip + "check")["verdict"] == "sure_loss"
