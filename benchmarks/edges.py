"""Tries each limit on the size of an input from just under and just over, with memory capped at 2 GB.

python benchmarks/edges.py [--seconds N] [NAME ...]

It fails unless each input under a limit is answered, and each one over it is refused with the error `limit`.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import models
from command import CWP

MEMORY = 2 * 2**30


@dataclass(frozen=True)
class Edge:
    text: Callable[[int], str]
    under: int
    over: int
    suffix: str


EDGES: dict[str, Edge] = {}


def edge(under: int, over: int, suffix: str = "cwp") -> Callable[[Callable[[int], str]], None]:
    def register(text: Callable[[int], str]) -> None:
        EDGES[text.__name__] = Edge(text, under, over, suffix)

    return register


def coins(count: int) -> str:
    return f"for i in 1..{count} {{ chance c[i]; P(c[i]) in [0.4, 0.6] }}\n"


@edge(90, 91)
def large_limit(digits: int) -> str:
    return f"unknown u in [1, 1e{digits}]\ncontinuous x in [1, 1e{digits}] log\nbounds u ^ 2, E(x)"


@edge(90, 91)
def small_limit(digits: int) -> str:
    return f"unknown u in [1e-{digits}, 1]\ncontinuous x in [1e-{digits}, 1] log\nbounds 1 / u, E(x)"


@edge(100_000, 100_001)
def unknowns(count: int) -> str:
    return f"for i in 1..{count} {{ unknown u[i] in [1, 2] }}\nbounds u[1] * u[{count}]"


@edge(315, 316)
def rows(values: int) -> str:
    return (
        f"chance a: 1..{values}\nchance b: 1..{values + 1}\nchance c given a, b\n"
        "P(c) in [0.1, 0.2] regardless of a, b\nbounds P(c)"
    )


@edge(1_900, 3_000)
def steps(count: int) -> str:
    return coins(count) + f"bounds P(sum(c[i] for i in 1..{count}) >= {count // 2})"


@edge(45, 70)
def values_of_a_sum(count: int) -> str:
    total = f"sum(i * c[i] for i in 1..{count})"
    return coins(count) + f"bounds P(abs({total} - 500) >= 100)"


@edge(79, 80)
def table_of_chances(values: int) -> str:
    parents = "".join(f"chance {name}: 1..{values}\nuniform {name}\n" for name in "abc")
    return parents + "unknown u in [0.5, 1]\nchance d = if a * b > 30 * c then u else u / (a + b + c)\nbounds P(d)"


@edge(12, 13)
def joint_cells(count: int) -> str:
    names = [f"x{index}" for index in range(count)]
    return (
        f"variable {', '.join(names)}\nunknown u in [1, 2]\n"
        + "".join(f"P({name}) in [0.2, 0.3]\n" for name in names)
        + f"decision a = max(u * ({' + '.join(names)}), 3)\ndecision b = 4\nrank"
    )


@edge(10_000, 10_001)
def cuts(count: int) -> str:
    return (
        f"continuous x in [0, {count + 1}]\nfor i in 1..{count} {{ P(x <= i) = i / {count + 1} +/- 0.01 }}\nbounds E(x)"
    )


@edge(1_500, 10_000)
def points(count: int) -> str:
    return (
        f"continuous x in [0, {count + 1}]\n"
        f"for i in 1..{count} {{ P(x <= i) = i / {count + 1} +/- 0.01 }}\nbounds E(x ^ 2), E(sqrt(x))"
    )


@edge(30, 60)
def panels(bumps: int) -> str:
    curve = f"sum(exp(-((x - i) * 20) ^ 2) for i in 1..{bumps})"
    return f"continuous x in [0, {bumps + 1}]\neven x\nbounds E({curve})"


@edge(500, 501)
def things_seen(count: int) -> str:
    return (
        f"variable s: 1..{count}\nfor i in 1..{count} {{ P(s = i) in [0.8 / {count}, 1.2 / {count}] }}\n"
        "decision a = s - 200\ndecision b = 0\ndecision plan = pick(a, b | s) - 1\nrank"
    )


@edge(1_000, 1_001)
def values_priced(count: int) -> str:
    return (
        f"variable s: 1..{2 * count}\nuniform s within 20%\n"
        f"decision a = s - 1000\ndecision b = 0\nvalue of abs(s - {count} - 0.5)"
    )


@edge(11, 12)
def occasions(tests: int) -> str:
    lines = ["chance ill", "P(ill) in [0.2, 0.25]", "decision treat = if ill then -20 else -30"]
    lines += ["decision wait = -100 * ill"]
    for index in range(tests):
        lines += [f"chance t{index} given ill", f"P(t{index} | ill) in [0.7, 0.72]; P(t{index} | not ill) = 0.2"]
        lines += [f"let go{index} = pick(treat, wait{f', go{index - 1}' if index else ''} | t{index}) - 1"]
    return "\n".join([*lines, f"decision start = go{tests - 1}", "rank"])


@edge(16, 17)
def strategies_listed(results: int) -> str:
    return (
        f"variable ill\nvariable t: 1..{results}\nP(ill) in [0.2, 0.3]\n"
        f"for i in 1..{results} {{ P(t = i | ill) >= i / {results}^2; P(t = i | not ill) >= 0.8 / {results} }}\n"
        "let treat = -25\nlet wait = -100 * ill\ndecision plan = pick(treat, wait | t)\nrank all"
    )


@edge(11, 12)
def independent(count: int) -> str:
    names = [f"x{index}" for index in range(count)]
    judged = "".join(f"variable {name}; P({name}) in [0.01, 0.012]\n" for name in names)
    return judged + f"independent {', '.join(names)}\nbounds P({' or '.join(names)})"


@edge(12_000, 20_000)
def decisions_ranked(count: int) -> str:
    rng = random.Random(0)
    lines = [models.states(50), *models.judgments(models.distribution(50, rng), 100, rng)]
    lines += [f"decision d{index} = {[round(rng.gauss(0, 1), 2) for _ in range(50)]}" for index in range(count)]
    return "\n".join([*lines, "rank"])


@edge(14, 15)
def grid_of_chances(side: int) -> str:
    lines = []
    for row, column in product(range(side), repeat=2):
        parents = ", ".join([f"c[{row - 1}, {column}]"] * bool(row) + [f"c[{row}, {column - 1}]"] * bool(column))
        own = f"c[{row}, {column}]"
        lines.append(f"chance {own}" + (f" given {parents}" if parents else ""))
        lines.append(f"P({own}) in [0.4, 0.6]" + (f" regardless of {parents}" if parents else ""))
    return "\n".join([*lines, f"bounds P({own})"])


def bif(variables: dict[str, int], tables: str) -> str:
    declared = "".join(
        f"variable {name} {{ type discrete [{count}] {{ {', '.join(f'v{k}' for k in range(count))} }}; }}\n"
        for name, count in variables.items()
    )
    return f"network n {{}}\n{declared}{tables}"


@edge(100, 101, "bif")
def imported_parents(count: int) -> str:
    parents = [f"p{index}" for index in range(count)]
    tables = "".join(f"probability ({name}) {{ table 1; }}\n" for name in parents)
    child = f"probability (c | {', '.join(parents)}) {{ default 0.5, 0.5; }}"
    return bif({**dict.fromkeys(parents, 1), "c": 2}, tables + child)


@edge(500, 501, "bif")
def imported_number(characters: int) -> str:
    return bif({"c": 2}, f"probability (c) {{ table 0.{'3' * (characters - 2)}, 0.{'6' * (characters - 3)}7; }}")


@edge(1_000, 1_001, "bif")
def imported_name(characters: int) -> str:
    return bif({"c" * characters: 2}, f"probability ({'c' * characters}) {{ table 0.5, 0.5; }}")


@edge(990, 1_000, "bif")
def imported_probabilities(values: int) -> str:
    def certain(count: int) -> str:
        return ", ".join(["1", *["0"] * (count - 1)])

    tables = f"probability (a) {{ table {certain(1000)}; }}\nprobability (c | a) {{ default {certain(values)}; }}"
    return bif({"a": 1000, "c": values}, tables)


@edge(8 * 2**20, 8 * 2**20 + 1, "bif")
def imported_bytes(size: int) -> str:
    return bif({"c": 2}, "probability (c) { table 0.5, 0.5; }").ljust(size)


@edge(40_000, 110_000, "xml")
def imported_events(count: int) -> str:
    used = "".join(f'<basic-event name="e{index}"/>' for index in range(count))
    defined = "".join(
        f'<define-basic-event name="e{index}"><float value="1e-6"/></define-basic-event>' for index in range(count)
    )
    tree = f'<define-fault-tree name="t"><define-gate name="top"><or>{used}</or></define-gate></define-fault-tree>'
    return f"<opsa-mef>{tree}<model-data>{defined}</model-data></opsa-mef>"


@edge(200, 201, "xml")
def imported_attributes(count: int) -> str:
    declared = "".join(f'<!ATTLIST label a{index} CDATA "x">' for index in range(count))
    event = '<define-basic-event name="e"><float value="0.1"/></define-basic-event>'
    gate = '<define-gate name="top"><basic-event name="e"/></define-gate>'
    tree = f'<define-fault-tree name="t">{gate}{event}</define-fault-tree>'
    return f"<!DOCTYPE opsa-mef [{declared}]><opsa-mef>{tree}</opsa-mef>"


def outcome(path: Path, seconds: float) -> str:
    """How `cwp` ends on the file, and after how long."""
    command = [*CWP, "run" if path.suffix == ".cwp" else "import", str(path)]
    start = time.perf_counter()
    try:
        run = subprocess.run(
            command,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        )
    except subprocess.TimeoutExpired:
        return f"stopped after {seconds:g} s"
    errors = [line for line in run.stderr.splitlines() if "error" in line.lower()]
    verdict = "answered" if run.returncode == 0 else "refused" if "[limit]" in run.stderr else f"failed: {errors[:1]}"
    return f"{verdict} in {time.perf_counter() - start:.1f} s"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(EDGES))
    parser.add_argument("--seconds", type=float, default=300, help="give up on a run after this long")
    options = parser.parse_args()
    has_failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            each = EDGES[name]
            path = Path(folder, f"{name}.{each.suffix}")
            for size, expected in (each.under, "answered"), (each.over, "refused"):
                path.write_text(each.text(size))
                found = outcome(path, options.seconds)
                has_failed |= not found.startswith(expected)
                print(f"{name} {size:,}: {found}", flush=True)
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
