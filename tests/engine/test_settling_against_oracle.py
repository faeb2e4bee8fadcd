"""`settle evenly` and the pool on random models: against their definition, and the properties that users count on."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from unittest.mock import ANY

import pytest
from agreement import EVEN_QUESTIONS, assert_agreement
from even_oracle import EvenOracle, eased, extremes, is_coherent
from random_models import Degenerate, Extreme, Generator, Large, Small, Spread, judgment, seeds
from support import result, results


def evenly(kind, seed, **options):
    generator = kind(seed, **options)
    generator.model.settling = "evenly"
    return generator


@pytest.mark.parametrize("kind", [Small, Spread])
@pytest.mark.parametrize("seed", seeds(8))
def test_one_person_against_the_definition(kind, seed):
    generator = evenly(kind, seed, coherent=False)
    assert_agreement(generator, EvenOracle(generator.model), EVEN_QUESTIONS)


@pytest.mark.parametrize("kind", [Small, Spread])
@pytest.mark.parametrize("seed", seeds(8))
def test_a_pool_against_the_definition(kind, seed):
    generator = evenly(kind, seed, experts=True)
    assert_agreement(generator, EvenOracle(generator.model), EVEN_QUESTIONS)


def easing_of(bound, ref):
    """The t that takes a bound to its revision."""
    least, most = extremes(bound)
    change = abs(Fraction(ref["revised"]) - Fraction(ref["stated"] if bound.smaller is not None else bound.number or 0))
    if change >= (1 if bound.smaller is not None else -least) * (1 - 1e-15):
        return math.inf
    if bound.smaller is not None:
        return bound.confidence * -math.log(ref["revised"])
    if not most:
        return bound.confidence * (0.1 + math.log1p(100 * change / (-least - change)))
    return bound.confidence * (math.log1p(change / most) - math.log1p(change / least))


@pytest.mark.parametrize("kind", [Small, Degenerate, Extreme])
@pytest.mark.parametrize("seed", seeds(12))
def test_the_revisions_are_coherent_and_no_smaller_easing_is(kind, seed):
    model = evenly(kind, seed, coherent=False).model
    print(model.text())
    found = result(model.text("reconcile"))
    amounts = {bound: easing_of(bound, ref) for ref in found["revisions"] for bound in [model.bound_of(ref)]}
    bounds = [bound for each in model.judgments for bound in each.bounds]
    assert is_coherent([eased(bound, amounts.get(bound, 0) * 1.001) for bound in bounds])
    worst = min(max(amounts.values(), default=0), 60)
    assert not amounts or not is_coherent([eased(bound, worst * 0.999) for bound in bounds])
    for t in amounts.values():
        # Nor can the bounds that were revised by t all do with less.
        less = {
            bound: min(own, 60) * 0.99 if math.isclose(own, t, rel_tol=1e-3) else own for bound, own in amounts.items()
        }
        assert not is_coherent([eased(bound, less.get(bound, 0)) for bound in bounds])

    pasted = {each["line"]: "; ".join(each["judgments"]) for each in found["replacements"]}
    lines = [pasted.get(number, line) for number, line in enumerate(model.lines(), 1)]
    assert result("\n".join([*lines, "check"]))["verdict"] == "coherent"


def roughly(data):
    """JSON with room for rounding in its numbers, and without the evidence, which need not be unique."""
    if isinstance(data, dict):
        return {
            key: ANY if key in ("mixture", "contradictions", "impossible", "silent", "comparison") else roughly(value)
            for key, value in data.items()
        }
    if isinstance(data, list):
        return list(map(roughly, data))
    return pytest.approx(data, rel=1e-6, abs=1e-18) if isinstance(data, float) else data


@pytest.mark.parametrize("kind", [Generator, Degenerate, Extreme])
@pytest.mark.parametrize("seed", seeds(10))
def test_the_order_of_the_judgments_does_not_matter(kind, seed):
    model = evenly(kind, seed, coherent=False, experts=seed % 2).model
    print(model.text())
    before = results(model.text("bounds", "rank"))
    random.Random(seed).shuffle(model.judgments)
    model.experts = dict(reversed(model.experts.items()))
    assert results(model.text("bounds", "rank")) == roughly(before)


def in_one_group(kind, seed):
    generator = evenly(kind, seed, experts=True)
    model = generator.model
    everything = " and ".join(f"({model.event(name, values[0]).text})" for name, values in model.variables.items())
    model.assumptions.append(model.term(f"({everything}) or true", lambda _: 1, *model.variables))
    return generator


@pytest.mark.parametrize("kind", [Generator, Spread])
@pytest.mark.parametrize("seed", seeds(10))
def test_what_every_view_implies_the_pool_does(kind, seed):
    """So a pooled bound lies within the envelope, at any level."""
    generator = in_one_group(kind, seed)
    terms = ", ".join(generator.term().text for _ in range(4))
    for found in results(generator.model.text(f"bounds {terms}", f"bounds {terms} at 0.07")):
        for each in found["bounds"]:
            if each["envelope"] and each["lower"] is not None and not each["least_level"]:
                assert each["envelope"][0] - 1e-9 <= each["lower"] <= each["upper"] <= each["envelope"][1] + 1e-9


@pytest.mark.parametrize("kind", [Generator, Spread])
@pytest.mark.parametrize("seed", seeds(8))
def test_identical_experts_are_one_expert(kind, seed):
    generator = evenly(kind, seed)
    model, terms = generator.model, ", ".join(generator.term().text for _ in range(3))
    queries = f"bounds {terms}", "choose maximin, maximal"
    facts = [each for each in model.judgments if each.bounds[0].is_fact]
    said = "; ".join(each.text for each in model.judgments if each not in facts)
    panel = [f"expert {name} weight {weight} {{ {said} }}" for name, weight in (("ann", 1), ("bo", 5), ("cy", 2))]
    one, many = results(model.text(*queries)), results(replace(model, judgments=facts).text(*panel, *queries))
    for key, at in ("bounds", 0), ("expectations", 1):
        for alone, pooled in zip(one[at][key], many[at][key], strict=True):
            assert [pooled["lower"], pooled["upper"]] == pytest.approx([alone["lower"], alone["upper"]], abs=1e-9)
    assert one[1]["chosen"] == many[1]["chosen"]


@pytest.mark.parametrize("kind", [Generator, Large, Degenerate, Extreme])
@pytest.mark.parametrize("seed", seeds(4))
def test_rounds_made_in_floats_agree_with_exact_ones(kind, seed, monkeypatch):
    model, found = evenly(kind, seed, coherent=False).model, []
    print(model.text())
    for fewest in 0, math.inf:
        monkeypatch.setattr("cwplang.engine.descent._FEWEST_BOUNDS", fewest)
        monkeypatch.setattr("cwplang.engine.descent._FEWEST_INTERVALS", fewest)
        found.append(result(model.text("reconcile")))
    for key in "revisions", "distribution":
        assert found[0][key] == roughly(found[1][key])


@pytest.mark.parametrize("seed", seeds(3))
def test_a_crowd_is_answered_the_same_without_a_row_for_each_bound(seed, monkeypatch):
    generator = evenly(Spread, seed)
    model = generator.model
    model.experts = {f"e{number}": 1 + number % 3 for number in range(24)}
    for name in [*model.experts] * 3:
        term = generator.term()
        model.judgments.append(judgment(term, *generator.interval(term, False), generator.confidence(), name))
    condition = "state != s0"
    text = model.text(
        "rank", f"rank given {condition}", f"bounds P(s1 | {condition}) at 0.1", "mbr E(d0)", "choose", "value"
    )

    with_cuts = results(text)
    monkeypatch.setattr("cwplang.lp.averages._FEWEST_VIEWS", 1000)
    assert with_cuts == roughly(results(text))
