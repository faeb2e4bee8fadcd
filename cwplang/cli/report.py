"""`cwp report`: write a model's answers as one HTML page."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cwplang import files
from cwplang.cli import shared
from cwplang.cli.status import status_of
from cwplang.diagnostics import Diagnostic, Source

if TYPE_CHECKING:
    from cwplang.session import Session

_STREAM = "-"


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_model_options(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="PAGE",
        help="the page to write; - is standard output (default: the model's name, ending in .html)",
    )
    parser.add_argument("--title", metavar="TEXT", help="the page's heading (default: the model's title, or its name)")


def execute(options: argparse.Namespace) -> int:
    source = shared.read_source(options.file)
    model = Path(options.file)
    output = options.output or (
        str(model.with_suffix(".html")) if options.file != _STREAM and model.is_file() else _STREAM
    )
    # A slip in the call is best found before a long run.
    _require_harmless(output, [model])

    loader = files.FileLoader()
    html, diagnostics = shared.with_session(options, lambda session: _page(options, session, source, loader), loader)
    status = shared.report(diagnostics)
    if html is None:
        print(f"cwp: no report was written{f'; {output} is as it was' * Path(output).is_file()}", file=sys.stderr)
        return status
    _require_harmless(output, loader.named.values())
    if output == _STREAM:
        sys.stdout.buffer.write(html.encode())
    else:
        files.write_atomically(Path(output), html.encode())
        print(output)
    return status


def _page(
    options: argparse.Namespace, session: Session, source: Source, loader: files.FileLoader
) -> tuple[str | None, Sequence[Diagnostic]]:
    """No page unless every query was answered: a reader could not tell that one was missing."""
    from cwplang.briefing import brief
    from cwplang.model.rational import write_exactly
    from cwplang.render import page

    queries = shared.queries_of(options)
    results, diagnostics, recommendation, question, ranking = brief(session, source, queries)
    if status_of(diagnostics):
        return None, diagnostics
    inputs = page.Inputs(
        sources=[source, *loader.models.values(), *queries],
        tables=[str(path) for key, path in loader.named.items() if key not in loader.models],
        settings={name: write_exactly(value) for name, value in options.set},
    )
    title = options.title or question or ("Report" if options.file == _STREAM else Path(options.file).stem)
    return page.report(title, results, inputs, diagnostics, session.control, recommendation, ranking), diagnostics


def _require_harmless(output: str, inputs: Iterable[Path]) -> None:
    if output == _STREAM:
        return
    path, refusal = Path(output), shared.wrong_call
    for each in inputs:
        with suppress(OSError):
            if path.samefile(each):
                raise refusal(
                    f"the report would replace {each}, which the model is read from", "name another file after -o"
                )
    if path.suffix == ".cwp":
        raise refusal(f"{path} is a model's name", f"name another file after -o, such as {path.with_suffix('.html')}")
    if path.suffix.lower() in (".pdf", ".docx"):
        raise refusal("a report is an HTML page", f"write {path.with_suffix('.html')}, and print it from a browser")
    if path.is_dir():
        raise refusal(f"{path} is a folder", f"name a file after -o, such as {path / 'report.html'}")
    if not path.parent.is_dir():
        raise refusal(f"can't write {path}: there is no folder {path.parent}", "make it, or name another after -o")
