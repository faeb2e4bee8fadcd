"""`cwp run`: answer a model's queries."""

import argparse
import json
import sys

from cwplang.cli import shared
from cwplang.cli.status import status_of


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_model_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document, also on errors")


def execute(options: argparse.Namespace) -> int:
    results, diagnostics = shared.run_model(options)
    if options.json:
        from cwplang.render.document import document

        print(json.dumps(document(results, diagnostics), allow_nan=False))
        return status_of(diagnostics)
    from cwplang.render.terminal import Terminal

    status = shared.report(diagnostics)
    Terminal(sys.stdout).results(results)
    return status
