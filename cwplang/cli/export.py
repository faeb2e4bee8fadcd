"""`cwp compile`: write the linear programs behind `check` and `rank`."""

import argparse
from pathlib import Path

from cwplang import files
from cwplang.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_model_options(parser)
    parser.add_argument(
        "--format", choices=("lp", "mps"), default="lp", help="CPLEX LP, or free-format MPS (default: lp)"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write them in")


def execute(options: argparse.Namespace) -> int:
    source = shared.read_source(options.file)
    written: list[Path] = []

    def save(name: str, text: str) -> None:
        options.output.mkdir(parents=True, exist_ok=True)
        files.write_atomically(options.output / name, text.encode())
        written.append(options.output / name)

    queries = shared.queries_of(options)
    status = shared.report(
        shared.with_session(options, lambda session: session.export(source, queries, options.format, save))
    )
    for path in written:
        print(path)
    return status
