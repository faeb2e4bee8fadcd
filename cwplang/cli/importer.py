"""`cwp import`: write a model from a Bayesian network or a fault tree."""

import argparse
import io
import re
import sys
from contextlib import suppress
from pathlib import Path

from cwplang import files, limits
from cwplang.cli import shared
from cwplang.cli.status import Status
from cwplang.diagnostics import Code, Problem, Source

_STREAM = "-"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a BIF, XMLBIF or Open-PSA file; - reads standard input")
    parser.add_argument(
        "--within",
        type=_percentage,
        default="0%",
        metavar="PERCENT",
        help="widen each probability p by this much, such as 10%%, of the smaller of p and 1 - p",
    )
    parser.add_argument(
        "-o", "--output", default=_STREAM, metavar="MODEL", help="the model to write (default: standard output)"
    )
    parser.add_argument("--force", action="store_true", help="replace MODEL if it exists")


def execute(options: argparse.Namespace) -> int:
    from decimal import Decimal

    from cwplang.importing.convert import model_from

    if options.output != _STREAM:
        _require_harmless(Path(options.output), options.file, options.force)
    model = model_from(_read(options.file), Decimal(f"{options.within}e-2"))
    if options.output == _STREAM:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A model is UTF-8, whatever the locale.
            sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.write(model)
    else:
        files.write_atomically(Path(options.output), model.encode())
        print(options.output)
    return Status.ANSWERED


def _percentage(text: str) -> str:
    """The number before the % sign. Without the sign, 0.5 could mean 50% or 0.5%."""
    found = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{1,12})?|\.[0-9]{1,12}) ?%", text.strip())
    if not found or float(found[1]) > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0% to 100%; write it as in 10%")
    return found[1]


def _read(name: str) -> Source:
    """One byte past the limit is enough to refuse the file."""
    if name == _STREAM:
        name, data = "<stdin>", sys.stdin.buffer.read(limits.MODEL_BYTES + 1)
    else:
        try:
            with open(name, "rb") as stream:
                data = stream.read(limits.MODEL_BYTES + 1)
        except (OSError, ValueError) as error:
            raise files.unreadable(Path(name), error, None) from None
    if len(data) > limits.MODEL_BYTES:
        message = f"{name} is past the limit of {limits.MODEL_BYTES >> 20} MB for a file to import"
        raise Problem(Code.LIMIT, None, message, "keep only the part that your question needs")
    if data.startswith(b"\x1f\x8b"):
        raise Problem(Code.UNREADABLE_FILE, None, f"{name} is compressed", "unpack it first, with gunzip")
    return files.decode(io.BytesIO(data), name)


def _require_harmless(output: Path, imported: str, is_forced: bool) -> None:
    """A model that was imported before may have been edited since."""
    refusal = shared.wrong_call
    with suppress(OSError):
        if imported != _STREAM and output.samefile(imported):
            raise refusal(f"the model would replace {imported}, which it is made from", "name another file after -o")
    if output.is_dir():
        raise refusal(f"{output} is a folder", f"name a file after -o, such as {output / 'model.cwp'}")
    if not output.parent.is_dir():
        raise refusal(f"can't write {output}: there is no folder {output.parent}", "make it, or name another after -o")
    if output.is_file() and not is_forced:
        raise refusal(f"{output} exists", "name another file after -o, or add --force to replace it")
