"""Shows the process's resident memory over 3,000 calls of `cwplang.run`, each with new full-length floats. Linux only."""

import random
import resource
from pathlib import Path

import cwplang

MODEL = """
states a, b, c
P(a) in belief
P(b | not a) >= least @ 0.7
decision x = first
decision y = second
rank
bounds E(x)
"""


def resident_after(counts):
    """Yields the megabytes in use after each number of calls."""
    draw = random.Random(1).random
    for call in range(1, max(counts) + 1):
        first, second = ([draw() for _ in range(3)] for _ in range(2))
        cwplang.run(
            MODEL, values={"belief": [draw() / 3, 0.5 + draw() / 3], "least": draw(), "first": first, "second": second}
        )
        if call in counts:
            yield int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


if __name__ == "__main__":
    counts = [1, 500, 1000, 1500, 2000, 2500, 3000]
    for count, megabytes in zip(counts, resident_after(counts)):
        print(f"{count:5,} calls {megabytes:6.0f} MB", flush=True)
