"""`cwp fmt`: rewrite models in the canonical style."""

import argparse
import codecs
import io
import os
import sys
from pathlib import Path

from cwplang import files, limits
from cwplang.cli import shared
from cwplang.cli.status import Status
from cwplang.diagnostics import Problem


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="the models; - formats standard input to standard output"
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; name the files that would change, and exit with 1 if any"
    )


def execute(options: argparse.Namespace) -> int:
    return max([_format(name, options.check) for name in options.files])


def _format(name: str, only_check: bool) -> Status:
    from cwplang.syntax.formatter import formatted

    before = b""
    try:
        before = _read(name)
        source = files.decode(io.BytesIO(before), "<stdin>" if name == "-" else name)
    except Problem as problem:
        if name == "-" and not only_check and len(before) <= limits.MODEL_BYTES:
            sys.stdout.buffer.write(before)
        return shared.report([problem.diagnostic])
    text, diagnostics = formatted(source)
    after = text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
    if name == "-" and not only_check:
        # Also after an error: an editor that filters its text through here must get it back.
        sys.stdout.buffer.write(after)
    elif after != before and only_check:
        print(f"{source.name} is not formatted")
        return Status.MODEL_ERROR
    elif after != before:
        return _write(Path(name), after)
    return shared.report(diagnostics)


def _read(name: str) -> bytes:
    """One byte past the limit is enough to refuse the file."""
    if name == "-":
        return sys.stdin.buffer.read(limits.MODEL_BYTES + 1)
    try:
        with open(name, "rb") as stream:
            return stream.read(limits.MODEL_BYTES + 1)
    except (OSError, ValueError) as error:
        raise files.unreadable(Path(name), error, None) from None


def _write(path: Path, data: bytes) -> Status:
    """Replacing a file needs no leave to write to it, so a read-only one has to be looked for."""
    reason = "it is read-only" if path.is_file() else "it is not an ordinary file"
    if path.is_file() and os.access(path, os.W_OK) and path.stat().st_mode & 0o222:
        try:
            files.write_atomically(path, data)
            return Status.ANSWERED
        except OSError as error:
            reason = str(error.strerror).lower()
    print(
        f"cwp: can't write {path}: {reason}. It is unchanged; `cwp fmt - < FILE` prints it formatted", file=sys.stderr
    )
    return Status.WRONG_CALL
