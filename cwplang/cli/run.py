"""`cwp run`: answer a model's queries."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cwplang import files
from cwplang.cli import shared
from cwplang.cli.status import status_of
from cwplang.control import Control
from cwplang.render import FIGURE_FORMATS

if TYPE_CHECKING:
    from cwplang.queries.result import Result


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_model_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document, also on errors")
    parser.add_argument("--plots", type=_folder, metavar="DIR", help="also write each answer's figures in this folder")
    parser.add_argument("--plot-format", choices=FIGURE_FORMATS, help="the figures' format (default: svg)")


def execute(options: argparse.Namespace) -> int:
    if options.plot_format and not options.plots:
        raise shared.wrong_call("--plot-format needs a folder for the figures", "add --plots DIR")
    source, queries = shared.read_source(options.file), shared.queries_of(options)
    results, diagnostics = shared.with_session(options, lambda session: session.run(source, queries))
    if options.json:
        shared.print_json(results, diagnostics)
    else:
        from cwplang.render.terminal import Terminal

        shared.report(diagnostics)
        Terminal(sys.stdout).results(results)
    if options.plots and results:
        # The answers are not held up by the drawing, nor lost if it fails.
        sys.stdout.flush()
        written = None
        with suppress(MemoryError):
            written = shared.with_session(options, lambda session: _plot(options, results, session.control))
        if written is None:
            return shared.report([shared.out_of_memory("the figures are too large", "draw fewer answers, with -q")])
        notes = [f"wrote {path}" for path in written] or ["none of these answers has a figure; try `rank` or `bounds`"]
        sys.stderr.writelines(f"cwp: {note}\n" for note in notes)
    return status_of(diagnostics)


def _plot(options: argparse.Namespace, results: Sequence[Result], control: Control) -> list[Path]:
    from cwplang.render import figures

    model, file_format = "model" if options.file == "-" else Path(options.file).stem, options.plot_format or "svg"
    written = []
    control.begin("drawing", len(results))
    for number, result in enumerate(results, 1):
        control.checkpoint()
        for index, (kind, figure) in enumerate(figures.figures(result).items()):
            name = f"{model}-{number:0{len(str(len(results)))}}-{result.query}" + (f"-{kind}" if index else "")
            options.plots.mkdir(parents=True, exist_ok=True)
            files.write_atomically(path := options.plots / f"{name}.{file_format}", figures.encode(figure, file_format))
            written.append(path)
        control.advance()
    return written


def _folder(text: str) -> Path:
    if not text or Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder; name one, and it is made if need be")
    return Path(text)
