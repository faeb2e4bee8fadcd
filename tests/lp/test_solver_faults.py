"""Whatever GLOP says, an answer is right or it is refused."""

import json
import random

import numpy as np
import pytest
from agreement import QUESTIONS, assert_agreement
from exact_oracle import Exact
from oracle import Oracle
from random_models import Degenerate, Extreme, Generator, seeds
from support import ROOT, results

from cwplang.cli.main import execute
from cwplang.lp import exact, program
from cwplang.lp.glop import Failure, Glop, Guess

START, SOLVE, BASIS = Glop.__init__, Glop.solve, Glop.basis


def on_optimum(change):
    def solve(self, *arguments):
        found = SOLVE(self, *arguments)
        return Guess(*change(*found)) if isinstance(found, Guess) else found

    return solve


def wrong_way(self, lower, upper, ceilings, cost):
    """A feasible point with its own basis and prices, for another objective."""
    return SOLVE(self, lower, upper, ceilings, np.arange(len(cost)) % 3 + 0.0)


def loose_rows(self, lower, upper, ceilings, cost):
    """What a solver with a feasibility tolerance of 1e-5 may return."""
    return SOLVE(self, np.where(lower == upper, lower, lower - 1e-5), upper, ceilings, cost)


def now_and_then(self, *arguments):
    found = SOLVE(self, *arguments)
    return random.choice([found, found, Failure.INFEASIBLE, Failure.OTHER])


def on_basis(change):
    return lambda self: tuple(change(mask) for mask in BASIS(self))


FAULTS = {
    "always fails": {"solve": lambda *_: Failure.OTHER},
    "always says infeasible": {"solve": lambda *_: Failure.INFEASIBLE},
    "fails now and then": {"solve": now_and_then},
    "not optimal": {"solve": wrong_way},
    "not feasible": {"solve": loose_rows},
    "all zeros": {"solve": on_optimum(lambda point, prices: (0 * point, 0 * prices))},
    "not a number": {"solve": on_optimum(lambda point, prices: (np.nan * point, np.nan * prices))},
    "five digits": {"solve": on_optimum(lambda point, prices: (point.round(5), prices.round(5)))},
    "scaled": {"solve": on_optimum(lambda point, prices: (point * 1.0001, prices * 1.0001))},
    "wrong prices": {"solve": on_optimum(lambda point, prices: (point, prices[::-1]))},
    "shuffled basis": {"basis": on_basis(lambda mask: np.roll(mask, 1))},
    "empty basis": {"basis": on_basis(np.zeros_like)},
    "full basis": {"basis": on_basis(np.ones_like)},
    "wrong optimum and basis": {"solve": wrong_way, "basis": on_basis(np.invert)},
}


@pytest.mark.parametrize("kind", [Generator, Extreme, Degenerate])
@pytest.mark.parametrize("seed", seeds(1))
def test_small_models_are_still_answered_rightly(kind, seed):
    def under_each_fault(text):
        print(text)
        for name, fault in FAULTS.items():
            print(f"# {name}")
            random.seed(seed)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(program, "ALWAYS_EXACT", 0)
                for method, replacement in fault.items():
                    patch.setattr(Glop, method, replacement)
                found = results(text)
            yield found

    generator = kind(seed, coherent=False)
    assert_agreement(generator, Oracle(generator.model, Exact), QUESTIONS, under_each_fault)


def test_a_solve_that_runs_out_of_time(monkeypatch):
    outcomes = []

    def solve(self, *arguments):
        outcomes.append(SOLVE(self, *arguments))
        return outcomes[-1]

    def hurried(self, rows, width, parameters, *others):
        """A real limit of no time, on GLOP's own deterministic clock."""
        START(self, rows, width, f"{parameters} max_deterministic_time:0", *others)

    monkeypatch.setattr(Glop, "__init__", hurried)
    monkeypatch.setattr(Glop, "solve", solve)
    generator = Generator(1, coherent=False)
    assert_agreement(generator, Oracle(generator.model), QUESTIONS, lambda text: [results(text)])
    assert Failure.OTHER in outcomes


@pytest.fixture
def nothing_works(monkeypatch):
    monkeypatch.setattr(Glop, "solve", lambda *_: Failure.OTHER)
    monkeypatch.setattr(exact, "SECONDS", -1)


@pytest.mark.parametrize("query", ["check", "reconcile", "rank", "bounds", "mbr P(theta1)", "infer P(theta1) >= 0.17"])
def test_an_answer_that_cannot_be_proved_is_refused(nothing_works, capsys, query):
    status = execute(["run", str(ROOT / "examples" / "nau.cwp"), "--json", "-q", query])
    document = json.loads(capsys.readouterr().out)
    assert (status, document["results"]) == (3, [])
    assert [each["code"] for each in document["diagnostics"]] == ["unverified"]


def test_a_refusal_in_words(nothing_works, capsys):
    assert execute(["run", str(ROOT / "examples" / "nau.cwp"), "-q", "rank"]) == 3
    output, errors = capsys.readouterr()
    assert output == ""
    assert "could not be verified" in errors
