"""Many more random models than the test suite has time for, against the same oracles.

    PYTHONPATH=tests python tests/oracles/long_run.py RUN FIRST_SEED COUNT [QUERIES]

RUN is `least_loss` or `evenly`, for the same linear models under either way of settling, or `settings`, for networks and
formulas. A linear model is asked all ten kinds of query, or so many of them, drawn at random.
The run goes on after a disagreement, which it prints with its seed and model. It ends with its counts.
"""

import contextlib
import io
import sys
import traceback
from collections import Counter
from random import Random

from agreement import EVEN_QUESTIONS, QUESTIONS, assert_agreement
from brute_force import SEARCHES
from even_oracle import EvenOracle
from exact_oracle import Exact
from oracle import Highs, Oracle
from random_models import Degenerate, Extreme, Generator, Small, Spread
from support import results

KINDS = Generator, Small, Spread, Degenerate, Extreme


def linear(seed, settling, queries):
    kind = KINDS[seed % len(KINDS)]
    generator = kind(seed, experts=seed % 7 < 2)
    generator.model.settling = settling
    if settling == "evenly":
        solver = Exact if kind in (Degenerate, Extreme) else Highs
        oracle, questions = EvenOracle(generator.model, solver, is_precise=kind is Extreme), EVEN_QUESTIONS
    else:
        oracle, questions = Oracle(generator.model, Exact), QUESTIONS

    def answers(text):
        print(text)
        return [results(text)]

    assert_agreement(generator, oracle, Random(seed).sample(questions, queries), answers)
    return [kind.__name__]


def settings(seed):
    search = SEARCHES[seed % len(SEARCHES)]
    return [search.__name__, *([] if search(Random(seed)) else ["unproved", f"unproved {search.__name__}"])]


def main(run, first, count, queries=10):
    counts = Counter()
    for seed in range(int(first), int(first) + int(count)):
        counts["models"] += 1
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                counts.update(settings(seed) if run == "settings" else linear(seed, run, int(queries)))
        except Exception:
            counts["disagreed"] += 1
            print(f"# seed {seed}\n{printed.getvalue()}{traceback.format_exc()}", flush=True)
        if counts["models"] % 100 == 0:
            print(f"# so far: {dict(counts)}", flush=True)
    print(dict(sorted(counts.items())))
    return counts["disagreed"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
