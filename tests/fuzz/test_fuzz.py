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
from support import diagnostics, result

from cwplang.control import Control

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


VANISHING = """variable rain, strike; unknown u in [0.1, 0.6]; chance test
decision go = if strike then 50 * u else -20
decision stay = if rain then 10 else 5
"""


@pytest.mark.parametrize("more", ["", "decision third = sqrt(u - 0.1); utility [-100: -3, 0: 0, 100: 1]"])
def test_an_unfinished_price_has_a_ceiling_though_its_condition_can_vanish(more):
    found = result(f"{VANISHING}{more}\nvalue of strike given not test and rain", control=Control(effort=0.01))
    assert 10 < found["upper"] <= 50.001


def test_an_unfinished_regret_has_a_ceiling_though_its_condition_can_vanish():
    found = result(VANISHING + "choose regret given not test and rain", control=Control(effort=0.001))
    assert 20 <= found["worst_regret"] <= 30.001


def test_a_curve_is_withheld_where_no_float_holds_the_prices():
    model = "continuous x in [1, 1000]; variable a; prefer 100 * a to x @ 1e-400; P(a) <= 0.001; bounds E(x ^ 2)"
    assert [each["code"] for each in diagnostics(model)] == ["unverified"]


@pytest.mark.parametrize("base", ["(-3)", "(if a then -3 else 5)", "(u - 0.3)"])
def test_a_negative_number_to_an_unknown_power_is_undefined(base):
    (error,) = diagnostics(f"variable a; unknown u in [0.1, 0.6]; decision d = {base} ^ u; rank")
    assert error["code"] == "undefined-value"


@pytest.mark.parametrize("level", ["1e4999", "1e-4999"])
@pytest.mark.parametrize("query", ["bounds P(a)", "choose", "value of a", "ask P(a)"])
def test_a_level_that_no_float_can_hold(query, level):
    model = "chance a; P(a) <= 0.3; decision x = if a then 5 else -2; decision y = 0"
    (error,) = diagnostics(f"{model}; {query} at {level}")
    assert error["code"] == "limit" and "a level" in error["message"]
