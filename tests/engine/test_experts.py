"""Pools of experts: `panel`, `by` and envelopes."""

from dataclasses import replace
from itertools import product

import pytest
from oracle import Oracle
from random_models import Generator, seeds
from support import diagnostics, result, results


def near(expected):
    return pytest.approx(float(expected), rel=1e-6, abs=1e-9)


def pool(model, weights):
    """The model with only these experts' judgments, and everyone's."""
    kept = [each for each in model.judgments if each.bounds[0].expert in (None, *weights)]
    return Oracle(replace(model, experts=weights, judgments=kept))


def best(oracle):
    return [row["name"] for row in oracle.rank() if row["rank"] == 1]


# Pooling moves lines, repeats bounds, and may pick another optimum out of several.
UNSTABLE = {"line", "contradictions", "dutch_book", "conflicts", "judgments", "envelope", "mixture"}
UNSTABLE |= {"revisions", "replacements", "witness", "against", "rivals"}


def substance(found, number=float):
    if isinstance(found, list):
        return [substance(each, number) for each in found]
    if isinstance(found, dict):
        return {key: substance(each, number) for key, each in found.items() if key not in UNSTABLE}
    return number(found) if isinstance(found, float) else found


@pytest.mark.parametrize("seed", seeds(15))
def test_one_expert_or_identical_ones_equal_no_pool(seed):
    generator = Generator(seed)
    model, term = generator.model, generator.term()
    judged = [each.text for each in model.judgments if not each.bounds[0].is_fact]
    shared = [line for line in model.lines() if line not in judged]
    queries = ["check", "reconcile", "rank", f"bounds {term.text}", f"bounds {term.text} at 0.2", f"mbr {term.text}"]
    queries += [f"infer {generator.judgment(is_question=True).text}", "choose", "explain d0", f"ask {term.text}"]
    queries += [f"value of {next(iter(model.variables))}"]
    alone = substance(results(model.text(*queries)), near)
    for weights in [7], [1, 2, 0.5]:
        experts = [f"expert e{n} weight {weight} {{ {'; '.join(judged)} }}" for n, weight in enumerate(weights)]
        print(text := "\n".join([*shared, *experts, *queries]))
        for query, pooled, expected in zip(queries, results(text), alone, strict=True):
            assert substance(pooled) == expected, query


@pytest.mark.parametrize("seed", seeds(12))
def test_panel(seed):
    model = Generator(seed, shape=("states", "variables")[seed // 2 % 2], coherent=False, experts=True).model
    print(text := model.text("panel"))
    found, names = result(text), list(model.experts)
    assert found["incoherence"] == near(Oracle(model).check()[0])
    assert found["best"] == [name for name in model.decisions if name in best(Oracle(model))]
    assert [each["name"] for each in found["experts"]] == names
    for each in found["experts"]:
        others = pool(model, {name: weight for name, weight in model.experts.items() if name != each["name"]})
        assert each["weight"] == near(model.experts[each["name"]] / sum(model.experts.values()))
        assert each["incoherence"] == near(pool(model, {each["name"]: 1}).check()[0])
        assert each["without"] == near(others.check()[0])
        assert each["best_without"] == [name for name in model.decisions if name in best(others)]
    for (i, one), (j, other) in product(enumerate(names), repeat=2):
        assert found["disagreement"][i][j] == near(pool(model, {one: 1, other: 1}).check()[0])


@pytest.mark.parametrize("seed", seeds(12))
def test_by_pools_only_those_named_and_the_envelope_spans_them(seed):
    generator = Generator(2 * seed + 1, shape=("states", "variables")[seed % 2], experts=True)
    model, term = generator.model, generator.term()
    named = {name: model.experts[name] for name in generator.random.sample(list(model.experts), 2)}
    clause, oracle = "by " + ", ".join(named), pool(model, named)
    print(text := model.text(f"check {clause}", f"rank {clause}", f"bounds {term.text} {clause}"))
    checked, ranked, bounded = results(text)
    assert checked["incoherence"] == near(oracle.check()[0])
    assert [(each["name"], each["distance"]) for each in ranked["decisions"]] == [
        (row["name"], row["distance"] and near(row["distance"])) for row in oracle.rank()
    ]
    (found,) = bounded["bounds"]
    assert [found["lower"], found["upper"], found["level"]] == list(map(near, oracle.bounds(term)))
    lowers, uppers, _ = zip(*(pool(model, {name: 1}).bounds(term) for name in named))
    assert found["envelope"] == [near(min(lowers)), near(max(uppers))]


QUARREL = """settle least_loss; variable a
expert low { P(a) in [0.1, 0.2] }
expert high weight 3 { P(a) in [0.6, 0.7] }
"""


@pytest.mark.parametrize(
    ("model", "envelope"),
    [
        (QUARREL, [0.1, 0.7]),
        ("settle least_loss; variable a; expert low { P(a) = 0.2 }; expert high weight 3 { P(a) = 0.6 }\n", [0.2, 0.6]),
    ],
    ids=["vague experts", "sharp experts"],
)
def test_a_range_squeezed_to_a_point_is_called_a_compromise(model, envelope):
    (found,) = result(model + "bounds P(a)")["bounds"]
    assert (found["lower"], found["upper"]) == (0.6, 0.6)
    assert found["compromise"]
    assert found["envelope"] == envelope


def test_conflicts_bets_and_revisions_name_their_expert():
    checked, reconciled = results(QUARREL + "check; reconcile")
    assert checked["incoherence"] == near(0.25 * 0.4 / 0.8)
    assert {ref["expert"] for ref in checked["conflicts"][0]["bounds"]} == {"low", "high"}
    assert {ref["expert"]: ref["stake"] for ref in checked["dutch_book"]} == {
        "low": 0.25,
        "high": near(0.6 * 0.25 / 0.8),
    }
    assert [(ref["expert"], ref["revised"]) for ref in reconciled["revisions"]] == [("low", 0.6)]


def test_naming_an_expert_again_adds_to_her_judgments():
    found = result(QUARREL + "expert high { P(a) <= 0.65 }\nbounds P(a) by high")
    assert [found["bounds"][0][end] for end in ("lower", "upper")] == [0.6, 0.65]


@pytest.mark.parametrize(
    ("statement", "code", "said"),
    [
        ("expert none weight 0 { P(a) >= 0.1 }; bounds by none", "out-of-range", "has the weight 0"),
        ("expert none weight -1 {}", "out-of-range", "can't be negative"),
        ("expert high weight 2 {}", "declared-twice", "already has the weight 3"),
        ("check by hihg", "unknown-name", "did you mean high?"),
        ("expert one { expert other { P(a) >= 0.1 } }", "misplaced", "expert"),
        ("expert one { assume a }", "misplaced", "move it out"),
    ],
)
def test_bad_input(statement, code, said):
    (found,) = diagnostics(QUARREL + statement)
    assert (found["code"], found["line"]) == (code, 4)
    assert said in found["message"] + found["help"]
