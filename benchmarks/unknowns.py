"""How the time and the unproved part of a range grow with the number of unknowns that two arms share.

Each model is a chain of stages with a random success rate and payoff for each. A treatment scales every rate by one more
unknown, and the query bounds what it gains. Some payoffs are losses, so the gain is not monotone in the rates.
"""

import json
import random
import subprocess
from argparse import ArgumentParser
from time import perf_counter

from command import CWP


def model(count: int, seed: int) -> str:
    """A model with this many unknowns in all."""
    chance = random.Random(seed)
    stages = range(1, count)
    lines = ["unknown effect in [0.9, 1]", "let usual[0] = 1", "let treated[0] = 1"]
    for stage in stages:
        rate = chance.uniform(0.7, 0.95)
        lines += [
            f"unknown rate[{stage}] in [{rate - 0.05:.3f}, {rate + 0.05:.3f}]",
            f"let usual[{stage}] = usual[{stage - 1}] * rate[{stage}]",
            f"let treated[{stage}] = treated[{stage - 1}] * (1 - effect * (1 - rate[{stage}]))",
        ]
    gain = " + ".join(f"({chance.randint(-50, 100)}) * (treated[{stage}] - usual[{stage}])" for stage in stages)
    return "\n".join([*lines, f"bounds E({gain})"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    first = parser.parse_args().seed
    for count in (5, 15, 50):
        for seed in range(first, first + 3):
            start = perf_counter()
            command = [*CWP, "run", "--json", "-"]
            done = subprocess.run(command, input=model(count, seed), capture_output=True, text=True, check=True)
            seconds = perf_counter() - start
            (found,) = json.loads(done.stdout)["results"][0]["bounds"]
            least, most = found["reached"]
            excess = (found["upper"] - found["lower"]) / (most - least) - 1
            print(f"{count} unknowns, seed {seed}: {seconds:.2f} s, proved range {excess:.2%} wider than reached")


if __name__ == "__main__":
    main()
