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


# The later seeds once lost corners of `mbr` to rounding, or made GLOP cycle.
@pytest.mark.parametrize("seed", sorted({*seeds(12), 79, 105, 135, 149, 186}))
def test_rare_events_and_vast_payoffs(seed):
    generator = Extreme(seed)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)


# In the last seed, a loss of 4 beside a gain of 8e14 decides whether a decision is preferred.
@pytest.mark.parametrize("seed", sorted({*seeds(3), 395}))
def test_rare_events_with_experts(seed):
    generator = Extreme(seed, experts=True)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)


@pytest.mark.parametrize("seed", seeds(12))
def test_ties_and_degenerate_faces(seed):
    generator = Degenerate(seed)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS)
