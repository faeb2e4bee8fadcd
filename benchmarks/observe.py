"""Times `observe from` on a million cases against Python's csv module reading the same file, and traces its memory.

Times are the least of several runs, in seconds of this process's own processor time. Start-up is not counted.
"""

import argparse
import csv
import random
import tempfile
import time
import tracemalloc
from pathlib import Path

import cwplang

MODEL = """
variable oil: dry, wet, soaking
variable seismic: none, open, closed
carnap oil lambda = 2 {{}}
observe from "{path}"
posterior
"""

SHAPES = {
    "two columns": lambda number, oil, seismic: [oil, seismic],
    "with an id": lambda number, oil, seismic: [oil, seismic, number],
    "eight columns": lambda number, oil, seismic: [oil, seismic, number, number / 8, 2007, "north", number % 97, "x"],
    "quoted text": lambda number, oil, seismic: [oil, seismic, number],
    "commas in notes": lambda number, oil, seismic: [oil, seismic, number, "cored, logged"],
}


def write(path, shape, rows):
    chance, row = random.Random(1), SHAPES[shape]
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC if shape == "quoted text" else csv.QUOTE_MINIMAL)
        writer.writerow(["oil", "seismic", *(f"extra {at}" for at in range(len(row(0, "", "")) - 2))])
        for number in range(rows):
            oil, seismic = chance.choice(["dry", "wet", "soaking"]), chance.choice(["none", "open", "closed", ""])
            writer.writerow(row(number, oil, seismic))


def read(path):
    with path.open(newline="") as stream:
        for _ in csv.reader(stream):
            pass


def observe(path):
    return cwplang.run(MODEL.format(path=path.as_posix()))[cwplang.Posterior].updates[0].count


def seconds(work, path):
    start = time.process_time()
    work(path)
    return time.process_time() - start


def peak_megabytes(path, rows):
    tracemalloc.start()
    assert observe(path) == rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print(f"{'table':16} {'csv':>6} {'observe':>8} {'ratio':>6} {'MB, a tenth':>12} {'MB, all':>8}")
    with tempfile.TemporaryDirectory() as folder:
        whole, tenth = Path(folder, "whole.csv"), Path(folder, "tenth.csv")
        for shape in SHAPES:
            write(whole, shape, options.rows)
            write(tenth, shape, options.rows // 10)
            observe(tenth)
            runs = [(seconds(read, whole), seconds(observe, whole)) for _ in range(options.runs)]
            plain, ours = map(min, zip(*runs))
            memory = f"{peak_megabytes(tenth, options.rows // 10):12.1f} {peak_megabytes(whole, options.rows):8.1f}"
            print(f"{shape:16} {plain:6.2f} {ours:8.2f} {ours / plain:6.2f} {memory}", flush=True)


if __name__ == "__main__":
    main()
