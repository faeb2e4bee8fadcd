"""Scores the two ways of settling against known outcomes, on two public data sets that are not part of the project.

python benchmarks/accuracy.py PARTITIONS.csv FORECASTS.csv

PARTITIONS holds people's probabilities for three-part partitions of card draws (Zhu, Newall, Sundh, Chater and Sanborn,
2022): the columns task, all_same, two_same and all_differ, and each of those three again with `true_` in front.
FORECASTS holds superforecasters' answers from ForecastBench: the columns question, forecaster, forecast and outcome.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import cwplang

PARTS = "all_same", "two_same", "all_differ"
WAYS = "least_loss", "evenly"


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def revised(stated: list[str], way: str) -> list[float]:
    """Each probability after `reconcile`. One that gives on neither side stays as stated."""
    lines = [f"settle {way}; states {', '.join(PARTS)}", *(f"P({p}) = {n}" for p, n in zip(PARTS, stated)), "reconcile"]
    by_line = {each.ref.line: each.revised for each in cwplang.run("\n".join(lines))["reconcile"].revisions}
    return [by_line.get(line, float(number)) for line, number in enumerate(stated, 2)]


def partitions(path: Path) -> dict[str, float]:
    """The squared error, summed over the three parts, on average."""
    errors = defaultdict(list)
    for row in (row for row in read(path) if row["task"] == "cards"):
        stated = [row[part] for part in PARTS]
        total = sum(map(float, stated))
        estimates = {"as stated": list(map(float, stated))} | {way: revised(stated, way) for way in WAYS}
        estimates["simple rule"] = [float(each) / total if total else 1 / len(PARTS) for each in stated]
        for name, numbers in estimates.items():
            errors[name].append(sum((p - float(row[f"true_{part}"])) ** 2 for p, part in zip(numbers, PARTS)))
    return {name: fmean(each) for name, each in errors.items()}


def forecasts(path: Path) -> dict[str, float]:
    """The Brier score of the middle of the pooled range."""
    questions, errors = defaultdict(list), defaultdict(list)
    for row in read(path):
        questions[row["question"]].append(row)
    for rows in questions.values():
        panel = "\n".join(f'expert "{row["forecaster"]}" {{ P(yes) = {row["forecast"]} }}' for row in rows)
        answers = cwplang.run(f"variable yes\n{panel}\n" + "\n".join(f"settle {way}; bounds" for way in WAYS))
        estimates = {way: (each.bounds[0].lower + each.bounds[0].upper) / 2 for way, each in zip(WAYS, answers)}
        estimates["simple rule"] = fmean(float(row["forecast"]) for row in rows)
        for name, estimate in estimates.items():
            errors[name].append((estimate - float(rows[0]["outcome"])) ** 2)
    return {name: fmean(each) for name, each in errors.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("partitions", type=Path)
    parser.add_argument("forecasts", type=Path)
    options = parser.parse_args()
    for title, scores in ("partitions", partitions(options.partitions)), ("forecasts", forecasts(options.forecasts)):
        print(f"{title}: " + ", ".join(f"{name} {score:.5f}" for name, score in scores.items()))


if __name__ == "__main__":
    main()
