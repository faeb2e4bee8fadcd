"""What the subcommands that take a model have in common."""

from __future__ import annotations

import argparse
import gc
import json
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from unicodedata import normalize

from cwplang import files
from cwplang.cli.status import Status, status_of
from cwplang.control import Control, read_effort
from cwplang.diagnostics import Code, Diagnostic, Problem, Source
from cwplang.render.progress import watched

if TYPE_CHECKING:
    from flint import fmpq

    from cwplang.queries.result import Result
    from cwplang.session import Session

Answer = TypeVar("Answer")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the model; - reads standard input")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=NUMBER",
        help="override a top-level `let` number",
    )
    parser.add_argument(
        "-q",
        "--query",
        action="append",
        default=[],
        type=_query,
        metavar="QUERY",
        help="ask this in place of the file's own queries",
    )
    effort = "multiply the budget of each search over chances and unknowns by N"
    parser.add_argument("--effort", type=_effort, default=1.0, metavar="N", help=effort)
    parser.add_argument("--jobs", type=_count, metavar="N", help="threads to solve on; the answers don't depend on it")


def read_source(name: str) -> Source:
    return files.decode(sys.stdin.buffer, "<stdin>") if name == "-" else files.read_model(Path(name))


def queries_of(options: argparse.Namespace) -> list[Source]:
    return [Source("<query>", text, is_typed=True, is_aside=True) for text in options.query]


def with_session(
    options: argparse.Namespace, work: Callable[[Session], Answer], loader: files.FileLoader | None = None
) -> Answer:
    from cwplang.session import Session

    session = Session(loader=loader, overrides=dict(options.set), control=Control(options.jobs, effort=options.effort))
    return watched(session.control, lambda: work(session))


def print_json(results: Sequence[Result], diagnostics: Sequence[Diagnostic]) -> None:
    from cwplang.render.document import document

    print(json.dumps(document(results, diagnostics), allow_nan=False))


def wrong_call(message: str, advice: str) -> Problem:
    return Problem(Code.WRONG_ARGUMENTS, None, message, advice)


def out_of_memory(message: str, advice: str) -> Diagnostic:
    """Call it after the handler has ended. What the failed work held is in cycles, and saying so takes memory too."""
    gc.collect()
    return Diagnostic(Code.UNVERIFIED, None, f"out of memory: {message}", advice)


def report(diagnostics: Sequence[Diagnostic]) -> Status:
    if diagnostics:
        from cwplang.render.terminal import Terminal

        Terminal(sys.stderr).diagnostics(diagnostics)
    return status_of(diagnostics)


def _setting(text: str) -> tuple[str, fmpq]:
    from cwplang.model.rational import read_number

    name, _, number = text.rpartition("=")
    value = read_number(number)
    if not name.strip() or value is None:
        advice = "write it as in cost=12000, p=30% or share=1/3"
        raise Problem(Code.BAD_OVERRIDE, None, f"--set takes NAME=NUMBER, not {text!r}", advice)
    return normalize("NFC", name.strip().strip('"')), value


def _query(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the query is empty; give one, as in -q rank")
    return text


def _effort(text: str) -> float:
    if not (effort := read_effort(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0, such as 10 or 0.5")
    return effort


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 9999")
    return int(text)
