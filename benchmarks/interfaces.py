"""Times one small and one large model through the command line and through Python.

    python benchmarks/interfaces.py

The REPL and the editor have benchmarks of their own beside this one.
"""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import models
from command import CWP

import cwplang


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(name: str, text: str, folder: str) -> str:
    path = Path(folder, "model.cwp")
    path.write_text(text)

    def command(*arguments: object) -> Callable[[], object]:
        words = [*CWP, *map(str, arguments)]
        return lambda: subprocess.run(words, capture_output=True, check=True)

    ways = (
        command("run", path, "--json"),
        command("run", path),
        command("report", path, "-o", Path(folder, "page.html")),
    )
    base, *others = map(median_seconds, (*ways, lambda: cwplang.run(text).to_dict()))
    return f"| {name} | {base:.2f} s | " + " | ".join(f"{seconds / base:.2f}x" for seconds in others) + " |"


if __name__ == "__main__":
    print("| Model | `run --json` | `run` | `report` | Python, once imported |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        print(row("examples/nau.cwp", (Path(__file__).parents[1] / "examples" / "nau.cwp").read_text(), scratch))
        print(row("rank: 1,000 decisions, 50 states", models.text("rank", 5, 1), scratch))
