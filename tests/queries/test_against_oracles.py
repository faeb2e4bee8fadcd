"""Every query's answer on random models, against the oracles."""

import pytest
from agreement import QUESTIONS, assert_agreement
from exact_oracle import Exact
from oracle import Oracle
from random_models import Degenerate, Extreme, Generator, Large, seeds
from support import results


@pytest.mark.parametrize("seed", seeds(30))
def test_everyday_models(seed):
    generator = Generator(seed)
    assert_agreement(generator, Oracle(generator.model), QUESTIONS)


@pytest.mark.parametrize("seed", seeds(6))
def test_models_with_experts(seed):
    generator = Generator(seed, experts=True)
    assert_agreement(generator, Oracle(generator.model), QUESTIONS)


@pytest.mark.parametrize("seed", seeds(2))
def test_large_models(seed):
    generator = Large(seed)
    assert_agreement(generator, Oracle(generator.model), QUESTIONS, lambda text: [results(text)])


# In the later seeds GLOP cycles, or rounding hides a corner of `mbr` or that a decision is dominated.
@pytest.mark.parametrize("seed", sorted({*seeds(12), 79, 105, 135, 149, 186, 317, 1045, 2116}))
def test_rare_events_and_vast_payoffs(seed):
    generator = Extreme(seed)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)


# In the later seeds, terms that are lost in the rounding of larger ones decide a status and a range.
@pytest.mark.parametrize("seed", sorted({*seeds(3), 395, 491, 539, 3366}))
def test_rare_events_with_experts(seed):
    generator = Extreme(seed, experts=True)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)


# In the later seed, an exact optimum along a flat top is its other end.
@pytest.mark.parametrize("seed", sorted({*seeds(12), 4453}))
def test_ties_and_degenerate_faces(seed):
    generator = Degenerate(seed)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)
