"""Learning from cases: `carnap`, `observe` and `posterior`."""

import random
from fractions import Fraction

import numpy as np
import pytest
from agreement import bounds, bounds_at, mbr, near, rank
from engine_paths import on_every_path
from oracle import Oracle
from random_models import Bound, Generator, Judgment, seeds
from support import diagnostics, ends, result, results

OIL = "variable oil: dry, wet, soaking\nvariable seismic: closed, open\n"


def column(update, key):
    return [value[key] for value in update["values"]]


@pytest.mark.parametrize("seed", seeds(10))
def test_a_block_stands_for_its_bounds_carried_through_the_rule(seed):
    generator, chance = Generator(seed, shape="states"), random.Random(seed)
    model, values = generator.model, generator.model.variables["state"]
    model.judgments = [each for each in model.judgments if not each.bounds[0].is_fact]
    worth, counts = Fraction(chance.randint(1, 12), 2), np.array([chance.choice([0, 1, 2, 9]) for _ in values], object)
    total, events = worth + sum(counts), [model.event("state", value) for value in values]
    prior = Oracle(model)
    priors = [prior.bounds(event)[:2] for event in events]
    block = [f"carnap lambda = {worth} {{", *(each.text for each in model.judgments), "}"]
    block.append("observe " + ", ".join(f"{value}: {count}" for value, count in zip(values, counts)))

    carried = [
        Bound(bound.x * bound.given - counts @ (bound.x * bound.given) / total, model.always, bound.confidence)
        for each in model.judgments
        for bound in each.bounds
    ]
    carried += [Bound(event.x - count / total, model.always, Fraction(1)) for event, count in zip(events, counts)]
    model.judgments = [Judgment("\n".join(block), tuple(carried), frozenset({"state"}))]
    oracle = Oracle(model)
    queries, checks = zip(*(question(generator, oracle) for question in (rank, bounds, bounds_at, mbr)))
    for *found, verdict, posterior in on_every_path(model.text(*queries, "check", "posterior")):
        for verify, answer in zip(checks, found):
            verify(answer)
        assert verdict["incoherence"] == near(oracle.check()[0], oracle)
        (update,) = posterior["updates"]
        assert (update["lambda"], update["count"], column(update, "count")) == (worth, sum(counts), list(counts))
        assert column(update, "prior") == near(priors, oracle)
        assert column(update, "posterior") == near([oracle.bounds(event)[:2] for event in events], oracle)


def test_sharp_priors_give_carnaps_numbers():
    model = OIL + "carnap oil lambda = 4 { P(dry) = 0.5; P(wet) = 0.3 }\nobserve dry: 3, wet: 2, soaking\nposterior"
    (update,) = result(model)["updates"]
    assert (update["variable"], column(update, "name")) == ("oil", ["dry", "wet", "soaking"])
    assert column(update, "posterior") == [pytest.approx([p, p]) for p in (0.5, 0.32, 0.18)]


def test_no_prior_is_the_imprecise_dirichlet_model():
    (update,) = result("variable win\ncarnap lambda = 2 {}\nobserve win: 5, not win: 3\nposterior")["updates"]
    assert column(update, "name") == ["false", "true"]
    assert column(update, "posterior") == [pytest.approx([0.3, 0.5]), pytest.approx([0.5, 0.7])]


def test_lambda_0_gives_the_frequencies():
    (update,) = result(OIL + "carnap oil lambda = 0 { P(dry) = 0.9 }\nobserve dry: 0.5, wet: 1.5\nposterior")["updates"]
    assert column(update, "posterior") == [[0.25, 0.25], [0.75, 0.75], [0, 0]]


def test_a_query_counts_only_the_cases_above_it():
    model = OIL + "observe dry\ncarnap oil lambda = 1 {}\nbounds P(dry)\nobserve dry: 2\nbounds P(dry)\nobserve wet: 50"
    assert [each["bounds"][0]["lower"] for each in results(model)] == [0.5, 0.75]


def test_a_conditional_block_counts_the_cases_that_settle_it():
    model = OIL + (
        "carnap seismic given dry lambda = 2 {}\ncarnap oil lambda = 1 {}\n"
        "observe dry and closed: 3, dry and open: 5, wet and closed: 100\n"
        "observe dry: 7\nobserve closed: 11\nobserve wet: 1000\nposterior\nbounds P(closed | dry)"
    )
    posterior, ranges = results(model)
    assert [(each["count"], each["skipped"]) for each in posterior["updates"]] == [(8, 18), (1115, 11)]
    assert ends(ranges) == pytest.approx([0.3, 0.5])


def test_judgments_outside_the_block_are_about_the_present():
    posterior, ranges = results(
        OIL + "carnap oil lambda = 2 {}\nobserve dry: 2\nP(dry) <= 0.6\nposterior\nbounds P(dry)"
    )
    assert column(posterior["updates"][0], "posterior")[0] == [0.5, 1]
    assert ends(ranges) == pytest.approx([0.5, 0.6])


def test_with_no_query_a_block_gets_posterior():
    found = results(OIL + "carnap oil lambda = 2 {}\nobserve dry\ndecision drill = wet\ndecision sell = 0.2")
    assert [each["query"] for each in found] == ["check", "posterior", "rank"]


@pytest.mark.parametrize(
    ("cases", "code"), [("observe closed: 3", "uncounted-cases"), ("observe dry, closed: 3", "comma-for-and")]
)
def test_doubtful_observations_get_a_warning(cases, code):
    found = diagnostics(OIL + f"carnap oil lambda = 2 {{}}\n{cases}")
    assert ("warning", code, 4) in [(each["severity"], each["code"], each["line"]) for each in found]


def test_an_expert_can_assume_nothing_in_her_prior():
    (error,) = diagnostics("variable x; expert a { carnap x lambda = 2 { assume P(x) = 0.9 } }")
    assert error["code"] == "misplaced"
