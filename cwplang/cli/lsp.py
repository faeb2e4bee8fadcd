"""`cwp lsp`: serve an editor over standard input and output."""

import argparse
import math
import sys
from contextlib import suppress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--budget",
        type=_seconds,
        default=5.0,
        metavar="SECONDS",
        help="the most to spend on checking a model, and again on solving it, after each edit (default: 5)",
    )
    # Many clients pass this, to choose among ways to connect. It is the only one here.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def execute(options: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        print(
            "cwp: this command is for an editor to start, and waits for its messages; Ctrl-C ends it", file=sys.stderr
        )
    from cwplang.lsp.main import serve

    return 0 if serve(options.budget) else 1


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
