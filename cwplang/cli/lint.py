"""`cwp lint`: check models without answering them."""

import argparse

from cwplang.cli import shared
from cwplang.diagnostics import Diagnostic, Problem


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="the models; - reads standard input")
    parser.set_defaults(set=[], jobs=None, effort=1.0)


def execute(options: argparse.Namespace) -> int:
    return max([shared.report(_check(options, name)) for name in options.files])


def _check(options: argparse.Namespace, name: str) -> tuple[Diagnostic, ...]:
    try:
        source = shared.read_source(name)
    except Problem as problem:
        return (problem.diagnostic,)
    return shared.with_session(options, lambda session: session.compile(source).diagnostics)
