"""How long the REPL takes to answer a judgment, against `cwp run` on the same model of 100 states and 300 bounds.

The REPL is the real one, in a pseudo-terminal. A time runs from the Enter key to the verdict's line.
The model has no decisions, so `cwp run` only checks it: the quickest run to compare with.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import pexpect
from command import CWP

STATES, JUDGMENTS = 100, 150


class Analyst:
    """Gives intervals around one distribution, so that they are coherent unless she slips."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.truth = [self.random.gammavariate(3, 1) for _ in range(STATES)]

    def judgment(self, event: list[int] | None = None, slip: float = 1) -> str:
        condition, text = list(range(STATES)), ""
        if not event and self.random.random() < 0.4:
            condition = self.random.sample(condition, STATES // 4)
            text = f" | {_either(condition)}"
        event = event or self.random.sample(condition, self.random.randint(2, 8))
        chance = slip * sum(self.truth[at] for at in event) / sum(self.truth[at] for at in condition)
        width, confidence = self.random.uniform(0.05, 0.4), self.random.uniform(0.2, 1)
        return (
            f"P({_either(event)}{text}) in [{chance * (1 - width):.4g}, {chance * (1 + width):.4g}] @ {confidence:.2f}"
        )

    def slip(self) -> str:
        return self.judgment(self.random.sample(range(STATES // 2), 4), slip=4)

    def model(self) -> str:
        judgments = [self.judgment([at] if at < STATES // 2 else None) for at in range(JUDGMENTS)]
        return "\n".join([f"states {', '.join(f's{at}' for at in range(STATES))}", *judgments, ""])


def _either(states: list[int]) -> str:
    return " or ".join(f"s{at}" for at in states)


def run_time(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*CWP, "run", path], check=True, capture_output=True)
    return time.perf_counter() - start


def reply_time(repl: pexpect.spawn, text: str, verdict: str) -> float:
    repl.send(text)
    repl.expect([pexpect.TIMEOUT], timeout=0.15)  # The line is drawn before Enter is pressed, as it is for a typist.
    start = time.perf_counter()
    repl.send("\r")
    repl.expect_exact(verdict)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    repeats = parser.parse_args().repeats
    analyst = Analyst()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.cwp")
        path.write_text(analyst.model())
        run_time(path)
        variables = os.environ | {"XDG_STATE_HOME": folder, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        repl = pexpect.spawn(CWP[0], [*CWP[1:], "repl", str(path)], env=variables, encoding="utf-8")
        repl.delaybeforesend = None
        repl.expect_exact("Coherent.")
        times: dict[str, list[float]] = {}
        for _ in range(repeats):
            for name, seconds in {
                "cwp run": run_time(path),
                "a judgment that keeps it coherent": reply_time(repl, analyst.judgment(), "Coherent."),
                "one that makes a contradiction": reply_time(repl, analyst.slip(), "The incoherence is"),
                "the next, while that stands": reply_time(repl, analyst.judgment(), "The incoherence is"),
            }.items():
                times.setdefault(name, []).append(seconds)
            reply_time(repl, ":undo\r:undo\r:undo", "Coherent.")
        repl.close()
    for name, seconds in times.items():
        print(f"{name:36}{median(seconds) * 1000:6.0f} ms{median(seconds) / median(times['cwp run']):8.3f}")


if __name__ == "__main__":
    main()
