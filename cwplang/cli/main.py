"""Reads the command line, runs a subcommand, and ends cleanly whatever happens to the output."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from cwplang import __version__
from cwplang.cli import export, fmt, importer, lint, lsp, repl, report, run, shared
from cwplang.cli.status import Status, status_of
from cwplang.diagnostics import Diagnostic, Problem

COMMANDS = {
    "run": run,
    "repl": repl,
    "report": report,
    "lint": lint,
    "fmt": fmt,
    "compile": export,
    "import": importer,
    "lsp": lsp,
}

EXAMPLE = """\
example:
  $ cat umbrella.cwp
  variable rain
  P(rain) in [20%, 40%] @ 0.8
  decision umbrella = -1
  decision chance_it = if rain then -10 else 0
  rank
  $ cwp run umbrella.cwp
  $ cwp run umbrella.cwp -q "mbr P(rain)"

exit status: 0 answered (a contradiction is an answer), 1 errors in the model,
2 wrong call, 3 an answer could not be verified"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise shared.wrong_call(message, f"`{self.prog} --help` shows how to call it")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="cwp",
        description="Decide when the probabilities are vague, contradictory or disputed.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"cwp {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0].partition(": ")[2]
        command = commands.add_parser(name, help=summary.rstrip("."), description=summary)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    return top


def execute(arguments: Sequence[str]) -> int:
    try:
        outcome = _attempt(arguments)
        if isinstance(outcome, Diagnostic):
            # The options may be what is wrong, so they can't be asked whether JSON is wanted. They may be shortened.
            if {"--js", "--jso", "--json"} & set(arguments):
                shared.print_json((), [outcome])
            else:
                shared.report([outcome])
            outcome = status_of([outcome])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _complain("interrupted", Status.INTERRUPTED)
    except BrokenPipeError:
        return Status.PIPE_CLOSED
    except OSError as error:
        return _complain(f"can't write {error.filename or 'the output'}: {error.strerror or error}", Status.WRONG_CALL)
    return outcome


def _attempt(arguments: Sequence[str]) -> int | Diagnostic:
    """The subcommand's exit status, or what stopped it."""
    try:
        if arguments and arguments[0].endswith(".cwp"):
            raise shared.wrong_call("name a command first", f"did you mean `cwp run {arguments[0]}`?")
        options = parser().parse_args(arguments or ["repl"])
        return int(options.execute(options))
    except Problem as problem:
        return problem.diagnostic
    except MemoryError:
        pass  # Until the handler ends, the traceback keeps hold of all that memory.
    return shared.out_of_memory(
        "the model is too large for this machine", "ask a smaller question, or link fewer variables"
    )


def main() -> NoReturn:
    # The arrays here are small. Starting a pool of BLAS threads for them would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Few of OR-Tools' functions are ever called, and looking them all up as it loads is a twentieth of a small run.
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)
    # A large model is millions of objects and hardly any cycles, so looking for those often would only cost time.
    gc.set_threshold(1_000_000, 4, 20)
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        # A stream that the caller closed is None.
        stream = getattr(sys, name) or open(os.devnull, mode)  # noqa: SIM115
        setattr(sys, name, stream)
        if mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _silence_solvers()
    status = execute(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    # Everything is written. Tearing down a large model object by object can take longer than answering it.
    os._exit(status)


def _silence_solvers() -> None:
    """GLOP logs straight to descriptor 2. The command owns that, so it needn't rely on `lp.quiet` reaching the library."""
    sys.stderr = open(os.dup(sys.stderr.fileno()), "w", 1, sys.stderr.encoding, "backslashreplace")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _complain(message: str, status: Status) -> Status:
    with suppress(OSError):
        print(f"cwp: {message}", file=sys.stderr)
    return status
