"""`cwp repl`: build a model a statement at a time (the default)."""

import argparse
import sys
from pathlib import Path

from cwplang.cli.status import Status, status_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a model to start from, and to save to")


def execute(options: argparse.Namespace) -> int:
    from cwplang.repl import loops

    if sys.stdin and sys.stdin.isatty():
        loops.converse(options.file)
        return Status.ANSWERED
    shell = loops.read_through(sys.stdin.buffer if sys.stdin else (), options.file)
    return status_of(shell.errors) or (Status.WRONG_CALL if shell.has_refused else Status.ANSWERED)
