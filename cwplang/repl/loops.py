"""Reading input until it ends, from a person or from a pipe. No input, however bad, ends the conversation."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from cwplang import __version__
from cwplang.diagnostics import Problem
from cwplang.repl import commands, drafts, filing, reading, unsaved
from cwplang.repl.screen import Refusal
from cwplang.repl.shell import Rejected, Shell

_FIRST_WORD = re.compile(r"\s*(\w+)(?:\(\))?(?:\s|$)")


def converse(file: Path | None) -> None:
    from cwplang.repl.prompt import Prompt, confirm, on_terminal

    shell = Shell(confirm)
    shell.screen.note(f"cwp {__version__}. `:help` shows how to begin, and Ctrl-D leaves.", "dim")
    if waiting := drafts.abandoned():
        shell.screen.note(f"`:restore` brings back unsaved work from {waiting[0].description}", "yellow")
    backup = unsaved.Backup(shell)
    shell.back_up = backup.update
    with on_terminal(), suppress(commands.Quit, EOFError):
        prompt = Prompt(shell)
        if file:
            _interruptibly(shell, partial(_start_from, shell, file))
        while True:
            with suppress(KeyboardInterrupt):
                sys.stdout.flush()
                for part in reading.parts(prompt.read()):
                    has_succeeded = _interruptibly(shell, partial(_enter, shell, part))
                    backup.update()
                    # A `:save` further down a pasted text must not write half a model.
                    if not has_succeeded:
                        break
    backup.finish()


def read_through(lines: Iterable[bytes], file: Path | None) -> Shell:
    """Each answer is flushed before the next line is read, so that a program can hold the conversation."""
    shell = Shell()
    if not file or _attempt(shell, partial(filing.open_file, shell, file)):
        with suppress(commands.Quit):
            for text in reading.inputs(_decoded(lines)):
                _attempt(shell, partial(_enter, shell, text))
    return shell


def _enter(shell: Shell, text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        shown = text.encode(errors="replace").decode()[:80]
        raise Refusal(f"this is not UTF-8 text: {shown}", "send it again in the encoding UTF-8")
    if (first := _FIRST_WORD.match(text)) and first[1] in (*commands.COMMANDS, "exit"):
        names = shell.workspace.elaboration.context.names
        if first[1] not in names.definitions and first[1] not in names.outcomes:
            raise Refusal("a command starts with a colon", f"write :{first[1]}")
    (commands.perform if reading.is_command(text) else Shell.say)(shell, text)


def _attempt(shell: Shell, action: Callable[[], None]) -> bool:
    """Whether it succeeded. If not, the reason has been shown."""
    try:
        action()
    except Rejected:
        return False
    except Problem as problem:
        with suppress(Rejected):
            shell.report([problem.diagnostic])
        return False
    except Refusal as caught:
        refusal = caught
    except (commands.Quit, BrokenPipeError):
        raise
    except OSError as error:
        refusal = Refusal(f"can't use {error.filename or 'a file'}: {error.strerror or error}", "nothing was lost")
    except MemoryError:
        refusal = Refusal("out of memory", "the model is as it was; try a smaller question")
    except Exception as error:
        advice = "the model is as it was; `:save` it, and please report this with the line that you entered"
        refusal = Refusal(f"this is a bug in cwp: {type(error).__name__}: {error}", advice)
    else:
        sys.stdout.flush()
        return True
    shell.has_refused = True
    shell.error_screen.refusal(refusal)
    return False


def _interruptibly(shell: Shell, action: Callable[[], None]) -> bool:
    before = shell.state
    try:
        return _attempt(shell, action)
    except KeyboardInterrupt:
        shell.state = before
        shell.error_screen.wipe_line()  # The terminal has echoed ^C.
        shell.screen.note("Stopped. The model is as it was.", "yellow")
        return False


def _start_from(shell: Shell, file: Path) -> None:
    if file.exists():
        filing.open_file(shell, file)
    else:
        shell.document.path = file
        shell.screen.note(f"{file} does not exist yet; `:save` will create it.")


def _decoded(lines: Iterable[bytes]) -> Iterator[str]:
    for line in lines:
        yield from line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n").split("\r")
