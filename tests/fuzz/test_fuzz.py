"""Generated models, tables and files to import end in answers or plain errors, and never in a traceback.

The inputs are the same in every run. CWP_FUZZ_EXAMPLES=20000 tries that many of each kind, and new ones each time.
fuzz_mutations.py does the same under coverage guidance.
"""

import os

import fuzz_strategies
import pytest
from fuzz_seeds import IMPORTS
from fuzz_targets import reached, try_import, try_model, try_table
from hypothesis import HealthCheck, given, settings
from support import diagnostics

LONG_RUN = int(os.environ.get("CWP_FUZZ_EXAMPLES", "0"))


def fuzz(strategy, attempt, count):
    """How many of the inputs got how far."""
    before = reached.copy()

    @settings(
        max_examples=LONG_RUN or count,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def each(generated):
        attempt(generated)

    each()
    return reached - before


def test_whatever_the_grammar_derives():
    counts = fuzz(fuzz_strategies.grammatical_models(), try_model, 150)
    assert counts["parsed"] > counts["inputs"] / 2


@pytest.mark.parametrize("models", [fuzz_strategies.sensible_models, fuzz_strategies.mutated_models])
def test_models_that_reach_their_queries(models):
    counts = fuzz(models(), try_model, 60)
    assert counts["checked"] > counts["inputs"] / 10


@pytest.mark.parametrize("topic", fuzz_strategies.TOPICS)
def test_trees_settings_and_continuous_variables(topic):
    counts = fuzz(fuzz_strategies.sensible_models(topic), lambda text: try_model(text, patience=2), 25)
    assert counts["checked"] > counts["inputs"] / 10


@pytest.mark.parametrize("path", IMPORTS, ids=lambda path: path.name)
def test_damaged_networks_and_fault_trees(path):
    counts = fuzz(fuzz_strategies.imports(path), lambda drawn: try_import(*drawn), 300)
    assert counts["checked"] > counts["inputs"] / 20


def test_tables(tmp_path):
    counts = fuzz(fuzz_strategies.tables(), lambda data: try_table(data, tmp_path), 40)
    assert counts["checked"] > counts["inputs"] / 4


@pytest.mark.parametrize(("count", "shown"), [("1e4999", "1e4999 cases"), ("1e-400", "1e-400 cases")])
def test_a_count_that_no_float_can_hold(count, shown):
    (warning,) = diagnostics(f"states a, b\nobserve a: {count}")
    assert shown in warning["message"]
