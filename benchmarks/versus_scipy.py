"""Times `cwp run` against a SciPy script that solves one linear program for each number, and compares the answers.

    python benchmarks/versus_scipy.py [--seed N] [NAME ...]

Both are timed as whole processes. The script gets its model as ready-made arrays. Where it would take minutes, it
answers a random sample and its solving time is scaled up.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from command import CWP

SAMPLE_SECONDS = 8

# name: (query, states, decisions, intervals, runs)
WORKLOADS = {
    "small": ("rank", 3, 6, 6, 9),
    "decisions": ("rank", 50, 2000, 100, 1),
    "states": ("rank", 1000, 50, 1000, 1),
    "curve": ("mbr", 200, 0, 200, 1),
    "maximal": ("choose", 60, 1000, 80, 1),
    "linked": ("bounds", 2**16, 0, 60, 1),
}


def generate(name: str, seed: int) -> tuple[str, dict[str, np.ndarray]]:
    """The model's text, and the same model as rows `bets @ p + loss >= floors`."""
    query, size, options, intervals, _ = WORKLOADS[name]
    rng, cells = np.random.default_rng(seed), np.arange(size)
    truth = rng.dirichlet(np.full(size, 3.0 if query != "bounds" else 0.002))

    def event(index: int) -> tuple[str, np.ndarray]:
        if query == "bounds":
            a, b, c = rng.choice(16, 3, replace=False)
            return f"x{a} and (x{b} or not x{c})", (cells >> a) & ((cells >> b) | ~(cells >> c)) & 1 == 1
        count = 1 if index < intervals // 2 else size // 2 if index >= intervals else min(rng.integers(2, 9), size - 1)
        members = [index % size] if count == 1 else rng.choice(size, count, replace=False)
        return " or ".join(f"s{member}" for member in members), np.isin(cells, members)

    lines = ["variable " + ", ".join(f"x{k}" for k in range(16))] if query == "bounds" else []
    lines = lines or ["states " + ", ".join(f"s{k}" for k in cells)]
    payoffs = rng.normal(size=(options, size)).round(2)
    lines += [f"decision d{k} = {row.tolist()}" for k, row in enumerate(payoffs)]
    bets, floors = [], []
    for index in range(intervals):
        (text, mask), width, weight = event(index), rng.uniform(0.05, 0.4), round(rng.uniform(0.2, 1), 2)
        low, high = (float(f"{min(truth[mask].sum() * factor, 0.99):.4g}") for factor in (1 - width, 1 + width))
        lines.append(f"P({text}) in [{low}, {high}] @ {weight}")
        bets += [mask * weight / low, mask * -weight / (1 - high)]
        floors += [weight, -weight * high / (1 - high)]
    terms = [event(intervals) for _ in range(10 if query == "bounds" else 1)]
    asked = ", ".join(f"P({text})" for text, _ in terms)
    lines.append({"rank": "rank", "choose": "choose maximal"}.get(query, f"{query} {asked}"))
    arrays = {
        "bets": np.array(bets),
        "floors": np.array(floors),
        "payoffs": payoffs,
        "terms": np.array([m for _, m in terms], float),
    }
    return "\n".join(lines), arrays


def script(query: str, path: str) -> None:
    """What an analyst would write instead."""
    from scipy import sparse
    from scipy.optimize import linprog

    data = dict(np.load(path))
    payoffs, terms, size = data["payoffs"], data["terms"], data["bets"].shape[1]
    rows, limits = sparse.csr_array(-np.c_[data["bets"], np.ones(len(data["bets"]))]), -data["floors"]
    total, loss = np.r_[np.ones(size), 0], np.r_[np.zeros(size), 1]

    def least(values: np.ndarray) -> float:
        return linprog(np.r_[values, 0], rows, limits, [total], [1], [(0, None)] * size + [(0, 0)]).fun

    def answer(k: int) -> object:
        if query == "bounds":
            return [least(terms[k]), -least(-terms[k])]
        if query == "mbr":
            return 1 - linprog(loss, rows, limits, [total, np.r_[terms[0], 0]], [1, k / 200]).fun
        if query == "choose":
            better = (rival for rival in np.argsort(-means) if means[rival] > means[k])
            return all(least(payoffs[rival] - payoffs[k]) < 1e-9 for rival in better)
        rivals = sparse.csr_array(np.c_[payoffs - payoffs[k], np.zeros(len(payoffs))])
        return linprog(loss, sparse.vstack([rows, rivals]), np.r_[limits, np.zeros(len(payoffs))], [total], [1]).fun

    means = payoffs @ linprog(loss, rows, limits, [total], [1]).x[:size] if query == "choose" else None
    count = {"bounds": len(terms), "mbr": 201}.get(query, len(payoffs))
    start, answers = time.perf_counter(), {}
    for k in random.Random(0).sample(range(count), count):
        if time.perf_counter() - start < SAMPLE_SECONDS:
            answers[k] = answer(k)
    print(json.dumps({"answers": answers, "rest": (time.perf_counter() - start) * (count / len(answers) - 1)}))


def our_answer(result: dict, k: int) -> object:
    if result["query"] == "bounds":
        return [result["bounds"][k][side] for side in ("lower", "upper")]
    if result["query"] == "mbr":
        return np.interp(k / 200, *zip(*result["points"]))
    if result["query"] == "choose":
        return f"d{k}" in result["chosen"]["maximal"]
    return next(each["distance"] for each in result["decisions"] if each["name"] == f"d{k}")


def timed(*words: object) -> tuple[float, dict]:
    start = time.perf_counter()
    output = subprocess.run(list(map(str, words)), capture_output=True, check=True).stdout
    return time.perf_counter() - start, json.loads(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--script", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.script:
        script(*options.script)
        return
    print("| Query | States | Decisions | Bounds | cwp | SciPy | Ratio | Answers that differ |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            (query, size, count, intervals, runs), (text, arrays) = WORKLOADS[name], generate(name, options.seed)
            Path(folder, "model.cwp").write_text(text)
            np.savez(Path(folder, "model.npz"), **arrays)
            times = []
            for _ in range(runs):
                ours, document = timed(*CWP, "run", Path(folder, "model.cwp"), "--json")
                theirs, sample = timed(sys.executable, __file__, "--script", query, Path(folder, "model.npz"))
                times.append((ours, theirs + sample["rest"]))
            pairs = [
                np.array([our_answer(document["results"][0], int(k)), value], float)
                for k, value in sample["answers"].items()
            ]
            differ = sum(not np.allclose(*pair, atol=1e-6, equal_nan=True) for pair in pairs)
            ours, theirs = map(statistics.median, zip(*times))
            sizes = f"{size:,} | {count:,} | {2 * intervals:,}"
            print(
                f"| `{query}` | {sizes} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}x | {differ} of {len(pairs)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
