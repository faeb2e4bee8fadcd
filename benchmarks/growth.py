"""Times `cwp run` on each generated model at its usual size and at ten times that.

python benchmarks/growth.py [--seed N] [--seconds N] [NAME ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import models
from command import CWP


def measure(command: list[str], seconds: float) -> tuple[float, float] | None:
    """Wall seconds and peak megabytes; None if the time ran out."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    timer = threading.Timer(seconds, process.kill)
    timer.start()
    _, status, usage = os.wait4(process.pid, 0)
    timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 0:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return None if process.returncode else (time.perf_counter() - start, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(models.MODELS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=150, help="give up on a run after this long")
    options = parser.parse_args()
    print("| Model | Usual size | Ten times | Time grows |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            description, _, grows = models.MODELS[name]
            runs = []
            for factor in (1, 10) if grows else (1,):
                path = Path(folder, f"{name}.cwp")
                path.write_text(models.text(name, factor, options.seed))
                arguments = ["lint", str(path)] if description.startswith("lint") else ["run", str(path), "--json"]
                runs.append(measure([*CWP, *arguments], options.seconds))
            cells = [f"{run[0]:.2f} s, {run[1]:.0f} MB" if run else f"over {options.seconds:g} s" for run in runs]
            ratio = f"{runs[1][0] / runs[0][0]:.1f}x" if grows and runs[0] and runs[1] else ""
            print(f"| {description} | {' | '.join([*cells, ''][:2])} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
